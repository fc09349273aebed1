/* The strongly connected components of a directed graph: in a call graph, its cycles. */
#ifndef NCPROF_BASE_COMPONENTS_H
#define NCPROF_BASE_COMPONENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct edge {
    uint32_t from, to;
};

struct components {
    uint32_t *of_vertex; /* no edge leads to a component of a higher number */
    uint32_t *sizes;     /* by component */
    uint32_t count;
};

/* False when memory runs out. Free the result either way. */
bool components_find(struct components *components, uint32_t vertex_count, const struct edge *edges, size_t edge_count);
void components_free(struct components *components);

static inline bool components_in_cycle(const struct components *components, uint32_t vertex)
{
    return components->sizes[components->of_vertex[vertex]] > 1;
}

#endif
