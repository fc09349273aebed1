/* The call graph of `opreport --callgraph`, which counts pairs of frames and leaves inclusive costs to be worked out.
 */
#ifndef NCPROF_FORMATS_OPREPORT_GRAPH_H
#define NCPROF_FORMATS_OPREPORT_GRAPH_H

#include "core/base/cycles.h"
#include "core/formats/opreport/lines.h"
#include "core/model/builder.h"

/* Where one group of columns goes. */
struct opreport_group {
    struct scope scope;
    column_id column;
    double sum;                      /* of the rows */
    struct opreport_figure greatest; /* whose percentage says most about the whole */
};

/* An arc is printed in the blocks of both its ends. */
enum opreport_side { OPREPORT_AS_CALLEE, OPREPORT_AS_CALLER, OPREPORT_SIDE_COUNT };

/* Set the first three fields of a zeroed one. */
struct opreport_graph {
    struct builder *builder;
    struct diag *diag;
    size_t group_count;

    VECTOR(struct edge) arcs;                       /* by arc: its two functions */
    double_vector arc_samples[OPREPORT_SIDE_COUNT]; /* by arc and group */
    double_vector self;                             /* by function and group */
    VECTOR(bool) has_block;                         /* by function */
};

void opreport_graph_add_self(struct opreport_graph *graph, function_id function, const struct opreport_figure *figures);
void opreport_graph_add_arc(struct opreport_graph *graph, struct edge arc, enum opreport_side side,
                            const struct opreport_figure *figures);
/* Gives the builder the arcs and inclusive costs. */
void opreport_graph_write(struct opreport_graph *graph, const struct opreport_group *groups);
void opreport_graph_free(struct opreport_graph *graph);

/* The group's 100%, which is more than its rows if some are missing. */
double opreport_group_whole(const struct opreport_group *group);

#endif
