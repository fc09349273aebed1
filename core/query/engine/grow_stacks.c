/* The children of a branch, from whole stacks: the frames next to its own, sorted by item. */
#include "core/query/engine/growth.h"

struct sorter {
    struct grower *grower;
    const struct frames *frames;
    struct collector rows;
    bool goes_up;
    bool is_placing; /* the first pass counts the members of each child, and the second places them */
};

static void visit(struct sorter *sorter, struct member member)
{
    struct grower *grower = sorter->grower;
    const item_id item = key_of_site(&grower->side->keying, sorter->frames->items[member.frame].site);
    if (sorter->is_placing) {
        struct sprout *sprout = &grower->sprouts.items[collector_find(&sorter->rows, item)];
        grower->new_members.items[sprout->reach.frames.first + sprout->reach.frames.count++] = member;
        sprout->has_children |= sorter->goes_up ? sorter->frames->items[member.frame].parent != 0
                                                : sorter->frames->items[member.frame].end > member.frame + 1;
    } else if (collector_row(&sorter->rows, item) != &sorter->rows.spill &&
               diag_allocated(sorter->rows.diag, vector_extend(&grower->sprouts, grower->children.count, 0))) {
        grower->sprouts.items[collector_find(&sorter->rows, item)].reach.frames.count++;
    }
}

/* In the order of their origins, which counting a stack once depends on. */
static void visit_next_frames(struct sorter *sorter, branch_id branch)
{
    const struct frames *frames = sorter->frames;
    const union reach reach = sorter->grower->reaches.items[branch];
    if (branch == TREE_TOP) {
        for (uint32_t frame = 1; frame < frames->count; frame = sorter->goes_up ? frame + 1 : frames->items[frame].end)
            visit(sorter, (struct member){frame, frame});
        return;
    }
    for (uint32_t i = 0; i < reach.frames.count; i++) {
        const struct member member = sorter->grower->members.items[reach.frames.first + i];
        if (sorter->goes_up && frames->items[member.frame].parent != 0)
            visit(sorter, (struct member){frames->items[member.frame].parent, member.origin});
        for (uint32_t child = member.frame + 1; !sorter->goes_up && child < frames->items[member.frame].end;
             child = frames->items[child].end)
            visit(sorter, (struct member){child, child});
    }
}

static bool make_room(struct sorter *sorter, branch_id branch)
{
    struct grower *grower = sorter->grower;
    uint32_t count = 0;
    if (!vector_extend(&grower->sprouts, grower->children.count, 0))
        return false;
    for (size_t i = 0; i < grower->sprouts.count; i++) {
        union reach *reach = &grower->sprouts.items[i].reach;
        reach->frames.first = count;
        count += reach->frames.count;
        reach->frames.count = 0;
    }
    /* Callers share out the members of their branch, which has no more use for them: so memory stays linear. */
    const bool replaces = sorter->goes_up && branch != TREE_TOP;
    grower->new_members_start = replaces ? grower->reaches.items[branch].frames.first : grower->members.count;
    if (!vector_reserve(&grower->new_members, count) || (!replaces && !vector_reserve(&grower->members, count)))
        return false;
    grower->new_members.count = count;
    return true;
}

static void sum_members(struct grower *grower, bool has_costs)
{
    for (size_t row = 0; row < grower->children.count; row++) {
        union reach *reach = &grower->sprouts.items[row].reach;
        uint32_t covered = 0;
        for (uint32_t i = 0; !has_costs && i < reach->frames.count; i++)
            costs_add_frame(&grower->children.now[row], &covered, grower->frames,
                            grower->new_members.items[reach->frames.first + i].origin);
        costs_divide(&grower->children.now[row], grower->side->part.metric->divisor);
        reach->frames.first += (uint32_t)grower->new_members_start;
    }
}

bool grow_from_stacks(struct grower *grower, const struct tree *tree, branch_id branch, struct diag *diag)
{
    struct side *side = grower->side;
    struct sorter sorter = {.grower = grower, .frames = grower->frames, .goes_up = tree->direction == TREE_CALLERS};
    const bool is_flat_table = sorter.goes_up && branch == TREE_TOP;
    if ((is_flat_table && !side_sum(side, &side->keying, &grower->children, diag)) ||
        !collector_start(&sorter.rows, side->scratchpad, &grower->children, side->keying.count, diag))
        return false;
    visit_next_frames(&sorter, branch);
    if (diag_ok(diag) && diag_allocated(diag, make_room(&sorter, branch))) {
        sorter.is_placing = true;
        visit_next_frames(&sorter, branch);
        sum_members(grower, is_flat_table);
    }
    return collector_finish(&sorter.rows);
}
