/* For a reader's constant table of metrics, whose rows go to builder_metric() as they are. */
#ifndef NCPROF_FORMATS_SHARED_METRIC_TABLE_H
#define NCPROF_FORMATS_SHARED_METRIC_TABLE_H

#include "core/model/builder.h"

/* The initializer of a struct metric_spec that has whole stacks. More of its fields may follow the description. */
#define STACK_METRIC(literal, its_unit, ...)                                                                           \
    {                                                                                                                  \
        .name = {"" literal, sizeof(literal) - 1}, .unit = (its_unit), .detail = DETAIL_STACKS,                        \
        .description = __VA_ARGS__                                                                                     \
    }

#endif
