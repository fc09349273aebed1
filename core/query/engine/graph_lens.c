/* Estimates focus, ignore, only and zoom on a graph.
 *
 * Each function has two chances: that a stack through it has met a match by the time it gets there ("above"), and
 * that it meets one from there on ("below"). They are taken as independent, and every figure is scaled by them. */
#include "core/query/engine/graph_lens.h"

#include "core/query/engine/engine.h"

enum keeping { KEEP_MATCHING, KEEP_THE_REST };

struct chances {
    double *above, *below; /* by vertex */
    double *own_self;      /* by vertex: self cost that counts as a match */
    enum keeping keeping;
    double scale;
};

static const double settled = 1e-12;

/* Sums of portions miss 1 by a little, and a figure that is kept whole is not an estimate. */
static double snap(double chance)
{
    return chance > 1 - 1e-9 ? 1 : chance;
}

static double chance_above(const struct graph_lens *lens, const struct chances *chances, vertex_id vertex)
{
    const struct edge_range callers = flow_edges(&lens->flow, vertex, TO_CALLERS);
    double chance = 0;
    for (const uint32_t *id = callers.begin; id != callers.end; id++)
        chance += lens->flow.edges[*id].portion * chances->above[lens->graph->edges.items[*id].caller];
    return chance;
}

static double chance_below(const struct graph_lens *lens, const struct chances *chances, vertex_id vertex)
{
    const struct edge_range callees = flow_edges(&lens->flow, vertex, TO_CALLEES);
    double matching = chances->own_self[vertex], all = fabs(known_or_zero(lens->graph->vertices.now[vertex].self));
    for (const uint32_t *id = callees.begin; id != callees.end; id++) {
        all += lens->flow.edges[*id].weight;
        matching += lens->flow.edges[*id].weight * chances->below[lens->graph->edges.items[*id].callee];
    }
    return matching > 0 ? matching / fmax(all, lens->flow.vertices[vertex].size) : 0;
}

/* Marks the vertices whose chance depends on this one's. */
static void unsettle_followers(const struct flow *flow, vertex_id vertex, enum heading heading, bool *is_stale)
{
    const enum heading back = heading == TO_CALLERS ? TO_CALLEES : TO_CALLERS;
    for (uint32_t at = flow->first[back][vertex]; at < flow->first[back][vertex + 1]; at++)
        is_stale[flow->far_ends[back][at]] = true;
}

/* All chances start at 0, and a pass works out only those that may have changed. */
static bool settle(const struct graph_lens *lens, const struct chances *chances, enum heading heading)
{
    const size_t count = lens->graph->vertices.count;
    double *chance = heading == TO_CALLERS ? chances->above : chances->below;
    bool *is_stale = memory_alloc(count, sizeof *is_stale);
    if (!diag_allocated(lens->diag, is_stale != NULL))
        return false;
    for (vertex_id vertex = 0; vertex < count; vertex++)
        is_stale[vertex] = lens->is_match[vertex] || chances->own_self[vertex] > 0;
    double change = 1;
    for (size_t pass = flow_most_passes(&lens->flow); pass && change > settled && diag_step(lens->diag, count);
         pass--) {
        change = 0;
        for (size_t i = 0; i < count; i++) {
            const vertex_id vertex = lens->flow.order[heading == TO_CALLERS ? i : count - 1 - i];
            if (!is_stale[vertex])
                continue;
            is_stale[vertex] = false;
            const double next = lens->is_match[vertex]  ? 1
                                : heading == TO_CALLERS ? snap(chance_above(lens, chances, vertex))
                                                        : snap(chance_below(lens, chances, vertex));
            if (next != chance[vertex])
                unsettle_followers(&lens->flow, vertex, heading, is_stale);
            change = next - chance[vertex] > change ? next - chance[vertex] : change;
            chance[vertex] = next;
        }
    }
    memory_free(is_stale);
    return diag_ok(lens->diag);
}

static double kept_share(const struct chances *chances, double above, double below)
{
    const double matching = above + (1 - above) * below;
    return chances->scale * (chances->keeping == KEEP_MATCHING ? matching : 1 - matching);
}

static void scale_figure(double *value, uint8_t *estimate, double share)
{
    if (share != 1 && share != 0 && *value != 0)
        mark_estimate(estimate, ESTIMATE_LENS);
    *value *= share;
}

static void scale_edges(struct graph *graph, const struct chances *chances)
{
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct graph_edge edge = graph->edges.items[i];
        const double share = kept_share(chances, chances->above[edge.caller], chances->below[edge.callee]);
        scale_figure(&edge.cost, &edge.cost_estimate, share);
        scale_figure(&edge.calls, &edge.calls_estimate, share);
        if (share > 0)
            graph->edges.items[kept++] = edge;
    }
    graph->edges.count = kept;
}

