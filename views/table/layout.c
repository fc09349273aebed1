/* Measuring columns, and dropping them until the name has its room. */
#include "views/table/layout.h"

#include <limits.h>

#include "core/base/compare.h"
#include "views/table/engine.h"

enum {
    FIRST_CELL = 2, /* after the cursor's mark and a blank */
    NAME_ROOM = 32,
    WIDEST_TEXT = 28,
    WIDE_SCREEN = 100,
    TEXT_PAGE_WIDTH = 100,
    BAR_CELLS = 5,
    SIGNED_BAR_CELLS = 9,
    SAMPLE_SIZE = 128,
    TEXT_ROWS_MEASURED = 5000, /* further down, a wider figure pushes its own line to the right */
};

/* What the figures of a type take as a rule, so that columns stand still from one thread or snapshot to the next. */
static size_t usual_width(enum cell_type type, enum unit unit)
{
    static const uint8_t amounts[] = {[UNIT_COUNT] = sizeof " 96000" - 1,
                                      [UNIT_SECONDS] = sizeof "48.0 ms" - 1,
                                      [UNIT_BYTES] = sizeof "4.77 MiB" - 1};
    if (type == CELL_AMOUNT || type == CELL_CHANGE)
        return amounts[unit] + (type == CELL_CHANGE);
    return type == CELL_PERCENT || type == CELL_PERCENT_CHANGE ? sizeof "100.0" - 1 + (type != CELL_PERCENT) : 1;
}

static size_t measure_entry(struct table *table, size_t column, uint32_t entry, struct text *scratch)
{
    const struct cell cell = entry_cell(table, column, entry);
    const size_t usual = cell.is_known ? usual_width(table->columns.items[column].type, cell.unit) : 0;
    text_truncate(scratch, 0);
    const size_t cells = table_show_entry(table, entry, column, display_of_locale(), ANY_WIDTH, scratch);
    return MAX(usual + cell.is_estimate, cells);
}

/* The first rows, and a sample of the rest that ends with the last. */
static size_t measure(struct table *table, size_t index)
{
    uint32_t *known = &table->scratch->widths.items[index];
    if (*known)
        return *known;
    const struct table_column *column = &table->columns.items[index];
    const size_t count = table->rows.count ? table->rows.count : table->entry_count;
    const bool samples_entries = table->state.per_thread && !table_is_tree(table);
    size_t width = text_cells(slice_of(column->title), display_of_locale());
    struct text scratch = {0};
    for (size_t i = 0; (table->rows.count || samples_entries) && i < count && i < 2 * SAMPLE_SIZE; i++) {
        const size_t stride = MAX(count / SAMPLE_SIZE, 2) - 1;
        const size_t at = i < SAMPLE_SIZE ? i : count - 1 - (i - SAMPLE_SIZE) * stride;
        const uint32_t entry = table->rows.count ? table->rows.items[at] : (uint32_t)at;
        const size_t cells = measure_entry(table, index, entry, &scratch);
        width = MAX(width, cells);
    }
    text_free(&scratch);
    const size_t widest = column->is_name ? NAME_ROOM : WIDEST_TEXT;
    *known = (uint32_t)(cell_type_is_text(column->type) && width > widest ? widest : MAX(width, 1));
    return *known;
}

void table_forget_measures(struct table *table)
{
    struct table_scratch *scratch = table->scratch;
    memset(scratch->widths.items, 0, scratch->widths.count * sizeof *scratch->widths.items);
    scratch->largest_change = 0;
}

bool table_widen_for_rows(struct table *table, const struct layout *layout, size_t first, size_t end)
{
    bool has_widened = false;
    struct text scratch = {0};
    for (const struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
        uint32_t *known = &table->scratch->widths.items[slot->column];
        for (size_t row = first; slot->kind == SLOT_FIGURE && row < end && row < table->rows.count; row++) {
            const size_t width = measure_entry(table, slot->column, table->rows.items[row], &scratch);
            has_widened |= width > *known;
            *known = (uint32_t)MAX(*known, width);
        }
    }
    text_free(&scratch);
    return has_widened;
}

static const struct table_column *column_of(const struct table *table, const struct slot *slot)
{
    return &table->columns.items[slot->column];
}

/* The sorted column's family or comparison, or the lead's. */
static bool is_favoured(const struct table *table, const struct table_column *column)
{
    const struct table_column *sorted =
        table->sorted_column == NO_COLUMN ? NULL : &table->columns.items[table->sorted_column];
    if (sorted && (column == sorted || (sorted->family == FAMILY_SPREAD && column->family == FAMILY_SPREAD)))
        return true;
    return table->lead_column != NO_COLUMN && column->origin == table->columns.items[table->lead_column].origin;
}

static void add_slot(struct layout *layout, struct slot slot)
{
    if (layout->count + (slot.kind != SLOT_NAME) < LAYOUT_SLOT_LIMIT)
        layout->slots[layout->count++] = slot;
}

