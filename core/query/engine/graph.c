/* Gathers the arcs of a side into a graph of functions. */
#include "core/query/engine/graph.h"

#include "core/query/engine/call_graph.h"
#include "core/query/engine/frames.h"

struct gatherer {
    struct side *side;
    const struct profile *profile;
    struct graph *graph;
    struct collector vertices;
    struct slots edge_of_arc; /* plus 1 */
    id_vector arcs;
    struct diag *diag;
};

/* NO_ID on failure. */
static vertex_id vertex_of(struct collector *vertices, function_id function)
{
    if (collector_find(vertices, function) == NO_ID)
        collector_new_row(vertices, function)->is_listed = false;
    return collector_find(vertices, function);
}

static bool add_edge(struct gatherer *gatherer, struct graph_edge edge, function_id caller, function_id callee)
{
    edge.caller = vertex_of(&gatherer->vertices, caller);
    edge.callee = vertex_of(&gatherer->vertices, callee);
    return diag_ok(gatherer->diag) && diag_allocated(gatherer->diag, vector_push(&gatherer->graph->edges, edge));
}

/* NULL on failure. */
static struct graph_edge *edge_of_arc(struct gatherer *gatherer, arc_id id)
{
    if (!gatherer->edge_of_arc.of[id]) {
        const struct arc *arc = &gatherer->profile->arcs.items[id];
        const struct graph_edge edge = {.site = arc->caller, .cost = NAN, .calls = NAN};
        if (!add_edge(gatherer, edge, gatherer->profile->sites.items[arc->caller].function, arc->callee) ||
            !diag_allocated(gatherer->diag, vector_push(&gatherer->arcs, id)))
            return NULL;
        gatherer->edge_of_arc.of[id] = (uint32_t)gatherer->graph->edges.count;
    }
    return &gatherer->graph->edges.items[gatherer->edge_of_arc.of[id] - 1];
}

static bool expect_edges(struct gatherer *gatherer, size_t count)
{
    edge_vector *edges = &gatherer->graph->edges;
    return edges->count ||
           diag_allocated(gatherer->diag, vector_reserve(edges, count) && vector_reserve(&gatherer->arcs, count));
}

static bool add_arcs(struct gatherer *gatherer, enum quantity quantity, enum fact fact)
{
    struct series_cursor cursor = side_series(gatherer->side, quantity, fact, EVERY_SERIES);
    while (series_next_batch(&cursor, gatherer->diag) && expect_edges(gatherer, cursor.count))
        for (size_t i = 0; i < cursor.count; i++) {
            if (i + LOOK_AHEAD < cursor.count && !gatherer->edge_of_arc.of[cursor.keys[i + LOOK_AHEAD]]) {
                const struct arc *soon = &gatherer->profile->arcs.items[cursor.keys[i + LOOK_AHEAD]];
                __builtin_prefetch(&gatherer->profile->sites.items[soon->caller]);
                __builtin_prefetch(&gatherer->vertices.rows.of[soon->callee]);
            }
            struct graph_edge *edge = edge_of_arc(gatherer, cursor.keys[i]);
            if (!edge)
                return false;
            if (fact == FACT_ARC_IS_ESTIMATE)
                edge->cost_estimate = ESTIMATE_IN_FILE;
            else
                add_known(quantity == OF_CALLS ? &edge->calls : &edge->cost, cursor.values[i]);
        }
    return diag_ok(gatherer->diag);
}

static bool has_deep_nodes(const struct side *side)
{
    const struct profile *profile = side->part.profile;
    for (struct series_cursor cursor = side_series(side, OF_METRIC, FACT_STACK, EVERY_SERIES); series_next(&cursor);) {
        const node_id *nodes = profile_series_keys(profile, cursor.series);
        for (size_t i = 0; i < cursor.series->count; i++)
            if (profile->nodes.items[nodes[i]].parent != ROOT_NODE)
                return true;
    }
    return false;
}

static bool add_arcs_of_stacks(struct gatherer *gatherer)
{
    if (!has_deep_nodes(gatherer->side))
        return true;
    const struct frames *frames = side_frames(gatherer->side, SHAPE_WHOLE, gatherer->diag);
    const struct keying keying = keying_by_function(gatherer->profile);
    frame_arc_vector arcs = {0};
    bool ok = frames && frames_list_arcs(frames, &keying, &arcs, gatherer->diag);
    for (size_t i = 0; ok && i < arcs.count; i++) {
        const struct frame_arc *arc = &arcs.items[i];
        const struct graph_edge edge = {.site = arc->site, .cost = arc->costs.total, .calls = arc->costs.calls};
        ok = add_edge(gatherer, edge, arc->caller, arc->callee);
    }
    vector_free(&arcs);
    return ok;
}

static bool gather_edges(struct side *side, struct graph *graph, struct diag *diag)
{
    struct gatherer gatherer = {.side = side, .profile = side->part.profile, .graph = graph, .diag = diag};
    gatherer.edge_of_arc = slots_borrow(side->scratchpad, gatherer.profile->arcs.count, diag);
    const bool ok = collector_start(&gatherer.vertices, side->scratchpad, &graph->vertices,
                                    gatherer.profile->functions.count + 1, diag) &&
                    gatherer.edge_of_arc.of && add_arcs(&gatherer, OF_METRIC, FACT_ARC) &&
                    add_arcs(&gatherer, OF_METRIC, FACT_ARC_IS_ESTIMATE) && add_arcs(&gatherer, OF_CALLS, FACT_ARC) &&
                    add_arcs_of_stacks(&gatherer);
    slots_give_back(side->scratchpad, &gatherer.edge_of_arc, gatherer.arcs.items, gatherer.arcs.count);
    vector_free(&gatherer.arcs);
    return collector_finish(&gatherer.vertices) && ok;
}

