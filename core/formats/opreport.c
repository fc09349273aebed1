/* OProfile's opreport: a table of symbols, a call graph, or a summary of images, perhaps among prose. */
#include "core/formats/opreport/preamble.h"
#include "core/formats/reader.h"
#include "core/formats/shared/pasted_text.h"

/* A pasted row may have gained one blank. A line that opreport indents has two, or a tab. */
enum { LEAST_INDENT = 2, LEAST_NESTED_SHIFT = 4 };

struct opreport_table {
    struct builder *builder;
    struct stream *stream;
    struct opreport_preamble preamble;
    struct opreport_layout layout;
    size_t margin; /* the indent of the heading, or of the rule under it */
    bool is_graph;
    size_t row_count;
    bool has_new_preamble; /* so the next heading is not that of a nested table */

    struct opreport_group *groups;
    struct opreport_row row;
    struct text plain_line, name;

    /* A row waits for the lines that may break it down: those of --details, or a summary's nested table. */
    struct {
        site_id site; /* NO_ID if there is none */
        struct opreport_figure *left;
        size_t figure_end;
        bool has_nested_table, has_nested_row, nesting_shows;
        bool ends_text; /* no line has followed it */
    } open_row;
    bool has_nested_rows;

    struct opreport_graph graph;
    function_id subject; /* of the graph's current block, once its row has come */
    id_vector callers;   /* that wait for it */
    VECTOR(struct opreport_figure) caller_figures;
};

static bool is_telltale(struct slice line)
{
    struct opreport_layout layout;
    return opreport_parse_heading(line, &layout) || slice_starts(line, "opreport error: ");
}

static enum certainty probe(const struct source_head *head)
{
    return some_pasted_line(head->text, is_telltale) ? TABLE_IN_TEXT : NOT_MINE;
}

/* Rows */

/* A row without a real symbol is named after its image. */
static function_id row_function(struct opreport_table *table, struct slice symbol)
{
    const struct opreport_row *row = &table->row;
    struct function_spec spec = {
        .name = symbol,
        .module = row->image,
        .file = row->file,
        .line = row->line,
        .identity = SAME_MODULE | SAME_FILE | SAME_LINE,
    };
    const size_t mapping = slice_find(symbol, " (tgid:");
    const bool names_image = slice_starts(symbol, "/") || mapping != SLICE_NOT_FOUND;
    if (names_image || symbol.length == 0 || slice_is(symbol, "(no symbols)")) {
        struct slice image = slice_base_name(names_image ? slice_head(symbol, mapping) : row->image);
        if (slice_starts(image, "[") && slice_take_end(&image, "]"))
            image = slice_from(image, 1);
        text_truncate(&table->name, 0);
        text_append_byte(&table->name, '[');
        text_append(&table->name, image.length ? image : SLICE("unknown"));
        text_append_byte(&table->name, ']');
        diag_allocated(table->stream->diag, !table->name.failed);
        spec.name = text_slice(&table->name);
    }
    return builder_function(table->builder, &spec);
}

static site_id row_site(const struct opreport_table *table, function_id function)
{
    const struct opreport_row *row = &table->row;
    if (!table->layout.has_address)
        return builder_plain_site(table->builder, function);
    const struct site_spec spec = {
        .function = function, .file = row->file, .line = row->line, .address = row->address, .has_address = true};
    return builder_site(table->builder, &spec);
}

/* A function that the table lists is listed in every metric, but only in the threads that ran it. */
static void add_self(const struct opreport_table *table, site_id site, const struct opreport_figure *figures)
{
    const node_id node = builder_node(table->builder, ROOT_NODE, site);
    for (size_t i = 0; i < table->layout.group_count; i++) {
        const struct opreport_group *group = &table->groups[i];
        if (figures[i].samples > 0 || i == 0 || group->scope.thread == NO_ID)
            builder_add(table->builder, group->scope, group->column, FACT_STACK, node, figures[i].samples);
    }
}

