/* Sums a graph of functions into rows of any grouping.
 *
 * A row's total is its self cost plus the calls that leave it, but no more than its functions cost in all. */
#include "core/base/compare.h"
#include "core/query/engine/graph.h"

/* What a row has beside its costs, whose total holds the calls that leave it until the end. */
struct membership {
    vertex_id first;      /* the first function with a part in the row */
    uint32_t count;       /* of such functions */
    double sum_of_totals; /* of theirs; NaN if one is unknown */
    bool has_unknown_call, has_recursive_call;
};

struct summer {
    const struct side *side;
    const struct graph *graph;
    const struct keying *keying;
    struct collector rows;
    VECTOR(struct membership) memberships; /* by row */
    struct id_map later_members;           /* pairs of row and vertex */
};

static uint32_t key_of_place(const struct summer *summer, vertex_id vertex, site_id site)
{
    return site == NO_ID ? key_of_function(summer->keying, summer->graph->vertices.keys[vertex])
                         : key_of_site(summer->keying, site);
}

static bool is_whole_functions(const struct keying *keying)
{
    return keying->grouping == GROUP_FUNCTION || grouping_has_groups(keying->grouping);
}

/* Gives the key's row, of which the vertex is then a member. NO_ID if the key is left out, and on failure. */
static uint32_t join(struct summer *summer, uint32_t key, vertex_id vertex)
{
    if (key == NO_ID || collector_row(&summer->rows, key) == &summer->rows.spill)
        return NO_ID;
    const uint32_t row = collector_find(&summer->rows, key);
    if (!diag_allocated(summer->rows.diag, vector_extend(&summer->memberships, (size_t)row + 1, 0)))
        return NO_ID;
    struct membership *membership = &summer->memberships.items[row];
    if (membership->count) {
        const size_t before = summer->later_members.count;
        if (membership->first == vertex ||
            !diag_allocated(summer->rows.diag, id_map_put(&summer->later_members, id_pair(row, vertex), 0)) ||
            summer->later_members.count == before)
            return row;
    } else {
        membership->first = vertex;
    }
    const struct costs *member = &summer->graph->vertices.now[vertex];
    struct costs *costs = &summer->rows.table->now[row];
    membership->count++;
    membership->sum_of_totals += member->total;
    mark_estimate(&costs->self_estimate, member->self_estimate);
    if (is_whole_functions(summer->keying) && key == key_of_place(summer, vertex, NO_ID)) {
        add_known(&costs->calls, member->calls);
        add_known(&costs->child_calls, member->child_calls);
        mark_estimate(&costs->calls_estimate, member->calls_estimate);
    }
    return row;
}

static void add_self(struct summer *summer, vertex_id vertex, site_id site, double self)
{
    if (!summer->graph->vertices.now[vertex].is_listed)
        return;
    const uint32_t row = join(summer, key_of_place(summer, vertex, site), vertex);
    if (row != NO_ID)
        add_known(&summer->rows.table->now[row].self, self);
}

static void add_call(struct summer *summer, const struct graph_edge *edge)
{
    const uint32_t key = key_of_place(summer, edge->caller, edge->site);
    const bool stays = is_whole_functions(summer->keying) && key == key_of_place(summer, edge->callee, NO_ID);
    if (stays || !summer->graph->vertices.now[edge->caller].is_listed)
        return;
    const uint32_t row = join(summer, key, edge->caller);
    if (row == NO_ID)
        return;
    struct costs *costs = &summer->rows.table->now[row];
    struct membership *membership = &summer->memberships.items[row];
    if (!isnan(summer->graph->vertices.now[edge->caller].self))
        add_known(&costs->self, 0);
    if (!is_whole_functions(summer->keying)) {
        add_known(&costs->calls, edge->calls);
        mark_estimate(&costs->calls_estimate, edge->calls_estimate);
    }
    add_known(&costs->total, edge->cost);
    mark_estimate(&costs->total_estimate, edge->cost_estimate);
    membership->has_unknown_call |= isnan(edge->cost) && edge->caller != edge->callee;
    membership->has_recursive_call |= edge->caller == edge->callee;
}

static void settle_total(const struct summer *summer, const struct membership *membership, struct costs *costs)
{
    const struct costs *first = &summer->graph->vertices.now[membership->first];
    const double leaving = known_or_zero(costs->total), most = membership->sum_of_totals;
    const bool has_all_self = nearly_equal(costs->self, first->self) || isnan(first->self);
    if (membership->count == 1 && has_all_self && (is_whole_functions(summer->keying) || first->self == first->total)) {
        costs->total = first->total;
        costs->total_estimate = first->total_estimate;
        return;
    }
    mark_estimate(&costs->total_estimate, costs->self_estimate);
    const bool is_flat = summer->side->part.metric->detail == DETAIL_FLAT;
    if (is_flat || membership->has_unknown_call || isnan(most)) {
        costs->total = nearly_equal(most, costs->self) ? costs->self : NAN;
        return;
    }
    costs->total = known_or_zero(costs->self) + leaving;
    const double limit = MIN(summer->side->whole, most);
    const bool is_too_much = leaving > 0 && costs->total > limit && !nearly_equal(costs->total, limit);
    if (is_too_much)
        costs->total = MAX(costs->self, limit);
    if (is_too_much || membership->has_recursive_call || (leaving != 0 && membership->count > 1))
        mark_estimate(&costs->total_estimate, ESTIMATE_GROUP);
}

static void sum_rows(struct summer *summer)
{
    const struct graph *graph = summer->graph;
    struct diag *diag = summer->rows.diag;
    if (summer->keying->of_site)
        for (size_t i = 0; i < graph->places.count && step_now_and_then(diag, i); i++)
            add_self(summer, graph->places.items[i].vertex, graph->places.items[i].site, graph->places.items[i].self);
    else
        for (vertex_id vertex = 0; vertex < graph->vertices.count && step_now_and_then(diag, vertex); vertex++)
            add_self(summer, vertex, NO_ID, graph->vertices.now[vertex].self);
    /* Rows that are single functions have their totals already. */
    const bool needs_calls = summer->keying->of_site || summer->later_members.count;
    for (size_t i = 0; needs_calls && i < graph->edges.count && step_now_and_then(diag, i); i++)
        add_call(summer, &graph->edges.items[i]);
    for (size_t row = 0; diag_ok(diag) && row < summer->rows.table->count; row++)
        settle_total(summer, &summer->memberships.items[row], &summer->rows.table->now[row]);
}

/* Each function is a row, so there is nothing to add up. */
static void copy_rows(struct summer *summer)
{
    const struct cost_table *vertices = &summer->graph->vertices;
    if (!collector_expect(&summer->rows, vertices->count))
        return;
    for (vertex_id vertex = 0; vertex < vertices->count; vertex++)
        if (vertices->now[vertex].is_listed)
            *collector_new_row(&summer->rows, vertices->keys[vertex]) = vertices->now[vertex];
}

bool graph_sum(struct side *side, const struct keying *keying, struct cost_table *table, struct diag *diag)
{
    struct summer summer = {.side = side, .keying = keying};
    summer.graph = keying->of_site ? side_graph_with_places(side, diag) : side_graph(side, diag);
    if (!summer.graph || !collector_start(&summer.rows, side->scratchpad, table, keying->count, diag))
        return false;
    if (keying->of_site || keying->of_function || keying->regrouped)
        sum_rows(&summer);
    else
        copy_rows(&summer);
    vector_free(&summer.memberships);
    id_map_free(&summer.later_members);
    return collector_finish(&summer.rows);
}
