/* Undoes what editors, terminals and mail do to a text. The head of the text decides what needs undoing, and a clean
 * one is passed on as it is, at no cost. */
#include "core/base/utf8.h"
#include "core/input/supplier.h"
#include "core/input/terminal_text.h"

enum { HEAD_SIZE = 64 << 10, CHUNK_SIZE = 4096, LONGEST_INDENT = 32 };

/* A supplier that rewrites its inner stream a chunk at a time. */
struct rewriter {
    struct supplier supplier;
    /* Appends the rewritten start of `in` to `pending`, and says how much it took, which is at least a byte. */
    size_t (*rewrite)(struct rewriter *self, struct slice in);
    struct text pending;
    size_t given;

    bool is_big_endian;

    char line_end;
    bool is_quoted;
    char indent[LONGEST_INDENT + 1];
    bool is_session, has_content, has_exited;
    bool is_inside_line;
    struct text plain_line;
};

static size_t read_rewritten(struct stream *stream, char *out, size_t room)
{
    struct rewriter *self = (struct rewriter *)stream->supplier;
    while (self->given == self->pending.length) {
        const struct slice in = stream_peek(self->supplier.inner, CHUNK_SIZE);
        if (in.length == 0)
            return 0;
        text_truncate(&self->pending, 0);
        self->given = 0;
        stream_skip(self->supplier.inner, self->rewrite(self, in));
        if (!diag_allocated(stream->diag, !self->pending.failed))
            return 0;
    }
    const struct slice ready = slice_head(slice_from(text_slice(&self->pending), self->given), room);
    memcpy(out, ready.data, ready.length);
    self->given += ready.length;
    return ready.length;
}

static void release_rewriter(struct supplier *supplier)
{
    text_free(&((struct rewriter *)supplier)->pending);
    text_free(&((struct rewriter *)supplier)->plain_line);
}

static struct stream *rewritten(struct stream *inner, struct rewriter plan)
{
    const char *name = inner->name;
    struct diag *diag = inner->diag;
    plan.supplier = (struct supplier){read_rewritten, release_rewriter, inner};
    struct rewriter *self = supplier_new(sizeof *self, plan.supplier);
    if (self)
        *self = plan;
    return stream_new((struct supplier *)self, name, diag);
}

static uint32_t utf16_unit(const struct rewriter *self, const char *bytes)
{
    return (uint32_t)(uint8_t)bytes[!self->is_big_endian] << 8 | (uint8_t)bytes[self->is_big_endian];
}

static size_t rewrite_utf16(struct rewriter *self, struct slice in)
{
    size_t at = 0;
    for (; at + 2 <= in.length; at += 2) {
        uint32_t code_point = utf16_unit(self, in.data + at);
        if (code_point >> 10 == 0xd800 >> 10) {
            if (at + 4 > in.length)
                break;
            const uint32_t low = utf16_unit(self, in.data + at + 2);
            if (low >> 10 == 0xdc00 >> 10) {
                code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (low & 0x3ff));
                at += 2;
            }
        }
        utf8_append(&self->pending, code_point);
    }
    return at ? at : in.length; /* the text ends inside a character */
}

/* Without a byte-order mark, UTF-16 shows as Latin-1 text with a zero beside every character. */
static bool starts_as_utf16(struct slice head, bool is_big_endian)
{
    enum { BYTES_TRIED = 32 };
    for (size_t at = 0; at < BYTES_TRIED && head.length >= BYTES_TRIED; at += 2) {
        const char character = head.data[at + is_big_endian];
        const bool is_printable = (character & 0x7f) >= ' ' && character != '\x7f';
        if (head.data[at + !is_big_endian] != '\0' || !(is_blank(character) || is_printable))
            return false;
    }
    return head.length >= BYTES_TRIED;
}

static struct stream *in_utf8(struct stream *stream)
{
    struct slice head = stream_peek(stream, CHUNK_SIZE);
    const size_t length = head.length;
    const bool is_big_endian = slice_take(&head, "\xfe\xff") || starts_as_utf16(head, true);
    const bool is_utf16 = is_big_endian || slice_take(&head, "\xff\xfe") || starts_as_utf16(head, false);
    if (!is_utf16)
        slice_take(&head, "\xef\xbb\xbf");
    stream_skip(stream, length - head.length);
    return is_utf16 ? rewritten(stream, (struct rewriter){.rewrite = rewrite_utf16, .is_big_endian = is_big_endian})
                    : stream;
}

/* Removes "> ", ">> " or "> > " from a line. */
static bool take_quote_marks(struct slice *line)
{
    struct slice rest = *line;
    while (slice_take(&rest, ">")) {
        if (slice_starts(rest, " >"))
            rest = slice_from(rest, 1);
    }
    if (rest.length == line->length || (rest.length && !is_blank(*rest.data)))
        return false;
    slice_take(&rest, " ");
    *line = rest;
    return true;
}

