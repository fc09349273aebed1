/* Changes of state that need a look at the profile. Each returns false, with the state as it was and the reason
 * appended to `message`, where it cannot act. One that acts may leave a remark there too. */
#ifndef NCPROF_VIEWS_STATE_STEPS_H
#define NCPROF_VIEWS_STATE_STEPS_H

#include "views/workspace.h"

/* `step` is -1 or 1. "All threads" lies between the last and the first. */
bool step_thread(struct workspace *workspace, struct view_state *state, int step, struct text *message);
/* Among the snapshots that have stacks. */
bool step_snapshot(struct workspace *workspace, struct view_state *state, int step, struct text *message);
bool step_to_peak(struct workspace *workspace, struct view_state *state, struct text *message);
/* Sets `field` to that snapshot, or to the nearest that has stacks. */
bool step_to_snapshot(struct workspace *workspace, snapshot_id snapshot, const char **field, struct text *message);
/* Makes the chosen threads and snapshot the baseline. See table_pin() for the cursor's thread or snapshot. */
bool step_pin_baseline(struct workspace *workspace, struct view_state *state, struct text *message);

struct offer {
    const char *name; /* in the pool */
    const char *help; /* may be empty */
    bool is_current;
};

typedef VECTOR(struct offer) offer_list;

enum offer_kind {
    OFFER_METRICS,
    OFFER_GROUPINGS, /* in the threads view: "thread" and, where ids are N.C.T, "rank" */
    OFFER_THREADS,
};

/* What a list or a completion offers. The caller frees the vector. False when memory runs out. */
bool offers_list(struct workspace *workspace, const struct view_state *state, enum offer_kind kind, offer_list *offers);
/* A metric or a grouping. */
void offer_take(struct view_state *state, enum offer_kind kind, const struct offer *offer);

#endif
