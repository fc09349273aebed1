/* Going down a tree: opening all of it, its hot path, and finding paths and items. */
#include "core/base/sort.h"
#include "core/query/engine/growth.h"

/* A callers tree goes through a deep recursion once for each level, so the frames that it visits are limited too. */
enum { MOST_DERIVED_BRANCHES = 100000, MOST_WORK = 10000000, WORK_FOR_EACH_FRAME = 8 };

static size_t work_allowed(const struct tree *tree)
{
    size_t work = MOST_WORK;
    for (size_t side = 0; side < tree->sums->side_count; side++)
        work += tree->growers[side].frames ? (size_t)tree->growers[side].frames->count * WORK_FOR_EACH_FRAME : 0;
    return work;
}

struct expansion {
    struct tree *tree;
    id_vector *opened;
    id_vector pending; /* to look at in this pass, the next one last */
    id_vector passed_over;
    bool is_bounded;
    size_t branches, work, most_work;
    struct diag *diag;
};

/* NaN if no side knows it. */
static double weight_of(const struct tree *tree, branch_id branch)
{
    const struct costs *base = tree_baseline(tree, branch);
    const double now = fabs(tree_branch(tree, branch)->now.total);
    return base ? fmax(now, fabs(base->total)) : now;
}

static bool open_branch(struct expansion *expansion, branch_id id)
{
    if (!tree_open(expansion->tree, id, expansion->diag))
        return false;
    const struct branch *branch = tree_branch(expansion->tree, id);
    expansion->branches += id == TREE_TOP ? 0 : branch->child_count;
    expansion->work += tree_opening_work(expansion->tree, id);
    bool ok = !expansion->opened || vector_push(expansion->opened, id);
    for (branch_id child = branch->first_child + branch->child_count; ok && child-- > branch->first_child;)
        ok = !tree_branch(expansion->tree, child)->has_children || vector_push(&expansion->pending, child);
    return diag_allocated(expansion->diag, ok);
}

/* Opens, depth first, what weighs at least `least`; and leaves the rest pending for the next pass. */
static bool expand_down_to(struct expansion *expansion, double least, bool opens_unknown)
{
    while (expansion->pending.count) {
        const branch_id branch = expansion->pending.items[--expansion->pending.count];
        const double weight = weight_of(expansion->tree, branch);
        const bool has_room = expansion->branches < MOST_DERIVED_BRANCHES && expansion->work < expansion->most_work;
        if (!expansion->is_bounded || (has_room && (isnan(weight) ? opens_unknown : weight >= least))) {
            if (!open_branch(expansion, branch))
                return false;
        } else if (!vector_push(&expansion->passed_over, branch)) {
            return diag_out_of_memory(expansion->diag);
        }
    }
    while (expansion->passed_over.count)
        if (!vector_push(&expansion->pending, expansion->passed_over.items[--expansion->passed_over.count]))
            return diag_out_of_memory(expansion->diag);
    return true;
}

bool tree_expand(struct tree *tree, branch_id from, id_vector *opened, bool *is_cut, struct diag *diag)
{
    /* Heavy branches first, so that the limit falls on light ones. */
    static const double shares[] = {0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001};
    struct expansion expansion = {.tree = tree, .opened = opened, .most_work = work_allowed(tree), .diag = diag};
    expansion.is_bounded =
        tree->direction == TREE_CALLERS || tree->growers[SIDE_NOW].calls || tree->growers[SIDE_BASE].calls;
    const double whole = known_or_zero(weight_of(tree, TREE_TOP));
    bool ok = open_branch(&expansion, from);
    for (size_t i = 0; ok && i < COUNT_OF(shares); i++)
        ok = expand_down_to(&expansion, whole * shares[i], i == COUNT_OF(shares) - 1);
    if (is_cut)
        *is_cut = expansion.pending.count > 0;
    vector_free(&expansion.pending);
    vector_free(&expansion.passed_over);
    return ok;
}

