/* The targets for the parsers that are not readers of profiles. */
#include "core/base/demangle.h"
#include "core/base/utf8.h"
#include "core/formats/dmprof/policy.h"
#include "core/input/json.h"
#include "core/input/supplier.h"
#include "core/input/xml.h"
#include "tests/fuzz/fuzz.h"
#include "tui/theme/settings.h"
#include "views/display/fit.h"
#include "views/display/short_name.h"

/* Gives a few bytes at a time, as a pipe may, so that small inputs have tokens that span two reads. */
struct trickle {
    struct supplier supplier;
    struct slice rest;
    struct dice dice;
    size_t most;
};

static size_t read_trickle(struct stream *stream, char *out, size_t room)
{
    struct trickle *self = (struct trickle *)stream->supplier;
    const struct slice part = slice_head(slice_head(self->rest, room), 1 + roll(&self->dice, self->most));
    memcpy(out, part.data, part.length);
    self->rest = slice_from(self->rest, part.length);
    return part.length;
}

static struct stream *open_trickle(struct trial *trial, struct diag *diag)
{
    struct trickle *self = supplier_new(sizeof *self, (struct supplier){.read = read_trickle});
    REQUIRE(self != NULL);
    self->rest = trial->input;
    self->most = (size_t)4 << roll(&trial->dice, 12);
    self->dice = trial->dice;
    return stream_new(&self->supplier, "input", diag);
}

static void finish(struct diag *diag, bool succeeded)
{
    check_outcome(diag, succeeded);
    diag_free(diag);
}

/* Takes a value as some type, mostly its own. Gives the bracket that it opened, or 0. */
static char take_json_value(struct json *json, struct dice *dice, struct text *seen)
{
    struct slice text = {0};
    const enum json_type type = one_in(dice, 32) ? (enum json_type)roll(dice, JSON_NULL + 1) : json_peek(json);
    const size_t way = roll(dice, 4);
    if (type == JSON_OBJECT)
        return json_enter_object(json) ? '{' : 0;
    if (type == JSON_ARRAY && !one_in(dice, 16))
        return json_enter_array(json) ? '[' : 0;
    if (type == JSON_ARRAY)
        json_flat_array(json, &text);
    else if (type == JSON_STRING)
        json_string(json, &text);
    else if (type == JSON_BOOLEAN)
        json_boolean(json, &(bool){0});
    else if (type != JSON_NUMBER)
        json_skip(json);
    else if (way == 0)
        json_double(json, &(double){0});
    else if (way == 1)
        json_u64(json, &(uint64_t){0});
    else if (way == 2)
        json_i64(json, &(int64_t){0});
    else
        json_string_or_number(json, &text);
    text_append(seen, text);
    return 0;
}

void fuzz_json(struct trial *trial)
{
    struct diag diag = {0};
    struct stream *stream = open_trickle(trial, &diag);
    struct text open = {0}, seen = {0};
    struct json json;
    json_begin(&json, stream);
    do {
        struct slice key = {0};
        if (open.length && one_in(&trial->dice, 64)) {
            json_leave(&json);
            open.length--;
        } else if (open.length &&
                   !(open.data[open.length - 1] == '{' ? json_next_member(&json, &key) : json_next_item(&json))) {
            open.length--;
        } else {
            text_append(&seen, key);
            const char bracket = take_json_value(&json, &trial->dice, &seen);
            text_append(&open, (struct slice){&bracket, bracket != 0});
        }
    } while (open.length);
    REQUIRE(!json_ok(&json) || json.depth == 0);
    json_end(&json);
    finish(&diag, json_ok(&json) || json_refuse(&json, "nothing is shown"));
    stream_close(stream);
    text_truncate(&seen, 0);
    text_append(&seen, trial->input);
    text_reserve(&seen, STREAM_PADDING);
    (void)json_head_has_key(text_slice(&seen), (uint32_t)roll(&trial->dice, 3), "name");
    text_free(&open);
    text_free(&seen);
}

