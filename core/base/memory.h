/* The one allocator. Every call can fail, and a failure is NULL. */
#ifndef NCPROF_BASE_MEMORY_H
#define NCPROF_BASE_MEMORY_H

#include <stddef.h>

/* Room for `count` items of `size` bytes. An overflowing product fails; a zero one succeeds. */
void *memory_alloc(size_t count, size_t size);
void *memory_zeroed(size_t count, size_t size);
/* On failure `block` stays valid. */
void *memory_resize(void *block, size_t count, size_t size);
void memory_free(void *block);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
