/* Groups items by a hash of their short names, and numbers only the groups of more than one. */
#include "views/display/namesakes.h"

#include "core/base/sort.h"
#include "views/display/short_name.h"

struct grouped {
    const struct items *items;
    item_id *leaders;  /* by item: the first of its group */
    id_vector members; /* of the groups of more than one */
};

static bool group_items(struct grouped *grouped, struct namesake *by_item, uint32_t count)
{
    struct id_map leaders = {0};
    struct text name = {0};
    bool ok = id_map_reserve(&leaders, count);
    for (item_id item = 0; ok && item < count; item++) {
        if (!items_is_used(grouped->items, item))
            continue;
        text_truncate(&name, 0);
        short_name(items_name(grouped->items, item), &name);
        const item_id leader = grouped->leaders[item] = id_map_intern(&leaders, hash_slice(text_slice(&name)), item);
        ok = leader != NO_ID && !name.failed;
        if (!ok || leader == item)
            continue;
        ok = vector_push(&grouped->members, item) &&
             (by_item[leader].among_short || vector_push(&grouped->members, leader));
        by_item[leader].among_short = 1;
    }
    id_map_free(&leaders);
    text_free(&name);
    return ok;
}

static int compare_members(const void *context, uint32_t a, uint32_t b)
{
    const struct grouped *grouped = context;
    if (grouped->leaders[a] != grouped->leaders[b])
        return grouped->leaders[a] < grouped->leaders[b] ? -1 : 1;
    return items_compare(grouped->items, a, b);
}

static void number_members(const struct grouped *grouped, struct namesake *by_item)
{
    for (size_t i = 0; i < grouped->members.count; i++) {
        const item_id item = grouped->members.items[i], before = i ? grouped->members.items[i - 1] : NO_ID;
        by_item[item].among_short = 1;
        if (before == NO_ID || grouped->leaders[before] != grouped->leaders[item])
            continue;
        by_item[item].among_short += by_item[before].among_short;
        if (!slice_equal(items_name(grouped->items, before), items_name(grouped->items, item)))
            continue;
        if (by_item[before].among_whole == 0)
            by_item[before].among_whole = 1;
        by_item[item].among_whole = by_item[before].among_whole + 1;
    }
}

bool namesakes_update(struct namesakes *namesakes)
{
    const uint32_t count = items_count(namesakes->items);
    if (namesakes->by_item.count == count)
        return true;
    namesakes->by_item.count = 0;
    struct grouped grouped = {.items = namesakes->items, .leaders = memory_alloc(count, sizeof *grouped.leaders)};
    const bool ok = grouped.leaders && vector_extend(&namesakes->by_item, count, 0) &&
                    group_items(&grouped, namesakes->by_item.items, count) &&
                    sort_ids(grouped.members.items, grouped.members.count, compare_members, &grouped);
    if (ok)
        number_members(&grouped, namesakes->by_item.items);
    else
        namesakes->by_item.count = 0;
    memory_free(grouped.leaders);
    vector_free(&grouped.members);
    return ok;
}
