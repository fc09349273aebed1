/* Finding the local copy of a file that a process had mapped, and judging whether it is the very one that ran. */
#ifndef NCPROF_SYMBOLS_LOCATE_H
#define NCPROF_SYMBOLS_LOCATE_H

#include "core/base/remap.h"
#include "core/symbols/binary_cache.h"
#include "core/symbols/mappings.h"

/* The texts must outlive their user. */
struct symbol_search {
    const char *binary; /* --binary: the program, a library, or a folder of them; or NULL */
    struct remaps remaps;
    const char *profile_path; /* or NULL; binaries are also looked for beside it */
    int64_t profile_time;     /* when the profile was written, in Unix seconds; 0 if unknown */
};

/* A run of offsets in a file. */
struct extent {
    uint64_t start, end;
};

/* What a profile says of one mapped file. */
struct module {
    struct slice path, build_id;
    uint64_t inode;
    struct extent code;    /* of its executable mappings */
    uint64_t writable_end; /* of its writable ones, or 0 */
    bool has_permissions;  /* if not, all its mappings count as code */
    bool is_program;
    bool takes_binary_option; /* --binary names a file, and this is the module that it is meant for */
};

/* From worst to best. Of several files that were tried, the best tells the user most. */
enum verdict {
    VERDICT_ABSENT,
    VERDICT_NOT_ELF,
    VERDICT_UNREADABLE,
    VERDICT_OTHER_LAYOUT,
    VERDICT_OTHER_BUILD_ID,
    VERDICT_CHANGED,  /* at the same path, but newer than the profile */
    VERDICT_UNPROVEN, /* at the same path, and it may be another machine's */
    /* The rest are used. */
    VERDICT_CHOSEN_BUT_NEWER,
    VERDICT_LIKELY,
    VERDICT_SAME,
};

struct located {
    enum verdict verdict;
    struct binary *binary; /* if it is to be used; the cache's */
    struct text path;      /* of the file that the verdict is about; the caller frees it */
};

/* Adds what one more of the file's mappings shows. */
void module_add_mapping(struct module *module, const struct mapping *mapping);
bool module_has_build_id_of(const struct module *module, const struct binary *binary);
/* `folder` is --binary, if that names a folder; or NULL. */
struct located module_locate(const struct module *module, const struct symbol_search *search, const char *folder,
                             struct binary_cache *cache, struct diag *diag);

#endif
