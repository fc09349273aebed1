/* The flat table, its spread over threads, and finding a subject in it. */
#include "core/base/compare.h"
#include "core/base/sort.h"
#include "core/query/engine/engine.h"
#include "core/query/engine/known_names.h"
#include "core/query/pattern.h"

const struct cost_table *sums_flat(struct sums *sums, struct diag *diag)
{
    if (sums->has_flat)
        return &sums->flat;
    if (!sums_by_items(sums, sums->plan->items, &sums->flat, diag))
        return NULL;
    sums->flat_rows = slots_borrow(&sums->query->scratchpad, sums->plan->items->count, diag);
    if (!sums->flat_rows.of) {
        cost_table_free(&sums->flat);
        return NULL;
    }
    for (uint32_t row = 0; row < sums->flat.count; row++)
        sums->flat_rows.of[sums->flat.keys[row]] = row + 1;
    sums->has_flat = true;
    return &sums->flat;
}

uint32_t sums_flat_row(struct sums *sums, item_id item)
{
    return sums->has_flat && item < sums->plan->items->count ? sums->flat_rows.of[item] - 1 : NO_ID;
}

/* Spread */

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

/* Subjects */

static int compare_falling(double a, double b)
{
    return (known_or_zero(a) < known_or_zero(b)) - (known_or_zero(a) > known_or_zero(b));
}

static int compare_heat(const void *context, item_id a, item_id b)
{
    const struct sums *sums = context;
    const struct costs *first = &sums->flat.now[sums->flat_rows.of[a] - 1];
    const struct costs *second = &sums->flat.now[sums->flat_rows.of[b] - 1];
    int order = compare_falling(first->self, second->self);
    if (!order)
        order = compare_falling(first->total, second->total);
    return order ? order : items_compare(sums->plan->items, a, b);
}

/* NO_ID if nothing matches. A NULL pattern matches everything. */
static item_id find_hottest(const struct sums *sums, struct pattern *pattern, struct diag *diag)
{
    item_id hottest = NO_ID;
    for (size_t row = 0; row < sums->flat.count && diag_ok(diag) && step_now_and_then(diag, row); row++) {
        const item_id item = sums->flat.keys[row];
        if ((hottest == NO_ID || compare_heat(sums, item, hottest) < 0) &&
            (!pattern || pattern_matches(pattern, items_name(sums->plan->items, item), diag)))
            hottest = item;
    }
    return hottest;
}

static bool refuse_subject(const struct sums *sums, struct slice name, struct diag *diag)
{
    enum { NAMES_TO_OFFER = 8 };
    id_vector hottest = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < sums->flat.count; row++)
        ok = vector_push(&hottest, sums->flat.keys[row]);
    if (diag_allocated(diag, ok && sort_ids(hottest.items, hottest.count, compare_heat, sums))) {
        struct known_names choices = {0};
        for (size_t i = 0; i < hottest.count && i < NAMES_TO_OFFER; i++)
            known_names_add(&choices, items_name(sums->plan->items, hottest.items[i]));
        choices.count = hottest.count;
        const bool has_groups = grouping_has_groups(sums->plan->items->grouping);
        known_names_refuse(&choices, has_groups ? items_grouping_name(sums->plan->items) : "function", name, diag);
    }
    vector_free(&hottest);
    return false;
}

bool sums_find_subject(struct sums *sums, const char *name, id_vector *found, struct diag *diag)
{
    const struct slice wanted = slice_of(name);
    found->count = 0;
    if (!sums_flat(sums, diag))
        return false;
    for (size_t row = 0; wanted.length && row < sums->flat.count; row++)
        if (slice_equal(items_name(sums->plan->items, sums->flat.keys[row]), wanted) &&
            !vector_push(found, sums->flat.keys[row]))
            return diag_out_of_memory(diag);
    if (found->count)
        return diag_allocated(diag, sort_ids(found->items, found->count, compare_heat, sums));
    struct pattern *pattern = wanted.length ? pattern_new(name, NULL, diag) : NULL;
    const item_id hottest = diag_ok(diag) ? find_hottest(sums, pattern, diag) : NO_ID;
    pattern_free(pattern);
    if (!diag_ok(diag))
        return false;
    if (hottest == NO_ID)
        return !wanted.length || refuse_subject(sums, wanted, diag);
    return diag_allocated(diag, vector_push(found, hottest));
}
