/* Finds the clue in a pattern. */
#include "core/formats/dmprof/clue.h"

static bool is_among(char c, const char *characters)
{
    return c != '\0' && strchr(characters, c) != NULL;
}

/* Takes a character, an escaped one or a group. False for classes, counts, options, verbs and back references. */
static bool take_atom(struct slice *pattern, bool *is_plain)
{
    size_t at = 0, depth = 0;
    *is_plain = true;
    do {
        const char c = pattern->data[at++];
        const char next = at < pattern->length ? pattern->data[at] : (char)'\0';
        if (is_among(c, "[{") || (c == '|' && depth == 0) || (c == '(' && is_among(next, "?*")) ||
            (c == '\\' && (next == '\0' || is_letter(next) || is_digit(next))))
            return false;
        if (is_among(c, ".^$ ") || (c == '\\' && next == ' '))
            *is_plain = false;
        at += c == '\\';
        depth += (size_t)(c == '(') - (size_t)(c == ')');
    } while (depth > 0 && at < pattern->length);
    *pattern = slice_from(*pattern, at);
    return true;
}

struct slice dmprof_clue_of(struct slice pattern)
{
    struct slice longest = {0};
    for (const char *start = pattern.data; pattern.length;) {
        bool is_plain;
        if (!take_atom(&pattern, &is_plain))
            return (struct slice){0};
        for (; pattern.length && is_among(*pattern.data, "*+?"); is_plain = false)
            pattern = slice_from(pattern, 1);
        if (!is_plain)
            start = pattern.data;
        else if ((size_t)(pattern.data - start) > longest.length)
            longest = slice_between(start, pattern.data);
    }
    return longest;
}
