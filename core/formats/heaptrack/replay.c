/* The figures that a replay ends with. */
#include "core/formats/heaptrack/replay.h"

#include "core/formats/shared/metric_table.h"

enum { CURVE_POINTS = 4096 };

enum replay_metric { PEAK, LEAKED, ALLOCATED, ALLOCATIONS, TEMPORARY, METRIC_COUNT };

static const struct metric_spec metrics[METRIC_COUNT] = {
    [PEAK] = STACK_METRIC("peak", UNIT_BYTES, "Bytes held at the moment when the heap was largest."),
    [LEAKED] = STACK_METRIC("leaked", UNIT_BYTES, "Bytes still held at the end, whether lost or not."),
    [ALLOCATED] = STACK_METRIC("allocated", UNIT_BYTES, "All bytes ever allocated."),
    [ALLOCATIONS] = STACK_METRIC("allocations", UNIT_COUNT, "Calls of the allocator."),
    [TEMPORARY] = STACK_METRIC("temporary", UNIT_COUNT, "Allocations that were released with no other in between."),
};

static const struct metric_spec leaked_at_cut =
    STACK_METRIC("leaked", UNIT_BYTES, "Bytes held where the log breaks off. They may have been freed later.");

static struct timeline_point higher_of(struct timeline_point earlier, struct timeline_point later)
{
    return earlier.value > later.value ? earlier : later;
}

bool heaptrack_curve_add(struct curve *curve, double seconds, double value)
{
    const struct timeline_point point = {seconds, value};
    struct timeline_point *points = curve->points.items;
    if (curve->points.count && (curve->merged >> curve->halvings == 0 || vector_last(&curve->points).time == seconds)) {
        vector_last(&curve->points) = higher_of(vector_last(&curve->points), point);
        curve->merged++;
        return true;
    }
    if (curve->points.count == CURVE_POINTS) {
        for (size_t i = 0; i < CURVE_POINTS / 2; i++)
            points[i] = higher_of(points[2 * i], points[2 * i + 1]);
        curve->points.count = CURVE_POINTS / 2;
        curve->halvings++;
    }
    curve->merged = 1;
    return vector_push(&curve->points, point);
}

static void report_curve(const struct curve *curve, struct slice name, struct builder *builder)
{
    if (curve->points.count == 0)
        return;
    const uint32_t timeline = builder_timeline(builder, name, UNIT_BYTES);
    builder_time_unit(builder, "seconds");
    for (size_t i = 0; i < curve->points.count; i++)
        builder_point(builder, timeline, curve->points.items[i].time, curve->points.items[i].value);
}

void heaptrack_replay_report(const struct replay *replay, bool is_finished, struct builder *builder)
{
    uint32_t series[METRIC_COUNT];
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        const struct metric_spec *metric = i == LEAKED && !is_finished ? &leaked_at_cut : &metrics[i];
        series[i] = builder_series(builder, WHOLE_RUN, builder_metric(builder, metric), FACT_STACK);
    }
    const counter_id sizes = builder_counter(builder, SLICE("allocation size"), UNIT_BYTES, 1);
    for (size_t id = 0; id < replay->kinds.count; id++) {
        struct block_kind kind = replay->kinds.items[id];
        if (kind.allocations == 0)
            continue;
        replay_note_record(replay, &kind);
        const double values[METRIC_COUNT] = {
            [PEAK] = (double)kind.live_at_record * kind.size,
            [LEAKED] = (double)kind.live * kind.size,
            [ALLOCATED] = (double)kind.allocations * kind.size,
            [ALLOCATIONS] = (double)kind.allocations,
            [TEMPORARY] = (double)kind.temporaries,
        };
        for (size_t i = 0; i < METRIC_COUNT; i++)
            builder_add_to(builder, series[i], kind.node, values[i]);
        const struct observations blocks = {values[ALLOCATIONS], kind.size, kind.size, values[ALLOCATED],
                                            values[ALLOCATED] * kind.size};
        builder_observe_many(builder, WHOLE_RUN, sizes, &blocks);
    }
    report_curve(&replay->heap, SLICE("heap"), builder);
    report_curve(&replay->resident, SLICE("rss"), builder);
}

void heaptrack_replay_free(struct replay *replay)
{
    vector_free(&replay->kinds);
    vector_free(&replay->heap.points);
    vector_free(&replay->resident.points);
}
