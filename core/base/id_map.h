/* A hash map from 64-bit keys to 32-bit ids. A zeroed map is empty and ready. */
#ifndef NCPROF_BASE_ID_MAP_H
#define NCPROF_BASE_ID_MAP_H

#include "core/base/hash.h"

#define NO_ID UINT32_MAX

struct id_map_slot {
    uint32_t key_low, key_high; /* halves, so that a slot takes 12 bytes */
    uint32_t id;                /* NO_ID when free */
};

struct id_map {
    struct id_map_slot *slots;
    size_t count, capacity;
};

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline struct id_map_slot *id_map_probe(const struct id_map *map, uint64_t key)
{
    const size_t mask = map->capacity - 1;
    for (size_t at = hash_u64(key) & mask;; at = (at + 1) & mask) {
        struct id_map_slot *slot = &map->slots[at];
        if (slot->id == NO_ID || id_pair(slot->key_high, slot->key_low) == key)
            return slot;
    }
}

/* NO_ID if the key is absent. */
static inline uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->count ? id_map_probe(map, key)->id : NO_ID;
}

/* The key's id; an absent key is given `fresh`. NO_ID when memory runs out. */
uint32_t id_map_intern(struct id_map *map, uint64_t key, uint32_t fresh);
/* Adds or replaces; `id` is not NO_ID. False when memory runs out. */
bool id_map_put(struct id_map *map, uint64_t key, uint32_t id);
/* Makes room for `count` keys in all. */
bool id_map_reserve(struct id_map *map, size_t count);
void id_map_clear(struct id_map *map);
void id_map_free(struct id_map *map);

#endif
