/* The flame view: the tree, with each frame as wide as its cost. It is exported as the tree is. */
#include "core/base/compare.h"
#include "views/table/branches.h"
#include "views/table/phrases.h"

/* All frames of the zoom but its last, which is the root. */
static bool keep_ancestors(struct table *table)
{
    struct text name = {0};
    bool ok = true;
    for (struct slice path = slice_of(table->state.zoom); ok && zoom_take(&path, &name) && path.length;) {
        const char *kept = name.failed ? NULL : arena_copy(&table->arena, text_slice(&name));
        ok = kept && vector_push(&branches_of(table)->ancestors, slice_of(kept));
        text_truncate(&name, 0);
    }
    text_free(&name);
    return ok;
}

static bool open_flame(struct table *table, struct diag *diag)
{
    table->default_sort = table->state.invert ? "self" : "total";
    return branches_open(table, table->state.invert ? TREE_CALLERS : TREE_CALLEES, diag) &&
           (!table_is_flame(table) || table->state.invert || diag_allocated(diag, keep_ancestors(table)));
}

static uint32_t deepest(const struct table *table)
{
    uint32_t depth = 0;
    for (size_t row = 0; row < table->rows.count; row++) {
        const uint32_t own = branches_look(table, table->rows.items[row]).depth;
        depth = MAX(depth, own);
    }
    return depth;
}

static void describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                     struct text *position)
{
    const struct costed costed = branches_costs(table, entry);
    text_format(position, "depth %u/%u", branches_look(table, entry).depth + 1, deepest(table) + 1);
    if (entry >= FIRST_ANCESTOR) {
        text_append(detail, costed.name);
        text_append_string(detail, SEPARATOR "above the zoom; Enter makes it the root");
        return;
    }
    if (branches_of(table)->spans.items[branch_row(table, entry)].is_merged)
        text_append_string(detail,
                           branches_of(table)->marks.items[entry].is_revealed ? "narrow: " : "widest of the narrow: ");
    table_append_item_name(table, costed.item, display, detail);
    /* The cost that makes the width comes first, as the other may find no room. */
    const struct costs *base = costed.base ? costed.base : &unknown_costs;
    if (branches_go_down(table))
        phrase_cost(table, "total", costs_total(costed.now), costs_total(base), detail);
    phrase_cost(table, "self", costs_self(costed.now), costs_self(base), detail);
    if (!branches_go_down(table))
        phrase_cost(table, "total", costs_total(costed.now), costs_total(base), detail);
    phrase_estimate(costed.now, detail);
}

static const struct view_methods methods = {
    .columns = branch_columns,
    .exported = BRANCH_EXPORTS,
    .shown = "total total_pct self calls " PLACE_COLUMNS,
    .sort = "total",
    BRANCH_METHODS,
    .open = open_flame,
    .describe = describe,
};

const struct view view_flame = {
    .name = "flame",
    .key = '6',
    .order = 5,
    .summary = "the tree as a flame graph; printed as the tree is",
    .help = "A frame is as wide as its total, with what it calls below it. The gap under a frame is its self cost.",
    .enter = "zoom",
    .hints = "h\r[/*I",
    .shape = SHAPE_FLAME,
    .lists_functions = true,
    .methods = &methods,
};
