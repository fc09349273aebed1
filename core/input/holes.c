/* Holes are whole disk blocks or the end of a file, so a look at a few bytes of each block finds them. */
#include "core/input/holes.h"

enum { SHORTEST_HOLE = 256, SHORTEST_AT_END = 32 };

static size_t zeros_from(struct slice bytes, size_t at)
{
    size_t count = 0;
    while (at + count < bytes.length && bytes.data[at + count] == '\0')
        count++;
    return count;
}

static size_t zeros_before(struct slice bytes, size_t at)
{
    size_t count = 0;
    while (count < at && bytes.data[at - count - 1] == '\0')
        count++;
    return count;
}

static bool found_at(struct hole_search *search, uint64_t offset)
{
    search->hole = offset;
    return search->has_found = true;
}

bool hole_search_take(struct hole_search *search, struct slice bytes)
{
    if (search->has_found)
        return false;
    const size_t leading = zeros_from(bytes, 0);
    if (search->zeros + leading >= (bytes.length ? SHORTEST_HOLE : SHORTEST_AT_END))
        return found_at(search, search->offset - search->zeros);
    for (size_t at = SHORTEST_HOLE; at < bytes.length; at += SHORTEST_HOLE) {
        if (bytes.data[at] == '\0' && zeros_before(bytes, at) + zeros_from(bytes, at) >= SHORTEST_HOLE)
            return found_at(search, search->offset + at - zeros_before(bytes, at));
    }
    search->zeros = leading == bytes.length ? search->zeros + leading : zeros_before(bytes, bytes.length);
    search->offset += bytes.length;
    return false;
}
