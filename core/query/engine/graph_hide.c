/* Hides functions of a graph. Their self cost goes up to their callers, and their calls are made from there. */
#include "core/base/compare.h"
#include "core/query/engine/graph_lens.h"

/* Some self cost on its way up. */
struct parcel {
    double self;
    bool is_split; /* it was shared among callers, so it is an estimate */
};

struct hider {
    struct graph_lens *lens;
    id_vector entries; /* the edges from visible functions to hidden ones, rising */
    struct parcel *at_vertex, *along_entry;
    struct parcel unclaimed;
};

static void add_parcel(struct parcel *to, struct parcel parcel, double portion)
{
    to->self += parcel.self * portion;
    to->is_split |= portion > 0 && (parcel.is_split || portion != 1);
}

static bool list_entries(struct hider *hider)
{
    const struct graph *graph = hider->lens->graph;
    const bool *is_hidden = hider->lens->is_match;
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        if (is_hidden[edge->callee] && !is_hidden[edge->caller] && !vector_push(&hider->entries, i))
            return false;
    }
    hider->along_entry = memory_zeroed(hider->entries.count, sizeof *hider->along_entry);
    return hider->along_entry != NULL;
}

/* Where what goes up an edge into a hidden function arrives. */
static struct parcel *above_edge(struct hider *hider, uint32_t id)
{
    const vertex_id caller = hider->lens->graph->edges.items[id].caller;
    if (hider->lens->is_match[caller])
        return &hider->at_vertex[caller];
    struct bisection search = {.high = hider->entries.count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, hider->entries.items[search.middle] < id);
    return &hider->along_entry[search.low];
}

static void pass_up(struct hider *hider, vertex_id vertex)
{
    const struct flow *flow = &hider->lens->flow;
    const struct parcel parcel = hider->at_vertex[vertex];
    hider->at_vertex[vertex] = (struct parcel){0};
    add_parcel(&hider->unclaimed, parcel, flow->vertices[vertex].outside_portion);
    const struct edge_range callers = flow_edges(flow, vertex, TO_CALLERS);
    for (const uint32_t *id = callers.begin; id != callers.end; id++)
        add_parcel(above_edge(hider, *id), parcel, flow->edges[*id].portion);
}

/* What still goes round a cycle of hidden functions in the end takes the heaviest way out. */
static void pass_up_the_rest(struct hider *hider, vertex_id vertex)
{
    const uint32_t id = hider->lens->flow.vertices[vertex].main_edge;
    add_parcel(id == NO_ID ? &hider->unclaimed : above_edge(hider, id), hider->at_vertex[vertex], 1);
}

static bool holds_cost(const struct hider *hider, vertex_id vertex)
{
    return hider->lens->is_match[vertex] && hider->at_vertex[vertex].self != 0;
}

static bool move_self_up(struct hider *hider)
{
    const struct graph_lens *lens = hider->lens;
    const size_t count = lens->graph->vertices.count;
    double hidden = 0, moved = INFINITY;
    for (vertex_id vertex = 0; vertex < count; vertex++) {
        const struct costs *costs = &lens->graph->vertices.now[vertex];
        if (!lens->is_match[vertex])
            continue;
        hider->at_vertex[vertex] = (struct parcel){known_or_zero(costs->self), costs->self_estimate != EXACT};
        hidden += fabs(hider->at_vertex[vertex].self);
    }
    for (size_t pass = flow_most_passes(&lens->flow); pass && moved > hidden * 1e-9 && diag_step(lens->diag, count);
         pass--) {
        moved = 0;
        for (size_t i = count; i-- > 0;)
            if (holds_cost(hider, lens->flow.order[i])) {
                moved += fabs(hider->at_vertex[lens->flow.order[i]].self);
                pass_up(hider, lens->flow.order[i]);
            }
    }
    for (size_t i = count; i-- > 0;)
        if (holds_cost(hider, lens->flow.order[i]))
            pass_up_the_rest(hider, lens->flow.order[i]);
    return diag_ok(lens->diag);
}

static bool give_self(struct graph *graph, vertex_id vertex, site_id site, struct parcel parcel)
{
    struct costs *costs = &graph->vertices.now[vertex];
    add_known(&costs->self, parcel.self);
    mark_estimate(&costs->self_estimate, parcel.is_split ? ESTIMATE_LENS : EXACT);
    costs->is_listed = true;
    return vector_push(&graph->places, (struct place){vertex, site, parcel.self});
}

/* It adds a vertex, so it comes last. */
static bool give_self_to_nobody(struct hider *hider)
{
    const struct side *side = hider->lens->side;
    struct graph *graph = hider->lens->graph;
    const function_id nobody = hidden_function(side->part.profile);
    struct collector vertices;
    if (!collector_start(&vertices, side->scratchpad, &graph->vertices, (size_t)nobody + 1, hider->lens->diag))
        return false;
    struct costs *costs = collector_row(&vertices, nobody);
    if (costs != &vertices.spill &&
        diag_allocated(vertices.diag, give_self(graph, collector_find(&vertices, nobody), NO_ID, hider->unclaimed))) {
        costs->total = costs->self;
        costs->total_estimate = costs->self_estimate;
    }
    return collector_finish(&vertices);
}

