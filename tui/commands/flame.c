/* Walking the flame, whose rows are its frames, depth first and heaviest first. */
#include "tui/commands/commands.h"

static size_t parent_of(const struct session *session, size_t row)
{
    return table_row_look(session->table, row).parent;
}

static bool has_child(const struct session *session, size_t row)
{
    return row + 1 < session_row_count(session) && parent_of(session, row + 1) == row;
}

void command_flame_move(struct session *session, enum motion motion)
{
    const struct cursor *cursor = &session->cursor;
    const size_t wanted = motion_apply(motion, table_row_look(session->table, cursor->row).depth,
                                       session_row_count(session), (size_t)session->extent.page);
    /* The way runs through the frame that the cursor climbed from, and below that through the heaviest children. */
    const size_t climbed_from = cursor->climbed_from == NO_ROW ? cursor->row : cursor->climbed_from;
    size_t row = climbed_from, depth = table_row_look(session->table, row).depth;
    for (; depth > wanted && parent_of(session, row) != NO_ROW; depth--)
        row = parent_of(session, row);
    for (; depth < wanted && has_child(session, row); depth++)
        row++;
    session_move_cursor(session, row);
    session->cursor.climbed_from = row < climbed_from ? climbed_from : NO_ROW;
}

void command_flame_move_sideways(struct session *session, int direction)
{
    const uint32_t depth = table_row_look(session->table, session->cursor.row).depth;
    for (size_t row = session->cursor.row + (size_t)direction; row < session_row_count(session);
         row += (size_t)direction) {
        if (table_row_look(session->table, row).depth == depth) {
            session_move_cursor(session, row);
            return;
        }
    }
    session_say(session, "No frame lies further %s at this depth", direction == FORWARDS ? "right" : "left");
}
