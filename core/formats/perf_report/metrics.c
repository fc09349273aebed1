/* From the tables of `perf report --stdio` to metrics and figures. */
#include "core/formats/perf_report/metrics.h"

#include <math.h>

#include "core/formats/shared/perf_words.h"

#define WHOLE_SHARE 10000.0
#define SHARE_ROUNDING 0.5

/* One event of one section. */
struct event_table {
    const struct report_section *section;
    size_t event;
    double total; /* in events, or WHOLE_SHARE if only shares are known */
    bool has_only_shares;
    column_id column;
};

struct children_sum {
    thread_id thread;
    function_id function;
    double self, total;
    bool may_count_twice;
};

static const struct report_figures *figures_of(const struct event_table *table, size_t row)
{
    return &table->section->figures.items[row * table->section->events.count + table->event];
}

static double from_share(const struct event_table *table, double share)
{
    return share * table->total / WHOLE_SHARE;
}

static double self_of(const struct event_table *table, size_t row)
{
    const struct report_figures *figures = figures_of(table, row);
    return table->section->layout.has[REPORT_PERIOD] ? figures->period : from_share(table, figures->self_share);
}

static struct event_table table_of(const struct report_section *section, size_t event)
{
    struct event_table table = {.section = section, .event = event, .total = section->event_count};
    /* A group's event count adds up unlike things. */
    if (section->events.count == 1 && !isnan(section->event_count))
        return table;
    table.has_only_shares = !section->layout.has[REPORT_PERIOD];
    table.total = table.has_only_shares ? WHOLE_SHARE : 0;
    for (size_t row = 0; !table.has_only_shares && row < section->rows.count; row++)
        table.total += figures_of(&table, row)->period;
    return table;
}

static void add_self(const struct event_table *table, struct builder *builder)
{
    const struct report_section *section = table->section;
    double of_threads = 0;
    for (size_t i = 0; i < section->rows.count; i++) {
        const struct report_row *row = &section->rows.items[i];
        const double self = self_of(table, i);
        builder_add(builder, IN_THREAD(row->thread), table->column, FACT_STACK,
                    builder_node(builder, ROOT_NODE, row->site), self);
        of_threads += row->thread == NO_ID ? 0 : self;
    }
    /* What the threads' rows do not explain, rounding included, belongs to no thread. */
    const double rounding =
        section->layout.has[REPORT_PERIOD] ? 0 : from_share(table, SHARE_ROUNDING) * (double)section->rows.count;
    if (table->total != of_threads || of_threads == 0)
        builder_state_total(builder, WHOLE_RUN, table->column, table->total - of_threads, rounding);
}

/* Rows of one function in different commands are different samples. Within one command (overloads, source lines) a
 * stack may pass through several rows, so their sum is only a bound. */
static bool add_children(const struct event_table *table, struct builder *builder)
{
    VECTOR(struct children_sum) sums = {0};
    struct id_map sum_index = {0}, first_rows = {0};
    bool has_memory = vector_reserve(&sums, table->section->rows.count);
    for (uint32_t i = 0; has_memory && i < table->section->rows.count; i++) {
        const struct report_row *row = &table->section->rows.items[i];
        const double children = from_share(table, figures_of(table, i)->children_share);
        const uint32_t id = id_map_intern(&sum_index, id_pair(row->thread, row->function), (uint32_t)sums.count);
        const uint32_t first_row = children > 0 ? id_map_intern(&first_rows, id_pair(id, row->command), i) : i;
        has_memory = id != NO_ID && first_row != NO_ID;
        if (!has_memory)
            break;
        if (id == sums.count)
            sums.items[sums.count++] = (struct children_sum){.thread = row->thread, .function = row->function};
        sums.items[id].self += self_of(table, i);
        sums.items[id].total += children;
        sums.items[id].may_count_twice |= first_row != i;
    }
    for (size_t i = 0; has_memory && i < sums.count; i++) {
        const struct children_sum *sum = &sums.items[i];
        const struct scope scope = IN_THREAD(sum->thread);
        builder_add(builder, scope, table->column, FACT_TOTAL, sum->function,
                    fmax(sum->self, fmin(sum->total, table->total)));
        if (sum->may_count_twice)
            builder_add(builder, scope, table->column, FACT_TOTAL_IS_ESTIMATE, sum->function, 1);
    }
    vector_free(&sums);
    id_map_free(&sum_index);
    id_map_free(&first_rows);
    return has_memory;
}

static void add_samples(const struct event_table *table, struct builder *builder)
{
    const column_id column = builder_metric(builder, &PERF_SAMPLES_METRIC);
    for (size_t i = 0; i < table->section->rows.count; i++) {
        const struct report_row *row = &table->section->rows.items[i];
        builder_add(builder, IN_THREAD(row->thread), column, FACT_STACK, builder_node(builder, ROOT_NODE, row->site),
                    figures_of(table, i)->samples);
    }
}

struct report {
    struct builder *builder;
    struct diag *diag;
    struct where where;
    struct strings seen_events;
    struct text share_name;
    struct event_table chosen; /* of the default metric */
    int32_t chosen_priority;
    bool has_time;
};

static struct metric_spec metric_of(struct report *report, const struct event_table *table, struct slice event)
{
    if (!table->has_only_shares)
        return perf_event_metric(event, &report->has_time);
    text_truncate(&report->share_name, 0);
    text_append(&report->share_name, event);
    text_append_string(&report->share_name, event.length ? "%" : "percent");
    return (struct metric_spec){.name = text_slice(&report->share_name),
                                .description = "Percentages: the report does not say how many events there were.",
                                .divisor = WHOLE_SHARE / 100,
                                .priority = perf_event_is_clock(event)};
}

/* False when memory runs out. */
static bool add_table(struct report *report, struct event_table table)
{
    const struct slice event = profile_slice(builder_so_far(report->builder), table.section->events.items[table.event]);
    const uint32_t seen = strings_count(&report->seen_events), id = strings_intern(&report->seen_events, event);
    if (id != seen) {
        diag_warn(report->diag, report->where, "only the first table of the event '%.*s' is read", SLICE_SHOWN(event));
        return id != NO_ID;
    }
    const struct metric_spec metric = metric_of(report, &table, event);
    table.column = builder_metric(report->builder, &metric);
    if (!report->chosen.section || metric.priority > report->chosen_priority) {
        report->chosen = table;
        report->chosen_priority = metric.priority;
    }
    if (event.length)
        builder_metadata(report->builder, SLICE("event"), event);
    add_self(&table, report->builder);
    return !report->share_name.failed &&
           (!table.section->layout.has[REPORT_CHILDREN] || add_children(&table, report->builder));
}

bool perf_report_build(const struct report_section *sections, size_t count, struct builder *builder, struct diag *diag,
                       struct where where)
{
    struct report report = {.builder = builder, .diag = diag, .where = where};
    for (size_t i = 0; i < count; i++)
        for (size_t event = 0; diag_ok(diag) && event < sections[i].events.count; event++)
            diag_allocated(diag, add_table(&report, table_of(&sections[i], event)));
    if (report.chosen.section && report.chosen.section->layout.has[REPORT_SAMPLES] &&
        strings_find(&report.seen_events, SLICE("samples")) == NO_ID)
        add_samples(&report.chosen, builder);
    strings_free(&report.seen_events);
    text_free(&report.share_name);
    return diag_ok(diag);
}