void fuzz_xml(struct trial *trial)
{
    struct diag diag = {0};
    struct xml xml = {.stream = open_trickle(trial, &diag)};
    struct text seen = {0};
    while (xml_next(&xml)) {
        struct slice text = {0};
        const size_t way = xml.token == XML_START ? roll(&trial->dice, 16) : SIZE_MAX;
        text_append(&seen, xml.token == XML_TEXT ? xml.text : xml.name);
        if (way == 0)
            xml_skip_element(&xml);
        else if (way == 1)
            xml_element_text(&xml, &text);
        else if (way == 2)
            xml_take_raw(&xml, "</name>", &text);
        else if (way == 3)
            xml_next_within(&xml, "stack");
        else if (xml.token == XML_START)
            xml_attribute(&xml, "id", &text);
        text_append(&seen, text);
    }
    stream_close(xml.stream);
    xml_free(&xml);
    text_free(&seen);
    finish(&diag, diag_ok(&diag));
}

/* Decompression and the cleaning of text. */
void fuzz_text(struct trial *trial)
{
    struct diag diag = {0};
    struct expansion_limit limit = {.times = 1};
    struct stream *stream = stream_as_text(stream_decompressed(open_trickle(trial, &diag), &limit, false));
    struct text printable = {0};
    for (struct slice line; stream && printable.length < 16 * trial->input.length && stream_line(stream, &line);) {
        utf8_append_printable(&printable, line);
        text_append_byte(&printable, '\n');
    }
    check_printable(text_slice(&printable));
    text_free(&printable);
    stream_close(stream);
    finish(&diag, diag_ok(&diag));
}

void fuzz_theme(struct trial *trial)
{
    struct diag diag = {0};
    struct theme theme = theme_plain();
    finish(&diag, theme_parse(trial->input, "input", &theme, &diag));
    REQUIRE(theme.hue_count <= THEME_HUES);
    for (size_t i = 0; i < theme.hue_count; i++)
        REQUIRE(theme.hues[i].shade_count > 0 && theme.hues[i].shade_count <= THEME_SHADES);
}

void fuzz_settings(struct trial *trial)
{
    struct diag diag = {0};
    struct settings settings = {0};
    finish(&diag, settings_parse(trial->input, "input", &settings, &diag));
    REQUIRE(memchr(settings.theme, '\0', sizeof settings.theme) != NULL);
}

static void match_items(const struct policy *policy, struct dice *dice, struct diag *diag)
{
    static const char *const texts[] = {NULL, "", "rw-p", "/usr/lib/libc.so.6", "malloc make_node main", "a.cc b.cc"};
    struct policy_matcher *matcher = dmprof_new_matcher(policy, diag);
    for (int allocator = ALLOCATOR_MALLOC; matcher && allocator < ALLOCATOR_OPTIONAL; allocator++) {
        struct policy_item item = {.allocator = (enum policy_allocator)allocator};
        for (size_t field = 0; field < FIELD_COUNT; field++)
            item.fields[field] = slice_of(texts[roll(dice, COUNT_OF(texts))]);
        const uint32_t component = dmprof_match(matcher, &item);
        REQUIRE(component == NO_ID || component < strings_count(&policy->components));
    }
    dmprof_free_matcher(matcher);
}

void fuzz_policy(struct trial *trial)
{
    struct diag diag = {0};
    struct policy policy = {0};
    const bool is_parsed = dmprof_parse_policy(&policy, trial->input, "input", &diag);
    check_outcome(&diag, is_parsed);
    if (is_parsed)
        match_items(&policy, &trial->dice, &diag);
    dmprof_free_policy(&policy);
    finish(&diag, diag_ok(&diag));
}

/* Demangling, shortening and fitting to a width. */
void fuzz_names(struct trial *trial)
{
    static size_t (*const fitters[])(struct slice, struct display, size_t, struct text *) = {fit_text, fit_path,
                                                                                             fit_name};
    struct text name = {0}, shortened = {0}, fitted = {0};
    struct diag diag = {0};
    if (!demangle(trial->input, &name, &diag))
        utf8_append_repaired(&name, trial->input);
    diag_free(&diag);
    short_name(text_slice(&name), &shortened);
    for (size_t i = 0; i < COUNT_OF(fitters); i++) {
        const struct display display = {.ascii = one_in(&trial->dice, 2)};
        const size_t width = roll(&trial->dice, 60);
        text_truncate(&fitted, 0);
        const size_t cells = fitters[i](text_slice(&shortened), display, width, &fitted);
        REQUIRE(cells <= width && cells == text_cells(text_slice(&fitted), display));
        check_printable(text_slice(&fitted));
    }
    text_free(&name);
    text_free(&shortened);
    text_free(&fitted);
}
