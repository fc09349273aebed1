/* Finding a terminfo description to draw with, whatever TERM says and whatever the machine has. */
#ifndef NCPROF_TUI_TERMINAL_DESCRIPTION_H
#define NCPROF_TUI_TERMINAL_DESCRIPTION_H

#include <stdbool.h>
#include <stdio.h>

/* False for a terminal that is known, and known to be dumb. */
bool description_moves_cursor(void);
/* NULL on failure. */
struct screen *description_start_curses(FILE *keyboard);

enum { DESCRIPTION_FAREWELL_SIZE = 256 };
/* What puts the screen back as it was, for when curses cannot be called. */
void description_farewell(char sequence[DESCRIPTION_FAREWELL_SIZE]);

#endif
