/* A function's inclusive cost is that of its outermost level, which is exact under any recursion. Files without levels
 * still tell it under direct recursion; for a function on a longer cycle they give only a bound. */
#include "core/formats/callgrind/inclusive.h"

#include <math.h>

#include "core/base/compare.h"

/* Two measures of the cost of an entry, or of a whole cycle. A root has only the second; where the writer dropped or
 * toggled off a part, the first is the fuller. */
struct cost_flow {
    double incoming;
    double own_and_outgoing;
    bool is_cycle;
};

struct pair_cost {
    double stated;
    double stated_so_far, given_so_far;
};

static entry_id caller_of(const struct callgrind_graph *graph, const struct call *call)
{
    return graph->places.items[call->place].entry;
}

/* Numbers the pairs of caller and callee, and finds the cycles that they form. */
static bool find_pairs(struct inclusive_costs *inclusive)
{
    const struct callgrind_graph *graph = inclusive->graph;
    struct id_map numbers = {0};
    VECTOR(struct edge) edges = {0};
    bool has_room = true;
    for (size_t i = 0; i < graph->calls.count && has_room; i++) {
        const struct call *call = &graph->calls.items[i];
        const struct edge edge = {entry_function(caller_of(graph, call)), entry_function(call->callee)};
        const uint32_t pair = id_map_intern(&numbers, id_pair(edge.from, edge.to), (uint32_t)edges.count);
        has_room = pair < edges.count || (pair != NO_ID && vector_push(&edges, edge));
        inclusive->pair_of_call[i] = pair;
        inclusive->has_levels |= entry_has_level(call->callee);
    }
    id_map_free(&numbers);
    inclusive->pair_count = edges.count;
    has_room = has_room && cycles_find(&inclusive->cycles, (uint32_t)graph->functions.count, edges.items,
                                       inclusive->has_levels ? 0 : edges.count);
    vector_free(&edges);
    return has_room;
}

bool callgrind_inclusive_init(struct inclusive_costs *inclusive, const struct callgrind_graph *graph)
{
    const size_t function_count = graph->functions.count, call_count = graph->calls.count;
    *inclusive = (struct inclusive_costs){.graph = graph,
                                          .functions = memory_alloc(function_count, sizeof(struct function_cost)),
                                          .calls = memory_alloc(call_count, sizeof(struct call_cost)),
                                          .pair_of_call = memory_alloc(call_count, sizeof(uint32_t)),
                                          .function_flows = memory_alloc(function_count, sizeof(struct cost_flow)),
                                          .cycle_flows = memory_alloc(function_count, sizeof(struct cost_flow))};
    if (!inclusive->functions || !inclusive->calls || !inclusive->pair_of_call || !inclusive->function_flows ||
        !inclusive->cycle_flows || !find_pairs(inclusive))
        return false;
    inclusive->pairs = memory_alloc(inclusive->pair_count, sizeof(struct pair_cost));
    return inclusive->pairs != NULL;
}

/* Returns what no inclusive cost can pass: the total, unless some costs are negative. */
static double add_places(struct inclusive_costs *inclusive, size_t event)
{
    const struct callgrind_graph *graph = inclusive->graph;
    double ceiling = 0;
    for (size_t i = 0; i < graph->places.count; i++) {
        const entry_id entry = graph->places.items[i].entry;
        const uint32_t function = entry_function(entry);
        const double cost = graph->place_costs.items[i * graph->event_count + event];
        inclusive->functions[function].self += cost;
        inclusive->cycle_flows[inclusive->cycles.of_vertex[function]].own_and_outgoing += cost;
        if (!entry_has_level(entry))
            inclusive->function_flows[function].own_and_outgoing += cost;
        ceiling += MAX(cost, 0);
    }
    return ceiling;
}

