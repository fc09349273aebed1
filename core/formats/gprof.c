/* The text that gprof prints: a flat table, a call graph, or both. Workers parse blocks of lines, and one report takes
 * the parsed lines in order. */
#include "core/formats/gprof/advice.h"
#include "core/formats/gprof/report.h"
#include "core/formats/load/pieces.h"
#include "core/formats/shared/pasted_text.h"

/* Small enough that a block is still in the cache when its parsed lines are used. */
enum { BLOCK_SIZE = 256 << 10, TYPICAL_LINE_LENGTH = 80 };

struct gprof_block {
    VECTOR(struct gprof_line) lines; /* none blank */
    uint64_t line_count;
    bool ends_mid_line;
    struct text plain_copy;
};

struct gprof_reading {
    struct gprof_report report;
    uint64_t lines_before;
};

static bool is_telltale(struct slice text)
{
    struct gprof_line line;
    gprof_parse_line(text, &line);
    return line.kind == GPROF_UNIT_HEADING || line.kind == GPROF_PRIMARY;
}

static enum certainty probe(const struct source_head *head)
{
    return some_pasted_line(head->text, is_telltale) ? TABLE_IN_TEXT : NOT_MINE;
}

/* Cuts after the last line that is not in the middle of an entry. */
static size_t cut_between_entries(struct slice data)
{
    size_t end = slice_find_last_byte(data, '\n');
    while (end != SLICE_NOT_FOUND) {
        const size_t previous = slice_find_last_byte(slice_head(data, end), '\n');
        struct gprof_line line;
        gprof_parse_line(slice_from(slice_head(data, end), previous == SLICE_NOT_FOUND ? 0 : previous + 1), &line);
        if (line.kind != GPROF_ARC && line.kind != GPROF_BLANK)
            return end + 1;
        end = previous;
    }
    return 0;
}

static void parse_block(struct piece *piece)
{
    struct stream *stream = piece->stream;
    struct gprof_block *block = piece->result = memory_zeroed(1, sizeof *block);
    const size_t expected = (size_t)(stream->end - stream->cursor) / TYPICAL_LINE_LENGTH;
    if (!diag_allocated(piece->diag, block && vector_reserve(&block->lines, expected)))
        return;
    struct slice text = with_plain_spaces(slice_between(stream->cursor, stream->end), &block->plain_copy);
    struct stream plain = stream_over(text, stream->name, piece->diag);
    if (block->plain_copy.length > 0)
        stream = &plain;
    diag_allocated(piece->diag, !block->plain_copy.failed);
    while (stream_line(stream, &text)) {
        if (!diag_allocated(piece->diag, vector_reserve(&block->lines, 1)))
            return;
        struct gprof_line *line = &block->lines.items[block->lines.count];
        gprof_parse_line(text, line);
        if (line->kind == GPROF_ROW || line->has_index)
            line->label_hash = hash_slice(line->label);
        line->number = (uint32_t)++block->line_count;
        block->lines.count += line->kind != GPROF_BLANK;
        block->ends_mid_line = stream->line_is_unfinished && line->kind != GPROF_BLANK;
    }
}

/* As a row or an arc does, or a primary line: "[2] 78.1". In the index a name follows the bracket. */
static bool starts_with_figure(struct slice line)
{
    if (slice_starts(line, "["))
        slice_take_word(&line);
    line = slice_trim_start(line);
    return line.length == 0 || is_digit(*line.data);
}

/* Lines of the graph end in an index, which shows that they are whole. A row may have lost the end of its name, and
 * what starts like a line of figures but is none was cut. */
static void check_last_line(struct gprof_report *report, const struct gprof_line *line, bool was_in_rows)
{
    if (line->kind == GPROF_ROW && !line->has_index)
        diag_warn(report->diag, report->where, "the last row has no line end, so its name may be cut short");
    else if (line->kind == GPROF_PROSE && (was_in_rows || report->entry_count > 0 || line->label.data[0] == '[') &&
             report->entry == GPROF_BETWEEN_ENTRIES && starts_with_figure(line->label))
        diag_warn_partial(report->diag, report->where, "the report ends in the middle of this line");
}

static void join_block(struct piece *piece)
{
    struct gprof_reading *reading = piece->context;
    struct gprof_report *report = &reading->report;
    struct gprof_block *block = piece->result;
    if (!block)
        return;
    if (diag_ok(piece->diag)) {
        const struct gprof_line *lines = block->lines.items;
        const size_t count = block->lines.count;
        gprof_report_add(report, lines, count, reading->lines_before);
        if (block->ends_mid_line && !report->is_over)
            check_last_line(report, &lines[count - 1], count > 1 && lines[count - 2].kind == GPROF_ROW);
    }
    reading->lines_before += block->line_count;
    vector_free(&block->lines);
    text_free(&block->plain_copy);
    memory_free(block);
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    struct gprof_reading state = {
        .report = {.builder = reading->builder, .diag = reading->diag, .where = {stream->name, 0}},
    };
    const struct piece_plan plan = {
        .read = parse_block,
        .join = join_block,
        .context = &state,
        .most_workers = 2,
        .cut = cut_between_entries,
        .block_size = BLOCK_SIZE,
    };
    bool ok = read_blocks(reading, stream, &plan);
    if (ok && state.report.symbols.count == 0)
        ok = diag_fail(reading->diag, (struct where){stream->name, 0},
                       "this gprof report lists no function: the run was too short, did not exit normally, or gprof "
                       "was given the wrong executable");
    if (ok) {
        gprof_report_end(&state.report);
        ok = gprof_report_finish(&state.report);
    }
    gprof_report_free(&state.report);
    return ok;
}

const struct reader reader_gprof = {
    .name = "gprof",
    .summary = "the flat profile and call graph that gprof prints",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = GPROF_BLIND_SPOTS,
            [ADVICE_STACKS] = "This report has no call graph. Print both tables:\ngprof PROGRAM gmon.out > report.txt",
            [ADVICE_THREADS] = GPROF_NO_THREADS,
            [ADVICE_ADDRESSES] = "This report has no addresses. Open the raw data:\nncprof --binary=PROGRAM gmon.out",
            [ADVICE_SOURCE] = "This report has no costs by line. Compile with -g and open the raw data:\n"
                              "ncprof --binary=PROGRAM gmon.out",
        },
};
