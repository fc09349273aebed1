/* The table of a process's mappings. */
#include "core/symbols/mappings.h"

#include "core/base/number.h"
#include "core/base/sort.h"

/* A process has no overlaps, but joined tables may. Looking back no further keeps a search short. */
enum { OVERLAPS_SEARCHED = 16 };

static bool is_permissions(struct slice word)
{
    return word.length == 4 && (word.data[0] == 'r' || word.data[0] == '-') &&
           (word.data[1] == 'w' || word.data[1] == '-') && (word.data[2] == 'x' || word.data[2] == '-');
}

bool mapping_parse(struct slice line, struct mapping *mapping)
{
    struct mapping parsed = {0};
    struct slice range = slice_take_word(&line);
    if (!number_take_hex(&range, &parsed.start) || !slice_take(&range, "-") || !number_parse_hex(range, &parsed.end))
        return false;
    parsed.permissions = slice_take_word(&line);
    if (parsed.end < parsed.start || !is_permissions(parsed.permissions) ||
        !number_parse_hex(slice_take_word(&line), &parsed.offset))
        return false;
    const struct slice device = slice_take_word(&line);
    if (!slice_has(device, ":") || !number_parse_u64(slice_take_word(&line), &parsed.inode))
        return false;
    parsed.path = slice_trim(line);
    *mapping = parsed;
    return true;
}

static bool keep_text(struct mappings *mappings, struct slice *text)
{
    const uint32_t id = strings_intern(&mappings->texts, *text);
    if (id == NO_ID)
        return false;
    *text = strings_get(&mappings->texts, id);
    return true;
}

bool mappings_add(struct mappings *mappings, const struct mapping *mapping)
{
    struct mapping copy = *mapping;
    return mappings->list.count < NO_ID && keep_text(mappings, &copy.path) && keep_text(mappings, &copy.build_id) &&
           keep_text(mappings, &copy.permissions) && vector_push(&mappings->list, copy);
}

static int compare_starts(const void *context, uint32_t a, uint32_t b)
{
    const struct mapping *list = context;
    return (list[a].start > list[b].start) - (list[a].start < list[b].start);
}

bool mappings_index(struct mappings *mappings)
{
    id_vector *order = &mappings->by_start;
    while (order->count < mappings->list.count) {
        const uint32_t next = (uint32_t)order->count;
        if (!vector_push(order, next))
            return false;
    }
    return sort_ids(order->items, order->count, compare_starts, mappings->list.items);
}

const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address)
{
    const uint32_t *order = mappings->by_start.items;
    size_t low = 0, high = mappings->by_start.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (mappings->list.items[order[middle]].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t back = 1; back <= low && back <= OVERLAPS_SEARCHED; back++) {
        const struct mapping *mapping = &mappings->list.items[order[low - back]];
        if (address < mapping->end)
            return mapping;
    }
    return NULL;
}

void mappings_free(struct mappings *mappings)
{
    vector_free(&mappings->list);
    vector_free(&mappings->by_start);
    strings_free(&mappings->texts);
}
