/* Goes through all stacks or arcs of a selection. */
#include "core/query/walk.h"

#include "core/base/compare.h"
#include "core/base/sort.h"
#include "core/query/engine/growth.h"

/* The stacks to visit, as a tree in which a parent comes before its children. Stop 0 is the top. */
struct stop {
    uint32_t parent, first_child, next_sibling; /* 0 for none */
    item_id item;
    site_id site;
    struct figure self;
};

typedef VECTOR(struct stop) route;

static bool add_stop(route *stops, uint32_t parent, item_id item, site_id site, struct figure self)
{
    return vector_push(stops, (struct stop){.parent = parent, .item = item, .site = site, .self = self});
}

static bool route_through_frames(struct side *side, route *stops, struct diag *diag)
{
    const struct frames *frames = side_frames(side, SHAPE_OF_ITEMS, diag);
    bool ok = frames != NULL;
    for (uint32_t frame = 0; ok && frame < frames->count; frame++) {
        const site_id site = frames->items[frame].site;
        const bool is_label = site != NO_ID && site_is_label(&side->part.profile->sites.items[site]);
        const struct figure self = {frames->items[frame].self / side->part.metric->divisor, EXACT};
        ok = add_stop(stops, frames->items[frame].parent, key_of_site(&side->keying, site), is_label ? NO_ID : site,
                      self);
    }
    return diag_allocated(diag, ok);
}

/* `opened` has each branch after its parent. */
static bool route_through_branches(const struct tree *tree, const id_vector *opened, route *stops)
{
    uint32_t *stop_of = memory_zeroed(tree_count(tree), sizeof *stop_of);
    bool ok = stop_of && add_stop(stops, 0, NO_ID, NO_ID, UNKNOWN_FIGURE);
    for (size_t i = 0; ok && i < opened->count; i++) {
        const struct branch *parent = tree_branch(tree, opened->items[i]);
        for (branch_id id = parent->first_child; ok && id < parent->first_child + parent->child_count; id++) {
            const struct branch *child = tree_branch(tree, id);
            stop_of[id] = (uint32_t)stops->count;
            ok = add_stop(stops, stop_of[opened->items[i]], child->item, NO_ID, costs_self(&child->now));
        }
    }
    memory_free(stop_of);
    return ok;
}

/* Where an item is in a tree from arcs. */
struct presence {
    double self;       /* of all its stops */
    double scale;      /* what each must grow by */
    uint32_t heaviest; /* of them, or 0 */
};

/* A tree from arcs is cut short, and cycles bend it. This gives every item its whole self cost again: its stops share
 * it, and an item that has none gets one, under its heaviest caller. */
static bool restore_self(const struct side *side, route *stops, struct presence *of_item)
{
    const struct call_graph *calls = side->call_graph;
    const struct cost_table *vertices = &calls->graph.vertices;
    for (uint32_t i = 1; i < stops->count; i++) {
        struct stop *stop = &stops->items[i];
        struct presence *presence = &of_item[stop->item];
        stop->self.value = known_or_zero(stop->self.value);
        presence->self += stop->self.value;
        if (!presence->heaviest || stop->self.value > stops->items[presence->heaviest].self.value)
            presence->heaviest = i;
    }
    for (size_t i = 0; i < vertices->count; i++) {
        const vertex_id vertex = calls->flow.order[i];
        const uint32_t edge = calls->flow.vertices[vertex].main_edge;
        struct presence *presence = &of_item[vertices->keys[vertex]];
        if (!presence->heaviest) {
            const uint32_t parent =
                edge == NO_ID ? 0 : of_item[vertices->keys[calls->graph.edges.items[edge].caller]].heaviest;
            presence->heaviest = (uint32_t)stops->count;
            if (!add_stop(stops, parent, vertices->keys[vertex], NO_ID, (struct figure){0, EXACT}))
                return false;
        }
        const double self = known_or_zero(vertices->now[vertex].self) / side->part.metric->divisor;
        if (presence->self == 0)
            stops->items[presence->heaviest].self = (struct figure){self, ESTIMATE_SPLIT};
        presence->scale = presence->self == 0 || nearly_equal(self, presence->self) ? 1 : self / presence->self;
    }
    for (uint32_t i = 1; i < stops->count; i++) {
        struct stop *stop = &stops->items[i];
        stop->self.value *= of_item[stop->item].scale;
        if (of_item[stop->item].scale != 1)
            stop->self.estimate = estimate_either(stop->self.estimate, ESTIMATE_SPLIT);
    }
    return true;
}

