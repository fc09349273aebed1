/* Cells and names as people read them. */
#include <float.h>

#include "views/display/figure.h"
#include "views/display/namesakes.h"
#include "views/display/short_name.h"
#include "views/table/engine.h"

static bool names_code(const struct table *table)
{
    const enum grouping grouping = items_grouping(table->items);
    return grouping == GROUP_FUNCTION || grouping == GROUP_LINE || grouping == GROUP_ADDRESS;
}

/* Lines and addresses are numbered as their functions are. */
static const struct items *function_items(struct table *table)
{
    if (table->function_items || items_grouping(table->items) == GROUP_FUNCTION)
        return table->function_items ? table->function_items : table->items;
    struct view_state by_function = table->state;
    by_function.group_by = "function";
    by_function.zoom = NULL;
    struct sums *sums = workspace_select(table->workspace, &by_function, &table->scratch->notes);
    table->function_items = sums ? sums_items(sums) : NULL;
    sums_release(sums);
    return table->function_items;
}

/* What tells an item from those that look like it: "#2", and a line's place. */
static void append_distinction(struct table *table, item_id item, struct display display, struct text *out)
{
    const item_id function = items_function(table->items, item);
    const struct items *functions = function == NO_ID ? NULL : function_items(table);
    const struct namesakes *namesakes = functions ? workspace_namesakes(table->workspace, functions) : NULL;
    if (!functions || !diag_allocated(&table->scratch->notes, namesakes))
        return;
    const struct namesake namesake = namesakes->by_item.items[function];
    const uint32_t ordinal = display.whole_names ? namesake.among_whole : namesake.among_short;
    if (ordinal)
        text_format(out, "#%u", ordinal);
    const struct item place = items_get(table->items, item);
    if (items_grouping(table->items) == GROUP_LINE && place.line)
        text_format(out, " %.*s:%u", SLICE_SHOWN(slice_base_name(place.file)), place.line);
}

static void append_name(const struct table *table, struct slice name, struct display display, struct text *out)
{
    if (display.whole_names || !names_code(table))
        text_append(out, name);
    else
        short_name(name, out);
}

void table_append_item_name(struct table *table, item_id item, struct display display, struct text *out)
{
    append_name(table, items_name(table->items, item), display, out);
    append_distinction(table, item, display, out);
}

typedef size_t (*fitting)(struct slice text, struct display display, size_t width, struct text *out);

/* The suffix stays whole if it leaves the text half of the room. */
static size_t fit_with_suffix(fitting fit, struct slice text, struct slice suffix, struct display display, size_t width,
                              struct text *out)
{
    const size_t suffix_cells = text_cells(suffix, display);
    const size_t room = width == ANY_WIDTH || suffix_cells > width / 2 ? width : width - suffix_cells;
    const size_t cells = fit(text, display, room, out);
    return cells + fit_text(suffix, display, width == ANY_WIDTH ? width : width - cells, out);
}

static fitting fitting_for(const struct table *table, enum cell_type type, struct display display)
{
    const enum grouping grouping = items_grouping(table->items);
    if (type == CELL_PATH || (type == CELL_NAME && (grouping == GROUP_FILE || grouping == GROUP_MODULE)))
        return fit_path;
    return type == CELL_NAME && !display.whole_names && names_code(table) ? fit_name : fit_text;
}

static size_t show_text(struct table *table, enum cell_type type, struct cell cell, struct display display,
                        size_t width, struct text *out)
{
    struct text *shown = &table->scratch->name;
    if (type == CELL_NAME)
        append_name(table, cell.text, display, shown);
    else
        text_append(shown, type == CELL_PATH && !display.whole_names ? slice_base_name(cell.text) : cell.text);
    const size_t length = shown->length;
    if (type == CELL_NAME && cell.is_known && cell.item != NO_ID)
        append_distinction(table, cell.item, display, shown);
    if (type == CELL_PATH && cell.is_known && cell.number != 0)
        text_format(shown, ":%.0f", cell.number);
    if (cell.remark.length && shown->length)
        text_append_byte(shown, ' ');
    text_append(shown, cell.remark);
    return fit_with_suffix(fitting_for(table, type, display), slice_head(text_slice(shown), length),
                           slice_from(text_slice(shown), length), display, width, out);
}

/* A cut figure would read as another, so one that does not fit loses its blank, or else turns into "###". */
static size_t show_figure(struct text *figure, struct display display, size_t width, struct text *out)
{
    const size_t blank = slice_find_byte(text_slice(figure), ' ');
    if (text_cells(text_slice(figure), display) > width && blank != SLICE_NOT_FOUND) {
        memmove(figure->data + blank, figure->data + blank + 1, figure->length - blank - 1);
        text_truncate(figure, figure->length - 1);
    }
    if (text_cells(text_slice(figure), display) <= width)
        return fit_text(text_slice(figure), display, width, out);
    for (size_t i = 0; i < width; i++)
        text_append_byte(out, '#');
    return width;
}

size_t table_show_entry(struct table *table, uint32_t entry, size_t column, struct display display, size_t width,
                        struct text *out)
{
    const struct cell cell = entry_cell(table, column, entry);
    const enum cell_type type = cell_type_in(&table->columns.items[column], &cell);
    text_truncate(&table->scratch->name, 0);
    if (cell_type_is_text(type))
        return show_text(table, type, cell, display, width, out);
    figure_cell(&table->scratch->name, type, cell);
    return show_figure(&table->scratch->name, display, width, out);
}

size_t table_show_cell(struct table *table, size_t row, size_t column, struct display display, size_t width,
                       struct text *out)
{
    return table_show_entry(table, table->rows.items[row], column, display, width, out);
}

size_t table_show_name(struct table *table, size_t row, struct display display, size_t width, struct text *out)
{
    return table_show_cell(table, row, table->name_column, display, width, out);
}

static double largest_change(const struct table *table)
{
    struct table_scratch *scratch = table->scratch;
    if (scratch->largest_change > 0)
        return scratch->largest_change;
    scratch->largest_change = DBL_MIN;
    for (size_t row = 0; row < table->rows.count; row++) {
        const struct cell cell = table_cell(table, row, table->lead_column);
        if (cell.is_known)
            scratch->largest_change = fmax(scratch->largest_change, fabs(cell.number));
    }
    return scratch->largest_change;
}

double table_bar(const struct table *table, size_t row)
{
    if (table->lead_column == NO_COLUMN)
        return 0;
    const struct cell cell = table_cell(table, row, table->lead_column);
    const double scale = table->base ? largest_change(table) : fabs(table->bar_scale);
    if (!cell.is_known || !(scale > 0))
        return 0;
    return fmin(1, fmax(table->base ? -1 : 0, cell.number / scale));
}
