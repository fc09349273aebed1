/* A borrowed run of bytes, not NUL-ended, and the small steps that parsers take through one. */
#ifndef NCPROF_BASE_SLICE_H
#define NCPROF_BASE_SLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct slice {
    const char *data; /* may be NULL when length is 0 */
    size_t length;
};

#define SLICE(literal) ((struct slice){"" literal, sizeof(literal) - 1})
#define SLICE_NOT_FOUND SIZE_MAX
/* For "%.*s" in a message: at most 200 bytes of the slice. */
#define SLICE_SHOWN(text) (int)((text).length < 200 ? (text).length : 200), ((text).data ? (text).data : "")

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, text ? strlen(text) : 0};
}

static inline struct slice slice_between(const char *start, const char *end)
{
    return (struct slice){start, (size_t)(end - start)};
}

/* The first `length` bytes, or all if there are fewer. */
static inline struct slice slice_head(struct slice text, size_t length)
{
    return (struct slice){text.data, length < text.length ? length : text.length};
}

/* What follows the first `offset` bytes; empty if there are fewer. */
static inline struct slice slice_from(struct slice text, size_t offset)
{
    if (offset > text.length)
        offset = text.length;
    return offset ? (struct slice){text.data + offset, text.length - offset} : text;
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool slice_is(struct slice text, const char *other)
{
    return slice_equal(text, slice_of(other));
}

static inline bool slice_starts(struct slice text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return text.length >= length && (length == 0 || memcmp(text.data, prefix, length) == 0);
}

static inline bool slice_ends(struct slice text, const char *suffix)
{
    const size_t length = strlen(suffix);
    return text.length >= length && (length == 0 || memcmp(text.data + text.length - length, suffix, length) == 0);
}

/* Removes the prefix, if it is there. */
static inline bool slice_take(struct slice *text, const char *prefix)
{
    if (!slice_starts(*text, prefix))
        return false;
    *text = slice_from(*text, strlen(prefix));
    return true;
}

/* Removes the suffix, if it is there. */
static inline bool slice_take_end(struct slice *text, const char *suffix)
{
    if (!slice_ends(*text, suffix))
        return false;
    text->length -= strlen(suffix);
    return true;
}

/* A space, or a control from tab to carriage return. */
static inline bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline struct slice slice_trim_start(struct slice text)
{
    while (text.length && is_blank(*text.data)) {
        text.data++;
        text.length--;
    }
    return text;
}

static inline struct slice slice_trim_end(struct slice text)
{
    while (text.length && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

static inline struct slice slice_trim(struct slice text)
{
    return slice_trim_end(slice_trim_start(text));
}

/* The searches give an offset, or SLICE_NOT_FOUND. */
static inline size_t slice_find_byte(struct slice text, char byte)
{
    const char *found = text.length ? memchr(text.data, byte, text.length) : NULL;
    return found ? (size_t)(found - text.data) : SLICE_NOT_FOUND;
}

size_t slice_find_last_byte(struct slice text, char byte);
size_t slice_find(struct slice text, const char *needle);
size_t slice_find_last(struct slice text, const char *needle);

static inline bool slice_has(struct slice text, const char *needle)
{
    return slice_find(text, needle) != SLICE_NOT_FOUND;
}

/* Splits at the first `separator`. False, with nothing written, if there is none. */
bool slice_split(struct slice text, const char *separator, struct slice *before, struct slice *after);
/* Removes and returns the first blank-separated word; empty when none is left. */
struct slice slice_take_word(struct slice *text);
struct slice slice_take_last_word(struct slice *text);
/* Removes and returns all before the first `separator`, or everything; the separator goes too. */
struct slice slice_take_field(struct slice *text, char separator);
/* The same from the end. */
struct slice slice_take_last_field(struct slice *text, char separator);
/* All up to and with the last `byte`; empty if there is none. */
struct slice slice_through_last(struct slice text, char byte);
/* Removes the first line, and gives it without its line end. False when `text` is empty. */
bool slice_take_line(struct slice *text, struct slice *line);
/* What follows the last '/'. */
struct slice slice_base_name(struct slice path);
size_t slice_count_byte(struct slice text, char byte);

/* Whether `fits`, such as slice_is() or slice_starts(), holds for one of the words. */
bool slice_fits_any(struct slice text, bool (*fits)(struct slice, const char *), const char *const *words,
                    size_t count);
bool slice_equal_ignoring_case(struct slice a, struct slice b);
bool slice_starts_ignoring_case(struct slice text, const char *prefix);
/* Byte order. */
int slice_compare(struct slice a, struct slice b);
/* Runs of digits compare as numbers: "2" before "10". Only equal texts give 0. */
int slice_compare_natural(struct slice a, struct slice b);

#endif
