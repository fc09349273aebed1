/* Cutting a block of `perf script` text into samples. */
#include "core/formats/perf/block.h"

#include "core/formats/perf/lines.h"
#include "core/formats/shared/perf_words.h"
#include "core/formats/shared/stack_depth.h"

enum { NEXT_LINE_SEEN = 18 }; /* a tab, an address and a blank */

enum scanner_state {
    BETWEEN_SAMPLES,
    AFTER_HEADER,
    AFTER_ONE_LINE_SAMPLE, /* unless a call chain follows after all */
    IN_CALL_CHAIN,
    IN_SIDE_RECORD,
};

struct perf_scanner {
    struct perf_block *block;
    struct stream *stream;
    enum scanner_state state;
    size_t first_frame;      /* of the open sample */
    struct slice last_frame; /* the text of its latest frame; the whole block stays buffered */
    uint32_t last_command, last_event;
    bool is_double_spaced;
    bool is_in_command_line; /* of the header, which is printed with any newlines that it has */
};

static bool is_in_sample(const struct perf_scanner *scanner)
{
    return scanner->state != BETWEEN_SAMPLES && scanner->state != IN_SIDE_RECORD;
}

static void close_sample(struct perf_scanner *scanner)
{
    struct perf_block *block = scanner->block;
    if (is_in_sample(scanner)) {
        const size_t depth = block->frames.count - scanner->first_frame;
        stack_depth_check(depth, scanner->stream->diag, stream_where(scanner->stream));
        vector_last(&block->samples).depth = (uint32_t)depth;
        block->has_one_line_samples |= scanner->state == AFTER_ONE_LINE_SAMPLE;
    }
    scanner->state = BETWEEN_SAMPLES;
}

static bool push_frame(struct perf_scanner *scanner, struct slice text)
{
    const uint32_t id = strings_intern(&scanner->block->frame_texts, text);
    scanner->last_frame = text;
    return id != NO_ID && vector_push(&scanner->block->frames, id);
}

/* Neighbouring samples mostly have the same words. */
static bool intern_word(struct strings *words, struct slice word, uint32_t *last)
{
    if (*last == NO_ID || !slice_equal(strings_get(words, *last), word))
        *last = strings_intern(words, word);
    return *last != NO_ID;
}

static bool open_sample(struct perf_scanner *scanner, const struct perf_header *header)
{
    struct perf_block *block = scanner->block;
    close_sample(scanner);
    scanner->is_in_command_line = scanner->is_double_spaced = false;
    if (header->is_side_record) {
        scanner->state = IN_SIDE_RECORD;
        return true;
    }
    if (!intern_word(&block->words, header->command, &scanner->last_command) ||
        !intern_word(&block->words, header->event, &scanner->last_event))
        return false;
    const struct perf_sample sample = {
        .nanoseconds = header->nanoseconds,
        .period = header->has_period ? header->period : 1,
        .tid = header->tid,
        .command = scanner->last_command,
        .event = scanner->last_event,
        .has_tid = header->has_tid,
        .has_time = header->has_time,
        .has_period = header->has_period,
    };
    if (!vector_push(&block->samples, sample))
        return false;
    scanner->first_frame = block->frames.count;
    scanner->state = header->frame.length ? AFTER_ONE_LINE_SAMPLE : AFTER_HEADER;
    return !header->frame.length || push_frame(scanner, header->frame);
}

static bool add_frame_line(struct perf_scanner *scanner, struct slice line)
{
    if (scanner->state != IN_CALL_CHAIN) {
        scanner->block->frames.count = scanner->first_frame;
        scanner->block->has_call_chains = true;
        scanner->state = IN_CALL_CHAIN;
    }
    return push_frame(scanner, line);
}

/* A frame and the source line right under it are kept as one text. */
static bool add_source_line(struct perf_scanner *scanner, struct slice line)
{
    const struct slice frame = scanner->last_frame;
    if (scanner->state == AFTER_HEADER || line.data - (frame.data + frame.length) > (ptrdiff_t)strlen("\r\n") ||
        slice_find_byte(frame, '\n') != SLICE_NOT_FOUND)
        return true;
    scanner->block->frames.count--;
    return push_frame(scanner, slice_between(frame.data, line.data + line.length));
}

/* Lines such as "401234 Interpreter: (a.map)" and "ilen: 3 insn: 48" have the shape of a header without a time. */
static bool starts_sample(struct slice line, bool expects_frames, struct perf_header *header)
{
    if (expects_frames && slice_starts(line, "\t") && perf_is_frame(line) && !slice_has(line, ": "))
        return false;
    if (!perf_parse_header(line, header))
        return false;
    return header->has_time || !((expects_frames && perf_is_frame(line)) || perf_is_other_field(slice_trim(line)));
}

