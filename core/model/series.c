/* Adding series up. */
#include "core/model/series.h"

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
