/* Going from one table to the next, with the cursor and the history. */
#include "tui/session/session.h"

void session_say(struct session *session, const char *format, ...)
{
    text_free(&session->message);
    session->message_is_warning = false;
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&session->message, format, arguments);
    va_end(arguments);
}

void session_say_failure(struct session *session)
{
    if (diag_ok(&session->diag))
        return;
    text_free(&session->message);
    session->message_is_warning = session->diag.failure != FAILURE_CANCELLED;
    if (session->message_is_warning)
        diag_describe_error(&session->diag, &session->message);
    else
        text_append_string(&session->message, "Stopped");
    diag_clear_error(&session->diag);
}

void session_say_warning(struct session *session, size_t index)
{
    if (index >= table_warning_count(session->table))
        return;
    session_say(session, "! ");
    diag_describe_warning(table_warning(session->table, index), &session->message);
    session->message_is_warning = true;
}

const char *session_keep(struct session *session, struct slice text)
{
    const char *kept = pool_keep(&session->options->pool, text);
    diag_allocated(&session->diag, kept != NULL);
    return kept;
}

bool session_needs_row(struct session *session)
{
    if (session_row_count(session) == 0)
        session_say(session, "There is no row under the cursor");
    return session_row_count(session) > 0;
}

void session_move_cursor(struct session *session, size_t row)
{
    if (row != session->cursor.row)
        session->cursor = (struct cursor){.row = row, .top = session->cursor.top, .climbed_from = NO_ROW};
}

bool session_settle_branches(struct session *session)
{
    if (diag_ok(&session->diag)) {
        table_keep_branches(session->table, &session->state);
        return true;
    }
    const struct diag failed = session->diag;
    diag_clear_error(&session->diag);
    work_begin(&session->work);
    session_amend(session, &session->state, LAND_SAME_OR_FIRST);
    diag_set_error(&session->diag, failed.failure, NOWHERE, "%s", failed.error);
    return false;
}

struct view_state session_state_for_leaving(struct session *session)
{
    struct view_state state = session->state;
    if (session_row_count(session) && !session->cursor.is_astray)
        table_follow(session->table, session->cursor.row, &state);
    return state;
}

struct view_state session_state_for_staying(struct session *session)
{
    return session->state.view->uses_subject ? session->state : session_state_for_leaving(session);
}

struct bookmark session_place(struct session *session)
{
    const struct cursor *cursor = &session->cursor;
    struct bookmark place = {session->state, cursor->wanted, cursor->row, cursor->top};
    if (session->table && session_row_count(session) && !cursor->is_astray)
        place.key = table_row_key(session->table, cursor->row);
    return place;
}

void session_close_pane(struct session *session)
{
    table_close(session->pane);
    session->pane = NULL;
}

static bool is_flame(const struct view_state *state)
{
    return state->view->shape == SHAPE_FLAME;
}

/* A table that is not on screen yet. */
struct arrival {
    struct table *table;
    struct cursor cursor;
};

/* The view's own starting row. The subject is absent if the view has a reason to give. */
static void land_at_home(struct session *session, struct arrival *arrival, bool gives_reason)
{
    struct text reason = {0};
    arrival->cursor.row = table_home_row(arrival->table, &reason);
    arrival->cursor.is_astray = reason.length > 0;
    diag_allocated(&session->diag, !reason.failed);
    if (arrival->cursor.is_astray && gives_reason && session->message.length == 0)
        session_say(session, "%s", reason.data);
    text_free(&reason);
}

static void land(struct session *session, struct arrival *arrival, const struct bookmark *from, enum landing landing)
{
    struct cursor *cursor = &arrival->cursor;
    if (landing == LAND_HOME) {
        land_at_home(session, arrival, true);
    } else if (landing != LAND_FIRST && (cursor->row = table_find_key(arrival->table, from->key)) == NO_ROW) {
        land_at_home(session, arrival, landing == LAND_SAME_ROW);
        cursor->wanted = from->key;
        if (cursor->is_astray && landing == LAND_SAME_ROW)
            cursor->row = from->row;
    }
    const size_t count = table_row_count(arrival->table);
    if (cursor->row >= count)
        cursor->row = count ? count - 1 : 0;
    if (count == 0) {
        cursor->is_astray = true;
        cursor->wanted = landing == LAND_HOME ? NULL : from->key;
    }
}

/* It has no table on failure, which may be that of the present table in working out `state` or `from`. */
static struct arrival prepare(struct session *session, struct workspace *workspace, const struct view_state *state,
                              const struct bookmark *from, enum landing landing)
{
    struct diag *diag = &session->diag;
    struct arrival arrival = {.cursor = {.climbed_from = NO_ROW}};
    if (!session->table || table_check(session->table, diag))
        arrival.table = table_open(workspace, state, TABLE_TO_BROWSE, diag);
    if (arrival.table && table_flame_layout(arrival.table, (uint32_t)session->canvas.columns, diag) &&
        table_set_search(arrival.table, session->search, diag)) {
        land(session, &arrival, from, landing);
        if (table_check(arrival.table, diag))
            return arrival;
    }
    table_close(arrival.table);
    return (struct arrival){0};
}

