/* Measuring and cutting text by the cells that it takes on a terminal. */
#include "views/display/fit.h"

#include <langinfo.h>
#include <stdio.h>
#include <wchar.h>

#include "core/base/memory.h"
#include "core/base/utf8.h"

#define ELLIPSIS SLICE("…")

/* One character as it is shown. */
struct shown_character {
    size_t source_length;
    size_t cells;
    char stand_in[sizeof "\\U0010ffff"]; /* empty: the character itself */
};

static const struct {
    uint32_t code_point;
    const char *ascii;
} stand_ins[] = {
    {U'…', ".."}, {U'·', "-"}, {U'µ', "u"}, {U'×', "x"}, {U'Δ', "d"}, {U'›', ">"}, {U'σ', "s"}, {U'─', "-"},
};

struct display display_of_locale(void)
{
    return (struct display){.ascii = strcmp(nl_langinfo(CODESET), "UTF-8") != 0};
}

static void spell_out(struct shown_character *glyph, uint32_t code_point, bool as_byte)
{
    const char *format = as_byte ? "\\x%02x" : code_point <= UINT16_MAX ? "\\u%04x" : "\\U%08x";
    glyph->cells = (size_t)snprintf(glyph->stand_in, sizeof glyph->stand_in, format, code_point);
}

static struct shown_character first_glyph(struct slice text, struct display display)
{
    struct shown_character glyph = {.source_length = 1, .cells = 1};
    uint32_t code_point = (unsigned char)text.data[0];
    if (code_point >= ' ' && code_point <= '~')
        return glyph;
    const size_t length = utf8_decode(text, &code_point);
    if (length <= 1) {
        spell_out(&glyph, (unsigned char)text.data[0], true);
        return glyph;
    }
    glyph.source_length = length;
    for (size_t i = 0; display.ascii && i < COUNT_OF(stand_ins); i++) {
        if (stand_ins[i].code_point == code_point) {
            glyph.cells = (size_t)snprintf(glyph.stand_in, sizeof glyph.stand_in, "%s", stand_ins[i].ascii);
            return glyph;
        }
    }
    const int cells = display.ascii || utf8_is_control(code_point) ? -1 : wcwidth((wchar_t)code_point);
    if (cells < 0)
        spell_out(&glyph, code_point, false);
    else
        glyph.cells = (size_t)cells;
    return glyph;
}

/* With a NULL `out` it only measures. */
static size_t append_glyphs(struct slice text, struct display display, struct text *out)
{
    size_t cells = 0;
    struct slice plain = slice_head(text, 0);
    while (text.length) {
        const struct shown_character glyph = first_glyph(text, display);
        cells += glyph.cells;
        text = slice_from(text, glyph.source_length);
        if (!glyph.stand_in[0]) {
            plain.length += glyph.source_length;
        } else if (out) {
            text_append(out, plain);
            text_append_string(out, glyph.stand_in);
            plain = slice_head(text, 0);
        }
    }
    if (out)
        text_append(out, plain);
    return cells;
}

size_t text_cells(struct slice text, struct display display)
{
    return append_glyphs(text, display, NULL);
}

struct slice fit_head(struct slice text, struct display display, size_t width)
{
    size_t length = 0;
    while (length < text.length) {
        const struct shown_character glyph = first_glyph(slice_from(text, length), display);
        if (glyph.cells > width)
            break;
        width -= glyph.cells;
        length += glyph.source_length;
    }
    return slice_head(text, length);
}

static struct slice tail_within(struct slice text, struct display display, size_t width)
{
    for (size_t cells = text_cells(text, display); cells > width;) {
        const struct shown_character glyph = first_glyph(text, display);
        cells -= glyph.cells;
        text = slice_from(text, glyph.source_length);
    }
    return text;
}

bool fit_is_whole(struct slice text, struct display display, size_t width)
{
    return width == ANY_WIDTH || fit_head(text, display, width).length == text.length;
}

/* Keeps `head_share` in 2 of the room for the start of the text, and the rest for its end. */
static size_t fit_around_ellipsis(struct slice text, struct display display, size_t width, size_t head_share,
                                  struct text *out)
{
    const size_t mark = text_cells(ELLIPSIS, display);
    if (fit_is_whole(text, display, width) || width < mark)
        return append_glyphs(fit_head(text, display, width), display, out);
    const size_t room = width - mark, head_room = (room * head_share + 1) / 2;
    size_t cells = append_glyphs(fit_head(text, display, head_room), display, out);
    cells += append_glyphs(ELLIPSIS, display, out);
    if (head_room < room)
        cells += append_glyphs(tail_within(text, display, width - cells), display, out);
    return cells;
}

size_t fit_text(struct slice text, struct display display, size_t width, struct text *out)
{
    return fit_around_ellipsis(text, display, width, 2, out);
}

size_t fit_path(struct slice path, struct display display, size_t width, struct text *out)
{
    return fit_around_ellipsis(path, display, width, 0, out);
}

/* What follows the first "::" or '/' that is outside brackets; empty if there is none. */
static struct slice after_first_scope(struct slice name)
{
    size_t depth = 0;
    for (size_t at = 0; at < name.length; at++) {
        const struct slice rest = slice_from(name, at);
        if (at == 0 && slice_starts(rest, "operator"))
            break;
        if (strchr("<({[", *rest.data))
            depth++;
        else if (depth && strchr(">)}]", *rest.data))
            depth--;
        else if (depth == 0 && (slice_starts(rest, "::") || *rest.data == '/'))
            return slice_from(rest, *rest.data == '/' ? 1 : 2);
    }
    return (struct slice){0};
}

size_t fit_name(struct slice name, struct display display, size_t width, struct text *out)
{
    const size_t mark = text_cells(ELLIPSIS, display);
    if (fit_is_whole(name, display, width) || width <= 2 * mark + 1)
        return fit_text(name, display, width, out);
    struct slice kept = name;
    for (struct slice rest; !fit_is_whole(kept, display, width - mark) && (rest = after_first_scope(kept)).length;)
        kept = rest;
    const size_t cells = kept.length < name.length ? append_glyphs(ELLIPSIS, display, out) : 0;
    return cells + fit_around_ellipsis(kept, display, width - cells, 1, out);
}
