/* The printed form of a Python profile: a summary, a table, and listings of callers or callees, each optional. */
#include <math.h>

#include "core/base/number.h"
#include "core/formats/pstats/forms.h"
#include "core/formats/shared/pasted_text.h"

/* Times are printed to the millisecond, and kept as whole milliseconds. */
static const double MILLISECONDS = 1000, ROW_ROUNDING = 0.5;

enum section { SECTION_NONE, SECTION_TABLE, SECTION_CALLERS, SECTION_CALLEES };

struct arc_figures {
    double calls, self, total;
    bool has_times;
};

struct python_location {
    struct slice file, name;
    uint32_t line;
};

struct stats_text {
    struct builder *builder;
    struct stream *stream;
    column_id time;
    enum section section;
    function_id subject; /* whose callers or callees are being listed */

    VECTOR(struct arc_figures) arcs; /* by arc */
    size_t row_count;
    double whole; /* NaN without a summary */
    double stated_calls, calls_in_rows;
    bool is_reduced, has_callers;
};

/* Pieces of lines */

static bool parse_time(struct slice word, double *milliseconds)
{
    double seconds;
    if ((!slice_has(word, ".") && !slice_has(word, ",")) || !number_parse_decimal(word, &seconds) ||
        fabs(seconds) > 1e15)
        return false;
    *milliseconds = round(seconds * MILLISECONDS * 1e3) / 1e3;
    return true;
}

static bool take_time(struct slice *text, double *milliseconds)
{
    struct slice rest = *text;
    if (!parse_time(slice_take_word(&rest), milliseconds))
        return false;
    *text = rest;
    return true;
}

/* "134", or "134/2" where 2 of them were not recursive. */
static bool take_calls(struct slice *text, double *calls)
{
    struct slice word = slice_take_word(text);
    uint64_t all, primitive;
    if (!number_take_u64(&word, &all))
        return false;
    *calls = (double)all;
    return word.length == 0 || (slice_take(&word, "/") && number_parse_u64(word, &primitive));
}

/* "{built-in}" or "FILE:LINE(NAME)", where the file may hold anything. */
static bool parse_location(struct slice text, struct python_location *location)
{
    text = slice_trim(text);
    if (slice_starts(text, "{") && slice_ends(text, "}")) {
        *location = (struct python_location){.name = text};
        return true;
    }
    if (!slice_take_end(&text, ")"))
        return false;
    for (size_t at = 0; at < text.length; at++) {
        struct slice rest = slice_from(text, at + 1);
        uint64_t line;
        if (text.data[at] == ':' && number_take_u64(&rest, &line) && line <= UINT32_MAX && slice_take(&rest, "(")) {
            *location = (struct python_location){.file = slice_head(text, at), .name = rest, .line = (uint32_t)line};
            return true;
        }
    }
    return false;
}

static function_id function_at(const struct stats_text *stats, const struct python_location *location)
{
    return pstats_function(stats->builder, location->file, location->line, location->name);
}

/* Headings */

static enum section parse_heading(struct slice line)
{
    const struct slice first = slice_take_word(&line);
    if (slice_is(first, "Function") && slice_is(slice_trim(line), "called..."))
        return SECTION_CALLEES;
    if (slice_is(first, "Function") && slice_is(slice_trim(line), "was called by..."))
        return SECTION_CALLERS;
    if (slice_is(first, "ncalls") && slice_is(slice_take_word(&line), "tottime") &&
        slice_is(slice_take_word(&line), "percall"))
        return SECTION_TABLE;
    return SECTION_NONE;
}

bool pstats_is_heading(struct slice line)
{
    return parse_heading(line) != SECTION_NONE;
}

/* "20367 function calls (20196 primitive calls) in 0.157 seconds", perhaps after the program's own output. */
static bool parse_summary(struct slice line, double *milliseconds)
{
    if (!slice_is(slice_take_last_word(&line), "seconds"))
        return false;
    struct slice time = slice_take_last_word(&line);
    if (slice_is(time, "CPU"))
        time = slice_take_last_word(&line);
    return slice_is(slice_take_last_word(&line), "in") && slice_has(line, " function calls") &&
           parse_time(time, milliseconds);
}

