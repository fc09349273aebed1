/* From a tree to rows. */
#include "views/table/branches.h"

#include "core/base/sort.h"
#include "views/table/phrases.h"

static struct branch_mark *mark_of(const struct table *table, branch_id branch)
{
    return &branches_of(table)->marks.items[branch];
}

static uint32_t depth_of(const struct table *table, uint32_t entry)
{
    const struct branches *branches = branches_of(table);
    if (entry >= FIRST_ANCESTOR)
        return entry - FIRST_ANCESTOR;
    return (uint32_t)branches->ancestors.count + tree_branch(branches->tree, entry)->depth - 1;
}

static struct cell get_depth(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    return number_cell(depth_of(table, entry));
}

const struct table_column branch_columns[] = {
    {"depth", "Depth", "How far the row lies below a root, which has 0.", CELL_INTEGER, get_depth, .ascends = true},
    {0},
};

bool branches_grow(struct table *table, struct diag *diag)
{
    struct branches *branches = branches_of(table);
    table->entry_count = tree_count(branches->tree);
    return diag_allocated(diag, vector_extend(&branches->marks, table->entry_count, 0));
}

bool branches_open(struct table *table, enum tree_direction direction, struct diag *diag)
{
    struct branches *branches = branches_of(table);
    branches->direction = direction;
    if (!(branches->tree = sums_tree(table->sums, direction, diag)))
        return false;
    const struct branch *top = tree_branch(branches->tree, TREE_TOP);
    uint32_t has = top->child_count ? 0 : HAS_SELF | HAS_TOTAL;
    for (uint32_t i = 0; i < top->child_count && has != (HAS_SELF | HAS_TOTAL); i++)
        has |= costs_needs(&tree_branch(branches->tree, top->first_child + i)->now, 1);
    table->has |= has;
    return branches_grow(table, diag);
}

void branches_close(struct table *table)
{
    struct branches *branches = branches_of(table);
    vector_free(&branches->marks);
    vector_free(&branches->listing);
    vector_free(&branches->sorted_roots);
    vector_free(&branches->ancestors);
    vector_free(&branches->spans);
    id_map_free(&branches->counterparts);
}

struct costed branches_costs(const struct table *table, uint32_t entry)
{
    const struct branches *branches = branches_of(table);
    if (entry >= FIRST_ANCESTOR)
        return (struct costed){NO_ID, branches->ancestors.items[entry - FIRST_ANCESTOR], &unknown_costs, NULL};
    const struct branch *branch = tree_branch(branches->tree, entry);
    return (struct costed){.item = branch->item, .now = &branch->now, .base = tree_baseline(branches->tree, entry)};
}

static bool has_one_root(const struct table *table)
{
    return table->state.only_subject && table->subject.count && !branches_go_down(table);
}

/* With a subject for the only root, the whole allowance of nodes goes to it. */
static bool expand_tree(struct table *table, id_vector *opened, struct diag *diag)
{
    struct branches *branches = branches_of(table);
    if (!has_one_root(table))
        return tree_expand(branches->tree, TREE_TOP, opened, &branches->is_cut, diag);
    const struct branch top = *tree_branch(branches->tree, TREE_TOP);
    for (branch_id root = top.first_child; root < top.first_child + top.child_count; root++) {
        bool is_cut = false;
        if (table_subject_has(table, tree_branch(branches->tree, root)->item) &&
            !tree_expand(branches->tree, root, opened, &is_cut, diag))
            return false;
        branches->is_cut |= is_cut;
    }
    return true;
}

static void mark_matches_among_children(struct table *table, branch_id parent, struct diag *diag)
{
    const struct tree *tree = branches_of(table)->tree;
    const struct branch *branch = tree_branch(tree, parent);
    for (branch_id child = branch->first_child; child < branch->first_child + branch->child_count; child++) {
        if (!(mark_of(table, child)->matches = table_entry_matches(table, table->filter, child, diag)))
            continue;
        for (branch_id above = parent; above != NO_ID && !mark_of(table, above)->has_match_below;
             above = tree_branch(tree, above)->parent)
            mark_of(table, above)->has_match_below = true;
    }
}

bool branches_expand(struct table *table, struct diag *diag)
{
    struct branches *branches = branches_of(table);
    if (branches->is_expanded)
        return true;
    id_vector opened = {0};
    if (expand_tree(table, &opened, diag) && diag_allocated(diag, vector_push(&opened, TREE_TOP)) &&
        branches_grow(table, diag)) {
        for (size_t i = 0; i < opened.count; i++) {
            mark_of(table, opened.items[i])->is_expanded = true;
            if (table->filter)
                mark_matches_among_children(table, opened.items[i], diag);
        }
    }
    vector_free(&opened);
    return branches->is_expanded = diag_ok(diag);
}

