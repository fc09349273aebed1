/* From a thread's table to the builder's series. Flat rows alone give cost; path rows add only structure. */
#include "core/formats/tau/part.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* TAU prints 16 digits, and sums of its figures lose a few more. */
#define PRINTING_ERROR 1e-15
#define SUMMING_ERROR 1e-12

enum shape {
    SHAPE_FLAT,
    SHAPE_LONE_TIMERS, /* no paths, and no timer called another: this fits a run of any detail */
    SHAPE_ARCS,
    SHAPE_STACKS,
};

struct thread_in_hand {
    struct tau_part *part;
    const struct tau_table *table;
    struct tau_layout *layout;
    struct scope scope;
    enum shape shape;
};

/* Sums */

static double figure_of(const struct tau_table *table, uint32_t row, size_t figure)
{
    return table->figures.items[row * tau_table_width(table) + figure];
}

static bool set_zeros(const struct thread_in_hand *hand, double_vector *values, size_t count)
{
    values->count = 0;
    return diag_allocated(hand->part->diag, vector_extend(values, count, 0));
}

static bool sum_rows(const struct thread_in_hand *hand, const struct tau_targets *targets, size_t figure,
                     double_vector *sums)
{
    if (!set_zeros(hand, sums, targets->ids.count))
        return false;
    for (size_t i = 0; i < targets->uses.count; i++)
        sums->items[targets->uses.items[i].slot] += figure_of(hand->table, targets->uses.items[i].row, figure);
    return true;
}

/* For each timer, over the paths that end in it. */
static bool sum_paths(const struct thread_in_hand *hand, size_t figure, double_vector *sums)
{
    const struct tau_layout *layout = hand->layout;
    if (!set_zeros(hand, sums, layout->timers.ids.count))
        return false;
    for (size_t i = 0; i < layout->paths.count; i++)
        sums->items[layout->paths.items[i].leaf] += figure_of(hand->table, layout->paths.items[i].row, figure);
    return true;
}

static void give(const struct thread_in_hand *hand, column_id column, enum fact fact, const id_vector *ids,
                 const double_vector *values)
{
    if (ids->count)
        builder_add_all(hand->part->builder, hand->scope, column, fact, ids->items, values->items, ids->count);
}

static bool add_sums(const struct thread_in_hand *hand, const struct tau_targets *targets, size_t figure,
                     column_id column, enum fact fact, double_vector *sums)
{
    if (!sum_rows(hand, targets, figure, sums))
        return false;
    give(hand, column, fact, &targets->ids, sums);
    return true;
}

/* The shape of a thread */

/* A root was called more often than the paths that end in it say. */
static bool is_root(const struct tau_sums *sums, uint32_t timer)
{
    return timer != NO_ID && (sums->timer_calls.items[timer] * (1 - SUMMING_ERROR) > sums->path_calls.items[timer] ||
                              sums->path_calls.items[timer] == 0);
}

static enum shape find_shape(const struct thread_in_hand *hand)
{
    const struct tau_layout *layout = hand->layout;
    if (layout->paths.count == 0) {
        for (size_t i = 0; i < layout->timers.uses.count; i++)
            if (figure_of(hand->table, layout->timers.uses.items[i].row, TAU_CHILD_CALLS) != 0)
                return SHAPE_FLAT;
        return SHAPE_LONE_TIMERS;
    }
    for (size_t i = 0; i < layout->paths.count; i++)
        if (!is_root(&hand->part->sums, layout->paths.items[i].head))
            return SHAPE_ARCS;
    return layout->has_phases ? SHAPE_ARCS : SHAPE_STACKS;
}

/* Lists the roots, and in sums.ids the nodes: those of the paths, then one for each root. */
static bool list_nodes(const struct thread_in_hand *hand)
{
    struct tau_part *part = hand->part;
    struct tau_sums *sums = &part->sums;
    const id_vector *timers = &hand->layout->timers.ids;
    const id_vector *nodes = &hand->layout->nodes.ids;
    sums->roots.count = sums->ids.count = 0;
    if (!tau_layout_nodes(&part->layouts, hand->layout) ||
        !diag_allocated(part->diag, vector_reserve(&sums->roots, timers->count) &&
                                        vector_reserve(&sums->ids, nodes->count + timers->count)))
        return false;
    for (size_t i = 0; i < nodes->count; i++)
        sums->ids.items[sums->ids.count++] = nodes->items[i];
    for (uint32_t timer = 0; timer < timers->count; timer++) {
        if (is_root(sums, timer)) {
            const site_id site = builder_plain_site(part->builder, timers->items[timer]);
            sums->ids.items[sums->ids.count++] = builder_node(part->builder, ROOT_NODE, site);
            sums->roots.items[sums->roots.count++] = timer;
        }
    }
    return diag_ok(part->diag);
}

