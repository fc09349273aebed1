/* What `perf script` and `perf report` spell alike, so that both outputs of one recording agree. */
#ifndef NCPROF_FORMATS_SHARED_PERF_WORDS_H
#define NCPROF_FORMATS_SHARED_PERF_WORDS_H

#include "core/model/builder.h"

#define PERF_BLIND_SPOTS                                                                                               \
    "perf samples a thread only while it runs, so time spent asleep or waiting is not here. It counts no calls."
#define PERF_SAMPLES_METRIC                                                                                            \
    ((struct metric_spec){.name = SLICE("samples"), .description = "How many samples fell here.", .priority = -1})

/* Whether the event's periods are nanoseconds. */
bool perf_event_is_clock(struct slice event);
/* The metric that adds up an event's periods. The first clock, as `has_time` tracks, is "time" and the default. */
struct metric_spec perf_event_metric(struct slice event, bool *has_time);
/* Keeps a "# key : value" line of --header as metadata, and ignores any other comment. */
void perf_note_comment(struct builder *builder, struct slice comment);
/* Parts "FILE:LINE". False for perf's "??:0" and for anything else. */
bool perf_parse_source_line(struct slice text, struct slice *file, uint32_t *line);

#endif
