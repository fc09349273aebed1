/* Go's profiles as text. With debug=1 a record is "FIGURES @ ADDRESS..." and then a comment for each frame, leaf first.
 * With debug=2 it is "goroutine 7 [select]:" and then two lines for each frame. */
#include "core/formats/gperftools/go_text.h"

#include "core/base/number.h"
#include "core/formats/gperftools/amounts.h"
#include "core/formats/gperftools/heap.h"
#include "core/formats/shared/pasted_text.h"
#include "core/formats/shared/stack_depth.h"

enum go_kind { NOT_GO, GO_HEAP, GO_WAITS, GO_COUNTS, GO_GOROUTINES };
enum { WAIT_CYCLES, WAIT_COUNT };

struct go_parser {
    struct builder *builder;
    struct stream *stream;
    enum go_kind kind;
    double heap_period, cycles_per_second;
    struct text subject; /* what GO_COUNTS counts */
    size_t record_count;
    double unseen_count; /* what the heading states, less the records so far */

    /* Of the record in hand. */
    bool is_open;
    uint64_t harmless_empty_line;
    double figures[AMOUNT_COUNT];
    id_vector sites;
    struct text labels;   /* as Go prints them, or a goroutine's state */
    struct text function; /* with debug=2, the name that waits for its file */
};

static bool take_goroutine_heading(struct slice *line)
{
    uint64_t id;
    struct slice rest = *line, before;
    return slice_take(&rest, "goroutine ") && number_take_u64(&rest, &id) && slice_take_end(&rest, "]:") &&
           slice_split(rest, " [", &before, line);
}

static enum go_kind kind_of(struct slice line)
{
    struct slice name, total;
    uint64_t count;
    if (gperftools_is_heap_header(line))
        return slice_has(line, "@ heap/") ? GO_HEAP : NOT_GO;
    if (slice_is(line, "--- mutex:") || slice_is(line, "--- contention:"))
        return GO_WAITS;
    if (slice_split(line, " profile: total ", &name, &total) && number_parse_u64(total, &count))
        return GO_COUNTS;
    return take_goroutine_heading(&line) ? GO_GOROUTINES : NOT_GO;
}

static bool is_heading(struct slice line)
{
    return kind_of(line) != NOT_GO;
}

static bool is_frame_comment(struct slice line)
{
    return slice_take(&line, "#") && slice_starts(slice_trim_start(line), "0x");
}

/* gperftools writes heap and contention profiles too, without the names. */
bool go_text_fits(struct slice head)
{
    struct slice line;
    const enum go_kind kind = take_opening_line(&head, FEW_STRAY_LINES, is_heading, &line) ? kind_of(line) : NOT_GO;
    if (kind != GO_HEAP)
        return kind == GO_WAITS ? slice_starts(slice_trim_start(head), "cycles/second=") : kind != NOT_GO;
    while (slice_take_line(&head, &line))
        if (is_frame_comment(slice_trim(line)))
            return true;
    return false;
}

static void add_figure(struct go_parser *parser, node_id node, struct metric_spec metric, double value)
{
    metric.detail = DETAIL_STACKS;
    builder_add(parser->builder, WHOLE_RUN, builder_metric(parser->builder, &metric), FACT_STACK, node, value);
}

static void add_figures(struct go_parser *parser, node_id node)
{
    double *figures = parser->figures;
    if (parser->kind == GO_HEAP) {
        gperftools_unsample(figures, parser->heap_period);
        for (size_t i = 0; i < AMOUNT_COUNT; i++)
            add_figure(parser, node, gperftools_heap_metrics[i].spec, figures[gperftools_heap_metrics[i].amount]);
    } else if (parser->kind == GO_WAITS) {
        add_figure(parser, node,
                   (struct metric_spec){.name = SLICE("delay"),
                                        .description = "Time spent waiting.",
                                        .unit = UNIT_SECONDS,
                                        .divisor = parser->cycles_per_second},
                   figures[WAIT_CYCLES]);
        add_figure(parser, node, (struct metric_spec){.name = SLICE("contentions")}, figures[WAIT_COUNT]);
    } else {
        add_figure(parser, node, (struct metric_spec){.name = text_slice(&parser->subject)}, figures[0]);
    }
}

/* {"user":"a", "job":"b"} */
static node_id with_labels(struct builder *builder, node_id node, struct slice labels)
{
    struct slice skipped, key, value;
    while (slice_split(labels, "\"", &skipped, &labels) && slice_split(labels, "\":\"", &key, &labels) &&
           (slice_split(labels, "\", ", &value, &labels) || slice_split(labels, "\"}", &value, &labels)))
        node = builder_label(builder, node, key, value);
    return node;
}

