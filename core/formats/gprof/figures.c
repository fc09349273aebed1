/* From the two tables of a gprof report to one set of figures. */
#include <math.h>

#include "core/formats/gprof/report.h"

/* Printed figures are off by up to half their last place. */
static const double FIGURE_ROUNDING = 0.5, PERCENT_ROUNDING = 5, WHOLE_PERCENT = 10000;

/* Pairing the rows and entries of functions that share a name */

/* Symbols that wait for a row, in lists by what that row must look like. */
struct waiting_lists {
    struct strings keys;
    id_vector heads; /* by key */
    id_vector next;  /* by symbol */
};

struct row_key {
    uint64_t first_namesake, calls;
    double self; /* below 0 for any row */
};

struct loose_row {
    struct gprof_figures figures;
    site_id first_namesake;
    bool has_calls, is_placed;
};

static struct row_key key_of(site_id first_namesake, const struct gprof_figures *figures)
{
    return figures ? (struct row_key){first_namesake, figures->calls, figures->self}
                   : (struct row_key){first_namesake, 0, -1};
}

static bool wait_for_row(struct waiting_lists *lists, struct row_key key, site_id symbol)
{
    const uint32_t id = strings_intern(&lists->keys, (struct slice){(const char *)&key, sizeof key});
    if (id == NO_ID || !vector_extend(&lists->heads, (size_t)id + 1, 0xff) ||
        !vector_extend(&lists->next, (size_t)symbol + 1, 0xff))
        return false;
    lists->next.items[symbol] = lists->heads.items[id];
    lists->heads.items[id] = symbol;
    return true;
}

static void place_row(struct gprof_report *report, struct waiting_lists *lists, struct row_key key,
                      struct loose_row *row)
{
    const uint32_t id = strings_find(&lists->keys, (struct slice){(const char *)&key, sizeof key});
    if (row->is_placed || id == NO_ID || lists->heads.items[id] == NO_ID)
        return;
    const site_id site = lists->heads.items[id];
    lists->heads.items[id] = lists->next.items[site];
    struct gprof_symbol *symbol = &report->symbols.items[site];
    symbol->figures[GPROF_FLAT_TABLE] = row->figures;
    symbol->has_calls[GPROF_FLAT_TABLE] = row->has_calls;
    symbol->is_in[GPROF_FLAT_TABLE] = row->is_placed = true;
}

static bool needs_pairing(const struct gprof_report *report, const struct gprof_symbol *symbol)
{
    const uint32_t *mentions = report->symbols.items[symbol->first_namesake].mentions;
    return mentions[GPROF_FLAT_TABLE] > 0 && mentions[GPROF_CALL_GRAPH] > 0 &&
           mentions[GPROF_FLAT_TABLE] + mentions[GPROF_CALL_GRAPH] > 2;
}

/* Lists the namesakes that are still without a row. Those without an entry come last, and so are served first. */
static bool wait_for_any_row(const struct gprof_report *report, struct waiting_lists *lists)
{
    for (int has_entry = 1; has_entry >= 0; has_entry--) {
        for (site_id site = 0; site < report->symbols.count; site++) {
            const struct gprof_symbol *symbol = &report->symbols.items[site];
            if (needs_pairing(report, symbol) && !symbol->is_in[GPROF_FLAT_TABLE] &&
                symbol->is_in[GPROF_CALL_GRAPH] == has_entry &&
                !wait_for_row(lists, key_of(symbol->first_namesake, NULL), site))
                return false;
        }
    }
    return true;
}

/* A row goes to the entry with its self time and calls, or else to any namesake that is left. */
static bool pair_namesakes(struct gprof_report *report)
{
    VECTOR(struct loose_row) rows = {0};
    struct waiting_lists lists = {0};
    bool ok = true;
    for (site_id site = 0; ok && site < report->symbols.count; site++) {
        struct gprof_symbol *symbol = &report->symbols.items[site];
        if (!needs_pairing(report, symbol))
            continue;
        if (symbol->is_in[GPROF_FLAT_TABLE])
            ok = vector_push(&rows, (struct loose_row){symbol->figures[GPROF_FLAT_TABLE], symbol->first_namesake,
                                                       symbol->has_calls[GPROF_FLAT_TABLE], false});
        if (ok && symbol->is_in[GPROF_CALL_GRAPH])
            ok = wait_for_row(&lists, key_of(symbol->first_namesake, &symbol->figures[GPROF_CALL_GRAPH]), site);
        symbol->is_in[GPROF_FLAT_TABLE] = symbol->has_calls[GPROF_FLAT_TABLE] = false;
    }
    for (size_t i = 0; ok && i < rows.count; i++)
        place_row(report, &lists, key_of(rows.items[i].first_namesake, &rows.items[i].figures), &rows.items[i]);
    ok = ok && (rows.count == 0 || wait_for_any_row(report, &lists));
    for (size_t i = 0; ok && i < rows.count; i++)
        place_row(report, &lists, key_of(rows.items[i].first_namesake, NULL), &rows.items[i]);

    vector_free(&rows);
    strings_free(&lists.keys);
    vector_free(&lists.heads);
    vector_free(&lists.next);
    return diag_allocated(report->diag, ok);
}

