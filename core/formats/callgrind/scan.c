/* Turns callgrind's lines into tokens. Every line here ends in a newline, which is what stops the loops. */
#include "core/formats/callgrind/scan.h"

#include "core/base/number.h"
#include "core/formats/shared/word_numbers.h"

enum {
    MOST_TOKENS_OF_A_LINE = 1 + MOST_NUMBERS,
    STEP_CACHE_BITS = 11,
    DIGITS_THAT_CANNOT_OVERFLOW = 19,
};

/* Most lines start with one of a few hundred texts such as "+3 * " or "+12 -1 ", in an order too random for branches
 * to be predicted. So each is parsed once, and then known by its bytes as a word. */
struct step_cache {
    uint64_t texts[1 << STEP_CACHE_BITS];
    struct line_head heads[1 << STEP_CACHE_BITS];
};

/* The most frequent first. */
static const struct name_key {
    char text[sizeof(uint64_t)]; /* without the '=' */
    enum line_kind kind;
} name_keys[] = {
    {"cfn", LINE_CALLEE},        {"fn", LINE_FUNCTION},   {"cfi", LINE_CALLEE_FILE},   {"cfl", LINE_CALLEE_FILE},
    {"cob", LINE_CALLEE_MODULE}, {"fl", LINE_FILE},       {"fi", LINE_FILE},           {"fe", LINE_FILE},
    {"ob", LINE_MODULE},         {"jfi", LINE_JUMP_FILE}, {"jfn", LINE_JUMP_FUNCTION},
};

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

/* Starts the head of a name line, if the two or three letters are the key of one. */
static inline bool find_name_key(const char *letters, size_t length, struct line_head *head)
{
    const uint64_t key = word_at(letters) & ((UINT64_C(1) << 8 * length) - 1);
    for (size_t i = 0; i < COUNT_OF(name_keys); i++) {
        if (key == word_at(name_keys[i].text)) {
            *head = (struct line_head){.kind = (uint8_t)name_keys[i].kind};
            return true;
        }
    }
    return false;
}

static bool scan_name_line(struct slice line, union token *out)
{
    const size_t key_length = line.length > 2 && line.data[2] == '=' ? 2 : 3;
    if (line.length <= key_length || line.data[key_length] != '=' || !find_name_key(line.data, key_length, &out->head))
        return false;
    scan_name(slice_trim_start(slice_from(line, key_length + 1)), out);
    return true;
}

static bool starts_cost_line(char first)
{
    return is_digit(first) || first == '+' || first == '-' || first == '*';
}

static void scan_as_text(struct slice line, enum line_kind kind, union token *out)
{
    out->head = (struct line_head){.kind = (uint8_t)kind};
    put_text(out, line);
}

