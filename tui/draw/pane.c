/* The butterfly of the cursor's function, beside flat and tree on a wide screen. */
#include "core/base/compare.h"
#include "tui/draw/frame.h"

enum { PANE_FROM_COLUMNS = 160, TABLE_COLUMNS = 120, PANE_PERCENT = 30, SHARE_CELLS = 7 };

int pane_width(const struct session *session)
{
    const int columns = session->canvas.columns;
    const struct view *view = session->state.view;
    if (columns < PANE_FROM_COLUMNS || session->settings.no_pane ||
        (view != view_named("flat") && view != view_named("tree")) ||
        !table_offers_view(session->table, view_named("butterfly")))
        return 0;
    return clamp(columns * PANE_PERCENT / 100, 0, columns - TABLE_COLUMNS);
}

void pane_update(struct session *session)
{
    if (pane_width(session) == 0 || session_row_count(session) == 0) {
        session_close_pane(session);
        return;
    }
    struct view_state state = session->state;
    state.function = NULL;
    table_follow(session->table, session->cursor.row, &state);
    state.view = view_named("butterfly");
    state.top = 0;
    state_set_filter(&state, NULL);
    *state_memory(&state) = (struct view_memory){0};
    if (session->pane && table_state(session->pane)->function == state.function)
        return;
    session_close_pane(session);
    if (table_check(session->table, &session->diag) && state.function)
        session->pane = table_open(session->workspace, &state, TABLE_TO_BROWSE, &session->diag);
}

/* Only the share and the name: a cursor step redraws all of the pane, and a slow link pays for every cell. */
static void draw_pane_row(struct table *pane, struct pen pen, size_t row)
{
    const struct row_look look = table_row_look(pane, row);
    const size_t share = table_find_column(pane, "share_pct");
    struct text figure = {0}, name = {0};
    size_t cells = 0;
    if (share != NO_COLUMN && look.wing != WING_CENTRE)
        cells = table_show_cell(pane, row, share, pen.canvas->display, SHARE_CELLS, &figure);
    pen_skip(&pen, SHARE_CELLS - (int)cells);
    pen_fitted(&pen, STYLE_PLAIN, text_slice(&figure));
    pen_skip(&pen, 2);
    if (look.wing == WING_CALLEE)
        pen_skip(&pen, 4);
    if (look.wing == WING_CENTRE) {
        pen_glyph(&pen, STYLE_PLAIN, GLYPH_CENTRE);
        pen_skip(&pen, 1);
    }
    table_show_name(pane, row, pen.canvas->display, (size_t)pen_room(&pen), &name);
    pen_fitted(&pen, look.wing == WING_CENTRE ? STYLE_STRONG : STYLE_PLAIN, text_slice(&name));
    canvas_release(pen.canvas, &figure);
    canvas_release(pen.canvas, &name);
}

static void draw_rest(struct pen pen, size_t count, const char *what)
{
    pen_skip(&pen, SHARE_CELLS + 2);
    if (count)
        pen_format(&pen, STYLE_DIM, "%zu more %s%s", count, what, count == 1 ? "" : "s");
}

static int row_cost(struct session *session, size_t row, int width)
{
    enum { CELLS_BESIDE_NAME = 12 };
    struct text name = {0};
    const size_t cells = table_show_name(session->pane, row, session->canvas.display, (size_t)width, &name);
    canvas_release(&session->canvas, &name);
    return (int)cells + CELLS_BESIDE_NAME;
}

struct wings {
    size_t callers, callees;
};

/* The heaviest caller and callee, and then further ones in turn while a cursor step stays cheap on a slow link. */
static struct wings choose_wings(struct session *session, size_t centre, struct wings most, int width)
{
    enum { CELL_BUDGET = 140 };
    struct wings shown = {0};
    int cells = row_cost(session, centre, width);
    for (size_t distance = 1; distance <= most.callers || distance <= most.callees; distance++) {
        if (distance <= most.callers &&
            ((cells += row_cost(session, centre - distance, width)) <= CELL_BUDGET || distance == 1))
            shown.callers = distance;
        if (distance <= most.callees &&
            ((cells += row_cost(session, centre + distance, width)) <= CELL_BUDGET || distance == 1))
            shown.callees = distance;
    }
    return shown;
}

void draw_pane(struct session *session, struct area area)
{
    enum { MOST_IN_A_WING = 5, OTHER_LINES = 4 }; /* the titles, the centre, and what each wing leaves out */
    struct canvas *canvas = &session->canvas;
    /* Its edge too ends with it: on each line further down it would cost 25 bytes. */
    area.height = MIN(area.height, 2 * MOST_IN_A_WING + OTHER_LINES);
    for (int line = 0; line < area.height; line++) {
        struct pen pen = pen_in(canvas, area, line);
        pen_skip(&pen, 1);
        pen_glyph(&pen, STYLE_DIM, GLYPH_UPRIGHT);
    }
    area.left += 2;
    area.width -= 2;
    struct pen titles = pen_in(canvas, area, 0);
    pen_format(&titles, STYLE_STRONG, "%*s  Callers and callees", SHARE_CELLS, "Share");
    const size_t centre = session->pane ? table_centre_row(session->pane) : NO_ROW;
    if (centre == NO_ROW)
        return;

    /* The centre keeps its line, so that the eye finds it as the cursor moves. */
    const size_t most = (size_t)clamp((area.height - OTHER_LINES) / 2, 0, MOST_IN_A_WING);
    const size_t callers = centre, callees = table_row_count(session->pane) - centre - 1;
    const struct wings room = {MIN(callers, most), MIN(callees, most)};
    const struct wings shown = choose_wings(session, centre, room, area.width - SHARE_CELLS);
    const size_t above = shown.callers, below = shown.callees;
    int line = 1 + (int)(most - above);
    draw_rest(pen_in(canvas, area, line++), callers - above, "caller");
    for (size_t row = centre - above; row <= centre + below; row++)
        draw_pane_row(session->pane, pen_in(canvas, area, line++), row);
    draw_rest(pen_in(canvas, area, line), callees - below, "callee");
}
