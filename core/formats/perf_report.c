/* The tables of `perf report --stdio`. The call chains drawn under rows are pruned and repeat each other, so they are
 * not read. */
#include <math.h>

#include "core/base/number.h"
#include "core/formats/perf_report/bare_rows.h"
#include "core/formats/perf_report/metrics.h"
#include "core/formats/reader.h"
#include "core/formats/shared/pasted_text.h"
#include "core/formats/shared/perf_words.h"

struct report_parser {
    struct builder *builder;
    struct stream *stream;
    struct diag *diag;
    VECTOR(struct report_section) sections; /* those that are done and have rows */
    struct report_section open;
    struct text heading; /* the line before, if it may be one */
    struct text plain_line;
    bool has_headings;      /* in the head of the file */
    double last_bare_share; /* without them */
};

static bool has_headings(struct slice rest)
{
    for (struct slice line; slice_take_line(&rest, &line);) {
        struct slice after = rest, next = {0};
        struct report_layout layout;
        if (!perf_report_may_be_heading(line))
            continue;
        while (next.length == 0 && slice_take_line(&after, &next))
            continue;
        if (perf_report_parse_layout(line, next, &layout))
            return true;
    }
    return false;
}

/* Rows under other headings, such as those of `perf diff`, mean something else. */
static bool has_bare_rows(struct slice rest)
{
    enum { FEWEST_ROWS = 2 };
    if (slice_has(rest, "# ......"))
        return false;
    struct bare_row row;
    size_t count = 0;
    for (struct slice line; count < FEWEST_ROWS && slice_take_line(&rest, &line);)
        count += perf_report_cut_bare_row(line, &row);
    return count == FEWEST_ROWS;
}

static enum certainty probe(const struct source_head *head)
{
    return has_headings(head->text) || has_bare_rows(head->text) ? TABLE_IN_TEXT : NOT_MINE;
}

static bool close_section(struct report_parser *parser)
{
    const bool is_kept =
        parser->open.rows.count && diag_allocated(parser->diag, vector_push(&parser->sections, parser->open));
    if (!is_kept && parser->open.event_count > 0)
        diag_warn_partial(parser->diag, stream_where(parser->stream), "an event has no rows, and is left out");
    if (!is_kept)
        perf_report_section_free(&parser->open);
    parser->open = (struct report_section){.event_count = NAN};
    return diag_ok(parser->diag);
}

static bool start_table(struct report_parser *parser, const struct report_layout *layout)
{
    const struct where where = {parser->stream->name, parser->stream->line - 1};
    if (layout->is_hierarchy)
        return diag_fail(parser->diag, where,
                         "a report made with --hierarchy repeats each cost at every level. Run `perf report --stdio` "
                         "without it, or open perf.data");
    if (!layout->has[REPORT_SYMBOL] && !layout->has[REPORT_MODULE])
        return diag_fail(parser->diag, where,
                         "the report has neither a Symbol nor a Shared Object column. Add `sym` to its --sort, or "
                         "open perf.data");
    if (parser->open.rows.count && !close_section(parser))
        return false;
    parser->open.layout = *layout;
    return true;
}

static bool read_comment(struct report_parser *parser, struct slice comment)
{
    struct slice rest = comment;
    uint64_t count;
    if (slice_take(&rest, "# Samples:"))
        return close_section(parser) &&
               diag_allocated(parser->diag, perf_report_name_events(&parser->open, parser->builder, rest));
    if (slice_take(&rest, "# Event count (approx.):") && number_parse_u64(slice_trim(rest), &count))
        parser->open.event_count = (double)count;
    else if (perf_report_may_be_heading(comment))
        text_append(&parser->heading, comment);
    perf_note_comment(parser->builder, comment);
    return diag_allocated(parser->diag, !parser->heading.failed);
}

