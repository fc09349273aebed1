/* Searching, splitting and comparing slices. */
#include "core/base/slice.h"

#include "core/base/compare.h"

size_t slice_find_last_byte(struct slice text, char byte)
{
    const char *found = text.length ? memrchr(text.data, byte, text.length) : NULL;
    return found ? (size_t)(found - text.data) : SLICE_NOT_FOUND;
}

size_t slice_find(struct slice text, const char *needle)
{
    const size_t length = strlen(needle);
    if (length == 0)
        return 0;
    /* Needles are short, and memmem's set-up costs more than this search of a line does. */
    for (size_t at = 0; at + length <= text.length; at++) {
        const char *found = memchr(text.data + at, needle[0], text.length - length + 1 - at);
        if (!found)
            break;
        at = (size_t)(found - text.data);
        if (found[length - 1] == needle[length - 1] && memcmp(found, needle, length) == 0)
            return at;
    }
    return SLICE_NOT_FOUND;
}

size_t slice_find_last(struct slice text, const char *needle)
{
    const size_t length = strlen(needle);
    if (length == 0)
        return text.length;
    for (size_t end = text.length; end >= length; end--) {
        if (text.data[end - length] == needle[0] && memcmp(text.data + end - length, needle, length) == 0)
            return end - length;
    }
    return SLICE_NOT_FOUND;
}

bool slice_split(struct slice text, const char *separator, struct slice *before, struct slice *after)
{
    const size_t at = slice_find(text, separator);
    if (at == SLICE_NOT_FOUND)
        return false;
    *before = slice_head(text, at);
    *after = slice_from(text, at + strlen(separator));
    return true;
}

struct slice slice_take_word(struct slice *text)
{
    const struct slice rest = slice_trim_start(*text);
    size_t length = 0;
    while (length < rest.length && !is_blank(rest.data[length]))
        length++;
    *text = slice_from(rest, length);
    return slice_head(rest, length);
}

struct slice slice_take_last_word(struct slice *text)
{
    const struct slice rest = slice_trim_end(*text);
    size_t start = rest.length;
    while (start > 0 && !is_blank(rest.data[start - 1]))
        start--;
    *text = slice_head(rest, start);
    return slice_from(rest, start);
}

struct slice slice_take_field(struct slice *text, char separator)
{
    const struct slice field = slice_head(*text, slice_find_byte(*text, separator));
    *text = slice_from(*text, field.length + 1);
    return field;
}

struct slice slice_take_last_field(struct slice *text, char separator)
{
    const size_t start = slice_through_last(*text, separator).length;
    const struct slice field = slice_from(*text, start);
    text->length = start ? start - 1 : 0;
    return field;
}

struct slice slice_through_last(struct slice text, char byte)
{
    const size_t at = slice_find_last_byte(text, byte);
    return slice_head(text, at == SLICE_NOT_FOUND ? 0 : at + 1);
}

bool slice_take_line(struct slice *text, struct slice *line)
{
    if (text->length == 0)
        return false;
    *line = slice_take_field(text, '\n');
    slice_take_end(line, "\r");
    return true;
}

struct slice slice_base_name(struct slice path)
{
    return slice_take_last_field(&path, '/');
}

size_t slice_count_byte(struct slice text, char byte)
{
    /* A run of fixed length with a one-byte count is a loop that compilers turn into vector instructions. */
    enum { RUN = 128 };
    size_t count = 0, at = 0;
    for (; at + RUN <= text.length; at += RUN) {
        uint8_t in_run = 0;
        for (size_t i = 0; i < RUN; i++)
            in_run += text.data[at + i] == byte;
        count += in_run;
    }
    for (; at < text.length; at++)
        count += text.data[at] == byte;
    return count;
}

bool slice_fits_any(struct slice text, bool (*fits)(struct slice, const char *), const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fits(text, words[i]))
            return true;
    return false;
}

bool slice_equal_ignoring_case(struct slice a, struct slice b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++) {
        if (a.data[i] != b.data[i] && !(is_letter(a.data[i]) && (a.data[i] ^ 0x20) == b.data[i]))
            return false;
    }
    return true;
}

bool slice_starts_ignoring_case(struct slice text, const char *prefix)
{
    return slice_equal_ignoring_case(slice_head(text, strlen(prefix)), slice_of(prefix));
}

int slice_compare(struct slice a, struct slice b)
{
    const size_t shared = MIN(a.length, b.length);
    const int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : THREE_WAY(a.length, b.length);
}

/* Takes a run of digits, and gives it without its leading zeros. */
static struct slice take_significant_digits(struct slice *text)
{
    size_t start = 0;
    while (start < text->length && text->data[start] == '0')
        start++;
    size_t end = start;
    while (end < text->length && is_digit(text->data[end]))
        end++;
    const struct slice digits = {text->data + start, end - start};
    *text = slice_from(*text, end);
    return digits;
}

/* How much two texts share at their start, short of any number that they part in. */
static size_t shared_start(struct slice a, struct slice b)
{
    const size_t most = a.length < b.length ? a.length : b.length;
    size_t length = 0;
    while (length + sizeof(uint64_t) <= most && memcmp(a.data + length, b.data + length, sizeof(uint64_t)) == 0)
        length += sizeof(uint64_t);
    while (length > 0 && is_digit(a.data[length - 1]))
        length--;
    return length;
}

int slice_compare_natural(struct slice a, struct slice b)
{
    const size_t shared = shared_start(a, b);
    struct slice left = slice_from(a, shared), right = slice_from(b, shared);
    while (left.length && right.length) {
        if (is_digit(*left.data) && is_digit(*right.data)) {
            const struct slice x = take_significant_digits(&left), y = take_significant_digits(&right);
            const int order = x.length == y.length ? slice_compare(x, y) : (x.length < y.length ? -1 : 1);
            if (order)
                return order;
        } else if (*left.data != *right.data) {
            return (uint8_t)*left.data - (uint8_t)*right.data;
        } else {
            left = slice_from(left, 1);
            right = slice_from(right, 1);
        }
    }
    if (left.length || right.length)
        return left.length ? 1 : -1;
    return slice_compare(a, b);
}
