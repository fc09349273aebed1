/* One line of text being edited with a shell's keys. A zeroed line is empty and ready. */
#ifndef NCPROF_TUI_OVERLAYS_LINE_H
#define NCPROF_TUI_OVERLAYS_LINE_H

#include "core/base/text.h"
#include "tui/draw/canvas.h"
#include "tui/terminal/keys.h"

struct line {
    struct text text;
    size_t caret;    /* in bytes */
    bool is_offered; /* typing replaces it */
};

/* Puts the caret at the end. `text` must not be the line's own. */
void line_set(struct line *line, struct slice text);
/* Whether the key changed the text. */
bool line_edit(struct line *line, key_code key);
/* Draws as much as fits around the caret, and puts the terminal's cursor there.
 * Returns the column of the byte at `offset`, or the nearest on screen. */
int line_draw(const struct line *line, struct pen *pen, size_t offset);

#endif
