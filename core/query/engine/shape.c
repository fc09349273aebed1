/* Applies lenses, zoom and folding to every stack of a profile, in one pass from the root down. */
#include "core/query/engine/engine.h"
#include "core/query/engine/known_names.h"

/* What is known of the stack that ends at a node. */
struct trail {
    lens_set met;    /* the lenses that any of its frames or labels match */
    site_id leaf;    /* its last frame that is not hidden, or NO_ID */
    uint32_t zoomed; /* how many frames of the zoom path it has followed; NO_ID once it has left that path */
};

struct shaper {
    const struct plan *plan;
    const struct profile *profile;
    enum run run;
    struct keying keying;
    size_t zoom_length;
    bool has_lenses, folds, shows_labels;
    lens_set *matches; /* by site */
    struct trail *trails;
    struct shape *shape;
};

static struct slice function_name(const struct shaper *shaper, site_id site)
{
    return plan_function_name(shaper->plan, shaper->run, shaper->profile->sites.items[site].function);
}

static struct slice group_name(const struct shaper *shaper, site_id site)
{
    return plan_group_name(shaper->plan, shaper->run, shaper->profile->sites.items[site].function, site);
}

/* Whether a frame only goes on with the item of the frame above. Labels make all frames one item. */
static bool continues(const struct shaper *shaper, site_id above, site_id site)
{
    if (!shaper->plan->folds || above == NO_ID)
        return false;
    if (shaper->keying.grouping == GROUP_LABEL)
        return shaper->profile->sites.items[above].function == shaper->profile->sites.items[site].function;
    return key_of_site(&shaper->keying, above) == key_of_site(&shaper->keying, site);
}

static uint32_t follow_zoom(const struct shaper *shaper, const struct trail *above, site_id site)
{
    if (above->zoomed >= shaper->zoom_length)
        return above->zoomed;
    const struct slice wanted = shaper->plan->zoom.items[above->zoomed];
    if (slice_equal(function_name(shaper, site), wanted) || slice_equal(group_name(shaper, site), wanted))
        return above->zoomed + 1;
    return continues(shaper, above->leaf, site) ? above->zoomed : NO_ID;
}

static bool is_kept(const struct shaper *shaper, const struct trail *trail)
{
    const struct plan *plan = shaper->plan;
    if (!shaper->has_lenses)
        return true;
    const lens_set at_leaf = trail->leaf == NO_ID ? 0 : shaper->matches[trail->leaf];
    const bool zooms_to_hidden = shaper->zoom_length == 1 && slice_is(plan->zoom.items[0], "[hidden]");
    return (trail->zoomed == shaper->zoom_length || (zooms_to_hidden && trail->leaf == NO_ID)) &&
           (trail->met & plan->needed) == plan->needed && !(trail->met & plan->forbidden) &&
           (at_leaf & plan->needed_at_leaf) == plan->needed_at_leaf;
}

static void shape_node(struct shaper *shaper, node_id node)
{
    const node_id parent = shaper->profile->nodes.items[node].parent;
    const site_id site = shaper->profile->nodes.items[node].site;
    const struct trail *above = &shaper->trails[parent];
    struct trail trail = *above;
    node_id frame = shaper->shape->frame_of[parent];
    uint8_t flags = 0;
    trail.met |= shaper->matches[site];
    const bool is_hidden = shaper->matches[site] & shaper->plan->hiding;
    if (site_is_label(&shaper->profile->sites.items[site])) {
        flags = shaper->shape->flags[parent] & NODE_IS_HIDDEN;
        if (shaper->shows_labels && frame == ROOT_NODE && !is_hidden &&
            key_of_site(&shaper->keying, site) != UNLABELLED_ITEM)
            frame = node;
    } else if (is_hidden) {
        flags = NODE_IS_HIDDEN;
    } else {
        trail.zoomed = follow_zoom(shaper, above, site);
        trail.leaf = site;
        const bool is_folded = shaper->folds && frame != ROOT_NODE && continues(shaper, above->leaf, site);
        if (trail.zoomed == shaper->zoom_length && !is_folded && !shaper->shows_labels)
            frame = node;
    }
    shaper->trails[node] = trail;
    shaper->shape->frame_of[node] = frame;
    shaper->shape->flags[node] = flags | (is_kept(shaper, &trail) ? NODE_IS_KEPT : 0);
}

