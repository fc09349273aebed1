/* The sample types of a profile.proto as metrics, and its facts about the run. */
#include "core/formats/pprof/metrics.h"

#include <inttypes.h>
#include <time.h>

#include "core/base/limits.h"

#define NANOSECONDS_PER_SECOND 1000000000

static struct metric_spec metric_of(const struct pprof_tables *tables, size_t index)
{
    static const struct {
        const char *name;
        enum unit unit;
        double divisor;
    } units[] = {
        {"nanoseconds", UNIT_SECONDS, 1e9},
        {"microseconds", UNIT_SECONDS, 1e6},
        {"milliseconds", UNIT_SECONDS, 1e3},
        {"seconds", UNIT_SECONDS, 1},
        {"bytes", UNIT_BYTES, 1},
    };
    static const struct {
        const char *name, *description;
    } meanings[] = {
        {"cpu", "Time on a CPU, from samples."},
        {"wall", "Time by the clock, running or waiting."},
        {"inuse_space", "Bytes still allocated when the profile was taken."},
        {"inuse_objects", "Objects still allocated when the profile was taken."},
        {"alloc_space", "All bytes ever allocated, freed or not."},
        {"alloc_objects", "All objects ever allocated, freed or not."},
        {"delay", "Time spent waiting."},
        {"contentions", "How often something had to wait."},
    };
    const struct wire_numbers type = wire_numbers(tables->sample_types.items[index]);
    struct metric_spec metric = {.name = pprof_string(tables, type.of[VALUE_TYPE_NAME]), .detail = DETAIL_STACKS};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (slice_is(pprof_string(tables, type.of[VALUE_TYPE_UNIT]), units[i].name)) {
            metric.unit = units[i].unit;
            metric.divisor = units[i].divisor;
        }
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (slice_is(metric.name, meanings[i].name))
            metric.description = meanings[i].description;
    return metric;
}

/* The first sample type of that name, or SIZE_MAX. */
static size_t find_type(const struct pprof_tables *tables, struct slice name, bool needs_time_unit)
{
    for (size_t i = 0; name.length && i < tables->sample_types.count; i++) {
        const struct metric_spec metric = metric_of(tables, i);
        if (slice_equal(metric.name, name) && (!needs_time_unit || metric.unit == UNIT_SECONDS))
            return i;
    }
    return SIZE_MAX;
}

static size_t find_time(const struct pprof_tables *tables)
{
    static const char *const clocks[] = {"time", "cpu", "wall"};
    size_t found = SIZE_MAX;
    for (size_t i = 0; found == SIZE_MAX && i < COUNT_OF(clocks); i++)
        found = find_type(tables, slice_of(clocks[i]), true);
    return found;
}

/* Two sample types of one name must not add up, so the later one gets a number. Empty when memory runs out. */
static struct slice unused_name(struct strings *used, struct slice wanted)
{
    struct text name = {0};
    text_append(&name, wanted.length ? wanted : SLICE("value"));
    const size_t stem = name.length;
    for (unsigned number = 2; !name.failed && strings_find(used, text_slice(&name)) != NO_ID; number++) {
        text_truncate(&name, stem);
        text_format(&name, "_%u", number);
    }
    const uint32_t id = name.failed ? NO_ID : strings_intern(used, text_slice(&name));
    text_free(&name);
    return id == NO_ID ? SLICE("") : strings_get(used, id);
}

bool pprof_declare_metrics(const struct pprof_tables *tables, struct builder *builder, struct pprof_metrics *metrics)
{
    const size_t count = tables->sample_types.count;
    if (count == 0)
        return diag_fail(tables->diag, tables->where, "the profile has no sample types");
    if (count > LIMIT_METRICS)
        return diag_fail(tables->diag, tables->where, "the profile has %zu sample types, and the limit is %d", count,
                         LIMIT_METRICS);
    const size_t time = find_time(tables);
    size_t chosen = find_type(tables, pprof_string(tables, tables->numbers[PROFILE_DEFAULT_TYPE]), false);
    if (chosen == SIZE_MAX)
        chosen = time == SIZE_MAX ? count - 1 : time;

    struct strings used = {0};
    bool has_memory = time == SIZE_MAX || strings_intern(&used, SLICE("time")) != NO_ID;
    for (size_t i = 0; has_memory && i < count; i++) {
        struct metric_spec metric = metric_of(tables, i);
        metric.name = i == time ? SLICE("time") : unused_name(&used, metric.name);
        metric.priority = i == chosen;
        if (i == chosen)
            metrics->default_unit = metric.unit;
        has_memory = metric.name.length &&
                     vector_push(&metrics->series,
                                 builder_series(builder, WHOLE_RUN, builder_metric(builder, &metric), FACT_STACK));
    }
    strings_free(&used);
    return diag_allocated(tables->diag, has_memory) && diag_ok(tables->diag);
}

void pprof_add_metadata(const struct pprof_tables *tables, struct builder *builder)
{
    const time_t start = (time_t)(tables->numbers[PROFILE_START] / NANOSECONDS_PER_SECOND);
    struct tm calendar;
    char date[sizeof "-2147483648-01-01 00:00:00 UTC"];
    if (start > 0 && gmtime_r(&start, &calendar) && strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S UTC", &calendar))
        builder_metadata(builder, SLICE("started"), slice_of(date));
    const uint64_t duration = tables->numbers[PROFILE_DURATION];
    if (duration)
        builder_metadata_format(builder, "duration", "%" PRIu64 ".%03" PRIu64 " s", duration / NANOSECONDS_PER_SECOND,
                                duration % NANOSECONDS_PER_SECOND / 1000000);
    if (tables->numbers[PROFILE_PERIOD]) {
        const struct wire_numbers type = wire_numbers(tables->period_type);
        const struct slice unit = pprof_string(tables, type.of[VALUE_TYPE_UNIT]);
        const struct slice name = pprof_string(tables, type.of[VALUE_TYPE_NAME]);
        builder_metadata_format(builder, "period", "%" PRIu64 " %.*s (%.*s)", tables->numbers[PROFILE_PERIOD],
                                SLICE_SHOWN(unit), SLICE_SHOWN(name));
    }
    for (size_t i = 0; i < tables->comments.count; i++)
        for (struct bytes indexes = {.rest = tables->comments.items[i]}; indexes.rest.length;)
            builder_metadata(builder, SLICE("comment"), pprof_string(tables, bytes_varint(&indexes)));
    if (tables->mappings.messages.count) {
        const struct slice program =
            pprof_string(tables, wire_numbers(tables->mappings.messages.items[0]).of[MAPPING_FILE]);
        if (program.length)
            builder_metadata(builder, SLICE("program"), program);
    }
}
