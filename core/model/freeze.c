/* The decisions that need the whole run, and the order that a frozen profile promises. */
#include <math.h>

#include "core/base/compare.h"
#include "core/base/sort.h"
#include "core/model/builder_state.h"

static const struct series *find(const struct builder *builder, const struct series *like, enum fact fact)
{
    const uint32_t id = builder_find_series(builder, (struct scope){like->thread, like->snapshot}, like->column, fact);
    return id == NO_ID || builder->profile.series.items[id].count == 0 ? NULL : &builder->profile.series.items[id];
}

static void add_no_detail(struct builder *builder, struct series whole, double missing)
{
    const struct scope scope = {whole.thread, whole.snapshot};
    const bool has_self = find(builder, &whole, FACT_SELF), has_total = find(builder, &whole, FACT_TOTAL);
    const bool wants_stack = !has_self || find(builder, &whole, FACT_STACK);
    const site_id site = builder_named_site(builder, "[no detail]");
    if (site == NO_ID)
        return;
    const function_id function = builder->profile.sites.items[site].function;
    if (has_self)
        builder_add(builder, scope, whole.column, FACT_SELF, function, missing);
    if (has_total)
        builder_add(builder, scope, whole.column, FACT_TOTAL, function, missing);
    if (wants_stack)
        builder_add(builder, scope, whole.column, FACT_STACK, builder_node(builder, ROOT_NODE, site), missing);
}

/* Gives every thread its 100%, and puts what a stated total has beyond its rows in "[no detail]". */
static void settle_totals(struct builder *builder)
{
    for (size_t i = 0, count = builder->profile.series.count; i < count && builder_ok(builder); i++) {
        const struct series series = builder->profile.series.items[i];
        if (series.count == 0 || series.column <= COLUMN_CHILD_CALLS)
            continue;
        if (series.fact == FACT_WHOLE) {
            const struct series *self = find(builder, &series, FACT_SELF),
                                *rounding = find(builder, &series, FACT_ROUNDING);
            self = self ? self : find(builder, &series, FACT_STACK);
            const double stated = series_value(&series, 0), missing = stated - (self ? series_sum(self) : 0);
            const double float_noise = fabs(stated) * 1e-13;
            if (missing > (rounding ? series_value(rounding, 0) : 0) + float_noise)
                add_no_detail(builder, series, missing);
        } else if ((series.fact == FACT_SELF || (series.fact == FACT_STACK && !find(builder, &series, FACT_SELF))) &&
                   !find(builder, &series, FACT_WHOLE)) {
            builder_add_all(builder, (struct scope){series.thread, series.snapshot}, series.column, FACT_WHOLE,
                            &(uint32_t){0}, &(double){series_sum(&series)}, 1);
        }
    }
}

static void settle_metrics(struct profile *profile)
{
    for (uint32_t id = 0; id < profile->metrics.count; id++) {
        struct metric *metric = &profile->metrics.items[id];
        /* The finest column sets the scale, so that whole numbers stay whole. */
        metric->divisor = metric->terms.count ? 0 : 1;
        for (size_t i = 0; i < metric->terms.count; i++)
            metric->divisor = fmax(metric->divisor, profile->columns.items[metric->terms.items[i].column].divisor);
        for (size_t i = 0; i < metric->terms.count; i++)
            metric->terms.items[i].factor =
                metric->divisor / profile->columns.items[metric->terms.items[i].column].divisor;
        if (metric->priority > profile->metrics.items[profile->default_metric].priority)
            profile->default_metric = id;
    }
}

static int compare_threads(const void *context, uint32_t a, uint32_t b)
{
    const struct profile *profile = context;
    return slice_compare_natural(profile_slice(profile, profile->threads.items[a].id),
                                 profile_slice(profile, profile->threads.items[b].id));
}

static int compare_snapshots(const void *context, uint32_t a, uint32_t b)
{
    const struct snapshot *snapshots = context;
    return THREE_WAY(snapshots[a].number, snapshots[b].number);
}

/* NO_ID becomes the stand-in where the file had none. */
static uint32_t renumbered(uint32_t id, const uint32_t *new_place, bool has_any)
{
    if (!has_any)
        return 0;
    return id == NO_ID ? NO_ID : new_place[id];
}

static bool order_scopes(struct profile *profile)
{
    const size_t thread_count = profile->threads.count, snapshot_count = profile->snapshots.count;
    uint32_t *threads = ids_in_order(thread_count), *snapshots = ids_in_order(snapshot_count);
    const bool is_ordered = threads && snapshots && sort_ids(threads, thread_count, compare_threads, profile) &&
                            sort_ids(snapshots, snapshot_count, compare_snapshots, profile->snapshots.items) &&
                            permute(profile->threads.items, sizeof(struct thread), threads, thread_count) &&
                            permute(profile->snapshots.items, sizeof(struct snapshot), snapshots, snapshot_count);
    for (size_t i = 0; is_ordered && i < profile->series.count; i++) {
        struct series *series = &profile->series.items[i];
        series->thread = renumbered(series->thread, threads, profile->has_threads);
        series->snapshot = renumbered(series->snapshot, snapshots, profile->has_snapshots);
    }
    for (size_t i = 0; is_ordered && i < profile->tallies.count; i++) {
        struct tally *tally = &profile->tallies.items[i];
        tally->thread = renumbered(tally->thread, threads, profile->has_threads);
        tally->snapshot = renumbered(tally->snapshot, snapshots, true);
    }
    memory_free(threads);
    memory_free(snapshots);
    return is_ordered;
}

