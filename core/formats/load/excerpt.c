/* A passage starts with a paragraph, and lasts while the lines keep its margin of blanks and quote marks. */
#include "core/formats/load/excerpt.h"

#include "core/formats/load/detect.h"

enum { MOST_PASSAGES_TRIED = 40 };

struct passage {
    struct slice rest; /* of the whole text, from the passage's first line */
    size_t lines_before;

    struct text text; /* without the margin, after an empty line for each line before */
    size_t last_line;
};

static struct slice margin_of(struct slice line)
{
    size_t length = 0;
    while (length < line.length && (is_blank(line.data[length]) || line.data[length] == '>'))
        length++;
    return slice_head(line, length);
}

static bool is_empty(struct slice line)
{
    return margin_of(line).length == line.length;
}

/* Markdown's, or the line above a mail's signature. */
static bool is_fence(struct slice line)
{
    line = slice_from(line, margin_of(line).length);
    return slice_starts(line, "```") || slice_starts(line, "~~~") || slice_is(slice_trim_end(line), "--");
}

/* Copies the passage, or only its first paragraph, and says how sure a reader is of that. */
static enum certainty cut_out(struct passage *passage, bool is_one_paragraph, const struct source *source)
{
    struct text *text = &passage->text;
    text_truncate(text, 0);
    for (passage->last_line = 0; passage->last_line < passage->lines_before; passage->last_line++)
        text_append_byte(text, '\n');
    const struct slice margin = margin_of(passage->rest);
    struct slice rest = passage->rest, line;
    for (size_t number = passage->lines_before + 1; slice_take_line(&rest, &line) && !is_fence(line); number++) {
        if (is_empty(line) ? is_one_paragraph : !slice_equal(slice_head(line, margin.length), margin))
            break;
        if (!is_empty(line)) {
            text_append(text, slice_from(line, margin.length));
            passage->last_line = number;
        }
        text_append_byte(text, '\n');
    }
    enum certainty certainty = NOT_MINE;
    if (text_reserve(text, STREAM_PADDING)) {
        memset(text->data + text->length, 0, STREAM_PADDING);
        const struct slice all = text_slice(text);
        detect_reader(&(struct source_head){.source = source, .bytes = all, .text = all, .is_whole = true}, &certainty);
    }
    return certainty;
}

struct census {
    size_t prose, stacks_with_callers;
};

static struct census count_lines(struct slice text)
{
    struct census census = {0};
    for (struct slice line; slice_take_line(&text, &line);) {
        line = slice_trim(line);
        if (is_empty(line) || *line.data == '#')
            continue;
        const bool ends_in_number = is_digit(line.data[line.length - 1]);
        census.prose += !ends_in_number;
        census.stacks_with_callers += ends_in_number && slice_has(line, ";");
    }
    return census;
}

/* Any prose that ends in a number passes for a folded stack. So stacks must be a paragraph of their own, which has
 * all of the text's stacks with callers. */
static bool is_profile(struct passage *passage, const struct source *source, struct census of_whole)
{
    if (cut_out(passage, false, source) > LAST_RESORT)
        return true;
    if (cut_out(passage, true, source) != LAST_RESORT)
        return false;
    const struct census census = count_lines(text_slice(&passage->text));
    return !census.prose && census.stacks_with_callers && census.stacks_with_callers == of_whole.stacks_with_callers;
}

/* Moves on to the next line that follows a gap or a fence, or has another margin. */
static bool next_passage(struct passage *passage, bool is_first)
{
    struct slice margin = margin_of(passage->rest), line;
    bool follows_gap = is_first;
    for (struct slice rest = passage->rest; slice_take_line(&rest, &line); passage->rest = rest) {
        if (is_empty(line) || is_fence(line))
            follows_gap = true;
        else if (follows_gap || !slice_equal(margin_of(line), margin))
            return true;
        passage->lines_before++;
    }
    return false;
}

static struct source *find_in(struct slice whole, const struct source_head *head, struct census census,
                              struct diag *diag)
{
    struct passage passage = {.rest = whole};
    bool is_found = false;
    for (size_t tried = 0; !is_found && tried < MOST_PASSAGES_TRIED && next_passage(&passage, tried == 0); tried++)
        is_found = is_profile(&passage, head->source, census);

    struct source *excerpt = NULL;
    if (diag_allocated(diag, !passage.text.failed) && is_found) {
        diag_warn(diag, (struct where){head->source->name, 0},
                  "only lines %zu to %zu are read; the text around them is taken for a message",
                  passage.lines_before + 1, passage.last_line);
        excerpt = source_from_memory(head->source->set, head->source->name, text_slice(&passage.text), diag);
    }
    text_free(&passage.text);
    return excerpt;
}

struct source *excerpt_find(const struct source_head *head, struct diag *diag)
{
    if (!head->is_whole || slice_find_byte(head->text, '\0') != SLICE_NOT_FOUND)
        return NULL;
    const struct census census = count_lines(head->text);
    if (census.prose == 0)
        return NULL;
    /* The cleaned text may have lost the margins that tell the passages apart. */
    struct diag uncounted = {0};
    struct stream *stream = stream_as_plain_text(stream_from_memory(head->bytes, head->source->name, &uncounted));
    struct source *excerpt = stream ? find_in(stream_rest(stream), head, census, diag) : NULL;
    stream_close(stream);
    diag_absorb(diag, &uncounted, 0);
    diag_free(&uncounted);
    return diag_ok(diag) ? excerpt : NULL;
}