/* Whether a line is the shell's and not the profile's. A command between two outputs stays, to keep them apart. */
static bool is_of_shell(struct rewriter *self, struct slice line)
{
    struct slice command;
    const bool is_prompt = terminal_prompt(line, &command);
    if (terminal_is_script_note(line) || (is_prompt && (!self->has_content || command.length == 0)))
        return true;
    self->has_exited |= is_prompt && slice_is(command, "exit");
    self->has_content |= slice_trim(line).length > 0;
    return self->has_exited && slice_is(is_prompt ? command : line, "exit");
}

static void rewrite_line(struct rewriter *self, struct slice line)
{
    line = terminal_without_codes(line, &self->plain_line);
    while (slice_take_end(&line, "\r") || slice_take(&line, "\r"))
        continue;
    if (!self->is_inside_line) {
        if (self->is_quoted)
            take_quote_marks(&line);
        slice_take(&line, self->indent);
        if (self->is_session && is_of_shell(self, line))
            return;
    }
    text_append(&self->pending, line);
    self->pending.failed |= self->plain_line.failed;
}

static size_t rewrite_lines(struct rewriter *self, struct slice in)
{
    const size_t last_end = slice_find_last_byte(in, self->line_end);
    if (last_end == SLICE_NOT_FOUND) {
        /* A long line goes in parts, none of which may end inside a terminal code. */
        const size_t last_code = in.length >= CHUNK_SIZE ? slice_find_last_byte(in, '\x1b') : 0;
        const struct slice part = last_code ? slice_head(in, last_code) : in;
        rewrite_line(self, part);
        self->is_inside_line = true;
        return part.length;
    }
    for (struct slice rest = slice_head(in, last_end + 1); rest.length;) {
        rewrite_line(self, slice_take_field(&rest, self->line_end));
        text_append_byte(&self->pending, '\n');
        self->is_inside_line = false;
    }
    return last_end + 1;
}

/* Finds a mail's quoting, or an indent of two blanks or a tab that all lines share. */
static void find_line_prefix(struct slice head, struct rewriter *plan)
{
    size_t lines = 0, quoted = 0;
    struct slice indent = {0};
    while (head.length) {
        struct slice line = slice_take_field(&head, plan->line_end);
        const size_t blanks = line.length - slice_trim_start(line).length;
        if (blanks == line.length)
            continue;
        if (lines++ == 0)
            indent = slice_head(line, blanks);
        size_t shared = 0;
        while (shared < indent.length && shared < blanks && line.data[shared] == indent.data[shared])
            shared++;
        indent.length = shared;
        quoted += take_quote_marks(&line);
    }
    plan->is_quoted = quoted > 0 && quoted * 3 >= lines;
    if (indent.length && indent.length <= LONGEST_INDENT && !slice_is(indent, " "))
        memcpy(plan->indent, indent.data, indent.length);
}

/* Text that was copied from a terminal starts with a prompt, or ends with a bare one. */
static bool is_session(struct slice head, char line_end, struct diag *diag)
{
    struct text scratch = {0};
    struct slice rest = slice_trim(head), command;
    const struct slice last = slice_from(rest, slice_find_last_byte(rest, line_end) + 1);
    const struct slice first = terminal_without_codes(slice_take_field(&rest, line_end), &scratch);
    const bool is_found = terminal_is_script_note(first) || terminal_prompt(first, &command) ||
                          (terminal_prompt(terminal_without_codes(last, &scratch), &command) && command.length == 0);
    diag_allocated(diag, !scratch.failed);
    text_free(&scratch);
    return is_found;
}

struct stream *stream_as_text(struct stream *stream)
{
    stream = stream ? in_utf8(stream) : NULL;
    if (!stream)
        return NULL;
    const struct slice head = slice_head(stream_peek(stream, HEAD_SIZE), HEAD_SIZE);
    const bool has_returns = slice_has(head, "\r");
    struct rewriter plan = {.rewrite = rewrite_lines, .line_end = has_returns && !slice_has(head, "\n") ? '\r' : '\n'};
    /* Both prefixes show on the first line or by a '>' at the start of one, which spares most files the search. */
    if ((head.length && (is_blank(*head.data) || *head.data == '>')) || has_returns || slice_has(head, "\n>"))
        find_line_prefix(head, &plan);
    plan.is_session = is_session(head, plan.line_end, stream->diag);
    const bool is_clean =
        !has_returns && !plan.is_quoted && !plan.is_session && !*plan.indent && !slice_has(head, "\x1b[");
    return is_clean ? stream : rewritten(stream, plan);
}
