/* Following the lines of a gprof report through its flat table and its call graph. */
#include "core/formats/gprof/report.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/find_or_add.h"

/* Indexes count from 1, so an array serves for any real report. */
enum { SMALL_INDEXES = 1 << 21 };
enum { MOST_SYMBOLS = 1 << 30, PREFETCHED_LINES = 128 };

/* Symbols */

static site_id symbol_site(struct gprof_report *report, struct slice text, uint32_t serial)
{
    const struct gprof_label label = gprof_parse_label(text);
    report->has_source_lines |= label.is_source_line;
    const struct function_spec spec = {
        .name = label.name,
        .file = label.file,
        .line = label.is_source_line ? 0 : label.line,
        .serial = serial,
        .identity = label.is_source_line ? SAME_FILE : SAME_FILE | SAME_LINE,
    };
    const function_id function = builder_function(report->builder, &spec);
    const struct site_spec line = {
        .function = function, .line = label.line, .address = label.address, .has_address = true};
    const site_id site =
        label.is_source_line ? builder_site(report->builder, &line) : builder_plain_site(report->builder, function);
    if (site == NO_ID || site < report->symbols.count)
        return site;
    if (!diag_allocated(report->diag, site < MOST_SYMBOLS && vector_extend(&report->symbols, (size_t)site + 1, 0)))
        return NO_ID;
    report->symbols.items[site] = (struct gprof_symbol){.figures = {0, NAN, NAN}, .first_namesake = site};
    return site;
}

/* Two labels with one 64-bit hash are too unlikely to be worth comparing their texts. */
static site_id first_namesake(struct gprof_report *report, struct slice text, uint64_t hash)
{
    site_id site = id_map_get(&report->first_namesakes, hash);
    if (site != NO_ID)
        return site;
    site = symbol_site(report, text, 0);
    return site != NO_ID && diag_allocated(report->diag, id_map_put(&report->first_namesakes, hash, site)) ? site
                                                                                                           : NO_ID;
}

/* A symbol that this table has not named yet. The Nth of a label in one table is the Nth in the other, unless their
 * figures say otherwise. */
static site_id new_symbol(struct gprof_report *report, const struct gprof_line *line, enum gprof_table table)
{
    struct slice text = line->label;
    const bool is_in_cycle = gprof_take_cycle_tag(&text);
    const site_id first = first_namesake(report, text, is_in_cycle ? hash_slice(text) : line->label_hash);
    if (first == NO_ID)
        return NO_ID;
    const uint32_t serial = report->symbols.items[first].mentions[table]++;
    const site_id site = serial ? symbol_site(report, text, serial) : first;
    if (site == NO_ID)
        return NO_ID;
    report->symbols.items[site].first_namesake = first;
    report->symbols.items[site].is_in_cycle |= is_in_cycle;
    report->symbols.items[site].is_promised_entry |= line->has_index && line->index_has_brackets;
    return site;
}

/* NULL on failure. It lasts until the next call. */
static struct gprof_index *find_index(struct gprof_report *report, uint32_t index)
{
    if (index < SMALL_INDEXES)
        return diag_allocated(report->diag, vector_extend(&report->small_indexes, (size_t)index + 1, 0))
                   ? &report->small_indexes.items[index]
                   : NULL;
    const uint32_t place = find_or_add_by_number(&report->large_indexes, &report->large_index_places, index, 0);
    return diag_allocated(report->diag, place != NO_ID) ? &report->large_indexes.items[place] : NULL;
}

static struct gprof_index *index_of(struct gprof_report *report, const struct gprof_line *line)
{
    struct gprof_index *index = find_index(report, line->index);
    if (!index || index->is_known)
        return index;
    const site_id site = new_symbol(report, line, GPROF_CALL_GRAPH);
    if (site == NO_ID)
        return NULL;
    *index = (struct gprof_index){.is_known = true, .site = site};
    return index;
}

static site_id indexed_symbol(struct gprof_report *report, const struct gprof_line *line)
{
    const struct gprof_index *index = index_of(report, line);
    return index ? (site_id)index->site : NO_ID;
}

void gprof_symbol_take_row(struct gprof_symbol *symbol, const struct gprof_row *row)
{
    if (!symbol->has_entry)
        symbol->figures = *row;
    symbol->figures.self = row->self;
    if (isnan(symbol->figures.calls))
        symbol->figures.calls = row->calls;
    symbol->has_row = true;
}

