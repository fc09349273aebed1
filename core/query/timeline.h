/* The total over time. */
#ifndef NCPROF_QUERY_TIMELINE_H
#define NCPROF_QUERY_TIMELINE_H

#include "core/query/query.h"

struct moment {
    snapshot_id snapshot; /* NO_ID for a point of a timeline without stacks */
    uint64_t number;      /* what --snapshot takes; for such a point, its position */
    double time;          /* in the profile's time_unit, or NaN */
    struct figure total;  /* after lenses; unknown where one needs stacks that the snapshot lacks */
    struct figure base;   /* the baseline's at the same position, or at its snapshot if that was named */
    bool has_stacks;
};

struct moments {
    size_t count; /* 0 if the profile has neither snapshots nor a timeline */
    struct moment *items;
    size_t peak;      /* an index */
    const char *name; /* of the metric; or of the timeline shown in its place, when it has none of its own */
    enum unit unit;
    bool ignores_selection; /* a timeline without stacks is not narrowed by the threads and lenses that are on */
};

/* In the order of time. It belongs to the sums. */
const struct moments *sums_timeline(struct sums *sums, struct diag *diag);

struct holder {
    item_id item; /* NO_ID if the snapshot has no stacks, or no cost */
    struct figure self;
};

/* The item with the most self cost at a moment, worked out on first use. */
bool sums_largest_holder(struct sums *sums, size_t moment, struct holder *holder, struct diag *diag);

#endif
