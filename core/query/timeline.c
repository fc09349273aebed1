/* The total at each snapshot, or a profile's timeline without stacks. */
#include "core/query/engine/engine.h"

static struct figure total_at(const struct side *side, snapshot_id snapshot, struct diag *diag)
{
    const struct profile *profile = side->part.profile;
    if (snapshot >= profile->snapshots.count ||
        (plan_narrows(side->plan) && !profile->snapshots.items[snapshot].has_stacks))
        return UNKNOWN_FIGURE;
    struct side moment = side_for_snapshot(side, snapshot);
    struct figure total = {moment.whole / side->part.metric->divisor, EXACT};
    if (plan_narrows(side->plan) && side_measure(&moment, diag))
        total = moment.part.kept;
    side_clear(&moment);
    return total;
}

static bool list_snapshots(const struct sums *sums, struct moments *moments, struct diag *diag)
{
    const struct profile *profile = sums_part(sums)->profile;
    const struct part *base = sums_baseline_part(sums);
    moments->items = memory_alloc(profile->snapshots.count, sizeof *moments->items);
    if (!moments->items)
        return diag_out_of_memory(diag);
    moments->count = profile->snapshots.count;
    moments->peak = profile->peak;
    for (snapshot_id id = 0; id < moments->count && diag_step(diag, 1); id++) {
        const struct snapshot *snapshot = &profile->snapshots.items[id];
        struct moment *moment = &moments->items[id];
        *moment = (struct moment){.snapshot = id,
                                  .number = profile_snapshot_number(profile, id),
                                  .time = snapshot->has_time ? snapshot->time : NAN,
                                  .total = total_at(&sums->sides[SIDE_NOW], id, diag),
                                  .base = UNKNOWN_FIGURE,
                                  .has_stacks = snapshot->has_stacks};
        if (base)
            moment->base = sums->names_baseline_snapshot ? base->kept : total_at(&sums->sides[SIDE_BASE], id, diag);
    }
    return diag_ok(diag);
}

/* NULL if there is none. */
static const struct timeline *timeline_called(const struct profile *profile, struct slice name)
{
    for (size_t i = 0; i < profile->timelines.count; i++)
        if (slice_equal(profile_slice(profile, profile->timelines.items[i].name), name))
            return &profile->timelines.items[i];
    return NULL;
}

static bool list_points(const struct sums *sums, const struct timeline *timeline, struct moments *moments)
{
    const struct part *part = sums_part(sums), *base = sums_baseline_part(sums);
    const struct slice name = profile_slice(part->profile, timeline->name);
    const struct timeline *before = base ? timeline_called(base->profile, name) : NULL;
    moments->items = memory_alloc(timeline->points.count, sizeof *moments->items);
    if (!moments->items)
        return false;
    moments->count = timeline->points.count;
    moments->name = name.data;
    moments->unit = timeline->unit;
    moments->ignores_selection = plan_narrows(sums->plan) || !part->has_all_threads;
    for (size_t i = 0; i < moments->count; i++) {
        const struct timeline_point *point = &timeline->points.items[i];
        moments->items[i] = (struct moment){NO_ID, i, point->time, {point->value, EXACT}, UNKNOWN_FIGURE, false};
        if (before && before->unit == timeline->unit && i < before->points.count)
            moments->items[i].base.value = before->points.items[i].value;
        if (point->value > moments->items[moments->peak].total.value)
            moments->peak = i;
    }
    return true;
}

static bool list_moments(const struct sums *sums, struct moments *moments, struct diag *diag)
{
    const struct part *part = sums_part(sums);
    const struct profile *profile = part->profile;
    *moments = (struct moments){.name = profile_string(profile, part->metric->name), .unit = part->metric->unit};
    if (profile->has_snapshots && (profile->snapshots.count > 1 || !profile->timelines.count))
        return list_snapshots(sums, moments, diag);
    if (!profile->timelines.count)
        return true;
    const struct timeline *timeline = timeline_called(profile, slice_of(moments->name));
    return diag_allocated(diag, list_points(sums, timeline ? timeline : profile->timelines.items, moments));
}

const struct moments *sums_timeline(struct sums *sums, struct diag *diag)
{
    if (sums->moments)
        return sums->moments;
    struct moments *moments = memory_zeroed(1, sizeof *moments);
    if (!diag_allocated(diag, moments != NULL))
        return NULL;
    if (list_moments(sums, moments, diag))
        return sums->moments = moments;
    memory_free(moments->items);
    memory_free(moments);
    return NULL;
}

static bool find_holder(struct sums *sums, snapshot_id snapshot, struct holder *holder, struct diag *diag)
{
    struct side side = side_for_snapshot(&sums->sides[SIDE_NOW], snapshot);
    struct cost_table table = {0};
    const bool ok = side_sum_self(&side, &table, diag);
    for (size_t row = 0; ok && row < table.count; row++) {
        const double self = table.now[row].self;
        if (self > holder->self.value || (self == holder->self.value && self > 0 &&
                                          items_compare(sums->plan->items, table.keys[row], holder->item) < 0))
            *holder = (struct holder){table.keys[row], costs_self(&table.now[row])};
    }
    holder->self.value /= side.part.metric->divisor;
    cost_table_free(&table);
    side_clear(&side);
    return ok;
}

bool sums_largest_holder(struct sums *sums, size_t moment, struct holder *holder, struct diag *diag)
{
    *holder = (struct holder){NO_ID, {0, EXACT}};
    const struct moments *moments = sums_timeline(sums, diag);
    if (!moments || moment >= moments->count || !moments->items[moment].has_stacks)
        return moments != NULL;
    if (!sums->holders)
        sums->holders = memory_zeroed(moments->count, sizeof *sums->holders);
    if (!sums->holders)
        return diag_out_of_memory(diag);
    /* One that is worked out has a cost. */
    if (sums->holders[moment].self.value == 0) {
        if (!find_holder(sums, moments->items[moment].snapshot, holder, diag))
            return false;
        sums->holders[moment] = *holder;
    }
    *holder = sums->holders[moment];
    return true;
}
