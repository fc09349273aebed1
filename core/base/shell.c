/* Quoting for a shell. */
#include "core/base/shell.h"

#include "core/base/utf8.h"

static bool is_plain_word(const char *word)
{
    for (const char *c = word; *c; c++)
        if (!is_letter(*c) && !is_digit(*c) && !strchr("_-+./:,@%=", *c))
            return false;
    return *word != '\0';
}

static bool is_printable(struct slice text)
{
    uint32_t code_point = 0;
    for (size_t length = 0; text.length; text = slice_from(text, length))
        if (!(length = utf8_decode(text, &code_point)) || utf8_is_control(code_point))
            return false;
    return true;
}

/* $'...', since a control byte can neither be shown nor pasted. */
static void append_escaped_word(struct text *out, const char *word)
{
    text_append_string(out, "$'");
    for (const char *c = word; *c; c++) {
        if (*c < ' ' || *c > '~' || *c == '\'' || *c == '\\')
            text_format(out, "\\%03o", (unsigned char)*c);
        else
            text_append_byte(out, *c);
    }
    text_append_byte(out, '\'');
}

static void append_quoted_word(struct text *out, const char *word)
{
    text_append_byte(out, '\'');
    for (const char *c = word; *c; c++)
        text_append(out, *c == '\'' ? SLICE("'\\''") : (struct slice){c, 1});
    text_append_byte(out, '\'');
}

void shell_quote(struct text *out, const char *word)
{
    if (is_plain_word(word))
        text_append_string(out, word);
    else if (is_printable(slice_of(word)))
        append_quoted_word(out, word);
    else
        append_escaped_word(out, word);
}
