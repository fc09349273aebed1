/* Interned byte strings, numbered from 0 in the order of first sight. A zeroed table is empty and ready.
 * With a vector indexed by the id beside it, this is also the map from text, or from any packed key, to a value. */
#ifndef NCPROF_BASE_STRING_TABLE_H
#define NCPROF_BASE_STRING_TABLE_H

#include "core/base/arena.h"
#include "core/base/id_index.h"
#include "core/base/vector.h"

struct strings {
    VECTOR(struct slice) list; /* each NUL-ended, aligned to 8 bytes, and never moved */
    struct arena arena;
    struct id_index index;
};

/* Copies a new text, whose id is then the previous strings_count(). NO_ID when memory runs out. */
uint32_t strings_intern(struct strings *strings, struct slice text);
/* NO_ID if the text is absent. */
uint32_t strings_find(const struct strings *strings, struct slice text);
/* Frees the hash index. strings_get() still works; strings_find() does not until strings_intern() rebuilds it. */
void strings_drop_index(struct strings *strings);
void strings_free(struct strings *strings);

static inline struct slice strings_get(const struct strings *strings, uint32_t id)
{
    return strings->list.items[id];
}

static inline uint32_t strings_count(const struct strings *strings)
{
    return (uint32_t)strings->list.count;
}

#endif
