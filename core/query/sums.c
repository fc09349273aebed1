/* From a selection to its sums, and the cache of recent ones. */
#include "core/base/compare.h"
#include "core/query/engine/call_graph.h"
#include "core/query/engine/engine.h"

enum { MOST_RECENT_SUMS = 12, RECENT_SUMS_BYTES = 96 << 20 };

static bool is_given(const char *text)
{
    return text && *text;
}

static void free_sums(struct sums *sums)
{
    for (size_t i = 0; i < MAX_SIDES; i++) {
        side_clear(&sums->sides[i]);
        vector_free(&sums->threads[i]);
    }
    for (size_t i = 0; i < COUNT_OF(sums->trees); i++)
        tree_free(sums->trees[i]);
    slots_give_back(&sums->query->scratchpad, &sums->flat_rows, sums->flat.keys, sums->flat.count);
    cost_table_free(&sums->flat);
    cost_table_free(&sums->addresses);
    memory_free(sums->spread);
    memory_free(sums->moments ? sums->moments->items : NULL);
    memory_free(sums->moments);
    memory_free(sums->holders);
    memory_free(sums->counters ? sums->counters->rows : NULL);
    memory_free(sums->counters);
    plan_release(sums->plan);
    text_free(&sums->key);
    memory_free(sums);
}

void sums_release(struct sums *sums)
{
    while (sums && --sums->references == 0) {
        struct sums *parent = sums->parent;
        free_sums(sums);
        sums = parent;
    }
}

/* Resolving a selection */

/* The metric of that name; or else one of the same unit, where the two profilers just name things differently. */
static const struct metric *find_baseline_metric(const struct part *now, const struct profile *baseline,
                                                 struct diag *diag)
{
    const struct profile *profile = now->profile;
    const struct slice name = profile_slice(profile, now->metric->name);
    const struct metric *usual = &baseline->metrics.items[baseline->default_metric];
    const struct metric *alike = usual->unit == now->metric->unit ? usual : NULL;
    const bool is_same_format =
        slice_equal(profile_slice(profile, profile->format), profile_slice(baseline, baseline->format));
    for (size_t i = 0; i < baseline->metrics.count; i++) {
        const struct metric *metric = &baseline->metrics.items[i];
        if (metric->unit != now->metric->unit)
            continue;
        if (slice_equal(profile_slice(baseline, metric->name), name))
            return metric;
        /* One count says nothing about another, unless each is what its profiler is there to measure. */
        if (!alike && !is_same_format && metric->unit != UNIT_COUNT)
            alike = metric;
    }
    const bool is_usual = now->metric == &profile->metrics.items[profile->default_metric];
    if (alike && (is_usual || (!is_same_format && alike->unit != UNIT_COUNT))) {
        diag_warn(diag, NOWHERE, "the baseline has no metric '%.*s', so its '%.*s' is compared", SLICE_SHOWN(name),
                  SLICE_SHOWN(profile_slice(baseline, alike->name)));
        return alike;
    }
    struct text names = {0};
    for (size_t i = 0; i < baseline->metrics.count; i++)
        text_format(&names, "%s%s (%s)", i ? ", " : "", profile_string(baseline, baseline->metrics.items[i].name),
                    unit_name(baseline->metrics.items[i].unit));
    diag_usage(diag, "cannot compare %.*s (%s) with a baseline that has only %s", SLICE_SHOWN(name),
               unit_name(now->metric->unit), text_string(&names));
    text_free(&names);
    return NULL;
}

static bool check_lenses_apply(const struct side *side, struct diag *diag)
{
    const struct plan *plan = side->plan;
    const struct profile *profile = side->part.profile;
    const char *lens = plan->zoom.count ? "zoom" : NULL;
    for (size_t i = 0; i < plan->lens_count; i++)
        if (plan->lenses[i].kind != LENS_ONLY)
            lens = lens_kind_name(plan->lenses[i].kind);
    if (!lens || side->part.metric->detail != DETAIL_FLAT)
        return true;
    struct text advice = {0};
    struct slice line = {0};
    for (struct slice rest = profile_slice(profile, profile->advice[ADVICE_STACKS]); slice_take_line(&rest, &line);) {
        text_append_string(&advice, advice.length ? " " : ". ");
        text_append(&advice, slice_trim(line));
    }
    diag_usage(diag, "cannot %s: for %s, %s has only a flat table, which does not say who called whom%s", lens,
               profile_string(profile, side->part.metric->name),
               side->run == RUN_BASE ? "the baseline" : "this profile", text_string(&advice));
    text_free(&advice);
    return false;
}

