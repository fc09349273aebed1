/* The JSON pull parser. A token is always whole in the stream's buffer before it is taken. */
#include "core/input/json.h"

#include <inttypes.h>

#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/input/json_escapes.h"

enum { END_OF_DATA = -1, PREAMBLE_BYTES = 4096 };

#define LARGEST_EXACT_DOUBLE 9007199254740992.0

static bool stop(struct json *json, enum json_state state, const char *problem)
{
    if (json_ok(json)) {
        json->state = state;
        json->problem = problem;
    }
    json->value_is_next = false;
    return false;
}

bool json_reject(struct json *json, const char *problem)
{
    return stop(json, JSON_MALFORMED, problem);
}

static struct slice buffered(const struct json *json)
{
    return slice_between(json->stream->cursor, json->stream->end);
}

/* Doubles what is buffered, so that scanning a long token again stays linear. False at the end of the data. */
static bool buffer_more(struct json *json)
{
    const size_t had = buffered(json).length;
    if (had > LIMIT_LINE_BYTES)
        return json_reject(json, "a value is longer than the limit of 64 MiB");
    const size_t has = stream_peek(json->stream, 2 * had + 1).length;
    if (has <= had)
        return false;
    json->bytes_buffered += has - had;
    return true;
}

static bool need_more(struct json *json)
{
    return buffer_more(json) || stop(json, JSON_CUT, NULL);
}

static int byte_after_blanks(struct json *json)
{
    struct stream *stream = json->stream;
    do {
        const char *at = stream->cursor;
        for (; at < stream->end && is_blank(*at); at++)
            json->line += *at == '\n';
        stream->cursor = at;
        if (at < stream->end)
            return (unsigned char)*at;
    } while (need_more(json));
    return END_OF_DATA;
}

/* The next byte that is no blank, which is not taken. */
static inline int next_byte(struct json *json)
{
    const struct stream *stream = json->stream;
    if (stream->cursor < stream->end && (unsigned char)*stream->cursor > ' ')
        return (unsigned char)*stream->cursor;
    return byte_after_blanks(json);
}

static inline void take_value(struct json *json, size_t length)
{
    stream_skip(json->stream, length);
    json->value_is_next = false;
    json->comma_is_next = true;
}

void json_begin(struct json *json, struct stream *stream)
{
    const struct slice head = stream_peek(stream, PREAMBLE_BYTES);
    *json = (struct json){.stream = stream, .line = 1, .value_is_next = true, .bytes_buffered = head.length};
    const struct slice document = json_head_document(head);
    if (document.length) {
        const struct slice preamble = slice_between(head.data, document.data);
        json->line += slice_count_byte(preamble, '\n');
        stream_skip(stream, preamble.length);
    }
}

void json_end(struct json *json)
{
    text_free(&json->decoded);
    if (json_ok(json) && json->depth == 0 && !json->value_is_next &&
        json_head_document(stream_peek(json->stream, PREAMBLE_BYTES)).length)
        diag_warn_partial(json->stream->diag, json_where(json), "more JSON follows the document, and is not read");
}

static inline enum json_type peek(struct json *json)
{
    if (!json->value_is_next)
        return JSON_NOTHING;
    const int byte = next_byte(json);
    if (is_digit((char)byte) || byte == '-')
        return JSON_NUMBER;
    switch (byte) {
    case '"':
        return JSON_STRING;
    case '{':
        return JSON_OBJECT;
    case '[':
        return JSON_ARRAY;
    case 't':
    case 'f':
        return JSON_BOOLEAN;
    case 'n':
        return JSON_NULL;
    default:
        json_reject(json, "expected a value");
        return JSON_NOTHING;
    }
}

enum json_type json_peek(struct json *json)
{
    return peek(json);
}

/* Whether the next value has that type. If not, it is skipped. */
static inline bool next_is(struct json *json, enum json_type type)
{
    if (peek(json) == type)
        return true;
    json_skip(json);
    return false;
}

/* Strings */

/* The offset of the first quote or backslash from `at` on; at least text.length if there is none. */
static inline size_t find_quote_or_backslash(struct slice text, size_t at)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (; at < text.length; at += sizeof ones) {
        uint64_t word;
        memcpy(&word, text.data + at, sizeof word);
        const uint64_t quotes = word ^ ones * '"', backslashes = word ^ ones * '\\';
        const uint64_t zeros = (((quotes - ones) & ~quotes) | ((backslashes - ones) & ~backslashes)) & ones << 7;
        if (zeros)
            return at + (size_t)__builtin_ctzll(zeros) / 8;
    }
#else
    while (at < text.length && text.data[at] != '"' && text.data[at] != '\\')
        at++;
#endif
    return at;
}

/* Buffers the string that starts at the cursor, and gives what is between its quotes. Takes nothing. */
static inline bool scan_string(struct json *json, struct slice *raw, bool *has_escapes)
{
    do {
        const struct slice text = buffered(json);
        for (size_t at = 1; (at = find_quote_or_backslash(text, at)) < text.length; at += 2) {
            if (text.data[at] == '"') {
                *raw = (struct slice){text.data + 1, at - 1};
                return true;
            }
            *has_escapes = true;
        }
    } while (need_more(json));
    return false;
}

