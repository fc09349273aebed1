/* Combines the tallies of counters into statistics. */
#include "core/base/compare.h"
#include "core/base/sort.h"
#include "core/query/engine/engine.h"

static int compare_threads(const void *context, uint32_t a, uint32_t b)
{
    const struct tally *tallies = context;
    return THREE_WAY(tallies[a].thread, tallies[b].thread);
}

static int compare_counters(const void *context, uint32_t a, uint32_t b)
{
    const struct tally *tallies = context;
    return THREE_WAY(tallies[a].counter, tallies[b].counter);
}

static bool has_every_observation(const struct tally *tally)
{
    return (double)tally->observations.count == tally->count;
}

/* Orders a profile's tallies by thread, and notes which statistics they allow. */
static bool index_tallies(struct tally_index *index, const struct profile *profile)
{
    if (index->by_thread.count == profile->tallies.count)
        return true;
    if (!vector_reserve(&index->by_thread, profile->tallies.count))
        return false;
    for (uint32_t i = 0; i < profile->tallies.count; i++) {
        const struct tally *tally = &profile->tallies.items[i];
        index->by_thread.items[i] = i;
        index->has_percentiles |= tally->count > 0 && has_every_observation(tally);
        index->has_stddev |= index->has_percentiles || !isnan(tally->sum_of_squares);
    }
    if (!sort_ids(index->by_thread.items, profile->tallies.count, compare_threads, profile->tallies.items))
        return false;
    index->by_thread.count = profile->tallies.count;
    return true;
}

static size_t first_of_thread(const struct tally_index *index, const struct profile *profile, thread_id thread)
{
    struct bisection search = {.high = index->by_thread.count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, profile->tallies.items[index->by_thread.items[search.middle]].thread < thread);
    return search.low;
}

/* Lists them by counter. */
static bool choose_tallies(id_vector *chosen, const struct tally_index *index, const struct part *part,
                           bool is_at_snapshot)
{
    const struct profile *profile = part->profile;
    for (size_t i = 0; i < (part->has_all_threads ? 1 : part->thread_count); i++) {
        const size_t start = part->has_all_threads ? 0 : first_of_thread(index, profile, part->threads[i]);
        const size_t end =
            part->has_all_threads ? index->by_thread.count : first_of_thread(index, profile, part->threads[i] + 1);
        for (size_t at = start; at < end; at++) {
            const snapshot_id snapshot = profile->tallies.items[index->by_thread.items[at]].snapshot;
            if ((!is_at_snapshot || snapshot == NO_ID || snapshot == part->snapshot) &&
                !vector_push(chosen, index->by_thread.items[at]))
                return false;
        }
    }
    return sort_ids(chosen->items, chosen->count, compare_counters, profile->tallies.items);
}

/* The sum of squared distances from `mean`; NaN if the tally does not allow it. */
static double squared_deviations(const struct tally *tally, double mean)
{
    if (has_every_observation(tally)) {
        double sum = 0;
        for (size_t i = 0; i < tally->observations.count; i++)
            sum += (tally->observations.items[i] - mean) * (tally->observations.items[i] - mean);
        return sum;
    }
    const double own_mean = tally->sum / tally->count;
    const double within =
        tally->min == tally->max && !isnan(tally->sum_of_squares) ? 0 : tally->sum_of_squares - tally->sum * own_mean;
    return MAX(0, within) + tally->count * (own_mean - mean) * (own_mean - mean);
}

/* By nearest rank: each is an observation, the least that at least that share of them do not pass. */
static bool find_percentiles(const struct profile *profile, const uint32_t *tallies, size_t tally_count, double *values)
{
    static const unsigned percents[] = {50, 95, 99};
    const size_t count = (size_t)values[STATISTIC_COUNT];
    double *observations = memory_alloc(count, sizeof *observations);
    uint64_t *keys = memory_alloc(count, sizeof *keys);
    uint32_t *order = memory_alloc(count, sizeof *order);
    bool ok = observations && keys && order;
    uint32_t filled = 0;
    for (size_t i = 0; ok && i < tally_count; i++) {
        const double_vector *observed = &profile->tallies.items[tallies[i]].observations;
        for (size_t at = 0; at < observed->count; at++, filled++) {
            observations[filled] = observed->items[at];
            keys[filled] = sort_key_of_double(observed->items[at]);
            order[filled] = filled;
        }
    }
    ok = ok && sort_ids_by_key(order, count, keys);
    for (size_t i = 0; ok && i < COUNT_OF(percents); i++)
        values[STATISTIC_P50 + i] = observations[order[(count * percents[i] + 99) / 100 - 1]];
    memory_free(observations);
    memory_free(keys);
    memory_free(order);
    return ok;
}

static struct statistics no_statistics(bool is_listed)
{
    struct statistics statistics = {.is_listed = is_listed};
    for (size_t i = 0; i < STATISTIC_KINDS; i++)
        statistics.values[i] = i == STATISTIC_COUNT || i == STATISTIC_TOTAL ? 0 : NAN;
    return statistics;
}