static void skip_line(const struct perf_scanner *scanner, struct slice trimmed)
{
    struct stream *stream = scanner->stream;
    if (scanner->state == IN_SIDE_RECORD || scanner->is_in_command_line || perf_is_prompt(trimmed))
        return;
    if (is_in_sample(scanner) || perf_is_frame(trimmed))
        diag_warn_partial(stream->diag, stream_where(stream), "skipped a line that is no frame of a sample: %.*s",
                          SLICE_SHOWN(trimmed));
    else
        diag_warn(stream->diag, stream_where(stream), "skipped a line that starts no sample: %.*s",
                  SLICE_SHOWN(trimmed));
}

/* Only the indentation tells frames from headers, and a call chain may have no header at all. */
static bool read_bare_line(struct perf_scanner *scanner, struct slice line)
{
    struct perf_header header = {0};
    if (perf_is_chain_frame(line))
        return (is_in_sample(scanner) || open_sample(scanner, &header)) && add_frame_line(scanner, line);
    perf_parse_bare_header(line, &header);
    if (!header.frame.length && is_in_sample(scanner) && perf_is_source_line(line))
        return add_source_line(scanner, line);
    if (header.frame.length ||
        perf_is_chain_frame(slice_head(slice_between(scanner->stream->cursor, scanner->stream->end), NEXT_LINE_SEEN)))
        return open_sample(scanner, &header);
    if (!perf_is_other_field(slice_trim(line)))
        skip_line(scanner, slice_trim(line));
    return true;
}

static bool note_mapping(struct perf_block *block, struct slice line)
{
    const struct slice record = slice_from(line, slice_find(line, "PERF_RECORD_MMAP"));
    return record.length == 0 ||
           strings_intern(&block->mappings, slice_from(record, slice_find_byte(record, '['))) != NO_ID;
}

/* Mail may put an empty line after every line. That shows first between a header and its frames. */
static bool goes_on_after_empty_line(const struct perf_scanner *scanner)
{
    if (scanner->block->has_bare_headers ||
        !(scanner->state == AFTER_HEADER || (scanner->state == IN_CALL_CHAIN && scanner->is_double_spaced)))
        return false;
    struct slice rest = slice_between(scanner->stream->cursor, scanner->stream->end);
    const struct slice next = slice_take_field(&rest, '\n');
    struct perf_header header;
    return !starts_sample(next, true, &header) && (perf_is_frame(next) || perf_is_source_line(next));
}

/* False when memory runs out. */
static bool read_line(struct perf_scanner *scanner, struct slice line)
{
    const struct slice trimmed = slice_trim(line);
    struct perf_header header;
    if (trimmed.length == 0) {
        scanner->is_double_spaced = goes_on_after_empty_line(scanner);
        if (!scanner->is_double_spaced)
            close_sample(scanner);
        return true;
    }
    if (perf_is_comment(trimmed)) {
        scanner->is_in_command_line = slice_starts(trimmed, "# cmdline :") ||
                                      (scanner->is_in_command_line && !slice_starts(trimmed, "# event :"));
        return strings_intern(&scanner->block->comments, trimmed) != NO_ID;
    }
    if (scanner->block->has_bare_headers)
        return read_bare_line(scanner, line);
    const bool expects_frames = scanner->state == AFTER_HEADER || scanner->state == IN_CALL_CHAIN;
    if (starts_sample(line, expects_frames, &header))
        return open_sample(scanner, &header) && (!header.is_side_record || note_mapping(scanner->block, line));
    if (perf_is_other_field(trimmed)) {
        close_sample(scanner);
        return true;
    }
    if (is_in_sample(scanner) && perf_is_source_line(line))
        return add_source_line(scanner, line);
    if (is_in_sample(scanner) && perf_is_frame(line))
        return add_frame_line(scanner, line);
    skip_line(scanner, trimmed);
    return true;
}

/* What can be said of a last line that has no newline. */
enum last_line { LAST_LINE_WHOLE, LAST_LINE_USABLE, LAST_LINE_CUT };

static bool ends_in_module(struct slice frame)
{
    return perf_parse_frame(frame).names_module && !slice_ends(frame, "(anonymous namespace)") &&
           slice_count_byte(frame, '(') <= slice_count_byte(frame, ')');
}

static bool follows_frame(struct slice trimmed)
{
    struct slice file;
    uint32_t number;
    return perf_is_other_field(trimmed) ||
           (perf_is_source_line(trimmed) && (slice_ends(trimmed, "]") || slice_starts(trimmed, "??:") ||
                                             perf_parse_source_line(trimmed, &file, &number)));
}

