/* The grammar of single lines of `perf script`. A command may hold blanks, digits and colons, so a header is read
 * outward from its time, or else from its event. */
#include "core/formats/perf/lines.h"

#include "core/base/number.h"
#include "core/formats/shared/perf_words.h"

enum {
    ADDRESS_WIDTH = 16, /* perf pads an address to this, and a period to less */
    PERIOD_WIDTH = 10,  /* and a thread id to less again */
    FEWEST_ADDRESS_DIGITS = 4,
};

static bool is_hex(struct slice word, size_t fewest_digits)
{
    for (size_t i = 0; i < word.length; i++)
        if (hex_digit_value(word.data[i]) < 0)
            return false;
    return word.length >= fewest_digits && word.length <= ADDRESS_WIDTH;
}

static struct slice first_word(struct slice text)
{
    return slice_take_word(&text);
}

static bool is_event(struct slice word)
{
    if (!slice_ends(word, ":"))
        return false;
    for (size_t i = 0; i < word.length; i++)
        if (is_letter(word.data[i]))
            return true;
    return false;
}

static bool is_side_record(struct slice word)
{
    return slice_starts(word, "PERF_RECORD_");
}

static bool is_cpu(struct slice word)
{
    int64_t cpu;
    return slice_take(&word, "[") && slice_take_end(&word, "]") && number_parse_i64(word, &cpu);
}

static bool parse_tid(struct slice word, int64_t *tid)
{
    if (!number_take_i64(&word, tid))
        return false;
    return word.length == 0 || (slice_take(&word, "/") && number_parse_i64(word, tid));
}

static bool is_tid_or_cpu(struct slice word)
{
    int64_t tid;
    return parse_tid(word, &tid) || is_cpu(word);
}

/* What `-F +misc` prints. */
static bool is_mode(struct slice word)
{
    for (size_t i = 0; i < word.length; i++)
        if (slice_find_byte(SLICE("KUHGgMESp"), word.data[i]) == SLICE_NOT_FOUND)
            return false;
    return word.length > 0;
}

/* Reads "COMM [PID/]TID [[CPU]] [MISC] [DATE TIME-OF-DAY]" from its end. */
static void parse_thread(struct slice left, struct perf_header *header)
{
    struct slice word = slice_take_last_word(&left), further = left;
    if (word.length > 2 && word.data[2] == ':' && slice_count_byte(slice_take_last_word(&further), '-') == 2) {
        left = further;
        word = slice_take_last_word(&left);
    }
    further = left;
    if (is_mode(word) && is_tid_or_cpu(slice_take_last_word(&further)))
        word = slice_take_last_word(&left);
    if (is_cpu(word))
        word = slice_take_last_word(&left);
    header->has_tid = parse_tid(word, &header->tid);
    if (!header->has_tid && word.length)
        left = slice_between(left.length ? left.data : word.data, word.data + word.length);
    header->command = slice_trim(left);
}

/* Whether the colon at `colon` ends a word of seconds with 6 or 9 decimals, which then starts at `start`. */
static bool parse_time(struct slice line, size_t colon, size_t *start, uint64_t *nanoseconds)
{
    if (colon + 1 < line.length && !is_blank(line.data[colon + 1]))
        return false;
    size_t at = colon;
    while (at && (is_digit(line.data[at - 1]) || line.data[at - 1] == '.' || line.data[at - 1] == ','))
        at--;
    struct slice word = slice_from(slice_head(line, colon), at);
    uint64_t seconds, fraction;
    if ((at && !is_blank(line.data[at - 1])) || !number_take_u64(&word, &seconds) ||
        !(slice_take(&word, ".") || slice_take(&word, ",")))
        return false;
    const size_t decimals = word.length;
    if ((decimals != 6 && decimals != 9) || !number_take_u64(&word, &fraction) || word.length)
        return false;
    *start = at;
    *nanoseconds = seconds * 1000000000 + fraction * (decimals == 6 ? 1000 : 1);
    return true;
}

static void parse_rest(struct slice rest, struct perf_header *header)
{
    const struct slice word = first_word(rest);
    const bool is_padded = word.length && word.data + word.length - rest.data >= ADDRESS_WIDTH;
    if (is_hex(word, is_padded ? 1 : FEWEST_ADDRESS_DIGITS))
        header->frame = slice_trim_start(rest);
}

