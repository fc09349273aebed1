/* The inside of a tree, and how each side of it works out the children of a branch. */
#ifndef NCPROF_QUERY_ENGINE_GROWTH_H
#define NCPROF_QUERY_ENGINE_GROWTH_H

#include "core/query/engine/call_graph.h"
#include "core/query/engine/engine.h"

/* What a branch stands for on one side. A zeroed one has no children there. */
union reach {
    struct {
        uint32_t first, count; /* in `members` */
    } frames;
    struct {
        double share; /* of the vertex, in a tree of callees */
        vertex_id vertex;
        bool has_children;
    } arcs;
};

/* A frame on a branch. In a callers tree it has been reached by going up from `origin`, whose figures count. */
struct member {
    uint32_t frame, origin;
};

/* A child that is not yet in the tree. */
struct sprout {
    union reach reach;
    bool has_children, ends_cycle;
};

struct grower {
    struct side *side;
    const struct frames *frames;    /* either this */
    const struct call_graph *calls; /* or this */
    struct costs absent;            /* of a branch that only the other side has */
    VECTOR(union reach) reaches;    /* by branch */
    VECTOR(struct member) members;

    /* The children of the branch being opened. Growing changes nothing else, so it can be tried again. */
    struct cost_table children; /* by item, in base units */
    VECTOR(struct sprout) sprouts;
    VECTOR(struct member) new_members;
    size_t new_members_start; /* where in `members` they belong, which has room for them */
};

struct tree {
    struct sums *sums;
    enum tree_direction direction;
    VECTOR(struct branch) branches;
    VECTOR(struct costs) base;
    struct grower growers[MAX_SIDES];
    /* For a tree from arcs: the items from a root down to `marked`. */
    struct slots is_on_path; /* by item: how many times */
    branch_id marked;
    /* For the branch being opened. */
    id_vector order;     /* of its children */
    id_vector base_rows; /* of each of them in the baseline, or NO_ID */
};

/* Each fills the grower's children, sprouts and new members. `costs` are the branch's on that side. */
bool grow_from_stacks(struct grower *grower, const struct tree *tree, branch_id branch, struct diag *diag);
bool grow_from_arcs(struct grower *grower, const struct tree *tree, branch_id branch, const struct costs *costs,
                    struct diag *diag);

/* The work of opening a branch, in frames. */
size_t tree_opening_work(const struct tree *tree, branch_id branch);

#endif
