/* The parts of the layer that are still to be written. */
#include "core/query/engine/engine.h"
#include "core/query/engine/graph.h"

bool graph_apply_lenses(struct graph *graph, struct side *side, struct diag *diag)
{
    (void)graph;
    (void)side;
    return diag_usage(diag, "lenses on arcs are not supported yet");
}

size_t tree_memory(const struct tree *tree)
{
    (void)tree;
    return 0;
}

void tree_free(struct tree *tree)
{
    (void)tree;
}
