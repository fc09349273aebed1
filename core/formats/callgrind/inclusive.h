/* Self cost, inclusive cost and the cost of arcs, from a graph whose calls repeat each other under recursion. */
#ifndef NCPROF_FORMATS_CALLGRIND_INCLUSIVE_H
#define NCPROF_FORMATS_CALLGRIND_INCLUSIVE_H

#include "core/base/cycles.h"
#include "core/formats/callgrind/graph.h"

struct function_cost {
    double self, inclusive;
    bool is_estimate; /* `inclusive` is only a bound */
};

struct call_cost {
    double cost;
    bool is_estimate;
};

struct inclusive_costs {
    struct function_cost *functions; /* by the graph's function */
    struct call_cost *calls;         /* by the graph's call */

    const struct callgrind_graph *graph;
    bool has_levels;
    struct cycles cycles;   /* of functions */
    uint32_t *pair_of_call; /* calls with the same caller and callee function share a number */
    size_t pair_count;
    struct cost_flow *function_flows, *cycle_flows;
    struct pair_cost *pairs;
};

/* False when memory runs out. Free it either way. */
bool callgrind_inclusive_init(struct inclusive_costs *inclusive, const struct callgrind_graph *graph);
/* Fills `functions` and `calls` for one event. */
void callgrind_inclusive_compute(struct inclusive_costs *inclusive, size_t event);
void callgrind_inclusive_free(struct inclusive_costs *inclusive);

#endif
