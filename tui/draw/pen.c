/* Writing text and glyphs along a line. */
#include <curses.h>
#include <math.h>

#include "tui/draw/canvas.h"

enum { EIGHTHS = 8 };

static const struct {
    const char *unicode, *ascii;
} glyphs[] = {
    [GLYPH_BLANK] = {" ", " "},        [GLYPH_RULE] = {"─", "-"},      [GLYPH_UPRIGHT] = {"│", "|"},
    [GLYPH_TOP_LEFT] = {"┌", "+"},     [GLYPH_TOP_RIGHT] = {"┐", "+"}, [GLYPH_BOTTOM_LEFT] = {"└", "+"},
    [GLYPH_BOTTOM_RIGHT] = {"┘", "+"}, [GLYPH_BRANCH] = {"├", "+"},    [GLYPH_BRANCH_LEFT] = {"┤", "|"},
    [GLYPH_TICK] = {"┴", "+"},         [GLYPH_EDGE] = {"▏", "|"},      [GLYPH_BLOCK] = {"█", "#"},
    [GLYPH_SHADE] = {"░", ":"},        [GLYPH_CLOSED] = {"▸", ">"},    [GLYPH_DOWN] = {"▾", "v"},
    [GLYPH_UP] = {"▴", "^"},           [GLYPH_POINTER] = {"▲", "^"},   [GLYPH_CENTRE] = {"◆", "*"},
};

struct pen pen_in(struct canvas *canvas, struct area area, int line)
{
    const int row = area.top + line;
    const bool is_inside = line >= 0 && line < area.height && row >= 0 && row < canvas->rows;
    const int end = clamp(area.left + area.width, 0, canvas->columns);
    return (struct pen){.canvas = canvas, .row = row, .column = area.left, .end = is_inside ? end : area.left};
}

struct pen pen_on_cleared_row(struct canvas *canvas, int row)
{
    if (move(row, 0) == OK)
        clrtoeol();
    return pen_in(canvas, (struct area){.height = canvas->rows, .width = canvas->columns}, row);
}

struct pen pen_take_end(struct pen *pen, int width)
{
    struct pen end = *pen;
    end.column = pen->end -= clamp(width, 0, pen_room(pen));
    return end;
}

struct pen pen_within(struct pen pen, int left, int width)
{
    pen.column = left;
    if (left + width < pen.end)
        pen.end = left + width;
    return pen;
}

static void dip(const struct pen *pen, enum style style)
{
    struct ink ink = pen->canvas->inks[style];
    if (pen->ground) {
        const unsigned emphasis = ink.attributes & (ATTRIBUTE_BOLD | ATTRIBUTE_UNDERLINE);
        ink = (struct ink){pen->ground->attributes | emphasis, pen->ground->pair};
    }
    const attr_t attributes =
        (ink.attributes & ATTRIBUTE_BOLD ? A_BOLD : 0) | (ink.attributes & ATTRIBUTE_DIM ? A_DIM : 0) |
        (ink.attributes & ATTRIBUTE_UNDERLINE ? A_UNDERLINE : 0) | (ink.attributes & ATTRIBUTE_REVERSE ? A_REVERSE : 0);
    (void)attr_set(attributes, ink.pair, NULL);
}

static void put(struct pen *pen, enum style style, struct slice bytes, int cells)
{
    if (bytes.length == 0 || cells > pen_room(pen) || pen_room(pen) == 0)
        return;
    dip(pen, style);
    mvaddnstr(pen->row, pen->column, bytes.data, (int)bytes.length);
    pen->column += cells;
}

void pen_fitted(struct pen *pen, enum style style, struct slice text)
{
    put(pen, style, text, canvas_cells(pen->canvas, text));
}

void pen_text(struct pen *pen, enum style style, struct slice text)
{
    if (pen_room(pen) == 0)
        return;
    struct text safe = {0};
    const size_t cells = fit_text(text, pen->canvas->display, (size_t)pen_room(pen), &safe);
    put(pen, style, text_slice(&safe), (int)cells);
    canvas_release(pen->canvas, &safe);
}

void pen_string(struct pen *pen, enum style style, const char *text)
{
    pen_text(pen, style, slice_of(text));
}

void pen_format(struct pen *pen, enum style style, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    pen_text(pen, style, text_slice(&text));
    canvas_release(pen->canvas, &text);
}

void pen_glyph(struct pen *pen, enum style style, enum glyph glyph)
{
    put(pen, style, slice_of(pen->canvas->display.ascii ? glyphs[glyph].ascii : glyphs[glyph].unicode), 1);
}

void pen_repeat(struct pen *pen, enum style style, enum glyph glyph, int count)
{
    for (int left = clamp(count, 0, pen_room(pen)); left > 0; left--)
        pen_glyph(pen, style, glyph);
}

void pen_fill(struct pen *pen, enum style style, enum glyph glyph)
{
    pen_repeat(pen, style, glyph, pen_room(pen));
}

void pen_skip(struct pen *pen, int cells)
{
    pen->column += clamp(cells, 0, pen_room(pen));
}

void pen_bar(struct pen *pen, enum style style, double fraction, int width)
{
    static const char *const parts[EIGHTHS] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const int eighths = fraction > 0 ? (int)lround(fmin(fraction, 1) * width * EIGHTHS) : 0;
    if (pen->canvas->display.ascii) {
        pen_repeat(pen, style, GLYPH_BLOCK, (eighths + EIGHTHS / 2) / EIGHTHS);
        return;
    }
    pen_repeat(pen, style, GLYPH_BLOCK, eighths / EIGHTHS);
    put(pen, style, slice_of(parts[eighths % EIGHTHS]), 1);
}

void pen_level(struct pen *pen, enum style style, int eighths)
{
    static const char *const levels[EIGHTHS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    if (eighths <= 0)
        pen_skip(pen, 1);
    else
        put(pen, style, slice_of(pen->canvas->display.ascii ? "#" : levels[clamp(eighths, 1, EIGHTHS) - 1]), 1);
}
