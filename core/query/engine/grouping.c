/* Sorts the sites and functions of a profile and its baseline into items. */
#include "core/query/engine/grouping.h"

#include "core/query/engine/scratchpad.h"

struct grouper {
    struct items *items;
    const struct profile *profile;
    enum run run;
    item_id *group_of_string; /* by the string that names a group; NO_ID until it is met */
    bool *has_lines;          /* by function: some site of it has a line */
};

static struct slice name_of_nameless_group(enum grouping grouping)
{
    return grouping == GROUP_LABEL ? SLICE("[no label]") : SLICE("[unknown]");
}

static item_id intern_group(struct grouper *grouper, string_id string)
{
    struct items *items = grouper->items;
    item_id *item = &grouper->group_of_string[string];
    if (*item == NO_ID) {
        const bool is_path = items->grouping == GROUP_FILE || items->grouping == GROUP_MODULE;
        const struct slice name =
            is_path ? catalog_path_text(items->catalog, catalog_path(items->catalog, grouper->run, string))
                    : profile_slice(grouper->profile, string);
        *item = strings_intern(&items->keys, name.length ? name : name_of_nameless_group(items->grouping));
    }
    return *item;
}

static item_id group_of_place(struct grouper *grouper, const struct site *site)
{
    const enum grouping grouping = grouper->items->grouping;
    if (grouping == GROUP_LABEL)
        return UNLABELLED_ITEM;
    if (site->function == hidden_function(grouper->profile))
        return strings_intern(&grouper->items->keys, SLICE("[hidden]"));
    const struct function *function = &grouper->profile->functions.items[site->function];
    if (grouping == GROUP_FILE)
        return intern_group(grouper, site->file ? site->file : function->file);
    if (grouping == GROUP_MODULE)
        return intern_group(grouper, site->module ? site->module : function->module);
    return intern_group(grouper, function->type);
}

static item_id group_of_label(struct grouper *grouper, const struct site *site)
{
    struct slice key = text_slice(&grouper->items->name);
    if (!slice_take(&key, "label:") || !slice_equal(key, profile_slice(grouper->profile, site->label_key)))
        return UNLABELLED_ITEM;
    return intern_group(grouper, site->label_value);
}

/* A baseline's lines move with the start of their function. */
static uint32_t shifted_line(const struct catalog *catalog, const struct function *function, const struct spot *spot)
{
    enum run run = RUN_NOW;
    const struct function *match = catalog_function(catalog, spot->function, &run);
    if (run != RUN_NOW || !match->line || !function->line || spot->line < function->line ||
        spot->file != catalog_path(catalog, RUN_BASE, function->file))
        return spot->line;
    return spot->line - function->line + match->line;
}

static struct spot describe_spot(const struct grouper *grouper, const struct site *site)
{
    const struct catalog *catalog = grouper->items->catalog;
    struct spot spot = {.function = catalog_item(catalog, grouper->run, site->function)};
    if (site->function == hidden_function(grouper->profile))
        return spot;
    const struct function *function = &grouper->profile->functions.items[site->function];
    const bool by_line = grouper->items->grouping == GROUP_LINE;
    spot.has_address = site->has_address && !by_line;
    const struct site *place = by_line || spot.has_address ? site : &(const struct site){0};
    spot.address = spot.has_address ? site->address : 0;
    spot.is_inlined = place->is_inlined;
    spot.module = catalog_path(catalog, grouper->run, place->module ? place->module : function->module);
    spot.file = catalog_path(catalog, grouper->run, place->file ? place->file : function->file);
    /* Where a profiler knows only where functions start, their cost stands there. */
    spot.line = place->line || grouper->has_lines[site->function] ? place->line : function->line;
    if (grouper->run == RUN_BASE && spot.line)
        spot.line = shifted_line(catalog, function, &spot);
    return spot;
}

static item_id intern_spot(struct grouper *grouper, const struct site *site)
{
    struct items *items = grouper->items;
    const struct spot spot = describe_spot(grouper, site);
    uint32_t key[] = {spot.function, spot.file, spot.line, NO_ID};
    if (spot.has_address) {
        /* Frames inlined at an address share its row. But in another build an address may be another function's. */
        key[0] = items->catalog->profiles[RUN_BASE] ? spot.function : NO_ID;
        key[1] = (uint32_t)spot.address;
        key[2] = (uint32_t)(spot.address >> 32);
        key[3] = spot.module;
    }
    const item_id item = strings_intern(&items->keys, (struct slice){(const char *)key, sizeof key});
    if (item == items->spots.count)
        return vector_push(&items->spots, spot) ? item : NO_ID;
    if (item != NO_ID && items->spots.items[item].is_inlined && !spot.is_inlined)
        items->spots.items[item] = spot;
    return item;
}