static bool take_in_hand(struct thread_in_hand *hand, struct tau_part *part, thread_id thread,
                         const struct tau_table *table)
{
    *hand = (struct thread_in_hand){part, table, tau_layout_of(&part->layouts, &table->rows), IN_THREAD(thread), 0};
    if (!hand->layout || !sum_rows(hand, &hand->layout->timers, TAU_CALLS, &part->sums.timer_calls) ||
        !sum_paths(hand, TAU_CALLS, &part->sums.path_calls))
        return false;
    hand->shape = find_shape(hand);
    if (hand->shape == SHAPE_ARCS)
        return tau_layout_arcs(&part->layouts, hand->layout);
    return hand->shape == SHAPE_FLAT || list_nodes(hand);
}

/* Stacks and arcs */

/* A root has no path row: it keeps what the paths that end in it leave of its flat row. */
static void add_stacks(const struct thread_in_hand *hand, size_t figure, column_id column)
{
    struct tau_sums *sums = &hand->part->sums;
    if (!sum_rows(hand, &hand->layout->timers, figure, &sums->timers) || !sum_paths(hand, figure, &sums->paths) ||
        !sum_rows(hand, &hand->layout->nodes, figure, &sums->values) ||
        !diag_allocated(hand->part->diag, vector_reserve(&sums->values, sums->roots.count)))
        return;
    for (size_t i = 0; i < sums->roots.count; i++) {
        const uint32_t root = sums->roots.items[i];
        sums->values.items[sums->values.count++] = sums->timers.items[root] - sums->paths.items[root];
    }
    give(hand, column, FACT_STACK, &sums->ids, &sums->values);
}

/* Under recursion, the rows of one arc may lie inside one another, and their sum is then only a bound. That shows in
 * the callee's paths adding up to more than its flat row. */
static bool is_bound(const struct tau_sums *sums, uint32_t arc, uint32_t callee)
{
    const double callee_total = fabs(sums->timers.items[callee]) * (1 + SUMMING_ERROR);
    if (sums->values.items[arc] > callee_total)
        return true;
    return sums->arc_rows.items[arc] > 1 && (sums->paths.items[callee] > callee_total || is_root(sums, callee));
}

static void add_arc_costs(const struct thread_in_hand *hand, size_t total, column_id column)
{
    const struct tau_layout *layout = hand->layout;
    const struct tau_targets *arcs = &layout->arcs;
    struct tau_sums *sums = &hand->part->sums;
    sums->arc_rows.count = 0;
    if (!sum_rows(hand, &layout->timers, total, &sums->timers) || !sum_paths(hand, total, &sums->paths) ||
        !set_zeros(hand, &sums->values, arcs->ids.count) ||
        !diag_allocated(hand->part->diag, vector_extend(&sums->arc_rows, arcs->ids.count, 0)))
        return;
    for (size_t i = 0; i < layout->paths.count; i++) {
        const struct tau_use use = arcs->uses.items[i];
        if (!layout->paths.items[i].repeats_arc) {
            sums->values.items[use.slot] += figure_of(hand->table, use.row, total);
            sums->arc_rows.items[use.slot]++;
        }
    }
    for (size_t i = 0; i < layout->paths.count; i++) {
        const uint32_t arc = arcs->uses.items[i].slot;
        const uint32_t callee = layout->paths.items[i].leaf;
        if (is_bound(sums, arc, callee)) {
            builder_add(hand->part->builder, hand->scope, column, FACT_ARC_IS_ESTIMATE, arcs->ids.items[arc], 1);
            sums->values.items[arc] = fmin(sums->values.items[arc], fabs(sums->timers.items[callee]));
        }
    }
    give(hand, column, FACT_ARC, &arcs->ids, &sums->values);
}

