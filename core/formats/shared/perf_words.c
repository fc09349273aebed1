/* What `perf script` and `perf report` spell alike. */
#include "core/formats/shared/perf_words.h"

#include "core/base/number.h"

bool perf_event_is_clock(struct slice event)
{
    return (slice_take(&event, "cpu-clock") || slice_take(&event, "task-clock")) &&
           (event.length == 0 || event.data[0] == ':' || event.data[0] == '/');
}

struct metric_spec perf_event_metric(struct slice event, bool *has_time)
{
    if (!perf_event_is_clock(event))
        return (struct metric_spec){.name = event.length ? event : SLICE("period")};
    const bool is_first = !*has_time;
    *has_time = true;
    return (struct metric_spec){.name = is_first ? SLICE("time") : event,
                                .description = "Time on a CPU, from samples.",
                                .unit = UNIT_SECONDS,
                                .divisor = 1e9,
                                .priority = is_first};
}

void perf_note_comment(struct builder *builder, struct slice comment)
{
    static const struct {
        const char *theirs, *ours;
    } keys[] = {
        {"cmdline", "command"},
        {"hostname", "host"},
        {"cpudesc", "cpu"},
        {"captured on", "captured on"},
        {"os release", "os release"},
        {"perf version", "perf version"},
        {"arch", "architecture"},
        {"nrcpus online", "cpus online"},
        {"total memory", "total memory"},
        {"sample duration", "duration"},
        {"event", "event settings"},
        {"Total Lost Samples", "lost samples"},
    };
    struct slice key, value;
    if (!slice_split(slice_from(comment, 1), ":", &key, &value))
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (slice_is(slice_trim(key), keys[i].theirs))
            builder_metadata(builder, slice_of(keys[i].ours), slice_trim(value));
}

bool perf_parse_source_line(struct slice text, struct slice *file, uint32_t *line)
{
    text = slice_head(text, slice_find(text, " (discriminator "));
    uint64_t number;
    if (slice_starts(text, "??:") || !number_take_suffix(&text, ':', &number) || text.length == 0 ||
        number > UINT32_MAX)
        return false;
    *file = text;
    *line = (uint32_t)number;
    return true;
}
