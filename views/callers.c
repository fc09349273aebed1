/* The callers view: the tree upside down, from each function up through those that called it. */
#include "views/table/branches.h"

static bool open_callers(struct table *table, struct diag *diag)
{
    return branches_open(table, TREE_CALLERS, diag);
}

static const struct view_methods methods = {
    .columns = branch_columns,
    .exported = BRANCH_EXPORTS,
    .shown = "self self_pct total calls total_per_call " PLACE_COLUMNS,
    .sort = "self",
    BRANCH_METHODS,
    .open = open_callers,
    .describe = branches_describe,
};

const struct view view_callers = {
    .name = "callers",
    .key = '5',
    .order = 4,
    .summary = "each function, and the paths that led to it",
    .help =
        "The roots are the functions. Each level opens to those that called it, with the part that came through them.",
    .enter = "butterfly",
    .hints = "l*\rRe",
    .shape = SHAPE_TREE,
    .lists_functions = true,
    .methods = &methods,
};
