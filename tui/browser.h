/* The browser, as main() sees it. */
#ifndef NCPROF_TUI_BROWSER_H
#define NCPROF_TUI_BROWSER_H

#include "tui/cli/options.h"

/* Whether standard output is a terminal that can show it. */
bool browser_is_possible(void);
/* Loads the inputs and browses them until the user quits. Returns the exit status, having printed any failure. */
int browser_run(struct options *options);

#endif
