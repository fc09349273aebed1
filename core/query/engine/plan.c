/* Turns the words of a selection's lenses into tests on sites and functions. */
#include "core/query/engine/engine.h"
#include "core/query/engine/known_names.h"
#include "core/query/pattern.h"

/* Kept while any plan has it, so that one more lens does not match all names against the others again. */
struct shared_pattern {
    size_t references;
    struct text text;
    struct pattern *of_functions, *of_groups; /* each remembers its answers by item */
};

static void append_field(struct text *key, const char *text)
{
    text_append(key, slice_of(text));
    text_append_byte(key, '\0');
}

void plan_append_key(const struct selection *selection, struct text *key)
{
    append_field(key, selection->group_by);
    append_field(key, selection->zoom);
    append_field(key, selection->fold_recursion ? "folded" : "");
    for (size_t i = 0; i < selection->lens_count; i++) {
        append_field(key, lens_kind_name(selection->lenses[i].kind));
        append_field(key, selection->lenses[i].text);
    }
}

static void release_pattern(struct shared_pattern *shared)
{
    if (!shared || --shared->references)
        return;
    pattern_free(shared->of_functions);
    pattern_free(shared->of_groups);
    text_free(&shared->text);
    memory_free(shared);
}

static struct shared_pattern *find_pattern(const struct plan *plan, const char *text)
{
    const struct query *query = plan->query;
    for (size_t i = 0; i < query->plans.count; i++) {
        const struct plan *other = query->plans.items[i];
        for (size_t lens = 0; other->items == plan->items && lens < other->lens_count; lens++) {
            struct shared_pattern *shared = other->lenses[lens].pattern;
            if (shared && slice_is(text_slice(&shared->text), text))
                return shared;
        }
    }
    return NULL;
}

static bool compile_lens(const struct plan *plan, struct plan_lens *lens, const char *text, struct diag *diag)
{
    struct shared_pattern *shared = lens->pattern = find_pattern(plan, text);
    if (shared) {
        shared->references++;
        return true;
    }
    shared = lens->pattern = memory_zeroed(1, sizeof *shared);
    if (!shared)
        return diag_out_of_memory(diag);
    shared->references = 1;
    text_append(&shared->text, slice_of(text));
    shared->of_functions = pattern_new(text, NULL, diag);
    if (grouping_has_groups(plan->items->grouping))
        shared->of_groups = pattern_new(text, NULL, diag);
    return diag_allocated(diag, !shared->text.failed) && diag_ok(diag);
}

static bool has_item_called(const struct items *items, struct slice name)
{
    for (item_id item = 0; item < items->count; item++)
        if (slice_equal(items_name(items, item), name))
            return true;
    return false;
}

static bool keep_only(struct plan *plan, const struct items *groups, struct slice name, struct diag *diag)
{
    if (!has_item_called(groups, name)) {
        struct known_names choices = {0};
        for (item_id item = 0; item < groups->count; item++)
            if (!slice_is(items_name(groups, item), "[hidden]"))
                known_names_add(&choices, items_name(groups, item));
        return known_names_refuse(&choices, items_grouping_name(groups), name, diag);
    }
    const char *copy = arena_copy(&plan->texts, name);
    if (!copy)
        return diag_out_of_memory(diag);
    const lens_set bit = (lens_set)1 << plan->lens_count;
    plan->lenses[plan->lens_count++] = (struct plan_lens){LENS_ONLY, NULL, groups, {copy, name.length}};
    if (groups->grouping != GROUP_LABEL)
        plan->needed_at_leaf |= bit;
    else if (slice_equal(name, items_name(groups, UNLABELLED_ITEM)))
        plan->forbidden |= bit;
    else
        plan->needed |= bit;
    return true;
}