static void count_row(struct opreport_table *table)
{
    for (size_t i = 0; i < table->layout.group_count; i++) {
        struct opreport_group *group = &table->groups[i];
        group->sum += table->row.figures[i].samples;
        if (table->row.figures[i].samples > group->greatest.samples)
            group->greatest = table->row.figures[i];
    }
    table->row_count++;
}

/* What a nested table leaves of its application's samples belongs to no image, and so stays without detail. */
static void close_row(struct opreport_table *table)
{
    if (table->open_row.site != NO_ID && !table->open_row.has_nested_table)
        add_self(table, table->open_row.site, table->open_row.left);
    table->open_row.site = NO_ID;
    table->open_row.has_nested_table = table->open_row.has_nested_row = table->open_row.nesting_shows = false;
}

static void open_row(struct opreport_table *table)
{
    close_row(table);
    count_row(table);
    table->open_row.site = row_site(table, row_function(table, table->row.symbol));
    table->open_row.figure_end = table->row.figure_end;
    table->open_row.ends_text = true;
    memcpy(table->open_row.left, table->row.figures, table->layout.group_count * sizeof *table->row.figures);
}

/* Takes the current line's samples from the open row, if it has that many left. */
static bool take_from_open_row(struct opreport_table *table)
{
    if (table->open_row.site == NO_ID)
        return false;
    for (size_t i = 0; i < table->layout.group_count; i++)
        if (table->row.figures[i].samples > table->open_row.left[i].samples)
            return false;
    for (size_t i = 0; i < table->layout.group_count; i++)
        table->open_row.left[i].samples -= table->row.figures[i].samples;
    return true;
}

static void add_symbol_row(struct opreport_table *table)
{
    const bool is_indented = table->row.indent >= table->margin + LEAST_INDENT;
    if (table->row.symbol.length > 0 && !(table->layout.has_address && is_indented)) {
        open_row(table);
    } else if (take_from_open_row(table)) {
        const function_id function = builder_so_far(table->builder)->sites.items[table->open_row.site].function;
        add_self(table, row_site(table, function), table->row.figures);
    }
}

/* Where pasting has lost the indent, a nested table lasts until it has used up its application's samples. */
static void add_summary_row(struct opreport_table *table)
{
    const bool is_shifted = table->row.figure_end >= table->open_row.figure_end + LEAST_NESTED_SHIFT;
    const bool may_be_nested = is_shifted || (table->open_row.has_nested_table && !table->open_row.nesting_shows);
    if (!may_be_nested || !take_from_open_row(table)) {
        open_row(table);
        return;
    }
    table->has_nested_rows = table->open_row.has_nested_table = table->open_row.has_nested_row = true;
    table->open_row.nesting_shows |= is_shifted;
    add_self(table, row_site(table, row_function(table, SLICE(""))), table->row.figures);
}

/* A nested table starts with the names of its columns, each before a bar; or with as much of that as is left. */
static bool starts_nested_table(const struct opreport_table *table, struct slice line)
{
    return table->layout.is_summary && opreport_indent(line) >= table->margin + LEAST_NESTED_SHIFT &&
           (table->stream->line_is_unfinished || slice_ends(slice_trim_end(line), "|"));
}

static bool lacks_rows(const struct opreport_table *table)
{
    for (size_t i = 0; i < table->layout.group_count; i++)
        if (opreport_group_whole(&table->groups[i]) > table->groups[i].sum)
            return true;
    return false;
}

/* A row that has lost its nested table would pass an application's libraries off as its own image. Rows before it that
 * have none suggest that the report does not nest at all. */
static void check_last_summary_row(struct opreport_table *table)
{
    if (table->open_row.site == NO_ID || table->open_row.has_nested_row)
        return;
    if (table->open_row.ends_text && (table->has_nested_rows || table->row_count == 1) && lacks_rows(table))
        table->open_row.has_nested_table = true;
    if (!table->open_row.has_nested_table)
        return;
    const struct profile *profile = builder_so_far(table->builder);
    const function_id function = profile->sites.items[table->open_row.site].function;
    diag_warn_partial(table->stream->diag, stream_where(table->stream),
                      "the table ends where the images of %s may follow, so its samples are in [no detail]",
                      profile_string(profile, profile->functions.items[function].name));
}

