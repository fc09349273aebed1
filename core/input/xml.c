/* The tolerant XML scanner. Each token is looked at in the stream's buffer, and copied only to be decoded. */
#include "core/input/xml.h"

#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/base/utf8.h"

enum { LONGEST_ENTITY = 12, LONGEST_OPENER = 9 };

/* Entities */

/* `name` is what stands between '&' and ';'. */
static bool decode_entity(struct slice name, struct text *out)
{
    static const struct {
        const char *name;
        char byte;
    } entities[] = {{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}};
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        if (slice_is(name, entities[i].name)) {
            text_append_byte(out, entities[i].byte);
            return true;
        }
    }
    uint64_t code_point = 0;
    if (!slice_take(&name, "#"))
        return false;
    const bool is_hex = slice_take(&name, "x") || slice_take(&name, "X");
    if (!(is_hex ? number_parse_hex(name, &code_point) : number_parse_u64(name, &code_point)))
        return false;
    utf8_append(out, code_point == 0 || code_point > UINT32_MAX ? UINT32_MAX : (uint32_t)code_point);
    return true;
}

/* Appends text with the five named entities and numeric references decoded. Any other '&' stays. */
static void xml_decode(struct slice text, struct text *out)
{
    for (size_t at; (at = slice_find_byte(text, '&')) != SLICE_NOT_FOUND;) {
        text_append(out, slice_head(text, at));
        text = slice_from(text, at + 1);
        const size_t length = slice_find_byte(slice_head(text, LONGEST_ENTITY), ';');
        if (length != SLICE_NOT_FOUND && decode_entity(slice_head(text, length), out))
            text = slice_from(text, length + 1);
        else
            text_append_byte(out, '&');
    }
    text_append(out, text);
}

static struct slice decoded(struct xml *xml, struct slice text)
{
    if (slice_find_byte(text, '&') == SLICE_NOT_FOUND)
        return text;
    text_truncate(&xml->decoded, 0);
    xml_decode(text, &xml->decoded);
    diag_allocated(xml->stream->diag, !xml->decoded.failed);
    return text_slice(&xml->decoded);
}

/* Looking ahead */

static struct slice buffered(const struct xml *xml)
{
    return slice_between(xml->stream->cursor, xml->stream->end);
}

/* Buffers more, twice as much each time so that searching again from the start stays linear. */
static bool buffer_more(struct xml *xml)
{
    const size_t length = buffered(xml).length;
    if (xml->stream->is_drained)
        return false;
    if (length > LIMIT_LINE_BYTES)
        return diag_fail(xml->stream->diag, xml_where(xml), "an XML text or tag passes the limit of %d MiB",
                         LIMIT_LINE_BYTES >> 20);
    return stream_peek(xml->stream, 2 * length + 1).length > length;
}

/* Buffers up to the first `needle` at or after `start`, and gives its offset. */
static size_t find_ahead(struct xml *xml, size_t start, const char *needle)
{
    do {
        const struct slice rest = slice_from(buffered(xml), start);
        const size_t at = needle[1] ? slice_find(rest, needle) : slice_find_byte(rest, needle[0]);
        if (at != SLICE_NOT_FOUND)
            return start + at;
    } while (buffer_more(xml));
    return SLICE_NOT_FOUND;
}

static struct slice take(struct xml *xml, size_t length)
{
    const struct slice taken = slice_head(buffered(xml), length);
    xml->stream->line += slice_count_byte(taken, '\n');
    stream_skip(xml->stream, taken.length);
    return taken;
}

/* Tokens. Each scan takes at least one byte, and gives XML_DONE if that made no token. */

static enum xml_token drop_cut_markup(struct xml *xml)
{
    take(xml, SIZE_MAX);
    xml->is_cut = true;
    return XML_DONE;
}

static enum xml_token scan_text(struct xml *xml)
{
    xml->text = decoded(xml, take(xml, find_ahead(xml, 1, "<")));
    return XML_TEXT;
}

/* Takes markup that runs from `opener` to `closer`, and leaves what is between them in the text. */
static bool take_enclosed(struct xml *xml, const char *opener, const char *closer)
{
    const size_t end = find_ahead(xml, strlen(opener), closer);
    if (end == SLICE_NOT_FOUND) {
        drop_cut_markup(xml);
        return false;
    }
    xml->text = slice_from(slice_head(take(xml, end + strlen(closer)), end), strlen(opener));
    return true;
}

/* The offset of the tag's '>', or of a '<' that comes first and shows that this is no tag. */
static size_t find_tag_end(struct slice tag)
{
    char quote = 0;
    for (size_t at = 1; at < tag.length; at++) {
        const char byte = tag.data[at];
        if (byte == '<' || (byte == '>' && !quote))
            return at;
        if (quote && byte == quote)
            quote = 0;
        else if (!quote && (byte == '"' || byte == '\''))
            quote = byte;
    }
    return SLICE_NOT_FOUND;
}

