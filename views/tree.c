/* The tree view: call paths from the outermost frames down. */
#include "views/table/branches.h"

static bool open_tree(struct table *table, struct diag *diag)
{
    return branches_open(table, TREE_CALLEES, diag);
}

static const struct view_methods methods = {
    .columns = branch_columns,
    .exported = BRANCH_EXPORTS,
    .shown = "total total_pct self calls total_per_call " PLACE_COLUMNS,
    .sort = "total",
    BRANCH_METHODS,
    .open = open_tree,
    .describe = branches_describe,
};

const struct view view_tree = {
    .name = "tree",
    .key = '4',
    .order = 3,
    .summary = "call paths, from the outermost function down",
    .help = "Each row is one call path. Its total is its self cost plus the totals of the rows directly below it.",
    .enter = "zoom",
    .hints = "l*\rRe",
    .shape = SHAPE_TREE,
    .lists_functions = true,
    .methods = &methods,
};
