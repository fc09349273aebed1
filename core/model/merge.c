/* Adding one profile's content to a builder: every id is translated, in the order in which ids refer to each other. */
#include "core/model/builder_state.h"

enum id_kind { STRINGS, FUNCTIONS, SITES, NODES, ARCS, COLUMNS, THREADS, SNAPSHOTS, COUNTERS, ID_KIND_COUNT };

struct merging {
    struct builder *into;
    const struct profile *part;
    const char *run_name;
    uint32_t *new_id[ID_KIND_COUNT];
    thread_id unnamed_thread; /* where the figures of no thread go */
    struct id_map key_lists;  /* (kind, the part's key list) -> the builder's */
    id_vector keys;
    bool has_twins; /* two ids of the part have become one, so its key lists would repeat an id */
    struct text name;
};

static uint32_t translate(const struct merging *self, enum id_kind kind, uint32_t id)
{
    return id == NO_ID ? NO_ID : self->new_id[kind][id];
}

static string_id string(const struct merging *self, string_id id)
{
    return self->new_id[STRINGS][id];
}

static struct scope translate_scope(const struct merging *self, thread_id thread, snapshot_id snapshot)
{
    return (struct scope){thread == NO_ID || !self->part->has_threads ? self->unnamed_thread
                                                                      : self->new_id[THREADS][thread],
                          translate(self, SNAPSHOTS, snapshot)};
}

static void merge_strings(struct merging *self)
{
    struct strings *strings = &self->into->profile.strings;
    for (string_id id = 0; id < strings_count(&self->part->strings) && builder_ok(self->into); id++)
        self->new_id[STRINGS][id] = builder_checked(self->into, strings_intern(strings, profile_slice(self->part, id)));
}

static void merge_stacks(struct merging *self)
{
    const struct profile *part = self->part;
    for (size_t id = 0; id < part->functions.count; id++) {
        struct function function = part->functions.items[id];
        function.name = string(self, function.name);
        function.module = string(self, function.module);
        function.file = string(self, function.file);
        function.type = string(self, function.type);
        self->new_id[FUNCTIONS][id] = builder_intern_function(self->into, &function);
    }
    for (size_t id = 0; id < part->sites.count; id++) {
        struct site site = part->sites.items[id];
        site.function = translate(self, FUNCTIONS, site.function);
        site.module = string(self, site.module);
        site.file = string(self, site.file);
        self->new_id[SITES][id] = builder_intern_site(self->into, &site);
    }
    self->new_id[NODES][ROOT_NODE] = ROOT_NODE;
    for (size_t id = ROOT_NODE + 1; id < part->nodes.count; id++) {
        const struct node node = part->nodes.items[id];
        self->new_id[NODES][id] =
            builder_node(self->into, self->new_id[NODES][node.parent], self->new_id[SITES][node.site]);
    }
    for (size_t id = 0; id < part->arcs.count; id++) {
        const struct arc arc = part->arcs.items[id];
        self->new_id[ARCS][id] =
            builder_arc(self->into, self->new_id[SITES][arc.caller], self->new_id[FUNCTIONS][arc.callee]);
    }
}

static void merge_metrics(struct merging *self)
{
    const struct profile *part = self->part;
    for (column_id id = 0; id < part->columns.count; id++) {
        const struct column column = {string(self, part->columns.items[id].name), part->columns.items[id].divisor};
        self->new_id[COLUMNS][id] = id <= COLUMN_CHILD_CALLS ? id : builder_intern_column(self->into, column);
    }
    for (size_t id = 0; id < part->metrics.count; id++) {
        struct metric metric = part->metrics.items[id];
        metric.name = string(self, metric.name);
        metric.description = string(self, metric.description);
        metric.companion = string(self, metric.companion);
        struct metric *merged = builder_intern_metric(self->into, &metric);
        for (size_t i = 0; i < metric.terms.count; i++)
            builder_add_term(self->into, merged, self->new_id[COLUMNS][metric.terms.items[i].column]);
    }
}

/* In a separate run, "RUN:name"; or "RUN" alone. */
static struct slice name_in_run(struct merging *self, string_id name, bool is_alone)
{
    if (!self->run_name)
        return profile_slice(self->part, name);
    text_truncate(&self->name, 0);
    text_format(&self->name, "%s%s%s", self->run_name, is_alone ? "" : ":",
                is_alone ? "" : profile_string(self->part, name));
    diag_allocated(self->into->diag, !self->name.failed);
    return text_slice(&self->name);
}