/* For a row that is known only by its label. */
static void offer_row(struct gprof_report *report, struct gprof_symbol *symbol, const struct gprof_row *row)
{
    const struct gprof_row *entry = &symbol->figures;
    if (!symbol->has_entry ||
        (row->self == entry->self && (row->calls == entry->calls || (isnan(row->calls) && isnan(entry->calls)))))
        gprof_symbol_take_row(symbol, row);
    else
        diag_allocated(report->diag,
                       vector_push(&report->loose_rows, (struct gprof_loose_row){*row, symbol->first_namesake, false}));
}

static void stop_at_second_report(struct gprof_report *report)
{
    diag_warn(report->diag, report->where, "a second report starts here; only the first is shown");
    report->is_over = true;
}

/* The flat table */

static void add_heading(struct gprof_report *report, const struct gprof_line *line)
{
    if (report->flat.row_count > 0) {
        stop_at_second_report(report);
        return;
    }
    report->flat.state = GPROF_AT_HEADING;
    report->flat.per_call_scale = line->heading.per_call_scale;
    report->counts_cycles = line->heading.counts_cycles;
    report->cycles_per_figure = 1;
}

static void add_row(struct gprof_report *report, const struct gprof_line *line)
{
    struct gprof_flat_table *flat = &report->flat;
    if (flat->state != GPROF_AT_HEADING && flat->state != GPROF_IN_ROWS) {
        if (flat->state == GPROF_AFTER_ROWS && flat->row_count > 0)
            diag_warn_partial(report->diag, report->where, "rows after a break in the flat table are left out");
        return;
    }
    const site_id site = line->has_index ? indexed_symbol(report, line) : new_symbol(report, line, GPROF_FLAT_TABLE);
    if (site == NO_ID)
        return;
    flat->state = GPROF_IN_ROWS;
    if (flat->row_count++ == 0) {
        flat->has_indexes = line->has_index;
        flat->first_self = line->self;
        flat->first_percent = line->row.percent;
    }
    flat->last_cumulative = fmax(flat->last_cumulative, line->row.cumulative);

    struct gprof_row row = {line->self, NAN, NAN};
    if (line->has_calls) {
        row.calls = (double)line->calls;
        row.total = row.self + row.calls * fmax(line->row.children_per_call, 0) * flat->per_call_scale;
    }
    if (line->has_index)
        gprof_symbol_take_row(&report->symbols.items[site], &row);
    else
        offer_row(report, &report->symbols.items[site], &row);
}

static void add_prose(struct gprof_report *report, struct slice text)
{
    if (report->flat.state == GPROF_AT_HEADING && report->counts_cycles && slice_starts(text, "(K)")) {
        report->cycles_per_figure = 1000;
        return;
    }
    if (report->flat.state == GPROF_AT_HEADING || report->flat.state == GPROF_IN_ROWS)
        report->flat.state = GPROF_AFTER_ROWS;
    if (report->entry_count > 0)
        return;

    double total;
    struct slice period;
    if (gprof_parse_granularity(text, &total))
        report->graph_total = total;
    else if (report->flat.state == GPROF_BEFORE_ROWS && !slice_has(text, ":") && slice_ends(text, ".") &&
             gprof_parse_sample_period(text, &period) && report->sample_period.length == 0)
        text_append(&report->sample_period, period);
}

/* The call graph */

static void add_arc(struct gprof_report *report, gprof_arcs *arcs, site_id caller, site_id callee,
                    const struct gprof_line *line)
{
    const struct gprof_arc arc = {caller, callee, line->has_cost ? line->self + line->graph.children : NAN,
                                  (double)line->calls};
    if (caller != NO_ID && callee != NO_ID)
        diag_allocated(report->diag, vector_push(arcs, arc));
}

static bool names_cycle(const struct gprof_line *line)
{
    uint64_t number;
    return line->label.data[0] == '<' && gprof_label_is_cycle(line->label, &number);
}

static void add_callees(struct gprof_report *report, const struct gprof_line *lines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (names_cycle(&lines[i]))
            continue;
        struct slice member = lines[i].label;
        if (report->entry == GPROF_IN_FUNCTION) {
            add_arc(report, &report->callee_lines, report->entry_symbol, indexed_symbol(report, &lines[i]), &lines[i]);
        } else if (gprof_take_cycle_tag(&member)) {
            text_append_string(&report->cycle_description, report->cycle_members++ ? ", " : "; members: ");
            text_append(&report->cycle_description, gprof_parse_label(member).name);
        }
    }
}