/* The figures of one symbol; NaN where the report has none */

static double self_of(const struct gprof_symbol *symbol)
{
    return symbol->figures[symbol->is_in[GPROF_FLAT_TABLE] ? GPROF_FLAT_TABLE : GPROF_CALL_GRAPH].self;
}

static double calls_of(const struct gprof_symbol *symbol)
{
    if (symbol->has_calls[GPROF_CALL_GRAPH])
        return (double)symbol->figures[GPROF_CALL_GRAPH].calls + (double)symbol->recursive_calls;
    return symbol->has_calls[GPROF_FLAT_TABLE] ? (double)symbol->figures[GPROF_FLAT_TABLE].calls : NAN;
}

static double inclusive_of(const struct gprof_symbol *symbol, double whole)
{
    const struct gprof_figures *entry = &symbol->figures[GPROF_CALL_GRAPH], *row = &symbol->figures[GPROF_FLAT_TABLE];
    if (symbol->is_in[GPROF_CALL_GRAPH])
        return entry->self + entry->children;
    return symbol->has_calls[GPROF_FLAT_TABLE] ? fmax(row->self, fmin(row->self + row->children, whole)) : NAN;
}

/* A member of a cycle lacks the time of the other members. A row's rounding is multiplied by its calls. */
static bool inclusive_is_estimate(const struct gprof_report *report, const struct gprof_symbol *symbol)
{
    if (symbol->is_in[GPROF_CALL_GRAPH])
        return symbol->is_in_cycle;
    return symbol->has_calls[GPROF_FLAT_TABLE] &&
           (symbol->is_in_cycle || (double)symbol->figures[GPROF_FLAT_TABLE].calls * report->flat.per_call_scale > 1);
}

/* The whole */

struct whole {
    double cost;     /* NaN if only the sum of self tells it */
    double rounding; /* how far that sum may fall short without a function being missing */
};

static struct whole find_whole(const struct gprof_report *report)
{
    /* gprof's percentages run a little high, and a few samples can fall outside all functions. */
    static const double TOLERANCE = 1.02;
    const struct gprof_flat_table *flat = &report->flat;
    const double rounding = FIGURE_ROUNDING * (double)(report->symbols.count + 1);
    if (flat->row_count == 0)
        return (struct whole){report->graph_total > 0 ? report->graph_total : NAN, rounding};

    const double least =
        (flat->first_self - FIGURE_ROUNDING) * WHOLE_PERCENT / (flat->first_percent + PERCENT_ROUNDING);
    if (flat->first_percent > 0 && least > TOLERANCE * flat->last_cumulative + FIGURE_ROUNDING) {
        builder_metadata(
            report->builder, SLICE("missing rows"),
            SLICE("the table has only its top rows, so the total is worked out from the first row's share"));
        return (struct whole){flat->first_self * WHOLE_PERCENT / flat->first_percent, 0};
    }
    return (struct whole){flat->last_cumulative, rounding};
}

/* Handing over */

struct writer {
    const struct gprof_report *report;
    column_id cost;
    double scale; /* from hundredths to the column's raw unit */
    uint32_t *ids;
    double *values;
    size_t count;
};

static void note(struct writer *writer, uint32_t id, double value)
{
    if (isnan(value))
        return;
    writer->ids[writer->count] = id;
    writer->values[writer->count++] = value;
}

static void write_series(struct writer *writer, column_id column, enum fact fact)
{
    if (writer->count > 0)
        builder_add_all(writer->report->builder, WHOLE_RUN, column, fact, writer->ids, writer->values, writer->count);
    writer->count = 0;
}

static void write_functions(struct writer *writer, double whole)
{
    const struct gprof_report *report = writer->report;
    const struct gprof_symbol *const first = report->symbols.items, *const end = first + report->symbols.count;
    for (const struct gprof_symbol *symbol = first; symbol < end; symbol++)
        note(writer, symbol->function, self_of(symbol) * writer->scale);
    write_series(writer, writer->cost, FACT_SELF);
    for (const struct gprof_symbol *symbol = first; symbol < end; symbol++)
        note(writer, symbol->function, calls_of(symbol));
    write_series(writer, COLUMN_CALLS, FACT_SELF);
    for (const struct gprof_symbol *symbol = first; symbol < end; symbol++)
        note(writer, symbol->function, inclusive_of(symbol, whole) * writer->scale);
    write_series(writer, writer->cost, FACT_TOTAL);
    for (const struct gprof_symbol *symbol = first; symbol < end; symbol++)
        note(writer, symbol->function, inclusive_is_estimate(report, symbol) ? 1 : NAN);
    write_series(writer, writer->cost, FACT_TOTAL_IS_ESTIMATE);
}

