/* The stacks of a side as one tree in depth-first order, so that a frame's descendants follow it. Frames are sites:
 * siblings may be of one item. */
#ifndef NCPROF_QUERY_ENGINE_FRAMES_H
#define NCPROF_QUERY_ENGINE_FRAMES_H

#include "core/query/engine/side.h"

struct frame {
    site_id site; /* NO_ID for "[hidden]" */
    uint32_t parent;
    uint32_t end; /* the frame after its last descendant */
    double self, total;
};

/* Frame 0 stands above the roots. */
struct frames {
    uint32_t count;
    struct frame *items;
    double *calls; /* NULL if no stack has any; else NaN where unknown */
};

/* NULL on failure. */
struct frames *frames_new(struct side *side, enum shape_kind kind, enum series_filter filter, struct diag *diag);
/* Of every series. They belong to the side. */
const struct frames *side_frames(struct side *side, enum shape_kind kind, struct diag *diag);
/* Accepts NULL. */
void frames_free(struct frames *frames);

enum frame_sums { SUM_TOTALS_ONLY, SUM_ALL_COSTS };

/* Adds to each key's row. A stack counts once in a key's total. */
bool frames_sum(const struct frames *frames, const struct keying *keying, enum frame_sums what,
                struct collector *collector);

/* Adds a frame to a total in which a stack counts once. Frames come in order, and `covered` starts at 0. */
static inline void total_add_frame(double *total, uint32_t *covered, const struct frames *frames, uint32_t frame)
{
    if (frame >= *covered) {
        add_known(total, frames->items[frame].total);
        *covered = frames->items[frame].end;
    }
}

/* The same, with its self cost and calls. */
static inline void costs_add_frame(struct costs *sum, uint32_t *covered, const struct frames *frames, uint32_t frame)
{
    add_known(&sum->self, frames->items[frame].self);
    if (frames->calls)
        add_known(&sum->calls, frames->calls[frame]);
    total_add_frame(&sum->total, covered, frames, frame);
}

#endif
