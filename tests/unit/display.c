/* Figures and names as people read them. */
#include <locale.h>

#include "tests/unit/suite.h"
#include "views/display/figure.h"
#include "views/display/fit.h"
#include "views/display/short_name.h"
#include "views/state/state.h"

static void expect(struct text *got, const char *wanted)
{
    assert_string_equal(text_string(got), wanted);
    text_free(got);
}

static void amounts_have_three_digits(void **state)
{
    static const struct {
        double value;
        enum unit unit;
        const char *text;
    } cases[] = {
        {0, UNIT_SECONDS, "0"},           {0.412, UNIT_SECONDS, "412 ms"},    {0.048, UNIT_SECONDS, "48.0 ms"},
        {0.9996, UNIT_SECONDS, "1.00 s"}, {8.21e-6, UNIT_SECONDS, "8.21 µs"}, {-1.82, UNIT_SECONDS, "-1.82 s"},
        {9.996, UNIT_SECONDS, "10.0 s"},  {4321.2, UNIT_SECONDS, "4321 s"},   {360000, UNIT_SECONDS, "100 h"},
        {999, UNIT_BYTES, "999 B"},       {1000, UNIT_BYTES, "0.98 KiB"},     {5e6, UNIT_BYTES, "4.77 MiB"},
        {96000, UNIT_COUNT, "96000"},     {100000, UNIT_COUNT, "100k"},       {999600, UNIT_COUNT, "1.00M"},
        {1689365, UNIT_COUNT, "1.69M"},   {2.5, UNIT_COUNT, "2.50"},          {1e300, UNIT_COUNT, "1.0e+282E"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text text = {0};
        figure_amount(&text, cases[i].value, cases[i].unit);
        expect(&text, cases[i].text);
    }
}

static void cells_carry_their_marks(void **state)
{
    (void)state;
    struct text text = {0};
    figure_cell(&text, CELL_AMOUNT, (struct cell){0});
    expect(&text, "");
    figure_cell(&text, CELL_PERCENT, (struct cell){.is_known = true, .number = 0.04});
    expect(&text, "<0.1");
    figure_cell(&text, CELL_PERCENT_CHANGE, (struct cell){.is_known = true, .number = 0.04});
    figure_cell(&text, CELL_PERCENT_CHANGE, (struct cell){.is_known = true, .number = -0.04});
    expect(&text, "+0.0-0.0");
    figure_cell(&text, CELL_CHANGE, (struct cell){.is_known = true, .is_estimate = true, .number = 3});
    expect(&text, "~+3");
    figure_grouped(&text, 1000328);
    expect(&text, "1,000,328");
}

static void short_names_drop_what_people_skip(void **state)
{
    static const char *const cases[][2] = {
        {"std::vector<int, std::allocator<int> >::push_back(int const&)", "std::vector<…>::push_back"},
        {"unsigned long* ns::make<a<b> >(int) const", "ns::make<…>"},
        {"std::__cxx11::basic_string<char>::size() const", "std::basic_string<…>::size"},
        {"name[abi:cxx11](int)", "name"},
        {"bool operator< <int>(A<int>, A<int>)", "operator< <…>"},
        {"A::operator<<(std::ostream&)", "A::operator<<"},
        {"bool n::operator!=<int*, V<int> >(I<int*> const&, I<int*> const&)", "n::operator!=<…>"},
        {"D<int> operator-<int>(A<int>)", "operator-<…>"},
        {"auto operator<=><int>(A<int>)", "operator<=><…>"},
        {"A::operator<<=(int)", "A::operator<<="},
        {"A::operator->()", "A::operator->"},
        {"operator new[](unsigned long)", "operator new[]"},
        {"A::operator unsigned int() const", "A::operator unsigned int"},
        {"main::{lambda(int)#2}::operator()(int) const", "main::{lambda(int)#2}::operator()"},
        {"f(int)::Local::g(void (*)(int))", "f::Local::g"},
        {"void (anonymous namespace)::f<(1>2)>(int) [clone .isra.0]", "(anonymous namespace)::f<…> [clone .isra.0]"},
        {"non-virtual thunk to A::f()", "non-virtual thunk to A::f"},
        {"[SAMPLE] int f(int)", "[SAMPLE] f"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text text = {0};
        short_name(slice_of(cases[i][0]), &text);
        expect(&text, cases[i][1]);
    }
}

static void other_languages_keep_their_names(void **state)
{
    static const char *const names[] = {
        "net/http.(*conn).serve",
        "<module>",
        "<built-in method time.sleep>",
        "<T as core::fmt::Debug>::fmt",
        "(garbage collector)",
        "f (a.py:3)",
        ".TAU application",
        "cut<int, short",
        "[no detail]",
        "a > b)",
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct text text = {0};
        short_name(slice_of(names[i]), &text);
        expect(&text, names[i]);
    }
}

static void text_is_cut_by_cells(void **state)
{
    (void)state;
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        skip();
    const struct display utf8 = {0}, ascii = {.ascii = true};
    const struct slice name = SLICE("std::__detail::_Hashtable<…>::_M_find_before_node");
    struct text text = {0};
    assert_int_equal(fit_name(name, utf8, 36, &text), 35);
    expect(&text, "…_Hashtable<…>::_M_find_before_node");
    assert_int_equal(fit_name(name, utf8, 12, &text), 12);
    expect(&text, "…_M_fi…_node");
    assert_int_equal(fit_text(SLICE("漢字漢字"), utf8, 6, &text), 5);
    expect(&text, "漢字…");
    fit_path(SLICE("/usr/lib/libc.so"), ascii, 10, &text);
    expect(&text, "../libc.so");
    fit_text(SLICE("é · \x1b\xff"), ascii, ANY_WIDTH, &text);
    expect(&text, "\\u00e9 - \\x1b\\xff");
    for (size_t width = 0; width < 60; width++) {
        assert_true(fit_name(name, ascii, width, &text) == text.length && text.length <= width);
        text_free(&text);
    }
    (void)setlocale(LC_CTYPE, "C");
}

static void words_are_quoted_for_a_shell(void **state)
{
    (void)state;
    struct text text = {0};
    state_append_word(&text, "--top", "3");
    state_append_word(&text, "--zoom", "a;it's");
    state_append_word(&text, NULL, "a\nb");
    expect(&text, " --top=3 --zoom='a;it'\\''s' $'a\\012b'");
}

SUITE(display, cmocka_unit_test(amounts_have_three_digits), cmocka_unit_test(cells_carry_their_marks),
      cmocka_unit_test(short_names_drop_what_people_skip), cmocka_unit_test(other_languages_keep_their_names),
      cmocka_unit_test(text_is_cut_by_cells), cmocka_unit_test(words_are_quoted_for_a_shell));