/* The tallies are of one counter. False when memory runs out. */
static bool combine(const struct profile *profile, const uint32_t *tallies, size_t count, struct statistics *statistics)
{
    *statistics = no_statistics(true);
    double *values = statistics->values;
    bool has_observations = true;
    for (size_t i = 0; i < count; i++) {
        const struct tally *tally = &profile->tallies.items[tallies[i]];
        if (tally->count == 0)
            continue;
        values[STATISTIC_COUNT] += tally->count;
        values[STATISTIC_TOTAL] += tally->sum;
        values[STATISTIC_MIN] = fmin(values[STATISTIC_MIN], tally->min);
        values[STATISTIC_MAX] = fmax(values[STATISTIC_MAX], tally->max);
        has_observations = has_observations && has_every_observation(tally);
    }
    if (values[STATISTIC_COUNT] == 0)
        return true;
    const double mean = values[STATISTIC_MEAN] = values[STATISTIC_TOTAL] / values[STATISTIC_COUNT];
    double deviations = 0;
    for (size_t i = 0; i < count; i++)
        if (profile->tallies.items[tallies[i]].count != 0)
            deviations += squared_deviations(&profile->tallies.items[tallies[i]], mean);
    values[STATISTIC_STDDEV] = sqrt(deviations / values[STATISTIC_COUNT]);
    if (has_observations && !find_percentiles(profile, tallies, count, values))
        return false;
    const double divisor = profile->counters.items[profile->tallies.items[tallies[0]].counter].divisor;
    for (size_t i = STATISTIC_COUNT + 1; i < STATISTIC_KINDS; i++)
        values[i] /= divisor;
    return true;
}

/* The rows so far, found by unit and name. */
struct counter_rows {
    VECTOR(struct counter_row) rows;
    struct strings keys;
    struct text key;
};

/* NULL when memory runs out. */
static struct counter_row *row_of_counter(struct counter_rows *rows, const struct side *side, counter_id id)
{
    const struct profile *profile = side->part.profile;
    const struct counter *counter = &profile->counters.items[id];
    const struct slice name = profile_slice(profile, counter->name);
    text_truncate(&rows->key, 0);
    text_append_byte(&rows->key, (char)counter->unit);
    text_append(&rows->key, name);
    const uint32_t row = rows->key.failed ? NO_ID : strings_intern(&rows->keys, text_slice(&rows->key));
    if (row == rows->rows.count) {
        const size_t first_id =
            side->run == RUN_BASE ? side->plan->query->catalog.profiles[RUN_NOW]->counters.count : 0;
        const struct counter_row fresh = {(uint32_t)first_id + id, name, counter->unit, no_statistics(false),
                                          no_statistics(false)};
        if (!vector_push(&rows->rows, fresh))
            return NULL;
    }
    return row == NO_ID ? NULL : &rows->rows.items[row];
}

static bool add_side(struct sums *sums, size_t index, struct counter_rows *rows, struct diag *diag)
{
    const struct side *side = &sums->sides[index];
    const struct profile *profile = side->part.profile;
    struct tally_index *tally_index = &sums->query->tallies[side->run];
    /* A snapshot is compared with a snapshot, never with a whole run. */
    const bool is_at_snapshot = sums->names_snapshot || sums->names_baseline_snapshot;
    id_vector chosen = {0};
    bool ok = diag_allocated(diag, index_tallies(tally_index, profile) &&
                                       choose_tallies(&chosen, tally_index, &side->part, is_at_snapshot));
    const uint32_t *tallies = chosen.items;
    for (size_t start = 0, end = 0; ok && start < chosen.count; start = end) {
        while (end < chosen.count && compare_counters(profile->tallies.items, tallies[start], tallies[end]) == 0)
            end++;
        struct counter_row *row = row_of_counter(rows, side, profile->tallies.items[tallies[start]].counter);
        ok = diag_allocated(diag, row && combine(profile, tallies + start, end - start,
                                                 index == SIDE_NOW ? &row->now : &row->base)) &&
             diag_step(diag, end - start);
    }
    vector_free(&chosen);
    return ok;
}

const struct counter_table *sums_counters(struct sums *sums, struct diag *diag)
{
    if (sums->counters)
        return sums->counters;
    struct counter_rows rows = {0};
    struct counter_table *table = memory_zeroed(1, sizeof *table);
    bool ok = diag_allocated(diag, table != NULL);
    for (size_t i = 0; ok && i < sums->side_count; i++) {
        ok = add_side(sums, i, &rows, diag);
        table->has_stddev |= sums->query->tallies[sums->sides[i].run].has_stddev;
        table->has_percentiles |= sums->query->tallies[sums->sides[i].run].has_percentiles;
    }
    strings_free(&rows.keys);
    text_free(&rows.key);
    if (!ok) {
        vector_free(&rows.rows);
        memory_free(table);
        return NULL;
    }
    table->rows = rows.rows.items;
    table->count = rows.rows.count;
    return sums->counters = table;
}
