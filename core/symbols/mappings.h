/* Which file lay where in the memory of a process. A zeroed table is empty and ready. */
#ifndef NCPROF_SYMBOLS_MAPPINGS_H
#define NCPROF_SYMBOLS_MAPPINGS_H

#include "core/base/string_table.h"
#include "core/symbols/ranges.h"

struct mapping {
    uint64_t start, end;      /* `end` is just past it */
    uint64_t offset;          /* of `start` in the file */
    uint64_t inode;           /* 0 if unknown */
    struct slice path;        /* empty if anonymous; may be "[vdso]" and the like */
    struct slice build_id;    /* hex digits; empty if unknown */
    struct slice permissions; /* "r-xp"; empty if unknown */
};

struct mappings {
    VECTOR(struct mapping) list; /* in the order of adding, with NUL-ended texts; the program usually comes first */
    struct ranges ranges;
    struct strings texts;
};

/* Reads "START-END PERMS OFFSET DEV INODE [PATH]", as in /proc/PID/maps. The texts point into `line`. */
bool mapping_parse(struct slice line, struct mapping *mapping);

/* Copies the texts. Both are false when memory runs out. */
bool mappings_add(struct mappings *mappings, const struct mapping *mapping);
/* Call it after adding and before finding. */
bool mappings_index(struct mappings *mappings);
/* The mapping that holds an address, or NULL; valid until the next add. Of two that overlap, the one that starts
 * later wins, and then the one added later. */
const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address);
void mappings_free(struct mappings *mappings);

#endif
