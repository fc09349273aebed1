/* The lenses on a graph of functions, one at a time. Each changes the graph, after which the flow is stale. */
#ifndef NCPROF_QUERY_ENGINE_GRAPH_LENS_H
#define NCPROF_QUERY_ENGINE_GRAPH_LENS_H

#include "core/query/engine/flow.h"

struct graph_lens {
    const struct side *side;
    struct graph *graph;
    struct flow flow;
    bool *is_match; /* by vertex */
    struct diag *diag;
};

/* Takes the matches out, and hands their cost and their calls to their callers. */
bool graph_hide(struct graph_lens *lens);

#endif
