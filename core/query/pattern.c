/* PCRE2, with smart case and limits. */
#include "core/query/pattern.h"

#include "core/base/compare.h"
#include "core/base/pcre.h"
#include "core/base/utf8.h"

enum {
    /* PCRE2's own limit lets a runaway pattern burn a tenth of a second on each name. But a plain "a.*b.*[0-9]" takes
     * many steps on a C++ name of ten thousand bytes, so the limit follows the length. */
    STEPS_FOR_EACH_BYTE = 1000,
    FEWEST_STEPS = 200000,
    MOST_STEPS = 100000000,
    LONGEST_SHORT_NAME = 200,
    USUAL_STEPS = 4000,
    USUAL_SQUARES = 4,
    MOST_SLOW_NAMES = 10000,
    NAMES_BETWEEN_LOOKS = 32,
    JIT_STACK_START = 32 << 10,
    JIT_STACK_LIMIT = 4 << 20,
    HEAP_LIMIT_KIB = 16 << 10,
};

static const char special_bytes[] = "\\^$.|?*+()[]{}";

enum answer { NOT_ASKED, NO, YES };

struct pattern {
    struct text text;
    pcre2_general_context *allocator;
    pcre2_code *code;
    pcre2_match_context *limits;
    pcre2_match_data *match;
    pcre2_jit_stack *jit_stack;
    size_t whole_length; /* of the only names that it can match, or 0 */
    uint32_t names_tried, slow_names;
    bool ran_away;
    VECTOR(uint8_t) answers; /* enum answer, by id */
};

/* The capitals of Latin-1, Latin Extended-A, Greek and Cyrillic, whatever the locale. */
static bool is_capital(uint32_t c)
{
    if (c >= 0x100 && c <= 0x17e)
        return c != 0x138 && c != 0x149 && (c % 2 == 1) == ((c >= 0x139 && c <= 0x148) || c >= 0x179);
    return (c >= 'A' && c <= 'Z') || (c >= 0xc0 && c <= 0xde && c != 0xd7) || (c >= 0x391 && c <= 0x3a9) ||
           (c >= 0x400 && c <= 0x42f);
}

/* The letter of an escape such as \S is no capital. */
static bool has_capital(struct slice text)
{
    while (text.length) {
        uint32_t character = 0;
        const size_t length = utf8_decode(text, &character);
        if (length && is_capital(character))
            return true;
        text = slice_from(text, character == '\\' ? 2 : length ? length : 1);
    }
    return false;
}

/* The usual lens is a whole name in ASCII, as pattern_quote() writes it. Most names then differ from it in length. */
static size_t length_of_whole_name(struct slice text)
{
    slice_take(&text, "(?-i)");
    if (!slice_take(&text, "^"))
        return 0;
    for (size_t length = 0; text.length; text = slice_from(text, 1), length++) {
        if (slice_is(text, "$"))
            return length;
        const bool is_escaped = slice_take(&text, "\\");
        if (text.length == 0 || (*text.data & 0x80) || is_escaped != (strchr(special_bytes, *text.data) != NULL))
            break;
    }
    return 0;
}

static bool compile(struct pattern *pattern, size_t *error_offset, struct diag *diag)
{
    pcre2_compile_context *context = pcre2_compile_context_create(pattern->allocator);
    if (!context)
        return diag_out_of_memory(diag);
    const struct slice text = text_slice(&pattern->text);
    const uint32_t options =
        PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C | (has_capital(text) ? 0 : PCRE2_CASELESS);
    int error = 0;
    PCRE2_SIZE offset = 0;
    pattern->code = pcre2_compile((PCRE2_SPTR)text.data, text.length, options, &error, &offset, context);
    pcre2_compile_context_free(context);
    if (pattern->code)
        return true;
    if (error == PCRE2_ERROR_HEAP_FAILED)
        return diag_out_of_memory(diag);
    PCRE2_UCHAR cause[200] = "";
    pcre2_get_error_message(error, cause, sizeof cause);
    if (error_offset)
        *error_offset = offset;
    return diag_usage(diag, "bad pattern '%.*s': %s at offset %zu", SLICE_SHOWN(text), (const char *)cause, offset);
}

static bool prepare_to_match(struct pattern *pattern)
{
    pattern->limits = pcre2_match_context_create(pattern->allocator);
    pattern->match = pcre2_match_data_create(1, pattern->allocator);
    if (!pattern->limits || !pattern->match)
        return false;
#ifdef PCRE2_ERROR_HEAPLIMIT
    pcre2_set_heap_limit(pattern->limits, HEAP_LIMIT_KIB);
#endif
    /* Without the JIT, matching is only slower. */
    if (pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0) {
        pattern->jit_stack = pcre2_jit_stack_create(JIT_STACK_START, JIT_STACK_LIMIT, pattern->allocator);
        pcre2_jit_stack_assign(pattern->limits, NULL, pattern->jit_stack);
    }
    return true;
}

