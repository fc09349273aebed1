/* The figures that a replay ends with. */
#include "core/formats/heaptrack/replay.h"

enum { CURVE_POINTS = 4096 };

enum measure { PEAK, LEAKED, ALLOCATED, ALLOCATIONS, TEMPORARY, MEASURE_COUNT };

static const struct {
    const char *name, *description;
    enum unit unit;
} measures[MEASURE_COUNT] = {
    [PEAK] = {"peak", "Bytes held at the moment when the heap was largest.", UNIT_BYTES},
    [LEAKED] = {"leaked", "Bytes still held at the end, whether lost or not.", UNIT_BYTES},
    [ALLOCATED] = {"allocated", "All bytes ever allocated.", UNIT_BYTES},
    [ALLOCATIONS] = {"allocations", "Calls of the allocator.", UNIT_COUNT},
    [TEMPORARY] = {"temporary", "Allocations that were released with no other in between.", UNIT_COUNT},
};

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

void heaptrack_replay_report(const struct replay *replay, struct builder *builder)
{
    uint32_t series[MEASURE_COUNT];
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        const struct metric_spec spec = {.name = slice_of(measures[i].name),
                                         .description = measures[i].description,
                                         .unit = measures[i].unit,
                                         .detail = DETAIL_STACKS};
        series[i] = builder_series(builder, WHOLE_RUN, builder_metric(builder, &spec), FACT_STACK);
    }
    const counter_id sizes = builder_counter(builder, SLICE("allocation size"), UNIT_BYTES, 1);
    for (size_t id = 0; id < replay->kinds.count; id++) {
        struct block_kind kind = replay->kinds.items[id];
        if (kind.allocations == 0)
            continue;
        replay_note_record(replay, &kind);
        const double values[MEASURE_COUNT] = {
            [PEAK] = (double)kind.live_at_record * kind.size,
            [LEAKED] = (double)kind.live * kind.size,
            [ALLOCATED] = (double)kind.allocations * kind.size,
            [ALLOCATIONS] = (double)kind.allocations,
            [TEMPORARY] = (double)kind.temporaries,
        };
        for (size_t i = 0; i < MEASURE_COUNT; i++)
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
