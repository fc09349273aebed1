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
    return name->length - slice_through_last(*name, '.').length >= least_digits &&
           number_take_suffix(name, '.', number);
}

#endif
