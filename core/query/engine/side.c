/* Decides where a side's figures come from: its stacks, what the file states, or its arcs. */
#include "core/query/engine/call_graph.h"
#include "core/query/engine/frames.h"

bool side_has_stacks(const struct side *side)
{
    return side->part.metric->detail == DETAIL_STACKS || side->keying.grouping == GROUP_LABEL;
}

static bool states_costs(const struct side *side)
{
    return side_has(side, OF_METRIC, FACT_SELF) || side_has(side, OF_METRIC, FACT_TOTAL);
}

bool side_sums_stacks(const struct side *side)
{
    return side_has_stacks(side) &&
           (plan_has_lenses(side->plan) || side->keying.grouping != GROUP_FUNCTION || !states_costs(side));
}

static bool has_figures(const struct side *side)
{
    return side_has(side, OF_METRIC, FACT_WHOLE) || side_has(side, OF_METRIC, FACT_TOTAL) ||
           side_has(side, OF_METRIC, FACT_ARC);
}

static double sum_wholes(const struct side *side)
{
    /* Totals alone do not say what 100% is. A part with no figures at all costs nothing. */
    double whole = has_figures(side) && !side_has(side, OF_METRIC, FACT_WHOLE) ? NAN : 0;
    for (struct series_cursor cursor = side_series(side, OF_METRIC, FACT_WHOLE, EVERY_SERIES); series_next(&cursor);)
        whole += series_value(cursor.series, 0) * cursor.factor;
    return whole;
}

static bool measure_kept_stacks(struct side *side, struct figure *kept, struct diag *diag)
{
    const struct shape *shape = plan_shape(side->plan, side->run, SHAPE_OF_SITES, diag);
    struct series_cursor cursor = side_series(side, OF_METRIC, FACT_STACK, EVERY_SERIES);
    while (shape && series_next_batch(&cursor, diag))
        for (size_t i = 0; i < cursor.count; i++)
            kept->value += shape_keeps(shape, cursor.keys[i]) ? cursor.values[i] : 0;
    return diag_ok(diag);
}

static bool measure_kept_arcs(struct side *side, struct figure *kept, struct diag *diag)
{
    const struct graph *graph = side_graph(side, diag);
    for (size_t i = 0; graph && i < graph->vertices.count; i++) {
        const struct costs *costs = &graph->vertices.now[i];
        kept->value += known_or_zero(costs->self);
        kept->estimate = estimate_either(kept->estimate, (enum estimate)costs->self_estimate);
    }
    return graph != NULL;
}

bool side_measure(struct side *side, struct diag *diag)
{
    struct part *part = &side->part;
    side->kept = side->whole;
    part->whole = part->kept = (struct figure){side->whole / part->metric->divisor, EXACT};
    part->has_calls = side_has(side, OF_CALLS, FACT_SELF) || side_has(side, OF_CALLS, FACT_STACK) ||
                      (part->metric->detail == DETAIL_ARCS && side_has(side, OF_CALLS, FACT_ARC));
    part->has_child_calls = side_has(side, OF_CHILD_CALLS, FACT_SELF) || side_has(side, OF_CHILD_CALLS, FACT_STACK);
    if (!plan_has_lenses(side->plan))
        return true;
    struct figure kept = {0, EXACT};
    if (!(side_has_stacks(side) ? measure_kept_stacks(side, &kept, diag) : measure_kept_arcs(side, &kept, diag)))
        return false;
    if (plan_narrows(side->plan) && !isnan(side->whole)) {
        side->kept = kept.value;
        part->kept = (struct figure){kept.value / part->metric->divisor, kept.estimate};
    }
    return true;
}

struct side side_for_threads(const struct side *side, const thread_id *threads, size_t count)
{
    struct side other = {.part = side->part,
                         .plan = side->plan,
                         .scratchpad = side->scratchpad,
                         .run = side->run,
                         .keying = side->keying};
    other.part.threads = threads;
    other.part.thread_count = count;
    other.part.has_all_threads = count == side->part.profile->threads.count;
    other.whole = sum_wholes(&other);
    return other;
}

struct side side_for_snapshot(const struct side *side, snapshot_id snapshot)
{
    struct side moved = *side;
    moved.part.snapshot = snapshot;
    return side_for_threads(&moved, side->part.threads, side->part.thread_count);
}

struct costs side_absent_costs(const struct side *side)
{
    const bool knows_totals = side->part.metric->detail != DETAIL_FLAT || side_has(side, OF_METRIC, FACT_TOTAL);
    return (struct costs){.self = isnan(side->whole) ? NAN : 0,
                          .total = knows_totals ? 0 : NAN,
                          .calls = side->part.has_calls ? 0 : NAN,
                          .child_calls = side->part.has_child_calls ? 0 : NAN};
}

/* Calls that the file states by function win over those of stacks, while no lens drops any. */
static void apply_stated_calls(struct side *side, const struct keying *keying, struct collector *rows)
{
    if (plan_narrows(side->plan) || !(side->part.has_calls || side->part.has_child_calls) ||
        (keying->grouping != GROUP_FUNCTION && !grouping_has_groups(keying->grouping)) ||
        keying->grouping == GROUP_LABEL)
        return;
    struct cost_table counts = {0};
    if (side_count_calls(side, &counts, rows->diag)) {
        for (size_t row = 0; row < rows->table->count; row++)
            rows->table->now[row].calls = NAN;
        for (size_t i = 0; i < counts.count; i++) {
            const uint32_t key = key_of_function(keying, counts.keys[i]);
            if (key == NO_ID || (plan_has_lenses(side->plan) && collector_find(rows, key) == NO_ID))
                continue;
            counts.now[i].self = counts.now[i].total = 0;
            costs_add(collector_row(rows, key), &counts.now[i]);
        }
    }
    cost_table_free(&counts);
}

