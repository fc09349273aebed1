/* Who calls whom among a side's items, with each pair once. */
#ifndef NCPROF_QUERY_ENGINE_CALL_GRAPH_H
#define NCPROF_QUERY_ENGINE_CALL_GRAPH_H

#include "core/query/engine/flow.h"
#include "core/query/engine/frames.h"

struct frame_arc {
    uint32_t caller, callee; /* keys */
    site_id site;            /* of the first such call */
    uint32_t covered;
    struct costs costs;
};

typedef VECTOR(struct frame_arc) frame_arc_vector;

/* The arcs inside stacks. A stack counts once in each. */
bool frames_list_arcs(const struct frames *frames, const struct keying *keying, frame_arc_vector *arcs,
                      struct diag *diag);

/* Of a side without whole stacks. */
struct call_graph {
    struct graph graph; /* keyed by item */
    struct flow flow;
};

/* It belongs to the side. NULL on failure. */
const struct call_graph *side_call_graph(struct side *side, struct diag *diag);
/* Whether a side's arcs join its items: they lead to functions, so to no line or address. */
bool side_has_item_arcs(const struct side *side);
/* Accepts NULL. */
void call_graph_free(struct call_graph *call_graph);

#endif