/* False for a line that says nothing. */
static bool scan_line(struct slice line, union token *out)
{
    if (line.length == 0 || line.data[0] == '#')
        return false;
    struct slice rest = line;
    out->head = (struct line_head){0};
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

/* False unless the text is one or two small differences, each with a blank after it. */
static bool parse_steps(struct slice text, struct line_head *head)
{
    *head = (struct line_head){.kind = LINE_COST};
    for (size_t count = 0; text.length; count++) {
        uint64_t value;
        bool is_relative;
        if (count == MOST_STEPS || !take_any_number(&text, &value, &is_relative) || !is_relative ||
            !slice_take(&text, " ") || (int64_t)value != (int8_t)value)
            return false;
        head->steps[count] = (int8_t)value;
        head->kind = count == 0 ? LINE_COST_AFTER_STEP : LINE_COST_AFTER_STEPS;
    }
    return true;
}

/* Takes the steps that start a line, up to the first blank before a digit. NULL if they are anything else. */
static inline const char *take_steps(const char *at, struct step_cache *cache, struct line_head *head)
{
    /* Of the bytes in a cost line, only digits have bit 4, and only blanks have neither bit 3 nor bit 4. */
    const uint64_t word = word_at(at);
    const uint64_t ends = ~(word | word << 1) & word_at(at + 1) & UINT64_C(0x1010101010101010);
    if (ends == 0)
        return NULL;
    const size_t length = (size_t)__builtin_ctzll(ends) / 8 + 1;
    const uint64_t text = word << (64 - 8 * length);
    const size_t slot = text * UINT64_C(0x9e3779b97f4a7c15) >> (64 - STEP_CACHE_BITS);
    if (cache->texts[slot] != text) {
        struct line_head parsed;
        if (!parse_steps((struct slice){at, length}, &parsed))
            return NULL;
        cache->texts[slot] = text;
        cache->heads[slot] = parsed;
    }
    *head = cache->heads[slot];
    return at + length;
}

static inline unsigned digit_at(const char *at)
{
    return (unsigned char)*at - (unsigned)'0';
}

/* NULL if there are none, or too many to be sure of. */
static inline const char *take_digits(const char *at, uint64_t *value)
{
    const char *start = at;
    uint64_t sum = digit_at(at);
    if (sum >= 10)
        return NULL;
    for (unsigned digit; (digit = digit_at(++at)) < 10;)
        sum = sum * 10 + digit;
    *value = sum;
    return at - start <= DIGITS_THAT_CANNOT_OVERFLOW ? at : NULL;
}

/* Most lines are steps and then decimal numbers, between single blanks. Returns the next line's start, or NULL
 * if this one is anything else. */
static inline const char *scan_plain_cost_line(const char *at, struct step_cache *cache, union token *out)
{
    out->head = (struct line_head){.kind = LINE_COST};
    if (*at >= '*' && *at <= '-' && !(at = take_steps(at, cache, &out->head)))
        return NULL;
    for (size_t count = 1; count <= MOST_NUMBERS && (at = take_digits(at, &out[count].number)); count++) {
        if (*at == '\n') {
            out->head.count = (uint8_t)count;
            return at + 1;
        }
        if (*at++ != ' ')
            break;
    }
    return NULL;
}

/* "cfn=(12)" and the like, which are most of the other lines. Returns the next line's start, or NULL. */
static inline const char *scan_plain_name_line(const char *at, union token *out)
{
    const size_t key_length = at[2] == '=' ? 2 : 3;
    if (at[key_length] != '=' || at[key_length + 1] != '(')
        return NULL;
    const char *digits = at + key_length + 2, *after = take_digits(digits, &out[1].number);
    if (!after || after[0] != ')' || after[1] != '\n' || !find_name_key(at, key_length, &out->head))
        return NULL;
    out->head.has_id = true;
    out->head.count = 1;
    return after + 2;
}

/* Scans lines from `at` for as long as there is room for their tokens, and returns where it stopped. */
static const char *scan_some_lines(const char *at, const char *end, struct step_cache *cache,
                                   struct scanned_block *block)
{
    union token *out = block->tokens.items + block->tokens.count;
    const union token *last_start = block->tokens.items + block->tokens.capacity - MOST_TOKENS_OF_A_LINE;
    uint32_t line = block->line_count;
    for (const char *next; at < end && out <= last_start; at = next) {
        line++;
        next = is_letter(*at) ? scan_plain_name_line(at, out) : scan_plain_cost_line(at, cache, out);
        if (!next) {
            next = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
            if (!scan_line(slice_trim(slice_between(at, next - 1)), out))
                continue;
        }
        out->head.line = line;
        out += 1 + out->head.count;
    }
    block->tokens.count = (size_t)(out - block->tokens.items);
    block->line_count = line;
    return at;
}

static bool scan_whole_lines(struct slice text, struct scanned_block *block)
{
    struct step_cache cache = {0};
    for (const char *at = text.data, *end = at + text.length; at < end; at = scan_some_lines(at, end, &cache, block))
        if (!vector_reserve(&block->tokens, text.length / 3 + MOST_TOKENS_OF_A_LINE))
            return false;
    return true;
}

bool callgrind_scan(struct slice text, struct scanned_block *block)
{
    block->tokens.count = block->whole_tokens = block->line_count = 0;
    text_truncate(&block->unfinished, 0);
    if (text.length == 0)
        return true;
    const size_t whole = slice_through_last(text, '\n').length;
    if (!scan_whole_lines(slice_head(text, whole), block))
        return false;
    block->whole_tokens = block->tokens.count;
    if (whole == text.length)
        return true;
    text_append(&block->unfinished, slice_from(text, whole));
    text_append_byte(&block->unfinished, '\n');
    const size_t length = block->unfinished.length;
    text_append(&block->unfinished, SLICE("\0\0\0\0\0\0\0\0")); /* as a stream's padding */
    return !block->unfinished.failed && scan_whole_lines(slice_head(text_slice(&block->unfinished), length), block);
}

void callgrind_block_free(struct scanned_block *block)
{
    if (!block)
        return;
    vector_free(&block->tokens);
    text_free(&block->unfinished);
    memory_free(block);
}
