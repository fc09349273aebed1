/* RFC 2045 and 2046 (encodings and parts), and RFC 3676 (flowed text). The libraries for this need GLib, which
 * the static program and a build without root could not bring along. */
#include "core/input/mail.h"

#include "core/base/number.h"

struct headers {
    struct slice type, encoding, disposition; /* with their parameters, which may run over several lines */
    bool is_sound;                            /* every line is a header, and an empty one ends them */
};

static struct slice parameter_of(struct slice header, const char *name)
{
    slice_take_field(&header, ';');
    while (header.length) {
        header = slice_trim_start(header);
        const struct slice key = slice_take_field(&header, '=');
        const bool is_quoted = slice_take(&header, "\"");
        const struct slice value = slice_take_field(&header, is_quoted ? '"' : ';');
        if (slice_equal_ignoring_case(slice_trim(key), slice_of(name)))
            return slice_trim(value);
        if (is_quoted)
            slice_take_field(&header, ';');
    }
    return header;
}

static struct headers take_headers(struct slice *rest)
{
    struct headers headers = {0};
    struct slice other = {0}, *value = &other, line, name;
    if (slice_starts(*rest, "From ")) /* as a mailbox starts */
        slice_take_line(rest, &line);
    while (slice_take_line(rest, &line)) {
        headers.is_sound = line.length == 0;
        if (headers.is_sound)
            break;
        if (is_blank(*line.data) && value->data) {
            *value = slice_trim_start(slice_between(value->data, line.data + line.length));
        } else if (slice_split(line, ":", &name, &line) && !slice_has(name, " ")) {
            value = slice_equal_ignoring_case(name, SLICE("content-type"))                ? &headers.type
                    : slice_equal_ignoring_case(name, SLICE("content-transfer-encoding")) ? &headers.encoding
                    : slice_equal_ignoring_case(name, SLICE("content-disposition"))       ? &headers.disposition
                                                                                          : &other;
            *value = slice_trim_start(line);
        } else {
            break;
        }
    }
    return headers;
}

static bool is_flowed(const struct headers *headers)
{
    return slice_starts_ignoring_case(parameter_of(headers->type, "format"), "flowed");
}

bool mail_is_encoded(struct slice head)
{
    const struct headers headers = take_headers(&head);
    return headers.is_sound && (slice_starts_ignoring_case(headers.type, "multipart/") || is_flowed(&headers) ||
                                slice_starts_ignoring_case(headers.encoding, "quoted-printable") ||
                                slice_starts_ignoring_case(headers.encoding, "base64"));
}

/* The byte that two capital hex digits at the start stand for, or -1. */
static int escaped_byte(struct slice text)
{
    if (text.length < 2 || text.data[0] >= 'a' || text.data[1] >= 'a')
        return -1;
    const int high = hex_digit_value(text.data[0]), low = hex_digit_value(text.data[1]);
    return high < 0 || low < 0 ? -1 : high << 4 | low;
}

/* Names may end in '=' too, such as C++'s operators, but those repeat. */
static bool is_surely_broken(struct slice line, struct slice broken_before)
{
    enum { LONGEST_OPERATOR = sizeof "operator>>=" - 1 };
    return !slice_equal(line, broken_before) &&
           !slice_has(slice_from(line, line.length - LONGEST_OPERATOR), "operator");
}

bool mail_is_quoted_printable(struct slice lines)
{
    enum { LONGEST_LINE = 77, SHORTEST_BROKEN_LINE = 72, ENOUGH_SIGNS = 3 };
    size_t breaks = 0, equals_signs = 0;
    struct slice line, before, broken = {0};
    for (struct slice rest = lines; slice_take_line(&rest, &line);) {
        if (line.length > LONGEST_LINE)
            return false;
        for (struct slice after = line; slice_split(after, "=", &before, &after);) {
            if (after.length ? escaped_byte(after) < 0 : line.length < SHORTEST_BROKEN_LINE)
                return false;
            equals_signs += escaped_byte(after) == '=';
        }
        if (slice_ends(line, "=")) {
            breaks += is_surely_broken(line, broken);
            broken = line;
        }
    }
    /* A list such as "mode=3D;size=20" is not. */
    return breaks >= ENOUGH_SIGNS || (equals_signs >= ENOUGH_SIGNS && !slice_has(lines, ";"));
}

