/* The containers, numbers and text of core/base. */
#include <stdio.h>
#include <stdlib.h>

#include "core/base/demangle.h"
#include "core/base/diag.h"
#include "core/base/number.h"
#include "core/base/remap.h"
#include "core/base/sort.h"
#include "core/base/string_table.h"
#include "core/base/utf8.h"
#include "tests/unit/suite.h"

static uint64_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state >> 11;
}

static void strings_keep_their_ids_as_the_table_grows(void **state)
{
    (void)state;
    struct strings strings = {0};
    char text[32];
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 5000; i++) {
            snprintf(text, sizeof text, "%0*u", (int)(i % 30), i);
            assert_int_equal(strings_intern(&strings, slice_of(text)), i);
            assert_string_equal(strings_get(&strings, i).data, text);
        }
        strings_drop_index(&strings);
    }
    assert_int_equal(strings_intern(&strings, SLICE("new")), 5000);
    assert_int_equal(strings_find(&strings, SLICE("absent")), NO_ID);
    strings_free(&strings);
}

static void id_map_holds_any_key(void **state)
{
    (void)state;
    struct id_map map = {0};
    for (uint32_t i = 0; i < 3000; i++)
        assert_int_equal(id_map_intern(&map, 0 - ((uint64_t)i << 32), i), i);
    assert_int_equal(id_map_intern(&map, 0, 77), 0);
    assert_true(id_map_put(&map, 0, 77));
    assert_int_equal(id_map_get(&map, 0), 77);
    id_map_clear(&map);
    assert_int_equal(id_map_get(&map, 0), NO_ID);
    id_map_free(&map);
}

static void sorting_by_key_is_stable(void **state)
{
    (void)state;
    enum { MOST = 3000 };
    static uint32_t ids[MOST];
    static uint64_t keys[MOST];
    static double values[MOST];
    uint64_t random = 1;
    for (size_t count = 1; count <= MOST; count = 3 * count + 1) {
        for (uint32_t i = 0; i < count; i++) {
            ids[i] = i;
            values[i] = ((double)(next_random(&random) % 200) - 100) / 7;
            /* Runs, short and long, that differ only in their last bits. */
            values[i] = i % 3 ? values[i] : 1000;
            values[i] *= 1 + (double)(next_random(&random) % 4) * 0x1p-50;
            keys[i] = sort_key_of_double(values[i]);
        }
        assert_true(sort_ids_by_key(ids, count, keys));
        for (size_t i = 1; i < count; i++)
            assert_true(values[ids[i - 1]] < values[ids[i]] ||
                        (values[ids[i - 1]] == values[ids[i]] && ids[i - 1] < ids[i]));
    }
    assert_int_equal(sort_key_of_double(-0.0), sort_key_of_double(0.0));
}

static void doubles_read_as_strtod_reads_them(void **state)
{
    (void)state;
    uint64_t random = 2;
    char text[80];
    for (int i = 0; i < 20000; i++) {
        const unsigned long long whole = next_random(&random) >> (i % 53),
                                 fraction = next_random(&random) >> (i % 47 + 6);
        snprintf(text, sizeof text, "%s%llu.%llue%d", i % 2 ? "-" : "", whole, fraction, i % 61 - 30);
        double value, again;
        assert_true(number_parse_double(slice_of(text), &value));
        assert_true(value == strtod(text, NULL));
        number_format(value, text);
        assert_true(number_parse_double(slice_of(text), &again) && again == value);
    }
}

static void numbers_refuse_what_does_not_fit(void **state)
{
    (void)state;
    uint64_t whole;
    int64_t with_sign;
    double real;
    assert_true(number_parse_u64(SLICE("18446744073709551615"), &whole) && whole == UINT64_MAX);
    assert_false(number_parse_u64(SLICE("18446744073709551616"), &whole));
    assert_true(number_parse_i64(SLICE("-9223372036854775808"), &with_sign) && with_sign == INT64_MIN);
    assert_false(number_parse_i64(SLICE("9223372036854775808"), &with_sign));
    assert_true(number_parse_hex(SLICE("0xFFffFFffFFffFFff"), &whole) && whole == UINT64_MAX);
    assert_false(number_parse_hex(SLICE("10000000000000000"), &whole));
    assert_false(number_parse_double(SLICE("1e999"), &real));
    assert_false(number_parse_double(SLICE("nan"), &real));
    assert_false(number_parse_double(SLICE("0,5"), &real));
    assert_true(number_parse_decimal(SLICE("0,5"), &real) && real == 0.5);
}