/* Fails, with the frames that could come next, if no stack follows the whole zoom path. */
static bool check_zoom(const struct shaper *shaper, struct diag *diag)
{
    const struct profile *profile = shaper->profile;
    uint32_t deepest = 0;
    for (node_id node = 1; node < profile->nodes.count; node++) {
        if (shaper->shape->flags[node] & NODE_IS_KEPT)
            return true;
        if (shaper->trails[node].zoomed != NO_ID && shaper->trails[node].zoomed > deepest)
            deepest = shaper->trails[node].zoomed;
    }
    if (deepest == shaper->zoom_length)
        return true;
    struct known_names choices = {0};
    struct strings seen = {0};
    for (node_id node = 1; node < profile->nodes.count; node++) {
        const struct node *next = &profile->nodes.items[node];
        if (shaper->trails[node].zoomed != NO_ID || shaper->trails[next->parent].zoomed != deepest)
            continue;
        const struct slice group = group_name(shaper, next->site);
        const struct slice name = group.length ? group : function_name(shaper, next->site);
        if (strings_intern(&seen, name) == choices.count)
            known_names_add(&choices, name);
    }
    strings_free(&seen);
    return known_names_refuse(&choices, deepest ? "callee to zoom to called" : "root to zoom to called",
                              shaper->plan->zoom.items[deepest], diag);
}

static bool shape_nodes(struct shaper *shaper, struct diag *diag)
{
    const struct profile *profile = shaper->profile;
    for (site_id site = 0; shaper->has_lenses && site < profile->sites.count; site++) {
        shaper->matches[site] =
            plan_matches(shaper->plan, shaper->run, profile->sites.items[site].function, site, diag);
        if (!diag_ok(diag) || !step_now_and_then(diag, site))
            return false;
    }
    shaper->trails[ROOT_NODE] = (struct trail){.leaf = NO_ID};
    shaper->shape->frame_of[ROOT_NODE] = ROOT_NODE;
    shaper->shape->flags[ROOT_NODE] = is_kept(shaper, &shaper->trails[ROOT_NODE]) ? NODE_IS_KEPT : 0;
    for (node_id node = 1; node < profile->nodes.count; node++) {
        shape_node(shaper, node);
        if (!step_now_and_then(diag, node))
            return false;
    }
    /* In a comparison, a path may be gone from the profile or new in it. */
    if (shaper->zoom_length && shaper->plan->query->catalog.profiles[RUN_BASE])
        return plan_check_zoom_names(shaper->plan, diag);
    return !shaper->zoom_length || check_zoom(shaper, diag);
}

static bool make_shape(struct plan *plan, enum run run, enum shape_kind kind, struct diag *diag)
{
    const struct profile *profile = plan->query->catalog.profiles[run];
    struct shape *shape = &plan->shapes[run][kind];
    struct shaper shaper = {
        .plan = plan,
        .profile = profile,
        .run = run,
        .keying = items_keying(plan->items, run),
        .zoom_length = kind == SHAPE_WHOLE ? 0 : plan->zoom.count,
        .has_lenses = kind != SHAPE_WHOLE,
        .folds = kind == SHAPE_OF_ITEMS,
        .shows_labels = kind == SHAPE_OF_ITEMS && plan->items->grouping == GROUP_LABEL,
        .matches = memory_zeroed(profile->sites.count, sizeof(lens_set)),
        .trails = memory_alloc(profile->nodes.count, sizeof(struct trail)),
        .shape = shape,
    };
    shape->frame_of = memory_alloc(profile->nodes.count, sizeof *shape->frame_of);
    shape->flags = memory_alloc(profile->nodes.count, sizeof *shape->flags);
    const bool ok = diag_allocated(diag, shaper.matches && shaper.trails && shape->frame_of && shape->flags) &&
                    shape_nodes(&shaper, diag);
    memory_free(shaper.matches);
    memory_free(shaper.trails);
    if (!ok)
        shape_free(shape);
    return ok;
}

enum shape_kind plan_simplest_shape(const struct plan *plan, enum shape_kind kind)
{
    if (kind == SHAPE_OF_ITEMS && !plan->folds)
        kind = SHAPE_OF_SITES;
    return kind == SHAPE_OF_SITES && !plan_has_lenses(plan) ? SHAPE_WHOLE : kind;
}

const struct shape *plan_shape(struct plan *plan, enum run run, enum shape_kind kind, struct diag *diag)
{
    kind = plan_simplest_shape(plan, kind);
    struct shape *shape = &plan->shapes[run][kind];
    if (!shape->is_ready && (kind != SHAPE_WHOLE || query_run_features(plan->query, run)->has_labels) &&
        !make_shape(plan, run, kind, diag))
        return NULL;
    shape->is_ready = true;
    return shape;
}

void shape_free(struct shape *shape)
{
    memory_free(shape->frame_of);
    memory_free(shape->flags);
    *shape = (struct shape){0};
}