bool branch_is_shown(const struct table *table, branch_id branch)
{
    const struct branch *node = tree_branch(branches_of(table)->tree, branch);
    if (node->depth == 1 && has_one_root(table) && !table_subject_has(table, node->item))
        return false;
    if (table_is_flame(table) && flame_weight(table, branch) == 0)
        return false;
    return !table->filter || mark_of(table, branch)->matches || mark_of(table, branch)->has_match_below;
}

bool branch_is_open(const struct table *table, branch_id branch)
{
    const struct branch_mark *mark = mark_of(table, branch);
    return table->filter ? !mark->is_closed : mark->is_open;
}

size_t branch_row(const struct table *table, branch_id branch)
{
    if (branch >= branches_of(table)->marks.count)
        return NO_ROW;
    const size_t row = mark_of(table, branch)->row;
    return row < table->rows.count && table->rows.items[row] == branch ? row : NO_ROW;
}

/* Last first, so that they come off the stack in order. */
static bool push_children(struct table *table, branch_id parent, id_vector *stack, struct diag *diag)
{
    const struct branch *branch = tree_branch(branches_of(table)->tree, parent);
    if (!branch->is_open || branch->child_count == 0)
        return true;
    if (!diag_allocated(diag, vector_reserve(stack, branch->child_count)))
        return false;
    uint32_t *children = stack->items + stack->count;
    size_t count = 0;
    for (branch_id child = branch->first_child; child < branch->first_child + branch->child_count; child++)
        if (branch_is_shown(table, child))
            children[count++] = child;
    if (!table_is_flame(table) && !table_sort(table, children, count, count, diag))
        return false;
    for (size_t i = 0; i < count; i++) {
        mark_of(table, children[i])->is_first = i == 0;
        mark_of(table, children[i])->is_last = i + 1 == count;
    }
    reverse_ids(children, count);
    stack->count += count;
    return true;
}

bool branches_list(struct table *table, bool is_full, id_vector *listing, struct diag *diag)
{
    const size_t limit = table->state.top && !table_is_flame(table) ? table->state.top : SIZE_MAX;
    id_vector stack = {0};
    listing->count = 0;
    id_vector *roots = &branches_of(table)->sorted_roots;
    bool ok = branches_grow(table, diag) && (roots->count || push_children(table, TREE_TOP, roots, diag)) &&
              diag_allocated(diag, vector_extend(&stack, roots->count, 0));
    if (ok && roots->count)
        memcpy(stack.items, roots->items, roots->count * sizeof *roots->items);
    while (ok && stack.count && listing->count < limit) {
        const branch_id branch = stack.items[--stack.count];
        const bool descends = branch_is_open(table, branch) || (is_full && mark_of(table, branch)->is_expanded);
        ok = diag_allocated(diag, vector_push(listing, branch)) &&
             (!descends || (diag_step(diag, 0) && push_children(table, branch, &stack, diag)));
    }
    vector_free(&stack);
    if (!ok)
        listing->count = 0;
    return ok;
}

void branches_take_rows(struct table *table, id_vector rows)
{
    vector_free(&table->rows);
    table->rows = rows;
    for (uint32_t row = 0; row < rows.count; row++)
        if (rows.items[row] < FIRST_ANCESTOR)
            mark_of(table, rows.items[row])->row = row;
}

/* On failure the old rows stay. */
bool branches_refresh_rows(struct table *table, struct diag *diag)
{
    id_vector rows = {0};
    if (!branches_list(table, table->use == TABLE_TO_EXPORT, &rows, diag)) {
        vector_free(&rows);
        return false;
    }
    branches_take_rows(table, rows);
    table_forget_measures(table);
    return true;
}

bool branches_arrange(struct table *table, struct diag *diag)
{
    const bool is_export = table->use == TABLE_TO_EXPORT;
    if ((is_export || table->filter) && !branches_expand(table, diag))
        return false;
    if (branches_of(table)->is_cut)
        diag_warn(&table->scratch->notes, NOWHERE,
                  "the tree goes on: below its roots, branches under 0.01%% or past 100,000 nodes are left out");
    if (table_is_flame(table))
        return true;
    return (is_export || branches_replay(table, diag)) && branches_refresh_rows(table, diag);
}

static enum branch_look look_of_branch(const struct table *table, branch_id branch)
{
    const bool has_children = table->filter ? mark_of(table, branch)->has_match_below
                                            : tree_branch(branches_of(table)->tree, branch)->has_children;
    if (!has_children)
        return BRANCH_LEAF;
    return branch_is_open(table, branch) ? BRANCH_OPEN : BRANCH_CLOSED;
}

