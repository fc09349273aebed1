/* The table of a process's mappings. */
#include "core/symbols/mappings.h"

#include "core/base/number.h"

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
    const uint32_t id = (uint32_t)mappings->list.count;
    return id < NO_ID && keep_text(mappings, &copy.path) && keep_text(mappings, &copy.build_id) &&
           keep_text(mappings, &copy.permissions) && vector_push(&mappings->list, copy) &&
           ranges_add(&mappings->ranges, copy.start, copy.end, id);
}

bool mappings_index(struct mappings *mappings)
{
    return ranges_index(&mappings->ranges);
}

const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address)
{
    const uint32_t id = ranges_find(&mappings->ranges, address);
    return id == NO_ID ? NULL : &mappings->list.items[id];
}

void mappings_free(struct mappings *mappings)
{
    vector_free(&mappings->list);
    ranges_free(&mappings->ranges);
    strings_free(&mappings->texts);
}
