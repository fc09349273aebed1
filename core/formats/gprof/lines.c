/* Taking the lines of a gprof report apart. */
#include "core/formats/gprof/lines.h"

#include "core/base/memory.h"
#include "core/base/number.h"

enum { SHORTEST_RULE = 10, LONGEST_INDEX = 9, LONGEST_FIGURE = 18, MOST_DECIMALS = 9 };

/* So that the cursor stays in registers from one figure to the next. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* A third of a call graph is blanks, so they are skipped a word at a time. */
ALWAYS_INLINE void skip_blanks(struct slice *text)
{
    const char *at = text->data, *const end = at + text->length;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    for (uint64_t word; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        const uint64_t others = word ^ UINT64_C(0x2020202020202020);
        if (others) {
            at += __builtin_ctzll(others) / 8;
            break;
        }
    }
#endif
    while (at < end && *at <= ' ' && is_blank(*at))
        at++;
    *text = slice_between(at, end);
}

static inline bool take_byte(struct slice *text, char byte)
{
    if (text->length == 0 || *text->data != byte)
        return false;
    text->data++;
    text->length--;
    return true;
}

/* Takes the blanks that end a word. */
ALWAYS_INLINE bool take_gap(struct slice *text)
{
    if (text->length == 0 || !is_blank(*text->data))
        return false;
    skip_blanks(text);
    return true;
}

