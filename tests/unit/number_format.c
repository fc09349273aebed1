/* The quick formatting of fractions, against the C library's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/number.h"
#include "tests/unit/suite.h"

static void expect_same(double value)
{
    char quick[NUMBER_TEXT_SIZE], plain[NUMBER_TEXT_SIZE];
    const size_t length = number_format(value, quick);
    assert_int_equal(length, strlen(quick));
    const bool is_whole = fabs(value) < 1e18 && value == floor(value);
    for (int digits = is_whole ? 18 : 15; snprintf(plain, sizeof plain, "%.*g", digits, value + 0.0) > 0; digits++)
        if (strtod(plain, NULL) == value)
            break;
    assert_string_equal(quick, plain);
}

static void agrees_on_every_size(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 30000; i++) {
        seed = seed * UINT64_C(6364136223846793005) + 1;
        expect_same(ldexp((double)(seed >> 11), i % 100 - 100));
        expect_same(-(double)(seed >> 44) / pow(10, i % 18));
    }
}

static void agrees_around_powers(void **state)
{
    (void)state;
    for (int power = -45; power <= 45; power++) {
        const double edges[] = {pow(10, power), ldexp(1, power)};
        for (size_t i = 0; i < 2; i++) {
            double value = edges[i];
            for (int step = 0; step < 40; step++)
                value = nextafter(value, 0);
            for (int step = 0; step < 80; step++)
                expect_same(value = nextafter(value, INFINITY));
        }
    }
}

SUITE(number_format, cmocka_unit_test(agrees_on_every_size), cmocka_unit_test(agrees_around_powers));
