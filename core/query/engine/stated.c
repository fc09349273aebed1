/* The cost of each function as the file states it, thread by thread; stacks fill in what a thread leaves out. */
#include "core/base/compare.h"
#include "core/query/engine/frames.h"

struct reading {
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

static function_id function_of_key(const struct reading *reading, enum fact fact, uint32_t key)
{
    if (fact != FACT_STACK)
        return key;
    const site_id site = shape_leaf_site(reading->shape, reading->profile, key);
    return site == NO_ID ? hidden_function(reading->profile) : reading->profile->sites.items[site].function;
}

/* Returns whether there was any series. */
static inline bool add_series(struct reading *reading, enum quantity quantity, enum fact fact, field_of field)
{
    struct series_cursor cursor =
        side_series(reading->side, quantity, fact, fact == FACT_STACK ? WHERE_SELF_IS_NOT_STATED : EVERY_SERIES);
    const size_t most_rows = reading->profile->functions.count + 1;
    bool found = false;
    while (series_next_batch(&cursor, reading->diag) &&
           collector_expect(&reading->rows, MIN(cursor.count, most_rows))) {
        for (size_t i = 0; i < cursor.count; i++)
            add_known(field(collector_row(&reading->rows, function_of_key(reading, fact, cursor.keys[i]))),
                      cursor.values[i]);
        found = true;
    }
    return found;
}

static void add_totals_of_stacks(struct reading *reading)
{
    struct series_cursor cursor = side_series(reading->side, OF_METRIC, FACT_STACK, WHERE_STACKS_IMPLY_TOTALS);
    if (!series_next(&cursor))
        return;
    struct frames *frames = frames_new(reading->side, SHAPE_WHOLE, WHERE_STACKS_IMPLY_TOTALS, reading->diag);
    const struct keying keying = keying_by_function(reading->profile);
    if (frames)
        frames_sum(frames, &keying, SUM_TOTALS_ONLY, &reading->rows);
    frames_free(frames);
}

static void mark_estimated_totals(struct reading *reading)
{
    struct series_cursor cursor = side_series(reading->side, OF_METRIC, FACT_TOTAL_IS_ESTIMATE, EVERY_SERIES);
    while (series_next_batch(&cursor, reading->diag))
        for (size_t i = 0; i < cursor.count; i++)
            collector_row(&reading->rows, cursor.keys[i])->total_estimate = ESTIMATE_IN_FILE;
}

/* Adds a thread's self cost to the totals that only other threads state. Returns whether it states all its own. */
static bool bound_totals_of_thread(struct reading *reading, const struct series_cursor *cursor,
                                   const struct series *totals)
{
    struct slots is_stated =
        slots_borrow(reading->side->scratchpad, reading->profile->functions.count + 1, reading->diag);
    if (!is_stated.of)
        return false;
    const uint32_t *stated = totals ? profile_series_keys(reading->profile, totals) : NULL;
    const size_t stated_count = totals ? totals->count : 0;
    for (size_t i = 0; i < stated_count; i++)
        is_stated.of[stated[i]] = true;
    const uint32_t *keys = profile_series_keys(reading->profile, cursor->series);
    bool states_all = true;
    for (size_t i = 0; i < cursor->series->count; i++) {
        const function_id function = function_of_key(reading, cursor->fact, keys[i]);
        if (is_stated.of[function])
            continue;
        states_all = false;
        struct costs *row = collector_row(&reading->rows, function);
        const double self = series_value(cursor->series, i) * cursor->factor;
        if (!isnan(row->total) && self != 0) {
            row->total += self;
            mark_estimate(&row->total_estimate, ESTIMATE_PARTIAL);
        }
    }
    slots_give_back(reading->side->scratchpad, &is_stated, stated, stated_count);
    return states_all;
}

static void bound_totals(struct reading *reading, enum fact fact)
{
    struct series_cursor cursor =
        side_series(reading->side, OF_METRIC, fact, fact == FACT_STACK ? WHERE_SELF_IS_NOT_STATED : EVERY_SERIES);
    uint64_t complete_lists = UINT64_MAX; /* threads mostly share their lists of keys */
    while (series_next(&cursor) && diag_ok(reading->diag)) {
        const struct series *totals = series_beside(&cursor, FACT_TOTAL);
        const uint64_t lists = id_pair(cursor.series->key_list, totals ? totals->key_list : NO_ID);
        if (totals && (lists == complete_lists || (fact == FACT_SELF && totals->key_list == cursor.series->key_list)))
            continue;
        struct series_cursor stacks = cursor;
        stacks.series = totals ? NULL : series_beside(&cursor, FACT_STACK);
        if (!(stacks.series && series_implies_totals(&stacks)) && bound_totals_of_thread(reading, &cursor, totals))
            complete_lists = lists;
    }
}

/* A function that no stack ends in has no self cost, and one that no whole stack holds has no total. */
static void add_implied_zeros(struct reading *reading, bool has_self_of_stacks)
{
    const bool has_whole_stacks = reading->side->part.metric->detail == DETAIL_STACKS;
    struct cost_table *table = reading->rows.table;
    for (size_t row = 0; (has_self_of_stacks || has_whole_stacks) && row < table->count; row++) {
        struct costs *costs = &table->now[row];
        costs->self = known_or_zero(costs->self);
        if (has_whole_stacks && isnan(costs->total) && costs->self == 0)
            costs->total = 0;
    }
}

static void add_counts(struct reading *reading)
{
    add_series(reading, OF_CALLS, FACT_SELF, calls_field);
    add_series(reading, OF_CALLS, FACT_STACK, calls_field);
    add_series(reading, OF_CHILD_CALLS, FACT_SELF, child_calls_field);
    add_series(reading, OF_CHILD_CALLS, FACT_STACK, child_calls_field);
}

static bool start_reading(struct reading *reading, struct side *side, struct cost_table *table, struct diag *diag)
{
    *reading = (struct reading){.side = side, .profile = side->part.profile, .diag = diag};
    reading->shape = plan_shape(side->plan, side->run, SHAPE_WHOLE, diag);
    return reading->shape &&
           collector_start(&reading->rows, side->scratchpad, table, reading->profile->functions.count + 1, diag);
}

bool side_sum_functions(struct side *side, struct cost_table *table, struct diag *diag)
{
    struct reading reading;
    if (!start_reading(&reading, side, table, diag))
        return false;
    add_series(&reading, OF_METRIC, FACT_SELF, self_field);
    const bool has_self_of_stacks = add_series(&reading, OF_METRIC, FACT_STACK, self_field);
    add_series(&reading, OF_METRIC, FACT_TOTAL, total_field);
    add_totals_of_stacks(&reading);
    mark_estimated_totals(&reading);
    if (side->part.metric->terms.count > 1 || (side->part.profile->has_threads && side->part.thread_count > 1)) {
        bound_totals(&reading, FACT_SELF);
        bound_totals(&reading, FACT_STACK);
    }
    add_counts(&reading);
    add_implied_zeros(&reading, has_self_of_stacks);
    return collector_finish(&reading.rows);
}

bool side_count_calls(struct side *side, struct cost_table *table, struct diag *diag)
{
    struct reading reading;
    if (!start_reading(&reading, side, table, diag))
        return false;
    add_counts(&reading);
    return collector_finish(&reading.rows);
}