static void add_callers(struct gprof_report *report, const struct gprof_line *lines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct gprof_index *caller = names_cycle(&lines[i]) ? NULL : index_of(report, &lines[i]);
        if (caller && !caller->has_entry)
            add_arc(report, &report->caller_lines, caller->site, report->entry_symbol, &lines[i]);
    }
}

static void end_entry(struct gprof_report *report)
{
    if (report->entry == GPROF_IN_CYCLE &&
        diag_allocated(report->diag, !report->cycle_key.failed && !report->cycle_description.failed))
        builder_metadata(report->builder, text_slice(&report->cycle_key), text_slice(&report->cycle_description));
    report->entry = GPROF_BETWEEN_ENTRIES;
    report->has_stray_arcs = false;
}

/* A cycle's entry repeats what its members' entries say, so it is only described. */
static void begin_cycle(struct gprof_report *report, const struct gprof_line *line, uint64_t number)
{
    const double cost = (line->self + line->graph.children) / 100;
    text_truncate(&report->cycle_key, 0);
    text_format(&report->cycle_key, "cycle %" PRIu64, number);
    text_truncate(&report->cycle_description, 0);
    text_format(&report->cycle_description, "%.2f %s, %" PRIu64 " calls from outside and %" PRIu64 " within",
                report->counts_cycles ? cost * report->cycles_per_figure : cost,
                report->counts_cycles ? "cycles" : "seconds", line->calls, line->graph.recursive_calls);
    report->cycle_members = 0;
    report->entry = GPROF_IN_CYCLE;
}

static void begin_function(struct gprof_report *report, const struct gprof_line *line)
{
    struct gprof_index *index = index_of(report, line);
    if (!index)
        return;
    index->has_entry = true;
    report->entry = GPROF_IN_FUNCTION;
    report->entry_symbol = index->site;

    struct gprof_symbol *symbol = &report->symbols.items[index->site];
    const struct gprof_symbol before = *symbol;
    symbol->figures =
        (struct gprof_row){line->self, line->self + line->graph.children, line->has_calls ? (double)line->calls : NAN};
    symbol->recursive_calls = (double)line->graph.recursive_calls;
    symbol->has_entry = true;
    symbol->has_row = false;
    if (before.has_row && report->flat.has_indexes)
        gprof_symbol_take_row(symbol, &before.figures);
    else if (before.has_row)
        offer_row(report, symbol, &before.figures);
}

static void add_entry(struct gprof_report *report, const struct gprof_line *primary, const struct gprof_line *callers,
                      size_t caller_count)
{
    /* The entries of one report have one index each. */
    const struct gprof_index *index = find_index(report, primary->index);
    if (index && index->has_entry) {
        stop_at_second_report(report);
        return;
    }
    if (report->entry != GPROF_BETWEEN_ENTRIES && caller_count > 0) {
        diag_warn_partial(report->diag, report->where,
                          "no line of dashes parts this entry from the last, so the arcs between them are left out");
        caller_count = 0;
    }
    end_entry(report);
    report->entry_count++;
    uint64_t cycle;
    if (gprof_label_is_cycle(primary->label, &cycle)) {
        begin_cycle(report, primary, cycle);
        return;
    }
    begin_function(report, primary);
    if (report->entry == GPROF_IN_FUNCTION)
        add_callers(report, callers, caller_count);
}

static void add_other_line(struct gprof_report *report, const struct gprof_line *line)
{
    if (line->kind == GPROF_ROW)
        add_row(report, line);
    else if (line->kind == GPROF_RULE)
        end_entry(report);
    else if (line->kind == GPROF_UNIT_HEADING)
        add_heading(report, line);
    else
        add_prose(report, line->label);
}

/* A large report would wait for memory at nearly every line: for a label's slot, and then for the symbol in it. Asking
 * for them a batch ahead lets those waits overlap. */
