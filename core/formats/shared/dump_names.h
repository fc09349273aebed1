/* Taking apart the names of numbered dumps, such as "prefix.0012.heap.gz". */
#ifndef NCPROF_FORMATS_SHARED_DUMP_NAMES_H
#define NCPROF_FORMATS_SHARED_DUMP_NAMES_H

#include "core/base/number.h"

static inline struct slice name_without_compression(struct slice name)
{
    (void)(slice_take_end(&name, ".gz") || slice_take_end(&name, ".zst") || slice_take_end(&name, ".xz"));
    return name;
}

/* Removes a last part ".DIGITS" that has at least `least_digits`. */
static inline bool name_take_number(struct slice *name, size_t least_digits, uint64_t *number)
{
    const size_t dot = slice_find_last_byte(*name, '.');
    if (dot == SLICE_NOT_FOUND || name->length - dot <= least_digits ||
        !number_parse_u64(slice_from(*name, dot + 1), number))
        return false;
    name->length = dot;
    return true;
}

#endif
