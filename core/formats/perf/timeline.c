/* An event's samples over time. Every width is a round number, and a multiple of the one before. */
#include "core/formats/perf/timeline.h"

#include "core/base/compare.h"
#include "core/base/find_or_add.h"

enum {
    FIRST_WIDTH = 1000,
    MOST_INTERVALS = 4000,
    MOST_POINTS = 500,
    FEWEST_POINTS = 20,
    SAMPLES_PER_POINT = 8, /* with fewer, the curve shows the sampling and not the program */
};

static bool add_to_interval(struct perf_timeline *timeline, uint64_t nanoseconds, double value)
{
    const uint64_t start = nanoseconds - nanoseconds % timeline->width;
    const uint32_t id = find_or_add_by_number(&timeline->intervals, &timeline->index, start, 0);
    if (id == NO_ID)
        return false;
    timeline->intervals.items[id].start = start;
    timeline->intervals.items[id].sum += value;
    timeline->latest = id;
    return true;
}

static bool widen(struct perf_timeline *timeline)
{
    struct perf_timeline wider = {.width = timeline->width * 10, .sample_count = timeline->sample_count};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < timeline->intervals.count; i++)
        has_memory = add_to_interval(&wider, timeline->intervals.items[i].start, timeline->intervals.items[i].sum);
    perf_timeline_free(timeline);
    *timeline = wider;
    return has_memory;
}

bool perf_timeline_add(struct perf_timeline *timeline, uint64_t nanoseconds, double value)
{
    timeline->sample_count++;
    if (timeline->intervals.count == 0) {
        timeline->width = FIRST_WIDTH;
    } else if (nanoseconds - timeline->intervals.items[timeline->latest].start < timeline->width) {
        timeline->intervals.items[timeline->latest].sum += value;
        return true;
    }
    return add_to_interval(timeline, nanoseconds, value) &&
           (timeline->intervals.count <= MOST_INTERVALS || widen(timeline));
}

/* The least of 1, 2, 5, 10, 20... times the intervals' width that gives few enough points. */
static uint64_t point_width(const struct perf_timeline *timeline, uint64_t duration)
{
    static const uint64_t steps[] = {1, 2, 5};
    const uint64_t points = MIN(MAX(timeline->sample_count / SAMPLES_PER_POINT, FEWEST_POINTS), MOST_POINTS);
    for (uint64_t decade = timeline->width;; decade *= 10)
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            if (duration / (decade * steps[i]) < points)
                return decade * steps[i];
}

void perf_timeline_build(const struct perf_timeline *timeline, struct time_span span, const struct metric_spec *metric,
                         struct builder *builder)
{
    if (timeline->intervals.count == 0)
        return;
    const uint64_t origin = span.first - span.first % timeline->width;
    const uint64_t width = point_width(timeline, span.last - origin);
    double sums[MOST_POINTS] = {0};
    for (size_t i = 0; i < timeline->intervals.count; i++)
        sums[(timeline->intervals.items[i].start - origin) / width] += timeline->intervals.items[i].sum;

    builder_time_unit(builder, "seconds");
    const uint32_t id = builder_timeline(builder, metric->name, metric->unit);
    const double divisor = metric->divisor > 0 ? metric->divisor : 1;
    for (uint64_t point = 0; point <= (span.last - origin) / width; point++)
        builder_point(builder, id, (double)(point * width) / 1e9, sums[point] / divisor);
}

void perf_timeline_free(struct perf_timeline *timeline)
{
    vector_free(&timeline->intervals);
    id_map_free(&timeline->index);
}
