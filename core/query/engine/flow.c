/* Weighs the edges of a graph, and finds its roots, also where they lie on a cycle. */
#include "core/query/engine/flow.h"

static bool list_adjacent(struct flow *flow, enum heading heading)
{
    const struct graph *graph = flow->graph;
    uint32_t *first = flow->first[heading] = memory_zeroed(graph->vertices.count + 2, sizeof *first);
    uint32_t *adjacent = flow->adjacent[heading] = memory_alloc(graph->edges.count, sizeof *adjacent);
    if (!first || !adjacent)
        return false;
    /* A counting sort. The counts start two places on, and filling moves each start to where it belongs. */
    for (size_t i = 0; i < graph->edges.count; i++)
        first[edge_near_end(&graph->edges.items[i], heading) + 2]++;
    for (size_t vertex = 2; vertex < graph->vertices.count + 2; vertex++)
        first[vertex] += first[vertex - 1];
    for (uint32_t i = 0; i < graph->edges.count; i++)
        adjacent[first[edge_near_end(&graph->edges.items[i], heading) + 1]++] = i;
    return true;
}

static double positive(double value)
{
    return value > 0 ? value : 0;
}

static double size_of(const struct flow *flow, vertex_id vertex)
{
    const struct costs *costs = &flow->graph->vertices.now[vertex];
    if (!isnan(costs->total))
        return positive(costs->total);
    double size = positive(costs->self);
    const struct edge_range callees = flow_edges(flow, vertex, TO_CALLEES);
    for (const uint32_t *id = callees.begin; id != callees.end; id++)
        if (flow->graph->edges.items[*id].callee != vertex)
            size += positive(flow->graph->edges.items[*id].cost);
    return size;
}

/* Leaves in each edge's portion its share of the calls, which stands where there is no cost to go by. */
static void weigh_callers(struct flow *flow, vertex_id vertex)
{
    const struct edge *edges = flow->graph->edges.items;
    const struct edge_range callers = flow_edges(flow, vertex, TO_CALLERS);
    double calls = 0, count = 0;
    for (const uint32_t *id = callers.begin; id != callers.end; id++)
        if (edges[*id].caller != vertex) {
            calls += positive(edges[*id].calls);
            count++;
        }
    for (const uint32_t *id = callers.begin; id != callers.end; id++) {
        const struct edge *edge = &edges[*id];
        const double portion = calls > 0 ? positive(edge->calls) / calls : 1 / count;
        const double weight = isnan(edge->cost) ? flow->vertices[vertex].size * portion : positive(edge->cost);
        flow->edges[*id] = edge->caller == vertex ? (struct edge_flow){0, 0} : (struct edge_flow){weight, portion};
    }
}

/* A search through the graph, without recursion. */
struct search {
    struct flow *flow;
    uint32_t *next; /* by vertex: the edges already followed, plus 1; 0 if not reached */
    vertex_id *path;
    size_t unordered; /* the order is filled from its end */
};

static void search_from(struct search *search, vertex_id start)
{
    if (search->next[start])
        return;
    size_t depth = 0;
    search->path[depth++] = start;
    search->next[start] = 1;
    while (depth) {
        const vertex_id vertex = search->path[depth - 1];
        const struct edge_range callees = flow_edges(search->flow, vertex, TO_CALLEES);
        const uint32_t *id = callees.begin + search->next[vertex]++ - 1;
        if (id == callees.end) {
            search->flow->order[--search->unordered] = search->path[--depth];
            continue;
        }
        const vertex_id callee = search->flow->graph->edges.items[*id].callee;
        if (!search->next[callee]) {
            search->next[callee] = 1;
            search->path[depth++] = callee;
        }
    }
}

static void order_vertices(struct search *search, bool from_roots)
{
    const size_t count = search->flow->graph->vertices.count;
    memset(search->next, 0, count * sizeof *search->next);
    search->unordered = count;
    for (vertex_id vertex = 0; vertex < count; vertex++)
        if (!from_roots || search->flow->vertices[vertex].is_root)
            search_from(search, vertex);
}

/* The vertices that can all reach each other, and what enters them from elsewhere. */
struct component {
    vertex_id largest;
    size_t size;
    double weight, calls;
    bool has_callers;
};

