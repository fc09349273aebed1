/* A hash index over an array that the caller keeps. */
#include "core/base/id_index.h"

#include "core/base/limits.h"
#include "core/base/memory.h"

enum { SMALLEST_CAPACITY = 16 };

bool id_index_grow(struct id_index *index, size_t count)
{
    if (count > LIMIT_IDS)
        return false;
    struct id_index grown = {.capacity = SMALLEST_CAPACITY};
    while (count > grown.capacity / 4 * 3)
        grown.capacity *= 2;
    grown.slots = memory_alloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    memset(grown.slots, 0xff, grown.capacity * sizeof *grown.slots);
    for (size_t i = 0; i < index->capacity; i++) {
        if (index->slots[i].id != NO_ID)
            id_index_add(&grown, index->slots[i].hash, index->slots[i].id);
    }
    memory_free(index->slots);
    *index = grown;
    return true;
}

void id_index_free(struct id_index *index)
{
    memory_free(index->slots);
    *index = (struct id_index){0};
}