struct row_look branches_look(const struct table *table, uint32_t entry)
{
    const struct branches *branches = branches_of(table);
    const uint32_t depth = depth_of(table, entry);
    const size_t row_above = depth ? depth - 1 : NO_ROW; /* for an ancestor or a root */
    if (entry >= FIRST_ANCESTOR)
        return (struct row_look){
            .is_dim = true, .depth = depth, .parent = row_above, .is_first = true, .is_last = true};
    const struct branch *branch = tree_branch(branches->tree, entry);
    const struct branch_mark *mark = mark_of(table, entry);
    return (struct row_look){
        .is_dim = table->filter && !mark->matches,
        .tag = branch->ends_cycle ? "(recursive)" : NULL,
        .branch = look_of_branch(table, entry),
        .depth = depth,
        .parent = branch->parent == TREE_TOP ? row_above : branch_row(table, branch->parent),
        .is_first = mark->is_first,
        .is_last = mark->is_last,
    };
}

/* As much of the path's end as leaves the rule room for the rest. */
static void describe_path(struct table *table, branch_id branch, struct display display, struct text *out)
{
    enum { MOST_NAMED = 8, PATH_CELLS = 46 };
    const struct tree *tree = branches_of(table)->tree;
    const char *arrow = branches_go_down(table) ? " › " : " from ";
    const size_t start = out->length;
    branch_id path[MOST_NAMED];
    size_t count = 0;
    for (; branch != TREE_TOP && count < MOST_NAMED; branch = tree_branch(tree, branch)->parent) {
        text_append_string(out, count ? arrow : "");
        table_append_item_name(table, tree_branch(tree, branch)->item, display, out);
        if (count && text_cells(slice_from(text_slice(out), start), display) > PATH_CELLS)
            break;
        path[count++] = branch;
    }
    text_truncate(out, start);
    if (branch != TREE_TOP)
        text_format(out, "…%s", arrow);
    while (count--) {
        table_append_item_name(table, tree_branch(tree, path[count])->item, display, out);
        text_append_string(out, count ? arrow : "");
    }
}

void branches_describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                       struct text *position)
{
    (void)position;
    const struct tree *tree = branches_of(table)->tree;
    const struct branch *branch = tree_branch(tree, entry);
    const struct figure share =
        figure_share(costs_total(&branch->now), costs_total(&tree_branch(tree, branch->parent)->now));
    describe_path(table, entry, display, detail);
    if (branch->parent == TREE_TOP) {
        phrase_place(table, branch->item, detail);
    } else if (figure_is_known(share)) {
        text_append_string(detail, SEPARATOR);
        phrase_figure(share, CELL_PERCENT, UNIT_COUNT, detail);
        text_append_string(detail, branches_go_down(table) ? " of its caller" : " of the total above");
    }
    phrase_estimate(&branch->now, detail);
}

/* Pairs all children of a branch at once, so that a wide one costs linear time. */
static bool pair_children(const struct table *table, size_t companion, branch_id own, branch_id other)
{
    struct branches *branches = branches_of(table);
    struct tree *other_tree = branches_of(table->companions.items[companion].table)->tree;
    const struct branch *parent = tree_branch(branches->tree, own);
    struct id_map by_item = {0};
    bool ok = other == TREE_TOP && own != TREE_TOP ? true : tree_open(other_tree, other, &table->scratch->notes);
    if (ok && (other != TREE_TOP || own == TREE_TOP)) {
        const struct branch *twin = tree_branch(other_tree, other);
        for (branch_id child = twin->first_child; ok && child < twin->first_child + twin->child_count; child++)
            ok = id_map_put(&by_item, tree_branch(other_tree, child)->item, child);
    }
    for (branch_id child = parent->first_child; ok && child < parent->first_child + parent->child_count; child++) {
        const branch_id found = id_map_get(&by_item, tree_branch(branches->tree, child)->item);
        ok =
            id_map_put(&branches->counterparts, id_pair((uint32_t)companion, child), found == NO_ID ? TREE_TOP : found);
    }
    id_map_free(&by_item);
    return diag_allocated(&table->scratch->notes, ok);
}

/* In the map, TREE_TOP stands for a branch that the other metric lacks. */
uint32_t branches_counterpart(const struct table *table, uint32_t entry, size_t companion)
{
    struct branches *branches = branches_of(table);
    id_vector unpaired = {0};
    branch_id own = entry, other = TREE_TOP;
    bool ok = entry < FIRST_ANCESTOR;
    while (ok && own != TREE_TOP &&
           (other = id_map_get(&branches->counterparts, id_pair((uint32_t)companion, own))) == NO_ID) {
        ok = diag_allocated(&table->scratch->notes, vector_push(&unpaired, own));
        own = tree_branch(branches->tree, own)->parent;
        other = TREE_TOP;
    }
    while (ok && unpaired.count && (ok = pair_children(table, companion, own, other))) {
        own = unpaired.items[--unpaired.count];
        other = id_map_get(&branches->counterparts, id_pair((uint32_t)companion, own));
    }
    vector_free(&unpaired);
    return ok && other != TREE_TOP ? other : NO_ID;
}