static void merge_threads(struct merging *self)
{
    const struct profile *part = self->part;
    struct profile *profile = &self->into->profile;
    const uint32_t first_pair = (uint32_t)profile->thread_pairs.count;
    if (!diag_allocated(self->into->diag, vector_reserve(&profile->thread_pairs, part->thread_pairs.count)))
        return;
    for (size_t i = 0; i < part->thread_pairs.count; i++) {
        const struct pair pair = part->thread_pairs.items[i];
        profile->thread_pairs.items[profile->thread_pairs.count++] =
            (struct pair){string(self, pair.key), string(self, pair.value)};
    }
    for (size_t i = 0; part->has_threads && i < part->threads.count; i++) {
        const struct thread *thread = &part->threads.items[i];
        const string_id id = self->run_name
                                 ? builder_string(self->into, name_in_run(self, thread->id, part->threads.count == 1))
                                 : string(self, thread->id);
        self->new_id[THREADS][i] = builder_intern_thread(self->into, id, string(self, thread->name));
        struct thread *merged = builder_ok(self->into) ? &profile->threads.items[self->new_id[THREADS][i]] : NULL;
        if (merged && merged->shared_metadata.count == 0) {
            merged->shared_metadata =
                (struct pair_range){first_pair + thread->shared_metadata.first, thread->shared_metadata.count};
            merged->own_metadata =
                (struct pair_range){first_pair + thread->own_metadata.first, thread->own_metadata.count};
        }
    }
    if (self->run_name && part->threads.count <= 1)
        self->unnamed_thread = builder_thread(self->into, slice_of(self->run_name), SLICE(""));
}

static void merge_snapshots(struct merging *self)
{
    for (size_t id = 0; id < self->part->snapshots.count; id++) {
        struct snapshot snapshot = self->part->snapshots.items[id];
        snapshot.label = string(self, snapshot.label);
        self->new_id[SNAPSHOTS][id] =
            self->run_name || !self->part->has_snapshots ? NO_ID : builder_snapshot(self->into, &snapshot);
    }
    self->into->profile.renumbers_snapshots |= self->part->renumbers_snapshots;
}

/* The builder's key list for a series of the part. Threads mostly share theirs, so each is translated once. */
static uint32_t translate_key_list(struct merging *self, const struct series *series, const uint32_t *new_id,
                                   uint32_t kind)
{
    uint32_t list = id_map_get(&self->key_lists, id_pair(kind, series->key_list));
    if (list != NO_ID || !diag_allocated(self->into->diag, vector_extend(&self->keys, series->count, 0)))
        return list;
    const uint32_t *keys = profile_series_keys(self->part, series);
    for (size_t i = 0; i < series->count; i++)
        self->keys.items[i] = new_id[keys[i]];
    list = strings_intern(&self->into->profile.key_lists,
                          (struct slice){(const char *)self->keys.items, series->count * sizeof *keys});
    diag_allocated(self->into->diag,
                   list != NO_ID && id_map_put(&self->key_lists, id_pair(kind, series->key_list), list));
    return list;
}

static void merge_one_series(struct merging *self, const struct series *series)
{
    static const enum id_kind kind_of_fact[FACT_COUNT] = {
        [FACT_STACK] = NODES,     [FACT_SELF] = FUNCTIONS,
        [FACT_TOTAL] = FUNCTIONS, [FACT_TOTAL_IS_ESTIMATE] = FUNCTIONS,
        [FACT_ARC] = ARCS,        [FACT_ARC_IS_ESTIMATE] = ARCS,
        [FACT_WHOLE] = NODES, /* its one id is 0, which like ROOT_NODE never changes */
        [FACT_ROUNDING] = NODES,
    };
    const enum id_kind kind = kind_of_fact[series->fact];
    const struct scope scope = translate_scope(self, series->thread, series->snapshot);
    const column_id column = self->new_id[COLUMNS][series->column];
    const uint32_t known = self->has_twins ? builder_series(self->into, scope, column, series->fact)
                                           : builder_find_series(self->into, scope, column, series->fact);
    if (known != NO_ID) {
        const uint32_t *keys = profile_series_keys(self->part, series);
        for (size_t i = 0; i < series->count; i++)
            builder_add_to(self->into, known, self->new_id[kind][keys[i]], series_value(series, i));
        return;
    }
    struct series moved = *series;
    moved.thread = scope.thread;
    moved.snapshot = scope.snapshot;
    moved.column = column;
    moved.key_list = translate_key_list(self, series, self->new_id[kind], kind);
    builder_add_packed(self->into, &moved);
}

