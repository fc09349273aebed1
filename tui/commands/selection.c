/* Choosing what is summed: threads, snapshot, metric, grouping and baseline. */
#include "tui/commands/commands.h"
#include "views/state/steps.h"

/* In a comparison the order is that of the changes, which any other choice overturns: the first row then shows the
 * new leader, as after a sort. */
static bool show_choice(struct session *session, const struct view_state *state)
{
    const bool leads = state_compares(state) && state->view->lists_functions && state->view->shape == SHAPE_TABLE &&
                       session->cursor.row == 0;
    return session_step(session, state, leads ? LAND_FIRST : LAND_SAME_ROW);
}

static bool accept_threads(struct session *session, const char *text)
{
    const struct slice names = slice_trim(slice_of(text));
    struct view_state state = session_state_for_staying(session);
    if (slice_is(names, state.threads))
        return true;
    state.threads = names.length ? session_keep(session, names) : NULL;
    return diag_ok(&session->diag) && show_choice(session, &state);
}

/* Completes the last of the ids, which commas part. */
static void complete_thread(struct session *session, struct completions *completions)
{
    const struct slice earlier = slice_through_last(completions->start, ',');
    offer_list offers = {0};
    struct text text = {0};
    completions->has_failed |= !offers_list(session->workspace, &session->state, OFFER_THREADS, &offers);
    for (size_t i = 0; i < offers.count; i++) {
        text_truncate(&text, 0);
        text_append(&text, earlier);
        text_append_string(&text, offers.items[i].name);
        completions_add(completions, text_slice(&text));
    }
    completions->has_failed |= text.failed;
    text_free(&text);
    vector_free(&offers);
}

void command_ask_threads(struct session *session, int unused)
{
    (void)unused;
    static const struct question question = {
        .label = "Threads (2, 0-3,7; empty for all):",
        .hints = "Enter choose|Tab list|Esc cancel",
        .answer = ANSWER_THREADS,
        .accept = accept_threads,
        .complete = complete_thread,
    };
    /* Where there is no other thread to step to, the attempt tells why. */
    struct view_state trial = session->state;
    if (step_thread(session->workspace, &trial, FORWARDS, &session->message))
        prompt_open(session, &question);
}

void command_next_thread(struct session *session, int direction)
{
    struct view_state state = session_state_for_staying(session);
    session->run = RUN_THREADS;
    if (!step_thread(session->workspace, &state, direction, &session->message) || !show_choice(session, &state))
        session->run = session->last_run;
}

/* Where the rows are the snapshots, the cursor goes to the chosen one. */
static bool show_snapshot(struct session *session, const struct view_state *state)
{
    return state->view->shape == SHAPE_CHART ? session_step(session, state, LAND_HOME) : show_choice(session, state);
}

void command_next_snapshot(struct session *session, int direction)
{
    struct view_state state = session_state_for_staying(session);
    session->run = RUN_SNAPSHOTS;
    if (!step_snapshot(session->workspace, &state, direction, &session->message) || !show_snapshot(session, &state))
        session->run = session->last_run;
}

void command_go_to_peak(struct session *session, int unused)
{
    (void)unused;
    struct view_state state = session_state_for_staying(session);
    if (step_to_peak(session->workspace, &state, &session->message))
        show_snapshot(session, &state);
    else if (state.view->shape == SHAPE_CHART)
        session_amend(session, &state, LAND_HOME);
}

static bool choose_offer(struct session *session, enum offer_kind kind, size_t index)
{
    const struct list_item *item = &session->list.items.items[index];
    if (item->is_current)
        return true;
    struct view_state state = session_state_for_staying(session);
    offer_take(&state, kind, &(struct offer){.name = item->label, .help = item->note});
    /* Among rows of another kind, the subject's absence is no news. */
    return session_step(session, &state, kind == OFFER_METRICS ? LAND_SAME_ROW : LAND_SAME_OR_FIRST);
}

static bool choose_metric(struct session *session, size_t index)
{
    return choose_offer(session, OFFER_METRICS, index);
}

static bool choose_grouping(struct session *session, size_t index)
{
    return choose_offer(session, OFFER_GROUPINGS, index);
}

void command_list_choices(struct session *session, int offer_kind)
{
    const bool is_metric = offer_kind == OFFER_METRICS;
    offer_list offers = {0};
    list_begin(session, is_metric ? "Metric" : "A row stands for", is_metric ? choose_metric : choose_grouping);
    diag_allocated(&session->diag,
                   offers_list(session->workspace, &session->state, (enum offer_kind)offer_kind, &offers));
    for (size_t i = 0; i < offers.count; i++) {
        const struct offer *offer = &offers.items[i];
        list_add(session,
                 (struct list_item){offer->name, session_keep(session, slice_of(offer->help)), offer->is_current});
    }
    vector_free(&offers);
    list_show(session);
}

static bool accept_baseline(struct session *session, const char *text)
{
    struct view_state state = session_state_for_staying(session);
    if (!*text && !state_compares(&state))
        return true;
    if (strcmp(text, "-") == 0)
        return diag_usage(&session->diag, "Standard input is the keyboard now; name a file");
    struct text path = {0};
    prompt_expand_path(&path, text);
    state.baseline = *text ? session_keep(session, text_slice(&path)) : NULL;
    state.baseline_threads = state.baseline_snapshot = NULL;
    diag_allocated(&session->diag, !path.failed);
    text_free(&path);
    const size_t known_warnings = table_warning_count(session->table);
    session->work.is_reading = true;
    const bool has_opened =
        diag_ok(&session->diag) && session_step(session, &state, command_landing_after_sort(session));
    session->work.is_reading = false;
    session_say_warning(session, known_warnings);
    return has_opened;
}

void command_ask_baseline(struct session *session, int unused)
{
    (void)unused;
    static const struct question question = {
        .label = "Baseline (empty for none):",
        .hints = "Enter compare|Tab complete|Esc cancel",
        .answer = ANSWER_BASELINE,
        .accept = accept_baseline,
        .complete = completions_add_paths,
    };
    prompt_open(session, &question);
}

void command_pin_baseline(struct session *session, int unused)
{
    (void)unused;
    struct view_state state = session_state_for_staying(session);
    if (session_row_count(session) ? table_pin(session->table, session->cursor.row, &state, &session->message)
                                   : step_pin_baseline(session->workspace, &state, &session->message))
        show_choice(session, &state);
}
