/* The cost of each function as the file states it, thread by thread; stacks fill in what a thread leaves out. */
#include "core/base/compare.h"
#include "core/query/engine/frames.h"

struct statements {
    struct side *side;
    const struct profile *profile;
    const struct shape *shape;
    struct collector rows;
    struct diag *diag;
};

/* Where in a row a quantity goes. */
typedef double *(*field_of)(struct costs *costs);

static double *self_field(struct costs *costs)
{
    return &costs->self;
}

static double *total_field(struct costs *costs)
{
    return &costs->total;
}

static double *calls_field(struct costs *costs)
{
    return &costs->calls;
}

static double *child_calls_field(struct costs *costs)
{
    return &costs->child_calls;
}

static function_id function_of_key(const struct statements *statements, enum fact fact, uint32_t key)
{
    if (fact != FACT_STACK)
        return key;
    const site_id site = shape_leaf_site(statements->shape, statements->profile, key);
    return site == NO_ID ? hidden_function(statements->profile) : statements->profile->sites.items[site].function;
}

/* Returns whether there was any series. */
static inline bool add_series(struct statements *statements, enum quantity quantity, enum fact fact, field_of field)
{
    struct series_cursor cursor =
        side_series(statements->side, quantity, fact, fact == FACT_STACK ? WHERE_SELF_IS_NOT_STATED : EVERY_SERIES);
    const size_t most_rows = statements->profile->functions.count + 1;
    bool found = false;
    while (series_next_batch(&cursor, statements->diag) &&
           collector_expect(&statements->rows, MIN(cursor.count, most_rows))) {
        for (size_t i = 0; i < cursor.count; i++)
            add_known(field(collector_row(&statements->rows, function_of_key(statements, fact, cursor.keys[i]))),
                      cursor.values[i]);
        found = true;
    }
    return found;
}

static void add_totals_of_stacks(struct statements *statements)
{
    struct series_cursor cursor = side_series(statements->side, OF_METRIC, FACT_STACK, WHERE_STACKS_IMPLY_TOTALS);
    if (!series_next(&cursor))
        return;
    struct frames *frames = frames_new(statements->side, SHAPE_WHOLE, WHERE_STACKS_IMPLY_TOTALS, statements->diag);
    const struct keying keying = keying_by_function(statements->profile);
    if (frames)
        frames_sum(frames, &keying, SUM_TOTALS_ONLY, &statements->rows);
    frames_free(frames);
}

static void mark_estimated_totals(struct statements *statements)
{
    struct series_cursor cursor = side_series(statements->side, OF_METRIC, FACT_TOTAL_IS_ESTIMATE, EVERY_SERIES);
    while (series_next_batch(&cursor, statements->diag))
        for (size_t i = 0; i < cursor.count; i++)
            collector_row(&statements->rows, cursor.keys[i])->total_estimate = ESTIMATE_IN_FILE;
}

/* Adds a thread's self cost to the totals that only other threads state. Returns whether it states all its own. */
static bool bound_totals_of_thread(struct statements *statements, const struct series_cursor *cursor,
                                   const struct series *totals)
{
    struct slots is_stated =
        slots_borrow(statements->side->scratchpad, statements->profile->functions.count + 1, statements->diag);
    if (!is_stated.of)
        return false;
    const uint32_t *stated = totals ? profile_series_keys(statements->profile, totals) : NULL;
    const size_t stated_count = totals ? totals->count : 0;
    for (size_t i = 0; i < stated_count; i++)
        is_stated.of[stated[i]] = true;
    const uint32_t *keys = profile_series_keys(statements->profile, cursor->series);
    bool states_all = true;
    for (size_t i = 0; i < cursor->series->count; i++) {
        const function_id function = function_of_key(statements, cursor->fact, keys[i]);
        if (is_stated.of[function])
            continue;
        states_all = false;
        struct costs *row = collector_row(&statements->rows, function);
        const double self = series_value(cursor->series, i) * cursor->factor;
        if (!isnan(row->total) && self != 0) {
            row->total += self;
            mark_estimate(&row->total_estimate, ESTIMATE_PARTIAL);
        }
    }
    slots_give_back(statements->side->scratchpad, &is_stated, stated, stated_count);
    return states_all;
}

