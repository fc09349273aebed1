/* Numbers from text, whatever the locale. A `take` removes the number from the front of `text`. It skips no blanks,
 * and on failure (no digits, or overflow) leaves `text` as it was. A `parse` wants the whole text to be the number. */
#ifndef NCPROF_BASE_NUMBER_H
#define NCPROF_BASE_NUMBER_H

#include "core/base/slice.h"

bool number_take_long_u64(struct slice *text, uint64_t *value);

static inline bool number_take_u64(struct slice *text, uint64_t *value)
{
    enum { DIGITS_THAT_CANNOT_OVERFLOW = 19 };
    uint64_t sum = 0;
    size_t length = 0;
    while (length < text->length && is_digit(text->data[length]))
        sum = sum * 10 + (uint64_t)(text->data[length++] - '0');
    if (length == 0)
        return false;
    if (length > DIGITS_THAT_CANNOT_OVERFLOW)
        return number_take_long_u64(text, value);
    *value = sum;
    text->data += length;
    text->length -= length;
    return true;
}

/* With an optional sign. */
bool number_take_i64(struct slice *text, int64_t *value);
/* With an optional "0x". */
bool number_take_hex(struct slice *text, uint64_t *value);
/* Sign, digits, '.' fraction and exponent, correctly rounded. Never infinite or NaN. */
bool number_take_double(struct slice *text, double *value);
/* The same, where the decimal mark may also be a comma. */
bool number_take_decimal(struct slice *text, double *value);
/* Removes an ending of `separator` and digits, such as the ":12" of a source line. */
bool number_take_suffix(struct slice *text, char separator, uint64_t *value);

bool number_parse_u64(struct slice text, uint64_t *value);
bool number_parse_i64(struct slice text, int64_t *value);
bool number_parse_hex(struct slice text, uint64_t *value);
bool number_parse_double(struct slice text, double *value);
bool number_parse_decimal(struct slice text, double *value);

/* 0 to 15, or -1. */
static inline int hex_digit_value(char c)
{
    if (is_digit(c))
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

enum { NUMBER_TEXT_SIZE = 32 };
/* The shortest text that reads back as the same finite double. Returns its length. */
size_t number_format(double value, char out[NUMBER_TEXT_SIZE]);

#endif
