/* Frames and colours, in curses. */
#include "tui/draw/canvas.h"

#include <curses.h>
#include <stdlib.h>

#include "core/base/compare.h"

enum { RICH_COLOUR_COUNT = 256, BASIC_COLOUR_COUNT = 8 };

static bool start_colours(void)
{
    const char *refusal = getenv("NO_COLOR");
    if ((refusal && *refusal) || !has_colors() || start_color() != OK)
        return false;
    return use_default_colors() == OK && COLORS >= BASIC_COLOUR_COUNT;
}

static short colour_number(struct colour colour)
{
    /* Not for more: a terminal that takes RGB values would read the numbers as shades of blue. */
    if (COLORS == RICH_COLOUR_COUNT)
        return colour.rich;
    return colour.basic;
}

static struct ink mix_ink(struct look look, short *pairs_used)
{
    const short foreground = colour_number(look.foreground), background = colour_number(look.background);
    struct ink ink = {.attributes = look.attributes};
    if ((foreground != DEFAULT_COLOUR || background != DEFAULT_COLOUR) &&
        init_pair((short)(*pairs_used + 1), foreground, background) == OK)
        ink.pair = ++*pairs_used;
    return ink;
}

void canvas_init(struct canvas *canvas, const struct theme *theme, struct display display)
{
    /* Only the first curs_set() tells: asked for the same again, it reports success. */
    *canvas = (struct canvas){.display = display, .caret_row = -1, .can_hide_caret = curs_set(0) != ERR};
    const struct theme plain = theme_plain();
    if (!start_colours())
        theme = &plain;
    short pairs_used = 0;
    for (size_t style = 0; style < STYLE_COUNT; style++)
        canvas->inks[style] = mix_ink(theme->looks[style], &pairs_used);
    canvas->hue_count = theme->hue_count;
    for (size_t hue = 0; hue < theme->hue_count; hue++) {
        canvas->shade_counts[hue] = theme->hues[hue].shade_count;
        for (size_t shade = 0; shade < canvas->shade_counts[hue]; shade++) {
            struct look look = theme->looks[STYLE_FLAME];
            look.background = theme->hues[hue].shades[shade];
            canvas->fills[hue][shade] = mix_ink(look, &pairs_used);
        }
    }
    canvas_begin(canvas);
}

void canvas_begin(struct canvas *canvas)
{
    getmaxyx(stdscr, canvas->rows, canvas->columns);
    canvas->caret_row = -1;
    canvas->has_failed = false;
    erase();
}

void canvas_begin_over_last(struct canvas *canvas)
{
    canvas_begin(canvas);
    overwrite(curscr, stdscr);
}

void canvas_finish(struct canvas *canvas)
{
    const bool has_caret = canvas->caret_row >= 0;
    /* A terminal that cannot hide its cursor has it parked in the corner. */
    curs_set(has_caret);
    leaveok(stdscr, canvas->can_hide_caret && !has_caret);
    move(has_caret ? canvas->caret_row : canvas->rows - 1, has_caret ? canvas->caret_column : 0);
    refresh();
}

void canvas_release(struct canvas *canvas, struct text *text)
{
    canvas->has_failed |= text->failed;
    text_free(text);
}

int canvas_cells(const struct canvas *canvas, struct slice text)
{
    enum { WIDER_THAN_ANY_SCREEN = 1 << 24 };
    const size_t cells = text_cells(text, canvas->display);
    return cells < WIDER_THAN_ANY_SCREEN ? (int)cells : WIDER_THAN_ANY_SCREEN;
}

struct slice canvas_take_wrapped(const struct canvas *canvas, struct slice *text, int width, bool at_blanks)
{
    struct slice line = fit_head(*text, canvas->display, (size_t)MAX(width, 0));
    if (line.length == 0)
        line = *text;
    if (at_blanks && line.length < text->length) {
        const size_t blank = slice_find_last_byte(slice_head(*text, line.length + 1), ' ');
        if (blank != SLICE_NOT_FOUND && blank > line.length / 2)
            line.length = blank;
    }
    *text = slice_from(*text, line.length);
    if (at_blanks)
        *text = slice_trim_start(*text);
    return line;
}
