/* Commands about the program and its terminal, not about the profile. */
#include <sys/stat.h>

#include "tui/commands/commands.h"
#include "tui/terminal/editor.h"

void command_toggle_whole_names(struct session *session, int unused)
{
    (void)unused;
    struct display *display = &session->canvas.display;
    display->whole_names = !display->whole_names;
    session_say(session, display->whole_names ? "Whole names" : "Short names");
}

void command_edit_source(struct session *session, int unused)
{
    (void)unused;
    if (!session_needs_row(session))
        return;
    struct text path = {0};
    uint32_t line = 0;
    const bool is_there = table_row_source(session->table, session->cursor.row, &path, &line);
    if (path.failed)
        diag_out_of_memory(&session->diag);
    else if (is_there)
        editor_open(&session->terminal, path.data, line, &session->diag);
    else if (path.length)
        session_say(session, "No file %s here; --remap=OLD=NEW says where it is", path.data);
    else
        session_say(session, "The profile names no source file for this row");
    text_free(&path);
}

static bool reads_a_pipe(const struct options *options)
{
    struct stat status;
    for (size_t i = 0; i < options->inputs.count; i++)
        if (stat(options->inputs.items[i], &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
            return true;
    return options_read_standard_input(options);
}

void command_reload(struct session *session, int unused)
{
    (void)unused;
    if (reads_a_pipe(session->options))
        session_say(session, "A pipe cannot be read again");
    else if (session_load(session) && session->message.length == 0)
        session_say(session, "Reloaded");
}

void command_show_help(struct session *session, int unused)
{
    (void)unused;
    help_open(session);
}

void command_quit(struct session *session, int unused)
{
    (void)unused;
    session->is_over = true;
}

void command_repaint(struct session *session, int unused)
{
    (void)unused;
    terminal_start_afresh(&session->terminal);
}

void command_suspend(struct session *session, int unused)
{
    (void)unused;
    terminal_suspend(&session->terminal);
}
