/* Linux perf: the text of `perf script`, and perf.data by way of that command. */
#include "core/base/number.h"
#include "core/formats/load/pieces.h"
#include "core/formats/perf/data_file.h"
#include "core/formats/perf/lines.h"
#include "core/formats/perf/recording.h"
#include "core/formats/shared/perf_words.h"

enum { MOST_LINES_BEFORE_SAMPLES = 20 }; /* a prompt, or warnings that perf printed into the same file */

static bool is_start_of_samples(struct slice line, struct slice rest, bool is_first)
{
    struct perf_header header, second;
    if (!perf_parse_header(line, &header) || !(header.has_time || is_first))
        return false;
    struct slice next = {0};
    while (slice_trim(next).length == 0 && slice_take_line(&rest, &next))
        continue;
    return header.is_side_record || header.frame.length || perf_is_frame(next) || perf_parse_header(next, &second) ||
           (header.has_time && header.event.length && slice_trim(next).length == 0);
}

/* Whether the line is a header that can be read without its indentation. */
static bool is_whole_header(struct slice line)
{
    struct perf_header header;
    return !perf_is_chain_frame(line) && !perf_is_comment(slice_trim(line)) && !perf_is_other_field(slice_trim(line)) &&
           perf_parse_header(line, &header) &&
           (header.has_time || header.has_tid || header.command.length || header.is_side_record);
}

/* What looks like an address and a symbol is then far likelier the large values of a folded stack. */
static bool is_only_decimal_numbers(struct slice frame)
{
    uint64_t value;
    while (slice_trim(frame).length)
        if (!number_parse_u64(slice_take_word(&frame), &value))
            return false;
    return true;
}

/* With fields such as `-F comm,tid,ip,sym` only the padding of the addresses shows that it is perf's text. */
static bool has_bare_headers(struct slice text)
{
    enum { LINES_TRIED = 12 };
    size_t frames = 0, tried = 0;
    for (struct slice line, trimmed; tried < LINES_TRIED && slice_take_line(&text, &line);) {
        struct perf_header header;
        trimmed = slice_trim(line);
        if (trimmed.length == 0 || perf_is_comment(trimmed) || (tried == 0 && perf_is_prompt(trimmed)) ||
            (frames && perf_is_source_line(line)))
            continue;
        tried++;
        if (is_whole_header(line))
            return false;
        perf_parse_bare_header(line, &header);
        if (perf_is_chain_frame(line) || (header.frame.length && !is_only_decimal_numbers(header.frame)))
            frames++;
        else if (text.length && !perf_is_chain_frame(slice_head(text, slice_find_byte(text, '\n'))))
            return false;
    }
    return frames > 0;
}

/* A text that lost its start may open with frames too. */
static bool has_whole_header(struct slice text)
{
    for (struct slice line; slice_take_line(&text, &line);)
        if (is_whole_header(line))
            return true;
    return false;
}

static enum certainty probe(const struct source_head *head)
{
    if (perf_is_data_file(head->bytes))
        return MAGIC_NUMBER;
    size_t other_lines = 0;
    bool has_perf_header = false;
    struct slice rest = head->text;
    for (struct slice line; other_lines <= MOST_LINES_BEFORE_SAMPLES && slice_take_line(&rest, &line);) {
        const struct slice trimmed = slice_trim(line);
        if (trimmed.length == 0 || perf_is_comment(trimmed))
            has_perf_header |= slice_starts(trimmed, "# captured on");
        else if (is_start_of_samples(line, rest, other_lines == 0))
            return LINES_FIT;
        else
            other_lines += other_lines || !perf_is_prompt(trimmed);
    }
    /* Cleaning may take the padding away. But with carriage returns alone, the bytes would be one long line. */
    const struct slice padded = slice_has(head->bytes, "\n") ? head->bytes : head->text;
    return (has_perf_header && other_lines == 0) || has_bare_headers(padded) ? LINES_FIT : NOT_MINE;
}

static void read_block(struct piece *piece)
{
    const struct perf_recording *recording = piece->context;
    struct perf_block *block = memory_zeroed(1, sizeof *block);
    piece->result = block;
    if (!diag_allocated(piece->diag, block != NULL))
        return;
    block->has_bare_headers = recording->has_bare_headers;
    perf_block_read(block, piece->stream);
}

