/* What is summed, as a plain value in the user's own words. Its texts are borrowed. A zeroed selection is the default,
 * and an empty text is the same as NULL. */
#ifndef NCPROF_QUERY_SELECTION_H
#define NCPROF_QUERY_SELECTION_H

#include "core/model/profile.h"

/* Patterns see the names of functions and, under another grouping, those of the groups too. */
enum lens_kind {
    LENS_FOCUS,  /* keep the stacks through a match; several must all hold */
    LENS_IGNORE, /* drop them */
    LENS_HIDE,   /* take matching frames out, and give their cost to the caller, or to "[hidden]" */
    LENS_ONLY,   /* "GROUPING=NAME", such as "module=libc.so.6": keep the stacks that make up that group's self cost */
};

struct lens {
    enum lens_kind kind;
    const char *text;
};

enum { MAX_LENSES = 32 };

struct selection {
    const char *metric;
    const char *threads;  /* "2", "0-3,7", "2.0.1", a thread's name or "all". Among N.C.T ids a number is a rank. */
    const char *snapshot; /* a number, "peak" or "last" */
    const char *group_by; /* "function", "line", "file", "module", "type" or "label:KEY" (or just KEY) */
    const char *zoom;     /* "A;B;C", from the root down, as zoom_append() writes it. C becomes the root. */
    bool fold_recursion;
    struct lens lenses[MAX_LENSES];
    size_t lens_count;
    /* The part of the baseline, which is the profile itself if the query has no other. What is not named follows
     * `threads` and `snapshot`, but another profile is taken at its own peak unless `snapshot` is "last". */
    const char *baseline_threads, *baseline_snapshot;
};

/* "focus", "ignore", "hide" or "only". */
const char *lens_kind_name(enum lens_kind kind);

/* Adds one frame to a zoom path, with `\` before each `;` and `\` in its name. */
void zoom_append(struct text *path, struct slice name);
/* Removes the first frame of a path, and puts its name into `name`. False when none is left. */
bool zoom_take(struct slice *path, struct text *name);

/* Each of these answers a wrong name with a usage error that lists the right ones. */
bool selection_find_metric(const struct profile *profile, const char *name, uint32_t *metric, struct diag *diag);
bool selection_find_snapshot(const struct profile *profile, const char *name, snapshot_id *snapshot, struct diag *diag);
/* Fills `threads` with rising ids. */
bool selection_find_threads(const struct profile *profile, const char *names, id_vector *threads, struct diag *diag);

/* NO_ID if there is none. */
thread_id thread_with_id(const struct profile *profile, struct slice id);
/* The N of an id "N.C.T"; empty for any other id. */
struct slice thread_rank(const struct profile *profile, thread_id thread);
/* Whether every thread has one. */
bool threads_have_ranks(const struct profile *profile);
/* The next snapshot with stacks in a direction (1 or -1), or NO_ID. */
snapshot_id snapshot_step(const struct profile *profile, snapshot_id from, int direction);
/* `from` itself if it has stacks, or if none has. */
snapshot_id snapshot_nearest_with_stacks(const struct profile *profile, snapshot_id from);

#endif
