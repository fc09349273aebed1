/* Moving the cursor, and opening and closing branches. */
#include "tui/commands/commands.h"

size_t motion_apply(enum motion motion, size_t from, size_t count, size_t page)
{
    const size_t whole = page ? page : 1, half = (whole + 1) / 2;
    const struct {
        size_t down, up;
    } distances[] = {
        [MOTION_DOWN] = {.down = 1},          [MOTION_UP] = {.up = 1},
        [MOTION_PAGE_DOWN] = {.down = whole}, [MOTION_PAGE_UP] = {.up = whole},
        [MOTION_HALF_DOWN] = {.down = half},  [MOTION_HALF_UP] = {.up = half},
        [MOTION_FIRST] = {.up = from},        [MOTION_LAST] = {.down = count},
    };
    if (count == 0 || distances[motion].up > from)
        return 0;
    const size_t to = from + distances[motion].down - distances[motion].up;
    return to < count ? to : count - 1;
}

void command_move_cursor(struct session *session, int motion)
{
    if (!session_needs_row(session))
        return;
    if (session->state.view->shape == SHAPE_FLAME) {
        command_flame_move(session, (enum motion)motion);
        return;
    }
    struct cursor *cursor = &session->cursor;
    const size_t count = session_row_count(session), page = (size_t)session->extent.page;
    session_move_cursor(session, motion_apply((enum motion)motion, cursor->row, count, page));
    /* A page moves the rows under the cursor; a step moves the cursor over the rows. */
    if (motion != MOTION_DOWN && motion != MOTION_UP)
        cursor->top = motion_apply((enum motion)motion, cursor->top, count, page);
}

/* False if the name has no more to show in that direction. */
static bool shift_name(struct session *session, int direction)
{
    struct cursor *cursor = &session->cursor;
    const size_t width = (size_t)clamp(session->extent.name_width, 4, session->canvas.columns + 4);
    const size_t cells = (size_t)canvas_cells(&session->canvas, session_cursor_name(session)), stride = width / 2;
    if (direction == BACKWARDS ? cursor->name_shift == 0
                               : cursor->name_shift + width >= cells + (cursor->name_shift ? 2 : 0))
        return false;
    if (direction == FORWARDS)
        cursor->name_shift += stride;
    else
        cursor->name_shift = cursor->name_shift > stride ? cursor->name_shift - stride : 0;
    return true;
}

static void move_in_tree(struct session *session, int direction)
{
    const struct row_look look = table_row_look(session->table, session->cursor.row);
    const size_t next = session->cursor.row + 1;
    const bool shows_child =
        next < session_row_count(session) && table_row_look(session->table, next).depth > look.depth;
    if (direction == FORWARDS) {
        if (look.branch == BRANCH_CLOSED)
            command_change_branch(session, OPEN_BRANCH);
        else if (shows_child)
            session_move_cursor(session, next);
        else if (!shift_name(session, direction))
            session_say(session, "Nothing lies below this row");
    } else if (!shift_name(session, direction)) {
        if (look.branch == BRANCH_OPEN && shows_child && !state_filter(&session->state))
            command_change_branch(session, CLOSE_BRANCH);
        else if (look.parent != NO_ROW)
            session_move_cursor(session, look.parent);
        else
            session_say(session,
                        session->state.zoom ? "This is the root of the zoom; Esc goes back" : "This is a root");
    }
}

static void move_along_chart(struct session *session, int direction)
{
    const size_t width = (size_t)session->extent.chart_width;
    struct chart_column *columns = memory_alloc(width, sizeof *columns);
    struct chart chart;
    if (diag_allocated(&session->diag, columns != NULL) &&
        table_chart(session->table, session->cursor.row, width, columns, &chart)) {
        size_t at = chart.cursor_column + (size_t)direction;
        while (at < width && (columns[at].row == NO_ROW || columns[at].row == session->cursor.row))
            at += (size_t)direction;
        if (at < width)
            session_move_cursor(session, columns[at].row);
        else
            session_say(session, "The chart ends here");
    }
    memory_free(columns);
}

void command_move_sideways(struct session *session, int direction)
{
    if (!session_needs_row(session))
        return;
    const enum view_shape shape = session->state.view->shape;
    if (shape == SHAPE_FLAME)
        command_flame_move_sideways(session, direction);
    else if (shape == SHAPE_TREE)
        move_in_tree(session, direction);
    else if (session->extent.chart_width)
        move_along_chart(session, direction);
    else if (!shift_name(session, direction))
        session_say(session, "Nothing is cut off at the %s", direction == FORWARDS ? "right" : "left");
}

void command_change_branch(struct session *session, int change)
{
    const enum view_shape shape = session->state.view->shape;
    if (shape != SHAPE_TREE && !(shape == SHAPE_FLAME && change == OPEN_HOT_PATH)) {
        session_say(session, "Only tree and callers have branches that open and close");
        return;
    }
    size_t row = session->cursor.row;
    if (!session_needs_row(session))
        return;
    table_change_branch(session->table, &row, (enum branch_change)change, &session->diag);
    if (session_settle_branches(session))
        session_move_cursor(session, row);
}
