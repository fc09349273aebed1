/* Opening, closing and finding branches. What the user opens is kept as a list of steps that name their branches by
 * key, so that it is part of a plain state and can be replayed on another thread's tree. */
#include <stdio.h>

#include "views/table/branches.h"

struct branch_step {
    const struct branch_step *earlier;
    const struct row_key *key;
    enum branch_change change;
};

/* By depth, since under recursion the frames above a zoom share their names with those below. */
static const struct row_key *ancestor_key(struct table *table, size_t depth)
{
    char name[sizeof "[above 18446744073709551615]"];
    (void)snprintf(name, sizeof name, "[above %zu]", depth);
    const struct row_key *key = pool_key(workspace_pool(table->workspace), NULL, slice_of(name));
    diag_allocated(&table->scratch->notes, key);
    return key;
}

const struct row_key *branches_key(struct table *table, uint32_t entry)
{
    struct branches *branches = branches_of(table);
    struct state_pool *pool = workspace_pool(table->workspace);
    if (entry >= FIRST_ANCESTOR)
        return ancestor_key(table, entry - FIRST_ANCESTOR);
    id_vector unnamed = {0};
    struct text name = {0};
    bool ok = true;
    for (branch_id at = entry; ok && at != TREE_TOP && !branches->marks.items[at].key;
         at = tree_branch(branches->tree, at)->parent)
        ok = vector_push(&unnamed, at);
    while (ok && unnamed.count) {
        const branch_id id = unnamed.items[--unnamed.count];
        const struct branch *branch = tree_branch(branches->tree, id);
        text_truncate(&name, 0);
        table_append_item_key(table, branch->item, &name);
        ok = !name.failed && (branches->marks.items[id].key =
                                  pool_key(pool, branches->marks.items[branch->parent].key, text_slice(&name)));
    }
    vector_free(&unnamed);
    text_free(&name);
    diag_allocated(&table->scratch->notes, ok);
    return branches->marks.items[entry].key;
}

static branch_id find_child(struct table *table, branch_id parent, const char *name, struct diag *diag)
{
    struct tree *tree = branches_of(table)->tree;
    if (!tree_open(tree, parent, diag))
        return NO_ID;
    const struct branch *branch = tree_branch(tree, parent);
    for (branch_id child = branch->first_child; child < branch->first_child + branch->child_count; child++)
        if (table_item_has_key(table, tree_branch(tree, child)->item, slice_of(name)))
            return child;
    return NO_ID;
}

/* NO_ID if the tree lacks it. */
static branch_id find_branch(struct table *table, const struct row_key *key, struct diag *diag)
{
    VECTOR(const char *) names = {0};
    branch_id branch = TREE_TOP;
    for (; key && branch != NO_ID; key = key->parent)
        if (!diag_allocated(diag, vector_push(&names, key->name)))
            branch = NO_ID;
    while (names.count && branch != NO_ID)
        branch = find_child(table, branch, names.items[--names.count], diag);
    vector_free(&names);
    return branches_grow(table, diag) ? branch : NO_ID;
}

static void set_open(struct table *table, branch_id branch, bool is_open)
{
    struct branches *branches = branches_of(table);
    struct branch_mark *mark = &branches->marks.items[branch];
    if (is_open && !mark->is_expanded)
        branches->listing.count = 0;
    mark->is_open = is_open;
    mark->is_closed = !is_open;
}

static bool open_with_ancestors(struct table *table, branch_id branch, struct diag *diag)
{
    struct tree *tree = branches_of(table)->tree;
    if (!tree_open(tree, branch, diag) || !branches_grow(table, diag))
        return false;
    for (; branch != TREE_TOP; branch = tree_branch(tree, branch)->parent)
        set_open(table, branch, true);
    return true;
}

static bool open_all_below(struct table *table, branch_id branch, struct diag *diag)
{
    id_vector opened = {0};
    bool is_cut = false;
    const bool ok = tree_expand(branches_of(table)->tree, branch, &opened, &is_cut, diag) && branches_grow(table, diag);
    for (size_t i = 0; ok && i < opened.count; i++)
        set_open(table, opened.items[i], true);
    vector_free(&opened);
    return ok;
}

static bool close_all_below(struct table *table, branch_id from, struct diag *diag)
{
    const struct tree *tree = branches_of(table)->tree;
    id_vector stack = {0};
    bool ok = branches_grow(table, diag) && vector_push(&stack, from);
    while (ok && stack.count) {
        const branch_id id = stack.items[--stack.count];
        const struct branch *branch = tree_branch(tree, id);
        set_open(table, id, false);
        for (uint32_t i = 0; ok && branch->is_open && i < branch->child_count; i++)
            ok = vector_push(&stack, branch->first_child + i);
    }
    vector_free(&stack);
    return diag_allocated(diag, ok);
}

/* Gives the branch that the cursor should then be on, or NO_ID on failure. */
static branch_id apply(struct table *table, branch_id branch, enum branch_change change, struct diag *diag)
{
    bool ok = true;
    switch (change) {
    case OPEN_BRANCH:
        ok = open_with_ancestors(table, branch, diag);
        break;
    case CLOSE_BRANCH:
        set_open(table, branch, false);
        break;
    case OPEN_ALL_BELOW:
        ok = open_all_below(table, branch, diag);
        break;
    case CLOSE_ALL_BELOW:
        ok = close_all_below(table, branch, diag);
        break;
    case OPEN_HOT_PATH:
        branch = tree_hot_path(branches_of(table)->tree, branch, diag);
        ok = branch != NO_ID && open_with_ancestors(table, branch, diag);
        break;
    }
    return ok ? branch : NO_ID;
}

