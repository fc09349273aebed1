/* Interned texts and row keys. */
#include "views/state/pool.h"

const char *pool_keep(struct state_pool *pool, struct slice text)
{
    const uint32_t id = strings_intern(&pool->interned, text);
    return id == NO_ID ? NULL : strings_get(&pool->interned, id).data;
}

const struct row_key *pool_key(struct state_pool *pool, const struct row_key *parent, struct slice name)
{
    const struct row_key head = {.parent = parent};
    struct text packed = {0};
    text_append(&packed, (struct slice){(const char *)&head, offsetof(struct row_key, name)});
    text_append(&packed, name);
    const void *key = packed.failed ? NULL : pool_keep(pool, text_slice(&packed));
    text_free(&packed);
    return key;
}

bool pool_append_word(struct state_pool *pool, struct word_list *list, struct slice word)
{
    const char *kept = pool_keep(pool, word);
    const char **items = (const char **)arena_alloc(&pool->arena, (list->count + 1) * sizeof *items);
    if (!kept || !items)
        return false;
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    items[list->count] = kept;
    *list = (struct word_list){items, list->count + 1};
    return true;
}

void pool_free(struct state_pool *pool)
{
    strings_free(&pool->interned);
    arena_free(&pool->arena);
}