/* A name that was cut short could pass for another function's, so a frame needs its module, or to have come before. */
static enum last_line judge_last_line(const struct perf_scanner *scanner, struct slice line)
{
    const struct perf_block *block = scanner->block;
    const struct slice trimmed = slice_trim(line);
    if (perf_is_comment(trimmed) || (perf_is_prompt(trimmed) && !perf_is_frame(trimmed)))
        return LAST_LINE_WHOLE;
    struct perf_header header;
    const bool is_header = perf_parse_header(line, &header) && header.has_time;
    if (block->has_bare_headers)
        perf_parse_bare_header(line, &header);
    const struct slice frame = is_header ? header.frame : trimmed;
    if ((frame.length && ends_in_module(frame)) || strings_find(&block->frame_texts, line) != NO_ID ||
        strings_find(&block->frame_texts, header.frame) != NO_ID)
        return LAST_LINE_WHOLE;
    if (is_header) /* where no sample has a frame, as with tracepoints, nothing after the event counts */
        return block->samples.count && block->frames.count == 0 && header.event.length ? LAST_LINE_USABLE
                                                                                       : LAST_LINE_CUT;
    return is_in_sample(scanner) && scanner->state != AFTER_HEADER && follows_frame(trimmed) ? LAST_LINE_USABLE
                                                                                             : LAST_LINE_CUT;
}

static void drop_cut_sample(struct perf_scanner *scanner, struct slice line)
{
    if (scanner->state == AFTER_HEADER || scanner->state == IN_CALL_CHAIN) {
        scanner->block->samples.count--;
        scanner->block->frames.count = scanner->first_frame;
        scanner->state = BETWEEN_SAMPLES;
    } else if (slice_trim(line).length == 0) {
        return;
    }
    diag_warn_partial(scanner->stream->diag, stream_where(scanner->stream),
                      "the file is cut off inside a sample, which is left out");
}

/* The bulk of a file: a line of a call chain that was a frame before. */
static inline bool add_known_frame(struct perf_scanner *scanner, struct slice line)
{
    if (scanner->state != IN_CALL_CHAIN || line.length == 0)
        return false;
    const uint32_t id = strings_find(&scanner->block->frame_texts, line);
    scanner->last_frame = id == NO_ID ? scanner->last_frame : line;
    return id != NO_ID && vector_push(&scanner->block->frames, id);
}

/* Whether the line, which has no newline, is to be read. */
static bool admit_last_line(struct perf_scanner *scanner, struct slice line)
{
    const enum last_line verdict = judge_last_line(scanner, line);
    if (verdict == LAST_LINE_USABLE)
        diag_warn(scanner->stream->diag, stream_where(scanner->stream),
                  "the last line has no newline: if the file is cut off, its last sample is incomplete");
    else if (verdict == LAST_LINE_CUT)
        drop_cut_sample(scanner, line);
    return verdict != LAST_LINE_CUT;
}

/* Whether the outermost frame of the last sample has come before, and always with a caller. */
static bool ends_in_inner_frame(const struct perf_block *block)
{
    const uint32_t *frames = block->frames.items, last = vector_last(&block->frames);
    bool has_come = false;
    for (size_t i = 0; i + 1 < block->samples.count; frames += block->samples.items[i++].depth) {
        const uint32_t depth = block->samples.items[i].depth;
        if (depth && frames[depth - 1] == last)
            return false;
        for (uint32_t frame = 0; frame < depth; frame++)
            has_come |= frames[frame] == last;
    }
    return has_come;
}

void perf_block_read(struct perf_block *block, struct stream *stream)
{
    struct perf_scanner scanner = {.block = block, .stream = stream, .last_command = NO_ID, .last_event = NO_ID};
    for (struct slice line; stream_line(stream, &line);) {
        if (stream->line_is_unfinished && !admit_last_line(&scanner, line))
            continue;
        if (!add_known_frame(&scanner, line) && !diag_allocated(stream->diag, read_line(&scanner, line)))
            return;
    }
    block->ends_in_header = scanner.state == AFTER_HEADER;
    block->ends_in_inner_frame = scanner.state == IN_CALL_CHAIN && ends_in_inner_frame(block);
    close_sample(&scanner);
}

size_t perf_block_cut(struct slice data)
{
    for (size_t end = slice_find_last_byte(data, '\n'); end != SLICE_NOT_FOUND;) {
        const size_t previous_end = slice_find_last_byte(slice_head(data, end), '\n');
        const size_t start = previous_end == SLICE_NOT_FOUND ? 0 : previous_end + 1;
        const struct slice line = slice_from(slice_head(data, end), start), trimmed = slice_trim(line);
        struct perf_header header;
        if (trimmed.length == 0)
            return end + 1;
        if (!perf_is_comment(trimmed) && starts_sample(line, true, &header))
            return start;
        end = previous_end;
    }
    return 0;
}

size_t perf_block_cut_bare(struct slice data)
{
    const size_t blank_line = slice_find_last(data, "\n\n");
    if (blank_line != SLICE_NOT_FOUND)
        return blank_line + strlen("\n\n");
    const size_t end = slice_find_last_byte(data, '\n');
    return end == SLICE_NOT_FOUND || slice_has(data, "\n\t") ? 0 : end + 1;
}

void perf_block_free(struct perf_block *block)
{
    vector_free(&block->samples);
    vector_free(&block->frames);
    strings_free(&block->frame_texts);
    strings_free(&block->words);
    strings_free(&block->comments);
    strings_free(&block->mappings);
}
