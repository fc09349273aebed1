/* The arcs into and out of a subject, from stacks or from a graph. */
#include "core/query/butterfly.h"

#include "core/query/engine/call_graph.h"
#include "core/query/engine/engine.h"

struct wing {
    const uint32_t *is_subject; /* by item */
    enum heading heading;
};

static bool sum_wing_of_stacks(struct side *side, const struct wing *wing, struct collector *rows)
{
    const struct frames *frames = side_frames(side, SHAPE_OF_ITEMS, rows->diag);
    struct slots covered = slots_borrow(side->scratchpad, side->keying.count, rows->diag);
    for (uint32_t frame = 1; frames && covered.of && frame < frames->count; frame++) {
        const uint32_t parent = frames->items[frame].parent;
        const uint32_t near = wing->heading == TO_CALLERS ? frame : parent;
        if (parent == 0 || !wing->is_subject[key_of_site(&side->keying, frames->items[near].site)])
            continue;
        const item_id far = key_of_site(&side->keying, frames->items[near == frame ? parent : frame].site);
        struct costs *row = collector_row(rows, far);
        if (row == &rows->spill)
            break;
        costs_add_frame(row, &covered.of[far], frames, frame);
    }
    slots_give_back(side->scratchpad, &covered, rows->table->keys, rows->table->count);
    return diag_ok(rows->diag);
}

/* An arc's self cost is known only if that of each edge in it is. */
static void add_edge(struct costs *row, bool is_first, const struct costs *edge)
{
    const double self = is_first ? edge->self : row->self + edge->self;
    costs_add(row, edge);
    row->self = self;
}

static bool sum_wing_of_graph(struct side *side, const struct wing *wing, struct collector *rows)
{
    const struct graph *graph = side_has_item_arcs(side) ? side_graph(side, rows->diag) : NULL;
    for (size_t i = 0; graph && i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        const item_id near = key_of_function(&side->keying, graph->vertices.keys[edge_near_end(edge, wing->heading)]);
        if (!wing->is_subject[near])
            continue;
        const item_id far = key_of_function(&side->keying, graph->vertices.keys[edge_far_end(edge, wing->heading)]);
        if (far == near && side->plan->folds)
            continue;
        struct costs costs = edge_costs(edge, &graph->vertices.now[edge->callee]);
        if (grouping_has_groups(side->keying.grouping)) {
            costs.self = NAN;
            mark_estimate(&costs.total_estimate, ESTIMATE_GROUP);
        }
        const bool is_first = collector_find(rows, far) == NO_ID;
        add_edge(collector_row(rows, far), is_first, &costs);
    }
    return diag_ok(rows->diag);
}

static bool sum_wing(struct side *side, const void *wing, struct cost_table *table, struct diag *diag)
{
    struct collector rows;
    if (!collector_start(&rows, side->scratchpad, table, side->keying.count, diag))
        return false;
    if (side_has_stacks(side))
        sum_wing_of_stacks(side, wing, &rows);
    else
        sum_wing_of_graph(side, wing, &rows);
    return collector_finish(&rows);
}

static bool sum_centre(struct sums *sums, struct item_set subject, const uint32_t *is_subject,
                       struct butterfly *butterfly, struct diag *diag)
{
    if (!sums_flat(sums, diag))
        return false;
    const uint32_t row = subject.count == 1 ? sums_flat_row(sums, subject.ids[0]) : NO_ID;
    for (size_t i = 0; i < sums->side_count; i++) {
        struct costs *costs = i == SIDE_NOW ? &butterfly->now : &butterfly->base;
        if (row != NO_ID) {
            *costs = (i == SIDE_NOW ? sums->flat.now : sums->flat.base)[row];
            continue;
        }
        if (!side_sum_subject(&sums->sides[i], is_subject, costs, diag))
            return false;
        costs_divide(costs, sums->sides[i].part.metric->divisor);
    }
    return true;
}

bool sums_butterfly(struct sums *sums, struct item_set subject, struct butterfly *butterfly, struct diag *diag)
{
    *butterfly = (struct butterfly){.now = UNKNOWN_COSTS, .base = UNKNOWN_COSTS};
    struct slots marks = subject_marks(sums, subject, diag);
    const struct wing callers = {marks.of, TO_CALLERS}, callees = {marks.of, TO_CALLEES};
    const size_t key_count = sums->plan->items->count;
    const bool ok = marks.of && sum_centre(sums, subject, marks.of, butterfly, diag) &&
                    sums_compare(sums, sum_wing, &callers, key_count, &butterfly->callers, diag) &&
                    sums_compare(sums, sum_wing, &callees, key_count, &butterfly->callees, diag);
    slots_give_back(&sums->query->scratchpad, &marks, subject.ids, subject.count);
    return ok;
}

void butterfly_free(struct butterfly *butterfly)
{
    cost_table_free(&butterfly->callers);
    cost_table_free(&butterfly->callees);
}
