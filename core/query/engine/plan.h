/* A selection's grouping, lenses and zoom, ready to apply. Sums that differ only in metric, threads or snapshot share
 * one plan. */
#ifndef NCPROF_QUERY_ENGINE_PLAN_H
#define NCPROF_QUERY_ENGINE_PLAN_H

#include "core/query/engine/grouping.h"
#include "core/query/query.h"

/* Bit i stands for lens i. */
typedef uint32_t lens_set;

enum node_flag { NODE_IS_KEPT = 1, NODE_IS_HIDDEN = 2 };

/* What becomes of each node of a profile. With NULL arrays, each is kept as it is. */
struct shape {
    node_id *frame_of; /* the nearest node at or above it that is still a frame; ROOT_NODE if none */
    uint8_t *flags;    /* enum node_flag: whether the stack that ends here is kept, and its last frame hidden */
    bool is_ready;
};

enum shape_kind {
    SHAPE_OF_SITES, /* lenses and zoom applied */
    SHAPE_OF_ITEMS, /* also folded; under a grouping by label, the label is the only frame */
    SHAPE_WHOLE,    /* only the labels are gone */
    SHAPE_KINDS,
};

struct plan_lens {
    enum lens_kind kind;
    struct shared_pattern *pattern;
    const struct items *groups; /* LENS_ONLY: the table in which `name` is looked for */
    struct slice name;
};

struct plan {
    struct query *query;
    size_t references;
    struct text key;
    struct arena texts;
    struct items *items;
    struct plan_lens lenses[MAX_LENSES];
    size_t lens_count;
    lens_set needed, forbidden, hiding; /* a kept stack meets all of the first and none of the second */
    lens_set needed_at_leaf;
    VECTOR(struct slice) zoom; /* without the frames that are hidden or folded away */
    bool folds;                /* asked for, or implied by the grouping */
    struct shape shapes[RUN_COUNT][SHAPE_KINDS];
};

/* Appends the text that two selections share just when they share a plan. */
void plan_append_key(const struct selection *selection, struct text *key);
/* Shares one that is in use, if it can. NULL on failure. */
struct plan *plan_acquire(struct query *query, const struct selection *selection, struct diag *diag);
/* Accepts NULL. */
void plan_release(struct plan *plan);

static inline bool plan_has_lenses(const struct plan *plan)
{
    return plan->lens_count > 0 || plan->zoom.count > 0;
}

/* Whether it drops any stack. */
static inline bool plan_narrows(const struct plan *plan)
{
    return plan->needed || plan->forbidden || plan->needed_at_leaf || plan->zoom.count > 0;
}

/* The lenses that match a site, or for NO_ID the function alone. Look at the diag after a loop. */
lens_set plan_matches(const struct plan *plan, enum run run, function_id function, site_id site, struct diag *diag);
/* The name by which lenses know a function. */
struct slice plan_function_name(const struct plan *plan, enum run run, function_id function);
/* The name of the group that a site or function is in; empty if rows are not groups. */
struct slice plan_group_name(const struct plan *plan, enum run run, function_id function, site_id site);

/* Fails with a usage error if a frame of the zoom path is the name of no function or group. */
bool plan_check_zoom_names(const struct plan *plan, struct diag *diag);

/* Which of the kinds to ask for, where several come to the same. */
enum shape_kind plan_simplest_shape(const struct plan *plan, enum shape_kind kind);
/* Worked out on first use. NULL on failure. */
const struct shape *plan_shape(struct plan *plan, enum run run, enum shape_kind kind, struct diag *diag);
void shape_free(struct shape *shape);

static inline node_id shape_frame(const struct shape *shape, node_id node)
{
    return shape->frame_of ? shape->frame_of[node] : node;
}

static inline bool shape_keeps(const struct shape *shape, node_id node)
{
    return !shape->flags || (shape->flags[node] & NODE_IS_KEPT);
}

static inline bool shape_hides(const struct shape *shape, node_id node)
{
    return shape->flags && (shape->flags[node] & NODE_IS_HIDDEN);
}

/* The site that the cost of a stack falls to; NO_ID for "[hidden]". */
static inline site_id shape_leaf_site(const struct shape *shape, const struct profile *profile, node_id node)
{
    const node_id frame = shape_frame(shape, node);
    return frame == ROOT_NODE ? NO_ID : profile->nodes.items[frame].site;
}

#endif
