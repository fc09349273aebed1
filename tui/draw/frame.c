/* Sharing the screen out among the parts of a frame. */
#include "tui/draw/frame.h"

#include "core/base/compare.h"
#include "tui/draw/parts.h"

enum { LEAST_COLUMNS = 40, LEAST_ROWS = 8, TABS_AND_RULE_FROM_ROWS = 12, MESSAGE_LINES = 3 };

static struct pen take_top_line(struct canvas *canvas, struct area *area)
{
    const struct pen pen = pen_in(canvas, *area, 0);
    area->top++;
    area->height--;
    return pen;
}

static struct pen take_bottom_line(struct canvas *canvas, struct area *area)
{
    const struct pen pen = pen_in(canvas, *area, area->height - 1);
    area->height--;
    return pen;
}

static struct area indented(struct area area)
{
    area.left++;
    area.width--;
    return area;
}

bool frame_draw_message(struct session *session, struct pen pen)
{
    struct canvas *canvas = &session->canvas;
    if (session->message.failed) {
        pen_fitted(&pen, STYLE_WARNING, SLICE(" Out of memory"));
        return true;
    }
    /* A long one grows upwards: its end is often the cause. */
    const struct slice message = text_slice(&session->message);
    const int most = session->overlay ? 1 : MESSAGE_LINES;
    const int lines = draw_count_lines(canvas, message, canvas->columns - 1, most, true);
    const struct area area = {pen.row + 1 - lines, 1, lines, canvas->columns - 1};
    draw_wrapped(canvas, area, session->message_is_warning ? STYLE_WARNING : STYLE_PLAIN, message, true);
    return lines > 0;
}

static bool starts_clause(struct slice text)
{
    return slice_starts(text, " · ") || slice_starts(text, ", ");
}

/* A figure that is cut would read as another, so if the end of the room falls in a clause with one, that clause goes
 * whole. The name before them all may shrink to `least` cells. */
static struct slice drop_cut_figures(const struct canvas *canvas, struct slice detail, int width, int least)
{
    const struct slice name = slice_head(detail, slice_find(detail, " · ")), rest = slice_from(detail, name.length);
    const int name_cells = canvas_cells(canvas, name);
    const size_t room = (size_t)clamp(width - MIN(name_cells, least), 0, width);
    if (fit_is_whole(rest, canvas->display, room))
        return detail;
    const size_t cut = fit_head(rest, canvas->display, room).length;
    size_t start = cut;
    while (start > 0 && !starts_clause(slice_from(rest, start)))
        start--;
    bool has_figure = false;
    for (size_t end = start + 1; end < rest.length && !starts_clause(slice_from(rest, end)); end++)
        has_figure |= is_digit(rest.data[end]);
    return has_figure ? slice_head(detail, name.length + start) : detail;
}

static void draw_detail_rule(struct session *session, struct pen pen)
{
    enum { RULE_CELLS = 7 }; /* the least of the rule, and the blanks around its two texts */
    struct text detail = {0}, position = {0}, fitted = {0};
    if (session_row_count(session))
        table_describe_row(session->table, session->cursor.row, session->canvas.display, &detail, &position);
    const int width = pen_room(&pen) - canvas_cells(pen.canvas, text_slice(&position)) - RULE_CELLS;
    const struct slice kept = drop_cut_figures(pen.canvas, text_slice(&detail), width, width / 3);
    const struct slice rest = draw_fit_first_part(pen.canvas, kept, width, width / 3, &fitted);
    text_append(&fitted, rest);
    draw_rule(pen, text_slice(&fitted), text_slice(&position));
    canvas_release(&session->canvas, &fitted);
    canvas_release(&session->canvas, &detail);
    canvas_release(&session->canvas, &position);
}

/* Takes lines from the bottom of the body for the whole of the cursor's name, where that is wanted and is cut. */
static void draw_whole_name(struct session *session, struct area *body)
{
    struct canvas *canvas = &session->canvas;
    const bool is_prose = table_sorted_column(session->table) == NO_COLUMN && session->state.view->shape == SHAPE_TABLE;
    if (!canvas->display.whole_names && !is_prose)
        return;
    const struct slice name = session_cursor_name(session);
    if (canvas_cells(canvas, name) <= session->extent.name_width)
        return;
    const int lines = draw_count_lines(canvas, name, body->width - 1, body->height / 2, is_prose);
    body->height -= lines;
    draw_wrapped(canvas, indented((struct area){body->top + body->height, 0, lines, body->width}), STYLE_STRONG, name,
                 is_prose);
}

