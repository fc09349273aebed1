/* What the browser reads that is not a profile: keys, themes and settings. */
#include "tests/unit/suite.h"
#include "tui/commands/commands.h"
#include "tui/theme/settings.h"

static void keys_have_their_lengths(void **state)
{
    (void)state;
    static const struct {
        const char *bytes;
        size_t length;
        key_code key;
    } cases[] = {
        {"jk", 1, 'j'},
        {"\n", 1, PRESS_ENTER},
        {"é", 2, 0xe9},
        {"\xc3", 0, PRESS_NOTHING},
        {"\xc3j", 1, PRESS_NOTHING},
        {"\033", 0, PRESS_NOTHING},
        {"\033j", 1, PRESS_ESCAPE},
        {"\033]", 1, PRESS_ESCAPE},
        {"\033\033[A", 1, PRESS_ESCAPE},
        {"\033[Aj", 3, PRESS_UP},
        {"\033OB", 3, PRESS_DOWN},
        {"\033[1;5C", 6, PRESS_RIGHT},
        {"\033[6~", 4, PRESS_PAGE_DOWN},
        {"\033[6", 0, PRESS_NOTHING},
        {"\033[200~", 6, PRESS_NOTHING},
        {"\033[1\003", 3, PRESS_NOTHING},
        {"\033[Mqqqj", 6, PRESS_NOTHING},
        {"\033]11;q\033\\j", 8, PRESS_NOTHING},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        key_code key;
        assert_int_equal(key_decode(slice_of(cases[i].bytes), &key), cases[i].length);
        assert_int_equal(key, cases[i].key);
    }
}

static void each_key_has_one_meaning_and_its_help(void **state)
{
    (void)state;
    for (const struct key_command *command = commands; command < commands + command_count; command++) {
        assert_true(command->run && strlen(command->label) && slice_ends(slice_of(command->help), "."));
        for (size_t slot = 0; slot < COUNT_OF(command->keys) && command->keys[slot]; slot++) {
            assert_ptr_equal(command_for_key(command->keys[slot]), command);
            assert_null(command_view_for_key(command->keys[slot]));
        }
    }
    for (size_t order = 0; order < view_count(); order++) {
        for (const char *hint = view_at(order)->hints; *hint; hint++) {
            const struct key_command *command = command_for_key((key_code)*hint);
            assert_true(*hint == PRESS_ENTER || command_view_for_key((key_code)*hint) ||
                        (command && command->hint.keys));
        }
    }
}

static void a_theme_builds_on_its_base(void **state)
{
    (void)state;
    struct diag diag = {0};
    struct theme theme;
    assert_true(theme_parse(SLICE("{\"styles\": {\"bar\": {\"foreground\": 196, \"background\": [17, \"white\"]}},"
                                  " \"base\": \"light\"}"),
                            "mine", &theme, &diag));
    assert_int_equal(theme.looks[STYLE_BAR].foreground.rich, 196);
    assert_int_equal(theme.looks[STYLE_BAR].foreground.basic, 1);
    assert_int_equal(theme.looks[STYLE_BAR].background.basic, 7);
    assert_int_equal(theme.looks[STYLE_TAB].foreground.rich, 25);
    assert_int_equal(theme.looks[STYLE_CURSOR].attributes, ATTRIBUTE_REVERSE);
    diag_free(&diag);
}

static void a_broken_theme_names_its_line(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t line;
    } cases[] = {
        {"", 1},
        {"[]", 1},
        {"{\n\n\"styles\" {}}", 3},
        {"{}\nmore", 2},
        {"{\"description\": \"a: \\\"b\\\": c\",\n\"colours\": 1}", 2},
        {"{\"styles\": {\"bar\": {},\n\"tab\": {\n\"foreground\": 256}}}", 3},
        {"{\"styles\": {\"bar\": {\n\"attributes\": [\"blink\"]}}}", 2},
        {"{\n\"fills\": [[1, 2, 3, 4, 5]]}", 2},
        {"{\n\"base\": \"absent\"}", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct diag diag = {0};
        struct theme theme = {.hue_count = 3};
        assert_false(theme_parse(slice_of(cases[i].text), "mine", &theme, &diag));
        assert_int_equal(diag.error_line, cases[i].line);
        assert_int_equal(theme.hue_count, 3);
        diag_free(&diag);
    }
}

static void settings_are_taken_whole_or_not_at_all(void **state)
{
    (void)state;
    struct diag diag = {0};
    struct settings settings;
    assert_true(
        settings_parse(SLICE("\xef\xbb\xbf{\"theme\": \"light\", \"pane\": false}\r\n"), "s", &settings, &diag));
    assert_false(settings_parse(SLICE("{\"theme\": \"dark\",\n\"ascii\": 1}"), "s", &settings, &diag));
    assert_int_equal(diag.error_line, 2);
    assert_string_equal(settings.theme, "light");
    assert_true(settings.no_pane);
    assert_false(settings.ascii);
    diag_free(&diag);
}

SUITE(browser_input, cmocka_unit_test(keys_have_their_lengths), cmocka_unit_test(each_key_has_one_meaning_and_its_help),
      cmocka_unit_test(a_theme_builds_on_its_base), cmocka_unit_test(a_broken_theme_names_its_line),
      cmocka_unit_test(settings_are_taken_whole_or_not_at_all));
