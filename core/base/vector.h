/* Growable arrays. A zeroed vector is empty and ready. The macros evaluate `vector` more than once. */
#ifndef NCPROF_BASE_VECTOR_H
#define NCPROF_BASE_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/memory.h"

#define VECTOR(type)                                                                                                   \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                                  \
        size_t count, capacity;                                                                                        \
    }

typedef VECTOR(uint32_t) id_vector;
typedef VECTOR(double) double_vector;

/* Each of these is false when memory runs out, and then leaves the vector as it was. */
#define vector_reserve(vector, extra)                                                                                  \
    ((vector)->capacity - (vector)->count >= (size_t)(extra) ||                                                        \
     vector_grow(&(vector)->items, &(vector)->capacity, (vector)->count, (extra), sizeof *(vector)->items))
#define vector_push(vector, ...)                                                                                       \
    (vector_reserve(vector, 1) ? ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count++, true) : false)
/* Lengthens the vector to at least `wanted` items, setting each new byte to `fill` (0xff makes NO_ID). */
#define vector_extend(vector, wanted, fill)                                                                            \
    ((((vector)->items && (vector)->count >= (size_t)(wanted)) ||                                                      \
      vector_grow_filled(&(vector)->items, &(vector)->capacity, &(vector)->count, (wanted), sizeof *(vector)->items,   \
                         (fill))) &&                                                                                   \
     (vector)->items)

#define vector_last(vector) ((vector)->items[(vector)->count - 1])
#define vector_free(vector)                                                                                            \
    (memory_free((void *)(vector)->items), (vector)->items = NULL, (void)((vector)->count = (vector)->capacity = 0))

bool vector_grow(void *items_address, size_t *capacity, size_t count, size_t extra, size_t item_size);
bool vector_grow_filled(void *items_address, size_t *capacity, size_t *count, size_t wanted, size_t item_size,
                        int fill);

#endif
