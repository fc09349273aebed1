/* The shortest text of a number. Exports are little else, and printf takes microseconds, so it gets only rare cases. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/number.h"

enum { FEWEST_DIGITS = DBL_DIG, MOST_DIGITS = DBL_DECIMAL_DIG, SMALLEST_PLAIN_POWER = -4 };

static size_t format_integer(int64_t value, char out[NUMBER_TEXT_SIZE])
{
    char digits[NUMBER_TEXT_SIZE];
    size_t start = sizeof digits;
    uint64_t size = (uint64_t)llabs(value);
    do {
        digits[--start] = (char)('0' + size % 10);
        size /= 10;
    } while (size);
    if (value < 0)
        digits[--start] = '-';
    const size_t length = sizeof digits - start;
    memcpy(out, digits + start, length);
    out[length] = '\0';
    return length;
}

#ifdef __SIZEOF_INT128__

/* A double is mantissa * 2^exponent, so times 10^n it is mantissa * 5^n, shifted. For moderate sizes that fits in 128
 * bits, which gives the rounded digits exactly, and exactly how far they lie from the double. */

struct decimal {
    uint64_t digits;
    int places; /* after the point */
};

/* Rounds to `places`. False if that would read back as another double. */
static bool round_to(uint64_t mantissa, int exponent, int places, uint64_t *digits)
{
    __uint128_t fives = 1;
    for (int i = 0; i < places; i++)
        fives *= 5;
    const int shift = -exponent - places;
    const __uint128_t scaled = fives * mantissa, half = (__uint128_t)1 << (shift - 1);
    const __uint128_t rounded = (scaled + half - 1 + (scaled >> shift & 1)) >> shift, back = rounded << shift;
    *digits = (uint64_t)rounded;
    /* In these units the neighbouring doubles are `fives` away. */
    return 2 * (back > scaled ? back - scaled : scaled - back) < fives;
}

static bool shortest(double size, struct decimal *decimal)
{
    int exponent = 0;
    const double fraction = frexp(size, &exponent);
    const uint64_t mantissa = (uint64_t)ldexp(fraction, DBL_MANT_DIG);
    const int power = (int)floor(log10(size));
    /* Below a power of two the doubles lie closer. */
    for (int count = FEWEST_DIGITS; count <= MOST_DIGITS && fraction != 0.5; count++) {
        decimal->places = count - 1 - power;
        if (round_to(mantissa, exponent - DBL_MANT_DIG, decimal->places, &decimal->digits))
            return true;
    }
    return false;
}

/* As "%g" lays it out. */
static size_t lay_out(struct decimal decimal, char *out)
{
    char reversed[NUMBER_TEXT_SIZE];
    int count = 0;
    for (; decimal.digits % 10 == 0 && decimal.places > 0; decimal.places--)
        decimal.digits /= 10;
    for (; decimal.digits; decimal.digits /= 10)
        reversed[count++] = (char)('0' + decimal.digits % 10);
    const int power = count - 1 - decimal.places;
    const int places = power < SMALLEST_PLAIN_POWER ? count - 1 : decimal.places;
    while (count <= places)
        reversed[count++] = '0';
    size_t length = 0;
    while (count--) {
        out[length++] = reversed[count];
        if (count == places && count > 0)
            out[length++] = '.';
    }
    if (power < SMALLEST_PLAIN_POWER) {
        const char suffix[] = {'e', '-', (char)('0' - power / 10), (char)('0' - power % 10)};
        memcpy(out + length, suffix, sizeof suffix);
        length += sizeof suffix;
    }
    out[length] = '\0';
    return length;
}

#endif

size_t number_format(double value, char out[NUMBER_TEXT_SIZE])
{
    const double size = fabs(value);
    if (size < 1e18 && value == (double)(int64_t)value)
        return format_integer((int64_t)value, out);
#ifdef __SIZEOF_INT128__
    struct decimal decimal;
    if (size > 1e-12 && size < 1e12 && shortest(size, &decimal)) {
        const size_t sign = value < 0;
        out[0] = '-';
        return sign + lay_out(decimal, out + sign);
    }
#endif
    for (int digits = FEWEST_DIGITS;; digits++) {
        const int length = snprintf(out, NUMBER_TEXT_SIZE, "%.*g", digits, value);
        if (digits == MOST_DIGITS || strtod(out, NULL) == value)
            return (size_t)length;
    }
}
