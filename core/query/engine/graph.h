/* A side without whole stacks, as a graph of who calls whom. */
#ifndef NCPROF_QUERY_ENGINE_GRAPH_H
#define NCPROF_QUERY_ENGINE_GRAPH_H

#include "core/query/engine/side.h"

typedef uint32_t vertex_id; /* a row of `vertices` */

/* Two vertices may have several edges between them, one for each site. */
struct graph_edge {
    vertex_id caller, callee;
    site_id site;
    uint8_t cost_estimate, calls_estimate; /* enum estimate */
    double cost, calls;                    /* NaN where unknown */
};

typedef VECTOR(struct graph_edge) edge_vector;

/* A part of a vertex's self cost. */
struct place {
    vertex_id vertex;
    site_id site; /* or NO_ID */
    double self;
};

struct graph {
    struct cost_table vertices; /* one that is not listed has only edges, or was dropped by a lens */
    edge_vector edges;
    VECTOR(struct place) places;
    bool has_places;
};

/* Keyed by function, with the lenses applied. It belongs to the side. NULL on failure. */
const struct graph *side_graph(struct side *side, struct diag *diag);
/* The same, with its places. */
const struct graph *side_graph_with_places(struct side *side, struct diag *diag);
/* Applies a side's lenses to its graph, which has places. */
bool graph_apply_lenses(struct graph *graph, struct side *side, struct diag *diag);
/* side_sum() for a side without whole stacks. */
bool graph_sum(struct side *side, const struct keying *keying, struct cost_table *table, struct diag *diag);

/* An edge's figures as a row's. Self is known only where the callee's own figures leave no doubt. */
struct costs edge_costs(const struct graph_edge *edge, const struct costs *callee);
/* Accepts NULL. */
size_t graph_memory(const struct graph *graph);
void graph_clear(struct graph *graph);

enum heading { TO_CALLEES, TO_CALLERS, HEADINGS };

static inline vertex_id edge_far_end(const struct graph_edge *edge, enum heading heading)
{
    return heading == TO_CALLEES ? edge->callee : edge->caller;
}

static inline vertex_id edge_near_end(const struct graph_edge *edge, enum heading heading)
{
    return heading == TO_CALLEES ? edge->caller : edge->callee;
}

#endif
