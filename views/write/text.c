/* Aligned text: the screen's columns without bars, and names that are never cut. */
#include "core/base/compare.h"
#include "views/write/writer.h"

enum { DEEPEST_INDENT = 60 };

static void pad(struct text *out, size_t cells)
{
    while (cells--)
        text_append_byte(out, ' ');
}

static void end_line(struct text *out)
{
    size_t length = out->length;
    while (length && out->data[length - 1] == ' ')
        length--;
    text_truncate(out, length);
    text_append_byte(out, '\n');
}

/* Appends the scratch text, which is safe already and takes `cells`, in its slot. */
static void put(struct writing *writing, const struct slot *slot, size_t cells)
{
    const size_t padding = slot->width > cells ? slot->width - cells : 0;
    const bool is_first = slot == writing->layout.slots;
    pad(writing->out, is_first ? 0 : 2);
    pad(writing->out, slot->kind == SLOT_FIGURE ? padding : 0);
    text_append(writing->out, text_slice(&writing->scratch));
    pad(writing->out, slot->kind == SLOT_TEXT ? padding : 0);
    text_truncate(&writing->scratch, 0);
}

static void write_heading(struct writing *writing)
{
    struct text line = {0}, kept = {0};
    table_describe_title(writing->table, &line);
    fit_text(text_slice(&line), writing->display, ANY_WIDTH, writing->out);
    end_line(writing->out);
    text_truncate(&line, 0);
    table_describe_lenses(writing->table, &line, &kept);
    if (kept.length)
        text_format(&line, " · %s", text_string(&kept));
    if (fit_text(text_slice(&line), writing->display, ANY_WIDTH, writing->out))
        end_line(writing->out);
    writing->out->failed |= line.failed || kept.failed;
    text_free(&line);
    text_free(&kept);
}

static void begin(struct writing *writing)
{
    write_heading(writing);
    table_layout_for_text(writing->table, &writing->layout);
    for (size_t i = 0; i < writing->layout.count; i++) {
        struct slot *slot = &writing->layout.slots[i];
        const struct table_column *column = table_column(writing->table, slot->column);
        const char *title = column->family == FAMILY_SUBJECT ? column->id : column->title;
        const size_t cells = fit_text(slice_of(title), writing->display, ANY_WIDTH, &writing->scratch);
        if (cells > slot->width)
            slot->width = cells;
        put(writing, slot, cells);
    }
    end_line(writing->out);
}

/* Past some depth the level is written as a number, or a deep stack would take quadratic space. */
static void write_name(struct writing *writing, size_t row)
{
    static const char *const wings[] = {"", "caller   ", "subject  ", "callee   "};
    const struct row_look look = table_row_look(writing->table, row);
    text_append_string(&writing->scratch, wings[look.wing]);
    pad(&writing->scratch, MIN(look.depth, DEEPEST_INDENT));
    if (look.depth > DEEPEST_INDENT)
        text_format(&writing->scratch, "[%u] ", look.depth);
    table_show_name(writing->table, row, writing->display, ANY_WIDTH, &writing->scratch);
    if (look.tag)
        text_format(&writing->scratch, " %s", look.tag);
}

static void write_row(struct writing *writing, size_t row)
{
    for (size_t i = 0; i < writing->layout.count; i++) {
        const struct slot *slot = &writing->layout.slots[i];
        const bool may_cut = table_column(writing->table, slot->column)->type == CELL_PATH;
        size_t cells = 0;
        if (slot->kind == SLOT_NAME)
            write_name(writing, row);
        else
            cells = table_show_cell(writing->table, row, slot->column, writing->display,
                                    may_cut ? slot->width : ANY_WIDTH, &writing->scratch);
        put(writing, slot, cells);
    }
    end_line(writing->out);
}

const struct table_writer text_writer = {.name = "text", .extension = ".txt", .begin = begin, .row = write_row};