static bool order_series(struct profile *profile)
{
    struct series *series = profile->series.items;
    size_t count = 0;
    for (size_t i = 0; i < profile->series.count; i++) {
        if (series[i].count && series[i].snapshot != NO_ID)
            series[count++] = series[i];
    }
    profile->series.count = count;

    uint32_t *order = ids_in_order(count);
    uint64_t *keys = memory_alloc(count, sizeof *keys);
    for (size_t i = 0; keys && i < count; i++)
        keys[i] = series[i].thread;
    bool is_ordered = order && keys && sort_ids_by_key(order, count, keys);
    for (size_t i = 0; is_ordered && i < count; i++)
        keys[i] = id_pair(series[i].snapshot, series[i].column * FACT_COUNT + series[i].fact);
    is_ordered = is_ordered && sort_ids_by_key(order, count, keys) && permute(series, sizeof *series, order, count);
    memory_free(order);
    memory_free(keys);
    return is_ordered;
}

static bool order_timeline(struct timeline *timeline)
{
    struct timeline_point *points = timeline->points.items;
    const size_t count = timeline->points.count;
    uint32_t *order = ids_in_order(count);
    uint64_t *keys = memory_alloc(count, sizeof *keys);
    for (size_t i = 0; keys && i < count; i++)
        keys[i] = sort_key_of_double(points[i].time);
    const bool is_ordered =
        order && keys && sort_ids_by_key(order, count, keys) && permute(points, sizeof *points, order, count);
    timeline->points.count = 0;
    for (size_t i = 0; is_ordered && i < count; i++) {
        if (i > 0 && vector_last(&timeline->points).time == points[i].time)
            vector_last(&timeline->points).value += points[i].value;
        else
            points[timeline->points.count++] = points[i];
    }
    memory_free(order);
    memory_free(keys);
    return is_ordered;
}

static bool is_better_peak(const struct snapshot *candidate, const struct snapshot *best)
{
    if (candidate->has_stacks != best->has_stacks)
        return candidate->has_stacks;
    return candidate->weight != best->weight ? candidate->weight > best->weight
                                             : candidate->is_marked && !best->is_marked;
}

static bool put_in_order(struct profile *profile)
{
    bool is_ordered = order_scopes(profile) && order_series(profile);
    for (size_t i = 0; is_ordered && i < profile->timelines.count; i++)
        is_ordered = order_timeline(&profile->timelines.items[i]);
    return is_ordered;
}

void profile_settle_defaults(struct profile *profile)
{
    settle_metrics(profile);
    for (snapshot_id id = 0; id < profile->snapshots.count; id++) {
        if (is_better_peak(&profile->snapshots.items[id], &profile->snapshots.items[profile->peak]))
            profile->peak = id;
    }
}

static void add_stand_ins(struct builder *builder)
{
    struct profile *profile = &builder->profile;
    const bool has_threads = profile->has_threads, has_snapshots = profile->has_snapshots;
    if (!has_threads)
        builder_thread(builder, SLICE("0"), SLICE(""));
    if (!has_snapshots)
        builder_snapshot(builder, &(struct snapshot){.has_stacks = true});
    profile->has_threads = has_threads;
    profile->has_snapshots = has_snapshots;
    if (profile->metrics.count == 0 && profile->shard.count == 0)
        diag_fail(builder->diag, (struct where){profile_string(profile, profile->title), 0}, "holds no figures");
}

struct profile *builder_freeze(struct builder *builder)
{
    struct diag *diag = builder->diag;
    builder_pack_all(builder);
    settle_totals(builder);
    builder_pack_all(builder);
    add_stand_ins(builder);
    builder_free_indexes(builder);

    struct profile *profile =
        diag_step(diag, 0) && put_in_order(&builder->profile) ? memory_alloc(1, sizeof *profile) : NULL;
    if (diag_allocated(diag, profile != NULL)) {
        *profile = builder->profile;
        builder->profile = (struct profile){0};
        profile->is_frozen = true;
        profile_settle_defaults(profile);
        diag_absorb(&profile->diag, diag, 0);
        if (!diag_allocated(diag, diag_ok(&profile->diag))) {
            profile_free(profile);
            profile = NULL;
        }
    }
    builder_free(builder);
    return profile;
}
