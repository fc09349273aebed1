/* Weighs the edges of a graph, and finds its roots, also where they lie on a cycle. */
#include "core/query/engine/flow.h"

#include "core/base/compare.h"

static bool list_adjacent(struct flow *flow, enum heading heading)
{
    const struct graph *graph = flow->graph;
    uint32_t *first = flow->first[heading] = memory_zeroed(graph->vertices.count + 2, sizeof *first);
    uint32_t *adjacent = flow->adjacent[heading] = memory_alloc(graph->edges.count, sizeof *adjacent);
    vertex_id *far_ends = flow->far_ends[heading] = memory_alloc(graph->edges.count, sizeof *far_ends);
    if (!first || !adjacent || !far_ends)
        return false;
    /* A counting sort. The counts start two places on, and filling moves each start to where it belongs. */
    for (size_t i = 0; i < graph->edges.count; i++)
        first[edge_near_end(&graph->edges.items[i], heading) + 2]++;
    for (size_t vertex = 2; vertex < graph->vertices.count + 2; vertex++)
        first[vertex] += first[vertex - 1];
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const uint32_t place = first[edge_near_end(&graph->edges.items[i], heading) + 1]++;
        adjacent[place] = i;
        far_ends[place] = edge_far_end(&graph->edges.items[i], heading);
    }
    return true;
}

static double positive(double value)
{
    return MAX(value, 0);
}

/* What the edges bring to a vertex, or to all of a component. */
struct intake {
    double weight, calls;
    uint32_t edge_count;
};

/* The passes go along the edges, not from vertex to vertex, wherever they can: that is far kinder to the cache. */
struct analysis {
    struct flow *flow;
    const struct graph *graph;
    struct intake *intakes; /* by vertex; cleared for each use */
    uint32_t *marks;        /* likewise */
    vertex_id *path;
    size_t unordered; /* the order is filled from its end */
};

static void start_pass(struct analysis *analysis)
{
    memset(analysis->intakes, 0, analysis->graph->vertices.count * sizeof *analysis->intakes);
    memset(analysis->marks, 0, analysis->graph->vertices.count * sizeof *analysis->marks);
}

/* Leaves in each edge's portion its share of the calls, which stands where there is no cost to go by. */
static void weigh_edges(struct analysis *analysis)
{
    const struct graph *graph = analysis->graph;
    struct flow *flow = analysis->flow;
    start_pass(analysis);
    for (vertex_id vertex = 0; vertex < graph->vertices.count; vertex++) {
        const struct costs *costs = &graph->vertices.now[vertex];
        const bool lacks_total = isnan(costs->total);
        analysis->marks[vertex] = lacks_total;
        flow->vertices[vertex] =
            (struct vertex_flow){.size = positive(lacks_total ? costs->self : costs->total), .main_edge = NO_ID};
    }
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        if (edge->caller == edge->callee)
            continue;
        analysis->intakes[edge->callee].calls += positive(edge->calls);
        analysis->intakes[edge->callee].edge_count++;
        if (analysis->marks[edge->caller])
            flow->vertices[edge->caller].size += positive(edge->cost);
    }
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        const struct intake *intake = &analysis->intakes[edge->callee];
        flow->edges[i] = (struct edge_flow){0, 0};
        if (edge->caller == edge->callee)
            continue;
        const double portion = intake->calls > 0 ? positive(edge->calls) / intake->calls : 1.0 / intake->edge_count;
        const double weight = isnan(edge->cost) ? flow->vertices[edge->callee].size * portion : positive(edge->cost);
        flow->edges[i] = (struct edge_flow){weight, portion};
    }
}

/* Depth first. A vertex's mark is the place in `far_ends` of the next edge to follow, plus 1. */
static void search_from(struct analysis *analysis, vertex_id start)
{
    const uint32_t *first = analysis->flow->first[TO_CALLEES];
    uint32_t *marks = analysis->marks;
    if (marks[start])
        return;
    size_t depth = 0;
    analysis->path[depth++] = start;
    marks[start] = first[start] + 1;
    while (depth) {
        const vertex_id vertex = analysis->path[depth - 1];
        if (marks[vertex] > first[vertex + 1]) {
            analysis->flow->order[--analysis->unordered] = analysis->path[--depth];
            continue;
        }
        const vertex_id callee = analysis->flow->far_ends[TO_CALLEES][marks[vertex]++ - 1];
        if (!marks[callee]) {
            marks[callee] = first[callee] + 1;
            analysis->path[depth++] = callee;
        }
    }
}

