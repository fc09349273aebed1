/* The children of a branch, from arcs: a function's arcs are split among its branches by their totals. */
#include "core/query/engine/growth.h"

struct growth {
    struct grower *grower;
    const struct graph *graph;
    const struct flow *flow;
    const uint32_t *is_on_path;
    enum heading heading;
    double divisor;
    struct collector rows;
};

static void add_child(struct growth *growth, vertex_id vertex, struct costs costs, double share)
{
    const item_id item = growth->graph->vertices.keys[vertex];
    const struct edge_range edges = flow_edges(growth->flow, vertex, growth->heading);
    const bool ends_cycle = growth->is_on_path[item], has_children = !ends_cycle && edges.begin != edges.end;
    const struct sprout sprout = {{.arcs = {share, vertex, has_children}}, has_children, ends_cycle};
    costs.is_listed = true;
    *collector_row(&growth->rows, item) = costs;
    diag_allocated(growth->rows.diag, vector_push(&growth->grower->sprouts, sprout));
}

static struct costs costs_of_vertex(const struct growth *growth, vertex_id vertex)
{
    struct costs costs = growth->graph->vertices.now[vertex];
    costs_divide(&costs, growth->divisor);
    return costs;
}

static struct costs costs_of_edge(const struct growth *growth, const struct graph_edge *edge)
{
    struct costs costs = edge_costs(edge, &growth->graph->vertices.now[edge->callee]);
    costs_divide(&costs, growth->divisor);
    return costs;
}

static void split(double *value, uint8_t *estimate, double share)
{
    if (share != 1 && *value != 0 && !isnan(*value))
        mark_estimate(estimate, ESTIMATE_SPLIT);
    *value *= share;
}

static struct costs split_costs(struct costs costs, double share)
{
    split(&costs.self, &costs.self_estimate, share);
    split(&costs.total, &costs.total_estimate, share);
    split(&costs.calls, &costs.calls_estimate, share);
    costs.child_calls = NAN;
    return costs;
}

static double share_of(double part, double whole)
{
    return part >= whole || nearly_equal(part, whole) ? 1 : part / whole;
}

static void grow_roots(struct growth *growth)
{
    for (vertex_id vertex = 0; vertex < growth->graph->vertices.count; vertex++) {
        const struct vertex_flow *flow = &growth->flow->vertices[vertex];
        const struct edge_range callees = flow_edges(growth->flow, vertex, TO_CALLEES);
        const bool is_listed = growth->graph->vertices.now[vertex].is_listed;
        if (growth->heading == TO_CALLERS && is_listed) {
            add_child(growth, vertex, costs_of_vertex(growth, vertex), 1);
        } else if (growth->heading == TO_CALLEES && flow->is_root && (is_listed || callees.begin != callees.end)) {
            const double share = share_of(flow->from_outside, flow->size);
            add_child(growth, vertex, split_costs(costs_of_vertex(growth, vertex), share), share);
        }
    }
}

static void grow_callers(struct growth *growth, vertex_id vertex, const struct costs *costs, bool is_root)
{
    const struct edge_range callers = flow_edges(growth->flow, vertex, TO_CALLERS);
    for (const uint32_t *id = callers.begin; id != callers.end; id++) {
        const struct graph_edge *edge = &growth->graph->edges.items[*id];
        struct costs part =
            edge->caller == vertex ? UNKNOWN_COSTS : split_costs(*costs, growth->flow->edges[*id].portion);
        if (is_root) {
            /* The arc's own figures, where it has them. */
            const struct costs split_part = part;
            part = costs_of_edge(growth, edge);
            if (isnan(part.self)) {
                part.self = split_part.self;
                part.self_estimate = split_part.self_estimate;
            }
        }
        add_child(growth, edge->caller, part, 1);
    }
}

/* How the cost that a branch passes on is dealt out. */
struct dealing {
    double share;   /* of the edges to new functions */
    double left;    /* raw, for those that close a cycle */
    double cycling; /* their weight */
};

