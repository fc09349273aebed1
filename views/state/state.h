/* All that decides what a view shows, as one plain value: copy it, change a field, and open a table from it.
 * Fields hold what the option of the same name takes, with NULL for the default; texts live in a state_pool.
 * A wrong name or pattern is found by table_open(), whose message lists the names that exist. */
#ifndef NCPROF_VIEWS_STATE_STATE_H
#define NCPROF_VIEWS_STATE_STATE_H

#include "core/base/text.h"
#include "views/state/pool.h"

struct view;

enum { VIEW_LIMIT = 16 };

enum direction { DIRECTION_DEFAULT, DIRECTION_ASCENDING, DIRECTION_DESCENDING };

/* What each view remembers for itself. */
struct view_memory {
    const char *sort; /* a column's id */
    enum direction direction;
    const struct branch_step *branches; /* kept by table_change_branch() */
};

struct view_state {
    const struct view *view;

    const char *metric;
    const char *also;     /* "METRIC,METRIC" */
    const char *threads;  /* "0-3,7" */
    const char *snapshot; /* a number, "peak" or "last" */
    const char *group_by;

    const char *baseline; /* a path, which table_open() loads when first it is needed */
    const char *baseline_threads, *baseline_snapshot;

    struct word_list focus, ignore, hide, only;
    const char *zoom;
    bool fold_recursion, invert;
    const char *filter;               /* see state_set_filter() */
    const struct view *filtered_view; /* where it was set */

    const char *function;       /* the subject; see table_follow() */
    const struct row_key *path; /* the subject's place in the tree and the flame, or NULL */

    const char *place; /* "file:line" at which the source view opens, or NULL */
    bool only_subject; /* the callers view has no other root, as a script that names a function expects */

    bool by_rank; /* threads: one row for each N of the ids N.C.T */
    bool per_thread;
    uint64_t top; /* 0: all rows */

    struct view_memory memories[VIEW_LIMIT]; /* see state_memory() */
};

/* Flat, with every default. */
struct view_state state_default(void);
/* That of the state's view. */
struct view_memory *state_memory(struct view_state *state);

/* A filter holds in the view where it was set, and travels between the views whose rows are functions. */
void state_set_filter(struct view_state *state, const char *pattern);
/* The filter that holds in the state's view, or NULL. */
const char *state_filter(const struct view_state *state);

/* Whether there is anything for the lens line to show, and for state_clear_lenses() to clear. */
bool state_has_lens(const struct view_state *state);
void state_clear_lenses(struct view_state *state);
bool state_compares(const struct view_state *state);

/* Appends " --option=value" for all that shapes the state's view, quoted for a shell. */
void state_append_options(const struct view_state *state, struct text *out);
/* Appends " word", quoted for a shell where it needs to be. `option` is NULL, or comes first with a '='. */
void state_append_word(struct text *out, const char *option, const char *word);

#endif
