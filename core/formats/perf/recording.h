/* All the samples of one `perf script` text, added up. A zeroed recording is empty and ready. */
#ifndef NCPROF_FORMATS_PERF_RECORDING_H
#define NCPROF_FORMATS_PERF_RECORDING_H

#include "core/formats/perf/block.h"
#include "core/formats/perf/source_lines.h"
#include "core/formats/perf/timeline.h"
#include "core/formats/reader.h"
#include "core/formats/shared/stack_tree.h"

struct perf_event {
    uint32_t name; /* in `words` */
    bool has_period;
    struct perf_timeline timeline;
};

struct perf_thread {
    int64_t tid;
    uint32_t command; /* the latest, in `words` */
    bool has_tid;
};

/* One event in one thread. */
struct perf_track {
    uint32_t event, thread;
};

struct perf_cost {
    uint32_t track, stack;
    double period, samples;
};

struct perf_recording {
    struct strings frame_texts, words, comments;
    struct stack_tree stacks; /* of perf_frame_number() */
    VECTOR(struct perf_event) events;
    VECTOR(struct perf_thread) threads;
    VECTOR(struct perf_track) tracks;
    VECTOR(struct perf_cost) costs;
    struct id_map event_index, thread_index, track_index, cost_index;
    struct perf_binaries *binaries; /* knows none unless the input is a perf.data */
    struct time_span span;
    uint64_t latest_time, time_count, falling_time_count;
    bool has_bare_headers, has_call_chains, has_one_line_samples;
};

/* A leaf's address is an instruction's, and any other is a return address, so they are different frames. */
static inline uint32_t perf_frame_number(uint32_t text, bool is_leaf)
{
    return text << 1 | is_leaf;
}

/* Adds the blocks in their order. False when memory runs out. */
bool perf_recording_add(struct perf_recording *recording, const struct perf_block *block);
/* Gives it all to the builder. */
bool perf_recording_build(const struct perf_recording *recording, struct reading *reading);
void perf_recording_free(struct perf_recording *recording);

#endif