static enum xml_token scan_tag(struct xml *xml)
{
    size_t end;
    while ((end = find_tag_end(buffered(xml))) == SLICE_NOT_FOUND)
        if (!buffer_more(xml))
            return drop_cut_markup(xml);
    if (xml->stream->cursor[end] == '<')
        return scan_text(xml);

    struct slice inside = slice_from(slice_head(take(xml, end + 1), end), 1);
    if (slice_starts(inside, "?") || slice_starts(inside, "!"))
        return XML_DONE;
    const bool is_end = slice_take(&inside, "/");
    xml->owes_end = !is_end && slice_take_end(&inside, "/");
    xml->name = slice_take_word(&inside);
    xml->attributes = inside;
    return is_end ? XML_END : XML_START;
}

static bool can_open_tag(char byte)
{
    return is_letter(byte) || byte == '/' || byte == '_' || byte == ':' || byte == '?' || byte == '!';
}

static enum xml_token scan(struct xml *xml, struct slice head)
{
    if (head.data[0] != '<' || (head.length > 1 && !can_open_tag(head.data[1])))
        return scan_text(xml);
    if (slice_starts(head, "<![CDATA["))
        return take_enclosed(xml, "<![CDATA[", "]]>") ? XML_TEXT : XML_DONE;
    if (slice_starts(head, "<!--")) {
        take_enclosed(xml, "<!--", "-->");
        return XML_DONE;
    }
    return scan_tag(xml);
}

bool xml_next(struct xml *xml)
{
    if (xml->owes_end) {
        xml->owes_end = false;
        xml->token = XML_END;
        return true;
    }
    xml->token = XML_DONE;
    while (xml->token == XML_DONE) {
        struct slice head = buffered(xml);
        if (head.length < LONGEST_OPENER)
            head = stream_peek(xml->stream, LONGEST_OPENER);
        if (head.length == 0 || !diag_ok(xml->stream->diag))
            return false;
        xml->line = xml->stream->line + 1;
        xml->token = scan(xml, head);
    }
    return true;
}

bool xml_next_within(struct xml *xml, const char *parent)
{
    while (xml_next(xml) && !xml_is_end(xml, parent))
        if (xml->token == XML_START)
            return true;
    return false;
}

/* Elements */

/* Only tags of the element's own name are counted, so one inside that is never closed does no harm. */
static bool take_element(struct xml *xml, struct text *out)
{
    char storage[64];
    const struct slice start = slice_head(xml->name, sizeof storage);
    memcpy(storage, start.data, start.length);
    const struct slice name = {storage, start.length};

    for (uint64_t depth = 1; xml_next(xml);) {
        if (xml->token == XML_TEXT) {
            if (out)
                text_append(out, xml->text);
        } else if (slice_equal(slice_head(xml->name, sizeof storage), name)) {
            if (xml->token == XML_START)
                depth++;
            else if (--depth == 0)
                return true;
        }
    }
    return false;
}

bool xml_skip_element(struct xml *xml)
{
    return take_element(xml, NULL);
}

bool xml_element_text(struct xml *xml, struct slice *text)
{
    text_truncate(&xml->element_text, 0);
    const bool is_closed = take_element(xml, &xml->element_text);
    *text = text_slice(&xml->element_text);
    return diag_allocated(xml->stream->diag, !xml->element_text.failed) && is_closed;
}

bool xml_take_raw(struct xml *xml, const char *end_tag, struct slice *written)
{
    const bool is_whole = xml->owes_end || take_enclosed(xml, "", end_tag);
    *written = is_whole && !xml->owes_end ? xml->text : (struct slice){0};
    return is_whole;
}

bool xml_attribute(struct xml *xml, const char *name, struct slice *value)
{
    struct slice rest = xml->token == XML_START ? xml->attributes : (struct slice){0};
    while (slice_find_byte(rest, '=') != SLICE_NOT_FOUND) {
        struct slice before = slice_take_field(&rest, '=');
        rest = slice_trim_start(rest);
        struct slice written;
        if (slice_take(&rest, "\""))
            written = slice_take_field(&rest, '"');
        else if (slice_take(&rest, "'"))
            written = slice_take_field(&rest, '\'');
        else
            written = slice_take_word(&rest);
        if (slice_is(slice_take_last_word(&before), name)) {
            *value = decoded(xml, written);
            return true;
        }
    }
    return false;
}

void xml_free(struct xml *xml)
{
    text_free(&xml->decoded);
    text_free(&xml->element_text);
}
