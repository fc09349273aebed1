/* A tree's branches, and opening one: each side grows its children, and they are joined by item. */
#include "core/base/sort.h"
#include "core/query/engine/growth.h"

uint32_t tree_count(const struct tree *tree)
{
    return (uint32_t)tree->branches.count;
}

const struct branch *tree_branch(const struct tree *tree, branch_id branch)
{
    return &tree->branches.items[branch];
}

const struct costs *tree_baseline(const struct tree *tree, branch_id branch)
{
    return tree->sums->side_count == MAX_SIDES ? &tree->base.items[branch] : NULL;
}

/* Moves the marks of the path by the shortest way, which in a walk through the tree is a step or two. */
static void mark_path(struct tree *tree, branch_id target)
{
    const struct branch *branches = tree->branches.items;
    for (branch_id old = tree->marked, fresh = target; old != fresh;)
        if (branches[old].depth > branches[fresh].depth) {
            tree->is_on_path.of[branches[old].item]--;
            old = branches[old].parent;
        } else {
            tree->is_on_path.of[branches[fresh].item]++;
            fresh = branches[fresh].parent;
        }
    tree->marked = target;
}

static bool grow(struct tree *tree, size_t side, branch_id branch, struct diag *diag)
{
    struct grower *grower = &tree->growers[side];
    grower->children.count = grower->sprouts.count = grower->new_members.count = 0;
    if (grower->frames)
        return grow_from_stacks(grower, tree, branch, diag);
    mark_path(tree, branch);
    return grow_from_arcs(grower, tree, branch,
                          side == SIDE_NOW ? &tree->branches.items[branch].now : &tree->base.items[branch], diag);
}

/* Gives the profile's table a row for each child that only the baseline has, and finds each row's in the baseline. */
static bool join_sides(struct tree *tree, struct diag *diag)
{
    struct grower *now = &tree->growers[SIDE_NOW];
    const struct cost_table *base = &tree->growers[SIDE_BASE].children;
    struct collector rows;
    if (!collector_start(&rows, now->side->scratchpad, &now->children, now->side->keying.count, diag))
        return false;
    for (size_t i = 0; i < base->count; i++)
        if (collector_find(&rows, base->keys[i]) == NO_ID)
            *collector_new_row(&rows, base->keys[i]) = now->absent;
    tree->base_rows.count = 0;
    if (diag_ok(diag) && diag_allocated(diag, vector_extend(&now->sprouts, now->children.count, 0) &&
                                                  vector_extend(&tree->base_rows, now->children.count, 0xff)))
        for (uint32_t i = 0; i < base->count; i++)
            tree->base_rows.items[collector_find(&rows, base->keys[i])] = i;
    return collector_finish(&rows);
}

static double leading_cost(const struct tree *tree, const struct costs *costs)
{
    return known_or_zero(tree->direction == TREE_CALLERS || isnan(costs->total) ? costs->self : costs->total);
}

static int compare_children(const void *context, uint32_t a, uint32_t b)
{
    const struct tree *tree = context;
    const struct cost_table *children = &tree->growers[SIDE_NOW].children;
    double first = leading_cost(tree, &children->now[a]), second = leading_cost(tree, &children->now[b]);
    if (first == second) {
        first = known_or_zero(children->now[a].total);
        second = known_or_zero(children->now[b].total);
    }
    if (first != second)
        return first > second ? -1 : 1;
    return items_compare(tree->sums->plan->items, children->keys[a], children->keys[b]);
}