/* The second half of Kosaraju's method: of the vertices not yet in a component, those that reach `start`. */
static struct component gather_component(struct search *search, vertex_id start)
{
    const struct flow *flow = search->flow;
    uint32_t *component_of = search->next;
    struct component component = {.largest = start};
    search->path[component.size++] = start;
    component_of[start] = start + 1;
    for (size_t i = 0; i < component.size; i++) {
        const vertex_id vertex = search->path[i];
        if (flow->vertices[vertex].size > flow->vertices[component.largest].size)
            component.largest = vertex;
        const struct edge_range callers = flow_edges(flow, vertex, TO_CALLERS);
        for (const uint32_t *id = callers.begin; id != callers.end; id++) {
            const struct edge *edge = &flow->graph->edges.items[*id];
            component.calls += positive(edge->calls);
            if (!component_of[edge->caller]) {
                component_of[edge->caller] = start + 1;
                search->path[component.size++] = edge->caller;
            } else if (component_of[edge->caller] != start + 1) {
                component.weight += flow->edges[*id].weight;
                component.has_callers = true;
            }
        }
    }
    return component;
}

static void find_roots(struct search *search)
{
    /* Where edges bring all the calls, a gap of up to this share of the cost is put down to rounding. */
    static const double rounding_gap = 0.25;
    struct flow *flow = search->flow;
    const size_t count = flow->graph->vertices.count;
    memset(search->next, 0, count * sizeof *search->next);
    for (size_t i = 0; i < count; i++) {
        if (search->next[flow->order[i]])
            continue;
        const struct component component = gather_component(search, flow->order[i]);
        struct vertex_flow *largest = &flow->vertices[component.largest];
        const bool has_all_calls = component.calls >= flow->graph->vertices.now[component.largest].calls;
        const double gap = largest->size - component.weight;
        largest->is_root = !component.has_callers || gap > largest->size * (has_all_calls ? rounding_gap : 1e-9);
        largest->from_outside = largest->is_root ? gap : 0;
        flow->has_cycles = flow->has_cycles || component.size > 1;
    }
}

/* `is_placed` holds the vertices before this one in the order. */
static void share_among_callers(struct flow *flow, vertex_id vertex, const uint32_t *is_placed)
{
    struct vertex_flow *own = &flow->vertices[vertex];
    const struct edge_range callers = flow_edges(flow, vertex, TO_CALLERS);
    double entering = own->from_outside, heaviest = own->is_root ? own->from_outside : -1;
    for (const uint32_t *id = callers.begin; id != callers.end; id++) {
        entering += flow->edges[*id].weight;
        if (is_placed[flow->graph->edges.items[*id].caller] && flow->edges[*id].weight > heaviest) {
            heaviest = flow->edges[*id].weight;
            own->main_edge = *id;
        }
    }
    own->outside_portion = entering > 0 ? own->from_outside / entering : own->is_root;
    for (const uint32_t *id = callers.begin; id != callers.end; id++)
        if (entering > 0 || own->is_root)
            flow->edges[*id].portion = entering > 0 ? flow->edges[*id].weight / entering : 0;
}

static void analyse(struct search *search)
{
    struct flow *flow = search->flow;
    const size_t count = flow->graph->vertices.count;
    for (vertex_id vertex = 0; vertex < count; vertex++) {
        flow->vertices[vertex] = (struct vertex_flow){.size = size_of(flow, vertex), .main_edge = NO_ID};
        weigh_callers(flow, vertex);
    }
    order_vertices(search, false);
    find_roots(search);
    if (flow->has_cycles)
        order_vertices(search, true);
    uint32_t *is_placed = memset(search->next, 0, count * sizeof *search->next);
    for (size_t i = 0; i < count; i++) {
        share_among_callers(flow, flow->order[i], is_placed);
        is_placed[flow->order[i]] = true;
    }
}

bool flow_build(struct flow *flow, const struct graph *graph, struct diag *diag)
{
    const size_t count = graph->vertices.count;
    *flow = (struct flow){.graph = graph,
                          .edges = memory_alloc(graph->edges.count, sizeof *flow->edges),
                          .vertices = memory_alloc(count, sizeof *flow->vertices),
                          .order = memory_alloc(count, sizeof *flow->order)};
    struct search search = {flow, memory_alloc(count, sizeof *search.next), memory_alloc(count, sizeof *search.path),
                            0};
    const bool ok = flow->edges && flow->vertices && flow->order && search.next && search.path &&
                    list_adjacent(flow, TO_CALLEES) && list_adjacent(flow, TO_CALLERS);
    if (ok)
        analyse(&search);
    memory_free(search.next);
    memory_free(search.path);
    return diag_allocated(diag, ok) && diag_step(diag, count);
}

void flow_free(struct flow *flow)
{
    for (size_t heading = 0; heading < HEADINGS; heading++) {
        memory_free(flow->first[heading]);
        memory_free(flow->adjacent[heading]);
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
