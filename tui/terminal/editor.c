/* Running the editor. Its name is the user's and may hold options; the path is the profile's and is only a path. */
#include "tui/terminal/editor.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tui/terminal/signals.h"

enum { STATUS_NOT_FOUND = 127 };

static const char *editor_command(void)
{
    const char *visual = getenv("VISUAL"), *editor = getenv("EDITOR");
    if (visual && *visual)
        return visual;
    return editor && *editor ? editor : NULL;
}

/* With no shell in between, signals and the exit status are the editor's own. */
static bool is_one_command(const char *editor)
{
    struct text word = {0}, path = {0};
    text_append(&word, (struct slice){editor, strcspn(editor, " ")});
    const bool is_one = word.length && !strpbrk(editor, ";&|\n") && process_find_program(word.data, &path);
    text_free(&word);
    text_free(&path);
    return is_one;
}

static bool run(struct terminal *terminal, const char *editor, const char *const arguments[], struct diag *diag)
{
    /* The editor reads the keyboard even if this program reads a pipe. */
    const struct process_spec spec = {.arguments = arguments,
                                      .input = {CHANNEL_DESCRIPTOR, fileno(terminal->keyboard)}};
    struct process process;
    terminal_lend(terminal);
    const bool has_started = process_start(&process, &spec) == PROCESS_STARTED;
    if (has_started)
        signals_wait_for_guest(&process);
    terminal_reclaim(terminal);
    if (!has_started)
        return diag_fail(diag, NOWHERE, "Cannot run %s: %s", editor, strerror(process.error_number));
    if (process.exit_status == STATUS_NOT_FOUND)
        return diag_fail(diag, NOWHERE, "Cannot run %s: not found", editor);
    return process.exit_status == 0 || diag_fail(diag, NOWHERE, "%s ended with status %d", editor, process.exit_status);
}

bool editor_open(struct terminal *terminal, const char *path, uint32_t line, struct diag *diag)
{
    const char *editor = editor_command();
    if (!editor)
        return diag_fail(diag, NOWHERE, "No editor: set $VISUAL or $EDITOR");
    struct stat status;
    if (stat(path, &status) != 0)
        return diag_fail(diag, NOWHERE, "Cannot open %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return diag_fail(diag, NOWHERE, "Cannot open %s: not a regular file", path);

    struct arena arena = {0};
    const char *script =
        arena_format(&arena, "%s%s +%u \"$1\"", is_one_command(editor) ? "exec " : "", editor, line ? line : 1);
    /* "./" keeps a name that starts with '-' or '+' from being an option or a command. */
    const char *file = arena_format(&arena, "%s%s", path[0] == '/' ? "" : "./", path);
    const char *const arguments[] = {"/bin/sh", "-c", script, "sh", file, NULL};
    const bool ran = diag_allocated(diag, script && file) && run(terminal, editor, arguments, diag);
    arena_free(&arena);
    return ran;
}