/* The blocks of a call graph */

static void add_subject(struct opreport_table *table, function_id function)
{
    if (table->subject != NO_ID) {
        diag_fail(table->stream->diag, stream_where(table->stream),
                  "this call graph has lost the indents that tell callers and callees from their function");
        return;
    }
    table->subject = function;
    count_row(table);
    add_self(table, row_site(table, function), table->row.figures);
    opreport_graph_add_self(&table->graph, function, table->row.figures);
    for (size_t i = 0; i < table->callers.count; i++)
        opreport_graph_add_arc(&table->graph, (struct edge){table->callers.items[i], function}, OPREPORT_AS_CALLER,
                               &table->caller_figures.items[i * table->layout.group_count]);
}

static void add_graph_row(struct opreport_table *table)
{
    const struct opreport_row *row = &table->row;
    const bool is_indented = row->indent >= table->margin + LEAST_INDENT;
    if (row->symbol.length == 0 || (is_indented && slice_ends(row->symbol, " [self]")))
        return;
    const function_id function = row_function(table, row->symbol);
    if (!is_indented) {
        add_subject(table, function);
    } else if (table->subject != NO_ID) {
        opreport_graph_add_arc(&table->graph, (struct edge){table->subject, function}, OPREPORT_AS_CALLEE,
                               row->figures);
    } else {
        bool ok = vector_push(&table->callers, function);
        for (size_t i = 0; ok && i < table->layout.group_count; i++)
            ok = vector_push(&table->caller_figures, row->figures[i]);
        diag_allocated(table->stream->diag, ok);
    }
}

static void end_block(struct opreport_table *table)
{
    table->subject = NO_ID;
    table->callers.count = table->caller_figures.count = 0;
}

/* The whole text */

static bool read_to_heading(struct opreport_table *table)
{
    struct stream *stream = table->stream;
    struct slice line;
    while (next_pasted_line(stream, &table->plain_line, &line)) {
        if (opreport_parse_heading(line, &table->layout)) {
            table->margin = opreport_indent(line);
            return !table->layout.is_differential ||
                   diag_fail(
                       stream->diag, stream_where(stream),
                       "this is a differential opreport; print each profile alone, and compare them with --baseline");
        }
        if (!diag_allocated(stream->diag, opreport_preamble_add(&table->preamble, line)))
            return false;
    }
    return diag_fail(stream->diag, (struct where){stream->name, 0},
                     "opreport printed no table; record with `operf PROGRAM`, then run `opreport -l`");
}

/* `line` is the first under the heading. */
static bool begin_table(struct opreport_table *table, struct slice line)
{
    const size_t count = table->graph.group_count = table->layout.group_count;
    table->is_graph = !table->layout.is_summary && opreport_is_rule(line);
    if (table->is_graph)
        table->margin = opreport_indent(line);
    table->groups = memory_zeroed(count, sizeof *table->groups);
    table->row.figures = memory_zeroed(count, sizeof *table->row.figures);
    table->open_row.left = memory_zeroed(count, sizeof *table->open_row.left);
    if (!diag_allocated(table->stream->diag, table->groups && table->row.figures && table->open_row.left))
        return false;
    opreport_preamble_declare(&table->preamble, &table->graph, table->is_graph ? DETAIL_ARCS : DETAIL_FLAT,
                              table->groups, stream_where(table->stream));
    return true;
}

/* A paste often lacks its last line end, so a last row is kept if it has all its columns. */
static bool check_unfinished_line(const struct opreport_table *table, struct slice line, bool is_row)
{
    struct stream *stream = table->stream;
    const bool is_kept =
        is_row && !table->is_graph &&
        (table->row.symbol.length > 0 || table->layout.is_summary || table->row.indent >= table->margin + LEAST_INDENT);
    const bool is_in_block = table->subject != NO_ID || table->callers.count > 0; /* which has its own warning */
    if (is_kept)
        diag_warn(stream->diag, stream_where(stream), "the last row has no line end, so its name may be cut short");
    else if (!is_in_block && opreport_starts_as_row(line, &table->layout))
        diag_warn_partial(stream->diag, stream_where(stream), "the table ends in the middle of this line");
    return is_kept;
}