static bool add_side(struct sums *sums, enum run run, const struct metric *metric, const char *threads,
                     const char *snapshot, struct diag *diag)
{
    const struct profile *profile = sums->query->catalog.profiles[run];
    id_vector *chosen = &sums->threads[sums->side_count];
    struct side *side = &sums->sides[sums->side_count++];
    *side = (struct side){.part = {.profile = profile, .metric = metric},
                          .plan = sums->plan,
                          .scratchpad = &sums->query->scratchpad,
                          .run = run,
                          .keying = items_keying(sums->plan->items, run)};
    if (!selection_find_snapshot(profile, snapshot, &side->part.snapshot, diag) ||
        !selection_find_threads(profile, threads, chosen, diag) || !check_lenses_apply(side, diag))
        return false;
    *side = side_for_threads(side, chosen->items, chosen->count);
    return side_measure(side, diag);
}

static void blame_baseline(struct diag *diag)
{
    if (diag->failure != FAILURE_USAGE)
        return;
    char cause[DIAG_ERROR_SIZE];
    memcpy(cause, diag->error, sizeof cause);
    diag_clear_error(diag);
    diag_usage(diag, "in the baseline: %s", cause);
}

static bool add_baseline(struct sums *sums, const struct selection *selection, struct diag *diag)
{
    const struct profile *baseline = sums->query->catalog.profiles[RUN_BASE];
    if (!baseline && !sums->names_baseline_threads && !sums->names_baseline_snapshot)
        return true;
    const struct part *now = &sums->sides[SIDE_NOW].part;
    const struct metric *metric = baseline ? find_baseline_metric(now, baseline, diag) : now->metric;
    const char *threads = sums->names_baseline_threads ? selection->baseline_threads : selection->threads;
    const char *snapshot = !baseline || slice_is(slice_of(selection->snapshot), "last") ? selection->snapshot : NULL;
    if (sums->names_baseline_snapshot)
        snapshot = selection->baseline_snapshot;
    if (!metric)
        return false;
    if (!add_side(sums, baseline ? RUN_BASE : RUN_NOW, metric, threads, snapshot, diag))
        blame_baseline(diag);
    return diag_ok(diag);
}

static bool resolve(struct sums *sums, const struct selection *selection, struct diag *diag)
{
    const struct profile *profile = sums->query->catalog.profiles[RUN_NOW];
    uint32_t metric = 0;
    sums->names_snapshot = is_given(selection->snapshot);
    sums->names_baseline_threads = is_given(selection->baseline_threads);
    sums->names_baseline_snapshot = is_given(selection->baseline_snapshot);
    if (!selection_find_metric(profile, selection->metric, &metric, diag))
        return false;
    sums->plan = plan_acquire(sums->query, selection, diag);
    return sums->plan &&
           add_side(sums, RUN_NOW, &profile->metrics.items[metric], selection->threads, selection->snapshot, diag) &&
           add_baseline(sums, selection, diag);
}

/* The cache */

static void append_key(const struct selection *selection, struct text *key)
{
    const char *const fields[] = {selection->metric, selection->threads, selection->snapshot,
                                  selection->baseline_threads, selection->baseline_snapshot};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        text_append(key, slice_of(fields[i]));
        text_append_byte(key, '\0');
    }
    plan_append_key(selection, key);
}

static size_t sums_memory(const struct sums *sums)
{
    size_t bytes = (sums->flat.capacity + sums->addresses.capacity) * sums->side_count * sizeof(struct costs);
    bytes += sums->spread ? sums->flat.count * sizeof *sums->spread : 0;
    bytes += sums->flat_rows.count * sizeof *sums->flat_rows.of;
    for (size_t i = 0; i < sums->side_count; i++) {
        bytes += side_memory(&sums->sides[i]);
        if (plan_has_lenses(sums->plan))
            bytes += sums->sides[i].part.profile->nodes.count * (sizeof(node_id) + 1);
    }
    for (size_t i = 0; i < COUNT_OF(sums->trees); i++)
        bytes += tree_memory(sums->trees[i]);
    return bytes;
}

static struct sums *take_recent(struct query *query, size_t index)
{
    struct sums **place = &query->recent.items[index], *taken = *place;
    memmove((void *)place, (void *)(place + 1), (--query->recent.count - index) * sizeof *place);
    return taken;
}

