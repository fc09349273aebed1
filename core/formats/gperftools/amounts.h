/* The four figures of a heap profile's row. */
#ifndef NCPROF_FORMATS_GPERFTOOLS_AMOUNTS_H
#define NCPROF_FORMATS_GPERFTOOLS_AMOUNTS_H

#include "core/formats/gperftools/recording.h"

struct heap_metric {
    const char *name, *description;
    enum unit unit;
    enum amount amount;
};

/* The live figures come first. */
extern const struct heap_metric heap_metrics[AMOUNT_COUNT];

/* Scales a row up to what it stands for, if one block in every `period` bytes was recorded. 0 is every block. */
void gperftools_unsample(double amounts[AMOUNT_COUNT], double period);

#endif
