/* How cost flows through a graph, on the one assumption behind every estimate from arcs: a function does the same
 * whoever calls it. An edge from a vertex to itself carries nothing. */
#ifndef NCPROF_QUERY_ENGINE_FLOW_H
#define NCPROF_QUERY_ENGINE_FLOW_H

#include "core/query/engine/graph.h"

struct edge_flow {
    double weight;  /* its cost, or else a share of the callee's by calls; never negative */
    double portion; /* of all that enters the callee */
};

struct vertex_flow {
    double size;         /* its total, or else all that is known of it */
    double from_outside; /* the part of that which no edge brings */
    double outside_portion;
    uint32_t main_edge; /* the heaviest way in that leads up to a root; NO_ID for a root that has none heavier */
    bool is_root;
};

struct edge_range {
    const uint32_t *begin, *end;
};

struct flow {
    const struct graph *graph;
    uint32_t *first[HEADINGS], *adjacent[HEADINGS]; /* see flow_edges() */
    vertex_id *far_ends[HEADINGS]; /* of the edges in `adjacent`, to spare a search the edges themselves */
    struct edge_flow *edges;
    struct vertex_flow *vertices;
    vertex_id *order; /* callers before callees, but for the edges that close cycles */
    bool has_cycles;
};

/* Free it even after a failure. */
bool flow_build(struct flow *flow, const struct graph *graph, struct diag *diag);
void flow_free(struct flow *flow);

static inline struct edge_range flow_edges(const struct flow *flow, vertex_id vertex, enum heading heading)
{
    const uint32_t *edges = flow->adjacent[heading];
    return (struct edge_range){edges + flow->first[heading][vertex], edges + flow->first[heading][vertex + 1]};
}

/* How many passes an iteration over the graph may take: cycles need many, and a large graph can afford few. */
size_t flow_most_passes(const struct flow *flow);

#endif