static void close_record(struct go_parser *parser)
{
    if (!parser->is_open)
        return;
    parser->unseen_count -= parser->figures[parser->kind == GO_HEAP ? ALL_BLOCKS : 0];
    struct slice labels = text_slice(&parser->labels);
    const node_id node = builder_stack_from_leaf(parser->builder, parser->sites.items, parser->sites.count);
    add_figures(parser, parser->kind == GO_GOROUTINES
                            ? builder_label(parser->builder, node, SLICE("state"), slice_take_field(&labels, ','))
                            : with_labels(parser->builder, node, labels));
    parser->record_count++;
    parser->is_open = false;
}

static void open_record(struct go_parser *parser)
{
    parser->is_open = true;
    parser->harmless_empty_line = parser->stream->line + 1;
    parser->sites.count = 0;
    text_truncate(&parser->labels, 0);
    text_truncate(&parser->function, 0);
}

/* `place` is "FILE:LINE". */
static void add_frame(struct go_parser *parser, struct slice name, struct slice place, struct site_spec site)
{
    const size_t colon = slice_find_last_byte(place, ':');
    uint64_t line;
    if (number_parse_u64(slice_from(slice_from(place, colon), 1), &line) && line <= UINT32_MAX)
        site.line = (uint32_t)line;
    const struct function_spec function = {.name = name, .file = slice_head(place, colon), .identity = SAME_FILE};
    site.function = name.length ? builder_function(parser->builder, &function)
                                : builder_address_function(parser->builder, site.address, SLICE(""));
    stack_depth_check(parser->sites.count + 1, parser->stream->diag, stream_where(parser->stream));
    diag_allocated(parser->stream->diag, vector_push(&parser->sites, builder_site(parser->builder, &site)));
}

/* "# 0x4b9a34 main.alloc+0x74 /src/main.go:6", or the record's labels. Other comments are the runtime's statistics. */
static void read_comment(struct go_parser *parser, struct slice line)
{
    struct site_spec site = {.has_address = true};
    struct slice rest = slice_from(line, 1), name = {0};
    if (slice_take(&line, "# labels:")) {
        text_append(&parser->labels, line);
    } else if (is_frame_comment(line) && number_parse_hex(slice_take_word(&rest), &site.address) && site.address) {
        if (slice_split(rest, "+0x", &name, &rest))
            slice_take_word(&rest);
        add_frame(parser, slice_trim(name), slice_trim(rest), site);
    }
}

static bool take_figures(struct go_parser *parser, struct slice line)
{
    const size_t count = parser->kind == GO_HEAP ? AMOUNT_COUNT : parser->kind == GO_WAITS ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t figure;
        if (!number_take_u64(&line, &figure))
            return false;
        parser->figures[i] = (double)figure;
        while (line.length && slice_find_byte(SLICE(": []"), *line.data) != SLICE_NOT_FOUND)
            line = slice_from(line, 1);
    }
    return slice_starts(line, "@") && (parser->kind != GO_WAITS || parser->cycles_per_second > 0);
}

static void read_record_line(struct go_parser *parser, struct slice line)
{
    struct stream *stream = parser->stream;
    uint64_t number;
    if (slice_starts(line, "#")) {
        if (parser->is_open)
            read_comment(parser, line);
        return;
    }
    close_record(parser);
    if (take_figures(parser, line)) {
        open_record(parser);
    } else if (parser->record_count == 0 && slice_take(&line, "cycles/second=") && number_parse_u64(line, &number)) {
        parser->cycles_per_second = (double)number;
    } else if (slice_take(&line, "sampling period=") && number_parse_u64(line, &number)) {
        if (number > 1)
            diag_warn(stream->diag, stream_where(stream),
                      "only one wait in %.*s was recorded, and older versions of Go do not scale this text up to "
                      "make good; the profile without debug=1 is always scaled",
                      SLICE_SHOWN(line));
    } else {
        diag_warn_partial(stream->diag, stream_where(stream), "skipped a line that is no part of a Go profile");
    }
}

/* "main.(*Shop).sell(0xc000010000, {0x1, 0x2})", and under it "/src/main.go:12 +0x599". */
static void read_goroutine_line(struct go_parser *parser, struct slice line)
{
    if (take_goroutine_heading(&line)) {
        close_record(parser);
        open_record(parser);
        parser->figures[0] = 1;
        text_append(&parser->labels, line);
    } else if (slice_starts(line, "created by ")) {
        close_record(parser);
    } else if (parser->is_open && parser->function.length) {
        add_frame(parser, text_slice(&parser->function), slice_head(line, slice_find(line, " +0x")),
                  (struct site_spec){0});
        text_truncate(&parser->function, 0);
    } else if (parser->is_open && slice_ends(line, ")")) {
        text_append(&parser->function, slice_head(line, slice_find_last_byte(line, '(')));
    }
}

