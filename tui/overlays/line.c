/* Editing and drawing a line. */
#include "tui/overlays/line.h"

#include "core/base/utf8.h"

enum { LONGEST_LINE = 1 << 16 };

static bool continues_character(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

static size_t character_before(const struct line *line, size_t at)
{
    while (at > 0 && continues_character(line->text.data[--at]))
        continue;
    return at;
}

static size_t character_after(const struct line *line, size_t at)
{
    while (at < line->text.length && continues_character(line->text.data[++at]))
        continue;
    return at;
}

static bool parts_words(char byte)
{
    return byte == ' ' || byte == '/';
}

static size_t word_before(const struct line *line, size_t at)
{
    while (at > 0 && parts_words(line->text.data[at - 1]))
        at--;
    while (at > 0 && !parts_words(line->text.data[at - 1]))
        at--;
    return at;
}

static bool remove_between(struct line *line, size_t start, size_t end)
{
    if (start == end)
        return false;
    memmove(line->text.data + start, line->text.data + end, line->text.length - end);
    text_truncate(&line->text, line->text.length - (end - start));
    line->caret = start;
    return true;
}

static bool insert(struct line *line, key_code key)
{
    const size_t old_length = line->text.length;
    if (old_length < LONGEST_LINE)
        utf8_append(&line->text, key);
    const size_t size = line->text.length - old_length;
    if (size == 0)
        return false;
    char encoded[4];
    char *gap = line->text.data + line->caret;
    memcpy(encoded, line->text.data + old_length, size);
    memmove(gap + size, gap, old_length - line->caret);
    memcpy(gap, encoded, size);
    line->caret += size;
    return true;
}

void line_set(struct line *line, struct slice text)
{
    text_free(&line->text);
    text_append(&line->text, text);
    line->caret = line->text.length;
    line->is_offered = false;
}

static void move_caret(struct line *line, key_code key)
{
    if (key == PRESS_LEFT || key == CONTROL('B'))
        line->caret = character_before(line, line->caret);
    else if (key == PRESS_RIGHT || key == CONTROL('F'))
        line->caret = character_after(line, line->caret);
    else if (key == PRESS_HOME || key == CONTROL('A'))
        line->caret = 0;
    else if (key == PRESS_END || key == CONTROL('E'))
        line->caret = line->text.length;
}

bool line_edit(struct line *line, key_code key)
{
    if (line->is_offered && key_is_text(key))
        line_set(line, SLICE(""));
    line->is_offered = false;
    switch (key) {
    case PRESS_BACKSPACE:
        return remove_between(line, character_before(line, line->caret), line->caret);
    case PRESS_DELETE:
    case CONTROL('D'):
        return remove_between(line, line->caret, character_after(line, line->caret));
    case CONTROL('W'):
        return remove_between(line, word_before(line, line->caret), line->caret);
    case CONTROL('U'):
        return remove_between(line, 0, line->caret);
    case CONTROL('K'):
        return remove_between(line, line->caret, line->text.length);
    default:
        move_caret(line, key);
        return key_is_text(key) && insert(line, key);
    }
}

/* The first byte to show, so that the caret and a little after it are on screen. */
static size_t first_shown(const struct line *line, const struct pen *pen)
{
    enum { CELLS_AFTER_CARET = 3 };
    const struct slice text = text_slice(&line->text);
    size_t first = line->caret;
    for (int cells = CELLS_AFTER_CARET; first > 0;) {
        const size_t previous = character_before(line, first);
        cells += canvas_cells(pen->canvas, slice_between(text.data + previous, text.data + first));
        if (cells > pen_room(pen))
            break;
        first = previous;
    }
    return first;
}

static int column_of(const struct line *line, const struct pen *pen, size_t first, size_t offset)
{
    const struct slice before = slice_from(slice_head(text_slice(&line->text), offset), first);
    return clamp(pen->column + canvas_cells(pen->canvas, before), pen->column, pen->end - 1);
}

int line_draw(const struct line *line, struct pen *pen, size_t offset)
{
    const size_t first = first_shown(line, pen);
    const int column = column_of(line, pen, first, offset);
    pen->canvas->caret_row = pen->row;
    pen->canvas->caret_column = column_of(line, pen, first, line->caret);
    pen_text(pen, line->is_offered ? STYLE_CURSOR : STYLE_PLAIN, slice_from(text_slice(&line->text), first));
    return column;
}
