/* Merges the calls between sites or functions into one arc for each pair of items. */
#include "core/query/engine/call_graph.h"

bool frames_list_arcs(const struct frames *frames, const struct keying *keying, frame_arc_vector *arcs,
                      struct diag *diag)
{
    struct id_map arc_of_pair = {0};
    for (uint32_t frame = 1; frame < frames->count && step_now_and_then(diag, frame); frame++) {
        if (frames->parent[frame] == 0)
            continue;
        const site_id site = frames->site[frames->parent[frame]];
        const uint32_t caller = key_of_site(keying, site), callee = key_of_site(keying, frames->site[frame]);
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

struct merger {
    const struct side *side;
    const struct graph *functions;
    struct graph *items;
    struct collector vertices;
    struct id_map edge_of_pair;
};

static vertex_id vertex_of_function(struct merger *merger, vertex_id function)
{
    const item_id item = key_of_function(&merger->side->keying, merger->functions->vertices.keys[function]);
    if (collector_find(&merger->vertices, item) == NO_ID)
        collector_new_row(&merger->vertices, item)->is_listed = false;
    return collector_find(&merger->vertices, item);
}

static bool merge_edge(struct merger *merger, struct edge edge)
{
    edge.caller = vertex_of_function(merger, edge.caller);
    edge.callee = vertex_of_function(merger, edge.callee);
    if (edge.caller == NO_ID || edge.callee == NO_ID)
        return false;
    if (edge.caller == edge.callee && merger->side->plan->folds)
        return true;
    struct graph *graph = merger->items;
    const uint32_t id =
        id_map_intern(&merger->edge_of_pair, id_pair(edge.caller, edge.callee), (uint32_t)graph->edges.count);
    if (id == NO_ID || id == graph->edges.count)
        return id != NO_ID && vector_push(&graph->edges, edge);
    struct edge *merged = &graph->edges.items[id];
    add_known(&merged->cost, edge.cost);
    add_known(&merged->calls, edge.calls);
    mark_estimate(&merged->cost_estimate, edge.cost_estimate);
    mark_estimate(&merged->calls_estimate, edge.calls_estimate);
    return true;
}

static bool merge_edges(struct side *side, struct graph *graph, struct diag *diag)
{
    struct merger merger = {.side = side, .functions = side_graph(side, diag), .items = graph};
    if (!merger.functions ||
        !collector_start(&merger.vertices, side->scratchpad, &graph->vertices, side->keying.count, diag))
        return false;
    const size_t count = merger.functions->edges.count;
    bool ok = diag_allocated(diag, id_map_reserve(&merger.edge_of_pair, side->keying.of_site ? 0 : count));
    for (size_t i = 0; ok && i < count; i++)
        ok = diag_allocated(diag, merge_edge(&merger, merger.functions->edges.items[i])) && step_now_and_then(diag, i);
    id_map_free(&merger.edge_of_pair);
    return collector_finish(&merger.vertices);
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
