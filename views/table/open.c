/* A table's life: selecting, asking the view for its entries, and closing. */
#include "views/table/phrases.h"

static uint32_t features_of(const struct table *table)
{
    const struct features *features = query_features(table->query);
    const enum grouping grouping = items_grouping(table->items);
    const bool is_code = grouping == GROUP_FUNCTION || grouping == GROUP_LINE;
    return (table->part->has_calls ? HAS_CALLS : 0) | (table->part->has_child_calls ? HAS_CHILD_CALLS : 0) |
           (features->has_modules && is_code ? HAS_MODULES : 0) |
           (features->has_files && grouping == GROUP_FUNCTION ? HAS_FILES : 0) | (features->has_types ? HAS_TYPES : 0);
}

static void take_sums(struct table *table, struct sums *sums)
{
    if (table->sums != table->selected)
        sums_release(table->sums);
    table->sums = sums;
    table->part = sums_part(sums);
    table->base = sums_baseline_part(sums);
    table->items = sums_items(sums);
    table->bar_scale = table->part->whole.value;
}

/* The screen has the reason in place of rows. An export gives what little there is, with a warning. */
static bool stays_empty(const struct table *table)
{
    return table->why_no_data && table->use == TABLE_TO_BROWSE;
}

static bool open_entries(struct table *table, struct diag *diag)
{
    table->data = memory_zeroed(1, table->methods->data_size);
    return diag_allocated(diag, table->data) && (stays_empty(table) || table->methods->open(table, diag));
}

static void close_entries(struct table *table)
{
    if (table->data && table->methods->close)
        table->methods->close(table);
    memory_free(table->data);
    table->data = NULL;
    table->entry_count = 0;
    table->rows.count = 0;
}

static void free_table(struct table *table)
{
    close_entries(table);
    if (table->sums != table->selected)
        sums_release(table->sums);
    sums_release(table->selected);
    pattern_free(table->filter);
    pattern_free(table->search);
    vector_free(&table->subject);
    vector_free(&table->companions);
    vector_free(&table->columns);
    vector_free(&table->shown);
    vector_free(&table->sortable);
    vector_free(&table->rows);
    if (table->scratch) {
        diag_free(&table->scratch->notes);
        text_free(&table->scratch->cell);
        text_free(&table->scratch->remark);
        text_free(&table->scratch->name);
        vector_free(&table->scratch->widths);
        vector_free(&table->scratch->search_answers);
    }
    memory_free(table->scratch);
    arena_free(&table->arena);
    memory_free(table);
}

void table_close(struct table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->companions.count; i++) {
        free_table(table->companions.items[i].table);
        id_map_free(&table->companions.items[i].entries);
    }
    free_table(table);
}

/* A table that has its sums, and nothing else yet. */
static struct table *select_table(struct workspace *workspace, const struct view_state *state, enum table_use use,
                                  struct diag *diag)
{
    struct table *table = memory_zeroed(1, sizeof *table);
    if (!diag_allocated(diag, table))
        return NULL;
    *table = (struct table){.workspace = workspace, .state = *state, .methods = state->view->methods, .use = use};
    table->state.per_thread = state->per_thread && use == TABLE_TO_EXPORT && !table->methods->lists_threads;
    table->scratch = memory_zeroed(1, sizeof *table->scratch);
    if (!diag_allocated(diag, table->scratch) || !(table->query = workspace_query(workspace, state, diag)) ||
        !(table->selected = table->sums = workspace_select(workspace, state, diag))) {
        free_table(table);
        return NULL;
    }
    take_sums(table, table->selected);
    table->has = features_of(table);
    table->default_sort = table->methods->sort;
    return table;
}

static bool add_companion(struct table *table, struct slice metric, struct diag *diag)
{
    struct view_state state = table->state;
    state.metric = arena_copy(&table->arena, metric);
    *state_memory(&state) = (struct view_memory){0};
    if (!diag_allocated(diag, state.metric && vector_reserve(&table->companions, 1)))
        return false;
    struct table *other = select_table(table->workspace, &state, table->use, diag);
    if (!other)
        return false;
    for (size_t i = 0; i < table->companions.count; i++) {
        if (table->companions.items[i].table->part->metric == other->part->metric) {
            free_table(other);
            return true;
        }
    }
    table->companions.items[table->companions.count++] = (struct other_metric){.table = other};
    for (size_t i = 0; i < table->subject.count; i++)
        if (!diag_allocated(diag, vector_push(&other->subject, table->subject.items[i])))
            return false;
    return open_entries(other, diag) && table_build_columns(other, diag);
}

