/* Opening a file in the user's editor. */
#ifndef NCPROF_TUI_TERMINAL_EDITOR_H
#define NCPROF_TUI_TERMINAL_EDITOR_H

#include "tui/terminal/terminal.h"

/* Runs $VISUAL or $EDITOR on a regular file, at `line` unless that is 0, and waits for it. */
bool editor_open(struct terminal *terminal, const char *path, uint32_t line, struct diag *diag);

#endif
