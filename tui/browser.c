/* The browser's start, its one event loop, and its end. */
#include "tui/browser.h"

#include <poll.h>
#include <unistd.h>

#include "tui/cli/report.h"
#include "tui/commands/commands.h"
#include "tui/draw/frame.h"

bool browser_is_possible(void)
{
    return terminal_is_usable();
}

/* Whatever feeds the pipe may first need the terminal itself, to ask for a password. */
static void await_first_byte(const struct options *options)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (!options_read_standard_input(options) || poll(&input, 1, WORK_QUIET_MILLISECONDS) != 0)
        return;
    fputs("Reading standard input, which has sent nothing yet  ^C stop\n", stderr);
    poll(&input, 1, -1);
}

static void handle_key(struct session *session, key_code key)
{
    text_free(&session->message);
    session->message_is_warning = false;
    const bool is_late_stop = work_withdraw_stop(&session->work) && key == CONTROL('C');
    work_begin(&session->work);
    if (session->overlay && !command_works_anywhere(key))
        session->overlay->handle_key(session, key);
    else if (is_late_stop)
        session_say(session, "That work had ended; another ^C quits");
    else
        command_run(session, key);
    if (!session->overlay)
        work_end(&session->work);
    prompt_give_up_if_cut(session);
    session_say_failure(session);
}

static void run_event_loop(struct session *session)
{
    bool is_stale = true;
    while (!session->is_over) {
        /* The keys that wait are all handled before one repaint. */
        const struct event event = terminal_next_event(&session->terminal, !is_stale);
        if (event.kind == EVENT_HANG_UP)
            return;
        /* What a key does depends on the layout that it would have met, such as the length of a page. */
        if (event.kind == EVENT_KEY && is_stale && !session->overlay)
            frame_draw(session);
        if (event.kind == EVENT_KEY)
            handle_key(session, event.key);
        is_stale = event.kind != EVENT_NONE;
        if (!is_stale)
            frame_show(session);
    }
}

/* False, with the diag failed, if there is nothing to browse. */
static bool load_or_offer_choices(struct session *session)
{
    work_begin(&session->work);
    terminal_signal_on_interrupt(&session->terminal, true);
    const bool has_loaded = session_load(session);
    terminal_signal_on_interrupt(&session->terminal, false);
    work_withdraw_stop(&session->work); /* here ^C quits, in time or not */
    if (has_loaded || session->choices.list.count == 0 || session->diag.failure != FAILURE_USAGE)
        return has_loaded;
    diag_clear_error(&session->diag);
    return chooser_open(session);
}

static void browse(struct session *session)
{
    struct theme theme;
    if (!settings_load(session->options->theme, &session->settings, &theme, &session->own_warnings)) {
        diag_absorb(&session->diag, &session->own_warnings, 0);
        return;
    }
    await_first_byte(session->options);
    work_init(&session->work, &session->terminal, &session->canvas);
    session->diag.progress = &session->work.progress;
    if (!terminal_open(&session->terminal, &session->work.progress, &session->diag))
        return;
    canvas_init(&session->canvas, &theme,
                (struct display){.ascii = session->settings.ascii || display_of_locale().ascii,
                                 .whole_names = session->settings.whole_names || session->options->whole_names});
    if (load_or_offer_choices(session))
        run_event_loop(session);
    else if (session->work.progress.cancelled)
        diag_clear_error(&session->diag);
    terminal_close(&session->terminal);
}

int browser_run(struct options *options)
{
    struct session session = {.options = options, .state = options->state};
    browse(&session);
    const enum exit_status status = diag_ok(&session.diag) ? EXIT_DONE : report_failure(&session.diag);
    session_free(&session);
    return (int)status;
}