/* Moves a string into the parser's own memory, with its escapes undone. */
static bool decode_string(struct json *json, struct slice *string)
{
    struct text *out = &json->decoded;
    text_truncate(out, 0);
    if (!json_unescape(*string, out))
        return json_reject(json, "a string has an unknown escape");
    *string = text_slice(out);
    return json_allocated(json, !out->failed);
}

bool json_string(struct json *json, struct slice *value)
{
    struct slice string;
    bool has_escapes = false;
    if (!next_is(json, JSON_STRING) || !scan_string(json, &string, &has_escapes))
        return false;
    take_value(json, string.length + 2);
    if (slice_find_byte(string, '\n') != SLICE_NOT_FOUND) {
        diag_warn(json->stream->diag, json_where(json),
                  "a string runs over two lines; if the file was wrapped, one name may count as several");
        json->line += slice_count_byte(string, '\n');
    }
    if (has_escapes && !decode_string(json, &string))
        return false;
    *value = string;
    return true;
}

/* Numbers and words */

static inline bool is_word_byte(char byte)
{
    return is_digit(byte) || byte == '.' || byte == '-' || byte == '+' || is_letter(byte);
}

/* Takes a number, true, false or null, unchecked. One that the data ends in may be cut, and does not count. */
static bool take_word(struct json *json, struct slice *word)
{
    do {
        const struct slice text = buffered(json);
        size_t length = 0;
        while (length < text.length && is_word_byte(text.data[length]))
            length++;
        if (length < text.length) {
            *word = slice_head(text, length);
            take_value(json, length);
            return true;
        }
    } while (need_more(json));
    return false;
}

/* The usual number, in one pass. Takes nothing unless it is plain digits. */
static inline bool take_digits(struct json *json, uint64_t *value)
{
    struct slice text = buffered(json);
    if (!number_take_u64(&text, value) || text.length == 0 || is_word_byte(text.data[0]))
        return false;
    take_value(json, (size_t)(text.data - json->stream->cursor));
    return true;
}

static bool parse_double(struct json *json, struct slice word, double *value)
{
    double parsed;
    if (!number_parse_double(word, &parsed))
        return json_reject(json, "a number is misspelt or too large");
    *value = parsed;
    return true;
}

bool json_double(struct json *json, double *value)
{
    uint64_t whole;
    struct slice word;
    if (!next_is(json, JSON_NUMBER))
        return false;
    if (!take_digits(json, &whole))
        return take_word(json, &word) && parse_double(json, word, value);
    *value = (double)whole;
    return true;
}

/* Takes a whole number as its sign and magnitude, which between them cover both 64-bit types. */
static inline bool take_integer(struct json *json, bool *is_negative, uint64_t *magnitude)
{
    struct slice word;
    double real;
    if (!next_is(json, JSON_NUMBER))
        return false;
    *is_negative = *json->stream->cursor == '-';
    if (take_digits(json, magnitude))
        return true;
    if (!take_word(json, &word))
        return false;
    if (number_parse_u64(slice_from(word, *is_negative), magnitude))
        return true;
    if (!parse_double(json, word, &real) || real > LARGEST_EXACT_DOUBLE || real < -LARGEST_EXACT_DOUBLE)
        return false;
    real = *is_negative ? -real : real;
    *magnitude = (uint64_t)real;
    return (double)*magnitude == real;
}

bool json_u64(struct json *json, uint64_t *value)
{
    bool is_negative;
    uint64_t magnitude;
    if (!take_integer(json, &is_negative, &magnitude) || (is_negative && magnitude))
        return false;
    *value = magnitude;
    return true;
}

bool json_i64(struct json *json, int64_t *value)
{
    bool is_negative;
    uint64_t magnitude;
    if (!take_integer(json, &is_negative, &magnitude) || magnitude > (uint64_t)INT64_MAX + is_negative)
        return false;
    *value = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    return true;
}

bool json_string_or_number(struct json *json, struct slice *value)
{
    return peek(json) == JSON_NUMBER ? take_word(json, value) : json_string(json, value);
}

static bool take_literal(struct json *json, struct slice *word)
{
    return take_word(json, word) && (slice_is(*word, "null") || slice_is(*word, "true") || slice_is(*word, "false") ||
                                     json_reject(json, "expected a value"));
}

bool json_boolean(struct json *json, bool *value)
{
    struct slice word;
    if (!next_is(json, JSON_BOOLEAN) || !take_literal(json, &word))
        return false;
    *value = slice_is(word, "true");
    return true;
}

/* Objects and arrays */

static inline bool open_bracket(struct json *json)
{
    if (json->depth == LIMIT_NESTING)
        return json_reject(json, "nesting passes the limit of 1,000,000 levels");
    stream_skip(json->stream, 1);
    json->depth++;
    json->value_is_next = json->comma_is_next = false;
    return true;
}

