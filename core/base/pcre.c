/* PCRE2 on ncprof's memory. */
#include "core/base/pcre.h"

#include "core/base/memory.h"

static void *allocate(size_t size, void *unused)
{
    (void)unused;
    return memory_alloc(size, 1);
}

static void release(void *block, void *unused)
{
    (void)unused;
    memory_free(block);
}

pcre2_general_context *pcre_new_allocator(void)
{
    return pcre2_general_context_create(allocate, release, NULL);
}
