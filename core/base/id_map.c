/* A hash map from 64-bit keys to 32-bit ids, with linear probing. */
#include "core/base/id_map.h"

#include "core/base/memory.h"

const char hash_seed_anchor = 0;

enum { SMALLEST_CAPACITY = 16 };

static bool has_room(size_t capacity, size_t count)
{
    return count <= capacity / 4 * 3;
}

bool id_map_reserve(struct id_map *map, size_t count)
{
    if (has_room(map->capacity, count))
        return true;
    if (count > SIZE_MAX / 4)
        return false;
    struct id_map grown = {.capacity = SMALLEST_CAPACITY};
    while (!has_room(grown.capacity, count))
        grown.capacity *= 2;
    grown.slots = memory_alloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    memset(grown.slots, 0xff, grown.capacity * sizeof *grown.slots);
    for (size_t i = 0; i < map->capacity; i++) {
        const struct id_map_slot *slot = &map->slots[i];
        if (slot->id != NO_ID)
            *id_map_probe(&grown, id_pair(slot->key_high, slot->key_low)) = *slot;
    }
    grown.count = map->count;
    memory_free(map->slots);
    *map = grown;
    return true;
}

static struct id_map_slot *claim_slot(struct id_map *map, uint64_t key, uint32_t fresh)
{
    if (!has_room(map->capacity, map->count + 1) && !id_map_reserve(map, map->count + 1))
        return NULL;
    struct id_map_slot *slot = id_map_probe(map, key);
    if (slot->id == NO_ID) {
        *slot = (struct id_map_slot){(uint32_t)key, (uint32_t)(key >> 32), fresh};
        map->count++;
    }
    return slot;
}

uint32_t id_map_intern(struct id_map *map, uint64_t key, uint32_t fresh)
{
    const struct id_map_slot *slot = claim_slot(map, key, fresh);
    return slot ? slot->id : NO_ID;
}

bool id_map_put(struct id_map *map, uint64_t key, uint32_t id)
{
    struct id_map_slot *slot = claim_slot(map, key, id);
    if (slot)
        slot->id = id;
    return slot != NULL;
}

void id_map_clear(struct id_map *map)
{
    if (map->count)
        memset(map->slots, 0xff, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void id_map_free(struct id_map *map)
{
    memory_free(map->slots);
    *map = (struct id_map){0};
}