/* False at the start of a second table. */
static bool read_line(struct opreport_table *table, struct slice line)
{
    bool is_row = opreport_parse_row(line, &table->layout, &table->row);
    if (table->stream->line_is_unfinished)
        is_row = check_unfinished_line(table, line, is_row);
    struct opreport_layout layout;
    table->open_row.ends_text = false;
    if (is_row) {
        (table->is_graph ? add_graph_row : table->layout.is_summary ? add_summary_row : add_symbol_row)(table);
    } else if (opreport_is_rule(line)) {
        end_block(table);
    } else if (opreport_parse_heading(line, &layout)) {
        if (!layout.is_summary || !table->layout.is_summary || table->has_new_preamble)
            return false;
        table->open_row.has_nested_table = true;
    } else if (slice_starts(slice_trim_start(line), "CPU: ")) {
        table->has_new_preamble = true;
    } else if (starts_nested_table(table, line) && !table->has_new_preamble) {
        table->open_row.has_nested_table = true;
    }
    return true;
}

static bool read_table(struct opreport_table *table)
{
    struct stream *stream = table->stream;
    struct slice line;
    if (!read_to_heading(table))
        return false;
    bool has_line = next_pasted_line(stream, &table->plain_line, &line) && begin_table(table, line);
    while (has_line && read_line(table, line))
        has_line = diag_ok(stream->diag) && next_pasted_line(stream, &table->plain_line, &line);
    if (table->row_count == 0)
        return diag_fail(stream->diag, stream_where(stream), "this opreport table has a heading but no row");
    if (has_line)
        diag_warn(stream->diag, stream_where(stream), "a second table starts here; only the first is shown");
    else if (table->subject != NO_ID || table->callers.count > 0)
        diag_warn_partial(stream->diag, stream_where(stream),
                          "the call graph ends inside a block, so some arcs are missing");
    else if (table->layout.is_summary)
        check_last_summary_row(table);

    close_row(table);
    if (table->is_graph && diag_ok(stream->diag))
        opreport_graph_write(&table->graph, table->groups);
    for (size_t i = 0; i < table->layout.group_count; i++) {
        const struct opreport_group *group = &table->groups[i];
        builder_state_total(table->builder, group->scope, group->column, opreport_group_whole(group), 0);
    }
    return diag_ok(stream->diag);
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    struct opreport_table table = {
        .builder = reading->builder,
        .stream = stream,
        .open_row = {.site = NO_ID},
        .graph = {.builder = reading->builder, .diag = reading->diag},
        .subject = NO_ID,
    };
    const bool ok = read_table(&table);
    opreport_preamble_free(&table.preamble);
    opreport_graph_free(&table.graph);
    memory_free(table.groups);
    memory_free(table.row.figures);
    memory_free(table.open_row.left);
    text_free(&table.plain_line);
    text_free(&table.name);
    vector_free(&table.callers);
    vector_free(&table.caller_figures);
    return ok;
}

const struct reader reader_opreport = {
    .name = "opreport",
    .summary = "OProfile's tables of symbols or images, and its call graphs",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] =
                "OProfile samples running code only, so time spent waiting is absent. It counts no calls.",
            [ADVICE_STACKS] = "This table has no callers. Record and print them:\n"
                              "operf --callgraph PROGRAM && opreport --callgraph",
            [ADVICE_THREADS] = "This table merges all threads. Keep them apart:\n"
                               "operf --separate-thread PROGRAM && opreport -l",
            [ADVICE_ADDRESSES] = "This table has no addresses. Print them:\nopreport --details",
            [ADVICE_SOURCE] =
                "This table has no costs by line. Print them:\nopreport --details --debug-info --long-filenames",
        },
};
