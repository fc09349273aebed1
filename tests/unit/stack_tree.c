/* Stacks of raw addresses, and the numbers that are read a word at a time. */
#include "tests/unit/suite.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/formats/shared/address_list.h"
#include "core/formats/shared/word_numbers.h"

enum { PADDED = 128 };

static void numbers_of_every_length_end_at_any_other_byte(void **state)
{
    (void)state;
    for (unsigned length = 0; length <= 8; length++) {
        for (int byte = 0; byte <= UINT8_MAX; byte++) {
            char decimal[PADDED] = "9081726354", hex[PADDED] = "f9a0e1b8c7";
            uint32_t value = 0, wanted = 0;
            decimal[length] = hex[length] = (char)byte;
            if (is_digit((char)byte))
                continue;
            for (unsigned i = 0; i < length; i++)
                wanted = wanted * 10 + (uint32_t)(decimal[i] - '0');
            assert_int_equal(word_decimal(decimal, &value), length);
            assert_int_equal(value, wanted);
            if (byte >= 'a' && byte <= 'f')
                continue;
            assert_int_equal(word_hex(hex, &value), length);
            assert_int_equal(value, UINT64_C(0xf9a0e1b8) >> (32 - 4 * length));
        }
    }
}

static void padded_numbers_have_only_spaces_and_only_in_front(void **state)
{
    (void)state;
    assert_true(word_is_padded_decimal(word_at("       0")) && word_is_padded_decimal(word_at("12345678")));
    assert_int_equal(word_decimal_value(word_at("   90817")), 90817);
    static const char *const others[] = {"        ", "   12 34", "   1234 ", "   -1234", "  \n 1234", "   12:34"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(word_is_padded_decimal(word_at(others[i])));
}

static void addresses_of_every_length_and_form(void **state)
{
    (void)state;
    for (int shift = 0; shift < 64; shift += 4) {
        const uint64_t address = UINT64_C(0xfedcba9876543210) >> shift;
        char text[PADDED] = {0};
        snprintf(text, sizeof text, " 0x%" PRIx64 "\t%" PRIX64 " 0x%" PRIx64 " 0x1g", address, address, address);
        struct slice line = slice_of(text);
        frame_vector addresses = {0};
        assert_true(address_list_take(&line, &addresses));
        assert_true(slice_is(line, "0x1g"));
        assert_int_equal(addresses.count, 3);
        for (size_t i = 0; i < addresses.count; i++)
            assert_int_equal(addresses.items[i], address);
        vector_free(&addresses);
    }
}

static void stacks_share_their_callers(void **state)
{
    (void)state;
    static const uint64_t deep[] = {3, 2, 1}, sibling[] = {4, 2, 1}, truncated[] = {3, 2};
    struct stack_tree tree = {0};
    const uint32_t first = stack_tree_add(&tree, deep, 3), second = stack_tree_add(&tree, sibling, 3);
    assert_int_equal(stack_tree_add(&tree, deep, 3), first);
    assert_int_equal(stack_tree_add(&tree, deep + 1, 2), tree.parents.items[second]);
    assert_int_equal(stack_tree_add(&tree, NULL, 0), EMPTY_STACK);
    assert_int_equal(tree.parents.count, 5);
    assert_int_not_equal(stack_tree_add(&tree, truncated, 2), first);
    assert_int_equal(tree.parents.count, 7);
    stack_tree_free(&tree);
}

static void a_child_is_found_again(void **state)
{
    (void)state;
    struct stack_tree tree = {0};
    const uint32_t root = stack_tree_child(&tree, EMPTY_STACK, 0), leaf = stack_tree_child(&tree, root, 0);
    assert_int_equal(stack_tree_child(&tree, EMPTY_STACK, 0), root);
    assert_int_equal(stack_tree_child(&tree, root, 0), leaf);
    assert_int_equal(tree.parents.items[leaf], root);
    assert_int_equal(stack_tree_count(&tree), 3);
    stack_tree_free(&tree);
}

SUITE(stack_tree, cmocka_unit_test(numbers_of_every_length_end_at_any_other_byte),
      cmocka_unit_test(padded_numbers_have_only_spaces_and_only_in_front),
      cmocka_unit_test(addresses_of_every_length_and_form), cmocka_unit_test(stacks_share_their_callers),
      cmocka_unit_test(a_child_is_found_again));