/* With `gprof -l`, self time stays with its line. The graph's times are those of single lines and mean nothing. */
static void write_source_lines(const struct writer *writer)
{
    const struct gprof_report *report = writer->report;
    struct builder *builder = report->builder;
    for (site_id site = 0; site < report->symbols.count; site++) {
        const struct gprof_symbol *symbol = &report->symbols.items[site];
        builder_add(builder, WHOLE_RUN, writer->cost, FACT_STACK, builder_node(builder, ROOT_NODE, site),
                    self_of(symbol) * writer->scale);
        if (!isnan(calls_of(symbol)))
            builder_add(builder, WHOLE_RUN, COLUMN_CALLS, FACT_SELF, symbol->function, calls_of(symbol));
    }
}

/* Gives each function the lowest of its lines. `lowest` has room for one line per function. */
static void write_first_lines(const struct gprof_report *report, uint32_t *lowest)
{
    const struct profile *profile = builder_so_far(report->builder);
    const size_t function_count = profile->functions.count;
    memset(lowest, 0, function_count * sizeof *lowest);
    for (site_id id = 0; id < report->symbols.count; id++) {
        const struct site *site = &profile->sites.items[id];
        if (site->line && (lowest[site->function] == 0 || site->line < lowest[site->function]))
            lowest[site->function] = site->line;
    }
    for (function_id id = 0; id < function_count; id++) {
        const struct function *function = &profile->functions.items[id];
        const struct function_spec spec = {
            .name = profile_slice(profile, function->name),
            .file = profile_slice(profile, function->file),
            .line = lowest[id],
            .serial = function->serial,
            .identity = function->identity,
        };
        if (lowest[id])
            builder_function(report->builder, &spec);
    }
}

static void write_arcs(struct writer *writer)
{
    const struct gprof_report *report = writer->report;
    for (arc_id id = 0; id < report->arcs.count; id++)
        note(writer, id, report->arcs.items[id].calls);
    write_series(writer, COLUMN_CALLS, FACT_ARC);
    for (arc_id id = 0; id < report->arcs.count && !report->has_source_lines; id++)
        note(writer, id, report->arcs.items[id].cost * writer->scale);
    write_series(writer, writer->cost, FACT_ARC);
}

static column_id declare_metric(const struct gprof_report *report)
{
    const struct metric_spec spec = {
        .name = report->counts_cycles ? SLICE("cycles") : SLICE("time"),
        .description = report->counts_cycles ? "Processor cycles." : "Sampled CPU time.",
        .unit = report->counts_cycles ? UNIT_COUNT : UNIT_SECONDS,
        .detail = report->entry_count > 0 ? DETAIL_ARCS : DETAIL_FLAT,
        .divisor = 100,
    };
    return builder_metric(report->builder, &spec);
}

bool gprof_report_finish(struct gprof_report *report)
{
    if (!diag_ok(report->diag) || !pair_namesakes(report))
        return false;
    const size_t most = report->symbols.count > report->arcs.count ? report->symbols.count : report->arcs.count;
    struct writer writer = {
        .report = report,
        .cost = declare_metric(report),
        .scale = report->counts_cycles ? report->cycles_per_figure : 1,
        .ids = memory_alloc(most, sizeof *writer.ids),
        .values = memory_alloc(most, sizeof *writer.values),
    };
    const struct whole whole = find_whole(report);
    if (diag_allocated(report->diag, writer.ids && writer.values) && diag_ok(report->diag)) {
        if (report->has_source_lines) {
            write_first_lines(report, writer.ids);
            write_source_lines(&writer);
        } else {
            write_functions(&writer, whole.cost);
        }
        write_arcs(&writer);
    }
    memory_free(writer.ids);
    memory_free(writer.values);

    if (!isnan(whole.cost))
        builder_state_total(report->builder, WHOLE_RUN, writer.cost, whole.cost * writer.scale,
                            whole.rounding * writer.scale);
    if (report->sample_period != EMPTY_STRING && diag_ok(report->diag))
        builder_metadata(report->builder, SLICE("sample period"),
                         profile_slice(builder_so_far(report->builder), report->sample_period));
    return diag_ok(report->diag);
}
