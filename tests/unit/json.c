/* The JSON pull parser. */
#include "core/input/json.h"

#include <stdio.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "tests/unit/suite.h"

struct fixture {
    struct diag diag;
    struct text padded;
    struct stream stream;
    struct json json;
};

static struct json *begin(struct fixture *fixture, struct slice document)
{
    *fixture = (struct fixture){0};
    text_append(&fixture->padded, document);
    for (int i = 0; i < STREAM_PADDING; i++)
        text_append_byte(&fixture->padded, '"');
    fixture->stream = stream_over(slice_head(text_slice(&fixture->padded), document.length), "x.json", &fixture->diag);
    json_begin(&fixture->json, &fixture->stream);
    return &fixture->json;
}

static void end(struct fixture *fixture)
{
    json_end(&fixture->json);
    text_free(&fixture->padded);
    diag_free(&fixture->diag);
}

/* Takes every value by its type. */
static void walk(struct json *json)
{
    bool is_object[16] = {false}, boolean;
    struct slice text;
    double number;
    do {
        const enum json_type type = json_peek(json);
        if (type == JSON_OBJECT ? json_enter_object(json) : type == JSON_ARRAY && json_enter_array(json))
            is_object[json->depth] = type == JSON_OBJECT;
        else if (type == JSON_STRING)
            json_string(json, &text);
        else if (type == JSON_NUMBER)
            json_double(json, &number);
        else
            json_boolean(json, &boolean);
        while (json_ok(json) && json->depth)
            if (is_object[json->depth] ? json_next_member(json, &text) : json_next_item(json))
                break;
    } while (json_ok(json) && json->depth);
}

static void integers_are_exact(void **state)
{
    (void)state;
    struct fixture fixture;
    struct json *json = begin(&fixture, SLICE("[18446744073709551615, 1e3, 5.0, 18446744073709551616, -1, 0.5, null,"
                                              "-9223372036854775808, 9223372036854775808, -2.5e-1]"));
    const uint64_t wanted[] = {UINT64_MAX, 1000, 5};
    uint64_t natural;
    int64_t integer;
    double real;
    assert_true(json_enter_array(json));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_true(json_next_item(json) && json_u64(json, &natural) && natural == wanted[i]);
    for (int i = 0; i < 4; i++)
        assert_true(json_next_item(json) && !json_u64(json, &natural));
    assert_true(json_next_item(json) && json_i64(json, &integer) && integer == INT64_MIN);
    assert_true(json_next_item(json) && !json_i64(json, &integer));
    assert_true(json_next_item(json) && json_double(json, &real) && real == -0.25);
    assert_true(!json_next_item(json) && json_ok(json));
    end(&fixture);
}

static void escapes_are_undone(void **state)
{
    (void)state;
    struct fixture fixture;
    struct json *json =
        begin(&fixture, SLICE("{\"\\u006b\" :\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u00e9\\ud83d\\ude00\\ud83d\\u0041\"}"));
    struct slice text;
    assert_true(json_enter_object(json) && json_next_member(json, &text) && slice_is(text, "k"));
    assert_true(json_string(json, &text));
    assert_true(slice_is(text, "\"\\/\b\f\n\r\t\xc3\xa9\xf0\x9f\x98\x80\xef\xbf\xbd\x41"));
    end(&fixture);
}

static void untaken_values_are_skipped(void **state)
{
    (void)state;
    struct fixture fixture;
    struct json *json =
        begin(&fixture, SLICE("[me@host]$ cat x\n{\"a\":{\"]\\\"\":[1,\n{}]},\"b\":true,\"c\":[1,\n2]}"));
    struct slice text = {0};
    assert_true(json_enter_object(json) && json_next_member(json, &text) && json_next_member(json, &text));
    assert_true(slice_is(text, "b") && !json_string(json, &text));
    assert_true(json_next_member(json, &text) && json_flat_array(json, &text) && slice_is(text, "1,\n2"));
    assert_true(!json_next_member(json, &text) && json_ok(json));
    assert_int_equal(json->line, 4);
    end(&fixture);
}

