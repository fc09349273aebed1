/* Small pieces that several screens share. */
#ifndef NCPROF_TUI_DRAW_PARTS_H
#define NCPROF_TUI_DRAW_PARTS_H

#include "tui/draw/canvas.h"

/* "─ left ───── right ─" across the pen's room. `left` is cut first. */
void draw_rule(struct pen pen, struct slice left, struct slice right);
/* For "name · figures · …" in `width` cells: appends the name, cut at the left to make room for the figures but to no
 * less than `least` cells. Returns the rest. */
struct slice draw_fit_first_part(const struct canvas *canvas, struct slice parts, int width, int least,
                                 struct text *out);
/* "keys meaning", if all of it fits. */
bool draw_hint(struct pen *pen, const char *keys, const char *meaning);
/* Takes the end of the line for hints written as "Enter write|Esc cancel", dropping those at the right that would
 * leave the pen less than `kept` cells. */
void draw_hints_at_end(struct pen *pen, const char *hints, int kept);
/* Wrapped between words and at '\n', from `line` of the area on. Returns the line after the last. */
int draw_paragraph(struct canvas *canvas, struct area area, int line, enum style style, struct slice text);
/* How many lines the text needs, up to `most`. */
int draw_count_lines(struct canvas *canvas, struct slice text, int width, int most, bool at_blanks);
/* Clears the area's rows and wraps the text in them. The last line takes what is left, and so shows that it is cut. */
void draw_wrapped(struct canvas *canvas, struct area area, enum style style, struct slice text, bool at_blanks);
/* The pen for a row of a table or list: the first cell has the cursor's mark. */
struct pen draw_row_start(struct pen line, bool is_cursor);

/* The first row on screen, moved as little as keeps `margin` rows around the cursor and leaves no blank lines. */
size_t draw_scroll(size_t top, size_t cursor, size_t count, size_t height, size_t margin);

#endif