bool branches_replay(struct table *table, struct diag *diag)
{
    VECTOR(struct branch_step) steps = {0};
    bool ok = !branches_go_down(table) || apply(table, TREE_TOP, OPEN_HOT_PATH, diag) != NO_ID;
    for (const struct branch_step *step = state_memory(&table->state)->branches; ok && step; step = step->earlier)
        ok = diag_allocated(diag, vector_push(&steps, *step));
    while (ok && steps.count) {
        const struct branch_step *step = &steps.items[--steps.count];
        const branch_id branch = find_branch(table, step->key, diag);
        ok = diag_ok(diag) && (branch == NO_ID || apply(table, branch, step->change, diag) != NO_ID);
    }
    vector_free(&steps);
    return ok;
}

static branch_id apply_and_remember(struct table *table, branch_id branch, enum branch_change change, struct diag *diag)
{
    struct view_memory *memory = state_memory(&table->state);
    struct branch_step *step = arena_alloc(&workspace_pool(table->workspace)->arena, sizeof *step);
    const struct row_key *key = branches_key(table, branch);
    if (!diag_allocated(diag, step && key) || (branch = apply(table, branch, change, diag)) == NO_ID)
        return NO_ID;
    *step = (struct branch_step){memory->branches, key, change};
    memory->branches = step;
    return branches_refresh_rows(table, diag) ? branch : NO_ID;
}

static size_t nearest_row(const struct table *table, branch_id branch)
{
    while (branch != NO_ID && branch_row(table, branch) == NO_ROW)
        branch = tree_branch(branches_of(table)->tree, branch)->parent;
    return branch == NO_ID ? NO_ROW : branch_row(table, branch);
}

size_t branches_reveal(struct table *table, branch_id branch, struct diag *diag)
{
    if (branch == NO_ID || branch == TREE_TOP || !branches_grow(table, diag) || !branch_is_shown(table, branch))
        return NO_ROW;
    if (table_is_flame(table))
        return flame_reveal(table, branch, diag) ? nearest_row(table, branch) : NO_ROW;
    const branch_id parent = tree_branch(branches_of(table)->tree, branch)->parent;
    if (branch_row(table, branch) == NO_ROW && parent != TREE_TOP)
        apply_and_remember(table, parent, OPEN_BRANCH, diag);
    return branch_row(table, branch);
}

size_t branches_find_key(struct table *table, const struct row_key *key)
{
    const struct branches *branches = branches_of(table);
    struct diag *diag = &table->scratch->notes;
    size_t row = branches_reveal(table, find_branch(table, key, diag), diag);
    for (size_t i = 0; row == NO_ROW && !key->parent && i < branches->ancestors.count && i < table->rows.count; i++)
        if (key == ancestor_key(table, i))
            row = i;
    return row;
}

bool table_change_branch(struct table *table, size_t *row, enum branch_change change, struct diag *diag)
{
    if (!table_is_tree(table) || *row >= table->rows.count || (table_is_flame(table) && change != OPEN_HOT_PATH))
        return true;
    const uint32_t entry = table->rows.items[*row];
    const branch_id branch =
        table_is_flame(table) ? tree_hot_path(branches_of(table)->tree, entry < FIRST_ANCESTOR ? entry : TREE_TOP, diag)
                              : apply_and_remember(table, entry, change, diag);
    if (nearest_row(table, branch) != NO_ROW)
        *row = nearest_row(table, branch);
    return branch != NO_ID;
}

void table_keep_branches(const struct table *table, struct view_state *state)
{
    const size_t order = table->state.view->order;
    state->memories[order].branches = table->state.memories[order].branches;
}

static branch_id find_subject(struct table *table, struct diag *diag)
{
    struct tree *tree = branches_of(table)->tree;
    branch_id branch =
        table->state.path && branches_go_down(table) ? find_branch(table, table->state.path, diag) : NO_ID;
    for (size_t i = 0; (branch == NO_ID || branch == TREE_TOP) && i < table->subject.count; i++)
        branch = tree_find_item(tree, table->subject.items[i], diag);
    return branch;
}

size_t branches_home(struct table *table, struct text *message)
{
    struct diag *diag = &table->scratch->notes;
    size_t row = branches_reveal(table, find_subject(table, diag), diag);
    if (row == NO_ROW) {
        table_describe_absent_subject(table, message);
        row = branches_of(table)->ancestors.count;
    }
    if (!branches_go_down(table) && !table_is_flame(table) && !branch_is_open(table, table->rows.items[row]))
        table_change_branch(table, &row, OPEN_BRANCH, diag);
    return row;
}

static bool append_zoom(const struct table *table, uint32_t entry, struct text *path)
{
    const struct branches *branches = branches_of(table);
    struct diag diag = {0};
    if (entry < FIRST_ANCESTOR)
        path->failed |= !tree_append_path(branches->tree, entry, path, &diag);
    for (uint32_t above = FIRST_ANCESTOR; above <= entry; above++)
        zoom_append(path, branches->ancestors.items[above - FIRST_ANCESTOR]);
    diag_free(&diag);
    return !path->failed;
}

bool branches_enter(struct table *table, uint32_t entry, struct view_state *state, struct text *message)
{
    if (!branches_go_down(table))
        return costs_enter(table, entry, state, message);
    struct text path = {0};
    bool ok = append_zoom(table, entry, &path);
    if (!ok || slice_is(text_slice(&path), state->zoom)) {
        text_append_string(message, ok ? "This is the root already; Esc goes back" : "Out of memory");
        ok = false;
    }
    ok = ok && table_keep(table, text_slice(&path), &state->zoom, message);
    state->path = NULL;
    if (entry >= FIRST_ANCESTOR)
        state->function = NULL;
    text_free(&path);
    return ok;
}
