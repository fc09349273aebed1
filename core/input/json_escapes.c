/* Undoing the escapes in JSON's strings. */
#include "core/input/json_escapes.h"

#include "core/base/number.h"
#include "core/base/utf8.h"

static bool take_utf16_unit(struct slice *raw, uint32_t *unit)
{
    enum { DIGITS = 4 };
    if (!slice_starts(*raw, "\\u") || raw->length < 2 + DIGITS)
        return false;
    *unit = 0;
    for (size_t i = 0; i < DIGITS; i++) {
        const int digit = hex_digit_value(raw->data[2 + i]);
        if (digit < 0)
            return false;
        *unit = *unit << 4 | (uint32_t)digit;
    }
    *raw = slice_from(*raw, 2 + DIGITS);
    return true;
}

/* Takes the escape that `raw` starts with. Half a surrogate pair becomes U+FFFD. */
static bool decode_escape(struct slice *raw, struct text *out)
{
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const size_t letter = slice_find_byte(SLICE("\"\\/bfnrt"), raw->data[1]);
    if (letter != SLICE_NOT_FOUND) {
        text_append_byte(out, meanings[letter]);
        *raw = slice_from(*raw, 2);
        return true;
    }
    uint32_t code_point, low;
    if (!take_utf16_unit(raw, &code_point))
        return false;
    struct slice after_pair = *raw;
    if ((code_point & 0xfc00) == 0xd800 && take_utf16_unit(&after_pair, &low) && (low & 0xfc00) == 0xdc00) {
        code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (low & 0x3ff));
        *raw = after_pair;
    }
    utf8_append(out, code_point);
    return true;
}

bool json_unescape(struct slice raw, struct text *out)
{
    while (raw.length) {
        const struct slice plain = slice_head(raw, slice_find_byte(raw, '\\'));
        text_append(out, plain);
        raw = slice_from(raw, plain.length);
        if (raw.length && !decode_escape(&raw, out))
            return false;
    }
    return true;
}
