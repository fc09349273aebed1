/* Weighs the edges of a graph, and finds its roots, also where they lie on a cycle. */
#include "core/query/engine/flow.h"

#include "core/base/compare.h"

static double positive(double value)
{
    return MAX(value, 0);
}

/* What the edges bring to a vertex, or to all of a component. */
struct intake {
    double weight, calls;
    uint32_t edge_count;
};

struct arrival {
    double all, heaviest; /* of the ways into a vertex */
    uint32_t main_edge;
};

struct visit {
    vertex_id vertex;
    uint32_t next, end; /* in far_ends: the edges still to follow */
};

/* On a large graph the time goes in waiting for memory. So there are few passes, each does several things, and they go
 * along the edges, not from vertex to vertex, wherever they can. */
struct analysis {
    struct flow *flow;
    const struct graph *graph;
    struct arrival *arrivals; /* by vertex */
    struct intake *intakes;   /* by vertex; cleared for each use */
    uint32_t *marks;          /* likewise */
    bool *is_reached;
    struct visit *path;
    vertex_id *members; /* of the component in hand */
    size_t unordered;   /* the order is filled from its end */
};

static inline vertex_id callee_ahead(const struct graph *graph, size_t edge)
{
    return graph->edges.items[MIN(edge + LOOK_AHEAD, graph->edges.count - 1)].callee;
}

static void size_vertices(struct analysis *analysis)
{
    for (vertex_id vertex = 0; vertex < analysis->graph->vertices.count; vertex++) {
        const struct costs *costs = &analysis->graph->vertices.now[vertex];
        const bool lacks_total = isnan(costs->total);
        analysis->marks[vertex] = lacks_total;
        analysis->flow->vertices[vertex] =
            (struct vertex_flow){.size = positive(lacks_total ? costs->self : costs->total)};
    }
}

/* Begins a counting sort. The counts stand two places on, and list_adjacent() moves each start to its own. */
static void count_edges(struct analysis *analysis)
{
    const struct graph *graph = analysis->graph;
    struct flow *flow = analysis->flow;
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        __builtin_prefetch(&analysis->intakes[callee_ahead(graph, i)]);
        flow->first[TO_CALLEES][edge->caller + 2]++;
        flow->first[TO_CALLERS][edge->callee + 2]++;
        if (edge->caller == edge->callee)
            continue;
        analysis->intakes[edge->callee].calls += positive(edge->calls);
        analysis->intakes[edge->callee].edge_count++;
        if (analysis->marks[edge->caller])
            flow->vertices[edge->caller].size += positive(edge->cost);
    }
    for (size_t heading = 0; heading < HEADINGS; heading++)
        for (size_t vertex = 2; vertex < graph->vertices.count + 2; vertex++)
            flow->first[heading][vertex] += flow->first[heading][vertex - 1];
}

static void list_adjacent(struct flow *flow, enum heading heading)
{
    const struct graph_edge *edges = flow->graph->edges.items;
    const size_t count = flow->graph->edges.count;
    uint32_t *next = flow->first[heading] + 1, *adjacent = flow->adjacent[heading];
    vertex_id *far_ends = flow->far_ends[heading];
    for (uint32_t i = 0; i < count; i++) {
        if (i + 2 * LOOK_AHEAD < count) {
            const uint32_t soon = next[edge_near_end(&edges[i + LOOK_AHEAD], heading)];
            __builtin_prefetch(&next[edge_near_end(&edges[i + 2 * LOOK_AHEAD], heading)]);
            __builtin_prefetch(&adjacent[soon]);
            __builtin_prefetch(&far_ends[soon]);
        }
        const uint32_t place = next[edge_near_end(&edges[i], heading)]++;
        adjacent[place] = i;
        far_ends[place] = edge_far_end(&edges[i], heading);
    }
}

/* Leaves in each edge's portion its share of the calls, which stands where there is no cost to go by. */
static void weigh_edges(struct analysis *analysis)
{
    const struct graph *graph = analysis->graph;
    struct flow *flow = analysis->flow;
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        const struct intake *intake = &analysis->intakes[edge->callee];
        __builtin_prefetch(&analysis->intakes[callee_ahead(graph, i)]);
        __builtin_prefetch(&analysis->arrivals[callee_ahead(graph, i)]);
        flow->edges[i] = (struct edge_flow){0, 0};
        if (edge->caller == edge->callee)
            continue;
        const double portion = intake->calls > 0 ? positive(edge->calls) / intake->calls : 1.0 / intake->edge_count;
        const double weight = isnan(edge->cost) ? flow->vertices[edge->callee].size * portion : positive(edge->cost);
        flow->edges[i] = (struct edge_flow){weight, portion};
        analysis->arrivals[edge->callee].all += weight;
    }
}

static inline struct visit start_visit(struct analysis *analysis, vertex_id vertex)
{
    const uint32_t *first = analysis->flow->first[TO_CALLEES];
    const vertex_id *callees = analysis->flow->far_ends[TO_CALLEES];
    analysis->is_reached[vertex] = true;
    for (uint32_t at = first[vertex]; at < first[vertex + 1]; at++)
        __builtin_prefetch(&callees[first[callees[at]]]);
    return (struct visit){vertex, first[vertex], first[vertex + 1]};
}

