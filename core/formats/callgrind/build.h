/* Handing a finished graph to the builder. */
#ifndef NCPROF_FORMATS_CALLGRIND_BUILD_H
#define NCPROF_FORMATS_CALLGRIND_BUILD_H

#include "core/formats/callgrind/graph.h"
#include "core/model/builder.h"

struct graph_target {
    struct builder *builder;
    struct diag *diag;
    struct scope scope;
    const column_id *columns; /* by event */
    bool is_flat, has_addresses;
};

void callgrind_build(const struct callgrind_graph *graph, const struct callgrind_names *names,
                     const struct graph_target *target);

#endif
