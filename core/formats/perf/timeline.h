/* An event's samples over time, in intervals that widen as the recording grows. A zeroed one is empty and ready. */
#ifndef NCPROF_FORMATS_PERF_TIMELINE_H
#define NCPROF_FORMATS_PERF_TIMELINE_H

#include "core/model/builder.h"

struct perf_interval {
    uint64_t start; /* in nanoseconds */
    double sum;
};

struct perf_timeline {
    VECTOR(struct perf_interval) intervals;
    struct id_map index; /* by start */
    uint64_t width, sample_count;
    uint32_t latest;
};

struct time_span {
    uint64_t first, last;
};

/* False when memory runs out. */
bool perf_timeline_add(struct perf_timeline *timeline, uint64_t nanoseconds, double value);
/* Gives the builder evenly spaced points over `span`, the times of all events. */
void perf_timeline_build(const struct perf_timeline *timeline, struct time_span span, const struct metric_spec *metric,
                         struct builder *builder);
void perf_timeline_free(struct perf_timeline *timeline);

#endif