static void scale_places(struct graph *graph, const struct chances *chances)
{
    size_t kept = 0;
    for (size_t i = 0; i < graph->places.count; i++) {
        struct place place = graph->places.items[i];
        const double share = kept_share(chances, chances->above[place.vertex], 0);
        place.self *= share;
        if (share > 0)
            graph->places.items[kept++] = place;
    }
    graph->places.count = kept;
}

static void scale_vertices(struct graph *graph, const struct chances *chances)
{
    for (vertex_id vertex = 0; vertex < graph->vertices.count; vertex++) {
        struct costs *costs = &graph->vertices.now[vertex];
        const double share = kept_share(chances, chances->above[vertex], chances->below[vertex]);
        scale_figure(&costs->self, &costs->self_estimate, kept_share(chances, chances->above[vertex], 0));
        scale_figure(&costs->total, &costs->total_estimate, share);
        scale_figure(&costs->calls, &costs->calls_estimate, share);
        scale_figure(&costs->child_calls, &costs->calls_estimate, share);
        costs->is_listed = costs->is_listed && share > 0;
    }
}

static void scale_graph(struct graph *graph, const struct chances *chances)
{
    scale_edges(graph, chances);
    scale_places(graph, chances);
    scale_vertices(graph, chances);
}

static lens_set matching_lenses(const struct graph_lens *lens, lens_set wanted, vertex_id vertex, site_id site)
{
    return plan_matches(lens->side->plan, lens->side->run, lens->graph->vertices.keys[vertex], site, lens->diag) &
           wanted;
}

static bool mark_matches(struct graph_lens *lens, lens_set wanted)
{
    for (vertex_id vertex = 0; vertex < lens->graph->vertices.count && diag_ok(lens->diag); vertex++)
        lens->is_match[vertex] = step_now_and_then(lens->diag, vertex) && matching_lenses(lens, wanted, vertex, NO_ID);
    return diag_ok(lens->diag);
}

static bool narrow(struct graph_lens *lens, struct chances *chances, lens_set wanted, enum keeping keeping)
{
    chances->keeping = keeping;
    if (!mark_matches(lens, wanted) || !settle(lens, chances, TO_CALLERS) || !settle(lens, chances, TO_CALLEES))
        return false;
    scale_graph(lens->graph, chances);
    return true;
}

/* The places that stay are exact, and so is the self cost that they add up to. */
static bool keep_only_places(struct graph_lens *lens, struct chances *chances, lens_set wanted)
{
    struct graph *graph = lens->graph;
    size_t kept = 0;
    for (size_t i = 0; i < graph->places.count; i++) {
        const struct place place = graph->places.items[i];
        if (matching_lenses(lens, wanted, place.vertex, place.site) == wanted) {
            graph->places.items[kept++] = place;
            chances->own_self[place.vertex] += fabs(known_or_zero(place.self));
        }
    }
    graph->places.count = kept;
    if (!settle(lens, chances, TO_CALLEES))
        return false;
    scale_edges(graph, chances);
    const bool is_flat = lens->side->part.metric->detail == DETAIL_FLAT;
    for (vertex_id vertex = 0; vertex < graph->vertices.count; vertex++) {
        struct costs *costs = &graph->vertices.now[vertex];
        if (is_flat && costs->total != costs->self)
            costs->total = NAN;
        scale_figure(&costs->total, &costs->total_estimate, chances->below[vertex]);
        costs->self *= 0;
        costs->is_listed = costs->is_listed && chances->below[vertex] > 0;
    }
    for (size_t i = 0; i < graph->places.count; i++) {
        struct costs *costs = &graph->vertices.now[graph->places.items[i].vertex];
        costs->self += graph->places.items[i].self;
        costs->is_listed = true;
    }
    return true;
}

/* Zoom */

/* One frame of the path, which may be several functions. */
struct zoom_step {
    double along_path; /* what comes from the step before, or for the first step from outside */
    double entering;   /* what comes from anywhere but the step itself */
    double size;
};

/* Numbers the path's distinct names: a tree from arcs never has one twice. */
static bool number_steps(const struct graph_lens *lens, uint32_t *step_of, uint32_t *step_count)
{
    const struct side *side = lens->side;
    struct strings names = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < side->plan->zoom.count; i++)
        ok = strings_intern(&names, side->plan->zoom.items[i]) != NO_ID;
    for (vertex_id vertex = 0; ok && vertex < lens->graph->vertices.count; vertex++) {
        const function_id function = lens->graph->vertices.keys[vertex];
        step_of[vertex] = strings_find(&names, plan_function_name(side->plan, side->run, function));
        if (step_of[vertex] == NO_ID)
            step_of[vertex] = strings_find(&names, plan_group_name(side->plan, side->run, function, NO_ID));
    }
    *step_count = strings_count(&names);
    strings_free(&names);
    return ok;
}