/* Reads "[PERIOD] [EVENT:] [REST]". With no event, digits may be the period or the address of the only frame. */
static void parse_after_time(struct slice rest, struct perf_header *header)
{
    struct slice after = rest, word = slice_take_word(&after);
    if (number_parse_u64(word, &header->period)) {
        const bool is_padded = word.data + word.length - rest.data >= ADDRESS_WIDTH;
        const struct slice after_period = after;
        word = slice_take_word(&after);
        header->has_period = is_event(word) || (!is_padded && (!word.length || is_hex(word, FEWEST_ADDRESS_DIGITS)));
        if (header->has_period)
            rest = after_period;
    }
    header->is_side_record = is_side_record(word);
    if (is_event(word)) {
        header->event = slice_head(word, word.length - 1);
        rest = after;
    }
    parse_rest(rest, header);
}

static bool parse_timed_header(struct slice line, struct perf_header *header)
{
    for (size_t at = 0, found, start; (found = slice_find_byte(slice_from(line, at), ':')) != SLICE_NOT_FOUND;) {
        at += found + 1;
        if (parse_time(line, at - 1, &start, &header->nanoseconds)) {
            header->has_time = true;
            parse_thread(slice_head(line, start), header);
            parse_after_time(slice_from(line, at), header);
            return true;
        }
    }
    return false;
}

/* Whether the last word of `left` is a period, by its padding. */
static bool ends_in_period(struct slice left, uint64_t *period)
{
    struct slice before = left;
    const struct slice word = slice_take_last_word(&before);
    const size_t width = slice_trim_end(left).length - slice_trim_end(before).length;
    const bool is_right_aligned_command = slice_trim(before).length == 0 && width > PERIOD_WIDTH;
    return width >= PERIOD_WIDTH && !is_right_aligned_command && number_parse_u64(word, period);
}

static bool parse_timeless_header(struct slice line, struct perf_header *header)
{
    struct slice rest = line, previous = slice_take_word(&rest), before_previous = {0};
    header->is_side_record = is_side_record(previous);
    for (struct slice word; !header->is_side_record && (word = slice_take_word(&rest)).length;) {
        header->is_side_record = is_side_record(word) && is_tid_or_cpu(previous);
        if (!header->is_side_record && is_event(word) && is_tid_or_cpu(previous)) {
            header->has_period = (is_tid_or_cpu(before_previous) && number_parse_u64(previous, &header->period)) ||
                                 ends_in_period(slice_between(line.data, word.data), &header->period);
            parse_thread(slice_between(line.data, header->has_period ? previous.data : word.data), header);
            header->event = slice_head(word, word.length - 1);
            parse_rest(rest, header);
            return true;
        }
        before_previous = previous;
        previous = word;
    }
    return header->is_side_record;
}

bool perf_parse_header(struct slice line, struct perf_header *header)
{
    *header = (struct perf_header){0};
    return parse_timed_header(line, header) || parse_timeless_header(line, header);
}

void perf_parse_bare_header(struct slice line, struct perf_header *header)
{
    *header = (struct perf_header){0};
    struct slice left = line;
    for (struct slice rest = line, word = {0}; !header->frame.length && slice_trim(rest).length;) {
        const char *field = word.length ? word.data + word.length : line.data;
        word = slice_take_word(&rest);
        if (is_hex(word, 1) && *word.data != '0' && word.data + word.length - field > ADDRESS_WIDTH) {
            header->frame = slice_between(word.data, line.data + line.length);
            left = slice_between(line.data, field);
        }
    }
    struct slice before = left;
    const struct slice event = slice_take_last_word(&before);
    if (is_event(event)) {
        header->event = slice_head(event, event.length - 1);
        left = slice_between(line.data, event.data);
    }
    header->has_period = ends_in_period(left, &header->period);
    if (header->has_period)
        slice_take_last_word(&left);
    parse_thread(left, header);
}

bool perf_is_chain_frame(struct slice line)
{
    return slice_take(&line, "\t") && line.length >= ADDRESS_WIDTH &&
           is_hex(slice_trim_start(slice_head(line, ADDRESS_WIDTH)), 1) &&
           (line.length == ADDRESS_WIDTH || line.data[ADDRESS_WIDTH] == ' ');
}