static void join_block(struct piece *piece)
{
    struct perf_recording *recording = piece->context;
    struct perf_block *block = piece->result;
    if (!block)
        return;
    if (piece->is_last && block->ends_in_header && (block->has_call_chains || recording->has_call_chains)) {
        block->samples.count--;
        diag_warn_partial(piece->diag, NOWHERE, "the file is cut off before its last sample's frames; it is left out");
    }
    if (piece->is_last && block->ends_in_inner_frame)
        diag_warn_partial(piece->diag, NOWHERE, "the file is cut off in its last sample, which lacks its callers");
    if (diag_ok(piece->diag))
        diag_allocated(piece->diag, perf_recording_add(recording, block));
    perf_block_free(block);
    memory_free(block);
}

static bool read_samples(struct reading *reading, struct stream *text, struct perf_recording *recording)
{
    const struct piece_plan plan = {.read = read_block,
                                    .join = join_block,
                                    .context = recording,
                                    .cut = recording->has_bare_headers ? perf_block_cut_bare : perf_block_cut};
    return read_blocks(reading, text, &plan);
}

static bool read_data_file(struct reading *reading, struct stream *data, struct perf_recording *recording)
{
    struct perf_script script;
    if (!perf_script_start(&script, reading->files[0], data, recording->binaries, reading->diag))
        return false;
    read_samples(reading, script.text, recording);
    recording->binaries->has_absolute_addresses = recording->has_one_line_samples;
    return perf_script_finish(&script, recording->costs.count > 0) && perf_binaries_open(recording->binaries, reading);
}

static bool read_text(struct reading *reading, struct stream *text, struct perf_recording *recording)
{
    return read_samples(reading, text, recording) &&
           (recording->costs.count > 0 ||
            diag_fail(reading->diag, (struct where){text->name, 0},
                      "there are no samples in it. Give the output of `perf script` with its usual fields"));
}

static bool read_run(struct reading *reading)
{
    struct stream *stream = source_open(reading->files[0], STREAM_BINARY, reading->diag);
    if (!stream)
        return false;
    struct perf_binaries binaries = {0};
    struct perf_recording recording = {.binaries = &binaries};
    bool is_read;
    if (perf_is_data_file(stream_peek(stream, strlen("PERFILE2")))) {
        is_read = read_data_file(reading, stream, &recording);
    } else {
        /* Cleaning the text would take away the padding that such a file is read by. */
        const struct slice head = slice_head(stream_peek(stream, SOURCE_HEAD_SIZE), SOURCE_HEAD_SIZE);
        recording.has_bare_headers = has_bare_headers(head) && !has_whole_header(head);
        if (!recording.has_bare_headers)
            stream = stream_as_text(stream);
        is_read = stream && read_text(reading, stream, &recording);
    }
    stream_close(stream);
    if (is_read && !recording.has_call_chains)
        builder_advise(reading->builder, ADVICE_BLIND_SPOTS,
                       PERF_BLIND_SPOTS " This recording has no callers either. For those:\nperf record -g COMMAND");
    is_read = is_read && perf_recording_build(&recording, reading);
    perf_recording_free(&recording);
    perf_binaries_free(&binaries);
    return is_read;
}

const struct reader reader_perf = {
    .name = "perf",
    .summary = "Linux perf: perf.data, or the text of `perf script`",
    .probe = probe,
    .read_run = read_run,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = PERF_BLIND_SPOTS,
            [ADVICE_STACKS] = "perf keeps callers only when asked:\nperf record -g COMMAND",
            [ADVICE_THREADS] = "Threads need the field tid:\nperf script -F +tid",
            [ADVICE_TIMELINE] = "The timeline needs the field time:\nperf script -F +time",
            [ADVICE_ADDRESSES] = "Addresses need the field ip:\nperf script -F +ip,+sym,+dso",
            [ADVICE_SOURCE] = "Lines need a program built with -g, and then perf.data itself; or:\n"
                              "perf script -F +srcline --full-source-path | ncprof",
        },
};
