/* Undoes what is done to a text line by line, whatever the lines say: by editors, terminals, browsers and logs. */
#include "core/input/log_marks.h"
#include "core/input/rewriter.h"
#include "core/input/terminal_text.h"

#define END_OF_DOS_FILE "\x1a"

/* In Latin-1 it is this byte, and in UTF-8 the second of two. */
static const char NO_BREAK_SPACE = '\xa0', ITS_LEAD = '\xc2';

struct plain_text {
    struct rewriter rewriter;
    struct log_mark mark;
    bool has_no_break_spaces;
};

/* Removes all up to and with the next no-break space, and gives what stood before it. False if there is none. */
static bool take_no_break_space(struct slice *text, struct slice *before)
{
    for (size_t at = 0, found; (found = slice_find_byte(slice_from(*text, at), NO_BREAK_SPACE)) != SLICE_NOT_FOUND;) {
        at += found + 1;
        const char previous = (char)(at > 1 ? text->data[at - 2] : ' ');
        if (previous == ITS_LEAD || !(previous & 0x80)) {
            *before = slice_head(*text, at - 1 - (previous == ITS_LEAD));
            *text = slice_from(*text, at);
            return true;
        }
    }
    return false;
}

/* Mail in HTML and web pages keep their columns so. One between two words may belong to a name. */
static bool is_laid_out_with_no_break_spaces(struct slice head)
{
    bool has_any = false;
    for (struct slice rest = head, before; take_no_break_space(&rest, &before); has_any = true) {
        if (before.length == 0 || is_blank(before.data[before.length - 1]) || slice_starts(rest, " "))
            return slice_find_byte(head, '\0') == SLICE_NOT_FOUND;
    }
    return has_any && slice_find_byte(head, ' ') == SLICE_NOT_FOUND && slice_find_byte(head, '\0') == SLICE_NOT_FOUND;
}

static void rewrite_line(struct rewriter *self, struct slice line)
{
    const struct plain_text *text = (const struct plain_text *)self;
    line = terminal_without_codes(line, &self->scratch);
    while (slice_take_end(&line, "\r") || slice_take(&line, "\r") || slice_take_end(&line, END_OF_DOS_FILE))
        continue;
    if (!self->is_inside_line)
        log_mark_take(&text->mark, &line);
    for (struct slice before; text->has_no_break_spaces && take_no_break_space(&line, &before);) {
        text_append(&self->pending, before);
        text_append_byte(&self->pending, ' ');
    }
    text_append(&self->pending, line);
}

struct stream *stream_as_plain_text(struct stream *stream)
{
    stream = stream_in_utf8(stream);
    if (!stream)
        return NULL;
    const struct slice head = rewriter_head(stream);
    const bool has_returns = slice_has(head, "\r");
    const char line_end = has_returns && !slice_has(head, "\n") ? '\r' : '\n';
    const struct plain_text text = {.rewriter = {.rewrite_line = rewrite_line, .line_end = line_end},
                                    .mark = log_mark_find(head, line_end),
                                    .has_no_break_spaces = is_laid_out_with_no_break_spaces(head)};
    const bool is_plain =
        !has_returns && text.mark.kind == LOG_MARK_NONE && !text.has_no_break_spaces && !slice_has(head, "\x1b[");
    return is_plain ? stream : stream_rewritten(stream, &text.rewriter, sizeof text);
}