/* Costs */

/* The cost of a cut file's lost rows is still in the inclusive cost of their callers. */
static void state_total_of_cut(const struct thread_in_hand *hand, size_t self, column_id column)
{
    const struct tau_targets *timers = &hand->layout->timers;
    double sum_of_self = 0;
    double largest = 0;
    for (size_t i = 0; i < timers->uses.count; i++) {
        sum_of_self += figure_of(hand->table, timers->uses.items[i].row, self);
        largest = fmax(largest, figure_of(hand->table, timers->uses.items[i].row, self + 1));
    }
    if (largest * (1 - SUMMING_ERROR) > sum_of_self)
        builder_state_total(hand->part->builder, hand->scope, column, largest, 0);
}

static void add_metric(const struct thread_in_hand *hand, size_t index)
{
    static const uint32_t content_of_shape[] = {
        [SHAPE_FLAT] = TAU_HAS_FLAT_THREAD, [SHAPE_ARCS] = TAU_HAS_ARCS, [SHAPE_STACKS] = TAU_HAS_STACKS};
    struct tau_part *part = hand->part;
    const struct tau_layout *layout = hand->layout;
    struct tau_metrics *metrics = &part->findings.metrics;
    const uint32_t metric = hand->table->metrics.items[index];
    const size_t self = TAU_SELF + 2 * index;
    const size_t total = TAU_TOTAL + 2 * index;

    metrics->list.items[metric].thread_count++;
    if (layout->samples.ids.count) {
        metrics->list.items[metric].content |= TAU_HAS_SAMPLES;
        add_sums(hand, &layout->samples, self, tau_metric_column(metrics, metric, true, part->builder), FACT_STACK,
                 &part->sums.values);
    }
    if (layout->timers.ids.count == 0)
        return;
    metrics->list.items[metric].content |= TAU_HAS_TIMERS | content_of_shape[hand->shape];
    const column_id column = tau_metric_column(metrics, metric, false, part->builder);
    add_sums(hand, &layout->timers, self, column, FACT_SELF, &part->sums.values);
    add_sums(hand, &layout->timers, total, column, FACT_TOTAL, &part->sums.values);
    if (hand->shape == SHAPE_ARCS)
        add_arc_costs(hand, total, column);
    else if (hand->shape != SHAPE_FLAT)
        add_stacks(hand, self, column);
    if (hand->table->is_cut)
        state_total_of_cut(hand, self, column);
}

static void note_findings(const struct thread_in_hand *hand, struct where where)
{
    struct tau_part *part = hand->part;
    const struct tau_layout *layout = hand->layout;
    part->findings.has_phases |= layout->has_phases && layout->paths.count;
    if (layout->timers.ids.count > part->findings.most_timers)
        part->findings.most_timers = layout->timers.ids.count;
    if (layout->stray_paths && !hand->table->is_cut)
        diag_warn(part->diag, where, "call paths that end in a timer without a row of its own are left out");
    if (layout->throttled != NO_ID && part->findings.throttled.length == 0) {
        const struct profile *profile = builder_so_far(part->builder);
        text_append(&part->findings.throttled,
                    profile_slice(profile, profile->functions.items[layout->throttled].name));
        diag_allocated(part->diag, !part->findings.throttled.failed);
    }
}

/* True the first time for each pair. */
static bool claim(struct tau_part *part, thread_id thread, uint32_t metric)
{
    const uint64_t key = id_pair(thread, metric);
    return id_map_get(&part->given, key) == NO_ID && diag_allocated(part->diag, id_map_put(&part->given, key, 0));
}

thread_id tau_add_costs(struct tau_part *part, struct slice thread, const struct tau_table *table, struct where where)
{
    const thread_id id = builder_thread(part->builder, thread, (struct slice){0});
    struct thread_in_hand hand;
    if (!take_in_hand(&hand, part, id, table))
        return NO_ID;
    for (size_t i = 0; i < table->metrics.count; i++) {
        if (claim(part, id, table->metrics.items[i]))
            add_metric(&hand, i);
        else
            diag_warn(part->diag, where, "thread %.*s comes again with the same metric; only the first is counted",
                      SLICE_SHOWN(thread));
    }
    note_findings(&hand, where);
    return id;
}

