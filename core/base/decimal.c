/* A double is mantissa * 2^exponent, so times 10^n it is mantissa * 5^n, shifted. For moderate sizes that fits in 128
 * bits, which gives the rounded digits exactly, and exactly how far they lie from the double. */
#include "core/base/decimal.h"

#include <float.h>
#include <math.h>

#ifdef __SIZEOF_INT128__

enum { FEWEST_DIGITS = DBL_DIG, MOST_DIGITS = DBL_DECIMAL_DIG, SMALLEST_PLAIN_POWER = -4 };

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

size_t decimal_format(double value, char out[NUMBER_TEXT_SIZE])
{
    const double size = fabs(value);
    struct decimal decimal;
    if (!(size > 1e-12 && size < 1e12) || size == floor(size) || !shortest(size, &decimal))
        return number_format(value, out);
    const size_t sign = value < 0;
    out[0] = '-';
    return sign + lay_out(decimal, out + sign);
}

#else

size_t decimal_format(double value, char out[NUMBER_TEXT_SIZE])
{
    return number_format(value, out);
}

#endif
