/* Stands between ncprof and its allocator, by the linker's --wrap, and fails the allocations that the environment
 * names: FAIL_FIRST to FAIL_LAST, counted from 1. Requests to an arena count too, since any of them may be the one
 * that needs a new block. At exit, the file FAIL_REPORT gets the number of requests and of blocks not freed.
 *
 * For the browser, FAIL_KEY=N counts from the Nth key (0: from the start), and fails nothing before or after that key's
 * frame. Each time that the browser is about to wait, the terminal's title becomes "KEYS REQUESTS", which tells a test
 * that the whole frame has arrived. FAIL_BY=exit, fault or recursion ends the program where it would fail. */
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "core/base/arena.h"
#include "tui/terminal/terminal.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_memory_alloc(size_t count, size_t size);
void *__real_memory_zeroed(size_t count, size_t size);
void *__real_memory_resize(void *block, size_t count, size_t size);
void __real_memory_free(void *block);
void *__real_arena_alloc(struct arena *arena, size_t size);
char *__real_arena_copy(struct arena *arena, struct slice text);
struct event __real_terminal_next_event(struct terminal *terminal, bool wait);

enum { EXIT_OF_A_LIBRARY = 7 };

static long first_to_fail, last_to_fail, failing_key, keys;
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
    failing_key = setting("FAIL_KEY");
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

static int overflow_stack(int depth) /* NOLINT(misc-no-recursion) */
{
    volatile char frame[512];
    frame[0] = (char)depth;
    return depth < INT_MAX ? overflow_stack(depth + 1) + frame[0] : 0;
}

static void end_if_asked(struct slice way)
{
    if (slice_is(way, "exit"))
        exit(EXIT_OF_A_LIBRARY);
    if (slice_is(way, "fault"))
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
    if (slice_is(way, "recursion"))
        overflow_stack(0);
}

/* A breakpoint here shows whose request fails. */
__attribute__((noinline)) static void *fail_request(void)
{
    end_if_asked(slice_of(getenv("FAIL_BY")));
    errno = ENOMEM;
    return NULL;
}

static bool is_to_fail(void)
{
    const long number = ++requests;
    return keys == failing_key && number >= first_to_fail && number <= last_to_fail;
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

struct event __wrap_terminal_next_event(struct terminal *terminal, bool wait)
{
    if (wait && getenv("FAIL_KEY")) {
        (void)printf("\033]2;%ld %ld\a", keys, atomic_load(&requests));
        (void)fflush(stdout);
    }
    const struct event event = __real_terminal_next_event(terminal, wait);
    if (event.kind == EVENT_KEY && ++keys == failing_key)
        requests = 0;
    return event;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
