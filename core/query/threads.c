/* Each thread's total, and a subject's cost in it. */
#include "core/query/threads.h"

#include "core/base/compare.h"
#include "core/query/engine/engine.h"

enum node_role { IN_SUBJECT = 1, ENDS_IN_SUBJECT = 2 };

/* Reads the threads of one side, raw. */
struct reader_of_threads {
    struct side all; /* with every thread chosen */
    const uint32_t *is_subject;
    function_id function; /* the subject, if it is one function whose figures are read as the file states them */
    struct thread_costs *threads;
    struct diag *diag;
};

typedef void (*series_reader)(struct thread_costs *thread, const struct series_cursor *cursor, const void *context);

static void read_each_series(struct reader_of_threads *reader, enum quantity quantity, enum fact fact,
                             series_reader read, const void *context)
{
    struct series_cursor cursor = side_series(&reader->all, quantity, fact, EVERY_SERIES);
    while (series_next(&cursor) && diag_step(reader->diag, 1))
        if (cursor.series->thread != NO_ID || !reader->all.part.profile->has_threads)
            read(&reader->threads[cursor.series->thread == NO_ID ? 0 : cursor.series->thread], &cursor, context);
}

static void read_whole(struct thread_costs *thread, const struct series_cursor *cursor, const void *context)
{
    (void)context;
    thread->total.value += series_value(cursor->series, 0) * cursor->factor;
}

/* From stacks */

struct stack_roles {
    const struct shape *shape;
    uint8_t *of_node; /* enum node_role bits; NULL without a subject */
    bool counts_total;
};

static void read_stacks(struct thread_costs *thread, const struct series_cursor *cursor, const void *context)
{
    const struct stack_roles *roles = context;
    const node_id *nodes = profile_series_keys(cursor->side->part.profile, cursor->series);
    for (size_t i = 0; i < cursor->series->count; i++) {
        if (!shape_keeps(roles->shape, nodes[i]))
            continue;
        const double value = series_value(cursor->series, i) * cursor->factor;
        const uint8_t role = roles->of_node ? roles->of_node[nodes[i]] : 0;
        thread->total.value += roles->counts_total ? value : 0;
        thread->subject.total += role & IN_SUBJECT ? value : 0;
        thread->subject.self += role & ENDS_IN_SUBJECT ? value : 0;
        thread->subject.is_listed |= role != 0;
    }
}

static bool find_roles(const struct reader_of_threads *reader, struct stack_roles *roles)
{
    const struct profile *profile = reader->all.part.profile;
    roles->of_node = memory_alloc(profile->nodes.count, sizeof *roles->of_node);
    if (!roles->of_node)
        return diag_out_of_memory(reader->diag);
    for (node_id node = 0; node < profile->nodes.count; node++) {
        const node_id frame = shape_frame(roles->shape, node);
        const bool ends_in_subject =
            reader->is_subject[key_of_site(&reader->all.keying, shape_leaf_site(roles->shape, profile, node))];
        const node_id above =
            frame == ROOT_NODE ? ROOT_NODE : shape_frame(roles->shape, profile->nodes.items[frame].parent);
        const uint8_t inherited = above == ROOT_NODE ? 0 : roles->of_node[above] & IN_SUBJECT;
        roles->of_node[node] = ends_in_subject ? IN_SUBJECT | ENDS_IN_SUBJECT : inherited;
    }
    return true;
}

static void read_from_stacks(struct reader_of_threads *reader)
{
    struct stack_roles roles = {.shape = plan_shape(reader->all.plan, reader->all.run, SHAPE_OF_ITEMS, reader->diag),
                                .counts_total = plan_narrows(reader->all.plan)};
    if (roles.shape && (reader->is_subject ? find_roles(reader, &roles) : roles.counts_total))
        read_each_series(reader, OF_METRIC, FACT_STACK, read_stacks, &roles);
    memory_free(roles.of_node);
}

/* From stated figures */

struct stated_field {
    function_id function;
    size_t offset;      /* of the figure in struct costs */
    uint32_t *key_list; /* the last list searched, */
    size_t *position;   /* and where the function is in it */
};

static void read_stated(struct thread_costs *thread, const struct series_cursor *cursor, const void *context)
{
    const struct stated_field *field = context;
    const struct series *series = cursor->series;
    if (*field->key_list != series->key_list) {
        const function_id *functions = profile_series_keys(cursor->side->part.profile, series);
        size_t position = 0;
        while (position < series->count && functions[position] != field->function)
            position++;
        *field->key_list = series->key_list;
        *field->position = position;
    }
    if (*field->position == series->count)
        return;
    if (!thread->subject.is_listed)
        thread->subject = UNKNOWN_COSTS;
    if (cursor->fact == FACT_TOTAL_IS_ESTIMATE)
        thread->subject.total_estimate = ESTIMATE_IN_FILE;
    else
        add_known((double *)(void *)((char *)&thread->subject + field->offset),
                  series_value(series, *field->position) * cursor->factor);
}

