/* Byte-order marks, UTF-16 and UTF-32. */
#include "core/base/utf8.h"
#include "core/input/rewriter.h"

enum { BYTES_TRIED = 32, BYTE_ORDER_MARK = 0xfeff };

struct wide_text {
    struct rewriter rewriter;
    size_t unit_size;
    bool is_big_endian;
};

static uint32_t unit_at(const struct wide_text *text, const char *bytes)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < text->unit_size; i++)
        unit = unit << 8 | (uint8_t)bytes[text->is_big_endian ? i : text->unit_size - 1 - i];
    return unit;
}

static size_t rewrite_wide_text(struct rewriter *self, struct slice in)
{
    const struct wide_text *text = (const struct wide_text *)self;
    const size_t size = text->unit_size;
    size_t at = 0;
    for (; at + size <= in.length; at += size) {
        uint32_t code_point = unit_at(text, in.data + at);
        if (code_point >> 10 == 0xd800 >> 10) {
            if (at + 2 * size > in.length)
                break;
            const uint32_t low = unit_at(text, in.data + at + size);
            if (low >> 10 == 0xdc00 >> 10) {
                code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (low & 0x3ff));
                at += size;
            }
        }
        utf8_append(&self->pending, code_point);
    }
    return at ? at : in.length; /* the text ends inside a character */
}

/* It starts with a byte-order mark, or else shows as Latin-1 text with zeros beside every character. */
static bool starts_as(const struct wide_text *text, struct slice head)
{
    if (head.length >= text->unit_size && unit_at(text, head.data) == BYTE_ORDER_MARK)
        return true;
    for (size_t at = 0; at < BYTES_TRIED && head.length >= BYTES_TRIED; at += text->unit_size) {
        const uint32_t unit = unit_at(text, head.data + at);
        const bool is_printable = (unit & 0x7f) >= ' ' && unit != 0x7f;
        if (unit > UINT8_MAX || !(is_blank((char)unit) || is_printable))
            return false;
    }
    return head.length >= BYTES_TRIED;
}

struct stream *stream_in_utf8(struct stream *stream)
{
    /* The mark of little-endian UTF-32 starts as that of UTF-16 does. */
    for (size_t size = sizeof(uint32_t); stream && size >= sizeof(uint16_t); size /= 2) {
        const struct slice head = stream_peek(stream, BYTES_TRIED);
        struct wide_text text = {.rewriter = {.rewrite = rewrite_wide_text}, .unit_size = size};
        text.is_big_endian = !starts_as(&text, head);
        if (starts_as(&text, head)) {
            stream = stream_rewritten(stream, &text.rewriter, sizeof text);
            break;
        }
    }
    /* An editor may put a mark before the one that is there. */
    const struct slice mark = SLICE("\xef\xbb\xbf");
    while (stream && slice_starts(stream_peek(stream, mark.length), mark.data))
        stream_skip(stream, mark.length);
    return stream;
}
