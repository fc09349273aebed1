/* Everything that ncprof does without the browser. */
#include "tui/cli/batch.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "tui/browser.h"
#include "tui/cli/actions.h"
#include "tui/cli/report.h"
#include "views/regression.h"

static bool names_a_view_output(const struct options *options)
{
    return options->has_format || options->output || options->has_fail_above || options->state.per_thread;
}

bool options_want_browser(const struct options *options)
{
    return !names_a_view_output(options) && !options->save && !options->convert && browser_is_possible();
}

bool options_want_view(const struct options *options)
{
    return !options->convert && (names_a_view_output(options) || !options->save);
}

/* Loads the inputs and the baseline under a progress line. NULL, with the cause reported, on failure. */
static struct workspace *load(struct options *options, enum exit_status *status)
{
    struct diag diag = {0};
    struct choices choices = {0};
    struct progress_line line;
    progress_line_start(&line, &diag);
    struct workspace *workspace = options_load(options, &choices, &diag);
    if (workspace && options->state.baseline && !workspace_query(workspace, &options->state, &diag)) {
        workspace_free(workspace);
        workspace = NULL;
    }
    progress_line_stop(&line, &diag);
    if (!workspace) {
        *status = report_failure(&diag);
        report_choices(&choices);
    }
    choices_free(&choices);
    diag_free(&diag);
    return workspace;
}

/* Whoever reads standard output, such as `head`, may leave once it has enough. That is no failure. */
static bool reader_has_left(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    return ferror(stdout) && poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP));
}

static bool write_view(const struct options *options, struct workspace *workspace, struct diag *diag)
{
    struct view_state state = options->state;
    state.only_subject = true;
    struct export export = {
        .workspace = workspace,
        .state = &state,
        .format = options->format,
        .display = {.ascii = display_of_locale().ascii, .whole_names = options->whole_names},
    };
    return export_to_path(&export, options->output, diag);
}

static enum exit_status judge(const struct options *options, struct workspace *workspace, struct diag *diag)
{
    struct text growth = {0};
    enum exit_status status = EXIT_DONE;
    if (!regression_find(workspace, &options->state, options->fail_above, &growth, diag))
        status = report_failure(diag);
    else if (growth.length)
        status = EXIT_REGRESSED;
    for (struct slice rest = text_slice(&growth), line; status == EXIT_REGRESSED && slice_take_line(&rest, &line);)
        report("%.*s", (int)line.length, line.data);
    text_free(&growth);
    return status;
}

static enum exit_status write_all(const struct options *options, struct workspace *workspace)
{
    struct diag diag = {0};
    const bool wants_view = options_want_view(options);
    if (actions_write(options, workspace, &diag) && wants_view)
        write_view(options, workspace, &diag);
    if (diag.failure == FAILURE_INPUT && reader_has_left())
        diag_clear_error(&diag);
    if (!wants_view)
        report_warnings(&workspace_profile(workspace)->diag);
    report_warnings(&diag);
    enum exit_status status = diag_ok(&diag) ? EXIT_DONE : report_failure(&diag);
    if (status == EXIT_DONE && options->has_fail_above)
        status = judge(options, workspace, &diag);
    diag_free(&diag);
    return status;
}

enum exit_status batch_run(struct options *options)
{
    enum exit_status status = EXIT_DONE;
    struct workspace *workspace = load(options, &status);
    if (workspace)
        status = write_all(options, workspace);
    workspace_free(workspace);
    return status;
}
