/* The memory behind view states. Nothing in it moves or is freed before the pool, which outlives any one profile,
 * so that a state stays a plain value and keeps its meaning across a reload. A zeroed pool is empty and ready. */
#ifndef NCPROF_VIEWS_STATE_POOL_H
#define NCPROF_VIEWS_STATE_POOL_H

#include "core/base/string_table.h"
#include "core/base/text.h"

struct state_pool {
    struct strings interned;
    struct arena arena;
};

/* Names a row whatever the order, selection or lenses. Equal keys are one pointer. */
struct row_key {
    const struct row_key *parent; /* in a tree; otherwise NULL */
    char name[];
};

struct word_list {
    const char *const *items;
    size_t count;
};

/* NULL, or false, when memory runs out. */
const char *pool_keep(struct state_pool *pool, struct slice text);
const struct row_key *pool_key(struct state_pool *pool, const struct row_key *parent, struct slice name);
/* Points `list` at a longer copy, so that other holders of the list see no change. */
bool pool_append_word(struct state_pool *pool, struct word_list *list, struct slice word);
void pool_free(struct state_pool *pool);

#endif
