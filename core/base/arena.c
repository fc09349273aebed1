/* Many small allocations that die together. */
#include "core/base/arena.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/base/memory.h"

enum { ALIGNMENT = 8, FIRST_BLOCK_SIZE = 4096, LARGEST_BLOCK_SIZE = 1 << 20 };

struct arena_block {
    struct arena_block *next;
    uint64_t size;
    char data[];
};

static struct arena_block *new_block(size_t size)
{
    struct arena_block *block = memory_alloc(1, sizeof *block + size);
    if (block)
        *block = (struct arena_block){.size = size};
    return block;
}

static void *alloc_in_new_block(struct arena *arena, size_t size)
{
    size_t block_size = arena->blocks ? 2 * arena->blocks->size : FIRST_BLOCK_SIZE;
    if (block_size > LARGEST_BLOCK_SIZE)
        block_size = LARGEST_BLOCK_SIZE;
    /* A large request gets a block of its own, behind the one in use, whose rest is then not wasted. */
    const bool stands_alone = size > block_size / 4;
    struct arena_block *block = new_block(stands_alone ? size : block_size);
    if (!block)
        return NULL;
    struct arena_block **link = stands_alone && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *link;
    *link = block;
    if (!stands_alone) {
        arena->next = block->data + size;
        arena->end = block->data + block_size;
    }
    return block->data;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > PTRDIFF_MAX / 2)
        return NULL;
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->next || size > (size_t)(arena->end - arena->next))
        return alloc_in_new_block(arena, size);
    void *start = arena->next;
    arena->next += size;
    return start;
}

char *arena_copy(struct arena *arena, struct slice text)
{
    char *copy = arena_alloc(arena, text.length + 1);
    if (!copy)
        return NULL;
    if (text.length)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : arena_alloc(arena, (size_t)length + 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        memory_free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (struct arena){0};
}
