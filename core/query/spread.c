/* How the self cost of each row of the flat table is spread over threads. */
#include "core/base/compare.h"
#include "core/query/engine/engine.h"

/* Until the end, a spread's mean holds the sum, and its imbalance the number of threads that ran the item. */
static inline void note_thread(struct spread *spread, double self)
{
    spread->min = MIN(self, spread->min);
    spread->max = MAX(self, spread->max);
    spread->mean += self;
    spread->imbalance++;
}

/* The usual case with very many threads: each states its functions' self cost, once. */
static bool is_stated_by_item(const struct side *side)
{
    if (plan_has_lenses(side->plan) || side->keying.grouping != GROUP_FUNCTION || side->keying.of_function ||
        side->part.metric->terms.count != 1)
        return false;
    struct series_cursor cursor = side_series(side, OF_METRIC, FACT_STACK, WHERE_SELF_IS_NOT_STATED);
    return !series_next(&cursor);
}

static bool spread_stated(struct sums *sums, struct spread *spreads, struct diag *diag)
{
    const struct side *side = &sums->sides[SIDE_NOW];
    struct series_cursor cursor = side_series(side, OF_METRIC, FACT_SELF, EVERY_SERIES);
    while (series_next(&cursor) && diag_step(diag, cursor.series->count)) {
        const struct series series = *cursor.series;
        const function_id *functions = profile_series_keys(side->part.profile, &series);
        for (size_t i = 0; series.thread != NO_ID && i < series.count; i++)
            note_thread(&spreads[sums->flat_rows.of[functions[i]] - 1], series_value(&series, i) * cursor.factor);
    }
    return diag_ok(diag);
}

static bool spread_thread_by_thread(struct sums *sums, struct spread *spreads, struct diag *diag)
{
    const struct side *side = &sums->sides[SIDE_NOW];
    struct cost_table table = {0};
    for (size_t i = 0; i < side->part.thread_count && diag_step(diag, 1); i++) {
        struct side thread = side_for_threads(side, &side->part.threads[i], 1);
        table.count = 0;
        side_sum_self(&thread, &table, diag);
        side_clear(&thread);
        for (size_t at = 0; at < table.count; at++) {
            const uint32_t row = sums_flat_row(sums, table.keys[at]);
            if (row != NO_ID && !isnan(table.now[at].self))
                note_thread(&spreads[row], table.now[at].self);
        }
    }
    cost_table_free(&table);
    return diag_ok(diag);
}

static struct spread finish_spread(struct spread spread, const struct part *part)
{
    if (spread.imbalance < (double)part->thread_count)
        note_thread(&spread, 0);
    const double divisor = part->metric->divisor, count = (double)part->thread_count;
    /* Whole numbers stay exact until the division. */
    const double excess = spread.min == spread.max ? 0 : spread.max * count - spread.mean;
    return (struct spread){spread.min / divisor, spread.mean / (count * divisor), spread.max / divisor,
                           excess / (count * divisor)};
}

const struct spread *sums_spread(struct sums *sums, struct diag *diag)
{
    if (sums->spread || !sums_flat(sums, diag))
        return sums->spread;
    const struct side *side = &sums->sides[SIDE_NOW];
    struct spread *spreads = memory_alloc(sums->flat.count, sizeof *spreads);
    if (!diag_allocated(diag, spreads != NULL))
        return NULL;
    for (size_t row = 0; row < sums->flat.count; row++)
        spreads[row] = (struct spread){.min = INFINITY, .max = -INFINITY};
    if (!(is_stated_by_item(side) ? spread_stated(sums, spreads, diag)
                                  : spread_thread_by_thread(sums, spreads, diag))) {
        memory_free(spreads);
        return NULL;
    }
    for (size_t row = 0; row < sums->flat.count; row++)
        spreads[row] = isnan(sums->flat.now[row].self) ? (struct spread){NAN, NAN, NAN, NAN}
                                                       : finish_spread(spreads[row], &side->part);
    return sums->spread = spreads;
}