/* Counts */

static void add_event(const struct thread_in_hand *hand, const struct tau_event *event)
{
    /* The file keeps the mean, in which a whole sum has been rounded. */
    double sum = event->count * event->mean;
    if (fabs(sum - round(sum)) <= fabs(sum) * PRINTING_ERROR)
        sum = round(sum);
    const double sum_of_squares = isfinite(event->sum_of_squares) ? event->sum_of_squares : NAN;
    const struct observations observations = {event->count, event->min, event->max, sum, sum_of_squares};
    if (event->count > 0 && isfinite(sum) && isfinite(event->min) && isfinite(event->max))
        builder_observe_many(hand->part->builder, hand->scope, tau_counter(&hand->part->dictionary, event->name),
                             &observations);
}

static void add_metadata(struct tau_part *part, thread_id thread, const pair_vector *pairs)
{
    if (pairs->count == 0 || !diag_ok(part->diag))
        return;
    const struct profile *profile = builder_so_far(part->builder);
    builder_thread(part->builder, profile_slice(profile, profile->threads.items[thread].id),
                   tau_find_attribute(part->builder, pairs, "Hostname"));
    builder_thread_metadata(part->builder, thread, pairs->items, pairs->count);
    if (part->describes_run)
        tau_describe_run(part->builder, pairs);
    part->describes_run = false;
}

void tau_add_counts(struct tau_part *part, thread_id thread, const struct tau_table *table)
{
    struct thread_in_hand hand;
    if (!claim(part, thread, NO_ID) || !take_in_hand(&hand, part, thread, table))
        return;
    const struct tau_layout *layout = hand.layout;
    give(&hand, COLUMN_CALLS, FACT_SELF, &layout->timers.ids, &part->sums.timer_calls);
    add_sums(&hand, &layout->timers, TAU_CHILD_CALLS, COLUMN_CHILD_CALLS, FACT_SELF, &part->sums.values);
    if (hand.shape == SHAPE_ARCS)
        add_sums(&hand, &layout->arcs, TAU_CALLS, COLUMN_CALLS, FACT_ARC, &part->sums.values);
    else if (hand.shape != SHAPE_FLAT)
        add_stacks(&hand, TAU_CALLS, COLUMN_CALLS);
    for (size_t i = 0; i < table->events.count; i++)
        add_event(&hand, &table->events.items[i]);
    add_metadata(part, thread, &table->metadata);
}

/* The part itself */

struct slice tau_thread_id(const int64_t numbers[3], char storage[TAU_THREAD_ID_SIZE])
{
    snprintf(storage, TAU_THREAD_ID_SIZE, "%" PRId64 ".%" PRId64 ".%" PRId64, numbers[0], numbers[1], numbers[2]);
    return slice_of(storage);
}

void tau_skip_file(struct tau_part *part, struct where where, const char *cause)
{
    if (part->is_only_file)
        diag_fail(part->diag, where, "%s", cause);
    else
        diag_warn_partial(part->diag, where, "%s, so it is left out", cause);
}

void tau_part_init(struct tau_part *part, struct builder *builder, struct diag *diag)
{
    *part = (struct tau_part){
        .builder = builder,
        .diag = diag,
        .dictionary = {.builder = builder, .diag = diag},
        .layouts = {.dictionary = &part->dictionary},
        .metadata = {.builder = builder, .diag = diag},
        .first_row = NO_ID,
    };
}

void tau_part_free(struct tau_part *part)
{
    tau_dictionary_free(&part->dictionary);
    tau_layouts_free(&part->layouts);
    tau_metadata_free(&part->metadata);
    tau_findings_free(&part->findings);
    vector_free(&part->sums.timer_calls);
    vector_free(&part->sums.path_calls);
    vector_free(&part->sums.timers);
    vector_free(&part->sums.paths);
    vector_free(&part->sums.values);
    vector_free(&part->sums.roots);
    vector_free(&part->sums.ids);
    vector_free(&part->sums.arc_rows);
    id_map_free(&part->given);
    tau_table_free(&part->table);
    tau_table_free(&part->cut_table);
}

void tau_findings_free(struct tau_findings *findings)
{
    tau_metrics_free(&findings->metrics);
    text_free(&findings->throttled);
}