static inline void close_bracket(struct json *json)
{
    json->depth--;
    take_value(json, 1);
}

bool json_enter_object(struct json *json)
{
    return next_is(json, JSON_OBJECT) && open_bracket(json);
}

bool json_enter_array(struct json *json)
{
    return next_is(json, JSON_ARRAY) && open_bracket(json);
}

/* Passes the comma before the next entry, or else the closing bracket. */
static inline bool next_entry(struct json *json, char closer)
{
    if (json->value_is_next)
        json_skip(json);
    if (!json_ok(json))
        return false;
    const int byte = next_byte(json);
    if (byte == closer) {
        close_bracket(json);
        return false;
    }
    if (!json->comma_is_next)
        return byte != END_OF_DATA;
    if (byte != ',')
        return json_reject(json, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
    stream_skip(json->stream, 1);
    return true;
}

bool json_next_item(struct json *json)
{
    json->value_is_next = next_entry(json, ']');
    return json->value_is_next;
}

bool json_next_member(struct json *json, struct slice *key)
{
    struct stream *stream = json->stream;
    bool has_escapes = false;
    if (!next_entry(json, '}'))
        return false;
    if (next_byte(json) != '"')
        return json_reject(json, "expected a key in quotes");
    if (!scan_string(json, key, &has_escapes))
        return false;
    stream_skip(stream, key->length + 2);
    /* Looking further for the colon may move the buffer from under the key. */
    const bool colon_follows = stream->cursor < stream->end && *stream->cursor == ':';
    if ((has_escapes || !colon_follows) && !decode_string(json, key))
        return false;
    if (next_byte(json) != ':')
        return json_reject(json, "expected ':' after a key");
    stream_skip(stream, 1);
    json->value_is_next = true;
    return true;
}

bool json_flat_array(struct json *json, struct slice *inside)
{
    if (!next_is(json, JSON_ARRAY))
        return false;
    size_t closer;
    while ((closer = slice_find_byte(buffered(json), ']')) == SLICE_NOT_FOUND)
        if (!need_more(json))
            return false;
    *inside = (struct slice){json->stream->cursor + 1, closer - 1};
    if (slice_find_byte(*inside, '\n') != SLICE_NOT_FOUND)
        json->line += slice_count_byte(*inside, '\n');
    take_value(json, closer + 1);
    return true;
}

/* Skipping */

static void skip_string(struct json *json)
{
    struct slice raw;
    bool has_escapes;
    if (scan_string(json, &raw, &has_escapes))
        take_value(json, raw.length + 2);
}

void json_leave(struct json *json)
{
    static const bool matters[256] = {
        ['"'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true, ['\n'] = true};
    struct stream *stream = json->stream;
    for (const uint32_t depth = json->depth; depth && json->depth >= depth && json_ok(json);) {
        const char *at = stream->cursor;
        while (at < stream->end && !matters[(unsigned char)*at])
            at++;
        stream->cursor = at;
        if (at == stream->end)
            need_more(json);
        else if (*at == '"')
            skip_string(json);
        else if (*at == '\n')
            byte_after_blanks(json);
        else if (*at == '[' || *at == '{')
            open_bracket(json);
        else
            close_bracket(json);
    }
}

void json_skip(struct json *json)
{
    struct slice word;
    switch (peek(json)) {
    case JSON_OBJECT:
    case JSON_ARRAY:
        if (open_bracket(json))
            json_leave(json);
        break;
    case JSON_STRING:
        skip_string(json);
        break;
    case JSON_NUMBER:
        take_word(json, &word);
        break;
    case JSON_BOOLEAN:
    case JSON_NULL:
        take_literal(json, &word);
        break;
    case JSON_NOTHING:
        break;
    }
}

/* Messages. They give the byte too, since many files are one line. */

#define CUT_MESSAGE "the file is cut off: %s"
#define MALFORMED_MESSAGE "bad JSON near byte %" PRIu64 " (%s): %s"

static uint64_t offset_of_cursor(const struct json *json)
{
    return json->bytes_buffered - buffered(json).length;
}

bool json_refuse(const struct json *json, const char *consequence)
{
    struct diag *diag = json->stream->diag;
    if (json->state == JSON_MALFORMED)
        return diag_fail(diag, json_where(json), MALFORMED_MESSAGE, offset_of_cursor(json), json->problem, consequence);
    return diag_fail(diag, json_where(json), CUT_MESSAGE, consequence);
}

void json_warn_partial(const struct json *json, const char *consequence)
{
    struct diag *diag = json->stream->diag;
    if (json->state == JSON_MALFORMED)
        diag_warn_partial(diag, json_where(json), MALFORMED_MESSAGE, offset_of_cursor(json), json->problem,
                          consequence);
    else
        diag_warn_partial(diag, json_where(json), CUT_MESSAGE, consequence);
}
