/* Telling escape sequences and prompts from a profile's text. */
#include "core/input/terminal_text.h"

enum { LONGEST_TITLE = 512, LONGEST_PROMPT = 256 };

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

/* Takes a colour, erase-to-the-end or mode sequence, from after its "ESC [". */
static bool take_control_sequence(struct slice *rest)
{
    const char *finals = slice_take(rest, "?") ? "hl" : "mK";
    while (rest->length && (is_digit(*rest->data) || *rest->data == ';' || *rest->data == ':'))
        *rest = slice_from(*rest, 1);
    const bool is_known = rest->length && (*rest->data == finals[0] || *rest->data == finals[1]);
    *rest = slice_from(*rest, 1);
    return is_known;
}

static bool take_title(struct slice *rest)
{
    const size_t end = slice_find_byte(slice_head(*rest, LONGEST_TITLE), '\a');
    *rest = slice_from(slice_from(*rest, end), 1);
    return end != SLICE_NOT_FOUND;
}

static bool take_code(struct slice *text)
{
    struct slice rest = *text;
    const bool is_code = slice_take(&rest, "\x1b[")     ? take_control_sequence(&rest)
                         : slice_take(&rest, "\x1b]0;") ? take_title(&rest)
                                                        : slice_take(&rest, "\x1b(B");
    if (is_code)
        *text = rest;
    return is_code;
}

struct slice terminal_without_codes(struct slice line, struct text *scratch)
{
    if (slice_find_byte(line, '\x1b') == SLICE_NOT_FOUND)
        return line;
    text_truncate(scratch, 0);
    while (line.length) {
        if (take_code(&line))
            continue;
        const struct slice after_first = slice_from(line, 1);
        const size_t plain_length = 1 + slice_head(after_first, slice_find_byte(after_first, '\x1b')).length;
        text_append(scratch, slice_head(line, plain_length));
        line = slice_from(line, plain_length);
    }
    return text_slice(scratch);
}

static bool take_name(struct slice *text)
{
    size_t length = 0;
    while (length < text->length &&
           (is_letter(text->data[length]) || is_digit(text->data[length]) || is_one_of(text->data[length], "-_.")))
        length++;
    *text = slice_from(*text, length);
    return length > 0;
}

/* Whether this is all that stands before a prompt's sign: "ann@node7:~/run", "[root@node7 run]", "bash-5.2". */
static bool is_prompt_start(struct slice start, char sign)
{
    struct slice environment;
    if (slice_starts(start, "("))
        slice_split(start, ") ", &environment, &start);
    if (sign == '>' && slice_take(&start, "PS "))
        return slice_starts(start, "/") || slice_starts(slice_from(start, 1), ":\\");
    if (slice_take(&start, "bash-") || slice_take(&start, "sh-"))
        return take_name(&start) && start.length == 0;
    const bool is_bracketed = slice_take(&start, "[");
    if (!take_name(&start) || !slice_take(&start, "@") || !take_name(&start) || slice_has(start, ";"))
        return false;
    if (is_bracketed)
        return slice_ends(start, "]");
    if (sign == '>' && (slice_starts(start, " ~") || slice_starts(start, " /")))
        return true;
    return slice_starts(start, ":~") || slice_starts(start, ":/") || (sign == '%' && slice_ends(start, " "));
}

/* A short prompt may also be the name of a function, so a command must follow, and not a count or a location. */
static bool is_command(struct slice text)
{
    return text.length == 0 || is_letter(*text.data) || is_one_of(*text.data, "./~");
}

/* "node7% ls", "C:\run>dir", or the arrow of a theme, after which nothing tells the folder from the command. */
static bool is_short_prompt(struct slice line, struct slice *command)
{
    struct slice rest = line, folder;
    const struct slice last_word = slice_take_last_word(&(struct slice){line.data, line.length});
    if (line.length == 0 || is_digit(*last_word.data) || slice_has(line, ";")) /* it may be a stack with its count */
        return false;
    *command = slice_head(line, 0);
    if (slice_starts(line, u8"\u279c ") || slice_starts(line, u8"\u276f ") || slice_is(line, u8"\u276f"))
        return true;
    if (!is_letter(*line.data) || !take_name(&rest))
        return false;
    if (slice_is(rest, "%") || slice_starts(rest, "% "))
        return is_command(*command = slice_trim(slice_from(rest, 1)));
    return rest.data == line.data + 1 && slice_starts(rest, ":\\") && slice_split(rest, ">", &folder, command) &&
           !slice_has(folder, "<") && is_command(*command);
}

bool terminal_prompt(struct slice line, struct slice *command)
{
    line = slice_trim(line);
    if (slice_is(line, "$") || slice_starts(line, "$ "))
        return is_command(*command = slice_trim(slice_from(line, 1)));
    if (is_short_prompt(line, command))
        return true;
    for (size_t at = 1; at < line.length && at < LONGEST_PROMPT; at++) {
        if (is_one_of(line.data[at], "$#%>") && (at + 1 == line.length || line.data[at + 1] == ' ')) {
            *command = slice_trim(slice_from(line, at + 1));
            return is_prompt_start(slice_head(line, at), line.data[at]);
        }
    }
    return false;
}

bool terminal_is_script_note(struct slice line)
{
    return slice_starts(line, "Script started on ") || slice_starts(line, "Script done on ");
}
