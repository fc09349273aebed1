/* ncprof in a script: load, write, judge, exit. */
#ifndef NCPROF_TUI_CLI_BATCH_H
#define NCPROF_TUI_CLI_BATCH_H

#include "tui/cli/options.h"

/* Whether the options ask for no output, and standard output is a terminal. */
bool options_want_browser(const struct options *options);
/* Whether the view is to be printed: it is, unless only --save or --convert was asked for. */
bool options_want_view(const struct options *options);

/* Loads; then saves, converts, prints the view and applies --fail-above, as far as the options ask.
 * It reports all warnings and failures itself. */
enum exit_status batch_run(struct options *options);

#endif
