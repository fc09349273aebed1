/* Both ways to a CRC-32 give the same. */
#include "core/base/checksum.h"

#include "tests/unit/suite.h"

static void the_published_check_value(void **state)
{
    (void)state;
    assert_int_equal(checksum_add(0, SLICE("123456789")), 0xcbf43926);
    assert_int_equal(checksum_add_portably(0, SLICE("123456789")), 0xcbf43926);
    assert_int_equal(checksum_add(7, (struct slice){0}), 7);
}

static void every_length_and_alignment(void **state)
{
    (void)state;
    char bytes[600];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(i * i * 31 + i / 7);
    for (size_t start = 0; start < 17; start++) {
        const uint32_t before = checksum_add(0, (struct slice){bytes, start});
        for (size_t end = start; end <= sizeof bytes; end++)
            assert_int_equal(checksum_add(before, slice_between(bytes + start, bytes + end)),
                             checksum_add_portably(0, (struct slice){bytes, end}));
    }
}

SUITE(checksum, cmocka_unit_test(the_published_check_value), cmocka_unit_test(every_length_and_alignment));
