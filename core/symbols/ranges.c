/* Finding the range that holds an address, by bisecting their starts. */
#include "core/symbols/ranges.h"

#include "core/base/compare.h"
#include "core/base/sort.h"

/* Far deeper than inlining goes; it keeps a search short in ranges that were built to nest. */
enum { DEEPEST_NESTING = 1000 };

struct range {
    uint64_t start, end;
    uint32_t id;
    uint32_t outlaster; /* the nearest earlier range that ends later, or NO_ID */
};

bool ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, uint32_t id)
{
    return start >= end ||
           (ranges->list.count < NO_ID && vector_push(&ranges->list, (struct range){start, end, id, NO_ID}));
}

static int compare_starts(const void *context, uint32_t a, uint32_t b)
{
    const struct range *list = context;
    return THREE_WAY(list[a].start, list[b].start);
}

bool ranges_index(struct ranges *ranges)
{
    struct range *list = ranges->list.items;
    id_vector *order = &ranges->by_start;
    if (!vector_extend(order, ranges->list.count, 0))
        return false;
    for (uint32_t i = 0; i < order->count; i++)
        order->items[i] = i;
    if (!sort_ids(order->items, order->count, compare_starts, list)) {
        order->count = 0;
        return false;
    }
    uint32_t previous = NO_ID;
    for (size_t i = 0; i < order->count; i++) {
        struct range *range = &list[order->items[i]];
        while (previous != NO_ID && list[previous].end <= range->end)
            previous = list[previous].outlaster;
        range->outlaster = previous;
        previous = order->items[i];
    }
    return true;
}

uint32_t ranges_find(const struct ranges *ranges, uint64_t address)
{
    const struct range *list = ranges->list.items;
    struct bisection search = {.high = ranges->by_start.count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, list[ranges->by_start.items[search.middle]].start <= address);
    uint32_t at = search.low > 0 ? ranges->by_start.items[search.low - 1] : NO_ID;
    for (size_t depth = 0; at != NO_ID && depth < DEEPEST_NESTING; at = list[at].outlaster, depth++)
        if (address < list[at].end)
            return list[at].id;
    return NO_ID;
}

void ranges_free(struct ranges *ranges)
{
    vector_free(&ranges->list);
    vector_free(&ranges->by_start);
}