static bool add_lens(struct plan *plan, const struct lens *lens, struct diag *diag)
{
    if (lens->kind == LENS_ONLY) {
        struct slice grouping = {0}, name = {0};
        if (!slice_split(slice_of(lens->text), "=", &grouping, &name))
            return diag_usage(diag, "'only' takes GROUPING=NAME, such as module=libc.so.6");
        const struct items *groups = query_items_called(plan->query, grouping, diag);
        return groups && keep_only(plan, groups, name, diag);
    }
    lens_set *const sets[] = {
        [LENS_FOCUS] = &plan->needed, [LENS_IGNORE] = &plan->forbidden, [LENS_HIDE] = &plan->hiding};
    *sets[lens->kind] |= (lens_set)1 << plan->lens_count;
    struct plan_lens *added = &plan->lenses[plan->lens_count++];
    added->kind = lens->kind;
    return compile_lens(plan, added, lens->text ? lens->text : "", diag);
}

static bool is_hidden_name(const struct plan *plan, struct slice name, struct diag *diag)
{
    for (size_t i = 0; i < plan->lens_count; i++)
        if (plan->lenses[i].kind == LENS_HIDE && pattern_matches(plan->lenses[i].pattern->of_functions, name, diag))
            return true;
    return false;
}

/* Hiding or folding frames of the path after zooming in must not lose the place. */
static bool read_zoom(struct plan *plan, struct slice path, struct diag *diag)
{
    struct text name = {0};
    while (diag_ok(diag) && zoom_take(&path, &name)) {
        const struct slice frame = text_slice(&name);
        const bool repeats = plan->folds && plan->zoom.count && slice_equal(vector_last(&plan->zoom), frame);
        if (repeats || (!slice_is(frame, "[hidden]") && is_hidden_name(plan, frame, diag)))
            continue;
        const char *copy = arena_copy(&plan->texts, frame);
        diag_allocated(diag, copy && !name.failed && vector_push(&plan->zoom, (struct slice){copy, frame.length}));
    }
    text_free(&name);
    if (!diag_ok(diag))
        return false;
    /* A label is no frame, so zooming into one keeps its stacks. */
    if (plan->items->grouping == GROUP_LABEL && plan->zoom.count == 1 && plan->lens_count < MAX_LENSES &&
        has_item_called(plan->items, plan->zoom.items[0])) {
        plan->zoom.count = 0;
        return keep_only(plan, plan->items, plan->zoom.items[0], diag);
    }
    return true;
}

static bool fill_plan(struct plan *plan, const struct selection *selection, struct diag *diag)
{
    plan->items = query_items_called(plan->query, slice_of(selection->group_by), diag);
    if (!plan->items)
        return false;
    plan->folds = selection->fold_recursion || grouping_has_groups(plan->items->grouping);
    for (size_t i = 0; i < selection->lens_count; i++)
        if (!add_lens(plan, &selection->lenses[i], diag))
            return false;
    return read_zoom(plan, slice_of(selection->zoom), diag) &&
           diag_allocated(diag, vector_push(&plan->query->plans, plan));
}

struct plan *plan_acquire(struct query *query, const struct selection *selection, struct diag *diag)
{
    struct plan *plan = memory_zeroed(1, sizeof *plan);
    if (!diag_allocated(diag, plan != NULL))
        return NULL;
    plan->query = query;
    plan->references = 1;
    plan_append_key(selection, &plan->key);
    for (size_t i = 0; i < query->plans.count && !plan->key.failed; i++) {
        struct plan *other = query->plans.items[i];
        if (slice_equal(text_slice(&other->key), text_slice(&plan->key))) {
            plan_release(plan);
            other->references++;
            return other;
        }
    }
    if (diag_allocated(diag, !plan->key.failed) && fill_plan(plan, selection, diag))
        return plan;
    plan_release(plan);
    return NULL;
}

void plan_release(struct plan *plan)
{
    if (!plan || --plan->references)
        return;
    struct query *query = plan->query;
    for (size_t i = 0; i < query->plans.count; i++)
        if (query->plans.items[i] == plan)
            query->plans.items[i] = query->plans.items[--query->plans.count];
    for (size_t i = 0; i < plan->lens_count; i++)
        release_pattern(plan->lenses[i].pattern);
    for (size_t run = 0; run < RUN_COUNT; run++)
        for (size_t kind = 0; kind < SHAPE_KINDS; kind++)
            shape_free(&plan->shapes[run][kind]);
    vector_free(&plan->zoom);
    arena_free(&plan->texts);
    text_free(&plan->key);
    memory_free(plan);
}

