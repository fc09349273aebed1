/* Searching, as the pattern is typed and afterwards. */
#include "tui/commands/commands.h"

static bool go_to_match(struct session *session, size_t from, int step)
{
    struct search_result result = {.row = NO_ROW};
    table_search(session->table, from, step, &result, &session->diag);
    if (!session_settle_branches(session))
        return false;
    const char *limit = result.is_cut_short ? " (the smallest branches were not searched)" : "";
    if (result.row == NO_ROW) {
        session_say(session, "No match for %s%s", session->search, limit);
        return true;
    }
    session_move_cursor(session, result.row);
    session->cursor.is_astray = false;
    session->cursor.climbed_from = NO_ROW; /* the rows may have changed under the same number */
    const char *wrap = step == BACKWARDS ? ", from the end again" : ", from the start again";
    session_say(session, "Match %zu of %zu%s%s", result.ordinal, result.count, result.wrapped && step ? wrap : "",
                limit);
    return true;
}

/* Opening the table again also closes the branches that earlier keystrokes opened. */
static bool return_to_origin(struct session *session)
{
    const struct bookmark *origin = &session->prompt.origin;
    const enum view_shape shape = session->state.view->shape;
    if (shape == SHAPE_TREE || shape == SHAPE_FLAME)
        return session_return_to(session, origin);
    session_move_cursor(session, origin->row);
    session->cursor.top = origin->top;
    return true;
}

static bool preview_search(struct session *session, const char *text)
{
    return session_set_search(session, *text ? text : NULL) && return_to_origin(session) &&
           (!*text || go_to_match(session, session->cursor.row, 0));
}

static void restore_search(struct session *session)
{
    session_set_search(session, session->prompt.origin_search);
    return_to_origin(session);
}

void completions_add_names(struct session *session, struct completions *completions)
{
    struct text quoted = {0};
    for (size_t row = 0; row < session_row_count(session) && !completions->has_failed; row++) {
        text_truncate(&quoted, 0);
        pattern_quote(table_row_name(session->table, row), &quoted);
        struct slice pattern = text_slice(&quoted);
        if (!slice_starts(completions->start, "^")) {
            slice_take(&pattern, "^");
            slice_take_end(&pattern, "$");
        }
        completions_add(completions, pattern);
        completions->has_failed |= quoted.failed;
    }
    text_free(&quoted);
}

void command_ask_search(struct session *session, int unused)
{
    (void)unused;
    static const struct question question = {
        .label = "Search:",
        .hints = "Enter stay|Tab complete|Esc cancel",
        .answer = ANSWER_PATTERN,
        .preview = preview_search,
        .restore = restore_search,
        .accept = preview_search,
        .complete = completions_add_names,
    };
    prompt_open(session, &question);
}

void command_repeat_search(struct session *session, int direction)
{
    if (session->search)
        go_to_match(session, session->cursor.row, direction);
    else
        session_say(session, "No search yet: / starts one");
}