/* The cursor keeps its line on screen; in a new view it gets a third of the page above it, if it has to scroll. */
static size_t choose_top(const struct session *session, const struct bookmark *from, enum landing landing)
{
    const size_t row = session->cursor.row, page = (size_t)session->extent.page;
    if (is_flame(&session->state))
        return landing == LAND_HOME ? 0 : from->top;
    if (row < page && (landing == LAND_HOME || from->top == 0))
        return 0;
    const size_t line = landing == LAND_HOME || from->row < from->top ? page / 3 : from->row - from->top;
    return row > line ? row - line : 0;
}

static void adopt(struct session *session, struct arrival arrival, const struct view_state *state,
                  const struct bookmark *from, enum landing landing)
{
    session_close_pane(session);
    table_close(session->table);
    session->table = arrival.table;
    session->state = *state;
    session->extent.flame_width = session->canvas.columns;
    session->cursor = arrival.cursor;
    session->cursor.top = choose_top(session, from, landing);
    table_keep_branches(session->table, &session->state);
}

bool session_show(struct session *session, const struct view_state *state, const struct bookmark *from,
                  enum landing landing)
{
    const struct arrival arrival = prepare(session, session->workspace, state, from, landing);
    if (arrival.table)
        adopt(session, arrival, state, from, landing);
    return arrival.table != NULL;
}

bool session_amend(struct session *session, const struct view_state *state, enum landing landing)
{
    const struct bookmark from = session_place(session);
    return session_show(session, state, &from, landing);
}

bool session_step(struct session *session, const struct view_state *state, enum landing landing)
{
    const struct bookmark from = session_place(session);
    if (!session_show(session, state, &from, landing))
        return false;
    const bool continues_run = session->run != RUN_NONE && session->run == session->last_run;
    return continues_run || diag_allocated(&session->diag, history_add_step(&session->history, &from));
}

bool session_return_to(struct session *session, const struct bookmark *place)
{
    if (!session_show(session, &place->state, place, LAND_SAME_ROW))
        return false;
    if (session->cursor.row == place->row)
        session->cursor.top = place->top;
    return true;
}

void session_fit_flame(struct session *session)
{
    if (!is_flame(&session->state) || session->extent.flame_width == session->canvas.columns)
        return;
    const struct view_state state = session_state_for_staying(session);
    session_amend(session, &state, LAND_SAME_OR_FIRST);
}

bool session_set_search(struct session *session, const char *pattern)
{
    const char *kept = pattern ? session_keep(session, slice_of(pattern)) : NULL;
    struct pattern *compiled = kept ? pattern_new(kept, NULL, &session->diag) : NULL;
    if ((pattern && !compiled) || !table_set_search(session->table, kept, &session->diag)) {
        pattern_free(compiled);
        return false;
    }
    pattern_free(session->search_pattern);
    session->search = kept;
    session->search_pattern = compiled;
    return true;
}

/* A table falls back to its own order without a word, as a column may come and go; but this one was typed. */
static void say_if_sort_is_unknown(struct session *session)
{
    const char *sort = state_memory(&session->state)->sort;
    if (sort && table_find_column(session->table, sort) == NO_COLUMN)
        session_say(session, "The %s view has no column '%s'; s lists those that it has", session->state.view->name,
                    sort);
}

bool session_load(struct session *session)
{
    const bool is_first = session->table == NULL;
    const struct bookmark from = session_place(session);
    const struct view_state state = is_first ? session->state : session_state_for_staying(session);

    session->work.is_reading = true;
    struct choices *choices = is_first && session->choices.list.count == 0 ? &session->choices : NULL;
    struct workspace *workspace = options_load(session->options, choices, &session->diag);
    session->work.is_reading = false;
    const enum landing landing = is_first ? LAND_HOME : LAND_SAME_ROW;
    struct arrival arrival = {0};
    if (workspace && diag_allocated(&session->diag, workspace_add_warnings(workspace, &session->own_warnings)))
        arrival = prepare(session, workspace, &state, &from, landing);
    if (!arrival.table) {
        workspace_free(workspace);
        return false;
    }
    struct workspace *old = session->workspace;
    session->workspace = workspace;
    adopt(session, arrival, &state, &from, landing);
    workspace_free(old);
    if (is_first)
        say_if_sort_is_unknown(session);
    session_say_warning(session, 0);
    return true;
}

void session_free(struct session *session)
{
    prompt_free(&session->prompt);
    list_free(&session->list);
    session_close_pane(session);
    table_close(session->table);
    workspace_free(session->workspace);
    choices_free(&session->choices);
    history_free(&session->history);
    pattern_free(session->search_pattern);
    text_free(&session->message);
    diag_free(&session->own_warnings);
    diag_free(&session->diag);
}
