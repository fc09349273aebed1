/* The four figures of a heap profile's row. */
#ifndef NCPROF_FORMATS_GPERFTOOLS_AMOUNTS_H
#define NCPROF_FORMATS_GPERFTOOLS_AMOUNTS_H

#include "core/formats/gperftools/recording.h"

struct heap_metric {
    struct metric_spec spec;
    enum amount amount;
};

/* The live figures come first. */
enum { LIVE_METRIC_COUNT = 2 };
extern const struct heap_metric gperftools_heap_metrics[AMOUNT_COUNT];

/* The period of a profile "@ heap/STATED", or 0 if every block was recorded. */
uint64_t gperftools_period_of_go(uint64_t stated);

/* Scales a row up to what it stands for, if one block in every `period` bytes was recorded. 0 is every block. */
void gperftools_unsample(double amounts[AMOUNT_COUNT], double period);

#endif
