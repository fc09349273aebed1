/* Merges the calls between sites or functions into one arc for each pair of items. */
#include "core/query/engine/call_graph.h"

bool frames_list_arcs(const struct frames *frames, const struct keying *keying, frame_arc_vector *arcs,
                      struct diag *diag)
{
    struct id_map arc_of_pair = {0};
    for (uint32_t frame = 1; frame < frames->count && step_now_and_then(diag, frame); frame++) {
        if (frames->items[frame].parent == 0)
            continue;
        const site_id site = frames->items[frames->items[frame].parent].site;
        const uint32_t caller = key_of_site(keying, site), callee = key_of_site(keying, frames->items[frame].site);
        const uint32_t id = id_map_intern(&arc_of_pair, id_pair(caller, callee), (uint32_t)arcs->count);
        if (id == NO_ID ||
            (id == arcs->count && !vector_push(arcs, (struct frame_arc){caller, callee, site, 0, UNKNOWN_COSTS}))) {
            diag_out_of_memory(diag);
            break;
        }
        costs_add_frame(&arcs->items[id].costs, &arcs->items[id].covered, frames, frame);
    }
    id_map_free(&arc_of_pair);
    return diag_ok(diag);
}

bool side_has_item_arcs(const struct side *side)
{
    return side->part.metric->detail != DETAIL_FLAT && side->keying.grouping != GROUP_LINE &&
           side->keying.grouping != GROUP_ADDRESS;
}

static void add_edge(struct graph_edge *sum, const struct graph_edge *edge)
{
    add_known(&sum->cost, edge->cost);
    add_known(&sum->calls, edge->calls);
    mark_estimate(&sum->cost_estimate, edge->cost_estimate);
    mark_estimate(&sum->calls_estimate, edge->calls_estimate);
}

/* Copies the edges between functions as edges between items, sorted by caller. `starts` is zeroed, by item's vertex. */
static void copy_edges(const struct graph *functions, const vertex_id *vertex_of, uint32_t *starts, struct graph *items)
{
    for (size_t i = 0; i < functions->edges.count; i++)
        starts[vertex_of[functions->edges.items[i].caller] + 1]++;
    for (size_t vertex = 1; vertex < items->vertices.count; vertex++)
        starts[vertex] += starts[vertex - 1];
    for (size_t i = 0; i < functions->edges.count; i++) {
        struct graph_edge edge = functions->edges.items[i];
        edge.caller = vertex_of[edge.caller];
        edge.callee = vertex_of[edge.callee];
        items->edges.items[starts[edge.caller]++] = edge;
    }
    items->edges.count = functions->edges.count;
}

/* The edges are sorted by caller. `latest` is zeroed, and gets each callee's latest edge, plus 1. */
static void merge_repeats(edge_vector *edges, uint32_t *latest, bool drops_recursion)
{
    uint32_t kept = 0, first_of_caller = 0;
    for (size_t i = 0; i < edges->count; i++) {
        const struct graph_edge edge = edges->items[i];
        if (kept && edges->items[kept - 1].caller != edge.caller)
            first_of_caller = kept;
        if (latest[edge.callee] > first_of_caller) {
            add_edge(&edges->items[latest[edge.callee] - 1], &edge);
        } else if (edge.caller != edge.callee || !drops_recursion) {
            edges->items[kept] = edge;
            latest[edge.callee] = ++kept;
        }
    }
    edges->count = kept;
}

/* Gives each function's vertex that of its item, which is added if it has no row. */
static bool map_vertices(struct side *side, const struct graph *functions, struct graph *items, vertex_id *vertex_of,
                         struct diag *diag)
{
    struct collector vertices;
    if (!collector_start(&vertices, side->scratchpad, &items->vertices, side->keying.count, diag))
        return false;
    for (size_t i = 0; i < functions->vertices.count; i++) {
        const item_id item = key_of_function(&side->keying, functions->vertices.keys[i]);
        if (collector_find(&vertices, item) == NO_ID)
            collector_new_row(&vertices, item)->is_listed = false;
        vertex_of[i] = collector_find(&vertices, item);
    }
    return collector_finish(&vertices);
}

static bool merge_edges(struct side *side, struct graph *graph, struct diag *diag)
{
    const struct graph *functions = side_graph(side, diag);
    if (!functions)
        return false;
    const size_t most_vertices = graph->vertices.count + functions->vertices.count + 1;
    vertex_id *vertex_of = memory_alloc(functions->vertices.count, sizeof *vertex_of);
    uint32_t *by_vertex = memory_zeroed(most_vertices, sizeof *by_vertex);
    const bool ok =
        diag_allocated(diag, vertex_of && by_vertex && vector_reserve(&graph->edges, functions->edges.count)) &&
        map_vertices(side, functions, graph, vertex_of, diag);
    if (ok) {
        copy_edges(functions, vertex_of, by_vertex, graph);
        memset(by_vertex, 0, graph->vertices.count * sizeof *by_vertex);
        merge_repeats(&graph->edges, by_vertex, side->plan->folds);
    }
    memory_free(vertex_of);
    memory_free(by_vertex);
    return ok;
}

const struct call_graph *side_call_graph(struct side *side, struct diag *diag)
{
    if (side->call_graph)
        return side->call_graph;
    struct call_graph *made = memory_zeroed(1, sizeof *made);
    if (diag_allocated(diag, made != NULL) && side_sum(side, &side->keying, &made->graph.vertices, diag) &&
        (!side_has_item_arcs(side) || merge_edges(side, &made->graph, diag)) &&
        flow_build(&made->flow, &made->graph, diag))
        return side->call_graph = made;
    call_graph_free(made);
    return NULL;
}

void call_graph_free(struct call_graph *call_graph)
{
    if (!call_graph)
        return;
    graph_clear(&call_graph->graph);
    flow_free(&call_graph->flow);
    memory_free(call_graph);
}
