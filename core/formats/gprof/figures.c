/* From the two tables of a gprof report to one set of figures. */
#include <math.h>

#include "core/base/compare.h"
#include "core/base/find_or_add.h"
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

/* -1 stands for any self time, and for any or no calls. */
struct namesake_key {
    uint64_t first_namesake;
    double self, calls;
};

static struct namesake_key key_of(site_id first_namesake, const struct gprof_row *row)
{
    return (struct namesake_key){first_namesake, row ? row->self : -1, row && !isnan(row->calls) ? row->calls : -1};
}

static struct slice bytes_of(const struct namesake_key *key)
{
    return (struct slice){(const char *)key, sizeof *key};
}

static bool wait_for_row(struct waiting_lists *lists, struct namesake_key key, site_id symbol)
{
    const uint32_t id = find_or_add_by_text(&lists->heads, &lists->keys, bytes_of(&key), 0xff);
    if (id == NO_ID || !vector_extend(&lists->next, (size_t)symbol + 1, 0xff))
        return false;
    lists->next.items[symbol] = lists->heads.items[id];
    lists->heads.items[id] = symbol;
    return true;
}

static void place_row(struct gprof_report *report, struct waiting_lists *lists, struct namesake_key key,
                      struct gprof_loose_row *loose)
{
    const uint32_t id = strings_find(&lists->keys, bytes_of(&key));
    if (loose->is_placed || id >= lists->heads.count || lists->heads.items[id] == NO_ID)
        return;
    const site_id site = lists->heads.items[id];
    lists->heads.items[id] = lists->next.items[site];
    gprof_symbol_take_row(&report->symbols.items[site], &loose->row);
    loose->is_placed = true;
}

static bool has_namesakes(const struct gprof_report *report, site_id site)
{
    const uint32_t *mentions = report->symbols.items[report->symbols.items[site].first_namesake].mentions;
    return mentions[GPROF_FLAT_TABLE] > 1 || mentions[GPROF_CALL_GRAPH] > 1;
}

/* A row that met no entry may belong to a namesake's. */
static bool loosen_rows(struct gprof_report *report)
{
    for (site_id site = 0; site < report->symbols.count && !report->flat.has_indexes; site++) {
        struct gprof_symbol *symbol = &report->symbols.items[site];
        if (!symbol->has_row || symbol->has_entry || !has_namesakes(report, site))
            continue;
        if (!vector_push(&report->loose_rows, (struct gprof_loose_row){symbol->figures, symbol->first_namesake, false}))
            return false;
        symbol->figures = (struct gprof_row){0, NAN, NAN};
        symbol->has_row = false;
    }
    return true;
}

/* Gives loose rows to the symbols without one, of those that have an entry or of those that have none. */
static bool place_rows(struct gprof_report *report, bool has_entry, bool needs_same_figures)
{
    struct waiting_lists lists = {0};
    bool ok = true;
    for (site_id site = (site_id)report->symbols.count; ok && site-- > 0;) {
        const struct gprof_symbol *symbol = &report->symbols.items[site];
        if (!symbol->has_row && symbol->has_entry == has_entry)
            ok = wait_for_row(&lists, key_of(symbol->first_namesake, needs_same_figures ? &symbol->figures : NULL),
                              site);
    }
    for (size_t i = 0; ok && i < report->loose_rows.count; i++) {
        struct gprof_loose_row *loose = &report->loose_rows.items[i];
        place_row(report, &lists, key_of(loose->first_namesake, needs_same_figures ? &loose->row : NULL), loose);
    }
    strings_free(&lists.keys);
    vector_free(&lists.heads);
    vector_free(&lists.next);
    return ok;
}

/* A row goes to the entry with its self time and calls; else to a namesake without an entry; else to any. */
static bool pair_namesakes(struct gprof_report *report)
{
    return loosen_rows(report) &&
           (report->loose_rows.count == 0 ||
            (place_rows(report, true, true) && place_rows(report, false, false) && place_rows(report, true, false)));
}

/* The figures of one symbol; NaN where the report has none */

static double calls_of(const struct gprof_symbol *symbol)
{
    return symbol->figures.calls + symbol->recursive_calls;
}

static bool is_only_named(const struct gprof_symbol *symbol)
{
    return !symbol->has_row && !symbol->has_entry;
}

/* gprof's options -E, -F, -n and -N take time out of the call graph, but not out of the flat table. */
static bool has_lost_time(const struct gprof_symbol *symbol)
{
    return symbol->figures.total < symbol->figures.self - 2 * FIGURE_ROUNDING;
}

static double inclusive_of(const struct gprof_symbol *symbol, double whole)
{
    const struct gprof_row *figures = &symbol->figures;
    if (has_lost_time(symbol))
        return figures->self;
    return !symbol->has_entry && figures->total > whole ? fmax(figures->self, whole) : figures->total;
}