static void bound_totals(struct statements *statements, enum fact fact)
{
    struct series_cursor cursor =
        side_series(statements->side, OF_METRIC, fact, fact == FACT_STACK ? WHERE_SELF_IS_NOT_STATED : EVERY_SERIES);
    uint64_t complete_lists = UINT64_MAX; /* threads mostly share their lists of keys */
    while (series_next(&cursor) && diag_ok(statements->diag)) {
        const struct series *totals = series_beside(&cursor, FACT_TOTAL);
        const uint64_t lists = id_pair(cursor.series->key_list, totals ? totals->key_list : NO_ID);
        if (totals && (lists == complete_lists || (fact == FACT_SELF && totals->key_list == cursor.series->key_list)))
            continue;
        struct series_cursor stacks = cursor;
        stacks.series = totals ? NULL : series_beside(&cursor, FACT_STACK);
        if (!(stacks.series && series_implies_totals(&stacks)) && bound_totals_of_thread(statements, &cursor, totals))
            complete_lists = lists;
    }
}

/* A function that no stack ends in has no self cost, and one that no whole stack holds has no total. */
static void add_implied_zeros(struct statements *statements, bool has_self_of_stacks)
{
    const bool has_whole_stacks = statements->side->part.metric->detail == DETAIL_STACKS;
    struct cost_table *table = statements->rows.table;
    for (size_t row = 0; (has_self_of_stacks || has_whole_stacks) && row < table->count; row++) {
        struct costs *costs = &table->now[row];
        costs->self = known_or_zero(costs->self);
        if (has_whole_stacks && isnan(costs->total) && costs->self == 0)
            costs->total = 0;
    }
}

static void add_counts(struct statements *statements)
{
    add_series(statements, OF_CALLS, FACT_SELF, calls_field);
    add_series(statements, OF_CALLS, FACT_STACK, calls_field);
    add_series(statements, OF_CHILD_CALLS, FACT_SELF, child_calls_field);
    add_series(statements, OF_CHILD_CALLS, FACT_STACK, child_calls_field);
}

static bool start_statements(struct statements *statements, struct side *side, struct cost_table *table,
                             struct diag *diag)
{
    *statements = (struct statements){.side = side, .profile = side->part.profile, .diag = diag};
    statements->shape = plan_shape(side->plan, side->run, SHAPE_WHOLE, diag);
    return statements->shape &&
           collector_start(&statements->rows, side->scratchpad, table, statements->profile->functions.count + 1, diag);
}

bool side_sum_functions(struct side *side, struct cost_table *table, struct diag *diag)
{
    struct statements statements;
    if (!start_statements(&statements, side, table, diag))
        return false;
    add_series(&statements, OF_METRIC, FACT_SELF, self_field);
    const bool has_self_of_stacks = add_series(&statements, OF_METRIC, FACT_STACK, self_field);
    add_series(&statements, OF_METRIC, FACT_TOTAL, total_field);
    add_totals_of_stacks(&statements);
    mark_estimated_totals(&statements);
    if (side->part.metric->terms.count > 1 || (side->part.profile->has_threads && side->part.thread_count > 1)) {
        bound_totals(&statements, FACT_SELF);
        bound_totals(&statements, FACT_STACK);
    }
    add_counts(&statements);
    add_implied_zeros(&statements, has_self_of_stacks);
    return collector_finish(&statements.rows);
}

bool side_count_calls(struct side *side, struct cost_table *table, struct diag *diag)
{
    struct statements statements;
    if (!start_statements(&statements, side, table, diag))
        return false;
    add_counts(&statements);
    return collector_finish(&statements.rows);
}