static void read_from_statements(struct reader_of_threads *reader)
{
    static const struct {
        enum quantity quantity;
        enum fact fact;
        size_t offset;
    } sources[] = {
        {OF_METRIC, FACT_SELF, offsetof(struct costs, self)},
        {OF_METRIC, FACT_TOTAL, offsetof(struct costs, total)},
        {OF_METRIC, FACT_TOTAL_IS_ESTIMATE, 0},
        {OF_CALLS, FACT_SELF, offsetof(struct costs, calls)},
        {OF_CHILD_CALLS, FACT_SELF, offsetof(struct costs, child_calls)},
    };
    uint32_t key_list = NO_ID;
    size_t position = 0;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const struct stated_field field = {reader->function, sources[i].offset, &key_list, &position};
        read_each_series(reader, sources[i].quantity, sources[i].fact, read_stated, &field);
    }
}

static bool has_series(const struct side *side, enum quantity quantity, enum series_filter filter)
{
    struct series_cursor cursor = side_series(side, quantity, FACT_STACK, filter);
    return series_next(&cursor);
}

/* NO_ID unless the subject is one function, and every thread states all that is known of it. */
static function_id find_stated_function(const struct reader_of_threads *reader)
{
    const struct side *side = &reader->all;
    if (plan_has_lenses(side->plan) || side->keying.grouping != GROUP_FUNCTION ||
        has_series(side, OF_METRIC, WHERE_SELF_IS_NOT_STATED) ||
        has_series(side, OF_METRIC, WHERE_STACKS_IMPLY_TOTALS) ||
        has_series(side, OF_CALLS, WHERE_SELF_IS_NOT_STATED) ||
        has_series(side, OF_CHILD_CALLS, WHERE_SELF_IS_NOT_STATED))
        return NO_ID;
    function_id found = NO_ID;
    for (function_id function = 0; function < side->part.profile->functions.count; function++) {
        if (!reader->is_subject[key_of_function(&side->keying, function)])
            continue;
        if (found != NO_ID)
            return NO_ID;
        found = function;
    }
    return found;
}

/* The general way, which the two above are quicker ways to. */
static void read_thread_by_thread(struct reader_of_threads *reader)
{
    for (thread_id thread = 0; thread < reader->all.part.profile->threads.count && diag_step(reader->diag, 1);
         thread++) {
        struct thread_costs *costs = &reader->threads[thread];
        struct side side = side_for_threads(&reader->all, &thread, 1);
        if (side_measure(&side, reader->diag) && reader->is_subject)
            side_sum_subject(&side, reader->is_subject, &costs->subject, reader->diag);
        costs->total = (struct figure){side.kept, side.part.kept.estimate};
        side_clear(&side);
    }
}

static void read_threads(struct reader_of_threads *reader)
{
    const struct side *side = &reader->all;
    const bool narrows = plan_narrows(side->plan), has_calls = side->part.has_calls || side->part.has_child_calls;
    const struct thread_costs blank = {.total = {isnan(side->whole) ? NAN : 0, EXACT},
                                       .subject = reader->is_subject ? side_absent_costs(side) : UNKNOWN_COSTS,
                                       .is_listed = true};
    for (size_t thread = 0; thread < side->part.profile->threads.count; thread++)
        reader->threads[thread] = blank;
    if (!narrows)
        read_each_series(reader, OF_METRIC, FACT_WHOLE, read_whole, NULL);
    if (!narrows && !reader->is_subject)
        return;
    reader->function = reader->is_subject ? find_stated_function(reader) : NO_ID;
    if (side_sums_stacks(side) && !(reader->is_subject && has_calls))
        read_from_stacks(reader);
    else if (reader->function != NO_ID)
        read_from_statements(reader);
    else
        read_thread_by_thread(reader);
}

/* By thread. NULL on failure. */
static struct thread_costs *sum_threads(const struct side *side, const uint32_t *is_subject, struct diag *diag)
{
    const size_t count = side->part.profile->threads.count;
    struct reader_of_threads reader = {.all = side_for_threads(side, NULL, count),
                                       .is_subject = is_subject,
                                       .threads = memory_alloc(count, sizeof(struct thread_costs)),
                                       .diag = diag};
    if (diag_allocated(diag, reader.threads != NULL))
        read_threads(&reader);
    if (diag_ok(diag))
        return reader.threads;
    memory_free(reader.threads);
    return NULL;
}

/* Rows */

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
        of_thread[i] = sum_threads(&sums->sides[i], subject.count ? marks.of : NULL, diag);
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