/* The figure before "function calls", or 0. */
static double summary_calls(struct slice line)
{
    uint64_t calls;
    line = slice_head(line, slice_find_last(line, " function calls"));
    return number_parse_u64(slice_take_last_word(&line), &calls) ? (double)calls : 0;
}

/* The table */

enum { TIMES_IN_ROW = 4 };

/* The two times per call are left out where there are no calls to divide by. */
static bool read_row(struct stats_text *stats, struct slice line)
{
    double calls, times[TIMES_IN_ROW];
    size_t count = 0;
    struct python_location location;
    if (!take_calls(&line, &calls))
        return false;
    while (count < COUNT_OF(times) && take_time(&line, &times[count]))
        count++;
    if (count < (calls > 0 ? 3 : 2) || !parse_location(line, &location))
        return false;
    const function_id function = function_at(stats, &location);
    builder_add(stats->builder, WHOLE_RUN, COLUMN_CALLS, FACT_SELF, function, calls);
    builder_add(stats->builder, WHOLE_RUN, stats->time, FACT_SELF, function, times[0]);
    builder_add(stats->builder, WHOLE_RUN, stats->time, FACT_TOTAL, function, times[count == 2 ? 1 : 2]);
    stats->calls_in_rows += calls;
    stats->row_count++;
    return true;
}

/* The listings */

/* cProfile's "CALLS TOTTIME CUMTIME LOCATION", or the profile module's "LOCATION(CALLS) TIME", whose time is not the
 * arc's. */
static bool parse_arc(struct slice text, struct arc_figures *figures, struct python_location *other)
{
    struct slice rest = text;
    figures->has_times =
        take_calls(&rest, &figures->calls) && take_time(&rest, &figures->self) && take_time(&rest, &figures->total);
    if (figures->has_times)
        return parse_location(rest, other);

    double ignored;
    if (!parse_time(slice_take_last_word(&text), &ignored))
        return false;
    text = slice_trim_end(text);
    const size_t opener = slice_find_last_byte(text, '(');
    if (opener == SLICE_NOT_FOUND || !slice_take_end(&text, ")"))
        return false;
    struct slice count = slice_from(text, opener + 1);
    return take_calls(&count, &figures->calls) && parse_location(slice_head(text, opener), other);
}

static bool read_arc(struct stats_text *stats, struct slice text)
{
    struct arc_figures figures = {0};
    struct python_location location;
    if (stats->subject == NO_ID || !parse_arc(text, &figures, &location))
        return false;
    const function_id other = function_at(stats, &location);
    const bool lists_callers = stats->section == SECTION_CALLERS;
    const site_id caller = builder_plain_site(stats->builder, lists_callers ? other : stats->subject);
    const arc_id arc = builder_arc(stats->builder, caller, lists_callers ? stats->subject : other);
    /* Both listings may have the arc. */
    if (arc != NO_ID && diag_allocated(stats->stream->diag, vector_extend(&stats->arcs, (size_t)arc + 1, 0)))
        stats->arcs.items[arc] = figures;
    return true;
}

/* A function, an arrow and its first arc, if it has one; or a further arc. */
static bool read_listing_line(struct stats_text *stats, struct slice line)
{
    struct slice left, right;
    struct python_location subject;
    if (!slice_split(line, stats->section == SECTION_CALLERS ? " <-" : " ->", &left, &right) ||
        !parse_location(left, &subject))
        return read_arc(stats, line);
    stats->subject = function_at(stats, &subject);
    return slice_trim(right).length == 0 || read_arc(stats, right);
}

/* Without a table, a function's calls and self time are those of the arcs into it. */
static void write_arcs(const struct stats_text *stats)
{
    struct builder *builder = stats->builder;
    for (arc_id arc = 0; arc < stats->arcs.count && diag_ok(stats->stream->diag); arc++) {
        const struct arc_figures *figures = &stats->arcs.items[arc];
        const function_id callee = builder_so_far(builder)->arcs.items[arc].callee;
        builder_add(builder, WHOLE_RUN, COLUMN_CALLS, FACT_ARC, arc, figures->calls);
        if (figures->has_times)
            builder_add(builder, WHOLE_RUN, stats->time, FACT_ARC, arc, figures->total);
        if (stats->row_count == 0)
            builder_add(builder, WHOLE_RUN, COLUMN_CALLS, FACT_SELF, callee, figures->calls);
        if (stats->row_count == 0 && figures->has_times)
            builder_add(builder, WHOLE_RUN, stats->time, FACT_SELF, callee, figures->self);
    }
}