static void read_heading(struct go_parser *parser, struct slice line)
{
    uint64_t period, count;
    parser->kind = kind_of(line);
    if (parser->kind == GO_HEAP && number_parse_u64(slice_base_name(line), &period))
        parser->heap_period = (double)gperftools_period_of_go(period);
    if (parser->kind == GO_COUNTS || parser->kind == GO_GOROUTINES)
        text_append(&parser->subject, slice_head(line, slice_find_byte(line, ' ')));
    if (parser->kind == GO_GOROUTINES)
        read_goroutine_line(parser, line);
    /* "... profile: total COUNT", or "heap profile: BLOCKS: BYTES [COUNT: BYTES] @ ..." */
    struct slice before, stated;
    if (parser->kind != GO_GOROUTINES &&
        slice_split(line, parser->kind == GO_HEAP ? "[" : "total ", &before, &stated) &&
        number_take_u64(&stated, &count))
        parser->unseen_count = (double)count;
}

/* Or as much of one as there is. */
static bool starts_record(struct slice line)
{
    const struct slice heading = SLICE("goroutine ");
    return is_digit(*line.data) || slice_equal(slice_head(line, heading.length), slice_head(heading, line.length));
}

/* Whether a last line without a newline names its frame in full: that is, it goes on as far as "FILE:LINE". */
static bool ends_frame(const struct go_parser *parser, struct slice line)
{
    uint64_t number;
    if (parser->kind == GO_GOROUTINES)
        line = parser->function.length ? slice_head(line, slice_find(line, " +0x")) : SLICE("");
    else if (!is_frame_comment(line) || !slice_has(line, "+0x"))
        return false;
    return parser->is_open && number_take_suffix(&line, ':', &number);
}

static void drop_cut_record(struct go_parser *parser)
{
    parser->is_open = false;
    diag_warn_partial(parser->stream->diag, stream_where(parser->stream),
                      "the profile is cut off in a stack, which is left out");
}

/* It ends a record, unless mail has put one after every line, which shows first under the record's heading. */
static void read_empty_line(struct go_parser *parser)
{
    const uint64_t number = parser->stream->line;
    const struct slice next = stream_peek(parser->stream, 1);
    if (number == parser->harmless_empty_line && next.length && *next.data != '\n')
        parser->harmless_empty_line = number + 2;
    else
        close_record(parser);
}

static void read_line(struct go_parser *parser, struct slice line)
{
    struct stream *stream = parser->stream;
    bool is_cut = stream->line_is_unfinished && !slice_starts(line, "created by ");
    if (is_cut && ends_frame(parser, line)) {
        diag_warn(stream->diag, stream_where(stream),
                  "the last line has no newline: if the file is cut off, its last stack is incomplete");
        is_cut = false;
    }
    if (line.length == 0) {
        read_empty_line(parser);
    } else if (is_cut && (parser->is_open || starts_record(line))) {
        drop_cut_record(parser);
    } else if (parser->kind == NOT_GO) {
        read_heading(parser, line);
    } else if (parser->kind == GO_GOROUTINES) {
        read_goroutine_line(parser, line);
    } else {
        read_record_line(parser, line);
    }
}

static void advise(struct builder *builder)
{
    builder_advise(builder, ADVICE_BLIND_SPOTS,
                   "Go leaves the runtime's own frames out of this text. Heap and wait figures come from samples.");
    builder_advise(builder, ADVICE_THREADS, "Go's profiles keep no threads.");
    builder_advise(builder, ADVICE_TIMELINE,
                   "A Go profile is one moment. To compare two:\nncprof --baseline=EARLIER LATER");
}

bool go_text_read(struct builder *builder, struct stream *stream)
{
    struct go_parser parser = {.builder = builder, .stream = stream};
    for (struct slice line; diag_ok(stream->diag) && stream_line(stream, &line);)
        read_line(&parser, slice_trim(line));
    if (parser.is_open && parser.sites.count == 0)
        drop_cut_record(&parser);
    close_record(&parser);
    diag_allocated(stream->diag, !parser.subject.failed && !parser.labels.failed && !parser.function.failed);
    if (parser.record_count == 0)
        diag_fail(stream->diag, (struct where){stream->name, 0}, "the profile has no whole stack");
    else if (parser.unseen_count > 0 && !stream->diag->partial)
        diag_warn_partial(stream->diag, (struct where){stream->name, 0},
                          "the profile is cut off: its stacks add up to less than its first line states");
    advise(builder);
    vector_free(&parser.sites);
    text_free(&parser.subject);
    text_free(&parser.labels);
    text_free(&parser.function);
    return diag_ok(stream->diag);
}