static bool sum_stacks(struct side *side, const struct keying *keying, struct cost_table *table, struct diag *diag)
{
    const struct frames *frames =
        side_frames(side, keying->grouping == GROUP_LABEL ? SHAPE_OF_ITEMS : SHAPE_OF_SITES, diag);
    struct collector rows;
    if (!frames || !collector_start(&rows, side->scratchpad, table, keying->count, diag))
        return false;
    if (frames_sum(frames, keying, SUM_ALL_COSTS, &rows))
        apply_stated_calls(side, keying, &rows);
    return collector_finish(&rows);
}

/* Renames the functions of a table to their items. False, with the table unchanged, if two would be one. */
static bool rename_functions(struct side *side, const struct keying *keying, struct cost_table *table,
                             struct diag *diag)
{
    if (!keying->of_function)
        return true;
    struct slots is_taken = slots_borrow(side->scratchpad, keying->count, diag);
    uint32_t *items = memory_alloc(table->capacity, sizeof *items);
    size_t count = 0;
    if (diag_allocated(diag, is_taken.of && items))
        for (; count < table->count && !is_taken.of[items[count] = key_of_function(keying, table->keys[count])];
             count++)
            is_taken.of[items[count]] = true;
    slots_give_back(side->scratchpad, &is_taken, items, count);
    const bool renamed = diag_ok(diag) && count == table->count;
    memory_free(renamed ? table->keys : items);
    if (renamed)
        table->keys = items;
    return renamed;
}

bool side_sum(struct side *side, const struct keying *keying, struct cost_table *table, struct diag *diag)
{
    const bool by_function = keying->grouping == GROUP_FUNCTION && !keying->regrouped;
    const bool has_stacks = side->part.metric->detail == DETAIL_STACKS || keying->grouping == GROUP_LABEL;
    if (by_function && !plan_has_lenses(side->plan) && (!has_stacks || states_costs(side))) {
        if (side_sum_functions(side, table, diag) && rename_functions(side, keying, table, diag))
            return true;
        cost_table_free(table);
    }
    if (!diag_ok(diag))
        return false;
    return has_stacks ? sum_stacks(side, keying, table, diag) : graph_sum(side, keying, table, diag);
}

static bool add_self_of_stacks(struct side *side, enum series_filter filter, struct collector *rows)
{
    const enum shape_kind kind = side->keying.grouping == GROUP_LABEL ? SHAPE_OF_ITEMS : SHAPE_OF_SITES;
    const struct shape *shape = plan_shape(side->plan, side->run, kind, rows->diag);
    struct series_cursor cursor = side_series(side, OF_METRIC, FACT_STACK, filter);
    while (shape && series_next_batch(&cursor, rows->diag))
        for (size_t i = 0; i < cursor.count; i++) {
            if (!shape_keeps(shape, cursor.keys[i]))
                continue;
            const site_id site = shape_leaf_site(shape, side->part.profile, cursor.keys[i]);
            add_known(&collector_row(rows, key_of_site(&side->keying, site))->self, cursor.values[i]);
        }
    return diag_ok(rows->diag);
}

/* Whether self cost is just a sum of series, with no graph to work through. */
static bool side_self_is_plain(const struct side *side)
{
    return side_sums_stacks(side) || (!plan_has_lenses(side->plan) && (side->keying.grouping == GROUP_FUNCTION ||
                                                                       !side_has(side, OF_METRIC, FACT_SELF) ||
                                                                       !side_has(side, OF_METRIC, FACT_STACK)));
}

bool side_sum_self(struct side *side, struct cost_table *table, struct diag *diag)
{
    if (!side_self_is_plain(side))
        return side_sum(side, &side->keying, table, diag);
    struct collector rows;
    if (!collector_start(&rows, side->scratchpad, table, side->keying.count, diag))
        return false;
    const bool sums_stacks = side_sums_stacks(side);
    struct series_cursor cursor = side_series(side, OF_METRIC, FACT_SELF, EVERY_SERIES);
    while (!sums_stacks && series_next_batch(&cursor, diag))
        for (size_t i = 0; i < cursor.count; i++)
            add_known(&collector_row(&rows, key_of_function(&side->keying, cursor.keys[i]))->self, cursor.values[i]);
    add_self_of_stacks(side, sums_stacks ? EVERY_SERIES : WHERE_SELF_IS_NOT_STATED, &rows);
    return collector_finish(&rows);
}

size_t side_memory(const struct side *side)
{
    size_t bytes = graph_memory(side->graph) + (side->call_graph ? graph_memory(&side->call_graph->graph) : 0);
    for (size_t kind = 0; kind < SHAPE_KINDS; kind++)
        bytes += side->frames[kind] ? side->frames[kind]->count * sizeof(struct frame) : 0;
    return bytes;
}

void side_clear(struct side *side)
{
    for (size_t kind = 0; kind < SHAPE_KINDS; kind++) {
        frames_free(side->frames[kind]);
        side->frames[kind] = NULL;
    }
    if (side->graph)
        graph_clear(side->graph);
    memory_free(side->graph);
    call_graph_free(side->call_graph);
    side->graph = NULL;
    side->call_graph = NULL;
}