/* The whole text */

static bool starts_with_figures(struct slice line)
{
    double calls, time;
    bool has_all = take_calls(&line, &calls);
    for (size_t i = 0; i < TIMES_IN_ROW; i++)
        has_all &= take_time(&line, &time);
    return has_all;
}

/* False at the start of a second report. */
static bool read_line(struct stats_text *stats, struct slice line)
{
    const bool is_read = stats->section == SECTION_TABLE
                             ? read_row(stats, line)
                             : stats->section != SECTION_NONE && read_listing_line(stats, line);
    if (is_read)
        return true;

    const enum section section = parse_heading(line);
    double whole;
    if (parse_summary(line, &whole)) {
        if (stats->row_count > 0)
            return false;
        stats->whole = whole;
        stats->stated_calls = summary_calls(line);
        stats->section = SECTION_NONE;
    } else if (section != SECTION_NONE) {
        if (section == SECTION_TABLE && stats->row_count > 0)
            return false;
        stats->section = section;
        stats->subject = NO_ID;
        stats->has_callers |= section == SECTION_CALLERS;
    } else if (slice_starts(slice_trim_start(line), "List reduced from")) {
        stats->is_reduced = true;
    } else if (stats->stream->line_is_unfinished && stats->section != SECTION_NONE &&
               (slice_has(line, "(") || is_digit(*slice_trim(line).data))) {
        diag_warn_partial(stats->stream->diag, stream_where(stats->stream),
                          "the report ends in the middle of this line");
    } else if (stats->section == SECTION_TABLE && starts_with_figures(line)) {
        diag_warn_partial(stats->stream->diag, stream_where(stats->stream),
                          "skipped a row with no whole name; its line may have been wrapped");
    }
    return true;
}

static bool finish(const struct stats_text *stats)
{
    struct diag *diag = stats->stream->diag;
    const struct where where = {stats->stream->name, 0};
    if (stats->row_count == 0 && stats->arcs.count == 0)
        return diag_fail(diag, where, "this pstats report lists no function");
    if (stats->row_count == 0 && stats->is_reduced && !stats->has_callers)
        diag_warn_partial(diag, where,
                          "the listing is reduced and there is no table, so self times and calls are only "
                          "those from the listed callers");
    if (stats->row_count > 0 && !stats->is_reduced && stats->calls_in_rows < stats->stated_calls)
        diag_warn(diag, where, "the table lacks rows: it has %.0f of the %.0f calls that its first line states",
                  stats->calls_in_rows, stats->stated_calls);
    write_arcs(stats);
    if (stats->arcs.count == 0)
        pstats_time_metric(stats->builder, DETAIL_FLAT, MILLISECONDS);
    const size_t rounded = stats->row_count ? stats->row_count : stats->arcs.count;
    if (!isnan(stats->whole))
        builder_state_total(stats->builder, WHOLE_RUN, stats->time, stats->whole, ROW_ROUNDING * (double)rounded);
    return diag_ok(diag);
}

bool pstats_read_text(struct reading *reading, struct stream *stream)
{
    struct stats_text stats = {
        .builder = reading->builder,
        .stream = stream,
        .time = pstats_time_metric(reading->builder, DETAIL_ARCS, MILLISECONDS),
        .subject = NO_ID,
        .whole = NAN,
    };
    struct slice line;
    struct text plain_line = {0};
    while (next_pasted_line(stream, &plain_line, &line)) {
        if (!read_line(&stats, line)) {
            diag_warn(reading->diag, stream_where(stream), "a second report starts here; only the first is shown");
            break;
        }
    }
    const bool ok = diag_ok(reading->diag) && finish(&stats);
    text_free(&plain_line);
    vector_free(&stats.arcs);
    return ok;
}
