/* The limit on a stack's depth, for readers that gather frames before a builder sees them. */
#ifndef NCPROF_FORMATS_SHARED_STACK_DEPTH_H
#define NCPROF_FORMATS_SHARED_STACK_DEPTH_H

#include "core/base/diag.h"
#include "core/base/limits.h"

/* False, with the refusal in the diag, past the limit. */
static inline bool stack_depth_check(size_t depth, struct diag *diag, struct where where)
{
    return depth <= LIMIT_STACK_DEPTH ||
           diag_fail(diag, where, "a stack passes the limit of %d frames", LIMIT_STACK_DEPTH);
}

#endif