/* The order of compare_children(), as three stable sorts with the least important key first. */
static bool sort_many_children(struct tree *tree, uint32_t count, struct diag *diag)
{
    const struct cost_table *children = &tree->growers[SIDE_NOW].children;
    const uint32_t *ranks = items_ranks(tree->sums->plan->items, diag);
    uint64_t *keys = memory_alloc(count, sizeof *keys);
    bool ok = ranks && keys && diag_step(diag, count);
    for (uint32_t row = 0; ok && row < count; row++)
        keys[row] = ranks[children->keys[row]];
    ok = ok && sort_ids_by_key(tree->order.items, count, keys);
    for (uint32_t row = 0; ok && row < count; row++)
        keys[row] = ~sort_key_of_double(known_or_zero(children->now[row].total));
    ok = ok && sort_ids_by_key(tree->order.items, count, keys);
    for (uint32_t row = 0; ok && row < count; row++)
        keys[row] = ~sort_key_of_double(leading_cost(tree, &children->now[row]));
    ok = ok && sort_ids_by_key(tree->order.items, count, keys);
    memory_free(keys);
    return diag_step(diag, count) && diag_allocated(diag, ok);
}

/* Ranking all names pays only where the children are a good part of all items. */
static bool sort_children(struct tree *tree, uint32_t count, struct diag *diag)
{
    enum { MANY = 2048, SPARSEST = 8 };
    for (uint32_t row = 0; row < count; row++)
        tree->order.items[row] = row;
    if (count >= MANY && count >= items_count(tree->sums->plan->items) / SPARSEST)
        return sort_many_children(tree, count, diag);
    return count < 2 || diag_allocated(diag, sort_ids(tree->order.items, count, compare_children, tree));
}

static bool make_room(struct tree *tree, size_t count)
{
    tree->order.count = 0;
    bool ok = tree->branches.count + count < NO_ID && vector_reserve(&tree->branches, count) &&
              vector_reserve(&tree->order, count) &&
              (tree->sums->side_count == 1 || vector_reserve(&tree->base, count));
    for (size_t side = 0; ok && side < tree->sums->side_count; side++)
        ok = vector_reserve(&tree->growers[side].reaches, count);
    return ok;
}

static void add_branch(struct tree *tree, branch_id parent, uint32_t row)
{
    struct grower *now = &tree->growers[SIDE_NOW], *base = &tree->growers[SIDE_BASE];
    const struct sprout *sprout = &now->sprouts.items[row];
    struct branch branch = {.item = now->children.keys[row],
                            .parent = parent,
                            .depth = tree->branches.items[parent].depth + 1,
                            .has_children = sprout->has_children,
                            .ends_cycle = sprout->ends_cycle,
                            .now = now->children.now[row]};
    now->reaches.items[now->reaches.count++] = sprout->reach;
    if (tree->sums->side_count == MAX_SIDES) {
        const uint32_t base_row = tree->base_rows.items[row];
        const struct sprout before = base_row == NO_ID ? (struct sprout){0} : base->sprouts.items[base_row];
        branch.has_children |= before.has_children;
        branch.ends_cycle |= before.ends_cycle;
        base->reaches.items[base->reaches.count++] = before.reach;
        tree->base.items[tree->base.count++] = base_row == NO_ID ? base->absent : base->children.now[base_row];
    }
    tree->branches.items[tree->branches.count++] = branch;
}

static void keep_new_members(struct grower *grower)
{
    if (!grower->new_members.count)
        return;
    memcpy(grower->members.items + grower->new_members_start, grower->new_members.items,
           grower->new_members.count * sizeof(struct member));
    if (grower->new_members_start == grower->members.count)
        grower->members.count += grower->new_members.count;
}

bool tree_open(struct tree *tree, branch_id branch, struct diag *diag)
{
    if (tree->branches.items[branch].is_open)
        return true;
    const size_t sides = tree->sums->side_count;
    if (!diag_step(diag, 1) || !grow(tree, SIDE_NOW, branch, diag) ||
        (sides == MAX_SIDES && !(grow(tree, SIDE_BASE, branch, diag) && join_sides(tree, diag))))
        return false;
    const uint32_t count = (uint32_t)tree->growers[SIDE_NOW].children.count;
    if (!make_room(tree, count))
        return diag_out_of_memory(diag);
    if (!sort_children(tree, count, diag))
        return false;
    struct branch *opened = &tree->branches.items[branch];
    opened->first_child = tree_count(tree);
    opened->child_count = count;
    opened->has_children = count > 0;
    opened->is_open = true;
    for (uint32_t i = 0; i < count; i++)
        add_branch(tree, branch, tree->order.items[i]);
    for (size_t side = 0; side < sides; side++)
        keep_new_members(&tree->growers[side]);
    return true;
}

