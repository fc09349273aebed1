/* The four figures of a heap profile's row. */
#include "core/formats/gperftools/amounts.h"

#include <math.h>

#include "core/formats/shared/metric_table.h"

const struct heap_metric gperftools_heap_metrics[AMOUNT_COUNT] = {
    {STACK_METRIC("heap", UNIT_BYTES, "Live bytes (inuse_space)"), LIVE_BYTES},
    {STACK_METRIC("blocks", UNIT_COUNT, "Live blocks (inuse_objects)"), LIVE_BLOCKS},
    {STACK_METRIC("allocated", UNIT_BYTES, "All bytes allocated so far (alloc_space)"), ALL_BYTES},
    {STACK_METRIC("allocations", UNIT_COUNT, "All allocations so far (alloc_objects)"), ALL_BLOCKS},
};

/* Go states twice its period. At a period of 1 every block is recorded. */
uint64_t gperftools_period_of_go(uint64_t stated)
{
    return stated > 2 ? stated / 2 : 0;
}

/* A block of s bytes is sampled with the probability 1 - exp(-s / period). */
static void unsample(double *blocks, double *bytes, double period)
{
    if (*blocks > 0 && *bytes > 0 && period > 0) {
        const double scale = -1 / expm1(-*bytes / *blocks / period);
        *blocks *= scale;
        *bytes *= scale;
    }
}

void gperftools_unsample(double amounts[AMOUNT_COUNT], double period)
{
    unsample(&amounts[LIVE_BLOCKS], &amounts[LIVE_BYTES], period);
    unsample(&amounts[ALL_BLOCKS], &amounts[ALL_BYTES], period);
}
