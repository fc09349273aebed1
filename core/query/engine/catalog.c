/* Remaps the paths of a profile and its baseline, and finds which are the same file in another folder. */
#include "core/query/engine/catalog.h"

struct path_mapper {
    struct catalog *catalog;
    struct remaps remaps;
    struct text rewritten;
    enum run run;
};

static bool map_path(struct path_mapper *mapper, string_id string)
{
    path_id *path = &mapper->catalog->path_of_string[mapper->run][string];
    if (string == EMPTY_STRING || *path)
        return true;
    struct slice text = profile_slice(mapper->catalog->profiles[mapper->run], string);
    text_truncate(&mapper->rewritten, 0);
    if (remap_path(mapper->remaps, text, &mapper->rewritten))
        text = text_slice(&mapper->rewritten);
    *path = strings_intern(&mapper->catalog->paths, text);
    return *path != NO_ID && !mapper->rewritten.failed;
}

static bool map_paths(struct catalog *catalog, enum run run, struct remaps remaps)
{
    const struct profile *profile = catalog->profiles[run];
    struct path_mapper mapper = {.catalog = catalog, .remaps = remaps, .run = run};
    catalog->path_of_string[run] = memory_zeroed(strings_count(&profile->strings), sizeof(path_id));
    bool ok = catalog->path_of_string[run] != NULL;
    for (size_t i = 0; ok && i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        ok = map_path(&mapper, function->module) && map_path(&mapper, function->file);
    }
    for (size_t i = 0; ok && i < profile->sites.count; i++) {
        const struct site *site = &profile->sites.items[i];
        ok = site_is_label(site) || (map_path(&mapper, site->module) && map_path(&mapper, site->file));
    }
    text_free(&mapper.rewritten);
    return ok;
}

/* The profile's paths are the first `own_count`. Each of the others may have a twin among them. */
struct twins {
    const struct catalog *catalog;
    uint32_t own_count;
    path_id *of_path;
    bool *is_taken; /* the baseline has this path of the profile's, or a twin of it */
};

static struct slice path_base_name(const struct catalog *catalog, path_id path)
{
    return slice_base_name(catalog_path_text(catalog, path));
}

static void pair_paths(struct twins *twins, path_id base, path_id now)
{
    if (base < twins->own_count || twins->of_path[base] || !now || twins->is_taken[now])
        return;
    twins->of_path[base] = now;
    twins->is_taken[now] = true;
}

/* A program may be renamed, but a source file keeps its name. */
static void pair_paths_of_matched_functions(struct twins *twins)
{
    const struct catalog *catalog = twins->catalog;
    const struct profile *baseline = catalog->profiles[RUN_BASE];
    for (function_id i = 0; i < baseline->functions.count; i++) {
        enum run run = RUN_NOW;
        const struct function *base = &baseline->functions.items[i];
        const struct function *now = catalog_function(catalog, catalog_item(catalog, RUN_BASE, i), &run);
        if (!now || run != RUN_NOW)
            continue;
        pair_paths(twins, catalog_path(catalog, RUN_BASE, base->module), catalog_path(catalog, RUN_NOW, now->module));
        const path_id base_file = catalog_path(catalog, RUN_BASE, base->file);
        const path_id now_file = catalog_path(catalog, RUN_NOW, now->file);
        if (slice_equal(path_base_name(catalog, base_file), path_base_name(catalog, now_file)))
            pair_paths(twins, base_file, now_file);
    }
}

static bool pair_paths_by_base_name(struct twins *twins)
{
    struct strings names = {0};
    id_vector path_of_name = {0};
    bool ok = true;
    for (path_id path = 1; ok && path < strings_count(&twins->catalog->paths); path++) {
        const struct slice name = path_base_name(twins->catalog, path);
        const uint32_t known = strings_find(&names, name);
        if (path >= twins->own_count && known < path_of_name.count)
            pair_paths(twins, path, path_of_name.items[known]);
        else if (path < twins->own_count && known == NO_ID && !twins->is_taken[path])
            ok = strings_intern(&names, name) != NO_ID && vector_push(&path_of_name, path);
    }
    strings_free(&names);
    vector_free(&path_of_name);
    return ok;
}

static bool adopt_twin_paths(struct catalog *catalog, uint32_t own_count)
{
    const uint32_t path_count = strings_count(&catalog->paths);
    const uint32_t string_count = strings_count(&catalog->profiles[RUN_BASE]->strings);
    path_id *paths = catalog->path_of_string[RUN_BASE];
    struct twins twins = {catalog, own_count, memory_zeroed(path_count, sizeof(path_id)),
                          memory_zeroed(path_count, sizeof(bool))};
    bool ok = twins.of_path && twins.is_taken;
    if (ok) {
        for (string_id string = 0; string < string_count; string++)
            twins.is_taken[paths[string]] = true;
        pair_paths_of_matched_functions(&twins);
        ok = pair_paths_by_base_name(&twins);
    }
    for (string_id string = 0; ok && string < string_count; string++)
        if (twins.of_path[paths[string]])
            paths[string] = twins.of_path[paths[string]];
    memory_free(twins.of_path);
    memory_free(twins.is_taken);
    return ok;
}

bool catalog_fill(struct catalog *catalog, struct remaps remaps, struct diag *diag)
{
    if (!remaps.count && !catalog->profiles[RUN_BASE])
        return true;
    if (strings_intern(&catalog->paths, SLICE("")) == NO_ID || !map_paths(catalog, RUN_NOW, remaps))
        return diag_out_of_memory(diag);
    if (!catalog->profiles[RUN_BASE])
        return true;
    const uint32_t own_count = strings_count(&catalog->paths);
    return diag_allocated(diag, map_paths(catalog, RUN_BASE, remaps)) && catalog_match_functions(catalog, diag) &&
           diag_allocated(diag, adopt_twin_paths(catalog, own_count));
}

uint32_t catalog_item_count(const struct catalog *catalog)
{
    const struct profile *baseline = catalog->profiles[RUN_BASE];
    return hidden_function(catalog->profiles[RUN_NOW]) + 1 + (baseline ? (uint32_t)baseline->functions.count : 0);
}

const struct function *catalog_function(const struct catalog *catalog, item_id item, enum run *run)
{
    const item_id hidden = hidden_function(catalog->profiles[RUN_NOW]);
    *run = item > hidden ? RUN_BASE : RUN_NOW;
    if (item == hidden)
        return NULL;
    return &catalog->profiles[*run]->functions.items[item > hidden ? item - hidden - 1 : item];
}

struct slice catalog_item_name(const struct catalog *catalog, item_id item)
{
    enum run run = RUN_NOW;
    const struct function *function = catalog_function(catalog, item, &run);
    return function ? profile_slice(catalog->profiles[run], function->name) : SLICE("[hidden]");
}

void catalog_free(struct catalog *catalog)
{
    for (size_t run = 0; run < RUN_COUNT; run++) {
        memory_free(catalog->item_of_function[run]);
        memory_free(catalog->path_of_string[run]);
    }
    strings_free(&catalog->paths);
}