bool perf_is_frame(struct slice line)
{
    return is_hex(first_word(line), 1);
}

static const char *const other_fields[] = {" ilen: ", " insn: ", " ABI:"};

/* "0x4011/0x4022/P/-/-/0" */
static bool is_branch(struct slice word)
{
    return slice_starts(word, "0x") && slice_has(word, "/0x");
}

bool perf_is_other_field(struct slice trimmed)
{
    for (size_t i = 0; i < COUNT_OF(other_fields); i++)
        if (slice_starts(trimmed, other_fields[i] + 1))
            return true;
    return slice_starts(trimmed, "|") || is_branch(first_word(trimmed));
}

/* Without a call chain, those fields follow the frame on its line. */
static struct slice without_other_fields(struct slice line)
{
    for (size_t i = 0; i < COUNT_OF(other_fields); i++)
        line = slice_head(line, slice_find(line, other_fields[i]));
    const size_t branches = slice_find(line, " 0x");
    return is_branch(first_word(slice_from(line, branches))) ? slice_head(line, branches) : line;
}

bool perf_is_source_line(struct slice line)
{
    const bool has_usual_indent = slice_starts(line, "  ") && line.length > 2 && !is_blank(line.data[2]);
    if (!has_usual_indent && perf_is_frame(line))
        return false;
    line = slice_trim(without_other_fields(line));
    slice_take_end(&line, " (inlined)");
    if (slice_take_end(&line, "]"))
        return is_hex(slice_from(line, slice_find_last_byte(line, '[') + 1), 1);
    struct slice file;
    uint32_t number;
    return slice_starts(line, "??:") || slice_is(line, ":0") || slice_ends(line, ":?") ||
           perf_parse_source_line(line, &file, &number) || (has_usual_indent && !perf_is_frame(line));
}

/* With `-F +addr` a data address, and perhaps its symbol, come before the frame. */
static struct slice from_last_padded_address(struct slice line)
{
    struct slice rest = line;
    const char *end = line.data + line.length;
    for (struct slice word = slice_take_word(&rest); word.length;) {
        const char *field = word.data + word.length;
        word = slice_take_word(&rest);
        if (is_hex(word, 1) && word.data + word.length - field > ADDRESS_WIDTH)
            line = slice_between(word.data, end);
    }
    return line;
}

/* Removes the last balanced group in parentheses, if it ends the text and a blank comes before it. */
static bool take_module(struct slice *text, struct slice *module)
{
    if (!slice_ends(*text, ")"))
        return false;
    size_t open = 0, at = text->length;
    do {
        at--;
        open += text->data[at] == ')';
        open -= text->data[at] == '(';
    } while (open && at);
    if (open || (at && !is_blank(text->data[at - 1])))
        return false;
    *module = slice_from(slice_head(*text, text->length - 1), at + 1);
    *text = slice_trim_end(slice_head(*text, at));
    return true;
}

static struct slice without_offset(struct slice name)
{
    const size_t offset = slice_find_last(name, "+0x");
    return offset != SLICE_NOT_FOUND && is_hex(slice_from(name, offset + strlen("+0x")), 1) ? slice_head(name, offset)
                                                                                            : name;
}

struct perf_frame perf_parse_frame(struct slice text)
{
    struct perf_frame frame = {0};
    struct slice symbol = from_last_padded_address(without_other_fields(slice_take_field(&text, '\n')));
    struct slice source = slice_trim(without_other_fields(text));
    number_parse_hex(slice_take_word(&symbol), &frame.address);
    symbol = slice_trim(symbol);

    frame.is_inlined = slice_take_end(&source, " (inlined)");
    perf_parse_source_line(source, &frame.file, &frame.line);
    frame.names_module = !frame.is_inlined && take_module(&symbol, &frame.module);
    frame.is_inlined |= slice_is(frame.module, "inlined");
    if (frame.is_inlined || slice_is(frame.module, "[unknown]"))
        frame.module = (struct slice){0};

    frame.module = without_offset(frame.module); /* -F +dsoff */
    symbol = without_offset(symbol);
    if (!slice_is(symbol, "[unknown]"))
        frame.symbol = symbol;
    return frame;
}
