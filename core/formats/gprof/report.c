/* Following the lines of a gprof report through its flat table and its call graph. */
#include "core/formats/gprof/report.h"

#include <inttypes.h>
#include <math.h>

/* Indexes count from 1, so an array serves for any real report. */
enum { SMALL_INDEXES = 1 << 21 };

/* Symbols */

static site_id symbol_site(struct gprof_report *report, const struct gprof_label *label, uint32_t serial)
{
    const struct function_spec spec = {
        .name = label->name,
        .file = label->file,
        .line = label->is_source_line ? 0 : label->line,
        .serial = serial,
        .identity = label->is_source_line ? SAME_FILE : SAME_FILE | SAME_LINE,
    };
    const function_id function = builder_function(report->builder, &spec);
    const struct site_spec line = {
        .function = function, .line = label->line, .address = label->address, .has_address = true};
    const site_id site =
        label->is_source_line ? builder_site(report->builder, &line) : builder_plain_site(report->builder, function);
    if (site == NO_ID || site < report->symbols.count)
        return site;
    if (!diag_allocated(report->diag, vector_extend(&report->symbols, (size_t)site + 1, 0)))
        return NO_ID;
    report->symbols.items[site].function = function;
    report->symbols.items[site].first_namesake = site;
    return site;
}

/* A symbol that this table has not named yet. The Nth of a label in one table is the Nth in the other, until
 * gprof_report_finish() pairs them by their figures. */
static site_id new_symbol(struct gprof_report *report, struct slice text, enum gprof_table table)
{
    const struct gprof_label label = gprof_parse_label(text);
    const site_id first = symbol_site(report, &label, 0);
    if (first == NO_ID)
        return NO_ID;
    const uint32_t serial = report->symbols.items[first].mentions[table]++;
    const site_id site = serial ? symbol_site(report, &label, serial) : first;
    if (site == NO_ID)
        return NO_ID;
    report->symbols.items[site].first_namesake = first;
    report->symbols.items[site].is_in_cycle |= label.is_in_cycle;
    report->has_source_lines |= label.is_source_line;
    return site;
}

static site_id known_symbol(const struct gprof_report *report, uint32_t index)
{
    if (index >= SMALL_INDEXES)
        return id_map_get(&report->by_large_index, index);
    return index < report->by_small_index.count ? report->by_small_index.items[index] : NO_ID;
}

static site_id indexed_symbol(struct gprof_report *report, const struct gprof_line *line)
{
    site_id site = known_symbol(report, line->index);
    if (site != NO_ID)
        return site;
    site = new_symbol(report, line->label, GPROF_CALL_GRAPH);
    if (site == NO_ID)
        return NO_ID;
    if (line->index >= SMALL_INDEXES)
        return diag_allocated(report->diag, id_map_put(&report->by_large_index, line->index, site)) ? site : NO_ID;
    if (!diag_allocated(report->diag, vector_extend(&report->by_small_index, (size_t)line->index + 1, 0xff)))
        return NO_ID;
    return report->by_small_index.items[line->index] = site;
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
    const site_id site =
        line->has_index ? indexed_symbol(report, line) : new_symbol(report, line->label, GPROF_FLAT_TABLE);
    if (site == NO_ID)
        return;
    flat->state = GPROF_IN_ROWS;
    if (flat->row_count++ == 0) {
        flat->first_self = line->self;
        flat->first_percent = line->row.percent;
    }
    flat->last_cumulative = fmax(flat->last_cumulative, line->row.cumulative);

    struct gprof_symbol *symbol = &report->symbols.items[site];
    symbol->is_in[GPROF_FLAT_TABLE] = true;
    symbol->has_calls[GPROF_FLAT_TABLE] = line->has_calls;
    symbol->figures[GPROF_FLAT_TABLE] = (struct gprof_figures){
        .self = line->self,
        .children = (double)line->calls * fmax(line->row.children_per_call, 0) * flat->per_call_scale,
        .calls = line->calls,
    };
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
             gprof_parse_sample_period(text, &period))
        report->sample_period = builder_string(report->builder, period);
}

/* The call graph */

/* Every arc is printed in the entries of both its ends, if they have entries. */
static void add_arc(struct gprof_report *report, site_id caller, site_id callee, const struct gprof_line *line)
{
    if (caller == NO_ID || callee == NO_ID)
        return;
    const arc_id id = builder_arc(report->builder, caller, report->symbols.items[callee].function);
    if (id == NO_ID)
        return;
    bool is_new = id >= report->arcs.count;
    if (report->has_source_lines) {
        const size_t known = report->line_arcs.count;
        if (!diag_allocated(report->diag, id_map_put(&report->line_arcs, id_pair(caller, callee), id)))
            return;
        is_new = report->line_arcs.count > known;
    }
    if (!is_new || !diag_allocated(report->diag, vector_extend(&report->arcs, (size_t)id + 1, 0)))
        return;
    report->arcs.items[id].cost = line->has_cost ? line->self + line->graph.children : NAN;
    report->arcs.items[id].calls += (double)line->calls;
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
        if (report->entry == GPROF_IN_FUNCTION) {
            add_arc(report, report->entry_symbol, indexed_symbol(report, &lines[i]), &lines[i]);
        } else if (gprof_parse_label(lines[i].label).is_in_cycle) {
            text_append_string(&report->cycle_description, report->cycle_members++ ? ", " : "; members: ");
            text_append(&report->cycle_description, gprof_parse_label(lines[i].label).name);
        }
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

/* The entries of one report have one index each. */
static bool repeats_index(const struct gprof_report *report, const struct gprof_line *line)
{
    const site_id site = known_symbol(report, line->index);
    return site != NO_ID && report->symbols.items[site].is_in[GPROF_CALL_GRAPH];
}

static void add_entry(struct gprof_report *report, const struct gprof_line *primary, const struct gprof_line *callers,
                      size_t caller_count)
{
    if (repeats_index(report, primary)) {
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
    const site_id site = indexed_symbol(report, primary);
    if (site == NO_ID)
        return;
    struct gprof_symbol *symbol = &report->symbols.items[site];
    symbol->is_in[GPROF_CALL_GRAPH] = true;
    symbol->has_calls[GPROF_CALL_GRAPH] = primary->has_calls;
    symbol->figures[GPROF_CALL_GRAPH] = (struct gprof_figures){primary->self, primary->graph.children, primary->calls};
    symbol->recursive_calls = primary->graph.recursive_calls;
    report->entry = GPROF_IN_FUNCTION;
    report->entry_symbol = site;
    for (size_t i = 0; i < caller_count; i++)
        if (!names_cycle(&callers[i]))
            add_arc(report, indexed_symbol(report, &callers[i]), site, &callers[i]);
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

void gprof_report_add(struct gprof_report *report, const struct gprof_line *lines, size_t count, uint64_t line_offset)
{
    for (size_t at = 0; at < count && !report->is_over && diag_ok(report->diag); at++) {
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

void gprof_report_end(struct gprof_report *report)
{
    if (!report->is_over && (report->entry != GPROF_BETWEEN_ENTRIES || report->has_stray_arcs))
        diag_warn_partial(report->diag, report->where, "the call graph ends inside an entry, so some arcs are missing");
    end_entry(report);
}

void gprof_report_free(struct gprof_report *report)
{
    vector_free(&report->symbols);
    vector_free(&report->arcs);
    vector_free(&report->by_small_index);
    id_map_free(&report->by_large_index);
    id_map_free(&report->line_arcs);
    text_free(&report->cycle_key);
    text_free(&report->cycle_description);
}
