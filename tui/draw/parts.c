/* Rules, hints, paragraphs and the cursor's row. */
#include "tui/draw/parts.h"

#include "core/base/compare.h"

enum { HINT_GAP = 2 };

static void draw_padded(struct pen *pen, struct slice text)
{
    pen_glyph(pen, STYLE_PLAIN, GLYPH_BLANK);
    struct pen blank = pen_take_end(pen, 1);
    pen_text(pen, STYLE_PLAIN, text);
    pen->end = blank.end;
    pen_glyph(pen, STYLE_PLAIN, GLYPH_BLANK);
}

void draw_rule(struct pen pen, struct slice left, struct slice right)
{
    pen_glyph(&pen, STYLE_DIM, GLYPH_RULE);
    /* The rule before `right` has at least one cell. */
    const int right_cells = right.length ? canvas_cells(pen.canvas, right) + 4 : 1;
    struct pen end = pen_take_end(&pen, right_cells);
    if (left.length)
        draw_padded(&pen, left);
    pen_fill(&pen, STYLE_DIM, GLYPH_RULE);
    pen_glyph(&end, STYLE_DIM, GLYPH_RULE);
    if (right.length)
        draw_padded(&end, right);
    pen_fill(&end, STYLE_DIM, GLYPH_RULE);
}

/* A call path loses whole frames from the left before any name is cut. */
static void fit_call_path(const struct canvas *canvas, struct slice path, int width, struct text *out)
{
    const struct slice dropped = SLICE("… › ");
    const size_t room = (size_t)clamp(width - canvas_cells(canvas, dropped), 0, width);
    struct slice frame, tail = path;
    if (!fit_is_whole(path, canvas->display, (size_t)width))
        while (!fit_is_whole(tail, canvas->display, room) && slice_split(tail, " › ", &frame, &tail))
            continue;
    if (tail.length < path.length && room && fit_is_whole(tail, canvas->display, room))
        fit_text(dropped, canvas->display, ANY_WIDTH, out);
    fit_path(tail, canvas->display, (size_t)width, out);
}

struct slice draw_fit_first_part(const struct canvas *canvas, struct slice parts, int width, int least,
                                 struct text *out)
{
    const struct slice first = slice_head(parts, slice_find(parts, " · ")), rest = slice_from(parts, first.length);
    const int room = clamp(width - canvas_cells(canvas, rest), MIN(least, width), width);
    if (rest.length || slice_has(first, " › "))
        fit_call_path(canvas, first, clamp(room, 0, room), out);
    else
        fit_text(first, canvas->display, (size_t)clamp(room, 0, room), out);
    return rest;
}

bool draw_hint(struct pen *pen, const char *keys, const char *meaning)
{
    if ((int)(strlen(keys) + 1 + strlen(meaning)) > pen_room(pen))
        return false;
    pen_string(pen, STYLE_KEY, keys);
    pen_skip(pen, 1);
    pen_string(pen, STYLE_PLAIN, meaning);
    pen_skip(pen, HINT_GAP);
    return true;
}

void draw_hints_at_end(struct pen *pen, const char *hints, int kept)
{
    int cells = 0;
    for (struct slice rest = slice_of(hints); rest.length;) {
        const int more = (int)slice_take_field(&rest, '|').length + HINT_GAP;
        if (pen_room(pen) - cells - more < kept)
            break;
        cells += more;
    }
    struct pen end = pen_take_end(pen, cells);
    for (struct slice rest = slice_of(hints); pen_room(&end);) {
        struct slice hint = slice_take_field(&rest, '|');
        pen_skip(&end, HINT_GAP);
        pen_text(&end, STYLE_KEY, slice_take_word(&hint));
        pen_skip(&end, 1);
        pen_text(&end, STYLE_PLAIN, slice_trim_start(hint));
    }
}

int draw_paragraph(struct canvas *canvas, struct area area, int line, enum style style, struct slice text)
{
    for (struct slice paragraph; slice_take_line(&text, &paragraph);) {
        do {
            struct pen pen = pen_in(canvas, area, line++);
            pen_text(&pen, style, canvas_take_wrapped(canvas, &paragraph, area.width, true));
        } while (paragraph.length);
    }
    return line;
}

int draw_count_lines(struct canvas *canvas, struct slice text, int width, int most, bool at_blanks)
{
    int lines = 0;
    for (; text.length && lines < most; lines++)
        canvas_take_wrapped(canvas, &text, width, at_blanks);
    return lines;
}

void draw_wrapped(struct canvas *canvas, struct area area, enum style style, struct slice text, bool at_blanks)
{
    for (int line = 0; line < area.height; line++) {
        pen_on_cleared_row(canvas, area.top + line);
        struct pen pen = pen_in(canvas, area, line);
        pen_text(&pen, style,
                 line + 1 == area.height ? text : canvas_take_wrapped(canvas, &text, area.width, at_blanks));
    }
}

struct pen draw_row_start(struct pen line, bool is_cursor)
{
    if (!is_cursor) {
        pen_skip(&line, 1);
        return line;
    }
    line.ground = &line.canvas->inks[STYLE_CURSOR];
    pen_fitted(&line, STYLE_PLAIN, SLICE(">"));
    struct pen rest = line;
    pen_fill(&rest, STYLE_PLAIN, GLYPH_BLANK);
    return line;
}

size_t draw_scroll(size_t top, size_t cursor, size_t count, size_t height, size_t margin)
{
    if (height == 0 || count <= height)
        return 0;
    if (2 * margin >= height)
        margin = 0;
    if (top + margin > cursor)
        top = cursor > margin ? cursor - margin : 0;
    if (cursor + margin >= top + height)
        top = cursor + margin + 1 - height;
    return top + height > count ? count - height : top;
}