/* A member of a cycle lacks the time of the other members. A row's rounding is multiplied by its calls. */
static bool inclusive_is_estimate(const struct gprof_report *report, const struct gprof_symbol *symbol)
{
    return !isnan(symbol->figures.total) &&
           (symbol->is_in_cycle || has_lost_time(symbol) ||
            (!symbol->has_entry && symbol->figures.calls * report->flat.per_call_scale > 1));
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

/* Whether the tables leave time that may be the self time of a function that is only named in an arc. */
static bool has_unlisted_time(const struct gprof_report *report, struct whole whole)
{
    double listed = 0;
    for (size_t i = 0; i < report->symbols.count; i++)
        listed += report->symbols.items[i].figures.self;
    return isnan(whole.cost) || whole.cost - listed > whole.rounding;
}

static void warn_of_lost_time(const struct gprof_report *report)
{
    bool is_lost = false;
    for (size_t i = 0; i < report->symbols.count; i++)
        is_lost |= has_lost_time(&report->symbols.items[i]);
    if (is_lost)
        diag_warn(report->diag, (struct where){report->where.file, 0},
                  "the call graph has less time than the flat table, as with gprof's -E, -F, -n or -N, so totals and "
                  "arcs are too low");
}

/* Handing over */

struct series_writer {
    const struct gprof_report *report;
    column_id cost;
    double scale; /* from hundredths to the column's raw unit */
    uint32_t *ids;
    double *values;
    size_t count;
};

static void note(struct series_writer *writer, uint32_t id, double value)
{
    if (isnan(value))
        return;
    writer->ids[writer->count] = id;
    writer->values[writer->count++] = value;
}

static void write_series(struct series_writer *writer, column_id column, enum fact fact)
{
    if (writer->count > 0)
        builder_add_all(writer->report->builder, WHOLE_RUN, column, fact, writer->ids, writer->values, writer->count);
    writer->count = 0;
}

/* Without source lines each function got one site as soon as it was made, so the two have the same id. */
static void write_functions(struct series_writer *writer, struct whole whole)
{
    const struct gprof_report *report = writer->report;
    const struct gprof_symbol *symbols = report->symbols.items;
    const bool is_all_listed = !has_unlisted_time(report, whole);
    for (site_id id = 0; id < report->symbols.count; id++)
        if (is_all_listed || !is_only_named(&symbols[id]))
            note(writer, id, symbols[id].figures.self * writer->scale);
    write_series(writer, writer->cost, FACT_SELF);
    for (site_id id = 0; id < report->symbols.count; id++)
        note(writer, id, calls_of(&symbols[id]));
    write_series(writer, COLUMN_CALLS, FACT_SELF);
    for (site_id id = 0; id < report->symbols.count; id++)
        note(writer, id, inclusive_of(&symbols[id], whole.cost) * writer->scale);
    write_series(writer, writer->cost, FACT_TOTAL);
    /* The mark also keeps a function that has no figure at all in the list. */
    for (site_id id = 0; id < report->symbols.count; id++)
        if (inclusive_is_estimate(report, &symbols[id]) || (!is_all_listed && is_only_named(&symbols[id])))
            note(writer, id, 1);
    write_series(writer, writer->cost, FACT_TOTAL_IS_ESTIMATE);
}

/* With `gprof -l`, self time stays with its line. The graph's times are those of single lines and mean nothing. */
static void write_source_lines(const struct series_writer *writer)
{
    const struct gprof_report *report = writer->report;
    struct builder *builder = report->builder;
    const struct site *sites = builder_so_far(builder)->sites.items;
    for (site_id site = 0; site < report->symbols.count; site++) {
        const struct gprof_symbol *symbol = &report->symbols.items[site];
        builder_add(builder, WHOLE_RUN, writer->cost, FACT_STACK, builder_node(builder, ROOT_NODE, site),
                    symbol->figures.self * writer->scale);
        if (!isnan(calls_of(symbol)))
            builder_add(builder, WHOLE_RUN, COLUMN_CALLS, FACT_SELF, sites[site].function, calls_of(symbol));
    }
    for (size_t i = 0; i < report->callee_lines.count; i++) {
        const struct gprof_arc *arc = &report->callee_lines.items[i];
        builder_add(builder, WHOLE_RUN, COLUMN_CALLS, FACT_ARC,
                    builder_arc(builder, arc->caller, sites[arc->callee].function), arc->calls);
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

/* No arc is printed twice among the callees of its caller, so the builder need not search for them. */
static void write_arcs(struct series_writer *writer)
{
    const struct gprof_report *report = writer->report;
    const struct gprof_arc *arcs = report->callee_lines.items;
    const size_t count = report->callee_lines.count;
    for (arc_id id = 0; id < count; id++)
        builder_new_arc(report->builder, arcs[id].caller, arcs[id].callee);
    for (arc_id id = 0; id < count; id++)
        note(writer, id, arcs[id].calls);
    write_series(writer, COLUMN_CALLS, FACT_ARC);
    for (arc_id id = 0; id < count; id++)
        note(writer, id, arcs[id].cost * writer->scale);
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
    if (!diag_ok(report->diag) ||
        !diag_allocated(report->diag, pair_namesakes(report) && !report->sample_period.failed))
        return false;
    const size_t most = MAX(report->symbols.count, report->callee_lines.count);
    struct series_writer writer = {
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
            warn_of_lost_time(report);
            write_functions(&writer, whole);
            vector_free(&report->symbols);
            write_arcs(&writer);
        }
    }
    memory_free(writer.ids);
    memory_free(writer.values);

    if (!isnan(whole.cost))
        builder_state_total(report->builder, WHOLE_RUN, writer.cost, whole.cost * writer.scale,
                            whole.rounding * writer.scale);
    if (report->sample_period.length > 0)
        builder_metadata(report->builder, SLICE("sample period"), text_slice(&report->sample_period));
    return diag_ok(report->diag);
}
