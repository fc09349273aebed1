/* A row's name, and what stands before it: a tree's guides or a butterfly's wings. */
#ifndef NCPROF_TUI_DRAW_NAMES_H
#define NCPROF_TUI_DRAW_NAMES_H

#include "tui/session/session.h"

/* Draws a name that is already fitted, underlining what the search matches. */
void draw_searched_name(struct session *session, struct pen *pen, size_t row, enum style style, struct slice shown);
void draw_wing(struct pen *pen, struct row_look look);
/* Leaves out the first `levels_off` levels. */
void draw_guides(struct pen *pen, const struct table *table, struct row_look look, uint32_t levels_off);

#endif
