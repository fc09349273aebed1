/* Takes away what surrounds a pasted text: a mail's quoting, an indent, and the shell's prompts. */
#include "core/input/rewriter.h"
#include "core/input/terminal_text.h"

enum { LONGEST_INDENT = 32 };

struct paste {
    struct rewriter rewriter;
    bool is_quoted;
    char indent[LONGEST_INDENT + 1];
    bool is_session, has_content, has_exited;
};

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
static bool is_of_shell(struct paste *paste, struct slice line)
{
    struct slice command;
    const bool is_prompt = terminal_prompt(line, &command);
    if (terminal_is_script_note(line) || (is_prompt && (!paste->has_content || command.length == 0)))
        return true;
    paste->has_exited |= is_prompt && slice_is(command, "exit");
    paste->has_content |= slice_trim(line).length > 0;
    return paste->has_exited && slice_is(is_prompt ? command : line, "exit");
}

static void rewrite_line(struct rewriter *self, struct slice line)
{
    struct paste *paste = (struct paste *)self;
    if (!self->is_inside_line) {
        if (paste->is_quoted)
            take_quote_marks(&line);
        slice_take(&line, paste->indent);
        if (paste->is_session && is_of_shell(paste, line))
            return;
    }
    text_append(&self->pending, line);
}

/* Finds a mail's quoting, or an indent of two blanks or a tab that all lines share. */
static void find_line_prefix(struct slice head, struct paste *paste)
{
    size_t lines = 0, quoted = 0;
    struct slice indent = {0};
    while (head.length) {
        struct slice line = slice_take_field(&head, '\n');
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
    paste->is_quoted = quoted > 0 && quoted * 3 >= lines;
    if (indent.length && indent.length <= LONGEST_INDENT && !slice_is(indent, " "))
        memcpy(paste->indent, indent.data, indent.length);
}

/* Text that was copied from a terminal starts with a prompt, or ends with a bare one. */
static bool is_session(struct slice head)
{
    struct slice rest = slice_trim(head), command;
    const struct slice last = slice_from(rest, slice_through_last(rest, '\n').length);
    const struct slice first = slice_take_field(&rest, '\n');
    return terminal_is_script_note(first) || terminal_prompt(first, &command) ||
           (terminal_prompt(last, &command) && command.length == 0);
}

struct stream *stream_as_text(struct stream *stream)
{
    stream = stream_as_plain_text(stream);
    if (!stream)
        return NULL;
    const struct slice head = rewriter_head(stream);
    struct paste paste = {.rewriter = {.rewrite_line = rewrite_line, .line_end = '\n'}, .is_session = is_session(head)};
    /* Both prefixes show on the first line or by a '>' at the start of one, which spares most files the search. */
    if ((head.length && (is_blank(*head.data) || *head.data == '>')) || slice_has(head, "\n>"))
        find_line_prefix(head, &paste);
    const bool is_bare = !paste.is_quoted && !paste.is_session && !*paste.indent;
    return stream_expect_text(is_bare ? stream : stream_rewritten(stream, &paste.rewriter, sizeof paste));
}
