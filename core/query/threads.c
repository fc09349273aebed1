/* The table of threads: joins them into ranks, and with the baseline's. */
#include "core/query/threads.h"

#include "core/base/compare.h"
#include "core/query/engine/engine.h"
#include "core/query/engine/thread_sums.h"

struct tabler {
    const struct sums *sums;
    struct thread_table *table;
    bool by_rank;
    const struct thread_costs *of_thread[MAX_SIDES];
    uint32_t *row_of_thread; /* of the profile's threads */
};

static struct thread_costs absent_thread(const struct side *side, const struct thread_costs *example)
{
    const bool has_subject = !isnan(example->subject.self) || !isnan(example->subject.total);
    return (struct thread_costs){.total = {isnan(side->whole) ? NAN : 0, EXACT},
                                 .subject = has_subject ? side_absent_costs(side) : UNKNOWN_COSTS};
}

static void add_thread(struct thread_costs *sum, const struct thread_costs *thread)
{
    if (!sum->is_listed) {
        *sum = *thread;
        return;
    }
    sum->total.value += thread->total.value;
    sum->total.estimate = estimate_either(sum->total.estimate, thread->total.estimate);
    costs_add(&sum->subject, &thread->subject);
}

/* Starts a row for a thread, unless the last row is its rank's. */
static uint32_t row_for(struct tabler *tabler, const struct profile *profile, thread_id thread)
{
    struct thread_table *table = tabler->table;
    const struct thread *described = &profile->threads.items[thread];
    const struct slice rank = tabler->by_rank ? thread_rank(profile, thread) : SLICE("");
    if (rank.length && table->count && slice_equal(table->rows[table->count - 1].id, rank))
        return (uint32_t)table->count - 1;
    table->rows[table->count] = (struct thread_row){.id = rank.length ? rank : profile_slice(profile, described->id),
                                                    .name = profile_slice(profile, described->name),
                                                    .thread = NO_ID};
    table->now[table->count] = absent_thread(&tabler->sums->sides[SIDE_NOW], tabler->of_thread[SIDE_NOW]);
    if (table->base && tabler->of_thread[SIDE_BASE])
        table->base[table->count] = absent_thread(&tabler->sums->sides[SIDE_BASE], tabler->of_thread[SIDE_BASE]);
    return (uint32_t)table->count++;
}

static void list_own_threads(struct tabler *tabler)
{
    const struct part *part = sums_part(tabler->sums);
    for (thread_id thread = 0; thread < part->profile->threads.count; thread++) {
        const uint32_t index = tabler->row_of_thread[thread] = row_for(tabler, part->profile, thread);
        struct thread_row *row = &tabler->table->rows[index];
        if (!row->thread_count++)
            row->thread = thread;
        row->is_chosen = row->is_chosen || part_has_thread(part, thread);
        add_thread(&tabler->table->now[index], &tabler->of_thread[SIDE_NOW][thread]);
    }
}

/* Among the first `count` rows, which are in natural order. NO_ID if there is none. */
static uint32_t find_rank_row(const struct thread_table *table, size_t count, struct slice rank)
{
    struct bisection search = {.high = count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, slice_compare_natural(table->rows[search.middle].id, rank) < 0);
    return search.low < count && slice_equal(table->rows[search.low].id, rank) ? (uint32_t)search.low : NO_ID;
}

static void list_baseline_threads(struct tabler *tabler)
{
    const struct part *part = sums_baseline_part(tabler->sums);
    struct thread_table *table = tabler->table;
    const size_t own_count = table->count;
    if (tabler->sums->names_baseline_threads) {
        for (size_t i = 0; i < part->thread_count; i++)
            add_thread(&table->base[0], &tabler->of_thread[SIDE_BASE][part->threads[i]]);
        for (size_t row = 1; row < table->count; row++)
            table->base[row] = table->base[0];
        return;
    }
    for (thread_id thread = 0; thread < part->profile->threads.count; thread++) {
        const thread_id own = matching_thread(sums_part(tabler->sums)->profile, part->profile, thread);
        uint32_t row = own == NO_ID ? NO_ID : tabler->row_of_thread[own];
        if (row == NO_ID && tabler->by_rank)
            row = find_rank_row(table, own_count, thread_rank(part->profile, thread));
        if (row == NO_ID)
            row = row_for(tabler, part->profile, thread);
        add_thread(&table->base[row], &tabler->of_thread[SIDE_BASE][thread]);
    }
}

static void divide_threads(struct thread_costs *threads, size_t count, double divisor)
{
    for (size_t i = 0; i < count; i++) {
        threads[i].total.value /= divisor;
        costs_divide(&threads[i].subject, divisor);
    }
}

static bool fill_table(struct tabler *tabler)
{
    const struct part *now = sums_part(tabler->sums), *base = sums_baseline_part(tabler->sums);
    struct thread_table *table = tabler->table;
    const size_t most = now->profile->threads.count + (base ? base->profile->threads.count : 0);
    table->rows = memory_alloc(most, sizeof *table->rows);
    table->now = memory_alloc(most, sizeof *table->now);
    table->base = base ? memory_alloc(most, sizeof *table->base) : NULL;
    tabler->row_of_thread = memory_alloc(now->profile->threads.count, sizeof *tabler->row_of_thread);
    if (!tabler->of_thread[SIDE_NOW] || !table->rows || !table->now || (base && !table->base) || !tabler->row_of_thread)
        return false;
    list_own_threads(tabler);
    if (base && tabler->of_thread[SIDE_BASE]) {
        list_baseline_threads(tabler);
        divide_threads(table->base, table->count, base->metric->divisor);
    }
    divide_threads(table->now, table->count, now->metric->divisor);
    return true;
}

bool sums_threads(struct sums *sums, struct item_set subject, bool by_rank, struct thread_table *table,
                  struct diag *diag)
{
    *table = (struct thread_table){0};
    struct slots marks = subject_marks(sums, subject, diag);
    struct thread_costs *of_thread[MAX_SIDES] = {0};
    bool ok = marks.of != NULL;
    for (size_t i = 0; ok && i < sums->side_count; i++) {
        of_thread[i] = side_sum_threads(&sums->sides[i], subject.count ? marks.of : NULL, diag);
        ok = of_thread[i] != NULL;
    }
    struct tabler tabler = {sums,
                            table,
                            by_rank && threads_have_ranks(sums_part(sums)->profile),
                            {of_thread[SIDE_NOW], of_thread[SIDE_BASE]},
                            NULL};
    ok = ok && diag_allocated(diag, fill_table(&tabler));
    memory_free(tabler.row_of_thread);
    for (size_t i = 0; i < MAX_SIDES; i++)
        memory_free(of_thread[i]);
    slots_give_back(&sums->query->scratchpad, &marks, subject.ids, subject.count);
    return ok;
}

void thread_table_free(struct thread_table *table)
{
    memory_free(table->rows);
    memory_free(table->now);
    memory_free(table->base);
    *table = (struct thread_table){0};
}
