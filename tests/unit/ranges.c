/* Ranges of addresses, and the table of mappings that is built on them. */
#include "core/symbols/mappings.h"
#include "tests/unit/suite.h"

static void the_innermost_range_wins(void **state)
{
    (void)state;
    struct ranges ranges = {0};
    assert_int_equal(ranges_find(&ranges, 5), NO_ID);
    assert_true(ranges_add(&ranges, 200, 300, 0) && ranges_add(&ranges, 10, 100, 1) && ranges_add(&ranges, 10, 50, 2) &&
                ranges_add(&ranges, 20, 30, 3) && ranges_add(&ranges, 60, 60, 4) && ranges_index(&ranges));
    static const struct {
        uint64_t address;
        uint32_t id;
    } WANTED[] = {{9, NO_ID}, {10, 2}, {29, 3}, {30, 2}, {50, 1}, {60, 1}, {100, NO_ID}, {299, 0}, {UINT64_MAX, NO_ID}};
    for (size_t i = 0; i < COUNT_OF(WANTED); i++)
        assert_int_equal(ranges_find(&ranges, WANTED[i].address), WANTED[i].id);
    ranges_free(&ranges);
}

static void a_maps_line_is_parsed_and_found(void **state)
{
    (void)state;
    struct mapping mapping;
    assert_false(mapping_parse(SLICE("2000-1000 r-xp 0 08:01 7 /a"), &mapping));
    assert_false(mapping_parse(SLICE("1000-2000 unhooked 3 / 4"), &mapping));
    assert_true(mapping_parse(SLICE("1000-2000 r-xp 00003000 08:01 77    /opt/my shop"), &mapping));

    struct mappings mappings = {0};
    assert_true(mappings_add(&mappings, &mapping) && mappings_index(&mappings));
    const struct mapping *found = mappings_find(&mappings, 0x1fff);
    assert_non_null(found);
    assert_string_equal(found->path.data, "/opt/my shop");
    assert_int_equal(found->offset, 0x3000);
    assert_int_equal(found->inode, 77);
    assert_null(mappings_find(&mappings, 0x2000));
    mappings_free(&mappings);
}

SUITE(ranges, cmocka_unit_test(the_innermost_range_wins), cmocka_unit_test(a_maps_line_is_parsed_and_found));
