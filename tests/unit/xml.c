/* The tolerant XML scanner. */
#include "core/input/xml.h"

#include "tests/unit/suite.h"

struct scanner {
    struct text bytes;
    struct diag diag;
    struct stream stream;
    struct xml xml;
};

static struct xml *open_scanner(struct scanner *scanner, struct slice input)
{
    *scanner = (struct scanner){0};
    assert_true(text_reserve(&scanner->bytes, input.length + STREAM_PADDING));
    text_append(&scanner->bytes, input);
    scanner->stream = stream_over(text_slice(&scanner->bytes), "test.xml", &scanner->diag);
    scanner->xml.stream = &scanner->stream;
    return &scanner->xml;
}

static void close_scanner(struct scanner *scanner)
{
    assert_true(diag_ok(&scanner->diag));
    xml_free(&scanner->xml);
    text_free(&scanner->bytes);
    diag_free(&scanner->diag);
}

/* Spells the tokens: "(name" for a start, ")name" for an end, the text itself, and "cut"; each followed by '|'. */
static void assert_tokens(const char *input, const char *wanted)
{
    struct scanner scanner;
    struct xml *xml = open_scanner(&scanner, slice_of(input));
    struct text got = {0};
    while (xml_next(xml)) {
        if (xml->token != XML_TEXT)
            text_append_byte(&got, xml->token == XML_START ? '(' : ')');
        text_append(&got, xml->token == XML_TEXT ? xml->text : xml->name);
        text_append_byte(&got, '|');
    }
    text_append_string(&got, xml->is_cut ? "cut|" : "");
    assert_string_equal(text_string(&got), wanted);
    text_free(&got);
    close_scanner(&scanner);
}

static void gives_tags_and_text(void **state)
{
    (void)state;
    assert_tokens("", "");
    assert_tokens("<a x='1>2'>one<b/></a >", "(a|one|(b|)b|)a|");
    assert_tokens("<?xml version=\"1.0\"?><!DOCTYPE a><!-- <b> --><a></c>", "(a|)c|");
}

static void decodes_entities_and_cdata(void **state)
{
    (void)state;
    assert_tokens("&lt;&gt;&amp;lt;&quot;&apos;&#65;&#xe9;", "<>&lt;\"'A\xc3\xa9|");
    assert_tokens("a & b &own; &#; &", "a & b &own; &#; &|");
    assert_tokens("<a><![CDATA[<b> &amp;]]></a>", "(a|<b> &amp;|)a|");
    assert_tokens("<!DOCTYPE a [<!ENTITY x \"y\">]>&x;", "<!DOCTYPE a [|]>&x;|");
}

static void takes_a_stray_bracket_for_text(void **state)
{
    (void)state;
    assert_tokens("<a>1 < 2<b <c></a>", "(a|1 |< 2|<b |(c|)a|");
}

static void tells_of_cut_markup(void **state)
{
    (void)state;
    assert_tokens("<a>b</a", "(a|b|cut|");
    assert_tokens("<a><", "(a|cut|");
    assert_tokens("<a><![CDATA[b", "(a|cut|");
    assert_tokens("<a><!-- b", "(a|cut|");
}

static void finds_attributes(void **state)
{
    (void)state;
    struct scanner scanner;
    struct xml *xml = open_scanner(&scanner, SLICE("<t grid=\"id=2\" flag id = 'a&amp;b' bare=7 empty=\"\"/>"));
    struct slice value;
    assert_true(xml_next(xml));
    assert_true(xml_attribute(xml, "id", &value) && slice_is(value, "a&b"));
    assert_true(xml_attribute(xml, "bare", &value) && slice_is(value, "7"));
    assert_true(xml_attribute(xml, "empty", &value) && value.length == 0);
    assert_false(xml_attribute(xml, "node", &value));
    close_scanner(&scanner);
}

static void walks_elements_and_counts_lines(void **state)
{
    (void)state;
    struct scanner scanner;
    struct xml *xml = open_scanner(&scanner, SLICE("<top>\0\n<v>a<v>b</v><open>c</v>\n<s><v/></s></top>\n<v>d"));
    struct slice text;
    assert_true(xml_next(xml) && xml_is_start(xml, "top"));
    assert_true(xml_next_within(xml, "top") && xml_is_start(xml, "v"));
    assert_int_equal(xml_where(xml).line, 2);
    assert_true(xml_element_text(xml, &text) && slice_is(text, "abc"));
    assert_true(xml_next_within(xml, "top") && xml_skip_element(xml) && xml_is_end(xml, "s"));
    assert_false(xml_next_within(xml, "top"));
    assert_true(xml_next_within(xml, "top"));
    assert_int_equal(xml_where(xml).line, 4);
    assert_false(xml_element_text(xml, &text));
    close_scanner(&scanner);
}

static void takes_markup_as_written(void **state)
{
    (void)state;
    struct scanner scanner;
    struct xml *xml = open_scanner(&scanner, SLICE("<m><b>&lt;</b></m><m/><m>cut"));
    struct slice written;
    assert_true(xml_next(xml) && xml_take_raw(xml, "</m>", &written) && slice_is(written, "<b>&lt;</b>"));
    assert_true(xml_next(xml) && xml_take_raw(xml, "</m>", &written) && written.length == 0);
    assert_true(xml_next_within(xml, "top"));
    assert_false(xml_take_raw(xml, "</m>", &written));
    close_scanner(&scanner);
}

SUITE(xml, cmocka_unit_test(takes_markup_as_written), cmocka_unit_test(gives_tags_and_text),
      cmocka_unit_test(decodes_entities_and_cdata), cmocka_unit_test(takes_a_stray_bracket_for_text),
      cmocka_unit_test(tells_of_cut_markup), cmocka_unit_test(finds_attributes),
      cmocka_unit_test(walks_elements_and_counts_lines));
