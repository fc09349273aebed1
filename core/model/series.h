/* The figures of a profile: sparse columns, one for each thread, snapshot, quantity and kind of fact. */
#ifndef NCPROF_MODEL_SERIES_H
#define NCPROF_MODEL_SERIES_H

#include <stddef.h>
#include <stdint.h>

/* An id that is in a series is listed, even at 0. What no series gives, and no stack implies, is unknown. */
enum fact {
    /* By node: the stack's own cost; in COLUMN_CALLS, the calls of its leaf. Without whole stacks a reader may still
     * give self cost this way, as stacks of one frame, to keep lines and addresses. */
    FACT_STACK,
    /* By function: self cost, calls or child calls, as the file states them. Where a thread has this series it wins
     * over what that thread's stacks add up to. */
    FACT_SELF,
    /* By function: inclusive cost as stated, which wins likewise. Only whole stacks imply it otherwise, and so do the
     * stacks of a DETAIL_ARCS metric in a thread that has FACT_STACK but none of FACT_TOTAL and FACT_ARC, if any of
     * them is deeper than one frame. */
    FACT_TOTAL,
    /* By function: its FACT_TOTAL is an estimate or a bound. The value means nothing. */
    FACT_TOTAL_IS_ESTIMATE,
    /* By arc: inclusive cost, or calls. */
    FACT_ARC,
    /* By arc: its cost is an estimate or a bound. */
    FACT_ARC_IS_ESTIMATE,
    /* One value, id 0: 100% for this thread. A frozen profile has it wherever it has FACT_STACK or FACT_SELF, but in
     * the two columns of calls. It is the stated total, or else the sum of self. */
    FACT_WHOLE,
    /* One value, id 0: how far rounding may part a stated total from the sum of self. */
    FACT_ROUNDING,
    FACT_COUNT,
};

/* The narrowest type that holds every value of a series exactly. */
enum value_type { VALUE_U8, VALUE_U16, VALUE_U32, VALUE_F64 };

struct series {
    uint32_t thread, snapshot, column;
    uint32_t key_list; /* in the profile's key_lists; series with the same number have the same ids in the same order */
    uint32_t count;
    uint8_t fact; /* enum fact */
    uint8_t type; /* enum value_type */
    const void *values;
};

static inline size_t value_type_size(enum value_type type)
{
    return (size_t)1 << type;
}

static inline double series_value(const struct series *series, size_t index)
{
    switch ((enum value_type)series->type) {
    case VALUE_U8:
        return ((const uint8_t *)series->values)[index];
    case VALUE_U16:
        return ((const uint16_t *)series->values)[index];
    case VALUE_U32:
        return ((const uint32_t *)series->values)[index];
    case VALUE_F64:
        break;
    }
    return ((const double *)series->values)[index];
}

double series_sum(const struct series *series);

#endif