static bool route_through_tree(struct sums *sums, route *stops, struct diag *diag)
{
    const struct side *side = &sums->sides[SIDE_NOW];
    struct tree *tree = sums_tree(sums, TREE_CALLEES, diag);
    id_vector opened = {0};
    bool ok = tree && tree_expand(tree, TREE_TOP, &opened, NULL, diag) &&
              diag_allocated(diag, route_through_branches(tree, &opened, stops));
    vector_free(&opened);
    if (!ok || side_has_stacks(side))
        return ok;
    struct presence *of_item = memory_zeroed(side->keying.count, sizeof *of_item);
    ok = of_item && restore_self(side, stops, of_item);
    memory_free(of_item);
    return diag_allocated(diag, ok);
}

static void link_children(route *stops)
{
    for (uint32_t i = (uint32_t)stops->count - 1; i > 0; i--) {
        struct stop *parent = &stops->items[stops->items[i].parent];
        stops->items[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
}

static bool travel(const route *stops, stack_visitor visit, void *context, struct diag *diag)
{
    item_id *items = memory_alloc(stops->count, sizeof *items);
    site_id *sites = memory_alloc(stops->count, sizeof *sites);
    struct walked_stack stack = {.items = items, .sites = sites};
    bool ok = diag_allocated(diag, items && sites);
    for (uint32_t at = stops->items[0].first_child; ok && at;) {
        const struct stop *stop = &stops->items[at];
        items[stack.depth] = stop->item;
        sites[stack.depth++] = stop->site;
        if (known_or_zero(stop->self.value) != 0) {
            stack.self = stop->self;
            ok = visit(context, &stack) && diag_step(diag, 1);
            stack.shared_depth = stack.depth;
        }
        for (at = stop->first_child; !at && stack.depth; stop = &stops->items[stop->parent]) {
            at = stop->next_sibling;
            stack.depth--;
        }
        if (stack.shared_depth > stack.depth)
            stack.shared_depth = stack.depth;
    }
    memory_free(items);
    memory_free(sites);
    return ok;
}

bool sums_walk_stacks(struct sums *sums, enum stack_detail detail, stack_visitor visit, void *context,
                      struct diag *diag)
{
    struct side *side = &sums->sides[SIDE_NOW];
    route stops = {0};
    bool ok = detail == STACKS_OF_SITES && side_has_stacks(side) ? route_through_frames(side, &stops, diag)
                                                                 : route_through_tree(sums, &stops, diag);
    if (ok && stops.count) {
        link_children(&stops);
        ok = travel(&stops, visit, context, diag);
    }
    vector_free(&stops);
    return ok;
}

/* Arcs */

static bool walk_arcs_of_graph(struct side *side, arc_visitor visit, void *context, struct diag *diag)
{
    const struct call_graph *calls = side_call_graph(side, diag);
    bool ok = calls != NULL;
    for (size_t i = 0; ok && i < calls->graph.edges.count; i++) {
        const struct cost_table *vertices = &calls->graph.vertices;
        const struct graph_edge *edge = &calls->graph.edges.items[calls->flow.adjacent[TO_CALLEES][i]];
        struct walked_arc arc = {vertices->keys[edge->caller], vertices->keys[edge->callee], edge->site,
                                 edge_costs(edge, &vertices->now[edge->callee])};
        costs_divide(&arc.costs, side->part.metric->divisor);
        ok = visit(context, &arc) && diag_step(diag, 1);
    }
    return ok;
}

static int compare_callers(const void *context, uint32_t a, uint32_t b)
{
    const struct frame_arc *arcs = context;
    return THREE_WAY(arcs[a].caller, arcs[b].caller);
}

static bool walk_arcs_of_stacks(struct side *side, arc_visitor visit, void *context, struct diag *diag)
{
    const struct frames *frames = side_frames(side, SHAPE_OF_ITEMS, diag);
    frame_arc_vector arcs = {0};
    bool ok = frames && frames_list_arcs(frames, &side->keying, &arcs, diag) &&
              diag_allocated(diag, sort_items(arcs.items, sizeof *arcs.items, arcs.count, compare_callers));
    for (size_t i = 0; ok && i < arcs.count; i++) {
        const struct frame_arc *found = &arcs.items[i];
        struct walked_arc arc = {found->caller, found->callee, found->site, found->costs};
        costs_divide(&arc.costs, side->part.metric->divisor);
        ok = visit(context, &arc) && diag_step(diag, 1);
    }
    vector_free(&arcs);
    return ok;
}

bool sums_walk_arcs(struct sums *sums, arc_visitor visit, void *context, struct diag *diag)
{
    struct side *side = &sums->sides[SIDE_NOW];
    return side_has_stacks(side) ? walk_arcs_of_stacks(side, visit, context, diag)
                                 : walk_arcs_of_graph(side, visit, context, diag);
}
