/* Turns callgrind's lines into tokens. Every line here ends in a newline, which is what stops the loops. */
#include "core/formats/callgrind/scan.h"

#include "core/base/number.h"

enum {
    MOST_NUMBERS = UINT8_MAX,
    MOST_TOKENS_OF_A_LINE = 1 + MOST_NUMBERS,
    DIGITS_THAT_CANNOT_OVERFLOW = 19,
};

/* The most frequent first. */
static const struct name_key {
    char text[4]; /* without the '=' */
    enum line_kind kind;
} name_keys[] = {
    {"cfn", LINE_CALLEE},        {"fn", LINE_FUNCTION},   {"cfi", LINE_CALLEE_FILE},   {"cfl", LINE_CALLEE_FILE},
    {"cob", LINE_CALLEE_MODULE}, {"fl", LINE_FILE},       {"fi", LINE_FILE},           {"fe", LINE_FILE},
    {"ob", LINE_MODULE},         {"jfi", LINE_JUMP_FILE}, {"jfn", LINE_JUMP_FUNCTION},
};

static inline const char *take_digits(const char *at, uint64_t *value)
{
    uint64_t sum = 0;
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        sum = sum * 10 + digit;
    *value = sum;
    return at;
}

/* Nine lines in ten are short decimal numbers between single blanks. Returns the next line's start, or NULL if this
 * one is anything else. */
static inline const char *scan_plain_cost_line(const char *at, union token *out, uint32_t line)
{
    unsigned count = 0, relative = 0;
    for (;; at++) {
        const char first = *at;
        const bool is_relative = first == '+' || first == '-' || first == '*';
        const char *digits = at + is_relative;
        uint64_t value;
        at = take_digits(digits, &value);
        if (first == '*' ? at != digits : (size_t)(at - digits) - 1 >= DIGITS_THAT_CANNOT_OVERFLOW)
            return NULL;
        relative |= (unsigned)is_relative << count;
        out[++count].number = first == '-' ? -value : value;
        if (*at != ' ' || count == 31)
            break;
    }
    out->head =
        (struct line_head){.line = line, .kind = LINE_COST, .count = (uint8_t)count, .relative = (uint8_t)relative};
    return *at == '\n' ? at + 1 : NULL;
}

static void put_text(union token *out, struct slice text)
{
    out[++out->head.count].text = text.data;
    out[++out->head.count].number = text.length;
    out->head.has_text = true;
}

static bool take_any_number(struct slice *text, uint64_t *value, bool *is_relative)
{
    *value = 0;
    *is_relative = slice_take(text, "*");
    if (*is_relative || slice_take(text, "."))
        return true;
    const bool is_negative = slice_take(text, "-");
    *is_relative = is_negative || slice_take(text, "+");
    if (!(slice_starts(*text, "0x") ? number_take_hex(text, value) : number_take_u64(text, value)))
        return false;
    if (is_negative)
        *value = -*value;
    return true;
}

static bool scan_cost_line(struct slice line, union token *out)
{
    out->head.kind = LINE_COST;
    for (; line.length; line = slice_trim_start(line)) {
        uint64_t value;
        bool is_relative;
        if (out->head.count == MOST_NUMBERS || !take_any_number(&line, &value, &is_relative) ||
            (line.length && !is_blank(*line.data)))
            return false;
        if (is_relative && out->head.count < 8)
            out->head.relative |= (uint8_t)(1U << out->head.count);
        out[++out->head.count].number = value;
    }
    return true;
}

/* "(12) text", "(12)", or the name itself, which may start with a parenthesis too. */
static void scan_name(struct slice name, union token *out)
{
    struct slice rest = name;
    if (slice_take(&rest, "(") && number_take_u64(&rest, &out[1].number) && slice_take(&rest, ")")) {
        out->head.has_id = true;
        out->head.count = 1;
        if (rest.length)
            put_text(out, slice_trim_start(rest));
    } else {
        put_text(out, name);
    }
}

static bool scan_name_line(struct slice line, union token *out)
{
    if (line.length < 3)
        return false;
    const size_t key_length = line.data[2] == '=' ? 2 : 3;
    if (line.length == key_length || line.data[key_length] != '=')
        return false;
    const char key[4] = {line.data[0], line.data[1], key_length == 3 ? line.data[2] : '\0'};
    for (size_t i = 0; i < COUNT_OF(name_keys); i++) {
        if (memcmp(key, name_keys[i].text, sizeof key) == 0) {
            out->head.kind = (uint8_t)name_keys[i].kind;
            scan_name(slice_trim_start(slice_from(line, key_length + 1)), out);
            return true;
        }
    }
    return false;
}

static bool starts_cost_line(char first)
{
    return is_digit(first) || first == '+' || first == '-' || first == '*';
}

static void scan_as_text(struct slice line, enum line_kind kind, union token *out)
{
    out->head = (struct line_head){.line = out->head.line, .kind = (uint8_t)kind};
    put_text(out, line);
}

/* False for a line that says nothing. */
static bool scan_line(struct slice line, union token *out)
{
    if (line.length == 0 || line.data[0] == '#')
        return false;
    struct slice rest = line;
    if (starts_cost_line(line.data[0])) {
        if (!scan_cost_line(line, out))
            scan_as_text(line, LINE_DAMAGED, out);
    } else if (slice_take(&rest, "calls=")) {
        rest = slice_trim_start(rest);
        out->head.kind = LINE_CALLS;
        out->head.count = 1;
        if (!number_take_u64(&rest, &out[1].number))
            scan_as_text(line, LINE_DAMAGED, out);
    } else if (slice_starts(line, "jump=") || slice_starts(line, "jcnd=")) {
        return false;
    } else if (!scan_name_line(line, out)) {
        scan_as_text(line, LINE_OTHER, out);
    }
    return true;
}

static bool scan_whole_lines(struct slice text, struct scanned_block *block)
{
    const char *at = text.data, *end = text.data + text.length;
    uint32_t line = block->line_count;
    while (at < end) {
        if (!vector_reserve(&block->tokens, text.length / 4 + MOST_TOKENS_OF_A_LINE))
            return false;
        union token *out = block->tokens.items + block->tokens.count;
        const union token *last_start = block->tokens.items + block->tokens.capacity - MOST_TOKENS_OF_A_LINE;
        while (at < end && out <= last_start) {
            line++;
            const char *next = *at <= '9' ? scan_plain_cost_line(at, out, line) : NULL;
            if (!next) {
                next = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
                out->head = (struct line_head){.line = line};
                if (!scan_line(slice_trim(slice_between(at, next - 1)), out)) {
                    at = next;
                    continue;
                }
            }
            at = next;
            out += 1 + out->head.count;
        }
        block->tokens.count = (size_t)(out - block->tokens.items);
    }
    block->line_count = line;
    return true;
}

bool callgrind_scan(struct slice text, struct scanned_block *block)
{
    if (text.length == 0)
        return true;
    const size_t last_newline = slice_find_last_byte(text, '\n');
    const size_t whole = last_newline == SLICE_NOT_FOUND ? 0 : last_newline + 1;
    if (!scan_whole_lines(slice_head(text, whole), block))
        return false;
    block->whole_tokens = block->tokens.count;
    if (whole == text.length)
        return true;
    text_append(&block->unfinished, slice_from(text, whole));
    text_append_byte(&block->unfinished, '\n');
    return !block->unfinished.failed && scan_whole_lines(text_slice(&block->unfinished), block);
}

void scanned_block_free(struct scanned_block *block)
{
    vector_free(&block->tokens);
    text_free(&block->unfinished);
}
