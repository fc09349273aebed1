/* zlib, with its memory from the one allocator. */
#ifndef NCPROF_BASE_ZLIB_MEMORY_H
#define NCPROF_BASE_ZLIB_MEMORY_H

#define ZLIB_CONST
#include <zlib.h>

#include "core/base/memory.h"

/* The "window bits" that ask for the largest window, and for gzip's header and trailer. */
enum { ZLIB_GZIP_WINDOW = MAX_WBITS + 16 };

static inline void *zlib_allocate(void *context, uInt count, uInt size)
{
    (void)context;
    return memory_alloc(count, size);
}

static inline void zlib_release(void *context, void *block)
{
    (void)context;
    memory_free(block);
}

/* For inflateInit2() or deflateInit2(). */
static inline z_stream zlib_new_stream(void)
{
    return (z_stream){.zalloc = zlib_allocate, .zfree = zlib_release};
}

#endif
