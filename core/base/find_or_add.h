/* A vector whose items are found by a key: a string table or an id map beside it gives each key its index. */
#ifndef NCPROF_BASE_FIND_OR_ADD_H
#define NCPROF_BASE_FIND_OR_ADD_H

#include "core/base/string_table.h"

/* Both give the index of the key's item, or NO_ID when memory runs out. A new item comes last, and each of its bytes is
 * `fill` (0xff makes NO_ID). */
#define find_or_add_by_text(vector, strings, text, fill) FIND_OR_ADD(vector, strings_intern(strings, text), fill)
#define find_or_add_by_number(vector, map, number, fill)                                                               \
    FIND_OR_ADD(vector, id_map_intern(map, number, (uint32_t)(vector)->count), fill)

#define FIND_OR_ADD(vector, index, fill)                                                                               \
    find_or_add_item(index, &(vector)->items, &(vector)->capacity, &(vector)->count, sizeof *(vector)->items, fill)

static inline uint32_t find_or_add_item(uint32_t index, void *items_address, size_t *capacity, size_t *count,
                                        size_t item_size, int fill)
{
    if (index < *count || index == NO_ID)
        return index;
    return vector_grow_filled(items_address, capacity, count, (size_t)index + 1, item_size, fill) ? index : NO_ID;
}

#endif