/* The bar follows the lead column and its shares. */
static bool bar_follows(const struct table *table, size_t position)
{
    const size_t lead = table->lead_column, index = table->shown.items[position];
    if (lead == NO_COLUMN || table->base)
        return index == lead;
    return table->columns.items[index].origin == lead &&
           (position + 1 == table->shown.count ||
            table->columns.items[table->shown.items[position + 1]].origin != lead);
}

/* Widths are left at 0: a column that is dropped for certain need never be measured, nor its figures worked out. */
static void list_slots(const struct table *table, size_t width, bool with_bar, struct layout *layout)
{
    layout->count = 0;
    for (size_t i = 0; i < table->shown.count; i++) {
        const size_t index = table->shown.items[i];
        const struct table_column *column = &table->columns.items[index];
        if (column->shown_from > width && !is_favoured(table, column))
            continue;
        const enum slot_kind kind = column->is_name                   ? SLOT_NAME
                                    : cell_type_is_text(column->type) ? SLOT_TEXT
                                                                      : SLOT_FIGURE;
        add_slot(layout, (struct slot){.kind = kind, .column = index});
        const size_t bar = table->base ? SIGNED_BAR_CELLS : BAR_CELLS;
        if (with_bar && table->state.view->shape != SHAPE_CHART && bar_follows(table, i))
            add_slot(layout, (struct slot){.kind = table->base ? SLOT_SIGNED_BAR : SLOT_BAR,
                                           .column = table->lead_column,
                                           .width = width < WIDE_SCREEN ? bar : 2 * bar - (table->base != NULL)});
    }
}

/* Sets each slot's left and width, and gives the name's left. A text stands two cells from what comes before. */
static size_t position_slots(struct table *table, struct layout *layout)
{
    size_t left = FIRST_CELL;
    for (struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
        left += slot != layout->slots && (slot->kind == SLOT_TEXT || slot->kind == SLOT_NAME);
        slot->left = left;
        if (slot->kind == SLOT_NAME)
            break;
        if (!slot_is_bar(slot))
            slot->width = measure(table, slot->column) + (slot->kind == SLOT_TEXT);
        left += slot->width + 1;
    }
    return left;
}

static unsigned drop_rank(const struct table *table, const struct slot *slot)
{
    const struct table_column *column = column_of(table, slot);
    if (slot_is_bar(slot))
        return DROP_BAR;
    if (slot->kind == SLOT_NAME || slot->column == table->sorted_column || table->sorted_column == NO_COLUMN)
        return UINT_MAX;
    const unsigned rank = column->drop ? column->drop : DROP_LAST;
    return is_favoured(table, column) ? DROP_LAST + rank : rank;
}

static void remove_slot(struct layout *layout, size_t index)
{
    layout->count--;
    memmove(&layout->slots[index], &layout->slots[index + 1], (layout->count - index) * sizeof *layout->slots);
}

/* The rightmost of the lowest rank; the spread goes as one. */
static bool drop_one(const struct table *table, struct layout *layout)
{
    size_t victim = 0;
    for (size_t i = 1; i < layout->count; i++)
        if (drop_rank(table, &layout->slots[i]) <= drop_rank(table, &layout->slots[victim]))
            victim = i;
    const unsigned rank = drop_rank(table, &layout->slots[victim]);
    if (rank == UINT_MAX)
        return false;
    do
        remove_slot(layout, victim);
    while (rank == DROP_SPREAD && victim > 0 && drop_rank(table, &layout->slots[--victim]) == DROP_SPREAD);
    return true;
}

static bool has_spread(const struct table *table, const struct layout *layout)
{
    for (size_t i = 0; i < layout->count; i++)
        if (drop_rank(table, &layout->slots[i]) == DROP_SPREAD)
            return true;
    return false;
}

void table_layout(struct table *table, size_t width, struct layout *layout)
{
    list_slots(table, width, true, layout);
    size_t room = table->state.view->lists_functions ? NAME_ROOM : measure(table, table->name_column);
    room = room < width / 2 ? room : width / 2;
    if (width < WIDE_SCREEN && has_spread(table, layout))
        drop_one(table, layout);
    while (position_slots(table, layout) + room > width && drop_one(table, layout))
        continue;
    struct slot *first = &layout->slots[0], *name = &layout->slots[layout->count - 1];
    if (name->left + room > width && first->kind == SLOT_TEXT && name->left + room - width < first->width) {
        const size_t excess = name->left + room - width;
        first->width -= excess;
        for (struct slot *slot = first + 1; slot <= name; slot++)
            slot->left -= excess;
    }
    name->width = name->left < width ? width - name->left : 0;
}

void table_layout_for_text(struct table *table, struct layout *layout)
{
    list_slots(table, TEXT_PAGE_WIDTH, false, layout);
    if (has_spread(table, layout))
        drop_one(table, layout);
    position_slots(table, layout);
    table_widen_for_rows(table, layout, SAMPLE_SIZE, TEXT_ROWS_MEASURED);
    for (struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
        const size_t usual = usual_width(column_of(table, slot)->type, table_unit(table));
        slot->width = slot->kind == SLOT_NAME ? 0 : measure(table, slot->column);
        if (table->state.per_thread && slot->kind == SLOT_FIGURE)
            slot->width = MAX(slot->width, usual);
    }
}
