/* Finding the runs of zeros that a crash, a network file system or two writers leave in a text. */
#ifndef NCPROF_INPUT_HOLES_H
#define NCPROF_INPUT_HOLES_H

#include "core/base/slice.h"

/* A zeroed one is at the start of a text. */
struct hole_search {
    uint64_t offset;
    uint64_t zeros; /* that stand right before it */
    bool has_found;
    uint64_t hole; /* the offset of the first */
};

/* Takes the next bytes, or none at the end. True once, when it finds the first hole. */
bool hole_search_take(struct hole_search *search, struct slice bytes);

#endif