static bool read_row(struct report_parser *parser, struct slice line)
{
    struct report_section *section = &parser->open;
    const struct report_cells cells = perf_report_cut_row(&section->layout, line);
    const bool is_row = perf_report_is_row(&section->layout, &cells);
    const struct where where = stream_where(parser->stream);
    const bool may_be_row = slice_has(line, "%") || (slice_trim(line).length && is_digit(*slice_trim(line).data));
    /* A paste often lacks its last newline, but perf's own output never does. */
    const bool is_padded = is_row && slice_ends(line, "  "); /* so its last cell is whole */
    if (parser->stream->line_is_unfinished && !is_padded && !isnan(section->event_count) && may_be_row) {
        diag_warn_partial(parser->diag, where, "the last row has no line end and may be cut off, so it is left out");
        return true;
    }
    return !is_row || perf_report_add_row(section, parser->builder, &cells, parser->diag, where);
}

/* False at a second table too, of which nothing says what it counts. */
static bool read_bare_row(struct report_parser *parser, struct slice line)
{
    struct report_section *section = &parser->open;
    const struct where where = stream_where(parser->stream);
    struct bare_row row;
    if (!perf_report_cut_bare_row(line, &row))
        return true;
    if (section->rows.count && row.first_share > parser->last_bare_share) {
        diag_warn(parser->diag, where, "another table starts here, and is left out: without headings it has no name");
        return false;
    }
    parser->last_bare_share = row.first_share;
    for (size_t column = 0; section->rows.count == 0 && column < REPORT_OTHER; column++)
        section->layout.has[column] = row.cells.of[column].length > 0;
    return perf_report_add_row(section, parser->builder, &row.cells, parser->diag, where);
}

static bool read_line(struct report_parser *parser, struct slice line)
{
    struct report_layout layout;
    if (line.length == 0)
        return true;
    if (parser->heading.length && perf_report_parse_layout(text_slice(&parser->heading), line, &layout) &&
        !start_table(parser, &layout))
        return false;
    text_truncate(&parser->heading, 0);
    const struct slice trimmed = slice_trim(line);
    if (slice_starts(trimmed, "#"))
        return read_comment(parser, trimmed);
    return parser->has_headings ? read_row(parser, line) : read_bare_row(parser, line);
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    struct report_parser parser = {
        .builder = reading->builder, .stream = stream, .diag = reading->diag, .open = {.event_count = NAN}};
    const struct slice head = slice_head(stream_peek(stream, SOURCE_HEAD_SIZE), SOURCE_HEAD_SIZE);
    parser.has_headings = has_headings(head) || !has_bare_rows(head);
    for (struct slice line;
         stream_line(stream, &line) && read_line(&parser, with_plain_spaces(line, &parser.plain_line));)
        continue;
    diag_allocated(reading->diag, !parser.plain_line.failed);
    const struct where where = {stream->name, 0};
    if (close_section(&parser) && parser.sections.count == 0)
        diag_fail(reading->diag, where, "the report has no rows");
    perf_report_build(parser.sections.items, parser.sections.count, reading->builder, reading->diag, where);
    for (size_t i = 0; i < parser.sections.count; i++)
        perf_report_section_free(&parser.sections.items[i]);
    vector_free(&parser.sections);
    text_free(&parser.heading);
    text_free(&parser.plain_line);
    return diag_ok(reading->diag);
}

#define OPEN_THE_RECORDING "Open the recording itself:\nncprof perf.data"

const struct reader reader_perf_report = {
    .name = "perf-report",
    .summary = "the tables of `perf report --stdio`",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = PERF_BLIND_SPOTS,
            [ADVICE_STACKS] = "A report has no whole stacks. Record with -g, and open the recording itself:\n"
                              "perf record -g COMMAND; ncprof perf.data",
            [ADVICE_THREADS] = "A report has threads only if it is sorted by them:\n"
                               "perf report --stdio --sort pid,dso,sym",
            [ADVICE_TIMELINE] = "A report has no sample times. " OPEN_THE_RECORDING,
            [ADVICE_ADDRESSES] = "A report has no addresses. " OPEN_THE_RECORDING,
            [ADVICE_SOURCE] = "A report has source lines only if it is sorted by them:\n"
                              "perf report --stdio --sort dso,sym,srcline",
        },
};