static struct dealing deal(const struct growth *growth, vertex_id vertex, double share)
{
    /* More than rounding in the file would explain. */
    static const double excess = 1.001;
    const struct costs *own = &growth->graph->vertices.now[vertex];
    const struct edge_range callees = flow_edges(growth->flow, vertex, TO_CALLEES);
    struct dealing dealing = {.share = share};
    double onward = 0;
    for (const uint32_t *id = callees.begin; id != callees.end; id++) {
        const item_id callee = growth->graph->vertices.keys[growth->graph->edges.items[*id].callee];
        *(growth->is_on_path[callee] ? &dealing.cycling : &onward) += growth->flow->edges[*id].weight;
    }
    /* Under recursion, arcs add up to more than there is. */
    const double room = fmax(own->total - known_or_zero(own->self), 0);
    if (!isnan(own->total) && onward + known_or_zero(own->self) > own->total * excess && onward > 0)
        dealing.share *= room / onward;
    else if (room > onward && !nearly_equal(room, onward))
        dealing.left = (room - onward) * share;
    return dealing;
}

static void add_callee(struct growth *growth, uint32_t id, double share, const struct dealing *dealing)
{
    const struct graph_edge *edge = &growth->graph->edges.items[id];
    const struct edge_flow *flow = &growth->flow->edges[id];
    const struct costs callee = costs_of_vertex(growth, edge->callee);
    const double size = growth->flow->vertices[edge->callee].size;
    const bool goes_by_cost = !isnan(callee.total) && size > 0;
    const double callee_share = goes_by_cost ? share_of(flow->weight * dealing->share, size) : flow->portion * share;
    struct costs costs = costs_of_edge(growth, edge);
    split(&costs.calls, &costs.calls_estimate, share);
    if (growth->is_on_path[growth->graph->vertices.keys[edge->callee]]) {
        const bool has_cost = dealing->left > 0 && flow->weight > 0;
        costs.self = NAN;
        costs.total = has_cost ? dealing->left * flow->weight / dealing->cycling / growth->divisor : NAN;
        costs.total_estimate = has_cost ? ESTIMATE_SPLIT : EXACT;
    } else {
        const struct costs part = split_costs(callee, callee_share);
        split(&costs.self, &costs.self_estimate, dealing->share);
        split(&costs.total, &costs.total_estimate, dealing->share);
        if (isnan(costs.self)) {
            costs.self = part.self;
            costs.self_estimate = part.self_estimate;
        }
        /* An arc may cost more than its callee, but a branch cannot. */
        if (isnan(costs.total) || (costs.total > callee.total && !nearly_equal(costs.total, callee.total))) {
            costs.total = part.total;
            costs.total_estimate = part.total_estimate;
        }
    }
    add_child(growth, edge->callee, costs, callee_share);
}

bool grow_from_arcs(struct grower *grower, const struct tree *tree, branch_id branch, const struct costs *costs,
                    struct diag *diag)
{
    const union reach reach = grower->reaches.items[branch];
    struct growth growth = {.grower = grower,
                            .graph = &grower->calls->graph,
                            .flow = &grower->calls->flow,
                            .is_on_path = tree->is_on_path.of,
                            .heading = tree->direction == TREE_CALLERS ? TO_CALLERS : TO_CALLEES,
                            .divisor = grower->side->part.metric->divisor};
    if (!collector_start(&growth.rows, grower->side->scratchpad, &grower->children, grower->side->keying.count, diag))
        return false;
    if (branch == TREE_TOP) {
        grow_roots(&growth);
    } else if (reach.arcs.has_children && growth.heading == TO_CALLERS) {
        grow_callers(&growth, reach.arcs.vertex, costs, tree->branches.items[branch].depth == 1);
    } else if (reach.arcs.has_children) {
        const struct dealing dealing = deal(&growth, reach.arcs.vertex, reach.arcs.share);
        const struct edge_range callees = flow_edges(growth.flow, reach.arcs.vertex, TO_CALLEES);
        for (const uint32_t *id = callees.begin; id != callees.end; id++)
            add_callee(&growth, *id, reach.arcs.share, &dealing);
    }
    return collector_finish(&growth.rows);
}