/* A total that freezing only added up must be added up anew. */
static bool is_derived(const struct profile *part, const struct series *series)
{
    return part->is_frozen && series->fact == FACT_WHOLE &&
           !series_range_find(profile_series(part, series->snapshot, series->column, FACT_ROUNDING), series->thread);
}

static bool repeats_an_id(const struct merging *self, enum id_kind kind, size_t count)
{
    VECTOR(uint8_t) is_taken = {0};
    bool repeats = false;
    for (size_t i = 0; i < count && !repeats && builder_ok(self->into); i++) {
        const uint32_t id = self->new_id[kind][i];
        if (diag_allocated(self->into->diag, vector_extend(&is_taken, (size_t)id + 1, 0)))
            repeats = is_taken.items[id]++;
    }
    vector_free(&is_taken);
    return repeats;
}

static void merge_series(struct merging *self)
{
    /* Only a saved profile can have twins, as when --remap gave two files one path. */
    const struct profile *part = self->part;
    self->has_twins = part->is_frozen &&
                      (repeats_an_id(self, FUNCTIONS, part->functions.count) ||
                       repeats_an_id(self, NODES, part->nodes.count) || repeats_an_id(self, ARCS, part->arcs.count));
    for (size_t i = 0; i < self->part->series.count && builder_ok(self->into); i++) {
        if (self->part->series.items[i].count && !is_derived(self->part, &self->part->series.items[i]))
            merge_one_series(self, &self->part->series.items[i]);
    }
}

/* Brings a tally to the scale that its counter has in the builder. */
static void add_rescaled_tally(struct builder *builder, struct tally tally, double factor)
{
    const double_vector observations = tally.observations;
    tally.observations = (double_vector){0};
    if (!diag_allocated(builder->diag, vector_reserve(&tally.observations, observations.count)))
        return;
    for (size_t i = 0; i < observations.count; i++)
        tally.observations.items[tally.observations.count++] = observations.items[i] * factor;
    tally.min *= factor;
    tally.max *= factor;
    tally.sum *= factor;
    tally.sum_of_squares *= factor * factor;
    builder_add_tally(builder, &tally);
    vector_free(&tally.observations);
}

static void merge_counters(struct merging *self)
{
    const struct profile *part = self->part;
    for (size_t id = 0; id < part->counters.count; id++) {
        const struct counter *counter = &part->counters.items[id];
        self->new_id[COUNTERS][id] =
            builder_counter(self->into, profile_slice(part, counter->name), counter->unit, counter->divisor);
    }
    for (size_t i = 0; i < part->tallies.count && builder_ok(self->into); i++) {
        struct tally tally = part->tallies.items[i];
        const double divisor = part->counters.items[tally.counter].divisor;
        const struct scope scope = translate_scope(self, tally.thread, tally.snapshot);
        tally.counter = self->new_id[COUNTERS][tally.counter];
        tally.thread = scope.thread;
        tally.snapshot = scope.snapshot;
        add_rescaled_tally(self->into, tally, self->into->profile.counters.items[tally.counter].divisor / divisor);
    }
}

static void merge_timelines(struct merging *self)
{
    for (size_t i = 0; i < self->part->timelines.count; i++) {
        const struct timeline *timeline = &self->part->timelines.items[i];
        const uint32_t id = builder_timeline(self->into, name_in_run(self, timeline->name, false), timeline->unit);
        for (size_t point = 0; point < timeline->points.count; point++)
            builder_point(self->into, id, timeline->points.items[point].time, timeline->points.items[point].value);
    }
}

static void fill_if_empty(const struct merging *self, string_id *field, string_id from_part)
{
    if (*field == EMPTY_STRING)
        *field = string(self, from_part);
}

