/* The screen as something to write on: styles, glyphs, and pens that never pass the end of their line. */
#ifndef NCPROF_TUI_DRAW_CANVAS_H
#define NCPROF_TUI_DRAW_CANVAS_H

#include "tui/theme/theme.h"
#include "views/display/fit.h"

struct ink {
    unsigned attributes; /* enum attribute bits */
    short pair;
};

struct canvas {
    int rows, columns;
    struct display display;
    struct ink inks[STYLE_COUNT];
    struct ink fills[THEME_HUES][THEME_SHADES];
    size_t hue_count, shade_counts[THEME_HUES]; /* no hues: no fills */
    int caret_row, caret_column;                /* the terminal's own cursor; row -1 hides it */
    bool can_hide_caret;
    bool has_failed; /* memory ran out during this frame */
};

struct area {
    int top, left, height, width;
};

struct pen {
    struct canvas *canvas;
    int row, column, end;
    const struct ink *ground; /* or NULL: the cursor's or a fill's, which styles only add emphasis to */
};

enum glyph {
    GLYPH_BLANK,
    GLYPH_RULE,
    GLYPH_UPRIGHT,
    GLYPH_TOP_LEFT,
    GLYPH_TOP_RIGHT,
    GLYPH_BOTTOM_LEFT,
    GLYPH_BOTTOM_RIGHT,
    GLYPH_BRANCH,
    GLYPH_BRANCH_LEFT,
    GLYPH_TICK,
    GLYPH_EDGE,
    GLYPH_BLOCK,
    GLYPH_SHADE,
    GLYPH_CLOSED,
    GLYPH_DOWN,
    GLYPH_UP,
    GLYPH_POINTER,
    GLYPH_CENTRE,
};

/* Curses must have started. */
void canvas_init(struct canvas *canvas, const struct theme *theme, struct display display);
/* Starts an empty frame at the terminal's size. */
void canvas_begin(struct canvas *canvas);
/* Starts a frame from what the terminal shows. */
void canvas_begin_over_last(struct canvas *canvas);
/* Sends what has changed. */
void canvas_finish(struct canvas *canvas);
/* Frees a text that was made for this frame, and notes if it was cut short. */
void canvas_release(struct canvas *canvas, struct text *text);
int canvas_cells(const struct canvas *canvas, struct slice text);

/* On one line of an area. Outside the area the pen has no room. */
struct pen pen_in(struct canvas *canvas, struct area area, int line);
/* The same on a whole row of the screen, which it first clears. */
struct pen pen_on_cleared_row(struct canvas *canvas, int row);
/* Splits off the last `width` cells, or as many as are left. */
struct pen pen_take_end(struct pen *pen, int width);
/* A pen for the cells from `left` on, within this one's. */
struct pen pen_within(struct pen pen, int left, int width);

static inline int pen_room(const struct pen *pen)
{
    return pen->end > pen->column ? pen->end - pen->column : 0;
}

/* Any text, made safe and cut to fit. */
void pen_text(struct pen *pen, enum style style, struct slice text);
void pen_string(struct pen *pen, enum style style, const char *text);
void pen_format(struct pen *pen, enum style style, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* What views/display/fit.h has already made safe and fitted. */
void pen_fitted(struct pen *pen, enum style style, struct slice text);
void pen_glyph(struct pen *pen, enum style style, enum glyph glyph);
void pen_repeat(struct pen *pen, enum style style, enum glyph glyph, int count);
/* To the end of its room. */
void pen_fill(struct pen *pen, enum style style, enum glyph glyph);
/* `fraction` of `width` cells, to an eighth of a cell. */
void pen_bar(struct pen *pen, enum style style, double fraction, int width);
/* One cell, filled from below by 0 to 8 eighths. */
void pen_level(struct pen *pen, enum style style, int eighths);
/* Leaves a cell as it is. */
void pen_skip(struct pen *pen, int cells);

/* Removes and returns the next line of a text that is wrapped at `width` cells, between words if `at_blanks`. */
struct slice canvas_take_wrapped(const struct canvas *canvas, struct slice *text, int width, bool at_blanks);

static inline int clamp(int value, int lowest, int highest)
{
    if (value > highest)
        value = highest;
    return value < lowest ? lowest : value;
}

#endif