/* NO_ID where the site says nothing of that grouping: a label of any other, or a frame of one by label. */
static item_id group_of(const struct items *groups, enum run run, function_id function, site_id site)
{
    const struct keying keying = items_keying(groups, run);
    if ((function == NO_ID) != (groups->grouping == GROUP_LABEL))
        return NO_ID;
    const item_id item = site == NO_ID ? key_of_function(&keying, function) : key_of_site(&keying, site);
    return function == NO_ID && item == UNLABELLED_ITEM ? NO_ID : item;
}

struct slice plan_function_name(const struct plan *plan, enum run run, function_id function)
{
    return catalog_item_name(&plan->query->catalog, catalog_item(&plan->query->catalog, run, function));
}

struct slice plan_group_name(const struct plan *plan, enum run run, function_id function, site_id site)
{
    const item_id group =
        grouping_has_groups(plan->items->grouping) ? group_of(plan->items, run, function, site) : NO_ID;
    return group == NO_ID ? SLICE("") : items_name(plan->items, group);
}

static bool is_in_group(const struct plan_lens *lens, enum run run, function_id function, site_id site)
{
    const item_id group = group_of(lens->groups, run, function, site);
    if (group == NO_ID)
        return false;
    /* For the stacks without a label, it is any label that matters. */
    if (function == NO_ID && slice_equal(lens->name, items_name(lens->groups, UNLABELLED_ITEM)))
        return true;
    return slice_equal(lens->name, items_name(lens->groups, group));
}

static bool pattern_holds(const struct plan *plan, const struct shared_pattern *shared, enum run run,
                          function_id function, site_id site, struct diag *diag)
{
    const struct catalog *catalog = &plan->query->catalog;
    if (function == hidden_function(catalog->profiles[run]))
        return false;
    if (function != NO_ID) {
        const item_id item = catalog_item(catalog, run, function);
        if (pattern_matches_once(shared->of_functions, item, catalog_item_name(catalog, item), diag))
            return true;
    }
    const item_id group = shared->of_groups ? group_of(plan->items, run, function, site) : NO_ID;
    return group != NO_ID && pattern_matches_once(shared->of_groups, group, items_name(plan->items, group), diag);
}

lens_set plan_matches(const struct plan *plan, enum run run, function_id function, site_id site, struct diag *diag)
{
    lens_set matches = 0;
    for (size_t i = 0; i < plan->lens_count; i++) {
        const struct plan_lens *lens = &plan->lenses[i];
        if (lens->pattern ? pattern_holds(plan, lens->pattern, run, function, site, diag)
                          : is_in_group(lens, run, function, site))
            matches |= (lens_set)1 << i;
    }
    return matches;
}

static void strike_names(const struct items *items, const struct strings *names, bool *is_known)
{
    for (item_id item = 0; item < items->count; item++) {
        const uint32_t name = strings_find(names, items_name(items, item));
        if (name != NO_ID)
            is_known[name] = true;
    }
}

bool plan_check_zoom_names(const struct plan *plan, struct diag *diag)
{
    const struct items *functions = query_items(plan->query, GROUP_FUNCTION, diag);
    struct strings names = {0};
    bool *is_known = memory_zeroed(plan->zoom.count, sizeof *is_known);
    bool ok = functions && is_known;
    for (size_t i = 0; ok && i < plan->zoom.count; i++)
        ok = strings_intern(&names, plan->zoom.items[i]) != NO_ID;
    if (diag_allocated(diag, ok)) {
        strike_names(functions, &names, is_known);
        strike_names(plan->items, &names, is_known);
        for (uint32_t name = 0; ok && name < strings_count(&names); name++)
            ok = is_known[name] || diag_usage(diag, "no function '%.*s' to zoom to; the tree view shows the paths",
                                              SLICE_SHOWN(strings_get(&names, name)));
    }
    strings_free(&names);
    memory_free(is_known);
    return ok;
}