static item_id item_of_site(struct grouper *grouper, const struct site *site)
{
    if (site_is_label(site))
        return group_of_label(grouper, site);
    return grouping_has_groups(grouper->items->grouping) ? group_of_place(grouper, site) : intern_spot(grouper, site);
}

static bool assign_items(struct grouper *grouper, struct diag *diag)
{
    const struct profile *profile = grouper->profile;
    item_id *of_site = grouper->items->of_site[grouper->run], *of_function = grouper->items->of_function[grouper->run];
    memset(grouper->group_of_string, 0xff, strings_count(&profile->strings) * sizeof(item_id));
    for (size_t i = 0; i < profile->sites.count; i++)
        if (!site_is_label(&profile->sites.items[i]) && profile->sites.items[i].line)
            grouper->has_lines[profile->sites.items[i].function] = true;
    for (function_id function = 0; function <= hidden_function(profile); function++) {
        of_function[function] = item_of_site(grouper, &(const struct site){.function = function});
        if (!diag_allocated(diag, of_function[function] != NO_ID) || !step_now_and_then(diag, function))
            return false;
    }
    for (site_id site = 0; site < profile->sites.count; site++) {
        of_site[site] = item_of_site(grouper, &profile->sites.items[site]);
        if (!diag_allocated(diag, of_site[site] != NO_ID) || !step_now_and_then(diag, site))
            return false;
    }
    return true;
}

static bool group_run(struct items *items, enum run run, struct diag *diag)
{
    const struct profile *profile = items->catalog->profiles[run];
    struct grouper grouper = {items, profile, run, memory_alloc(strings_count(&profile->strings), sizeof(item_id)),
                              memory_zeroed(profile->functions.count, sizeof(bool))};
    items->of_site[run] = memory_alloc(profile->sites.count, sizeof(item_id));
    items->of_function[run] = memory_alloc(profile->functions.count + 1, sizeof(item_id));
    const bool ok = diag_allocated(diag, grouper.group_of_string && grouper.has_lines && items->of_site[run] &&
                                             items->of_function[run]) &&
                    assign_items(&grouper, diag);
    memory_free(grouper.group_of_string);
    memory_free(grouper.has_lines);
    return ok;
}

static bool group_runs(struct items *items, struct diag *diag)
{
    if (items->grouping == GROUP_LABEL && strings_intern(&items->keys, name_of_nameless_group(GROUP_LABEL)) == NO_ID)
        return diag_out_of_memory(diag);
    if (!group_run(items, RUN_NOW, diag) || (items->catalog->profiles[RUN_BASE] && !group_run(items, RUN_BASE, diag)))
        return false;
    items->count = strings_count(&items->keys);
    if (!grouping_has_groups(items->grouping))
        strings_free(&items->keys);
    return true;
}

struct items *items_new(const struct catalog *catalog, enum grouping grouping, struct slice name, struct diag *diag)
{
    struct items *items = memory_alloc(1, sizeof *items);
    if (!diag_allocated(diag, items != NULL))
        return NULL;
    *items = (struct items){.catalog = catalog, .grouping = grouping, .count = catalog_item_count(catalog)};
    text_append(&items->name, name);
    if (diag_allocated(diag, !items->name.failed) && (grouping == GROUP_FUNCTION || group_runs(items, diag)))
        return items;
    items_free(items);
    return NULL;
}

struct keying items_keying(const struct items *items, enum run run)
{
    const bool by_function = items->grouping == GROUP_FUNCTION;
    return (struct keying){
        .profile = items->catalog->profiles[run],
        .of_site = items->of_site[run],
        .of_function = by_function ? items->catalog->item_of_function[run] : items->of_function[run],
        .count = items->count,
        .grouping = items->grouping,
    };
}

void items_free(struct items *items)
{
    if (!items)
        return;
    for (size_t run = 0; run < RUN_COUNT; run++) {
        memory_free(items->of_site[run]);
        memory_free(items->of_function[run]);
    }
    text_free(&items->name);
    strings_free(&items->keys);
    vector_free(&items->spots);
    memory_free(items->ranks);
    memory_free(items);
}
