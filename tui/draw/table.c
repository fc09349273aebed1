/* The body of every view but the flame: a line of titles, and rows that scroll. */
#include "views/table/layout.h"

#include <math.h>

#include "core/base/compare.h"
#include "tui/draw/frame.h"
#include "tui/draw/names.h"
#include "tui/draw/parts.h"
#include "views/display/short_name.h"

enum { SHORT_CURSOR_FROM_COLUMNS = 160 };

struct sheet {
    struct session *session;
    struct table *table;
    struct layout layout;
    uint32_t levels_off; /* of a tree, to the left of the screen */
};

static struct pen pen_for_slot(struct pen line, const struct slot *slot)
{
    return pen_within(line, (int)slot->left, (int)slot->width);
}

static const struct slot *name_slot(const struct sheet *sheet)
{
    return &sheet->layout.slots[sheet->layout.count - 1];
}

/* The cells over the columns that belong to the subject; no width if there are none. */
static struct area subject_band(const struct sheet *sheet, struct area area)
{
    struct area band = {.top = area.top, .height = 1};
    for (size_t i = 0; i < sheet->layout.count; i++) {
        const struct slot *slot = &sheet->layout.slots[i];
        if (slot_is_bar(slot) || table_column(sheet->table, slot->column)->family != FAMILY_SUBJECT)
            continue;
        if (band.width == 0)
            band.left = (int)slot->left;
        band.width = (int)(slot->left + slot->width) - band.left;
    }
    return band;
}

static void draw_subject_band(const struct sheet *sheet, struct area band)
{
    enum { FRAME_CELLS = 4 }; /* two corners and two blanks */
    struct canvas *canvas = &sheet->session->canvas;
    struct pen pen = pen_in(canvas, band, 0);
    struct text subject = {0}, name = {0};
    short_name(table_subject_name(sheet->table), &subject);
    const int room = clamp(band.width - FRAME_CELLS, 0, band.width);
    const int cells = (int)fit_name(text_slice(&subject), canvas->display, (size_t)room, &name);
    struct pen corner = pen_take_end(&pen, 1);
    pen_glyph(&corner, STYLE_DIM, GLYPH_TOP_RIGHT);
    pen_glyph(&pen, STYLE_DIM, GLYPH_TOP_LEFT);
    pen_repeat(&pen, STYLE_DIM, GLYPH_RULE, (room - cells) / 2);
    pen_skip(&pen, 1);
    pen_fitted(&pen, STYLE_PLAIN, text_slice(&name));
    pen_skip(&pen, 1);
    pen_fill(&pen, STYLE_DIM, GLYPH_RULE);
    canvas_release(canvas, &subject);
    canvas_release(canvas, &name);
}

static void draw_titles(const struct sheet *sheet, struct pen line)
{
    for (size_t i = 0; i < sheet->layout.count; i++) {
        const struct slot *slot = &sheet->layout.slots[i];
        if (slot_is_bar(slot))
            continue;
        const struct slice title = slice_of(table_column(sheet->table, slot->column)->title);
        const bool is_sorted = slot->column == table_sorted_column(sheet->table);
        struct pen pen = pen_for_slot(line, slot);
        if (slot->kind == SLOT_FIGURE)
            pen_skip(&pen, pen_room(&pen) - canvas_cells(pen.canvas, title));
        pen_text(&pen, is_sorted ? STYLE_TAB : STYLE_STRONG, title);
        pen.end = line.end;
        if (is_sorted)
            pen_glyph(&pen, STYLE_TAB, table_descends(sheet->table) ? GLYPH_DOWN : GLYPH_UP);
        if (slot->kind == SLOT_NAME && sheet->levels_off)
            pen_format(&pen, STYLE_DIM, " (%u level%s off screen)", sheet->levels_off,
                       sheet->levels_off == 1 ? "" : "s");
    }
}

static enum style style_of_figure(enum cell_type type, struct cell cell, enum style usual)
{
    if (cell_type_is_text(type) || type == CELL_ADDRESS || !cell.is_known)
        return usual;
    if (cell.number == 0 && !cell.word)
        return STYLE_DIM;
    if ((type == CELL_CHANGE || type == CELL_PERCENT_CHANGE) && cell.number != 0)
        return cell.number > 0 ? STYLE_GROWTH : STYLE_SHRINKAGE;
    return usual;
}

/* `dim_end` is where a dim figure just before this one ended, or 0. Dimming the blanks between two of them saves
 * switching the attribute off and on again. */