static void natural_order_reads_digits_as_numbers(void **state)
{
    (void)state;
    static const char *const ordered[] = {"", "0.0.2", "0.0.10", "02", "2", "10", "a", "a1", "b"};
    for (size_t i = 0; i < COUNT_OF(ordered); i++) {
        for (size_t j = 0; j < COUNT_OF(ordered); j++) {
            const int order = slice_compare_natural(slice_of(ordered[i]), slice_of(ordered[j]));
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
    }
}

static void printable_text_has_no_controls(void **state)
{
    (void)state;
    struct text out = {0};
    utf8_append_printable(&out, SLICE("a\x1b[2J\xc2\x9b\xe2\x80\xae \xe9 \xe6\x97\xa5"));
    assert_string_equal(text_string(&out), "a\\x1b[2J\\u009b\\u202e \xc3\xa9 \xe6\x97\xa5");
    assert_false(utf8_is_valid(SLICE("\xc0\x80")));
    assert_false(utf8_is_valid(SLICE("\xed\xa0\x80")));
    text_free(&out);
}

static void repeated_warnings_are_counted(void **state)
{
    (void)state;
    struct diag diag = {0};
    for (int line = 3; line < 8; line++)
        diag_warn(&diag, (struct where){"a.txt", (uint64_t)line}, "odd line %d", line);
    struct text out = {0};
    assert_int_equal(diag.warnings.count, 1);
    diag_describe_warning(&diag.warnings.items[0], &out);
    assert_string_equal(text_string(&out), "a.txt:3: odd line 3 (and 4 more like it)");
    diag_fail(&diag, NOWHERE, "first");
    diag_usage(&diag, "second");
    assert_string_equal(diag.error, "first");
    text_free(&out);
    diag_free(&diag);
}

static void remapping_takes_whole_folders(void **state)
{
    (void)state;
    static const char *const rules[] = {"/build/a=/src/", "=rel"};
    const struct remaps remaps = {rules, COUNT_OF(rules)};
    struct text out = {0};
    assert_false(remap_path(remaps, SLICE("/build/ab/x.c"), &out));
    assert_true(remap_path(remaps, SLICE("/build/a/x.c"), &out));
    assert_true(remap_path(remaps, SLICE("y.c"), &out));
    assert_string_equal(text_string(&out), "/src/x.crel/y.c");
    text_free(&out);
}

static void only_mangled_names_change(void **state)
{
    (void)state;
    struct text out = {0};
    struct diag diag = {0};
    assert_false(demangle(SLICE("f"), &out, &diag));
    assert_false(demangle(SLICE("_Run"), &out, &diag));
#if defined HAVE_LIBIBERTY || defined HAVE_GCC_DEMANGLER || defined HAVE_CXA_DEMANGLE
    assert_true(demangle(SLICE("_ZN4shop5priceEi@plt"), &out, &diag));
    assert_string_equal(text_string(&out), "shop::price(int)@plt");
#endif
#ifdef HAVE_LIBIBERTY
    text_truncate(&out, 0);
    assert_true(demangle(SLICE("_ZN4shop5price17h0123456789abcdefE"), &out, &diag));
    assert_string_equal(text_string(&out), "shop::price");
#endif
    text_free(&out);
}

SUITE(base, cmocka_unit_test(strings_keep_their_ids_as_the_table_grows), cmocka_unit_test(id_map_holds_any_key),
      cmocka_unit_test(sorting_by_key_is_stable), cmocka_unit_test(doubles_read_as_strtod_reads_them),
      cmocka_unit_test(numbers_refuse_what_does_not_fit), cmocka_unit_test(natural_order_reads_digits_as_numbers),
      cmocka_unit_test(printable_text_has_no_controls), cmocka_unit_test(repeated_warnings_are_counted),
      cmocka_unit_test(remapping_takes_whole_folders), cmocka_unit_test(only_mangled_names_change));