static bool add_places_of_stacks(struct side *side, struct graph *graph, struct diag *diag)
{
    const struct profile *profile = side->part.profile;
    const struct shape *shape = plan_shape(side->plan, side->run, SHAPE_WHOLE, diag);
    struct collector vertices;
    if (!shape || !collector_start(&vertices, side->scratchpad, &graph->vertices, profile->functions.count + 1, diag))
        return false;
    struct series_cursor cursor = side_series(side, OF_METRIC, FACT_STACK, EVERY_SERIES);
    while (series_next_batch(&cursor, diag) && diag_allocated(diag, vector_reserve(&graph->places, cursor.count)))
        for (size_t i = 0; i < cursor.count; i++) {
            const site_id site = shape_leaf_site(shape, profile, cursor.keys[i]);
            const vertex_id vertex =
                site == NO_ID ? NO_ID : collector_find(&vertices, profile->sites.items[site].function);
            if (vertex != NO_ID)
                graph->places.items[graph->places.count++] = (struct place){vertex, site, cursor.values[i]};
        }
    return collector_finish(&vertices);
}

/* Makes each vertex's places add up to its stated self cost, of which stacks may hold too little or too much. */
static bool balance_places(struct graph *graph)
{
    double *placed = memory_alloc(graph->vertices.count, sizeof *placed);
    if (!placed)
        return false;
    for (size_t vertex = 0; vertex < graph->vertices.count; vertex++)
        placed[vertex] = NAN;
    for (size_t i = 0; i < graph->places.count; i++)
        add_known(&placed[graph->places.items[i].vertex], graph->places.items[i].self);
    for (size_t i = 0; i < graph->places.count; i++) {
        struct place *place = &graph->places.items[i];
        const double self = graph->vertices.now[place->vertex].self, sum = placed[place->vertex];
        if (sum > self && self >= 0 && !nearly_equal(sum, self))
            place->self *= self / sum;
    }
    bool ok = true;
    for (vertex_id vertex = 0; ok && vertex < graph->vertices.count; vertex++) {
        const struct costs *costs = &graph->vertices.now[vertex];
        const double sum = placed[vertex];
        if (isnan(sum) ? costs->is_listed : sum < costs->self && !nearly_equal(sum, costs->self))
            ok = vector_push(&graph->places, (struct place){vertex, NO_ID, costs->self - known_or_zero(sum)});
    }
    memory_free(placed);
    return ok;
}

static bool gather_places(struct side *side, struct graph *graph, struct diag *diag)
{
    if (!graph->has_places) {
        graph->places.count = 0;
        graph->has_places = add_places_of_stacks(side, graph, diag) && diag_allocated(diag, balance_places(graph));
    }
    return graph->has_places;
}

const struct graph *side_graph(struct side *side, struct diag *diag)
{
    if (side->graph)
        return side->graph;
    struct graph *graph = memory_zeroed(1, sizeof *graph);
    if (!diag_allocated(diag, graph != NULL))
        return NULL;
    if (side_sum_functions(side, &graph->vertices, diag) &&
        (side->part.metric->detail == DETAIL_FLAT || gather_edges(side, graph, diag)) &&
        (!plan_has_lenses(side->plan) || (gather_places(side, graph, diag) && graph_apply_lenses(graph, side, diag))))
        return side->graph = graph;
    graph_clear(graph);
    memory_free(graph);
    return NULL;
}

const struct graph *side_graph_with_places(struct side *side, struct diag *diag)
{
    return side_graph(side, diag) && gather_places(side, side->graph, diag) ? side->graph : NULL;
}

struct costs edge_costs(const struct graph_edge *edge, const struct costs *callee)
{
    struct costs costs = UNKNOWN_COSTS;
    costs.total = edge->cost;
    costs.total_estimate = edge->cost_estimate;
    costs.calls = edge->calls;
    costs.calls_estimate = edge->calls_estimate;
    if (isnan(edge->cost) || edge->caller == edge->callee)
        return costs;
    if (callee->self == 0 || (nearly_equal(edge->cost, callee->total) && !edge->cost_estimate)) {
        costs.self = callee->self;
        costs.self_estimate = callee->self_estimate;
    } else if (callee->self == callee->total && edge->cost <= callee->total) {
        costs.self = edge->cost;
        costs.self_estimate = edge->cost_estimate;
    }
    return costs;
}

size_t graph_memory(const struct graph *graph)
{
    return graph ? graph->vertices.capacity * sizeof(struct costs) + graph->edges.capacity * sizeof(struct graph_edge) +
                       graph->places.capacity * sizeof(struct place)
                 : 0;
}

void graph_clear(struct graph *graph)
{
    cost_table_free(&graph->vertices);
    vector_free(&graph->edges);
    vector_free(&graph->places);
}