static void prefetch(const struct gprof_report *report, const struct gprof_line *lines, size_t count)
{
    const struct id_map *labels = &report->first_namesakes;
    const struct id_index *names = &builder_so_far(report->builder)->strings.index;
    uint64_t new_labels[PREFETCHED_LINES];
    size_t new_count = 0;
    for (const struct gprof_line *line = lines; line < lines + count && labels->count > 0; line++) {
        const struct gprof_index *index = line->has_index && line->index < report->small_indexes.count
                                              ? &report->small_indexes.items[line->index]
                                              : NULL;
        if (index && index->is_known) {
            if (line->kind == GPROF_PRIMARY)
                __builtin_prefetch(&report->symbols.items[index->site]);
        } else if (line->label_hash != 0) {
            __builtin_prefetch(&labels->slots[hash_u64(line->label_hash) & (labels->capacity - 1)]);
            if (line->kind == GPROF_ROW)
                __builtin_prefetch(id_index_first(names, (uint32_t)line->label_hash));
            else
                new_labels[new_count++] = line->label_hash;
        }
    }
    for (size_t i = 0; i < new_count; i++) {
        const site_id site = id_map_get(labels, new_labels[i]);
        if (site != NO_ID)
            __builtin_prefetch(&report->symbols.items[site].mentions);
    }
}

void gprof_report_add(struct gprof_report *report, const struct gprof_line *lines, size_t count, uint64_t line_offset)
{
    for (size_t at = 0, fetched = 0; at < count && !report->is_over && diag_ok(report->diag); at++) {
        if (at >= fetched) {
            fetched = count - at < PREFETCHED_LINES ? count : at + PREFETCHED_LINES;
            prefetch(report, &lines[at], fetched - at);
        }
        const struct gprof_line *arcs = &lines[at];
        size_t arc_count = 0;
        for (; at < count && lines[at].kind == GPROF_ARC; at++)
            arc_count++;
        const struct gprof_line *next = at < count ? &lines[at] : NULL;
        report->where.line = line_offset + (next ? next : &lines[at - 1])->number;

        if (next && next->kind == GPROF_PRIMARY) {
            add_entry(report, next, arcs, arc_count);
            continue;
        }
        if (report->entry != GPROF_BETWEEN_ENTRIES)
            add_callees(report, arcs, arc_count);
        else if (arc_count > 0 && report->entry_count + report->flat.row_count > 0)
            report->has_stray_arcs = true;
        if (next && next->kind == GPROF_RULE && report->has_stray_arcs)
            diag_warn_partial(report->diag, report->where, "an entry without a readable primary line is left out");
        if (next)
            add_other_line(report, next);
    }
}

static void free_lookups(struct gprof_report *report)
{
    id_map_free(&report->first_namesakes);
    vector_free(&report->small_indexes);
    vector_free(&report->large_indexes);
    id_map_free(&report->large_index_places);
}

/* gprof does leave out the entry of a function that has neither time nor calls. */
static bool lacks_promised_entry(const struct gprof_report *report)
{
    for (size_t i = 0; i < report->callee_lines.count; i++) {
        const struct gprof_arc *arc = &report->callee_lines.items[i];
        const struct gprof_symbol *callee = &report->symbols.items[arc->callee];
        if (!callee->has_entry && callee->is_promised_entry && arc->calls > 0)
            return true;
    }
    return false;
}

void gprof_report_end(struct gprof_report *report)
{
    if (!report->is_over && (report->entry != GPROF_BETWEEN_ENTRIES || report->has_stray_arcs))
        diag_warn_partial(report->diag, report->where, "the call graph ends inside an entry, so some arcs are missing");
    else if (!report->has_source_lines && lacks_promised_entry(report))
        diag_warn_partial(report->diag, report->where,
                          "the call graph lacks entries that it refers to, so some arcs are missing");
    end_entry(report);
    free_lookups(report);

    for (size_t i = 0; i < report->caller_lines.count; i++) {
        const struct gprof_arc *arc = &report->caller_lines.items[i];
        if (!report->symbols.items[arc->caller].has_entry)
            diag_allocated(report->diag, vector_push(&report->callee_lines, *arc));
    }
    vector_free(&report->caller_lines);
}

void gprof_report_free(struct gprof_report *report)
{
    free_lookups(report);
    vector_free(&report->symbols);
    vector_free(&report->loose_rows);
    vector_free(&report->callee_lines);
    vector_free(&report->caller_lines);
    text_free(&report->sample_period);
    text_free(&report->cycle_key);
    text_free(&report->cycle_description);
}
