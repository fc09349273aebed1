/* Each thread's total on one side, and a subject's cost in it, by the quickest way that the profile allows. */
#include "core/query/engine/thread_sums.h"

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

struct thread_costs *side_sum_threads(const struct side *side, const uint32_t *is_subject, struct diag *diag)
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
