/* ncprof in a script: load, write, judge, exit. */
#ifndef NCPROF_TUI_CLI_BATCH_H
#define NCPROF_TUI_CLI_BATCH_H

#include "tui/cli/options.h"

/* Whether the options ask for no output, and standard output is a terminal. */
bool options_want_browser(const struct options *options);
/* Whether the view is to be printed: it is, unless only --save or --convert was asked for. */
bool options_want_view(const struct options *options);

/* Loads the inputs and the baseline under a progress line. NULL, with the cause reported and `status` set, on failure.
 */
struct workspace *batch_load(struct options *options, enum exit_status *status);
/* Saves, converts, prints the view and applies --fail-above, as far as the options ask, and reports all warnings. */
enum exit_status batch_write(const struct options *options, struct workspace *workspace);

#endif