static void order_vertices(struct analysis *analysis, bool from_roots)
{
    start_pass(analysis);
    analysis->unordered = analysis->graph->vertices.count;
    for (vertex_id vertex = 0; vertex < analysis->graph->vertices.count; vertex++)
        if (!from_roots || analysis->flow->vertices[vertex].is_root)
            search_from(analysis, vertex);
}

/* The second half of Kosaraju's method: the unmarked vertices that reach `start` can all reach each other. Marks them
 * with the largest of them, plus 1. */
static void mark_component(struct analysis *analysis, vertex_id start)
{
    struct flow *flow = analysis->flow;
    const uint32_t *first = flow->first[TO_CALLERS];
    vertex_id *members = analysis->path, largest = start;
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
    start_pass(analysis);
    for (size_t i = 0; i < graph->vertices.count; i++)
        if (!analysis->marks[flow->order[i]])
            mark_component(analysis, flow->order[i]);
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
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

static void choose_main_edges(struct analysis *analysis)
{
    const struct graph *graph = analysis->graph;
    struct flow *flow = analysis->flow;
    uint32_t *position = analysis->marks;
    for (uint32_t i = 0; i < graph->vertices.count; i++) {
        position[flow->order[i]] = i;
        analysis->intakes[i].weight = flow->vertices[i].is_root ? flow->vertices[i].from_outside : -1;
    }
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        double *heaviest = &analysis->intakes[edge->callee].weight;
        if (position[edge->caller] < position[edge->callee] && flow->edges[i].weight > *heaviest) {
            *heaviest = flow->edges[i].weight;
            flow->vertices[edge->callee].main_edge = i;
        }
    }
}

static void share_among_callers(struct analysis *analysis)
{
    const struct graph *graph = analysis->graph;
    struct flow *flow = analysis->flow;
    start_pass(analysis);
    for (size_t i = 0; i < graph->edges.count; i++)
        analysis->intakes[graph->edges.items[i].callee].weight += flow->edges[i].weight;
    for (vertex_id vertex = 0; vertex < graph->vertices.count; vertex++) {
        struct vertex_flow *own = &flow->vertices[vertex];
        const double entering = analysis->intakes[vertex].weight += own->from_outside;
        own->outside_portion = entering > 0 ? own->from_outside / entering : own->is_root;
    }
    for (size_t i = 0; i < graph->edges.count; i++) {
        const vertex_id callee = graph->edges.items[i].callee;
        if (analysis->intakes[callee].weight > 0)
            flow->edges[i].portion = flow->edges[i].weight / analysis->intakes[callee].weight;
        else if (flow->vertices[callee].is_root)
            flow->edges[i].portion = 0;
    }
}

bool flow_build(struct flow *flow, const struct graph *graph, struct diag *diag)
{
    const size_t count = graph->vertices.count;
    *flow = (struct flow){.graph = graph,
                          .edges = memory_alloc(graph->edges.count, sizeof *flow->edges),
                          .vertices = memory_alloc(count, sizeof *flow->vertices),
                          .order = memory_alloc(count, sizeof *flow->order)};
    struct analysis analysis = {.flow = flow,
                                .graph = graph,
                                .intakes = memory_alloc(count, sizeof *analysis.intakes),
                                .marks = memory_alloc(count, sizeof *analysis.marks),
                                .path = memory_alloc(count, sizeof *analysis.path)};
    const bool ok = flow->edges && flow->vertices && flow->order && analysis.intakes && analysis.marks &&
                    analysis.path && list_adjacent(flow, TO_CALLEES) && list_adjacent(flow, TO_CALLERS);
    if (ok) {
        weigh_edges(&analysis);
        order_vertices(&analysis, false);
        find_roots(&analysis);
        if (flow->has_cycles)
            order_vertices(&analysis, true);
        choose_main_edges(&analysis);
        share_among_callers(&analysis);
    }
    memory_free(analysis.intakes);
    memory_free(analysis.marks);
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
