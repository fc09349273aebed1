/* Adding series up. */
#include "core/model/series.h"

void series_accumulate(const struct series *series, const uint32_t *keys, double factor, double *sums)
{
    /* With a constant type in each call, the compiler takes the switch of series_value() out of the loop. */
#define ACCUMULATE_AS(value_type)                                                                                      \
    case value_type: {                                                                                                 \
        const struct series typed = {.type = (value_type), .values = series->values};                                  \
        for (size_t i = 0, count = series->count; i < count; i++)                                                      \
            sums[keys[i]] += series_value(&typed, i) * factor;                                                         \
        break;                                                                                                         \
    }
    switch ((enum value_type)series->type) {
        ACCUMULATE_AS(VALUE_U8)
        ACCUMULATE_AS(VALUE_U16)
        ACCUMULATE_AS(VALUE_U32)
        ACCUMULATE_AS(VALUE_F64)
    }
#undef ACCUMULATE_AS
}

double series_sum(const struct series *series)
{
    if (series->type == VALUE_U32) {
        const uint32_t *values = series->values;
        uint64_t whole_sum = 0;
        for (size_t i = 0; i < series->count; i++)
            whole_sum += values[i];
        return (double)whole_sum;
    }
    double sum = 0;
    for (size_t i = 0; i < series->count; i++)
        sum += series_value(series, i);
    return sum;
}