static void add_calls(struct inclusive_costs *inclusive, size_t event)
{
    const struct callgrind_graph *graph = inclusive->graph;
    for (size_t i = 0; i < graph->calls.count; i++) {
        const entry_id caller = caller_of(graph, &graph->calls.items[i]), callee = graph->calls.items[i].callee;
        const bool repeats_outer_cost = entry_has_level(caller) && entry_has_level(callee);
        const double cost = repeats_outer_cost ? 0 : graph->call_costs.items[i * graph->event_count + event];
        inclusive->calls[i] = (struct call_cost){.cost = cost};
        inclusive->pairs[inclusive->pair_of_call[i]].stated += cost;
        if (caller == callee)
            continue;
        if (!entry_has_level(caller))
            inclusive->function_flows[entry_function(caller)].own_and_outgoing += cost;
        if (!entry_has_level(callee))
            inclusive->function_flows[entry_function(callee)].incoming += cost;

        struct cost_flow *from = &inclusive->cycle_flows[inclusive->cycles.of_vertex[entry_function(caller)]];
        struct cost_flow *to = &inclusive->cycle_flows[inclusive->cycles.of_vertex[entry_function(callee)]];
        if (from != to) {
            from->own_and_outgoing += cost;
            to->incoming += cost;
        } else if (entry_function(caller) != entry_function(callee)) {
            from->is_cycle = true;
        }
    }
}

static double cost_of_flow(const struct cost_flow *flow)
{
    return flow->incoming == 0 ? flow->own_and_outgoing : MAX(flow->incoming, flow->own_and_outgoing);
}

static void settle_functions(struct inclusive_costs *inclusive, double ceiling)
{
    for (size_t i = 0; i < inclusive->graph->functions.count; i++) {
        struct function_cost *function = &inclusive->functions[i];
        const struct cost_flow *cycle = &inclusive->cycle_flows[inclusive->cycles.of_vertex[i]];
        double cost = cost_of_flow(&inclusive->function_flows[i]);
        function->is_estimate = cycle->is_cycle;
        if (cycle->is_cycle && cost > cost_of_flow(cycle))
            cost = cost_of_flow(cycle);
        if (inclusive->has_levels && cost >= 0 && cost < function->self) {
            /* The outermost level is missing: the file is cut, or collection began inside the recursion. */
            cost = function->self;
            function->is_estimate = true;
        }
        function->inclusive = MIN(cost, ceiling);
    }
}

/* No arc costs more than its callee. One that is stated to is cut down, in whole shares for its call sites. */
static void settle_calls(struct inclusive_costs *inclusive)
{
    const struct callgrind_graph *graph = inclusive->graph;
    for (size_t i = 0; i < graph->calls.count; i++) {
        const uint32_t caller = entry_function(caller_of(graph, &graph->calls.items[i]));
        const uint32_t callee = entry_function(graph->calls.items[i].callee);
        struct call_cost *call = &inclusive->calls[i];
        struct pair_cost *pair = &inclusive->pairs[inclusive->pair_of_call[i]];
        const double limit = inclusive->functions[callee].inclusive;
        call->is_estimate =
            !inclusive->has_levels && inclusive->cycles.of_vertex[caller] == inclusive->cycles.of_vertex[callee];
        if (pair->stated <= limit || limit < 0)
            continue;
        pair->stated_so_far += call->cost;
        call->cost = round(limit * (pair->stated_so_far / pair->stated)) - pair->given_so_far;
        call->is_estimate = true;
        pair->given_so_far += call->cost;
    }
}

void callgrind_inclusive_compute(struct inclusive_costs *inclusive, size_t event)
{
    const size_t function_count = inclusive->graph->functions.count;
    memset(inclusive->functions, 0, function_count * sizeof *inclusive->functions);
    memset(inclusive->function_flows, 0, function_count * sizeof *inclusive->function_flows);
    memset(inclusive->cycle_flows, 0, function_count * sizeof *inclusive->cycle_flows);
    memset(inclusive->pairs, 0, inclusive->pair_count * sizeof *inclusive->pairs);
    const double ceiling = add_places(inclusive, event);
    add_calls(inclusive, event);
    settle_functions(inclusive, ceiling);
    settle_calls(inclusive);
}

void callgrind_inclusive_free(struct inclusive_costs *inclusive)
{
    memory_free(inclusive->functions);
    memory_free(inclusive->calls);
    cycles_free(&inclusive->cycles);
    memory_free(inclusive->pair_of_call);
    memory_free(inclusive->function_flows);
    memory_free(inclusive->cycle_flows);
    memory_free(inclusive->pairs);
}
