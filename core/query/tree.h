/* Call trees of items, which open lazily. Below its top, a tree made from arcs is an estimate. */
#ifndef NCPROF_QUERY_TREE_H
#define NCPROF_QUERY_TREE_H

#include "core/query/query.h"

enum tree_direction {
    TREE_CALLEES, /* from the outermost frames down: a node's total is its self plus its children's totals */
    /* Its roots are the rows of flat, and a node's children are its callers. Self, total and calls are the root's, as
     * far as they came through that path. So self is the width in a flame drawn from its leaves. */
    TREE_CALLERS,
};

/* Nodes are numbered in the order of opening, and keep their numbers for the life of the sums. */
typedef uint32_t branch_id;
/* Stands above the roots, with no item, and holds what the lenses kept. It is open from the start. */
enum { TREE_TOP = 0 };

struct branch {
    item_id item;
    branch_id parent;                  /* NO_ID for the top */
    uint32_t depth;                    /* 0 for the top, 1 for a root */
    uint32_t first_child, child_count; /* once open: consecutive ids, heaviest first, ties by name */
    bool has_children, is_open;
    bool ends_cycle; /* from arcs: the item is on the path already, where its cost is counted */
    struct costs now;
};

struct tree;

/* It belongs to the sums. */
struct tree *sums_tree(struct sums *sums, enum tree_direction direction, struct diag *diag);
/* Every id is below this. */
uint32_t tree_count(const struct tree *tree);
/* Valid until more is opened. */
const struct branch *tree_branch(const struct tree *tree, branch_id branch);
/* NULL without a baseline. */
const struct costs *tree_baseline(const struct tree *tree, branch_id branch);

/* Works out the children, if that is still to do. */
bool tree_open(struct tree *tree, branch_id branch, struct diag *diag);
/* Opens all below `from`, and appends to `opened` (optional) each branch whose children a full listing has, `from`
 * among them. A callers tree, and any tree from arcs, stops at 0.01% or about 100,000 nodes, and then sets `is_cut`.
 * The answer does not depend on what was open before. */
bool tree_expand(struct tree *tree, branch_id from, id_vector *opened, bool *is_cut, struct diag *diag);

/* Each of these opens what it passes, and gives NO_ID only on failure. */

/* The end of the path that always takes the heaviest child. */
branch_id tree_hot_path(struct tree *tree, branch_id from, struct diag *diag);
/* As far down a path of items, from a root, as the tree has it: see the result's depth. */
branch_id tree_follow(struct tree *tree, const item_id *path, size_t depth, struct diag *diag);
/* The heaviest branch of an item; in a callers tree, its root. TREE_TOP if there is none. */
branch_id tree_find_item(struct tree *tree, item_id item, struct diag *diag);

/* Appends the names from the root down to `branch`, written as for zoom. Under a zoom, the root is that zoom's last
 * frame, and the path starts with the frames above it: so it can be the next zoom as it is. */
bool tree_append_path(const struct tree *tree, branch_id branch, struct text *path, struct diag *diag);

#endif