size_t tree_opening_work(const struct tree *tree, branch_id branch)
{
    size_t work = 0;
    for (size_t side = 0; side < tree->sums->side_count; side++)
        work += tree->growers[side].frames ? tree->growers[side].reaches.items[branch].frames.count : 0;
    return work;
}

static struct costs costs_of_top(const struct tree *tree, const struct part *part)
{
    struct costs costs = UNKNOWN_COSTS;
    costs.total = part->kept.value;
    costs.total_estimate = (uint8_t)part->kept.estimate;
    costs.self = tree->direction == TREE_CALLERS ? costs.total : 0;
    costs.self_estimate = tree->direction == TREE_CALLERS ? costs.total_estimate : EXACT;
    return costs;
}

static bool plant(struct tree *tree, struct diag *diag)
{
    struct sums *sums = tree->sums;
    for (size_t i = 0; i < sums->side_count; i++) {
        struct grower *grower = &tree->growers[i];
        struct side *side = grower->side = &sums->sides[i];
        grower->absent = side_absent_costs(side);
        if (side_has_stacks(side))
            grower->frames = side_frames(side, SHAPE_OF_ITEMS, diag);
        else
            grower->calls = side_call_graph(side, diag);
        if (grower->calls && !tree->is_on_path.of)
            tree->is_on_path = slots_borrow(side->scratchpad, side->keying.count, diag);
        if (!diag_ok(diag) || !diag_allocated(diag, vector_extend(&grower->reaches, 1, 0)))
            return false;
    }
    const struct branch top = {.item = NO_ID, .parent = NO_ID, .now = costs_of_top(tree, sums_part(sums))};
    const struct part *base = sums_baseline_part(sums);
    return diag_allocated(diag, vector_push(&tree->branches, top) &&
                                    (!base || vector_push(&tree->base, costs_of_top(tree, base)))) &&
           tree_open(tree, TREE_TOP, diag);
}

struct tree *sums_tree(struct sums *sums, enum tree_direction direction, struct diag *diag)
{
    if (sums->trees[direction])
        return sums->trees[direction];
    struct tree *tree = memory_zeroed(1, sizeof *tree);
    if (!diag_allocated(diag, tree != NULL))
        return NULL;
    tree->sums = sums;
    tree->direction = direction;
    if (plant(tree, diag))
        return sums->trees[direction] = tree;
    tree_free(tree);
    return NULL;
}

size_t tree_memory(const struct tree *tree)
{
    if (!tree)
        return 0;
    const struct grower *grower = &tree->growers[SIDE_NOW];
    return tree->sums->side_count * (tree->branches.capacity * (sizeof(struct branch) + sizeof(union reach)) +
                                     (grower->members.capacity + grower->new_members.capacity) * sizeof(struct member) +
                                     grower->children.capacity * (sizeof(struct costs) + sizeof(struct sprout)));
}

void tree_free(struct tree *tree)
{
    if (!tree)
        return;
    mark_path(tree, TREE_TOP);
    slots_give_back(&tree->sums->query->scratchpad, &tree->is_on_path, NULL, 0);
    for (struct grower *grower = tree->growers; grower < tree->growers + MAX_SIDES; grower++) {
        vector_free(&grower->reaches);
        vector_free(&grower->members);
        vector_free(&grower->sprouts);
        vector_free(&grower->new_members);
        cost_table_free(&grower->children);
    }
    vector_free(&tree->branches);
    vector_free(&tree->base);
    vector_free(&tree->order);
    vector_free(&tree->base_rows);
    memory_free(tree);
}
