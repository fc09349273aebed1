/* A hash index over an array that the caller keeps: it stores only ids and their hashes. A zeroed one is ready.
 *
 *     for (slot = id_index_first(index, hash); slot->id != NO_ID; slot = id_index_next(index, slot))
 *         if (slot->hash == hash && same(items[slot->id], wanted))
 *             return slot->id;
 *     id_index_fill(index, slot, hash, new_id);
 */
#ifndef NCPROF_BASE_ID_INDEX_H
#define NCPROF_BASE_ID_INDEX_H

#include "core/base/id_map.h"

struct id_index_slot {
    uint32_t hash;
    uint32_t id; /* NO_ID when free */
};

struct id_index {
    struct id_index_slot *slots;
    size_t count, capacity;
};

bool id_index_grow(struct id_index *index, size_t count);
void id_index_free(struct id_index *index);

/* Makes room for `count` ids in all. Call it before a search that may end in id_index_fill(). */
static inline bool id_index_reserve(struct id_index *index, size_t count)
{
    return count <= index->capacity / 4 * 3 || id_index_grow(index, count);
}

static inline struct id_index_slot *id_index_first(const struct id_index *index, uint32_t hash)
{
    return &index->slots[hash & (index->capacity - 1)];
}

static inline struct id_index_slot *id_index_next(const struct id_index *index, struct id_index_slot *slot)
{
    return slot + 1 == index->slots + index->capacity ? index->slots : slot + 1;
}

static inline void id_index_fill(struct id_index *index, struct id_index_slot *slot, uint32_t hash, uint32_t id)
{
    *slot = (struct id_index_slot){hash, id};
    index->count++;
}

/* Adds an id that is known to be absent, for which there is room. */
static inline void id_index_add(struct id_index *index, uint32_t hash, uint32_t id)
{
    struct id_index_slot *slot = id_index_first(index, hash);
    while (slot->id != NO_ID)
        slot = id_index_next(index, slot);
    id_index_fill(index, slot, hash, id);
}

#endif
