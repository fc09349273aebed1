/* Interned byte strings. */
#include "core/base/string_table.h"

static struct id_index_slot *probe(const struct strings *strings, struct slice text, uint32_t hash)
{
    struct id_index_slot *slot = id_index_first(&strings->index, hash);
    while (slot->id != NO_ID && !(slot->hash == hash && slice_equal(strings->list.items[slot->id], text)))
        slot = id_index_next(&strings->index, slot);
    return slot;
}

static uint32_t strings_append(struct strings *strings, struct slice text)
{
    const char *copy = arena_copy(&strings->arena, text);
    if (!copy || !vector_push(&strings->list, (struct slice){copy, text.length}))
        return NO_ID;
    return strings_count(strings) - 1;
}

uint32_t strings_intern(struct strings *strings, struct slice text)
{
    struct id_index *index = &strings->index;
    if (!id_index_reserve(index, strings->list.count + 1))
        return NO_ID;
    while (index->count < strings->list.count)
        id_index_add(index, (uint32_t)hash_slice(strings->list.items[index->count]), (uint32_t)index->count);

    const uint32_t hash = (uint32_t)hash_slice(text);
    struct id_index_slot *slot = probe(strings, text, hash);
    if (slot->id != NO_ID)
        return slot->id;
    const uint32_t id = strings_append(strings, text);
    if (id != NO_ID)
        id_index_fill(index, slot, hash, id);
    return id;
}

uint32_t strings_find(const struct strings *strings, struct slice text)
{
    return strings->index.count ? probe(strings, text, (uint32_t)hash_slice(text))->id : NO_ID;
}

void strings_drop_index(struct strings *strings)
{
    id_index_free(&strings->index);
}

void strings_free(struct strings *strings)
{
    vector_free(&strings->list);
    arena_free(&strings->arena);
    id_index_free(&strings->index);
}