/* The share of the last step's cost that came down the path. Negative if the graph has no such path. */
static double weigh_path(const struct graph_lens *lens, const uint32_t *step_of, struct zoom_step *steps,
                         uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        steps[i] = (struct zoom_step){.along_path = NAN};
    for (vertex_id vertex = 0; vertex < lens->graph->vertices.count; vertex++) {
        if (step_of[vertex] == NO_ID)
            continue;
        struct zoom_step *step = &steps[step_of[vertex]];
        const struct vertex_flow *flow = &lens->flow.vertices[vertex];
        step->size += flow->size;
        step->entering += flow->from_outside;
        if (step_of[vertex] == 0 && flow->is_root)
            add_known(&step->along_path, flow->from_outside);
        const struct edge_range callers = flow_edges(&lens->flow, vertex, TO_CALLERS);
        for (const uint32_t *id = callers.begin; id != callers.end; id++) {
            const uint32_t from = step_of[lens->graph->edges.items[*id].caller];
            step->entering += from == step_of[vertex] ? 0 : lens->flow.edges[*id].weight;
            if (from != NO_ID && from + 1 == step_of[vertex])
                add_known(&step->along_path, lens->flow.edges[*id].weight);
        }
    }
    double share = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (isnan(steps[i].along_path))
            return -1;
        const double whole = fmin(steps[i].entering, steps[i].size);
        share = whole > 0 ? snap(share * steps[i].along_path / whole) : share;
    }
    return share;
}

static bool zoom(struct graph_lens *lens, struct chances *chances)
{
    const size_t count = lens->graph->vertices.count;
    uint32_t *step_of = memory_alloc(count, sizeof *step_of), step_count = 0;
    struct zoom_step *steps = memory_alloc(lens->side->plan->zoom.count, sizeof *steps);
    if (step_of && steps && number_steps(lens, step_of, &step_count)) {
        chances->scale = weigh_path(lens, step_of, steps, step_count);
        for (vertex_id vertex = 0; vertex < count; vertex++)
            lens->is_match[vertex] = step_of[vertex] == step_count - 1;
    } else {
        diag_out_of_memory(lens->diag);
    }
    memory_free(step_of);
    memory_free(steps);
    if (chances->scale < 0 && diag_ok(lens->diag))
        plan_check_zoom_names(lens->side->plan, lens->diag);
    chances->scale = fmax(chances->scale, 0);
    if (!diag_ok(lens->diag) || !settle(lens, chances, TO_CALLERS))
        return false;
    scale_graph(lens->graph, chances);
    return true;
}

/* The order of work */

enum lens_step { STEP_FOCUS, STEP_IGNORE, STEP_HIDE, STEP_ONLY, STEP_ZOOM };

static bool apply(struct graph_lens *lens, enum lens_step step, lens_set wanted)
{
    const size_t count = lens->graph->vertices.count;
    struct chances chances = {memory_zeroed(count, sizeof(double)), memory_zeroed(count, sizeof(double)),
                              memory_zeroed(count, sizeof(double)), KEEP_MATCHING, 1};
    lens->is_match = memory_zeroed(count, sizeof *lens->is_match);
    bool ok = diag_allocated(lens->diag, chances.above && chances.below && chances.own_self && lens->is_match) &&
              flow_build(&lens->flow, lens->graph, lens->diag);
    if (ok && step == STEP_HIDE)
        ok = mark_matches(lens, wanted) && graph_hide(lens);
    else if (ok && step == STEP_ONLY)
        ok = keep_only_places(lens, &chances, wanted);
    else if (ok && step == STEP_ZOOM)
        ok = zoom(lens, &chances);
    else if (ok)
        ok = narrow(lens, &chances, wanted, step == STEP_FOCUS ? KEEP_MATCHING : KEEP_THE_REST);
    flow_free(&lens->flow);
    memory_free(lens->is_match);
    memory_free(chances.above);
    memory_free(chances.below);
    memory_free(chances.own_self);
    return ok;
}

/* In the order of the lenses on stacks: focus and ignore see hidden frames, and the others do not. */
bool graph_apply_lenses(struct graph *graph, struct side *side, struct diag *diag)
{
    const struct plan *plan = side->plan;
    struct graph_lens lens = {.side = side, .graph = graph, .diag = diag};
    for (size_t i = 0; i < plan->lens_count; i++)
        if ((plan->needed >> i & 1) && !apply(&lens, STEP_FOCUS, (lens_set)1 << i))
            return false;
    return (!plan->forbidden || apply(&lens, STEP_IGNORE, plan->forbidden)) &&
           (!plan->hiding || apply(&lens, STEP_HIDE, plan->hiding)) &&
           (!plan->zoom.count || apply(&lens, STEP_ZOOM, 0)) &&
           (!plan->needed_at_leaf || apply(&lens, STEP_ONLY, plan->needed_at_leaf));
}