branch_id tree_hot_path(struct tree *tree, branch_id from, struct diag *diag)
{
    const size_t most_work = work_allowed(tree);
    for (size_t work = 0; tree_branch(tree, from)->has_children && work < most_work;) {
        if (!tree_open(tree, from, diag))
            return NO_ID;
        work += tree_opening_work(tree, from);
        const struct branch *branch = tree_branch(tree, from);
        if (!branch->child_count)
            break;
        from = branch->first_child;
    }
    return from;
}

/* NO_ID if there is none, and on failure. */
static branch_id find_child(struct tree *tree, branch_id parent, item_id item, struct diag *diag)
{
    if (!tree_open(tree, parent, diag))
        return NO_ID;
    const struct branch *branch = tree_branch(tree, parent);
    for (branch_id child = branch->first_child; child < branch->first_child + branch->child_count; child++)
        if (tree_branch(tree, child)->item == item)
            return child;
    return NO_ID;
}

branch_id tree_follow(struct tree *tree, const item_id *path, size_t depth, struct diag *diag)
{
    branch_id reached = TREE_TOP;
    for (size_t i = 0; i < depth; i++) {
        const branch_id child = find_child(tree, reached, path[i], diag);
        if (child == NO_ID)
            break;
        reached = child;
    }
    return diag_ok(diag) ? reached : NO_ID;
}

/* Both of these list the items from the heaviest place of `item` up to a root; nothing if it is not there. */

static bool climb_frames(const struct grower *grower, item_id item, id_vector *path)
{
    const struct frames *frames = grower->frames;
    uint32_t heaviest = 0;
    for (uint32_t frame = 1; frame < frames->count; frame++)
        if ((!heaviest || frames->items[frame].total > frames->items[heaviest].total) &&
            key_of_site(&grower->side->keying, frames->items[frame].site) == item)
            heaviest = frame;
    for (uint32_t frame = heaviest; frame; frame = frames->items[frame].parent)
        if (!vector_push(path, key_of_site(&grower->side->keying, frames->items[frame].site)))
            return false;
    return true;
}

static bool climb_arcs(const struct call_graph *calls, item_id item, id_vector *path)
{
    for (vertex_id vertex = cost_table_find(&calls->graph.vertices, item); vertex != NO_ID;) {
        if (!vector_push(path, calls->graph.vertices.keys[vertex]))
            return false;
        const uint32_t edge = calls->flow.vertices[vertex].main_edge;
        vertex = edge == NO_ID ? NO_ID : calls->graph.edges.items[edge].caller;
    }
    return true;
}

branch_id tree_find_item(struct tree *tree, item_id item, struct diag *diag)
{
    if (item == NO_ID)
        return TREE_TOP;
    if (tree->direction == TREE_CALLERS)
        return tree_follow(tree, &item, 1, diag);
    id_vector path = {0};
    bool ok = true;
    for (size_t side = 0; ok && !path.count && side < tree->sums->side_count; side++) {
        const struct grower *grower = &tree->growers[side];
        ok = grower->frames ? climb_frames(grower, item, &path) : climb_arcs(grower->calls, item, &path);
    }
    reverse_ids(path.items, path.count);
    const branch_id found = diag_allocated(diag, ok) ? tree_follow(tree, path.items, path.count, diag) : NO_ID;
    vector_free(&path);
    return found == NO_ID || tree_branch(tree, found)->item == item ? found : TREE_TOP;
}

bool tree_append_path(const struct tree *tree, branch_id branch, struct text *path, struct diag *diag)
{
    const struct plan *plan = tree->sums->plan;
    id_vector items = {0};
    bool ok = true;
    for (; ok && branch != TREE_TOP; branch = tree_branch(tree, branch)->parent)
        ok = vector_push(&items, tree_branch(tree, branch)->item);
    for (size_t i = 0; tree->direction == TREE_CALLEES && i + 1 < plan->zoom.count; i++)
        zoom_append(path, plan->zoom.items[i]);
    while (items.count)
        zoom_append(path, items_name(plan->items, items.items[--items.count]));
    vector_free(&items);
    return diag_allocated(diag, ok && !path->failed);
}
