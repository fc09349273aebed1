/* Numbers from text. The program keeps LC_NUMERIC at "C", so strtod takes a point. */
#include "core/base/number.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"

enum { LONGEST_DECIMAL = 400, EXPONENT_CEILING = 100000 };
#define EXACT_INTEGER_LIMIT (UINT64_C(1) << 53)

bool number_take_long_u64(struct slice *text, uint64_t *value)
{
    uint64_t sum = 0;
    size_t length = 0;
    for (; length < text->length && is_digit(text->data[length]); length++) {
        const uint64_t digit = (uint64_t)(text->data[length] - '0');
        if (sum > (UINT64_MAX - digit) / 10)
            return false;
        sum = sum * 10 + digit;
    }
    *value = sum;
    *text = slice_from(*text, length);
    return length > 0;
}

/* True if the sign was a minus. */
static bool take_sign(struct slice *text)
{
    if (slice_take(text, "-"))
        return true;
    slice_take(text, "+");
    return false;
}

bool number_take_i64(struct slice *text, int64_t *value)
{
    struct slice rest = *text;
    const bool is_negative = take_sign(&rest);
    uint64_t size;
    if (!number_take_u64(&rest, &size) || size > (uint64_t)INT64_MAX + is_negative)
        return false;
    *value = is_negative && size ? -(int64_t)(size - 1) - 1 : (int64_t)size;
    *text = rest;
    return true;
}

bool number_take_hex(struct slice *text, uint64_t *value)
{
    const char *data = text->data;
    const bool has_prefix =
        text->length > 2 && data[0] == '0' && (data[1] | 0x20) == 'x' && hex_digit_value(data[2]) >= 0;
    size_t length = has_prefix ? 2 : 0;
    uint64_t sum = 0;
    for (int digit; length < text->length && (digit = hex_digit_value(data[length])) >= 0; length++) {
        if (sum >> 60)
            return false;
        sum = sum << 4 | (uint64_t)digit;
    }
    if (length == 0)
        return false;
    *value = sum;
    *text = slice_from(*text, length);
    return true;
}

struct decimal {
    uint64_t digits;
    int64_t exponent;
    size_t digit_count;
    bool is_inexact; /* `digits` lost some */
};

static void take_digits(struct slice *text, struct decimal *decimal, bool is_fraction)
{
    size_t length = 0;
    for (; length < text->length && is_digit(text->data[length]); length++) {
        decimal->is_inexact |= decimal->digits >= EXACT_INTEGER_LIMIT;
        decimal->digits = decimal->digits * 10 + (uint64_t)(text->data[length] - '0');
    }
    decimal->digit_count += length;
    if (is_fraction)
        decimal->exponent -= (int64_t)length;
    *text = slice_from(*text, length);
}

static void take_exponent(struct slice *text, struct decimal *decimal)
{
    if (text->length < 2 || (*text->data | 0x20) != 'e')
        return;
    struct slice rest = slice_from(*text, 1);
    int64_t exponent;
    if (!number_take_i64(&rest, &exponent))
        return;
    if (exponent > EXPONENT_CEILING || exponent < -EXPONENT_CEILING)
        decimal->is_inexact = true;
    else
        decimal->exponent += exponent;
    *text = rest;
}

static bool convert_slowly(struct slice number, double *value)
{
    char copy[LONGEST_DECIMAL];
    if (number.length >= sizeof copy)
        return false;
    for (size_t i = 0; i < number.length; i++)
        copy[i] = (char)(number.data[i] == ',' ? '.' : number.data[i]);
    copy[number.length] = '\0';
    const double converted = strtod(copy, NULL);
    if (isfinite(converted))
        *value = converted;
    return isfinite(converted);
}

static bool take_real(struct slice *text, bool allows_comma, double *value)
{
    static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                          1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    struct slice rest = *text;
    struct decimal decimal = {0};
    const bool is_negative = take_sign(&rest);
    take_digits(&rest, &decimal, false);
    const bool has_comma =
        allows_comma && decimal.digit_count && rest.length > 1 && rest.data[0] == ',' && is_digit(rest.data[1]);
    if (has_comma || slice_starts(rest, ".")) {
        rest = slice_from(rest, 1);
        take_digits(&rest, &decimal, true);
    }
    if (decimal.digit_count == 0)
        return false;
    take_exponent(&rest, &decimal);

    /* One operation on two exact doubles is correctly rounded. */
    const uint64_t power = (uint64_t)llabs(decimal.exponent);
    if (!decimal.is_inexact && decimal.digits <= EXACT_INTEGER_LIMIT && power < COUNT_OF(exact_powers)) {
        const double digits = (double)(int64_t)decimal.digits;
        const double size = decimal.exponent < 0 ? digits / exact_powers[power] : digits * exact_powers[power];
        *value = is_negative ? -size : size;
    } else if (!convert_slowly(slice_head(*text, text->length - rest.length), value)) {
        return false;
    }
    *text = rest;
    return true;
}

bool number_take_double(struct slice *text, double *value)
{
    return take_real(text, false, value);
}

bool number_take_decimal(struct slice *text, double *value)
{
    return take_real(text, true, value);
}

bool number_take_suffix(struct slice *text, char separator, uint64_t *value)
{
    struct slice rest = *text;
    const struct slice digits = slice_take_last_field(&rest, separator);
    uint64_t number;
    if (digits.length == text->length || !number_parse_u64(digits, &number))
        return false;
    *text = rest;
    *value = number;
    return true;
}

bool number_parse_u64(struct slice text, uint64_t *value)
{
    return number_take_u64(&text, value) && text.length == 0;
}

bool number_parse_i64(struct slice text, int64_t *value)
{
    return number_take_i64(&text, value) && text.length == 0;
}

bool number_parse_hex(struct slice text, uint64_t *value)
{
    return number_take_hex(&text, value) && text.length == 0;
}

bool number_parse_double(struct slice text, double *value)
{
    return number_take_double(&text, value) && text.length == 0;
}

bool number_parse_decimal(struct slice text, double *value)
{
    return number_take_decimal(&text, value) && text.length == 0;
}
