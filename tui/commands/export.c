/* Taking a view away: the export dialog, and the clipboard. */
#include <sys/stat.h>

#include "core/base/utf8.h"
#include "tui/commands/commands.h"
#include "tui/draw/parts.h"
#include "tui/terminal/clipboard.h"
#include "views/display/figure.h"

enum { PREVIEW_BYTES = 2048, PREVIEW_LINES = 4, COMMAND_LINES = 3 };

/* It follows the locale and not the setting "ascii", as the same command in a script would. */
static struct export export_of(struct session *session, enum export_format format)
{
    return (struct export){.workspace = session->workspace,
                           .state = table_state(session->table),
                           .format = format,
                           .display = {display_of_locale().ascii, session->canvas.display.whole_names}};
}

static bool export_to_memory(struct session *session, struct export *export, size_t limit, struct text *out)
{
    return export_to_text(export, limit, out, &session->diag) && diag_allocated(&session->diag, !out->failed);
}

static bool preview_export(struct session *session, const char *path)
{
    struct prompt *prompt = &session->prompt;
    struct export export = export_of(session, export_format_of_path(path));
    if (prompt->export_preview.length && export.format == prompt->export_format)
        return true;
    text_free(&prompt->export_preview);
    prompt->export_format = export.format;
    const bool has_preview = export_to_memory(session, &export, PREVIEW_BYTES, &prompt->export_preview);
    prompt->export_rows = export.row_count;
    if (!has_preview)
        text_free(&prompt->export_preview);
    return has_preview;
}

static bool write_file(struct session *session, const char *typed, const char *path)
{
    struct prompt *prompt = &session->prompt;
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISFIFO(status.st_mode)) /* no key would be heard until its reader had taken all */
        return diag_usage(&session->diag, "%s is a pipe; name a file", typed);
    /* An input, or anything but a regular file, gets the writer's own answer. */
    if (!prompt->awaits_consent && exists && S_ISREG(status.st_mode) && !workspace_reads(session->workspace, path)) {
        text_free(&prompt->note);
        text_format(&prompt->note, "Replace %s?", typed);
        prompt->awaits_consent = !prompt->note.failed;
        diag_allocated(&session->diag, !prompt->note.failed);
        return false;
    }
    prompt->awaits_consent = false;
    struct export export = export_of(session, export_format_of_path(path));
    if (!export_to_path(&export, path, &session->diag))
        return false;
    session_say(session, "Wrote ");
    figure_count(&session->message, export.row_count, "row");
    text_format(&session->message, " to %s", typed);
    return true;
}

static bool accept_export(struct session *session, const char *typed)
{
    if (!*typed || strcmp(typed, "-") == 0)
        return diag_usage(&session->diag, "Name a file to write to");
    struct text path = {0};
    prompt_expand_path(&path, typed);
    const bool has_written = diag_allocated(&session->diag, !path.failed) && write_file(session, typed, path.data);
    text_free(&path);
    return has_written;
}

/* Wrapped, since a command that is cut is of no use. Returns the row above it. */
static int draw_command(struct session *session, int row)
{
    struct canvas *canvas = &session->canvas;
    struct text path = {0}, command = {0};
    prompt_expand_path(&path, text_string(&session->prompt.line.text));
    const struct export export = export_of(session, export_format_of_path(text_string(&path)));
    text_append_string(&command, "Same as: ");
    export_describe_command(&export, text_string(&path), &command);
    const int lines =
        draw_count_lines(canvas, text_slice(&command), canvas->columns - 1, clamp(row / 3, 1, COMMAND_LINES), true);
    draw_wrapped(canvas, (struct area){row + 1 - lines, 1, lines, canvas->columns - 1}, STYLE_PLAIN,
                 text_slice(&command), true);
    canvas_release(canvas, &path);
    canvas_release(canvas, &command);
    return row - lines;
}

static void draw_dialog(struct session *session, int row)
{
    struct canvas *canvas = &session->canvas;
    const struct prompt *prompt = &session->prompt;
    row = draw_command(session, row);
    if (prompt->export_preview.length == 0) /* it failed or was stopped, so the count is unknown too */
        return;
    struct slice preview = text_slice(&prompt->export_preview), line;
    const int lines = clamp((int)slice_count_byte(preview, '\n'), 0, clamp(canvas->rows / 6, 1, PREVIEW_LINES));
    for (int i = 1; i <= lines && slice_take_line(&preview, &line); i++) {
        struct pen pen = pen_on_cleared_row(canvas, row - lines + i);
        for (slice_take_end(&line, "\r"); line.length;) {
            pen_skip(&pen, 1);
            pen_text(&pen, STYLE_DIM, slice_take_field(&line, '\t'));
        }
    }
    struct text title = {0};
    text_format(&title, "Export %s: ", session->state.view->name);
    figure_count(&title, prompt->export_rows, "row");
    text_append_string(&title,
                       prompt->export_format == EXPORT_TEXT ? ", as aligned text" : ", exact figures, whole names");
    draw_rule(pen_on_cleared_row(canvas, row - lines), text_slice(&title), SLICE(".csv .json .txt"));
    canvas_release(canvas, &title);
}

void command_ask_export(struct session *session, int unused)
{
    (void)unused;
    static const struct question question = {
        .label = "Write to:",
        .hints = "Enter write|Tab complete|Esc cancel",
        .answer = ANSWER_EXPORT,
        .preview = preview_export,
        .accept = accept_export,
        .complete = completions_add_paths,
        .draw_above = draw_dialog,
    };
    prompt_open(session, &question);
    struct text path = {0};
    const struct export export = export_of(session, EXPORT_CSV);
    export_suggest_path(&export, &path);
    if (session->settings.export_extension && slice_ends(text_slice(&path), ".csv")) {
        text_truncate(&path, path.length - strlen("csv"));
        text_append_string(&path, session->settings.export_extension);
    }
    line_set(&session->prompt.line, text_slice(&path));
    session->prompt.line.text.failed |= path.failed;
    text_free(&path);
    text_free(&session->prompt.export_preview);
    session->prompt.awaits_preview = true;
}

static bool send_copy(struct session *session, const struct text *content)
{
    if (content->length > CLIPBOARD_LIMIT) {
        session_say(session, "Over 64 KiB, too much for a clipboard; e writes it to a file");
        return false;
    }
    return diag_allocated(&session->diag, !content->failed) && clipboard_send(text_slice(content), &session->diag);
}

void command_copy_name(struct session *session, int unused)
{
    (void)unused;
    if (!session_needs_row(session))
        return;
    /* It may be pasted into a shell. */
    struct text name = {0};
    utf8_append_printable(&name, session_cursor_name(session));
    if (send_copy(session, &name))
        session_say(session, "Sent to the clipboard: %.*s",
                    SLICE_SHOWN(fit_head(text_slice(&name), session->canvas.display, 48)));
    text_free(&name);
}

void command_copy_table(struct session *session, int unused)
{
    (void)unused;
    struct export export = export_of(session, EXPORT_TSV);
    struct text table = {0};
    if (export_to_memory(session, &export, CLIPBOARD_LIMIT, &table) && send_copy(session, &table)) {
        session_say(session, "Sent ");
        figure_count(&session->message, export.row_count, "row");
        text_append_string(&session->message, " to the clipboard");
    }
    text_free(&table);
}
