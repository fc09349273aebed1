/* The state of a heap, as allocations and releases are played back. A zeroed replay is ready. */
#ifndef NCPROF_FORMATS_HEAPTRACK_REPLAY_H
#define NCPROF_FORMATS_HEAPTRACK_REPLAY_H

#include "core/model/builder.h"

/* Blocks of one size from one stack. */
struct block_kind {
    double size;
    uint64_t live, allocations, temporaries;
    /* A record high costs no pass over the kinds: each notes what it held when it first changes after one. */
    uint64_t live_at_record, record_noted;
    node_id node;
};

/* A quantity over time, thinned as it grows so that its high points stay. */
struct curve {
    VECTOR(struct timeline_point) points;
    unsigned halvings;
    uint64_t merged; /* into the last point */
};

struct replay {
    VECTOR(struct block_kind) kinds;
    size_t just_allocated; /* 1 + the kind, if the last event was an allocation; else 0 */
    double live_bytes, record_bytes;
    uint64_t record_count;
    struct curve heap, resident;
};

static inline void replay_note_record(const struct replay *replay, struct block_kind *kind)
{
    kind->live_at_record = kind->record_noted == replay->record_count ? kind->live_at_record : kind->live;
    kind->record_noted = replay->record_count;
}

static inline void replay_allocation(struct replay *replay, size_t id)
{
    struct block_kind *kind = &replay->kinds.items[id];
    replay_note_record(replay, kind);
    kind->live++;
    kind->allocations++;
    replay->just_allocated = id + 1;
    replay->live_bytes += kind->size;
    if (replay->live_bytes > replay->record_bytes) {
        replay->record_bytes = replay->live_bytes;
        replay->record_count++;
    }
}

/* A block of that kind must be live. */
static inline void replay_release(struct replay *replay, size_t id)
{
    struct block_kind *kind = &replay->kinds.items[id];
    replay_note_record(replay, kind);
    kind->live--;
    kind->temporaries += replay->just_allocated == id + 1;
    replay->just_allocated = 0;
    replay->live_bytes -= kind->size;
}

/* Times must not fall. False when memory runs out. */
bool heaptrack_curve_add(struct curve *curve, double seconds, double value);
/* Gives the builder the metrics, the timelines and the sizes of the blocks. `is_finished`: the log reached its end. */
void heaptrack_replay_report(const struct replay *replay, bool is_finished, struct builder *builder);
void heaptrack_replay_free(struct replay *replay);

#endif
