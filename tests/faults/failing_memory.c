/* Stands between ncprof and its allocator, by the linker's --wrap, and fails the allocations that the environment
 * names: FAIL_FIRST to FAIL_LAST, counted from 1. Requests to an arena count too, since any of them may be the one
 * that needs a new block. At exit, the file FAIL_REPORT gets the number of requests and of blocks not freed. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/arena.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_memory_alloc(size_t count, size_t size);
void *__real_memory_zeroed(size_t count, size_t size);
void *__real_memory_resize(void *block, size_t count, size_t size);
void __real_memory_free(void *block);
void *__real_arena_alloc(struct arena *arena, size_t size);
char *__real_arena_copy(struct arena *arena, struct slice text);

static long first_to_fail, last_to_fail;
static atomic_long requests, live_blocks;

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void read_settings(void)
{
    first_to_fail = setting("FAIL_FIRST");
    last_to_fail = setting("FAIL_LAST");
}

__attribute__((destructor)) static void write_report(void)
{
    const char *path = getenv("FAIL_REPORT");
    FILE *report = path ? fopen(path, "w") : NULL;
    if (report) {
        (void)fprintf(report, "%ld %ld\n", atomic_load(&requests), atomic_load(&live_blocks));
        (void)fclose(report);
    }
}

/* A breakpoint here shows whose request fails. */
__attribute__((noinline)) static void *fail_request(void)
{
    errno = ENOMEM;
    return NULL;
}

static bool is_to_fail(void)
{
    const long number = ++requests;
    return number >= first_to_fail && number <= last_to_fail;
}

static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

void *__wrap_memory_alloc(size_t count, size_t size)
{
    return is_to_fail() ? fail_request() : counted(__real_memory_alloc(count, size));
}

void *__wrap_memory_zeroed(size_t count, size_t size)
{
    return is_to_fail() ? fail_request() : counted(__real_memory_zeroed(count, size));
}

void *__wrap_memory_resize(void *block, size_t count, size_t size)
{
    if (!block)
        return __wrap_memory_alloc(count, size);
    return is_to_fail() ? fail_request() : __real_memory_resize(block, count, size);
}

void __wrap_memory_free(void *block)
{
    live_blocks -= block != NULL;
    __real_memory_free(block);
}

void *__wrap_arena_alloc(struct arena *arena, size_t size)
{
    return is_to_fail() ? fail_request() : __real_arena_alloc(arena, size);
}

char *__wrap_arena_copy(struct arena *arena, struct slice text)
{
    return is_to_fail() ? fail_request() : __real_arena_copy(arena, text);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