static void every_cut_is_a_cut(void **state)
{
    (void)state;
    const struct slice whole = SLICE("{\"a\" : [12, -1.5e+3, true, null, \"x\\u00e9\\\\\"], \"b\": {\"c\": [[]]}}");
    void (*const ways[])(struct json *) = {walk, json_skip};
    for (size_t length = 0; length <= whole.length; length++)
        for (size_t way = 0; way < COUNT_OF(ways); way++) {
            struct fixture fixture;
            ways[way](begin(&fixture, slice_head(whole, length)));
            assert_int_equal(fixture.json.state, length == whole.length ? JSON_SOUND : JSON_CUT);
            end(&fixture);
        }
}

static void malformed_text_is_placed(void **state)
{
    (void)state;
    const char *const documents[] = {"[\n1 2]",    "[\n1,]", "{\n\"a\" 1}", "{\n1:2}",         "[\n\"\\q\"]",
                                     "[0,\nnope]", "[\n1x]", "[\n1}",       "[\n\"\\u12g4\"]", "[\n1e999]"};
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        struct fixture fixture;
        walk(begin(&fixture, slice_of(documents[i])));
        assert_int_equal(fixture.json.state, JSON_MALFORMED);
        assert_false(json_refuse(&fixture.json, "no use"));
        assert_int_equal(fixture.diag.error_line, 2);
        assert_non_null(strstr(fixture.diag.error, "bad JSON near byte"));
        end(&fixture);
    }
}

static void nesting_is_limited(void **state)
{
    (void)state;
    struct text deep = {0};
    for (int i = 0; i <= LIMIT_NESTING; i++)
        text_append_byte(&deep, '[');
    struct fixture fixture;
    json_skip(begin(&fixture, text_slice(&deep)));
    assert_int_equal(fixture.json.state, JSON_MALFORMED);
    end(&fixture);
    text_free(&deep);
}

static void tokens_cross_refills(void **state)
{
    (void)state;
    enum { MEMBERS = 200000, LONG_STRING = 3000000 };
    FILE *file = tmpfile();
    assert_true(fprintf(file, "{\"long\":\"%*s\"", LONG_STRING, "") > 0);
    for (int i = 0; i < MEMBERS; i++)
        assert_true(fprintf(file, ",\"key\"%*s:%d", i % 3, "", i) > 0);
    assert_true(fputs("}", file) >= 0 && fseek(file, 0, SEEK_SET) == 0);
    struct diag diag = {0};
    struct stream *stream = stream_from_fd(dup(fileno(file)), "x.json", &diag);
    struct json json;
    struct slice text;
    json_begin(&json, stream);
    assert_true(json_enter_object(&json) && json_next_member(&json, &text) && json_string(&json, &text));
    assert_int_equal(text.length, LONG_STRING);
    uint64_t count = 0;
    for (uint64_t value; json_next_member(&json, &text); count++)
        assert_true(slice_is(text, "key") && json_u64(&json, &value) && value == count);
    assert_true(count == MEMBERS && json_ok(&json));
    json_end(&json);
    stream_close(stream);
    diag_free(&diag);
    assert_int_equal(fclose(file), 0);
}

static void heads_show_their_keys(void **state)
{
    (void)state;
    const struct slice head = SLICE("$ cat x\n {\"a\": \"b\", \"c\": [{\"d\" : \"\\\"e\\\":\"}], \"f\": [\"g");
    assert_true(json_head_has_key(head, 1, "a") && json_head_has_key(head, 1, "f"));
    assert_true(json_head_has_key(head, 3, "d") && json_head_has_key(head, JSON_ANY_DEPTH, "d"));
    assert_false(json_head_has_key(head, 1, "b") || json_head_has_key(head, 1, "d"));
    assert_false(json_head_has_key(head, JSON_ANY_DEPTH, "e") || json_head_has_key(head, JSON_ANY_DEPTH, "g"));
    assert_int_equal(json_head_document(SLICE("[unknown];main 3\n")).length, 0);
}

SUITE(json, cmocka_unit_test(integers_are_exact), cmocka_unit_test(escapes_are_undone),
      cmocka_unit_test(untaken_values_are_skipped), cmocka_unit_test(every_cut_is_a_cut),
      cmocka_unit_test(malformed_text_is_placed), cmocka_unit_test(nesting_is_limited),
      cmocka_unit_test(tokens_cross_refills), cmocka_unit_test(heads_show_their_keys));
