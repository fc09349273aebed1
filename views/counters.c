/* The counters view: statistics of the values that a program reported. */
#include "core/query/counters.h"
#include "views/table/phrases.h"

struct counters {
    const struct counter_table *all;
};

static const struct counter_row *row_of(const struct table *table, uint32_t entry)
{
    const struct counters *counters = table->data;
    return &counters->all->rows[entry];
}

static struct cell get_name(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    return text_cell(row_of(table, entry)->name);
}

static struct cell get_unit(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    return text_cell(slice_of(unit_name(row_of(table, entry)->unit)));
}

static struct cell get_statistic(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const struct counter_row *row = row_of(table, entry);
    const struct statistics *side = column->of_baseline ? &row->base : &row->now;
    const enum unit unit = column->argument == STATISTIC_COUNT ? UNIT_COUNT : row->unit;
    struct cell cell = amount_cell((struct figure){side->values[column->argument], EXACT}, unit);
    cell.is_absent = !side->is_listed;
    return cell;
}

#define STATISTIC(kind, order) CELL_AMOUNT, get_statistic, STATISTIC_##kind, .drop = (order), .compares = true

static const struct table_column columns[] = {
    {"counter", "Counter", "What was counted or measured.", CELL_TEXT, get_name, .is_name = true},
    {"count", "Count", "How many values were observed.", STATISTIC(COUNT, DROP_COST)},
    {"min", "Min", "The least value.", STATISTIC(MIN, DROP_BAR)},
    {"max", "Max", "The greatest value.", STATISTIC(MAX, DROP_SHARE)},
    {"mean", "Mean", "Total, divided by count.", STATISTIC(MEAN, DROP_LAST)},
    {"total", "Total", "The sum of the values.", STATISTIC(TOTAL, DROP_COST)},
    {"unit", "Unit", "Seconds, bytes or count.", CELL_TEXT, .get = get_unit},
    {"stddev", "Stddev", "The standard deviation of the values.", STATISTIC(STDDEV, DROP_EXTRA), .needs = HAS_STDDEV},
    {"p50", "p50", "The median value.", STATISTIC(P50, DROP_COST), .needs = HAS_PERCENTILES},
    {"p95", "p95", "95% of the values are at most this.", STATISTIC(P95, DROP_CALLS), .needs = HAS_PERCENTILES},
    {"p99", "p99", "99% of the values are at most this.", STATISTIC(P99, DROP_LAST), .needs = HAS_PERCENTILES},
    {0},
};

static const char *why_no_counters(struct query *query, struct sums *sums)
{
    (void)query;
    const struct part *base = sums_baseline_part(sums);
    const bool has_some = sums_part(sums)->profile->counters.count || (base && base->profile->counters.count);
    return has_some ? NULL : "the profile holds none";
}

static bool open_counters(struct table *table, struct diag *diag)
{
    struct counters *counters = table->data;
    if (!(counters->all = sums_counters(table->sums, diag)))
        return false;
    table->entry_count = (uint32_t)counters->all->count;
    table->has |= (counters->all->has_stddev ? HAS_STDDEV : 0) | (counters->all->has_percentiles ? HAS_PERCENTILES : 0);
    return true;
}

static void describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                     struct text *position)
{
    (void)display, (void)position;
    const struct counter_row *row = row_of(table, entry);
    const double *values = row->now.values;
    text_append(detail, row->name);
    if (isnan(values[STATISTIC_MIN]) || isnan(values[STATISTIC_MAX]))
        return;
    text_append_string(detail, SEPARATOR "from ");
    phrase_figure((struct figure){values[STATISTIC_MIN], EXACT}, CELL_AMOUNT, row->unit, detail);
    text_append_string(detail, " to ");
    phrase_figure((struct figure){values[STATISTIC_MAX], EXACT}, CELL_AMOUNT, row->unit, detail);
}

static const struct view_methods methods = {
    .columns = columns,
    .exported = "counter count min max mean total unit stddev p50 p95 p99",
    .shown = "total count mean min max stddev p50 p95 p99 counter",
    .sort = "total",
    .sorts_by_change = true,
    .advice = ADVICE_COUNTERS,
    .why_no_data = why_no_counters,
    .data_size = sizeof(struct counters),
    .open = open_counters,
    .describe = describe,
};

const struct view view_counters = {
    .name = "counters",
    .key = '8',
    .order = 7,
    .summary = "statistics of events, such as allocations and latencies",
    .help = "A counter holds values that the program reported, over the chosen threads. Lenses do not change it.",
    .hints = "</&e",
    .methods = &methods,
};
