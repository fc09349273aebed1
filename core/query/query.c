/* A query: what its profiles have, and its tables of items. */
#include "core/query/engine/engine.h"
#include "core/query/engine/known_names.h"

static const char *const grouping_names[] = {
    [GROUP_FUNCTION] = "function", [GROUP_LINE] = "line",   [GROUP_FILE] = "file",       [GROUP_MODULE] = "module",
    [GROUP_TYPE] = "type",         [GROUP_LABEL] = "label", [GROUP_ADDRESS] = "address",
};

struct query *query_new(const struct profile *profile, const struct profile *baseline, struct remaps remaps,
                        struct diag *diag)
{
    struct query *query = memory_zeroed(1, sizeof *query);
    if (!diag_allocated(diag, query != NULL))
        return NULL;
    query->catalog.profiles[RUN_NOW] = profile;
    query->catalog.profiles[RUN_BASE] = baseline;
    if (catalog_fill(&query->catalog, remaps, diag))
        return query;
    query_free(query);
    return NULL;
}

void query_free(struct query *query)
{
    if (!query)
        return;
    while (query->recent.count)
        sums_release(query->recent.items[--query->recent.count]);
    for (size_t i = 0; i < query->tables.count; i++)
        items_free(query->tables.items[i]);
    for (size_t run = 0; run < RUN_COUNT; run++)
        vector_free(&query->tallies[run].by_thread);
    vector_free(&query->recent);
    vector_free(&query->plans);
    vector_free(&query->tables);
    strings_free(&query->grouping_choices);
    scratchpad_free(&query->scratchpad);
    catalog_free(&query->catalog);
    memory_free(query);
}

static struct features find_features(const struct profile *profile)
{
    struct features features = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        features.has_lines |= function->line != 0;
        features.has_files |= function->file != EMPTY_STRING;
        features.has_modules |= function->module != EMPTY_STRING;
        features.has_types |= function->type != EMPTY_STRING;
    }
    for (size_t i = 0; i < profile->sites.count; i++) {
        const struct site *site = &profile->sites.items[i];
        if (site_is_label(site)) {
            features.has_labels = true;
            continue;
        }
        features.has_lines |= site->line != 0;
        features.has_files |= site->file != EMPTY_STRING;
        features.has_modules |= site->module != EMPTY_STRING;
        features.has_addresses |= site->has_address;
    }
    return features;
}

const struct features *query_run_features(struct query *query, enum run run)
{
    if (!query->knows_features[run])
        query->features[run] = find_features(query->catalog.profiles[run]);
    query->knows_features[run] = true;
    return &query->features[run];
}

const struct features *query_features(struct query *query)
{
    return query_run_features(query, RUN_NOW);
}

static bool add_label_choices(struct strings *choices, const struct profile *profile)
{
    struct text name = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->sites.count; i++) {
        if (!site_is_label(&profile->sites.items[i]))
            continue;
        text_truncate(&name, 0);
        text_append(&name, SLICE("label:"));
        text_append(&name, profile_slice(profile, profile->sites.items[i].label_key));
        ok = !name.failed && strings_intern(choices, text_slice(&name)) != NO_ID;
    }
    text_free(&name);
    return ok;
}

static bool list_grouping_choices(struct query *query, struct diag *diag)
{
    struct strings *choices = &query->grouping_choices;
    if (strings_count(choices))
        return true;
    const struct features *features = query_features(query);
    const bool offered[] = {[GROUP_FUNCTION] = true,
                            [GROUP_LINE] = features->has_lines,
                            [GROUP_FILE] = features->has_files,
                            [GROUP_MODULE] = features->has_modules,
                            [GROUP_TYPE] = features->has_types};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(offered); i++)
        ok = !offered[i] || strings_intern(choices, slice_of(grouping_names[i])) != NO_ID;
    if (ok && (!features->has_labels || add_label_choices(choices, query->catalog.profiles[RUN_NOW])))
        return true;
    strings_free(choices);
    return diag_out_of_memory(diag);
}

const char *query_grouping_choice(struct query *query, size_t index, struct diag *diag)
{
    if (!list_grouping_choices(query, diag) || index >= strings_count(&query->grouping_choices))
        return NULL;
    return strings_get(&query->grouping_choices, (uint32_t)index).data;
}

static struct items *table_of(struct query *query, enum grouping grouping, struct slice name, struct diag *diag)
{
    for (size_t i = 0; i < query->tables.count; i++)
        if (slice_equal(text_slice(&query->tables.items[i]->name), name))
            return query->tables.items[i];
    if (!diag_allocated(diag, vector_reserve(&query->tables, 1)))
        return NULL;
    struct items *items = items_new(&query->catalog, grouping, name, diag);
    if (items)
        query->tables.items[query->tables.count++] = items;
    return items;
}

struct items *query_items(struct query *query, enum grouping grouping, struct diag *diag)
{
    return table_of(query, grouping, slice_of(grouping_names[grouping]), diag);
}

struct items *query_items_called(struct query *query, struct slice name, struct diag *diag)
{
    const struct profile *profile = query->catalog.profiles[RUN_NOW];
    const bool is_default = !name.length;
    if (is_default)
        name = profile_slice(profile, profile->default_group_by);
    for (enum grouping grouping = GROUP_FUNCTION; grouping <= GROUP_ADDRESS; grouping++)
        if (grouping != GROUP_LABEL && (!name.length || slice_is(name, grouping_names[grouping])))
            return query_items(query, grouping, diag);
    if (!list_grouping_choices(query, diag))
        return NULL;
    struct known_names choices = {0};
    for (uint32_t i = 0; i < strings_count(&query->grouping_choices); i++) {
        const struct slice choice = strings_get(&query->grouping_choices, i);
        struct slice key = choice;
        if (slice_take(&key, "label:") && (slice_equal(name, choice) || slice_equal(name, key)))
            return table_of(query, GROUP_LABEL, choice, diag);
    }
    if (is_default)
        return query_items(query, GROUP_FUNCTION, diag);
    for (uint32_t i = 0; i < strings_count(&query->grouping_choices); i++)
        known_names_add(&choices, strings_get(&query->grouping_choices, i));
    known_names_refuse(&choices, "grouping", name, diag);
    return NULL;
}
