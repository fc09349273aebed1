/* Lets the program link until core/query has trees. */
#include "core/query/tree.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

__attribute__((weak)) struct tree *sums_tree(struct sums *sums, enum tree_direction direction, struct diag *diag)
{
    diag_usage(diag, "this build has no trees");
    return 0;
}

__attribute__((weak)) uint32_t tree_count(const struct tree *tree)
{
    return 0;
}

__attribute__((weak)) const struct branch *tree_branch(const struct tree *tree, branch_id branch)
{
    return 0;
}

__attribute__((weak)) const struct costs *tree_baseline(const struct tree *tree, branch_id branch)
{
    return 0;
}

__attribute__((weak)) bool tree_open(struct tree *tree, branch_id branch, struct diag *diag)
{
    return 0;
}

__attribute__((weak)) bool tree_expand(struct tree *tree, branch_id from, id_vector *opened, bool *is_cut,
                                       struct diag *diag)
{
    return 0;
}

__attribute__((weak)) branch_id tree_hot_path(struct tree *tree, branch_id from, struct diag *diag)
{
    return 0;
}

__attribute__((weak)) branch_id tree_follow(struct tree *tree, const item_id *path, size_t depth, struct diag *diag)
{
    return 0;
}

__attribute__((weak)) branch_id tree_follow_names(struct tree *tree, const char *path, bool *is_whole,
                                                  struct diag *diag)
{
    return 0;
}

__attribute__((weak)) branch_id tree_find_item(struct tree *tree, item_id item, struct diag *diag)
{
    return 0;
}

__attribute__((weak)) bool tree_append_path(const struct tree *tree, branch_id branch, struct text *path,
                                            struct diag *diag)
{
    return 0;
}