static bool hand_over_self(struct hider *hider)
{
    struct graph *graph = hider->lens->graph;
    size_t kept = 0;
    for (size_t i = 0; i < graph->places.count; i++)
        if (!hider->lens->is_match[graph->places.items[i].vertex])
            graph->places.items[kept++] = graph->places.items[i];
    graph->places.count = kept;
    for (size_t i = 0; i < hider->entries.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[hider->entries.items[i]];
        if (hider->along_entry[i].self != 0 && !give_self(graph, edge->caller, edge->site, hider->along_entry[i]))
            return diag_out_of_memory(hider->lens->diag);
    }
    for (vertex_id vertex = 0; vertex < graph->vertices.count; vertex++)
        if (hider->lens->is_match[vertex])
            graph->vertices.now[vertex] = (struct costs){0};
    return true;
}

/* Bridging: an edge into hidden functions becomes edges to the visible ones that they call. */

struct crossing {
    vertex_id vertex;
    double share; /* of that hidden vertex, which came through the edge */
};

struct bridger {
    const struct graph_lens *lens;
    edge_vector edges; /* the new ones */
    VECTOR(struct crossing) queue;
    size_t steps_for_each;
    bool is_cut;
};

static bool bridge(struct bridger *bridger, uint32_t entry)
{
    static const double negligible = 1e-6;
    const struct flow *flow = &bridger->lens->flow;
    const struct graph_edge *edges = flow->graph->edges.items;
    size_t steps = 0;
    bridger->queue.count = 0;
    bool ok = vector_push(&bridger->queue, (struct crossing){edges[entry].callee, flow->edges[entry].portion});
    for (size_t i = 0; ok && i < bridger->queue.count; i++) {
        const struct crossing crossing = bridger->queue.items[i];
        const struct edge_range callees = flow_edges(flow, crossing.vertex, TO_CALLEES);
        for (const uint32_t *id = callees.begin; ok && id != callees.end; id++) {
            if (steps++ == bridger->steps_for_each)
                return bridger->is_cut = true;
            struct graph_edge edge = edges[*id];
            const double share = crossing.share * flow->edges[*id].portion;
            if (bridger->lens->is_match[edge.callee]) {
                ok = share < negligible || vector_push(&bridger->queue, (struct crossing){edge.callee, share});
                continue;
            }
            edge.caller = edges[entry].caller;
            edge.site = edges[entry].site;
            edge.cost *= crossing.share;
            edge.calls *= crossing.share;
            mark_estimate(&edge.cost_estimate, crossing.share == 1 ? EXACT : ESTIMATE_LENS);
            mark_estimate(&edge.calls_estimate, crossing.share == 1 ? EXACT : ESTIMATE_LENS);
            ok = vector_push(&bridger->edges, edge);
        }
    }
    return ok;
}

static bool bridge_all(struct bridger *bridger, const id_vector *entries)
{
    /* Callers times callees can be vast, so the entries share a budget that grows with the graph. */
    enum { SPARE_STEPS = 1000000, FEWEST_STEPS = 4 };
    const struct graph *graph = bridger->lens->graph;
    bridger->steps_for_each = FEWEST_STEPS + (SPARE_STEPS + graph->edges.count) / MAX(entries->count, 1);
    bool ok = true;
    for (size_t i = 0; ok && i < entries->count; i++)
        ok = diag_allocated(bridger->lens->diag, bridge(bridger, entries->items[i])) &&
             step_now_and_then(bridger->lens->diag, i);
    if (bridger->is_cut)
        diag_warn(bridger->lens->diag, NOWHERE,
                  "too many calls pass through the hidden functions to follow them all; some arcs are left out");
    return ok;
}

static bool replace_edges(const struct bridger *bridger)
{
    edge_vector *edges = &bridger->lens->graph->edges;
    const bool *is_hidden = bridger->lens->is_match;
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i++)
        if (!is_hidden[edges->items[i].caller] && !is_hidden[edges->items[i].callee])
            edges->items[kept++] = edges->items[i];
    edges->count = kept;
    if (!vector_reserve(edges, bridger->edges.count))
        return false;
    for (size_t i = 0; i < bridger->edges.count; i++)
        edges->items[edges->count++] = bridger->edges.items[i];
    return true;
}

bool graph_hide(struct graph_lens *lens)
{
    struct bridger bridger = {.lens = lens};
    struct hider hider = {.lens = lens, .at_vertex = memory_zeroed(lens->graph->vertices.count, sizeof(struct parcel))};
    const bool ok = diag_allocated(lens->diag, hider.at_vertex && list_entries(&hider)) && move_self_up(&hider) &&
                    bridge_all(&bridger, &hider.entries) && hand_over_self(&hider) &&
                    diag_allocated(lens->diag, replace_edges(&bridger)) &&
                    (hider.unclaimed.self == 0 || give_self_to_nobody(&hider));
    vector_free(&bridger.edges);
    vector_free(&bridger.queue);
    vector_free(&hider.entries);
    memory_free(hider.at_vertex);
    memory_free(hider.along_entry);
    return ok;
}
