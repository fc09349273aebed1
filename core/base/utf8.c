/* UTF-8, and making untrusted text harmless. */
#include "core/base/utf8.h"

enum { REPLACEMENT = 0xfffd, LAST_CODE_POINT = 0x10ffff };

static bool is_scalar(uint32_t code_point)
{
    return code_point <= LAST_CODE_POINT && (code_point < 0xd800 || code_point > 0xdfff);
}

size_t utf8_decode(struct slice text, uint32_t *code_point)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)text.data[0];
    if (lead < 0x80) {
        *code_point = lead;
        return 1;
    }
    const size_t length = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    if (lead < 0xc0 || lead >= 0xf8 || text.length < length)
        return 0;
    uint32_t value = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text.data[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (uint32_t)(text.data[i] & 0x3f);
    }
    if (value < least_of_length[length] || !is_scalar(value))
        return 0;
    *code_point = value;
    return length;
}

void utf8_append(struct text *out, uint32_t code_point)
{
    static const uint8_t lead_of_length[] = {0, 0, 0xc0, 0xe0, 0xf0};
    if (!is_scalar(code_point))
        code_point = REPLACEMENT;
    const size_t length =
        1 + (size_t)(code_point >= 0x80) + (size_t)(code_point >= 0x800) + (size_t)(code_point >= 0x10000);
    char bytes[4];
    for (size_t i = length - 1; i > 0; i--) {
        bytes[i] = (char)(0x80 | (code_point & 0x3f));
        code_point >>= 6;
    }
    bytes[0] = (char)(lead_of_length[length] | code_point);
    text_append(out, (struct slice){bytes, length});
}

static size_t ascii_prefix_length(struct slice text)
{
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    while (at < text.length && (uint8_t)text.data[at] < 0x80)
        at++;
    return at;
}

bool utf8_is_valid(struct slice text)
{
    while ((text = slice_from(text, ascii_prefix_length(text))).length) {
        uint32_t code_point;
        const size_t length = utf8_decode(text, &code_point);
        if (length == 0)
            return false;
        text = slice_from(text, length);
    }
    return true;
}

/* A byte that starts no valid character stands for itself, as in Latin-1. */
static uint32_t take_character(struct slice *text)
{
    uint32_t code_point = (uint8_t)text->data[0];
    const size_t length = utf8_decode(*text, &code_point);
    *text = slice_from(*text, length ? length : 1);
    return code_point;
}

void utf8_append_repaired(struct text *out, struct slice text)
{
    while (text.length) {
        const uint32_t code_point = take_character(&text);
        utf8_append(out, code_point ? code_point : REPLACEMENT);
    }
}

bool utf8_is_control(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f) || code_point == 0x61c ||
           code_point == 0x200e || code_point == 0x200f || (code_point >= 0x2028 && code_point <= 0x202e) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

/* Moves the printable ASCII at the front of `text` to `out`, up to any of two bytes. False if nothing is left. */
static bool copy_plain_start(struct text *out, struct slice *text, char stop, char other_stop)
{
    const char *data = text->data;
    size_t plain = 0;
    while (plain < text->length && data[plain] >= ' ' && data[plain] <= '~' && data[plain] != stop &&
           data[plain] != other_stop)
        plain++;
    text_append(out, slice_head(*text, plain));
    *text = slice_from(*text, plain);
    return text->length > 0;
}

void utf8_append_printable(struct text *out, struct slice text)
{
    while (copy_plain_start(out, &text, '\0', '\0')) {
        const uint32_t code_point = take_character(&text);
        if (utf8_is_control(code_point))
            text_format(out, code_point < 0x80 ? "\\x%02x" : "\\u%04x", (unsigned)code_point);
        else
            utf8_append(out, code_point);
    }
}

void utf8_append_json_string(struct text *out, struct slice text)
{
    text_append_byte(out, '"');
    while (copy_plain_start(out, &text, '"', '\\')) {
        const uint32_t code_point = take_character(&text);
        if (code_point == '"' || code_point == '\\')
            text_append_byte(out, '\\');
        if (utf8_is_control(code_point))
            text_format(out, "\\u%04x", (unsigned)code_point);
        else
            utf8_append(out, code_point);
    }
    text_append_byte(out, '"');
}