static void merge_words(struct merging *self)
{
    const struct profile *part = self->part;
    struct profile *profile = &self->into->profile;
    for (size_t i = 0; i < part->metadata.count; i++) {
        const struct pair pair = part->metadata.items[i];
        builder_intern_metadata(self->into, (struct pair){string(self, pair.key), string(self, pair.value)});
    }
    fill_if_empty(self, &profile->title, part->title);
    fill_if_empty(self, &profile->format, part->format);
    fill_if_empty(self, &profile->time_unit, part->time_unit);
    fill_if_empty(self, &profile->default_group_by, part->default_group_by);
    for (size_t topic = 0; topic < ADVICE_COUNT; topic++)
        fill_if_empty(self, &profile->advice[topic], part->advice[topic]);
}

void builder_add_profile(struct builder *builder, const struct profile *part, const char *run_name)
{
    static void (*const steps[])(struct merging *) = {merge_strings,  merge_stacks,    merge_metrics,
                                                      merge_threads,  merge_snapshots, merge_series,
                                                      merge_counters, merge_timelines, merge_words};
    const size_t counts[ID_KIND_COUNT] = {
        [STRINGS] = strings_count(&part->strings),
        [FUNCTIONS] = part->functions.count,
        [SITES] = part->sites.count,
        [NODES] = part->nodes.count,
        [ARCS] = part->arcs.count,
        [COLUMNS] = part->columns.count,
        [THREADS] = part->threads.count,
        [SNAPSHOTS] = part->snapshots.count,
        [COUNTERS] = part->counters.count,
    };
    struct merging self = {.into = builder, .part = part, .run_name = run_name, .unnamed_thread = NO_ID};
    for (size_t kind = 0; kind < ID_KIND_COUNT; kind++) {
        self.new_id[kind] = memory_alloc(counts[kind], sizeof(uint32_t));
        diag_allocated(builder->diag, self.new_id[kind] != NULL);
    }
    for (size_t i = 0; i < COUNT_OF(steps) && diag_step(builder->diag, 0); i++)
        steps[i](&self);
    for (size_t kind = 0; kind < ID_KIND_COUNT; kind++)
        memory_free(self.new_id[kind]);
    id_map_free(&self.key_lists);
    vector_free(&self.keys);
    text_free(&self.name);
}

static bool is_empty(const struct profile *profile)
{
    return strings_count(&profile->strings) == 1 && profile->columns.count == COLUMN_CHILD_CALLS + 1 &&
           profile->series.count + profile->snapshots.count + profile->threads.count + profile->counters.count +
                   profile->timelines.count + profile->metadata.count + profile->renumbers_snapshots ==
               0;
}

void builder_merge(struct builder *builder, struct builder *part, const char *run_name)
{
    if (!part)
        return;
    part->diag = builder->diag;
    if (!run_name && is_empty(&builder->profile)) {
        const struct builder empty = *builder;
        *builder = *part;
        *part = empty;
    } else {
        builder_pack_all(part);
        builder_add_profile(builder, &part->profile, run_name);
    }
    builder_free(part);
}

/* Whether `builder` has costs for the thread and column of another profile's series. */
static bool has_costs_like(const struct builder *builder, const struct profile *other, const struct series *series)
{
    const struct profile *profile = &builder->profile;
    struct scope scope = WHOLE_RUN;
    if (series->thread != NO_ID) {
        const string_id id =
            strings_find(&profile->strings, profile_slice(other, other->threads.items[series->thread].id));
        scope.thread = id_map_get(&builder->thread_ids, id);
        if (scope.thread == NO_ID)
            return false;
    }
    if (series->column == COLUMN_CALLS)
        return builder_find_series(builder, scope, COLUMN_CALLS, series->fact) != NO_ID;
    const struct slice name = profile_slice(other, other->columns.items[series->column].name);
    for (column_id column = COLUMN_CHILD_CALLS + 1; column < profile->columns.count; column++) {
        if (slice_equal(profile_slice(profile, profile->columns.items[column].name), name) &&
            (builder_find_series(builder, scope, column, FACT_SELF) != NO_ID ||
             builder_find_series(builder, scope, column, FACT_STACK) != NO_ID))
            return true;
    }
    return false;
}

bool builder_overlaps(const struct builder *builder, const struct builder *other)
{
    for (size_t i = 0; i < other->profile.series.count; i++) {
        const struct series *series = &other->profile.series.items[i];
        if (series->fact <= FACT_SELF && has_costs_like(builder, &other->profile, series))
            return true;
    }
    return false;
}
