/* From a tree to the frames of a flame. Siblings of under one cell merge into one frame, which stands for the heaviest
 * of them; or for the one that is revealed, and then the way down to it is drawn one cell wide. */
#include "views/table/branches.h"

enum { MOST_FRAMES = 1 << 20 };

/* A frame that is still to be listed, with its edges in fractions of a cell. */
struct pending_frame {
    branch_id branch;
    double left, right;
    bool is_merged;
};

struct flame_layout {
    struct table *table;
    struct branches *branches;
    VECTOR(struct pending_frame) stack;
    id_vector rows;
    flame_spans spans;
    struct diag *diag;
};

/* From its leaves, a frame is as wide as the self cost that came through it. */
static struct figure weight_in(const struct table *table, const struct costs *costs)
{
    return branches_go_down(table) ? costs_total(costs) : costs_self(costs);
}

double flame_weight(const struct table *table, branch_id branch)
{
    return fmax(0, weight_in(table, &tree_branch(branches_of(table)->tree, branch)->now).value);
}

static bool is_revealed(const struct flame_layout *layout, branch_id branch)
{
    return layout->branches->marks.items[branch].is_revealed;
}

static bool push(struct flame_layout *layout, struct pending_frame frame)
{
    return diag_allocated(layout->diag, vector_push(&layout->stack, frame));
}

/* Arcs may cost more than their caller, and are then squeezed into it. */
static double cells_for_each_unit(const struct flame_layout *layout, struct pending_frame parent)
{
    const struct branch *branch = tree_branch(layout->branches->tree, parent.branch);
    const double own = parent.branch == TREE_TOP ? 0 : flame_weight(layout->table, parent.branch);
    double sum = 0;
    for (uint32_t i = 0; i < branch->child_count; i++)
        sum += flame_weight(layout->table, branch->first_child + i);
    return sum > 0 ? (parent.right - parent.left) / fmax(sum, own) : 0;
}

/* The tree has them heaviest first. */
static bool push_from_the_left(struct flame_layout *layout, struct pending_frame parent)
{
    const struct branch *branch = tree_branch(layout->branches->tree, parent.branch);
    const double scale = cells_for_each_unit(layout, parent);
    struct pending_frame frame = {.right = parent.left};
    for (branch_id child = branch->first_child; child < branch->first_child + branch->child_count; child++) {
        if (!branch_is_shown(layout->table, child))
            continue;
        const double cells = flame_weight(layout->table, child) * scale;
        if (frame.is_merged) {
            frame.right += cells;
            frame.branch = is_revealed(layout, child) ? child : frame.branch;
            continue;
        }
        frame = (struct pending_frame){child, frame.right, frame.right + cells, cells < 1 - 1e-9};
        if (!frame.is_merged && !push(layout, frame))
            return false;
    }
    /* With no cell left for it, the merged frame goes; or if it is revealed, it lies over the one before. */
    const bool has_a_cell = round(frame.left) < round(parent.right);
    if (!has_a_cell)
        frame.left = frame.right = round(parent.right) - 1;
    return !frame.is_merged || !(has_a_cell || is_revealed(layout, frame.branch)) || push(layout, frame);
}

/* Pushes them last first, so that they come off the stack from the left. */
static bool push_children(struct flame_layout *layout, struct pending_frame parent)
{
    const size_t first = layout->stack.count;
    if (!tree_open(layout->branches->tree, parent.branch, layout->diag) ||
        !branches_grow(layout->table, layout->diag) || !push_from_the_left(layout, parent))
        return false;
    layout->branches->marks.items[parent.branch].is_open = true;
    struct pending_frame *frames = layout->stack.items;
    for (size_t low = first, high = layout->stack.count; low + 1 < high; low++, high--) {
        const struct pending_frame frame = frames[low];
        frames[low] = frames[high - 1];
        frames[high - 1] = frame;
    }
    return diag_step(layout->diag, 0);
}

static bool push_revealed_child(struct flame_layout *layout, struct pending_frame parent)
{
    const struct branch *branch = tree_branch(layout->branches->tree, parent.branch);
    for (uint32_t i = 0; is_revealed(layout, parent.branch) && branch->is_open && i < branch->child_count; i++)
        if (is_revealed(layout, branch->first_child + i))
            return push(layout, (struct pending_frame){branch->first_child + i, parent.left, parent.left, true});
    return true;
}

static bool add_frame(struct flame_layout *layout, struct pending_frame frame)
{
    const double left = round(frame.left);
    const struct flame_span span = {(uint32_t)left, (uint32_t)fmax(1, round(frame.right) - left), frame.is_merged};
    return diag_allocated(layout->diag, vector_push(&layout->spans, span) && vector_push(&layout->rows, frame.branch));
}

static bool list_frames(struct flame_layout *layout, uint32_t width)
{
    bool ok = push_children(layout, (struct pending_frame){.branch = TREE_TOP, .right = width});
    for (uint32_t i = 0; ok && layout->stack.count && i < layout->branches->ancestors.count; i++)
        ok = add_frame(layout, (struct pending_frame){.branch = FIRST_ANCESTOR + i, .right = width});
    while (ok && layout->stack.count && layout->rows.count < MOST_FRAMES) {
        const struct pending_frame frame = layout->stack.items[--layout->stack.count];
        ok = add_frame(layout, frame) && (frame.is_merged ? push_revealed_child : push_children)(layout, frame);
    }
    vector_free(&layout->stack);
    return ok;
}

bool table_flame_layout(struct table *table, uint32_t width, struct diag *diag)
{
    if (!table_is_flame(table) || table->why_no_data)
        return true;
    struct branches *branches = branches_of(table);
    struct flame_layout layout = {.table = table, .branches = branches, .diag = diag};
    if (!list_frames(&layout, width)) {
        vector_free(&layout.rows);
        vector_free(&layout.spans);
        return false;
    }
    vector_free(&branches->spans);
    branches->spans = layout.spans;
    branches->flame_width = width;
    branches_take_rows(table, layout.rows);
    return true;
}

static void mark_way_to(struct branches *branches, branch_id branch, bool is_on_the_way)
{
    for (; branch != TREE_TOP; branch = tree_branch(branches->tree, branch)->parent)
        branches->marks.items[branch].is_revealed = is_on_the_way;
}

bool flame_reveal(struct table *table, branch_id branch, struct diag *diag)
{
    struct branches *branches = branches_of(table);
    const size_t row = branch_row(table, branch);
    const branch_id narrow = row == NO_ROW || branches->spans.items[row].is_merged ? branch : TREE_TOP;
    if (narrow == branches->revealed && row != NO_ROW)
        return true;
    mark_way_to(branches, branches->revealed, false);
    mark_way_to(branches, narrow, true);
    branches->revealed = narrow;
    return table_flame_layout(table, branches->flame_width, diag);
}

struct flame_frame table_flame_frame(const struct table *table, size_t row)
{
    const struct flame_span span = branches_of(table)->spans.items[row];
    const struct costed costed = branches_costs(table, table->rows.items[row]);
    const struct figure weight = weight_in(table, costed.now);
    const struct figure base = costed.base ? weight_in(table, costed.base) : UNKNOWN_FIGURE;
    return (struct flame_frame){
        .left = span.left,
        .width = span.width,
        .is_merged = span.is_merged,
        .module = costed.item == NO_ID ? (struct slice){0} : items_get(table->items, costed.item).module,
        .share = amount_cell(figure_share(weight, table->part->whole), UNIT_COUNT),
        .change = amount_cell(figure_change(weight, base), table_unit(table)),
    };
}