/* The latest stays whatever its size: going back to it is the commonest step. */
static void forget_old_sums(struct query *query)
{
    size_t kept = 0, bytes = 0;
    for (; kept < query->recent.count && kept < MOST_RECENT_SUMS; kept++) {
        bytes += sums_memory(query->recent.items[query->recent.count - 1 - kept]);
        if (kept && bytes > RECENT_SUMS_BYTES)
            break;
    }
    while (query->recent.count > kept)
        sums_release(take_recent(query, 0));
}

static struct sums *new_sums(struct query *query, struct diag *diag)
{
    struct sums *sums = memory_zeroed(1, sizeof *sums);
    if (!diag_allocated(diag, sums != NULL))
        return NULL;
    sums->query = query;
    sums->references = 1;
    return sums;
}

static struct sums *remember(struct query *query, struct sums *sums)
{
    query->recent.items[query->recent.count++] = sums;
    sums->references++;
    return sums;
}

struct sums *query_select(struct query *query, const struct selection *selection, struct diag *diag)
{
    struct sums *sums = new_sums(query, diag);
    if (!sums)
        return NULL;
    append_key(selection, &sums->key);
    const bool ok = diag_allocated(diag, !sums->key.failed && vector_reserve(&query->recent, 1));
    for (size_t i = 0; ok && i < query->recent.count; i++)
        if (slice_equal(text_slice(&query->recent.items[i]->key), text_slice(&sums->key))) {
            sums_release(sums);
            return remember(query, take_recent(query, i));
        }
    forget_old_sums(query);
    if (ok && resolve(sums, selection, diag))
        return remember(query, sums);
    sums_release(sums);
    return NULL;
}

/* Parts of sums */

static struct sums *new_child(struct sums *parent, struct diag *diag)
{
    struct sums *child = new_sums(parent->query, diag);
    if (!child)
        return NULL;
    child->parent = parent;
    parent->references++;
    child->plan = parent->plan;
    child->plan->references++;
    child->side_count = parent->side_count;
    child->names_snapshot = parent->names_snapshot;
    child->names_baseline_threads = parent->names_baseline_threads;
    child->names_baseline_snapshot = parent->names_baseline_snapshot;
    return child;
}

struct sums *sums_of_thread(struct sums *sums, thread_id thread, struct diag *diag)
{
    struct sums *child = new_child(sums, diag);
    if (!child)
        return NULL;
    const struct profile *profile = sums->sides[SIDE_NOW].part.profile;
    for (size_t i = 0; i < sums->side_count; i++) {
        const struct side *side = &sums->sides[i];
        thread_id *only = &child->only_thread[i];
        *only = side->run == RUN_NOW ? thread : matching_thread(side->part.profile, profile, thread);
        child->sides[i] = i == SIDE_BASE && sums->names_baseline_threads
                              ? side_for_threads(side, side->part.threads, side->part.thread_count)
                              : side_for_threads(side, only, *only != NO_ID);
    }
    for (size_t i = 0; i < child->side_count; i++)
        if (!side_measure(&child->sides[i], diag)) {
            sums_release(child);
            return NULL;
        }
    return child;
}

thread_id matching_thread(const struct profile *other, const struct profile *profile, thread_id thread)
{
    if (other->threads.count == 1 && profile->threads.count == 1)
        return 0;
    return thread_with_id(other, profile_slice(profile, profile->threads.items[thread].id));
}

/* What sums are of */

const struct part *sums_part(const struct sums *sums)
{
    return &sums->sides[SIDE_NOW].part;
}

const struct part *sums_baseline_part(const struct sums *sums)
{
    return sums->side_count == MAX_SIDES ? &sums->sides[SIDE_BASE].part : NULL;
}

struct items *sums_items(const struct sums *sums)
{
    return sums->plan->items;
}

static size_t part_thread_position(const struct part *part, thread_id thread)
{
    struct bisection search = {.high = part->thread_count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, part->threads[search.middle] < thread);
    return search.low;
}

bool part_has_thread(const struct part *part, thread_id thread)
{
    if (part->has_all_threads)
        return true;
    const size_t position = part_thread_position(part, thread);
    return position < part->thread_count && part->threads[position] == thread;
}

const char *sums_why_no_calls(const struct sums *sums)
{
    const struct side *side = &sums->sides[SIDE_NOW];
    if (side->part.metric->detail == DETAIL_FLAT)
        return "This profile is a flat table, which does not say who called whom.";
    if (!side_has_stacks(side) && !side_has_item_arcs(side))
        return "This profile has calls between functions, not between lines: group by function.";
    return NULL;
}
