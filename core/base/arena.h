/* Many small allocations that die together. A zeroed arena is empty and ready. */
#ifndef NCPROF_BASE_ARENA_H
#define NCPROF_BASE_ARENA_H

#include <stddef.h>

#include "core/base/slice.h"

struct arena {
    struct arena_block *blocks;
    char *next, *end;
};

/* Aligned to 8 bytes, not zeroed, never moved. NULL when memory runs out. */
void *arena_alloc(struct arena *arena, size_t size);
/* A NUL-ended copy. */
char *arena_copy(struct arena *arena, struct slice text);
char *arena_format(struct arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_free(struct arena *arena);

#endif
