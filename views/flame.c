/* The flame view: the tree, with each frame as wide as its cost. It is exported as the tree is. */
#include "core/base/sort.h"
#include "views/table/branches.h"
#include "views/table/phrases.h"

enum { MOST_FRAMES = 1 << 20 };

/* A frame that is still to be listed, with its edges in fractions of a cell. */
struct pending_frame {
    branch_id branch;
    double left, right;
    bool is_merged;
};

typedef VECTOR(struct pending_frame) frame_stack;

/* From its leaves, a frame is as wide as the self cost that came through it. */
static struct figure weight_in(const struct table *table, const struct costs *costs)
{
    return branches_go_down(table) ? costs_total(costs) : costs_self(costs);
}

static double weight_of(const struct table *table, branch_id branch)
{
    return fmax(0, weight_in(table, &tree_branch(branches_of(table)->tree, branch)->now).value);
}

static int compare_weights(const void *table, uint32_t a, uint32_t b)
{
    return (weight_of(table, a) < weight_of(table, b)) - (weight_of(table, a) > weight_of(table, b));
}

/* Gives the cells to one unit of weight. Arcs may cost more than their caller, and are then squeezed into it. */
static double list_children(struct table *table, struct pending_frame parent, id_vector *children, struct diag *diag)
{
    struct tree *tree = branches_of(table)->tree;
    double sum = 0;
    children->count = 0;
    if (!tree_open(tree, parent.branch, diag) || !branches_grow(table, diag))
        return 0;
    const struct branch *branch = tree_branch(tree, parent.branch);
    for (branch_id child = branch->first_child; child < branch->first_child + branch->child_count; child++) {
        sum += weight_of(table, child);
        if (weight_of(table, child) > 0 && branch_is_shown(table, child))
            diag_allocated(diag, vector_push(children, child));
    }
    diag_allocated(diag, sort_ids(children->items, children->count, compare_weights, table));
    return sum > 0 ? (parent.right - parent.left) / fmax(sum, parent.branch ? weight_of(table, parent.branch) : 0) : 0;
}

/* Pushes them last first, so that they come off the stack from the left. */
static bool push_children(struct table *table, struct pending_frame parent, frame_stack *stack, id_vector *children,
                          struct diag *diag)
{
    const double scale = list_children(table, parent, children, diag);
    const size_t first = stack->count;
    double left = parent.left;
    for (size_t i = 0; diag_ok(diag) && i < children->count; i++) {
        const double cells = weight_of(table, children->items[i]) * scale;
        if (stack->count > first && vector_last(stack).is_merged)
            vector_last(stack).right += cells;
        else
            diag_allocated(diag, vector_push(stack, (struct pending_frame){children->items[i], left, left + cells,
                                                                           cells < 1 - 1e-9}));
        left += cells;
    }
    if (stack->count > first && round(vector_last(stack).left) >= round(parent.right))
        stack->count--;
    for (size_t low = first, high = stack->count; low + 1 < high; low++, high--) {
        const struct pending_frame frame = stack->items[low];
        stack->items[low] = stack->items[high - 1];
        stack->items[high - 1] = frame;
    }
    return diag_step(diag, 0);
}

static bool add_frame(struct table *table, struct pending_frame frame, struct diag *diag)
{
    struct branches *branches = branches_of(table);
    const double left = round(frame.left);
    const struct flame_span span = {(uint32_t)left, (uint32_t)fmax(1, round(frame.right) - left), frame.is_merged};
    if (frame.branch < FIRST_ANCESTOR)
        branches->marks.items[frame.branch].row = (uint32_t)table->rows.count;
    return diag_allocated(diag, vector_push(&branches->spans, span) && vector_push(&table->rows, frame.branch));
}

bool table_flame_layout(struct table *table, uint32_t width, struct diag *diag)
{
    if (!table_is_flame(table) || table->why_no_data)
        return true;
    struct branches *branches = branches_of(table);
    frame_stack stack = {0};
    id_vector children = {0};
    table->rows.count = branches->spans.count = 0;
    bool ok = push_children(table, (struct pending_frame){.branch = TREE_TOP, .right = width}, &stack, &children, diag);
    for (uint32_t i = 0; ok && stack.count && i < branches->ancestors.count; i++)
        ok = add_frame(table, (struct pending_frame){.branch = FIRST_ANCESTOR + i, .right = width}, diag);
    while (ok && stack.count && table->rows.count < MOST_FRAMES) {
        const struct pending_frame frame = stack.items[--stack.count];
        ok = add_frame(table, frame, diag) && (frame.is_merged || push_children(table, frame, &stack, &children, diag));
    }
    vector_free(&stack);
    vector_free(&children);
    return ok;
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
    for (size_t row = 0; row < table->rows.count; row++)
        depth = (uint32_t)fmax(depth, branches_look(table, table->rows.items[row]).depth);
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
        text_append_string(detail, "widest of the narrow: ");
    table_append_item_name(table, costed.item, display, detail);
    phrase_self_and_total(table, costed, detail);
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
