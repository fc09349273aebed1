/* Sorting ids by something that they stand for. */
#ifndef NCPROF_BASE_SORT_H
#define NCPROF_BASE_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int (*id_comparison)(const void *context, uint32_t a, uint32_t b);

/* Both are stable, and false when memory runs out. */
bool sort_ids(uint32_t *ids, size_t count, id_comparison compare, const void *context);
/* Ascending by keys[id], in linear time. */
bool sort_ids_by_key(uint32_t *ids, size_t count, const uint64_t *keys);

/* The ids 0 to count - 1, for the caller to free. NULL when memory runs out. */
uint32_t *ids_in_order(size_t count);
uint32_t *sorted_ids(size_t count, id_comparison compare, const void *context);

/* These two move the items themselves, and are false when memory runs out. The array is the comparison's context. */
bool sort_items(void *items, size_t size, size_t count, id_comparison compare);
/* Moves item order[i] to place i. Afterwards order[old place] is the new place. */
bool permute(void *items, size_t size, uint32_t *order, size_t count);

void reverse_ids(uint32_t *ids, size_t count);

/* A key that orders as the number does. */
uint64_t sort_key_of_double(double value);

#endif
