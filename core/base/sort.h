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

void reverse_ids(uint32_t *ids, size_t count);

/* A key that orders as the number does. */
uint64_t sort_key_of_double(double value);

#endif
