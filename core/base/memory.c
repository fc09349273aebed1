/* The one allocator. */
#include "core/base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static bool overflows(size_t count, size_t size)
{
    return size && count > PTRDIFF_MAX / size;
}

void *memory_alloc(size_t count, size_t size)
{
    return memory_resize(NULL, count, size);
}

void *memory_zeroed(size_t count, size_t size)
{
    if (overflows(count, size))
        return NULL;
    return calloc(count ? count : 1, size ? size : 1);
}

void *memory_resize(void *block, size_t count, size_t size)
{
    if (overflows(count, size))
        return NULL;
    return realloc(block, count && size ? count * size : 1);
}

void memory_free(void *block)
{
    free(block);
}
