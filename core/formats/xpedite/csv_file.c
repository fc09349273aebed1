/* A benchmark's samples-NNNN.csv: "Tsc,ReturnSite,Data" and a column for each hardware counter. */
#include "core/formats/xpedite/transactions.h"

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

void xpedite_read_csv(struct xpedite_thread *thread, struct stream *stream)
{
    size_t counter_count = 0;
    struct xpedite_sample sample;
    for (struct slice line; stream_line(stream, &line);) {
        line = slice_trim(line);
        uint64_t return_site;
        if (!stream->line_is_unfinished && slice_take(&line, HEADING)) {
            counter_count = slice_count_byte(line, ',');
            if (counter_count > XPEDITE_MOST_COUNTERS)
                counter_count = XPEDITE_MOST_COUNTERS;
        } else if (line.length == 0) {
            continue;
        } else if (!parse_sample(line, counter_count, &sample, &return_site) ||
                   (stream->line_is_unfinished && counter_count)) {
            diag_warn_partial(thread->diag, stream_where(stream), "a sample is cut off or damaged, and is left out");
            xpedite_lose_sample(thread);
        } else if ((sample.probe = id_map_get(&thread->probes->by_return_site, return_site)) == NO_ID) {
            diag_warn_partial(thread->diag, stream_where(stream),
                              "a sample from 0x%llx is left out: appinfo.txt lists no probe there",
                              (unsigned long long)return_site);
        } else {
            xpedite_add_sample(thread, &sample);
        }
    }
}