/* Depth first. */
static void search_from(struct analysis *analysis, vertex_id start)
{
    size_t depth = 0;
    if (!analysis->is_reached[start])
        analysis->path[depth++] = start_visit(analysis, start);
    while (depth) {
        struct visit *visit = &analysis->path[depth - 1];
        if (visit->next == visit->end) {
            analysis->flow->order[--analysis->unordered] = analysis->path[--depth].vertex;
            continue;
        }
        const vertex_id callee = analysis->flow->far_ends[TO_CALLEES][visit->next++];
        if (!analysis->is_reached[callee])
            analysis->path[depth++] = start_visit(analysis, callee);
    }
}

/* Starts from the vertices that nothing calls, which are sure to be roots. Returns how many they do not reach: those
 * come first in the order, and are to be ordered again once all roots are known. */
static size_t order_from_sources(struct analysis *analysis)
{
    const size_t count = analysis->unordered = analysis->graph->vertices.count;
    for (vertex_id vertex = 0; vertex < count; vertex++)
        if (analysis->intakes[vertex].edge_count == 0)
            search_from(analysis, vertex);
    const size_t unreached = analysis->unordered;
    for (vertex_id vertex = 0; analysis->unordered; vertex++)
        search_from(analysis, vertex);
    return unreached;
}

static void order_from_roots(struct analysis *analysis, size_t unreached)
{
    analysis->unordered = unreached;
    for (size_t i = 0; i < unreached; i++)
        analysis->is_reached[analysis->flow->order[i]] = false;
    for (vertex_id vertex = 0; analysis->unordered && vertex < analysis->graph->vertices.count; vertex++)
        if (analysis->flow->vertices[vertex].is_root)
            search_from(analysis, vertex);
}

/* The second half of Kosaraju's method: the unmarked vertices that reach `start` can all reach each other. Marks them
 * with the largest of them, plus 1. */
static void mark_component(struct analysis *analysis, vertex_id start)
{
    struct flow *flow = analysis->flow;
    const uint32_t *first = flow->first[TO_CALLERS];
    vertex_id *members = analysis->members, largest = start;
    size_t count = 0;
    members[count++] = start;
    analysis->marks[start] = start + 1;
    for (size_t i = 0; i < count; i++)
        for (uint32_t at = first[members[i]]; at < first[members[i] + 1]; at++) {
            const vertex_id caller = flow->far_ends[TO_CALLERS][at];
            if (!analysis->marks[caller]) {
                analysis->marks[caller] = start + 1;
                members[count++] = caller;
                largest = flow->vertices[caller].size > flow->vertices[largest].size ? caller : largest;
            }
        }
    for (size_t i = 0; i < count; i++)
        analysis->marks[members[i]] = largest + 1;
    flow->has_cycles = flow->has_cycles || count > 1;
}

/* The largest vertex of a component is a root as far as it costs more than comes into the component. */
static void find_roots(struct analysis *analysis)
{
    /* Where edges bring all the calls, a gap of up to this share of the cost is put down to rounding. */
    static const double rounding_gap = 0.25;
    const struct graph *graph = analysis->graph;
    struct flow *flow = analysis->flow;
    memset(analysis->marks, 0, graph->vertices.count * sizeof *analysis->marks);
    memset(analysis->intakes, 0, graph->vertices.count * sizeof *analysis->intakes);
    for (size_t i = 0; i < graph->vertices.count; i++) {
        const size_t last = graph->vertices.count - 1;
        const uint32_t *first = flow->first[TO_CALLERS];
        __builtin_prefetch(&first[flow->order[MIN(i + LOOK_AHEAD, last)]]);
        __builtin_prefetch(&flow->far_ends[TO_CALLERS][first[flow->order[MIN(i + LOOK_AHEAD / 2, last)]]]);
        if (!analysis->marks[flow->order[i]])
            mark_component(analysis, flow->order[i]);
    }
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        __builtin_prefetch(&analysis->intakes[analysis->marks[callee_ahead(graph, i)] - 1]);
        const bool enters = analysis->marks[edge->caller] != analysis->marks[edge->callee];
        struct intake *intake = &analysis->intakes[analysis->marks[edge->callee] - 1];
        intake->calls += positive(edge->calls);
        intake->weight += enters ? flow->edges[i].weight : 0;
        intake->edge_count += enters;
    }
    for (vertex_id vertex = 0; vertex < graph->vertices.count; vertex++) {
        const struct intake *intake = &analysis->intakes[vertex];
        struct vertex_flow *own = &flow->vertices[vertex];
        const bool has_all_calls = intake->calls >= graph->vertices.now[vertex].calls;
        const double gap = own->size - intake->weight;
        own->is_root = analysis->marks[vertex] == vertex + 1 &&
                       (!intake->edge_count || gap > own->size * (has_all_calls ? rounding_gap : 1e-9));
        own->from_outside = own->is_root ? gap : 0;
    }
}

