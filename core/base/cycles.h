/* The cycles of a directed graph: its strongly connected components. */
#ifndef NCPROF_BASE_CYCLES_H
#define NCPROF_BASE_CYCLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct edge {
    uint32_t from, to;
};

/* Sets leaders[v] to one vertex of those that v both reaches and is reached from, the same for all of them.
 * A vertex on no cycle leads itself. False when memory runs out. */
bool cycles_find(const struct edge *edges, size_t edge_count, uint32_t vertex_count, uint32_t *leaders);

#endif