static void draw_cell(const struct sheet *sheet, struct pen pen, size_t row, const struct slot *slot, enum style usual,
                      int *dim_end)
{
    struct text shown = {0};
    const size_t cells =
        table_show_cell(sheet->table, row, slot->column, pen.canvas->display, (size_t)pen_room(&pen), &shown);
    if (slot->kind == SLOT_FIGURE)
        pen_skip(&pen, pen_room(&pen) - (int)cells);
    const enum cell_type type = table_column(sheet->table, slot->column)->type;
    const enum style style = style_of_figure(type, table_cell(sheet->table, row, slot->column), usual);
    if (style == STYLE_DIM && *dim_end) {
        struct pen gap = pen_within(pen, *dim_end, pen.column - *dim_end);
        pen_fill(&gap, STYLE_DIM, GLYPH_BLANK);
    }
    pen_fitted(&pen, style, text_slice(&shown));
    *dim_end = style == STYLE_DIM ? pen.column : 0;
    canvas_release(pen.canvas, &shown);
}

/* In whole cells, since there are no glyphs for eighths that grow leftwards. Any change gets one. */
static void draw_signed_bar(struct pen pen, double fraction)
{
    const int half = pen_room(&pen) / 2;
    const int cells = fabs(fraction) > 0 ? clamp((int)lround(fmin(fabs(fraction), 1) * half), 1, half) : 0;
    pen_skip(&pen, fraction < 0 ? half - cells : half);
    pen_repeat(&pen, STYLE_SHRINKAGE, GLYPH_BLOCK, fraction < 0 ? cells : 0);
    pen_glyph(&pen, STYLE_DIM, GLYPH_UPRIGHT);
    pen_repeat(&pen, STYLE_GROWTH, GLYPH_BLOCK, fraction > 0 ? cells : 0);
}

static void show_shifted_name(struct session *session, int width, struct text *out)
{
    const struct display display = session->canvas.display;
    const struct slice name = session_cursor_name(session);
    const size_t cells = fit_text(SLICE("…"), display, (size_t)width, out);
    fit_text(slice_from(name, fit_head(name, display, session->cursor.name_shift).length), display,
             (size_t)width - cells, out);
}

static void draw_name(const struct sheet *sheet, struct pen pen, size_t row, struct row_look look, enum style style)
{
    struct session *session = sheet->session;
    draw_wing(&pen, look);
    draw_guides(&pen, sheet->table, look, sheet->levels_off);
    const int tag_cells = look.tag ? 1 + (int)strlen(look.tag) : 0;
    const int width = pen_room(&pen) - (2 * tag_cells < pen_room(&pen) ? tag_cells : 0);
    if (row == session->cursor.row)
        session->extent.name_width = width;

    struct text shown = {0};
    if (row == session->cursor.row && session->cursor.name_shift)
        show_shifted_name(session, width, &shown);
    else
        table_show_cell(sheet->table, row, name_slot(sheet)->column, pen.canvas->display, (size_t)width, &shown);
    draw_searched_name(session, &pen, row, style, text_slice(&shown));
    canvas_release(pen.canvas, &shown);
    pen_skip(&pen, 1);
    pen_string(&pen, STYLE_DIM, look.tag);
    /* Each highlighted blank costs a byte to draw and another to remove, which adds up on a very wide screen. */
    if (pen.ground && pen.canvas->columns >= SHORT_CURSOR_FROM_COLUMNS) {
        pen.ground = NULL;
        pen_fill(&pen, STYLE_PLAIN, GLYPH_BLANK);
    }
}

static void draw_row(const struct sheet *sheet, struct pen line, size_t row)
{
    const struct row_look look = table_row_look(sheet->table, row);
    enum style style = look.is_dim ? STYLE_DIM : STYLE_PLAIN;
    if (look.is_bold)
        style = STYLE_STRONG;
    line = draw_row_start(line, row == sheet->session->cursor.row);
    int dim_end = 0;
    for (size_t i = 0; i < sheet->layout.count; i++) {
        const struct slot *slot = &sheet->layout.slots[i];
        struct pen pen = pen_for_slot(line, slot);
        if (slot_is_bar(slot))
            dim_end = 0;
        if (slot->kind == SLOT_BAR)
            pen_bar(&pen, STYLE_BAR, table_bar(sheet->table, row), pen_room(&pen));
        else if (slot->kind == SLOT_SIGNED_BAR)
            draw_signed_bar(pen, table_bar(sheet->table, row));
        else if (slot->kind == SLOT_NAME)
            draw_name(sheet, pen, row, look, style);
        else
            draw_cell(sheet, pen, row, slot, style, &dim_end);
    }
}

