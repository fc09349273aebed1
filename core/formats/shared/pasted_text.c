/* Undoing no-break spaces, and passing over stray lines. */
#include "core/formats/shared/pasted_text.h"

#define NO_BREAK_SPACE "\xc2\xa0"

struct slice with_plain_spaces(struct slice text, struct text *scratch)
{
    /* Looking for the first byte alone is much the faster way to find nothing. */
    if (slice_find_byte(text, NO_BREAK_SPACE[0]) == SLICE_NOT_FOUND)
        return text;
    text_truncate(scratch, 0);
    if (!text_reserve(scratch, text.length + STREAM_PADDING))
        return text;
    struct slice before;
    while (slice_split(text, NO_BREAK_SPACE, &before, &text)) {
        text_append(scratch, before);
        text_append_byte(scratch, ' ');
    }
    text_append(scratch, text);
    memset(scratch->data + scratch->length, 0, STREAM_PADDING);
    return text_slice(scratch);
}

bool next_pasted_line(struct stream *stream, struct text *scratch, struct slice *line)
{
    while (stream_line(stream, line)) {
        *line = with_plain_spaces(*line, scratch);
        if (slice_trim_start(*line).length > 0)
            return diag_allocated(stream->diag, !scratch->failed);
    }
    return false;
}

bool some_pasted_line(struct slice text, bool (*test)(struct slice line))
{
    struct text scratch = {0};
    struct slice line;
    bool holds = false;
    while (!holds && slice_take_line(&text, &line))
        holds = test(with_plain_spaces(line, &scratch));
    text_free(&scratch);
    return holds;
}

bool take_opening_line(struct slice *head, size_t most_strays, bool (*opens)(struct slice line), struct slice *line)
{
    for (size_t strays = 0; strays <= most_strays && slice_take_line(head, line); strays += line->length > 0) {
        *line = slice_trim(*line);
        if (opens(*line))
            return true;
    }
    return false;
}