/* Shares each vertex among its callers, and chooses its main edge. */
static void share_among_callers(struct analysis *analysis)
{
    const struct graph *graph = analysis->graph;
    struct flow *flow = analysis->flow;
    uint32_t *position = analysis->marks;
    for (vertex_id vertex = 0; vertex < graph->vertices.count; vertex++) {
        struct vertex_flow *own = &flow->vertices[vertex];
        const double entering = analysis->arrivals[vertex].all + own->from_outside;
        analysis->arrivals[vertex] = (struct arrival){entering, own->is_root ? own->from_outside : -1, NO_ID};
        own->outside_portion = entering > 0 ? own->from_outside / entering : own->is_root;
        position[flow->order[vertex]] = vertex;
    }
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        struct arrival *arrival = &analysis->arrivals[edge->callee];
        __builtin_prefetch(&analysis->arrivals[callee_ahead(graph, i)]);
        __builtin_prefetch(&position[callee_ahead(graph, i)]);
        const double weight = position[edge->caller] < position[edge->callee] ? flow->edges[i].weight : -1;
        arrival->main_edge = weight > arrival->heaviest ? i : arrival->main_edge;
        arrival->heaviest = MAX(weight, arrival->heaviest);
        if (arrival->all > 0)
            flow->edges[i].portion = flow->edges[i].weight / arrival->all;
        else if (flow->vertices[edge->callee].is_root)
            flow->edges[i].portion = 0;
    }
    for (vertex_id vertex = 0; vertex < graph->vertices.count; vertex++)
        flow->vertices[vertex].main_edge = analysis->arrivals[vertex].main_edge;
}

static bool allocate_flow(struct flow *flow, const struct graph *graph)
{
    *flow = (struct flow){.graph = graph,
                          .edges = memory_alloc(graph->edges.count, sizeof *flow->edges),
                          .vertices = memory_alloc(graph->vertices.count, sizeof *flow->vertices),
                          .order = memory_alloc(graph->vertices.count, sizeof *flow->order)};
    bool ok = flow->edges && flow->vertices && flow->order;
    for (size_t heading = 0; heading < HEADINGS; heading++) {
        flow->first[heading] = memory_zeroed(graph->vertices.count + 2, sizeof(uint32_t));
        flow->adjacent[heading] = memory_alloc(graph->edges.count, sizeof(uint32_t));
        flow->far_ends[heading] = memory_alloc(graph->edges.count, sizeof(vertex_id));
        ok = ok && flow->first[heading] && flow->adjacent[heading] && flow->far_ends[heading];
    }
    return ok;
}

bool flow_build(struct flow *flow, const struct graph *graph, struct diag *diag)
{
    const size_t count = graph->vertices.count;
    struct analysis analysis = {.flow = flow,
                                .graph = graph,
                                .arrivals = memory_zeroed(count, sizeof *analysis.arrivals),
                                .intakes = memory_zeroed(count, sizeof *analysis.intakes),
                                .marks = memory_alloc(count, sizeof *analysis.marks),
                                .is_reached = memory_zeroed(count, sizeof *analysis.is_reached),
                                .members = memory_alloc(count, sizeof *analysis.members),
                                .path = memory_alloc(count, sizeof *analysis.path)};
    const bool ok = allocate_flow(flow, graph) && analysis.arrivals && analysis.intakes && analysis.marks &&
                    analysis.is_reached && analysis.members && analysis.path;
    if (ok) {
        size_vertices(&analysis);
        count_edges(&analysis);
        list_adjacent(flow, TO_CALLEES);
        list_adjacent(flow, TO_CALLERS);
        weigh_edges(&analysis);
        const size_t unreached = order_from_sources(&analysis);
        find_roots(&analysis);
        order_from_roots(&analysis, unreached);
        share_among_callers(&analysis);
    }
    memory_free(analysis.arrivals);
    memory_free(analysis.intakes);
    memory_free(analysis.marks);
    memory_free(analysis.is_reached);
    memory_free(analysis.members);
    memory_free(analysis.path);
    return diag_allocated(diag, ok) && diag_step(diag, count);
}

void flow_free(struct flow *flow)
{
    for (size_t heading = 0; heading < HEADINGS; heading++) {
        memory_free(flow->first[heading]);
        memory_free(flow->adjacent[heading]);
        memory_free(flow->far_ends[heading]);
    }
    memory_free(flow->edges);
    memory_free(flow->vertices);
    memory_free(flow->order);
    *flow = (struct flow){0};
}

size_t flow_most_passes(const struct flow *flow)
{
    enum { FEWEST = 8, MOST = 2000, STEPS = 10000000 };
    const size_t affordable = STEPS / (flow->graph->edges.count + flow->graph->vertices.count + 1);
    return !flow->has_cycles ? 1 : affordable < FEWEST ? FEWEST : affordable > MOST ? MOST : affordable;
}