static void draw_emptiness(struct session *session, struct area body)
{
    struct text reason = {0};
    table_describe_emptiness(session->table, &reason);
    draw_paragraph(&session->canvas, indented(body), body.height > LEAST_ROWS, STYLE_PLAIN, text_slice(&reason));
    canvas_release(&session->canvas, &reason);
}

static void draw_rows(struct session *session, struct area body)
{
    if (session->state.view->shape == SHAPE_FLAME) {
        draw_flame(session, body);
        return;
    }
    const int pane = pane_width(session);
    body.width -= pane;
    if (pane)
        draw_pane(session, (struct area){body.top, body.width, body.height, pane});
    const int chart = draw_chart(session, body);
    draw_table(session, (struct area){body.top + chart, 0, body.height - chart, body.width});
}

static void draw_body(struct session *session, struct area body)
{
    if (session_row_count(session) == 0) {
        draw_emptiness(session, body);
        return;
    }
    /* Only drawing tells how much room the name has; if it needs more, the rows are drawn again in fewer lines. */
    draw_rows(session, body);
    const int height = body.height;
    draw_whole_name(session, &body);
    if (body.height == height)
        return;
    for (int line = 0; line < body.height; line++)
        pen_on_cleared_row(&session->canvas, body.top + line);
    draw_rows(session, body);
}

/* A cell that could not be fetched was drawn blank, which would read as unknown. */
static void check_drawn(struct session *session, struct table *table)
{
    if (!table || table_check(table, &session->diag))
        return;
    session->canvas.has_failed |= session->diag.failure == FAILURE_MEMORY;
    session_say_failure(session);
}

static void draw_view(struct session *session)
{
    struct canvas *canvas = &session->canvas;
    struct area rest = {.height = canvas->rows, .width = canvas->columns};
    const bool is_tall = canvas->rows >= TABS_AND_RULE_FROM_ROWS;
    draw_title(session, take_top_line(canvas, &rest));
    if (is_tall)
        draw_tabs(session, take_top_line(canvas, &rest));
    if (state_has_lens(&session->state))
        draw_lens_line(session, take_top_line(canvas, &rest));
    const struct pen key_line = take_bottom_line(canvas, &rest);
    if (is_tall)
        draw_detail_rule(session, take_bottom_line(canvas, &rest));
    draw_body(session, rest);
    check_drawn(session, session->table);
    check_drawn(session, session->pane);
    if (!session->overlay && !frame_draw_message(session, key_line))
        draw_key_hints(session, key_line);
}

static bool is_too_small(const struct canvas *canvas)
{
    return canvas->columns < LEAST_COLUMNS || canvas->rows < LEAST_ROWS;
}

void frame_draw(struct session *session)
{
    struct canvas *canvas = &session->canvas;
    canvas_begin(canvas);
    if (is_too_small(canvas)) {
        const struct area screen = {.height = canvas->rows, .width = canvas->columns};
        draw_paragraph(canvas, screen, 0, STYLE_PLAIN, SLICE("Too small\nncprof needs 40×8"));
        return;
    }
    if (session->table) {
        work_begin(&session->work);
        session_fit_flame(session);
        session_say_failure(session);
        canvas_begin(canvas); /* again, as that may have shown its progress */
        draw_view(session);
    }
    if (session->overlay)
        session->overlay->draw(session);
}

void frame_show(struct session *session)
{
    struct canvas *canvas = &session->canvas;
    canvas_begin(canvas);
    work_begin(&session->work);
    if (session->overlay && session->overlay->catch_up)
        session->overlay->catch_up(session);
    if (session->table)
        pane_update(session);
    session_say_failure(session);
    frame_draw(session);
    if (canvas->has_failed) {
        canvas_begin_over_last(canvas);
        struct pen pen = pen_on_cleared_row(canvas, canvas->rows - 1);
        pen_fitted(&pen, STYLE_WARNING, SLICE(" Out of memory: this is the last good screen"));
    }
    canvas_finish(canvas);
}