static bool add_companions(struct table *table, struct diag *diag)
{
    const struct profile *profile = table->part->profile;
    const struct metric *metric = table->part->metric;
    if (stays_empty(table) || (!table->methods->identity && !table->methods->counterpart))
        return true;
    if (!table->state.also && table->methods->shows_companion && metric->companion != EMPTY_STRING)
        return add_companion(table, profile_slice(profile, metric->name), diag) &&
               add_companion(table, profile_slice(profile, metric->companion), diag);
    for (struct slice rest = slice_of(table->state.also); rest.length;) {
        const struct slice name = slice_trim(slice_take_field(&rest, ','));
        if (name.length && !add_companion(table, name, diag))
            return false;
    }
    return true;
}

static bool arrange(struct table *table, struct diag *diag)
{
    if (stays_empty(table))
        return true;
    return table_match_companions(table, diag) &&
           (table->methods->arrange ? table->methods->arrange : table_arrange)(table, diag);
}

static void check_for_data(struct table *table)
{
    if (table->methods->why_no_data)
        table->why_no_data = table->methods->why_no_data(table->query, table->sums);
    if (!table->why_no_data || table->use != TABLE_TO_EXPORT)
        return;
    struct text *lines = &table->scratch->name, *why = &table->scratch->cell;
    table_describe_emptiness(table, lines);
    phrase_on_one_line(why, text_slice(lines));
    diag_warn(&table->scratch->notes, NOWHERE, "%s", text_string(why));
}

struct table *table_open(struct workspace *workspace, const struct view_state *state, enum table_use use,
                         struct diag *diag)
{
    struct table *table = select_table(workspace, state, use, diag);
    if (!table)
        return NULL;
    const char *filter = state_filter(state);
    check_for_data(table);
    if ((!filter || (table->filter = pattern_new(filter, NULL, diag))) && table_find_subject(table, diag) &&
        open_entries(table, diag) && add_companions(table, diag) && table_build_columns(table, diag) &&
        (table->state.per_thread || arrange(table, diag)) && table_check(table, diag))
        return table;
    table_close(table);
    return NULL;
}

size_t table_thread_count(const struct table *table)
{
    return table->state.per_thread ? sums_part(table->selected)->thread_count : 0;
}

static bool reopen_for_thread(struct table *table, thread_id thread, struct diag *diag)
{
    close_entries(table);
    struct sums *sums = sums_of_thread(table->selected, thread, diag);
    if (!sums)
        return false;
    take_sums(table, sums);
    return open_entries(table, diag);
}

bool table_take_thread(struct table *table, size_t index, struct diag *diag)
{
    const thread_id thread = sums_part(table->selected)->threads[index];
    for (size_t i = 0; i < table->companions.count; i++)
        if (!reopen_for_thread(table->companions.items[i].table, thread, diag))
            return false;
    return reopen_for_thread(table, thread, diag) && arrange(table, diag);
}

const struct view_state *table_state(const struct table *table)
{
    return &table->state;
}

static bool pass_on_failure(const struct table *table, struct diag *diag)
{
    struct table_scratch *scratch = table->scratch;
    struct text *const texts[] = {&scratch->cell, &scratch->remark, &scratch->name};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (!diag_allocated(&scratch->notes, !texts[i]->failed))
            text_free(texts[i]);
    if (diag_ok(&scratch->notes))
        return true;
    diag_set_error(diag, scratch->notes.failure, NOWHERE, "%s", scratch->notes.error);
    diag_clear_error(&scratch->notes);
    return false;
}

bool table_check(struct table *table, struct diag *diag)
{
    bool ok = pass_on_failure(table, diag);
    for (size_t i = 0; i < table->companions.count; i++)
        ok &= pass_on_failure(table->companions.items[i].table, diag);
    if (!ok)
        table_forget_measures(table);
    return diag_ok(diag);
}

bool table_offers_view(const struct table *table, const struct view *view)
{
    return !view->methods->why_no_data || !view->methods->why_no_data(table->query, table->selected);
}

static const struct diag *warning_source(const struct table *table, size_t index)
{
    const bool has_other_profile = table->base && table->base->profile != table->part->profile;
    const struct diag *const sources[] = {&table->part->profile->diag, &table->scratch->notes,
                                          workspace_warnings(table->workspace),
                                          has_other_profile ? &table->base->profile->diag : NULL, NULL};
    return sources[index];
}

size_t table_warning_count(const struct table *table)
{
    size_t count = 0;
    for (size_t i = 0; warning_source(table, i); i++)
        count += warning_source(table, i)->warnings.count;
    return count;
}

const struct warning *table_warning(const struct table *table, size_t index)
{
    for (size_t i = 0; warning_source(table, i); i++) {
        const struct diag *source = warning_source(table, i);
        if (index < source->warnings.count)
            return &source->warnings.items[index];
        index -= source->warnings.count;
    }
    return NULL;
}
