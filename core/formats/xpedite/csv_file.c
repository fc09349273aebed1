/* A benchmark's samples-NNNN.csv: "Tsc,ReturnSite,Data" and a column for each hardware counter. */
#include "core/formats/xpedite/transactions.h"

#include "core/base/compare.h"
#include "core/base/number.h"

#define HEADING "Tsc,ReturnSite,Data"

bool xpedite_is_csv(struct slice head)
{
    return slice_starts(slice_trim_start(head), HEADING);
}

static bool parse_sample(struct slice line, size_t counter_count, struct xpedite_sample *sample, uint64_t *return_site)
{
    if (!number_take_hex(&line, &sample->ticks) || !slice_take(&line, ",") || !number_take_hex(&line, return_site) ||
        !slice_take(&line, ","))
        return false;
    slice_take_field(&line, ',');
    for (sample->counter_count = 0; line.length && sample->counter_count < counter_count; sample->counter_count++)
        if (!number_parse_u64(slice_take_field(&line, ','), &sample->counters[sample->counter_count]))
            return false;
    return true;
}

/* Counters only rise, so a reading that has lost digits is below the one before it. */
static bool has_whole_counters(const struct xpedite_sample *sample, size_t counter_count, uint64_t last_reading)
{
    return counter_count == 0 || (sample->counter_count == counter_count && last_reading > 0 &&
                                  sample->counters[counter_count - 1] >= last_reading);
}

void xpedite_read_csv(struct xpedite_thread *thread, struct stream *stream)
{
    size_t counter_count = 0;
    uint64_t last_reading = 0; /* of the last counter, in the line before */
    struct xpedite_sample sample;
    for (struct slice line; stream_line(stream, &line);) {
        line = slice_trim(line);
        uint64_t return_site;
        if (!stream->line_is_unfinished && slice_take(&line, HEADING)) {
            const size_t named = slice_count_byte(line, ',');
            counter_count = MIN(named, XPEDITE_MOST_COUNTERS);
        } else if (line.length == 0) {
            continue;
        } else if (!parse_sample(line, counter_count, &sample, &return_site) ||
                   (stream->line_is_unfinished && !has_whole_counters(&sample, counter_count, last_reading))) {
            diag_warn_partial(thread->diag, stream_where(stream), "a sample is cut off or damaged, and is left out");
            xpedite_lose_sample(thread);
        } else if ((sample.probe = id_map_get(&thread->probes->by_return_site, return_site)) == NO_ID) {
            xpedite_skip_stranger(thread, return_site, stream_where(stream), "appinfo.txt");
        } else {
            xpedite_add_sample(thread, &sample);
            last_reading = sample.counter_count ? sample.counters[sample.counter_count - 1] : 0;
        }
    }
}