/* As many as keep the deepest row's guides within half of the name's room, but never the cursor's own level. */
static uint32_t count_levels_off(const struct sheet *sheet, size_t height)
{
    enum { MARK_CELLS = 2 };
    const struct cursor *cursor = &sheet->session->cursor;
    uint32_t deepest = 0;
    for (size_t row = cursor->top; row < cursor->top + height && row < table_row_count(sheet->table); row++) {
        const uint32_t depth = table_row_look(sheet->table, row).depth;
        deepest = MAX(depth, deepest);
    }
    const uint32_t room = (uint32_t)name_slot(sheet)->width / 2, own = table_row_look(sheet->table, cursor->row).depth;
    const uint32_t excess = deepest + MARK_CELLS > room ? deepest + MARK_CELLS - room : 0;
    return MIN(excess, own);
}

static void draw_plain_rows(struct sheet *sheet, struct area area)
{
    struct cursor *cursor = &sheet->session->cursor;
    const size_t count = table_row_count(sheet->table), height = (size_t)area.height;
    cursor->top = draw_scroll(cursor->top, cursor->row, count, height, 0);
    if (sheet->session->state.view->shape == SHAPE_TREE)
        sheet->levels_off = count_levels_off(sheet, height);
    for (size_t line = 0; line < height && cursor->top + line < count; line++)
        draw_row(sheet, pen_in(&sheet->session->canvas, area, (int)line), cursor->top + line);
}

static void draw_empty_wing(const struct sheet *sheet, struct pen line, enum wing wing)
{
    struct pen pen = pen_for_slot(line, name_slot(sheet));
    draw_wing(&pen, (struct row_look){.wing = wing, .is_first = true, .is_last = true});
    pen_format(&pen, STYLE_DIM, "no %s%s", wing == WING_CALLER ? "callers" : "callees",
               state_filter(&sheet->session->state) ? " match" : "");
}

/* An empty wing takes a line too. A centre that has scrolled off takes the line at that edge. */
static void draw_wings(struct sheet *sheet, struct area area, size_t centre)
{
    struct cursor *cursor = &sheet->session->cursor;
    const size_t count = table_row_count(sheet->table), height = (size_t)area.height;
    const size_t lead = centre == 0, lines = lead + count + (centre + 1 == count);
    cursor->top = draw_scroll(cursor->top, lead + cursor->row, lines, height, 1);
    for (size_t line = 0; line < height && cursor->top + line < lines; line++) {
        const struct pen pen = pen_in(&sheet->session->canvas, area, (int)line);
        const size_t at = cursor->top + line;
        const bool holds_centre = (line == 0 && at > lead + centre) || (line + 1 == height && at < lead + centre);
        if (holds_centre && at != lead + cursor->row)
            draw_row(sheet, pen, centre);
        else if (at < lead || at >= lead + count)
            draw_empty_wing(sheet, pen, at < lead ? WING_CALLER : WING_CALLEE);
        else
            draw_row(sheet, pen, at - lead);
    }
}

/* Wherever the rows scroll to, those on screen are within a screenful of the cursor. */
static void lay_out(struct sheet *sheet, struct area area)
{
    const size_t row = sheet->session->cursor.row, height = (size_t)area.height;
    do
        table_layout(sheet->table, (size_t)area.width, &sheet->layout);
    while (table_widen_for_rows(sheet->table, &sheet->layout, row > height ? row - height : 0, row + height));
}

void draw_table(struct session *session, struct area area)
{
    struct sheet sheet = {.session = session, .table = session->table};
    lay_out(&sheet, area);
    if (sheet.layout.count == 0)
        return;
    const struct area band = subject_band(&sheet, area);
    const int heading = band.width ? 2 : 1;
    if (band.width)
        draw_subject_band(&sheet, band);

    const struct area rows = {area.top + heading, 0, clamp(area.height - heading, 0, area.height), area.width};
    session->extent.page = rows.height;
    const size_t centre = session->state.view->shape == SHAPE_WINGS ? table_centre_row(sheet.table) : NO_ROW;
    if (centre == NO_ROW)
        draw_plain_rows(&sheet, rows);
    else
        draw_wings(&sheet, rows, centre);
    draw_titles(&sheet, pen_in(&session->canvas, area, heading - 1));
}
