/* What a script's user reads on standard error: messages, and a progress line. */
#ifndef NCPROF_TUI_CLI_REPORT_H
#define NCPROF_TUI_CLI_REPORT_H

#include "tui/cli/options.h"

/* One line after "ncprof: ", with control characters spelt out. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Prints the diag's error to standard error, and gives the exit status that goes with it. */
enum exit_status report_failure(const struct diag *diag);
void report_warnings(const struct diag *diag);
/* The profiles of a folder, for the user to pick one. */
void report_choices(const struct choices *choices);

struct progress_line {
    struct progress progress;
    double next_drawing; /* in seconds of the monotonic clock */
    bool is_drawn;
};

/* Has `diag`'s work show on standard error, if that is a terminal and the work is long. */
void progress_line_start(struct progress_line *line, struct diag *diag);
/* Wipes the line, and shows no more. */
void progress_line_stop(struct progress_line *line, struct diag *diag);

#endif
