/* Call graphs from callgrind, flat tables from cachegrind, and the same format from Xdebug, pprof and others. */
#include "core/base/limits.h"
#include "core/formats/callgrind/parser.h"
#include "core/formats/load/pieces.h"

/* Tokens take twice the room of their text, and should still be in the cache when the parser comes. */
enum { BLOCK_SIZE = 256 << 10 };

struct callgrind_file {
    struct callgrind_parser parser;
    /* Blocks that the parser is done with. Freeing them makes malloc give their pages back, only to fault them in
     * again. */
    _Atomic(struct scanned_block *) spare_blocks[LIMIT_JOBS];
};

/* The value of a header line that comes before the first function. */
static bool find_header(struct slice head, const char *wanted, struct slice *value)
{
    for (struct slice line, key; slice_take_line(&head, &line);) {
        line = slice_trim(line);
        if (slice_starts(line, "fn="))
            break;
        if (callgrind_split_header(line, &key, value) && slice_is(key, wanted))
            return true;
    }
    return false;
}

static bool has_only_header_before_events(struct slice head)
{
    for (struct slice line, key, value; slice_take_line(&head, &line);) {
        line = slice_trim(line);
        if (slice_is(line, "# callgrind format"))
            return true;
        if (line.length == 0 || line.data[0] == '#')
            continue;
        if (!callgrind_split_header(line, &key, &value))
            return false;
        if (slice_is(key, "events") && value.length)
            return true;
    }
    return false;
}

/* What callgrind_annotate and cg_annotate print. */
static bool is_annotated_report(struct slice head)
{
    return slice_has(head, "Events recorded:") && slice_has(head, "Event sort order:");
}

static enum certainty probe(const struct source_head *head)
{
    if (has_only_header_before_events(head->text))
        return SIGNATURE;
    /* After a shell prompt, or a command with a newline in it. */
    struct slice events;
    if (find_header(head->text, "events", &events) && slice_has(head->text, "fn="))
        return LINES_FIT;
    return is_annotated_report(head->text) ? ONLY_TO_EXPLAIN : NOT_MINE;
}

/* The threads and dumps of one process are one run. In containers every run has the same pid. */
static enum membership membership(const struct source_head *head, struct text *key)
{
    static const char *const parts[] = {"pid", "creator", "cmd", "events"};
    struct slice value;
    if (!find_header(head->text, "pid", &value))
        return RUN_OF_ITS_OWN;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (find_header(head->text, parts[i], &value))
            text_append(key, value);
        text_append_byte(key, '\n');
    }
    return PART_OF_RUN;
}

/* NULL when memory runs out. */
static struct scanned_block *take_block(struct callgrind_file *file)
{
    for (size_t i = 0; i < COUNT_OF(file->spare_blocks); i++) {
        struct scanned_block *block = atomic_exchange(&file->spare_blocks[i], NULL);
        if (block)
            return block;
    }
    return memory_zeroed(1, sizeof(struct scanned_block));
}

static void return_block(struct callgrind_file *file, struct scanned_block *block)
{
    for (size_t i = 0; block && i < COUNT_OF(file->spare_blocks); i++)
        block = atomic_exchange(&file->spare_blocks[i], block);
    callgrind_block_free(block);
}

static void scan_block(struct piece *piece)
{
    struct scanned_block *block = take_block(piece->context);
    piece->result = block;
    struct stream *stream = piece->stream;
    if (diag_allocated(piece->diag, block && callgrind_scan(slice_between(stream->cursor, stream->end), block))) {
        /* As if the lines had been taken one by one, so that nobody counts them again. */
        stream->cursor = stream->end;
        stream->line = block->line_count;
    }
}

static void parse_block(struct piece *piece)
{
    struct callgrind_file *file = piece->context;
    if (diag_ok(piece->diag)) {
        file->parser.builder = piece->builder;
        file->parser.diag = piece->diag;
        callgrind_parser_read(&file->parser, piece->result);
    }
    return_block(file, piece->result);
}

/* Whether the file had any costs. */
static bool read_file(struct reading *reading, struct stream *stream)
{
    const struct slice head = slice_head(stream_peek(stream, SOURCE_HEAD_SIZE), SOURCE_HEAD_SIZE);
    struct slice events;
    if (!find_header(head, "events", &events) && is_annotated_report(head))
        return diag_fail(reading->diag, (struct where){stream->name, 0},
                         "this is the report of callgrind_annotate or cg_annotate, not the profile; "
                         "open the callgrind.out or cachegrind.out file that it was made from");

    struct callgrind_file file = {0};
    struct callgrind_parser *parser = &file.parser;
    const struct piece_plan plan = {
        .read = scan_block, .join = parse_block, .context = &file, .block_size = BLOCK_SIZE};
    if (diag_allocated(reading->diag, callgrind_parser_init(parser, stream->name)))
        read_blocks(reading, stream, &plan);
    for (size_t i = 0; i < COUNT_OF(file.spare_blocks); i++)
        callgrind_block_free(file.spare_blocks[i]);
    if (diag_ok(reading->diag)) {
        parser->builder = reading->builder;
        parser->diag = reading->diag;
        callgrind_parser_finish(parser);
        if (parser->events.count == 0 && reading->file_count == 1)
            diag_fail(reading->diag, (struct where){stream->name, 0},
                      "there is no 'events:' line to say what the costs are");
    }
    callgrind_parser_free(parser);
    return parser->has_costs;
}

/* One dump or thread of a run may well be empty. */
static bool read_run(struct reading *reading)
{
    bool has_costs = false;
    for (size_t i = 0; i < reading->file_count && diag_ok(reading->diag); i++) {
        struct stream *stream = source_open(reading->files[i], STREAM_TEXT, reading->diag);
        if (stream && read_file(reading, stream))
            has_costs = true;
        stream_close(stream);
    }
    if (!has_costs)
        diag_fail(reading->diag, (struct where){reading->files[0]->name, 0}, "%s",
                  reading->diag->partial ? "the file is cut off or damaged before its first cost line"
                                         : "nothing was collected: there is no cost line (was --instr-atstart=no never "
                                           "switched on, or --toggle-collect never reached?)");
    return diag_ok(reading->diag);
}

const struct reader reader_callgrind = {
    .name = "callgrind",
    .summary = "callgrind and cachegrind files, also from Xdebug, yappi and others",
    .probe = probe,
    .read_run = read_run,
    .membership = membership,
    .advice =
        {
            [ADVICE_STACKS] = "This format keeps at most who called whom, and cachegrind not even that. For calls:\n"
                              "valgrind --tool=callgrind PROGRAM",
            [ADVICE_THREADS] = "Callgrind adds all threads together unless it is told not to:\n"
                               "valgrind --tool=callgrind --separate-threads=yes PROGRAM",
            [ADVICE_TIMELINE] = "This format holds sums, with no course over time.",
            [ADVICE_ADDRESSES] = "This file has no cost by instruction. To record it:\n"
                                 "valgrind --tool=callgrind --dump-instr=yes PROGRAM",
            [ADVICE_SOURCE] = "Cost by line needs a program that was built with debug data (-g).",
        },
};