void mail_decode_quoted_printable(struct slice lines, struct text *out)
{
    for (struct slice line, before; lines.length;) {
        const bool is_ended = slice_find_byte(lines, '\n') != SLICE_NOT_FOUND;
        line = slice_trim_end(slice_take_field(&lines, '\n'));
        const bool goes_on = slice_take_end(&line, "=");
        while (slice_split(line, "=", &before, &line)) {
            const int byte = escaped_byte(line);
            text_append(out, before);
            text_append_byte(out, (char)(byte < 0 ? '=' : byte));
            line = slice_from(line, byte < 0 ? 0 : 2);
        }
        text_append(out, line);
        if (is_ended && !goes_on)
            text_append_byte(out, '\n');
    }
}

static void decode_base64(struct slice text, struct text *out)
{
    const struct slice digits = SLICE("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
    uint32_t bits = 0, bit_count = 0;
    for (size_t at = 0; at < text.length && text.data[at] != '='; at++) {
        const size_t digit = slice_find_byte(digits, text.data[at]);
        if (digit == SLICE_NOT_FOUND)
            continue;
        bits = (bits << 6 | (uint32_t)digit) & 0xffff;
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            text_append_byte(out, (char)(bits >> bit_count));
        }
    }
}

/* A line that ends in a space goes on in the next, if that is quoted as deeply. */
static void join_flowed_lines(struct slice lines, bool drops_space, struct text *out)
{
    size_t open_depth = SIZE_MAX;
    const bool is_ended = slice_ends(lines, "\n");
    for (struct slice line; slice_take_line(&lines, &line);) {
        const struct slice whole = line;
        size_t depth = 0;
        while (slice_take(&line, ">"))
            depth++;
        slice_take(&line, " ");
        if (open_depth != SIZE_MAX && depth != open_depth)
            text_append_byte(out, '\n');
        if (depth && depth != open_depth) {
            text_append(out, slice_head(whole, depth));
            text_append_byte(out, ' ');
        }
        const bool goes_on = slice_ends(line, " ") && !slice_is(line, "-- ");
        text_append(out, slice_head(line, line.length - (goes_on && drops_space)));
        open_depth = goes_on ? depth : SIZE_MAX;
        if (lines.length ? !goes_on : is_ended)
            text_append_byte(out, '\n');
    }
}

static void decode(const struct headers *headers, struct slice body, struct text *out)
{
    struct text flowed = {0}, *decoded = is_flowed(headers) ? &flowed : out;
    if (slice_starts_ignoring_case(headers->encoding, "quoted-printable"))
        mail_decode_quoted_printable(body, decoded);
    else if (slice_starts_ignoring_case(headers->encoding, "base64"))
        decode_base64(body, decoded);
    else
        text_append(decoded, body);
    join_flowed_lines(text_slice(&flowed), slice_starts_ignoring_case(parameter_of(headers->type, "delsp"), "yes"),
                      out);
    out->failed |= flowed.failed;
    text_free(&flowed);
}

/* Takes all up to the next line that starts a part, and gives what stands before the first boundary of any kind. */
static struct slice take_body(struct mail *mail)
{
    struct slice body = mail->rest, line;
    for (bool has_ended = false; slice_take_line(&mail->rest, &line);) {
        const char *start = line.data;
        size_t depth = slice_take(&line, "--") ? mail->depth : 0;
        line = slice_trim_end(line);
        const struct slice closed = slice_ends(line, "--") ? slice_head(line, line.length - 2) : line;
        while (depth && !slice_equal(line, mail->boundaries[depth - 1]) &&
               !slice_equal(closed, mail->boundaries[depth - 1]))
            depth--;
        if (depth == 0)
            continue;
        if (!has_ended)
            body = slice_between(body.data, start);
        has_ended = true;
        const bool starts_part = slice_equal(line, mail->boundaries[depth - 1]);
        mail->depth = starts_part ? depth : depth - 1;
        if (starts_part)
            break;
    }
    return body;
}

bool mail_next_part(struct mail *mail, struct mail_part *part)
{
    while (mail->rest.length) {
        const struct headers headers = take_headers(&mail->rest);
        if (slice_starts_ignoring_case(headers.type, "message/rfc822"))
            continue; /* a forwarded mail, whose own headers follow */
        const bool has_parts = slice_starts_ignoring_case(headers.type, "multipart/");
        if (has_parts && mail->depth < MAIL_DEEPEST_NESTING)
            mail->boundaries[mail->depth++] = parameter_of(headers.type, "boundary");
        const struct slice body = take_body(mail);
        if (has_parts)
            continue;
        part->name = parameter_of(headers.disposition, "filename");
        if (part->name.length == 0)
            part->name = parameter_of(headers.type, "name");
        part->is_html = slice_starts_ignoring_case(headers.type, "text/html");
        text_truncate(&part->content, 0);
        decode(&headers, body, &part->content);
        return true;
    }
    return false;
}
