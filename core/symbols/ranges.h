/* Ranges of addresses that may nest or overlap, each standing for an id. A zeroed set is empty and ready. */
#ifndef NCPROF_SYMBOLS_RANGES_H
#define NCPROF_SYMBOLS_RANGES_H

#include "core/base/id_map.h"
#include "core/base/vector.h"

struct ranges {
    VECTOR(struct range) list;
    id_vector by_start; /* as of the last ranges_index() */
};

/* Both are false when memory runs out. */
bool ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, uint32_t id);
/* Call it after adding and before finding. */
bool ranges_index(struct ranges *ranges);
/* The id of a range that holds the address, or NO_ID. Of several, the one that starts last wins, and then the one
 * added last: the innermost, if outer ranges are added first. */
uint32_t ranges_find(const struct ranges *ranges, uint64_t address);
void ranges_free(struct ranges *ranges);

#endif
