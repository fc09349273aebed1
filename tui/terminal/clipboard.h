/* Copying through the terminal (OSC 52), which reaches the clipboard at the near end of SSH. */
#ifndef NCPROF_TUI_TERMINAL_CLIPBOARD_H
#define NCPROF_TUI_TERMINAL_CLIPBOARD_H

#include "core/base/diag.h"

/* Terminals drop more than about this, and say nothing. */
enum { CLIPBOARD_LIMIT = 64 << 10 };

/* False if it could not be sent. Nothing tells whether it arrived. */
bool clipboard_send(struct slice content, struct diag *diag);

#endif
