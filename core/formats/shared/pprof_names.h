/* What google-pprof and jeprof add to a function's name, in their raw and their collapsed output alike. */
#ifndef NCPROF_FORMATS_SHARED_PPROF_NAMES_H
#define NCPROF_FORMATS_SHARED_PPROF_NAMES_H

#include "core/base/number.h"

/* Without a final "<ADDRESS>" of 16 digits. */
static inline struct slice pprof_name_without_address(struct slice name)
{
    enum { SUFFIX_LENGTH = 18 };
    uint64_t address;
    if (name.length < SUFFIX_LENGTH)
        return name;
    struct slice suffix = slice_from(name, name.length - SUFFIX_LENGTH);
    const bool has_one = slice_take(&suffix, "<") && slice_take_end(&suffix, ">") && number_parse_hex(suffix, &address);
    return has_one ? slice_head(name, name.length - SUFFIX_LENGTH) : name;
}

#endif
