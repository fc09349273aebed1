/* All the stacks or arcs of a selection, lenses applied, for writing other formats. The baseline plays no part.
 * A visitor returns false to stop the walk, after failing the diag. */
#ifndef NCPROF_QUERY_WALK_H
#define NCPROF_QUERY_WALK_H

#include "core/query/query.h"

struct walked_stack {
    const item_id *items; /* from the root down */
    const site_id *sites; /* the same frames in the profile, for lines and addresses; NO_ID where there is none */
    size_t depth;
    size_t shared_depth; /* so many frames are as in the stack before */
    struct figure self;  /* never 0 */
};

typedef bool (*stack_visitor)(void *context, const struct walked_stack *stack);

enum stack_detail {
    STACKS_OF_ITEMS, /* each path of items once, without sites */
    STACKS_OF_SITES, /* stacks that differ only in lines or addresses stay apart; one may come more than once */
};

/* Depth first. The stacks add up to the sum of self. From arcs they are estimates; from a flat table, single frames. */
bool sums_walk_stacks(struct sums *sums, enum stack_detail detail, stack_visitor visit, void *context,
                      struct diag *diag);

struct walked_arc {
    item_id caller, callee;
    site_id site; /* of the call, or NO_ID */
    struct costs costs;
};

typedef bool (*arc_visitor)(void *context, const struct walked_arc *arc);

/* Each pair of items once, with a butterfly's figures. The arcs of one caller come together. */
bool sums_walk_arcs(struct sums *sums, arc_visitor visit, void *context, struct diag *diag);

#endif
