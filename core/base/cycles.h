/* The cycles of a directed graph, as its strongly connected components: a vertex in no cycle is one by itself. */
#ifndef NCPROF_BASE_CYCLES_H
#define NCPROF_BASE_CYCLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct edge {
    uint32_t from, to;
};

struct cycles {
    uint32_t *of_vertex; /* no edge leads to a component of a higher number */
    uint32_t *sizes;     /* by component */
    uint32_t count;
};

/* False when memory runs out. Free the result either way. */
bool cycles_find(struct cycles *cycles, uint32_t vertex_count, const struct edge *edges, size_t edge_count);
void cycles_free(struct cycles *cycles);

static inline bool cycles_contain(const struct cycles *cycles, uint32_t vertex)
{
    return cycles->sizes[cycles->of_vertex[vertex]] > 1;
}

#endif