struct pattern *pattern_new(const char *text, size_t *error_offset, struct diag *diag)
{
    struct pattern *pattern = memory_zeroed(1, sizeof *pattern);
    if (!diag_allocated(diag, pattern != NULL))
        return NULL;
    text_append(&pattern->text, slice_of(text));
    pattern->whole_length = length_of_whole_name(slice_of(text));
    pattern->allocator = pcre_new_allocator();
    if (diag_allocated(diag, pattern->allocator && !pattern->text.failed) && compile(pattern, error_offset, diag) &&
        diag_allocated(diag, prepare_to_match(pattern)))
        return pattern;
    pattern_free(pattern);
    return NULL;
}

static int match_in_steps(struct pattern *pattern, struct slice name, size_t steps)
{
    pcre2_set_match_limit(pattern->limits, (uint32_t)steps);
    return pcre2_match(pattern->code, (PCRE2_SPTR)(name.data ? name.data : ""), name.length, 0, 0, pattern->match,
                       pattern->limits);
}

/* Far more steps than the square of a short name's length come from nested repeats. A few such names may have them. */
static int match_within_limits(struct pattern *pattern, struct slice name)
{
    const size_t steps = MAX(MIN(name.length, MOST_STEPS / STEPS_FOR_EACH_BYTE) * STEPS_FOR_EACH_BYTE, FEWEST_STEPS);
    if (name.length <= LONGEST_SHORT_NAME) {
        const int result = match_in_steps(pattern, name, USUAL_STEPS + USUAL_SQUARES * name.length * name.length);
        if (result != PCRE2_ERROR_MATCHLIMIT || ++pattern->slow_names > MOST_SLOW_NAMES)
            return result;
    }
    return match_in_steps(pattern, name, steps);
}

bool pattern_matches(struct pattern *pattern, struct slice name, struct diag *diag)
{
    if (pattern->whole_length && name.length != pattern->whole_length)
        return false;
    /* Each name may take a little less than the limit. */
    if (diag->failure == FAILURE_CANCELLED ||
        (++pattern->names_tried % NAMES_BETWEEN_LOOKS == 0 && !diag_step(diag, 0)))
        return false;
    if (!pattern->ran_away) {
        const int result = match_within_limits(pattern, name);
        if (result >= 0)
            return true;
        if (result == PCRE2_ERROR_NOMATCH || (result <= PCRE2_ERROR_UTF8_ERR1 && result >= PCRE2_ERROR_UTF8_ERR21))
            return false;
        if (result == PCRE2_ERROR_NOMEMORY)
            return diag_out_of_memory(diag);
        pattern->ran_away = true;
    }
    return diag_usage(diag, "pattern '%.*s' takes too long to match; write it with fewer nested repeats",
                      SLICE_SHOWN(text_slice(&pattern->text)));
}

bool pattern_find(struct pattern *pattern, struct slice name, struct slice *match, struct diag *diag)
{
    if (!pattern_matches(pattern, name, diag))
        return false;
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(pattern->match);
    *match = slice_from(slice_head(name, ends[1]), ends[0]);
    return true;
}

bool pattern_matches_once(struct pattern *pattern, uint32_t id, struct slice name, struct diag *diag)
{
    if (!diag_allocated(diag, vector_extend(&pattern->answers, (size_t)id + 1, NOT_ASKED)))
        return false;
    uint8_t *answer = &pattern->answers.items[id];
    if (*answer == NOT_ASKED) {
        if (pattern_matches(pattern, name, diag))
            *answer = YES;
        else if (diag_ok(diag))
            *answer = NO;
    }
    return *answer == YES;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    pcre2_match_context_free(pattern->limits);
    pcre2_jit_stack_free(pattern->jit_stack);
    pcre2_code_free(pattern->code);
    pcre2_general_context_free(pattern->allocator);
    vector_free(&pattern->answers);
    text_free(&pattern->text);
    memory_free(pattern);
}

void pattern_quote(struct slice name, struct text *out)
{
    text_append_byte(out, '^');
    for (size_t i = 0; i < name.length; i++) {
        const char byte = name.data[i];
        if ((unsigned char)byte < ' ' || byte == '\x7f') {
            text_format(out, "\\x%02x", (unsigned)byte);
            continue;
        }
        if (strchr(special_bytes, byte))
            text_append_byte(out, '\\');
        text_append_byte(out, byte);
    }
    text_append_byte(out, '$');
}
