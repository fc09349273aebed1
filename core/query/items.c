/* What items are called, and their order by name. */
#include "core/base/compare.h"
#include "core/base/sort.h"
#include "core/query/engine/grouping.h"
#include "core/query/pattern.h"

enum grouping items_grouping(const struct items *items)
{
    return items->grouping;
}

const char *items_grouping_name(const struct items *items)
{
    return text_string(&items->name);
}

uint32_t items_count(const struct items *items)
{
    return items->count;
}

bool items_is_used(const struct items *items, item_id item)
{
    const item_id hidden = hidden_function(items->catalog->profiles[RUN_NOW]);
    if (items->grouping != GROUP_FUNCTION)
        return true;
    return item == (item > hidden ? catalog_item(items->catalog, RUN_BASE, item - hidden - 1)
                                  : catalog_item(items->catalog, RUN_NOW, item));
}

item_id items_function(const struct items *items, item_id item)
{
    if (items->grouping == GROUP_FUNCTION)
        return item;
    return grouping_has_groups(items->grouping) ? NO_ID : items->spots.items[item].function;
}

struct slice items_name(const struct items *items, item_id item)
{
    if (grouping_has_groups(items->grouping))
        return strings_get(&items->keys, item);
    return catalog_item_name(items->catalog, items_function(items, item));
}

static void describe_group(const struct items *items, struct item *item)
{
    if (slice_is(item->name, "[unknown]") || slice_is(item->name, "[hidden]"))
        return;
    if (items->grouping == GROUP_FILE)
        item->file = item->name;
    else if (items->grouping == GROUP_MODULE)
        item->module = item->name;
    else if (items->grouping == GROUP_TYPE)
        item->type = item->name;
}

struct item items_get(const struct items *items, item_id item)
{
    const struct catalog *catalog = items->catalog;
    struct item result = {.name = items_name(items, item), .module = SLICE(""), .file = SLICE(""), .type = SLICE("")};
    if (grouping_has_groups(items->grouping)) {
        describe_group(items, &result);
        return result;
    }
    enum run run = RUN_NOW;
    const struct function *function = catalog_function(catalog, items_function(items, item), &run);
    if (!function)
        return result;
    const struct spot spot = items->grouping != GROUP_FUNCTION
                                 ? items->spots.items[item]
                                 : (struct spot){.module = catalog_path(catalog, run, function->module),
                                                 .file = catalog_path(catalog, run, function->file),
                                                 .line = function->line};
    result.module = catalog_path_text(catalog, spot.module);
    result.file = catalog_path_text(catalog, spot.file);
    result.type = profile_slice(catalog->profiles[run], function->type);
    result.line = spot.line;
    result.address = spot.address;
    result.has_address = spot.has_address;
    return result;
}

/* Beyond ASCII it errs towards yes. */
static bool may_differ_only_in_case(struct slice name, struct slice other)
{
    if (name.length != other.length || slice_equal(name, other))
        return false;
    for (size_t i = 0; i < name.length; i++) {
        const char own = name.data[i], others = other.data[i];
        if (own != others && !(own & others & 0x80) && !(is_letter(own) && (own ^ 0x20) == others))
            return false;
    }
    return true;
}

void items_append_pattern(const struct items *items, item_id item, struct text *out)
{
    const struct slice name = items_name(items, item);
    bool needs_case = false;
    for (item_id other = 0; other < items->count && !needs_case; other++)
        needs_case = may_differ_only_in_case(name, items_name(items, other));
    if (needs_case)
        text_append_string(out, "(?-i)");
    pattern_quote(name, out);
}

int items_compare(const struct items *items, item_id a, item_id b)
{
    int order = slice_compare(items_name(items, a), items_name(items, b));
    if (order)
        return order;
    const struct item first = items_get(items, a), second = items_get(items, b);
    order = slice_compare(first.module, second.module);
    if (!order)
        order = slice_compare(first.file, second.file);
    if (!order)
        order = THREE_WAY(first.line, second.line);
    if (!order)
        order = THREE_WAY(first.address, second.address);
    return order ? order : THREE_WAY(a, b);
}

/* Ranking sorts by eight bytes of the names at a time, since long names share long starts. */

enum { KEY_BYTES = 8, FEW_ITEMS = 48 };

/* Items whose names agree in their first `offset` bytes. */
struct stretch {
    size_t start, count, offset;
};

struct ranker {
    const struct items *items;
    item_id *order;
    uint64_t *keys; /* by item */
    VECTOR(struct stretch) stretches;
};

static int compare_items(const void *context, uint32_t a, uint32_t b)
{
    return items_compare(context, a, b);
}

/* Names hold no NUL, so a key of 0 means that the name has ended. */
static uint64_t name_key(struct slice name, size_t offset)
{
    uint64_t key = 0;
    for (size_t i = offset; i < offset + KEY_BYTES; i++)
        key = key << 8 | (i < name.length ? (uint8_t)name.data[i] : 0U);
    return key;
}

static bool sort_stretch(struct ranker *ranker, struct stretch stretch)
{
    item_id *ids = ranker->order + stretch.start;
    if (stretch.count <= FEW_ITEMS)
        return sort_ids(ids, stretch.count, compare_items, ranker->items);
    bool keys_differ = false;
    for (size_t i = 0; i < stretch.count; i++) {
        ranker->keys[ids[i]] = name_key(items_name(ranker->items, ids[i]), stretch.offset);
        keys_differ = keys_differ || ranker->keys[ids[i]] != ranker->keys[ids[0]];
    }
    if (!keys_differ && ranker->keys[ids[0]] == 0)
        return sort_ids(ids, stretch.count, compare_items, ranker->items);
    if (keys_differ && !sort_ids_by_key(ids, stretch.count, ranker->keys))
        return false;
    for (size_t start = 0, end = 0; start < stretch.count; start = end) {
        while (end < stretch.count && ranker->keys[ids[end]] == ranker->keys[ids[start]])
            end++;
        const struct stretch tied = {stretch.start + start, end - start, stretch.offset + KEY_BYTES};
        if (tied.count > 1 && !vector_push(&ranker->stretches, tied))
            return false;
    }
    return true;
}

static bool sort_by_name(struct ranker *ranker, struct diag *diag)
{
    if (!vector_push(&ranker->stretches, (struct stretch){0, ranker->items->count, 0}))
        return diag_out_of_memory(diag);
    while (ranker->stretches.count) {
        const struct stretch stretch = ranker->stretches.items[--ranker->stretches.count];
        if (!diag_allocated(diag, sort_stretch(ranker, stretch)) || !diag_step(diag, stretch.count))
            return false;
    }
    return true;
}

const uint32_t *items_ranks(struct items *items, struct diag *diag)
{
    if (items->ranks)
        return items->ranks;
    struct ranker ranker = {
        .items = items, .order = ids_in_order(items->count), .keys = memory_alloc(items->count, sizeof(uint64_t))};
    if (diag_allocated(diag, ranker.order && ranker.keys) && sort_by_name(&ranker, diag)) {
        items->ranks = memory_alloc(items->count, sizeof *items->ranks);
        if (diag_allocated(diag, items->ranks != NULL))
            for (uint32_t rank = 0; rank < items->count; rank++)
                items->ranks[ranker.order[rank]] = rank;
    }
    memory_free(ranker.order);
    memory_free(ranker.keys);
    vector_free(&ranker.stretches);
    return items->ranks;
}
