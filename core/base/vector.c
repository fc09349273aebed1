/* Growable arrays. */
#include "core/base/vector.h"

#include <string.h>

enum { SMALLEST_CAPACITY = 8 };

bool vector_grow(void *items_address, size_t *capacity, size_t count, size_t extra, size_t item_size)
{
    if (extra > SIZE_MAX / 2 - count)
        return false;
    size_t wanted = *capacity < SMALLEST_CAPACITY ? SMALLEST_CAPACITY : 2 * *capacity;
    if (wanted < count + extra)
        wanted = count + extra;
    /* The pointer has the caller's type, so it is copied, not cast. */
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = memory_resize(items, wanted, item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return true;
}

bool vector_grow_filled(void *items_address, size_t *capacity, size_t *count, size_t wanted, size_t item_size, int fill)
{
    if ((wanted > *capacity || *capacity == 0) &&
        !vector_grow(items_address, capacity, *count, wanted - *count, item_size))
        return false;
    char *items;
    memcpy(&items, items_address, sizeof items);
    memset(items + *count * item_size, fill, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}
