/* The flame graph: one line for each depth, with the root on top. */
#include "tui/draw/frame.h"
#include "tui/draw/names.h"
#include "tui/draw/parts.h"
#include "views/display/figure.h"

/* FNV-1a. Unlike the hash of tables it has no seed, so a function has the same colour in every run. */
static uint32_t steady_hash(struct slice text)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (uint8_t)text.data[i]) * 16777619U;
    return hash ^ hash >> 16;
}

static const struct ink *choose_fill(const struct canvas *canvas, struct slice module, struct slice name)
{
    if (canvas->hue_count == 0)
        return NULL;
    const size_t hue = module.length ? steady_hash(module) % canvas->hue_count : 0;
    return &canvas->fills[hue][steady_hash(name) % canvas->shade_counts[hue]];
}

/* What follows the last scope or package: "push_back" of "std::vector<…>::push_back", "walk" of "main.walk". */
static struct slice last_part(struct slice name)
{
    enum { LEAST_BYTES = 4 };
    for (size_t at = name.length >= LEAST_BYTES ? name.length - LEAST_BYTES : 0; at > 1; at--) {
        const struct slice before = slice_head(name, at);
        if (slice_ends(before, "::") ||
            ((slice_ends(before, ".") || slice_ends(before, "/")) && is_letter(name.data[at])))
            return slice_from(name, at);
    }
    return name;
}

/* In a narrow frame, the start of the name's last part says more than its two ends would. */
static void show_name(struct session *session, size_t row, size_t width, struct text *out)
{
    enum { NARROW = 24 };
    const struct display display = session->canvas.display;
    struct text uncut = {0};
    if (width < NARROW && table_show_name(session->table, row, display, ANY_WIDTH, &uncut) > width)
        fit_text(last_part(text_slice(&uncut)), display, width, out);
    else
        table_show_name(session->table, row, display, width, out);
    canvas_release(&session->canvas, &uncut);
}

/* The name, and then the share or the change if there is room for both. False if the frame is too narrow. */
static bool draw_label(struct session *session, struct pen *pen, size_t row, const struct flame_frame *frame,
                       enum style style)
{
    enum { LEAST_CELLS = 3 };
    if (pen_room(pen) < LEAST_CELLS + pen->canvas->display.ascii)
        return false;
    struct text name = {0}, figure = {0};
    show_name(session, row, (size_t)pen_room(pen), &name);
    draw_searched_name(session, pen, row, style, text_slice(&name));
    text_append_byte(&figure, ' ');
    if (frame->change.is_known) {
        figure_cell(&figure, CELL_CHANGE, frame->change);
        if (frame->change.number != 0)
            style = frame->change.number > 0 ? STYLE_GROWTH : STYLE_SHRINKAGE;
    } else if (frame->share.is_known) {
        figure_cell(&figure, CELL_PERCENT, frame->share);
        text_append_byte(&figure, '%');
    }
    if (figure.length > 1 && canvas_cells(pen->canvas, text_slice(&figure)) <= pen_room(pen))
        pen_text(pen, style, text_slice(&figure));
    canvas_release(pen->canvas, &name);
    canvas_release(pen->canvas, &figure);
    return true;
}

static void draw_flame_frame(struct session *session, struct pen line, size_t row, struct row_look look)
{
    struct canvas *canvas = line.canvas;
    const struct flame_frame frame = table_flame_frame(session->table, row);
    const bool is_cursor = row == session->cursor.row;
    const bool matches = session->search && table_row_matches(session->table, row);
    struct pen pen = pen_within(line, (int)frame.left, (int)frame.width);
    if (is_cursor) {
        pen = draw_row_start(pen, true);
        session->extent.name_width = pen_room(&pen);
    } else if (!look.is_dim && !frame.is_merged) {
        pen.ground = choose_fill(canvas, frame.module, table_row_name(session->table, row));
    }
    if (frame.is_merged) {
        pen_fill(&pen, matches ? STYLE_MATCH : STYLE_DIM, GLYPH_SHADE);
        return;
    }
    const enum style edge = matches ? STYLE_MATCH : STYLE_DIM;
    if (!is_cursor)
        pen_glyph(&pen, edge, GLYPH_EDGE);
    if (draw_label(session, &pen, row, &frame, look.is_dim ? STYLE_DIM : STYLE_PLAIN))
        pen_glyph(&pen, STYLE_PLAIN, GLYPH_BLANK);
    const bool is_filled = pen.ground && canvas->hue_count;
    pen_fill(&pen, STYLE_DIM, is_filled ? GLYPH_BLANK : GLYPH_RULE);
}

void draw_flame(struct session *session, struct area area)
{
    struct cursor *cursor = &session->cursor;
    const size_t count = session_row_count(session);
    size_t depths = 0;
    for (size_t row = 0; row < count; row++) {
        const size_t depth = table_row_look(session->table, row).depth;
        depths = depth >= depths ? depth + 1 : depths;
    }
    session->extent.page = area.height;
    const size_t margin = (size_t)area.height / 4; /* so that what a frame calls can be seen */
    cursor->top = draw_scroll(cursor->top, table_row_look(session->table, cursor->row).depth, depths,
                              (size_t)area.height, margin);
    for (size_t row = 0; row < count; row++) {
        const struct row_look look = table_row_look(session->table, row);
        if (look.depth >= cursor->top && look.depth < cursor->top + (size_t)area.height)
            draw_flame_frame(session, pen_in(&session->canvas, area, (int)(look.depth - cursor->top)), row, look);
    }
}
