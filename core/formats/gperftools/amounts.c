/* The four figures of a heap profile's row. */
#include "core/formats/gperftools/amounts.h"

#include <math.h>

const struct heap_metric heap_metrics[AMOUNT_COUNT] = {
    {"heap", "Live bytes (inuse_space)", UNIT_BYTES, LIVE_BYTES},
    {"blocks", "Live blocks (inuse_objects)", UNIT_COUNT, LIVE_BLOCKS},
    {"allocated", "All bytes allocated so far (alloc_space)", UNIT_BYTES, ALL_BYTES},
    {"allocations", "All allocations so far (alloc_objects)", UNIT_COUNT, ALL_BLOCKS},
};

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