/* Digits, a point or a comma, and digits, as hundredths. */
ALWAYS_INLINE bool take_decimal(struct slice *text, double *hundredths)
{
    static const double powers_of_ten[MOST_DECIMALS + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    const char *const start = text->data, *const end = start + text->length;
    const char *at = start;
    uint64_t digits = 0;
    while (at < end && is_digit(*at))
        digits = digits * 10 + (uint64_t)(*at++ - '0');
    if (at == start || at == end || (*at != '.' && *at != ','))
        return false;
    const char *const fraction = ++at;
    while (at < end && is_digit(*at))
        digits = digits * 10 + (uint64_t)(*at++ - '0');
    const ptrdiff_t decimals = at - fraction;
    if (decimals == 0 || decimals > MOST_DECIMALS || at - start > LONGEST_FIGURE)
        return false;
    const double whole = (double)(int64_t)digits;
    *hundredths = decimals == 2 ? whole : whole * 100 / powers_of_ten[decimals];
    *text = slice_between(at, end);
    return true;
}

/* A decimal that is a word of its own, with more after it. */
ALWAYS_INLINE bool take_figure(struct slice *text, double *hundredths)
{
    struct slice rest = *text;
    if (!take_decimal(&rest, hundredths) || !take_gap(&rest))
        return false;
    *text = rest;
    return true;
}

/* "N", "N/ALL" or "N+RECURSIVE", as a word with more after it. */
ALWAYS_INLINE bool take_calls(struct slice *text, struct gprof_line *line)
{
    struct slice rest = *text;
    uint64_t calls, all, recursive = 0;
    if (!number_take_u64(&rest, &calls))
        return false;
    if (take_byte(&rest, '/') ? !number_take_u64(&rest, &all)
                              : take_byte(&rest, '+') && !number_take_u64(&rest, &recursive))
        return false;
    if (!take_gap(&rest))
        return false;
    line->calls = calls;
    line->graph.recursive_calls = recursive;
    line->has_calls = true;
    *text = rest;
    return true;
}

/* Takes " [N]" or " (N)" off the end of the label. */
static inline bool take_index(struct gprof_line *line)
{
    const char *const start = line->label.data;
    size_t at = line->label.length;
    if (at == 0 || (start[at - 1] != ']' && start[at - 1] != ')'))
        return false;
    const char opener = start[--at] == ']' ? '[' : '(';
    uint32_t index = 0, place = 1;
    size_t digits = 0;
    for (; at > 0 && is_digit(start[at - 1]) && digits < LONGEST_INDEX; at--, digits++, place *= 10)
        index += place * (uint32_t)(start[at - 1] - '0');
    if (digits == 0 || at < 3 || start[at - 1] != opener || !is_blank(start[at - 2]))
        return false;
    line->label = slice_trim_end(slice_head(line->label, at - 2));
    line->index = index;
    line->has_index = true;
    line->index_has_brackets = opener == '[';
    return true;
}

static bool parse_primary(struct slice rest, struct gprof_line *line)
{
    uint64_t index;
    double percent;
    if (!take_byte(&rest, '[') || !number_take_u64(&rest, &index) || !take_byte(&rest, ']'))
        return false;
    skip_blanks(&rest);
    if (!take_figure(&rest, &percent) || !take_figure(&rest, &line->self) || !take_figure(&rest, &line->graph.children))
        return false;
    take_calls(&rest, line);
    line->has_cost = true;
    line->label = rest;
    return take_index(line) && line->index == index;
}

/* `rest` follows the third figure. */
static bool parse_row_end(struct slice rest, struct gprof_line *line)
{
    if (is_digit(*rest.data)) {
        double self_per_call, total_per_call;
        if (!number_take_u64(&rest, &line->calls) || !take_gap(&rest) || !take_figure(&rest, &self_per_call) ||
            !take_figure(&rest, &total_per_call))
            return false;
        line->row.children_per_call = total_per_call - self_per_call;
        line->has_calls = true;
    }
    line->has_cost = true;
    line->label = rest;
    return true;
}

/* BSD's rows end in an index, and have one decimal in their percentage. In GNU's, "f<int>()) [4]" is the end of a
 * function that returns a reference to an array. */
static void take_row_index(struct slice text, struct gprof_line *line)
{
    const struct gprof_line whole = *line;
    if (!take_index(line) || !slice_ends(line->label, ")") || !slice_ends(whole.label, "]"))
        return;
    const struct slice percent = slice_take_word(&text);
    if (is_digit(percent.data[percent.length - 2]))
        *line = whole;
}

static enum gprof_line_kind parse_figures(struct slice text, struct gprof_line *line)
{
    struct slice rest = text;
    double first, second;
    if (take_figure(&rest, &first)) {
        if (!take_figure(&rest, &second))
            return GPROF_PROSE;
        if (take_figure(&rest, &line->self)) {
            line->row.percent = first;
            line->row.cumulative = second;
            if (!parse_row_end(rest, line))
                return GPROF_PROSE;
            if (line->label.data[line->label.length - 1] == ']' || line->label.data[line->label.length - 1] == ')')
                take_row_index(text, line);
            return GPROF_ROW;
        }
        line->self = first;
        line->graph.children = second;
        line->has_cost = true;
    }
    if (!take_calls(&rest, line))
        return GPROF_PROSE;
    line->label = rest;
    return take_index(line) ? GPROF_ARC : GPROF_PROSE;
}

static bool is_rule(struct slice text)
{
    return text.length >= SHORTEST_RULE && memcmp(text.data, text.data + 1, text.length - 1) == 0;
}

/* Two words such as "ms/call", of which only the part after the slash is translated. */
static bool parse_unit_heading(struct slice text, struct gprof_line *line)
{
    static const struct {
        const char *start;
        double scale;
    } units[] = {
        {"s/", 1},      {"ms/", 1e-3}, {"us/", 1e-6}, {"ns/", 1e-9}, {"ps/", 1e-12}, {"fs/", 1e-15},
        {"as/", 1e-18}, {"Ks/", 1e3},  {"Ms/", 1e6},  {"Gs/", 1e9},  {"Ts/", 1e12},
    };
    /* The columns before the two: "time seconds seconds calls", or their cut translations. */
    enum { FEWEST_WORDS_BEFORE = 3, MOST_WORDS_BEFORE = 8 };
    if (slice_find_byte(text, '/') == SLICE_NOT_FOUND)
        return false;
    struct slice rest = text, word = slice_take_word(&rest);
    for (size_t before = 0; before <= MOST_WORDS_BEFORE && rest.length; before++) {
        const struct slice next = slice_take_word(&rest);
        for (size_t i = 0; i < COUNT_OF(units) && before >= FEWEST_WORDS_BEFORE; i++) {
            if (slice_starts(word, units[i].start) && slice_equal(word, next) && slice_count_byte(word, '/') == 1) {
                line->heading.per_call_scale = units[i].scale;
                return true;
            }
        }
        if (slice_is(word, "/call") && slice_is(next, "/call") && slice_has(text, "cycles")) {
            line->heading.per_call_scale = 1;
            line->heading.counts_cycles = true;
            return true;
        }
        word = next;
    }
    return false;
}

void gprof_parse_line(struct slice text, struct gprof_line *line)
{
    *line = (struct gprof_line){.kind = GPROF_BLANK};
    skip_blanks(&text);
    if (text.length == 0)
        return;
    text = slice_trim_end(text);
    if (is_digit(*text.data))
        line->kind = parse_figures(text, line);
    else if (*text.data == '[')
        line->kind = parse_primary(text, line) ? GPROF_PRIMARY : GPROF_PROSE;
    else
        line->kind = *text.data == '-' && is_rule(text) ? GPROF_RULE : GPROF_PROSE;

    if (line->kind == GPROF_PROSE) {
        *line = (struct gprof_line){.label = text};
        line->kind = parse_unit_heading(text, line) ? GPROF_UNIT_HEADING : GPROF_PROSE;
    }
}

/* Labels are read from their end, because the name at their start may hold anything. */

static bool take_last_number(struct slice *text, uint64_t *value)
{
    size_t start = text->length;
    while (start > 0 && is_digit(text->data[start - 1]))
        start--;
    if (!number_parse_u64(slice_from(*text, start), value))
        return false;
    text->length = start;
    return true;
}

/* The arguments of a template have no blank before their '<'. */
bool gprof_take_cycle_tag(struct slice *label)
{
    struct slice rest = *label;
    uint64_t number;
    if (!slice_take_end(&rest, ">") || !take_last_number(&rest, &number) || !slice_take_end(&rest, " "))
        return false;
    struct slice word = slice_take_last_word(&rest);
    rest = slice_trim_end(rest);
    if (!slice_take(&word, "<") || !word.length || slice_has(word, "<") || slice_has(word, ">") || !rest.length)
        return false;
    *label = rest;
    return true;
}

/* " (FILE:LINE)" or " (FILE:LINE @ ADDRESS)". */
static void take_location(struct gprof_label *label)
{
    struct slice rest = label->name;
    if (!slice_take_end(&rest, ")") || rest.length == 0 || hex_digit_value(rest.data[rest.length - 1]) < 0)
        return;
    struct slice before_address = rest;
    uint64_t address = 0, line;
    const bool has_address = number_parse_hex(slice_take_last_word(&before_address), &address) &&
                             slice_is(slice_take_last_word(&before_address), "@");
    if (has_address)
        rest = slice_trim_end(before_address);
    if (!take_last_number(&rest, &line) || line > UINT32_MAX || !slice_take_end(&rest, ":"))
        return;
    const size_t opener = slice_find_last(rest, " (");
    if (opener == SLICE_NOT_FOUND)
        return;
    label->name = slice_trim_end(slice_head(rest, opener));
    label->file = slice_from(rest, opener + 2);
    label->line = (uint32_t)line;
    label->address = address;
    label->is_source_line = has_address;
}

struct gprof_label gprof_parse_label(struct slice text)
{
    struct gprof_label label = {.name = text};
    take_location(&label);
    return label;
}

bool gprof_label_is_cycle(struct slice label, uint64_t *number)
{
    /* A Rust name can be "<T>::f::<u8>". */
    if (!slice_take(&label, "<") || !slice_take_end(&label, ">") || slice_has(label, "<") || slice_has(label, ">"))
        return false;
    while (label.length && !is_digit(*label.data))
        label = slice_from(label, 1);
    return number_take_u64(&label, number);
}

bool gprof_parse_granularity(struct slice text, double *total)
{
    if (!slice_has(text, ":") || !slice_has(text, "%"))
        return false;
    size_t figures = 0;
    while (text.length) {
        if (take_decimal(&text, total)) {
            figures++;
            continue;
        }
        const bool was_digit = is_digit(*text.data);
        do
            text = slice_from(text, 1);
        while (was_digit && text.length && is_digit(*text.data));
    }
    return figures == 2;
}

bool gprof_parse_sample_period(struct slice text, struct slice *period)
{
    /* The unit comes from gmon.out, so it is not translated. */
    for (struct slice word = slice_take_word(&text); text.length;) {
        struct slice next = slice_take_word(&text);
        double seconds;
        slice_take_end(&next, ".");
        if (slice_is(next, "seconds") && number_parse_decimal(word, &seconds)) {
            *period = slice_between(word.data, next.data + next.length);
            return true;
        }
        word = next;
    }
    return false;
}
