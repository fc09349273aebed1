/* Joins the rows of the two sides of a comparison, and sums a subject on one side. */
#include "core/query/engine/call_graph.h"
#include "core/query/engine/engine.h"

static void divide_table(struct cost_table *table, double divisor)
{
    for (size_t row = 0; divisor != 1 && row < table->count; row++)
        costs_divide(&table->now[row], divisor);
}

static bool join(struct sums *sums, const struct cost_table *base, size_t key_count, struct cost_table *table,
                 struct diag *diag)
{
    struct collector rows;
    if (!collector_start(&rows, &sums->query->scratchpad, table, key_count, diag))
        return false;
    const struct costs gone = side_absent_costs(&sums->sides[SIDE_NOW]),
                       fresh = side_absent_costs(&sums->sides[SIDE_BASE]);
    for (size_t i = 0; i < base->count; i++)
        if (collector_find(&rows, base->keys[i]) == NO_ID)
            *collector_new_row(&rows, base->keys[i]) = gone;
    table->base = memory_alloc(table->count, sizeof *table->base);
    if (diag_allocated(diag, table->base != NULL) && diag_ok(diag)) {
        for (size_t row = 0; row < table->count; row++)
            table->base[row] = fresh;
        for (size_t i = 0; i < base->count; i++)
            table->base[collector_find(&rows, base->keys[i])] = base->now[i];
    }
    return collector_finish(&rows);
}

bool sums_compare(struct sums *sums, side_summer sum, const void *context, size_t key_count, struct cost_table *table,
                  struct diag *diag)
{
    struct cost_table base = {0};
    bool ok = sum(&sums->sides[SIDE_NOW], context, table, diag);
    divide_table(table, sums->sides[SIDE_NOW].part.metric->divisor);
    if (ok && sums->side_count == MAX_SIDES) {
        ok = sum(&sums->sides[SIDE_BASE], context, &base, diag);
        divide_table(&base, sums->sides[SIDE_BASE].part.metric->divisor);
        ok = ok && join(sums, &base, key_count, table, diag);
    }
    cost_table_free(&base);
    if (!ok)
        cost_table_free(table);
    return ok;
}

static bool sum_by_items(struct side *side, const void *items, struct cost_table *table, struct diag *diag)
{
    const struct keying keying = items_keying(items, side->run);
    return side_sum(side, &keying, table, diag);
}

bool sums_by_items(struct sums *sums, const struct items *items, struct cost_table *table, struct diag *diag)
{
    return sums_compare(sums, sum_by_items, items, items->count, table, diag);
}

struct slots subject_marks(struct sums *sums, struct item_set subject, struct diag *diag)
{
    const struct slots marks = slots_borrow(&sums->query->scratchpad, sums->plan->items->count, diag);
    for (size_t i = 0; marks.of && i < subject.count; i++)
        marks.of[subject.ids[i]] = true;
    return marks;
}

/* Members of the subject may call each other, which their rows count twice. */
static bool count_stacks_once(struct side *side, const uint32_t *marks, struct costs *costs, struct diag *diag)
{
    if (!side_has_stacks(side)) {
        const struct graph *graph = side_graph(side, diag);
        for (size_t i = 0; graph && i < graph->edges.count; i++) {
            const struct graph_edge *edge = &graph->edges.items[i];
            const item_id caller = key_of_function(&side->keying, graph->vertices.keys[edge->caller]);
            const item_id callee = key_of_function(&side->keying, graph->vertices.keys[edge->callee]);
            if (caller != callee && marks[caller] && marks[callee] && edge->cost > 0) {
                costs->total = fmax(costs->total - edge->cost, costs->self);
                mark_estimate(&costs->total_estimate, ESTIMATE_GROUP);
            }
        }
        return graph != NULL;
    }
    const struct frames *frames = side_frames(side, SHAPE_OF_ITEMS, diag);
    uint32_t covered = 0;
    costs->total = 0;
    for (uint32_t frame = 1; frames && frame < frames->count; frame++)
        if (marks[key_of_site(&side->keying, frames->items[frame].site)])
            total_add_frame(&costs->total, &covered, frames, frame);
    return frames != NULL;
}

bool side_sum_subject(struct side *side, const uint32_t *marks, struct costs *costs, struct diag *diag)
{
    struct cost_table table = {0};
    size_t found = 0;
    bool ok = side_sum(side, &side->keying, &table, diag);
    *costs = UNKNOWN_COSTS;
    for (size_t row = 0; ok && row < table.count; row++)
        if (marks[table.keys[row]]) {
            costs_add(costs, &table.now[row]);
            found++;
        }
    cost_table_free(&table);
    if (!found)
        *costs = side_absent_costs(side);
    return ok && (found < 2 || isnan(costs->total) || count_stacks_once(side, marks, costs, diag));
}
