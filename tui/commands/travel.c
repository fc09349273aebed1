/* Going to a view, into a row, and back and forward. */
#include "tui/commands/commands.h"

void command_open_view(struct session *session, int key)
{
    struct view_state state = session_state_for_leaving(session);
    state.view = command_view_for_key((key_code)key);
    if (state.view == session->state.view)
        session_say(session, "This is the %s view", state.view->name);
    else
        session_step(session, &state, LAND_HOME);
}

void command_go_into(struct session *session, int unused)
{
    (void)unused;
    if (!session_needs_row(session))
        return;
    struct view_state state = session->state;
    if (table_enter(session->table, session->cursor.row, &state, &session->message))
        session_step(session, &state, LAND_HOME);
}

void command_travel(struct session *session, int direction)
{
    const struct bookmark *neighbour = history_neighbour(&session->history, direction);
    if (!neighbour) {
        session_say(session, direction == BACKWARDS ? "Nothing to go back to; q quits" : "Nothing to go forward to");
        return;
    }
    const struct bookmark left = session_place(session);
    if (session_return_to(session, neighbour))
        history_move(&session->history, &left, direction);
}
