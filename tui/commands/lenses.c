/* The filter and the lenses. */
#include "tui/commands/commands.h"

static void restore_origin(struct session *session)
{
    session_return_to(session, &session->prompt.origin);
}

/* What was previewed becomes a step, unless it is what was there before. */
static bool commit(struct session *session, bool has_changed)
{
    return !has_changed || diag_allocated(&session->diag, history_add_step(&session->history, &session->prompt.origin));
}

static bool preview_filter(struct session *session, const char *text)
{
    const struct bookmark *origin = &session->prompt.origin;
    struct view_state state = origin->state;
    state_set_filter(&state, *text ? session_keep(session, slice_of(text)) : NULL);
    if (!diag_ok(&session->diag) || !session_show(session, &state, origin, LAND_SAME_OR_FIRST))
        return false;
    /* One filters to find a row, so the row found is the subject. */
    session->cursor.is_astray = session_row_count(session) == 0;
    return true;
}

static bool accept_filter(struct session *session, const char *text)
{
    return preview_filter(session, text) &&
           commit(session, !slice_is(slice_of(state_filter(&session->prompt.origin.state)), text));
}

void command_ask_filter(struct session *session, int unused)
{
    (void)unused;
    static const struct question question = {
        .label = "Filter:",
        .hints = "Enter keep|Tab complete|Esc cancel",
        .answer = ANSWER_PATTERN,
        .preview = preview_filter,
        .restore = restore_origin,
        .accept = accept_filter,
        .complete = completions_add_names,
    };
    prompt_open(session, &question);
    line_set(&session->prompt.line, slice_of(state_filter(&session->state)));
    session->prompt.line.is_offered = true;
}

static bool preview_lens(struct session *session, const char *text);

static bool accept_lens(struct session *session, const char *text)
{
    return preview_lens(session, text) && commit(session, *text);
}

#define LENS_QUESTION(words)                                                                                           \
    {                                                                                                                  \
        .label = (words), .hints = "Enter keep|Tab complete|Esc cancel", .answer = ANSWER_PATTERN,                     \
        .preview = preview_lens, .restore = restore_origin, .accept = accept_lens, .complete = completions_add_names   \
    }

static const struct question lens_questions[] = {
    [KEY_FOR_FOCUS] = LENS_QUESTION("Focus on:"),
    [KEY_FOR_IGNORE] = LENS_QUESTION("Ignore:"),
    [KEY_FOR_HIDE] = LENS_QUESTION("Hide:"),
};

static bool preview_lens(struct session *session, const char *text)
{
    const struct bookmark *origin = &session->prompt.origin;
    struct view_state state = origin->state;
    struct word_list *const lists[] = {
        [KEY_FOR_FOCUS] = &state.focus, [KEY_FOR_IGNORE] = &state.ignore, [KEY_FOR_HIDE] = &state.hide};
    struct word_list *list = lists[session->prompt.question - lens_questions];
    if (*text && !pool_append_word(&session->options->pool, list, slice_of(text)))
        return diag_out_of_memory(&session->diag);
    return session_show(session, &state, origin, LAND_SAME_ROW);
}

void command_ask_lens(struct session *session, int lens_key)
{
    prompt_open(session, &lens_questions[lens_key]);
    struct text offer = {0};
    if (session_row_count(session) && table_row_pattern(session->table, session->cursor.row, &offer)) {
        line_set(&session->prompt.line, text_slice(&offer));
        session->prompt.line.text.failed |= offer.failed;
        session->prompt.line.is_offered = true;
    }
    text_free(&offer);
}

void command_toggle_folding(struct session *session, int unused)
{
    (void)unused;
    struct view_state state = session_state_for_staying(session);
    state.fold_recursion = !state.fold_recursion;
    session_step(session, &state, LAND_SAME_ROW);
}

void command_toggle_inversion(struct session *session, int unused)
{
    (void)unused;
    if (session->state.view->shape != SHAPE_FLAME) {
        session_say(session, "I turns the flame over; 5 shows the tree from its leaves");
        return;
    }
    struct view_state state = session_state_for_leaving(session);
    state.invert = !state.invert;
    state.path = NULL;
    session_step(session, &state, LAND_HOME);
}

void command_clear_lenses(struct session *session, int unused)
{
    (void)unused;
    if (!session->search && !state_has_lens(&session->state)) {
        session_say(session, "There is no search or lens to clear");
        return;
    }
    session_set_search(session, NULL);
    struct view_state state = session_state_for_staying(session);
    if (state_has_lens(&state)) {
        state_clear_lenses(&state);
        session_step(session, &state, LAND_SAME_OR_FIRST);
    }
}
