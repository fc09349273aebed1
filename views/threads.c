/* The threads view: each thread's total, beside the subject's cost in it. */
#include "core/query/threads.h"
#include "views/table/phrases.h"

enum thread_cost { THREAD_TOTAL, SUBJECT_TOTAL, SUBJECT_SELF, SUBJECT_CALLS };
enum { FEWEST_FOR_HISTOGRAM = 32 };

/* Of the sorted cost, over every thread that has it. */
struct summary {
    bool is_made, is_estimate;
    size_t column;
    enum unit unit;
    double min, mean, max;
};

struct threads {
    struct thread_table all;
    struct summary summary;
};

static const struct thread_row *row_of(const struct table *table, uint32_t entry)
{
    const struct threads *threads = table->data;
    return &threads->all.rows[entry];
}

static struct cell get_cost(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const struct threads *threads = table->data;
    const struct thread_costs *costs = column->of_baseline ? &threads->all.base[entry] : &threads->all.now[entry];
    const bool has_calls = (column->of_baseline ? table->base : table->part)->has_calls;
    const struct figure figures[] = {costs->total, costs_total(&costs->subject), costs_self(&costs->subject),
                                     has_calls ? costs_calls(&costs->subject) : UNKNOWN_FIGURE};
    struct cell cell =
        amount_cell(figures[column->argument], column->argument == SUBJECT_CALLS ? UNIT_COUNT : table_unit(table));
    cell.is_absent = !costs->is_listed;
    return cell;
}

static size_t summarised_column(const struct table *table)
{
    const size_t origin = table->columns.items[table->sorted_column].origin;
    return table->columns.items[origin].get == get_cost ? origin : table_find_column(table, "total");
}

static const struct summary *summary_of(const struct table *table)
{
    struct threads *threads = table->data;
    struct summary *summary = &threads->summary;
    if (summary->is_made)
        return summary;
    *summary = (struct summary){.is_made = true, .column = summarised_column(table), .min = NAN, .max = NAN};
    double sum = 0, count = 0;
    for (uint32_t entry = 0; entry < table->entry_count; entry++) {
        const struct cell cell = entry_cell(table, summary->column, entry);
        if (!cell.is_known || cell.is_absent)
            continue;
        summary->min = fmin(summary->min, cell.number);
        summary->max = fmax(summary->max, cell.number);
        summary->unit = cell.unit;
        summary->is_estimate |= cell.is_estimate;
        sum += cell.number;
        count++;
    }
    summary->mean = count > 0 ? sum / count : NAN;
    return summary;
}

static struct cell get_times_mean(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct summary *summary = summary_of(table);
    const struct cell cost = entry_cell(table, summary->column, entry);
    struct cell ratio = number_cell(cost.is_known && summary->mean != 0 ? cost.number / summary->mean : NAN);
    ratio.is_estimate = ratio.is_known && summary->is_estimate;
    return ratio;
}

static struct cell get_share(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct threads *threads = table->data;
    const struct figure whole = {table->bar_scale, EXACT};
    return amount_cell(figure_share(threads->all.now[entry].total, whole), UNIT_COUNT);
}

static struct cell get_id(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct thread_row *row = row_of(table, entry);
    struct cell id = text_cell(row->id);
    if (!slice_equal(row->name, row->id))
        id.remark = row->name;
    return id;
}

static struct cell get_name(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    return text_cell(row_of(table, entry)->name);
}

#define OF_SUBJECT .needs = HAS_SUBJECT, .family = FAMILY_SUBJECT, .compares = true

static const struct table_column columns[] = {
    {"thread", "Thread", "The thread's id and name.", CELL_TEXT, get_id, .is_name = true},
    {"name", "Name", "The thread's name.", CELL_TEXT, .get = get_name},
    {"total", "Total", "All cost in the thread.", CELL_AMOUNT, get_cost, THREAD_TOTAL, .has_bar = true,
     .compares = true},
    {"total_pct", "%", "Total, as a share of all threads.", CELL_PERCENT, get_share, .drop = DROP_SHARE,
     .share_of = "total"},
    {"times_mean", "×mean", "The sorted cost, divided by its mean over all threads.", CELL_RATIO, get_times_mean,
     .drop = DROP_COST},
    {"function_self", "Self", "The subject's self cost in the thread.", CELL_AMOUNT, get_cost, SUBJECT_SELF,
     .drop = DROP_SHARE, OF_SUBJECT},
    {"function_total", "Total", "The subject's total cost in the thread.", CELL_AMOUNT, get_cost, SUBJECT_TOTAL,
     .drop = DROP_COST, OF_SUBJECT},
    {"function_calls", "Calls", "How often the thread called the subject.", CELL_AMOUNT, get_cost, SUBJECT_CALLS,
     .shows = HAS_CALLS, .drop = DROP_CALLS, OF_SUBJECT},
    {0},
};

static const char *why_no_threads(struct query *query, struct sums *sums)
{
    (void)query;
    const struct profile *profile = sums_part(sums)->profile;
    return profile->has_threads || profile->threads.count > 1 ? NULL : "the profile does not tell threads apart";
}

/* Every thread is listed, so 100% is the total of them all, whichever are chosen. */
static bool find_whole(struct table *table, struct diag *diag)
{
    if (table->part->has_all_threads)
        return true;
    struct view_state every = state_default();
    every.metric = table->state.metric;
    every.snapshot = table->state.snapshot;
    struct sums *sums = workspace_select(table->workspace, &every, diag);
    if (sums)
        table->bar_scale = sums_part(sums)->whole.value;
    sums_release(sums);
    return sums;
}

static bool open_threads(struct table *table, struct diag *diag)
{
    struct threads *threads = table->data;
    if (!sums_threads(table->sums, table_subject(table), table->state.by_rank, &threads->all, diag))
        return false;
    table->entry_count = (uint32_t)threads->all.count;
    return find_whole(table, diag);
}

static void close_threads(struct table *table)
{
    struct threads *threads = table->data;
    thread_table_free(&threads->all);
}

static struct row_look look(const struct table *table, uint32_t entry)
{
    return (struct row_look){.is_bold = row_of(table, entry)->is_chosen && !table->part->has_all_threads};
}

static size_t home(struct table *table, struct text *message)
{
    if (table->missed_subject)
        table_describe_absent_subject(table, message);
    for (size_t row = 0; row < table->rows.count; row++)
        if (row_of(table, table->rows.items[row])->is_chosen)
            return row;
    return 0;
}

static struct figure summarised(const struct summary *summary, double value)
{
    return (struct figure){value, summary->is_estimate ? ESTIMATE_PARTIAL : EXACT};
}

static void describe_summarised(const struct summary *summary, const char *label, double value, struct text *out)
{
    text_append_string(out, label);
    phrase_figure(summarised(summary, value), CELL_AMOUNT, summary->unit, out);
}

static bool has_own_name(const struct table *table, uint32_t entry)
{
    const struct slice name = row_of(table, entry)->name;
    for (uint32_t other = 0; other < table->entry_count; other++)
        if (other != entry && slice_equal(row_of(table, other)->name, name))
            return false;
    return name.length > 0;
}

static void describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                     struct text *position)
{
    (void)display, (void)position;
    const struct summary *summary = summary_of(table);
    const struct thread_row *row = row_of(table, entry);
    const struct cell cost = entry_cell(table, summary->column, entry);
    if (isnan(summary->mean))
        return;
    describe_summarised(summary, "mean ", summary->mean, detail);
    describe_summarised(summary, SEPARATOR "min ", summary->min, detail);
    describe_summarised(summary, SEPARATOR "max ", summary->max, detail);
    if (!cost.is_known || cost.number == summary->mean)
        return;
    text_append_string(detail, SEPARATOR);
    text_append(detail, has_own_name(table, entry) ? row->name : row->id);
    describe_summarised(summary, " is ", fabs(cost.number - summary->mean), detail);
    text_append_string(detail, cost.number > summary->mean ? " over" : " under");
}

static bool keep_id(struct table *table, uint32_t entry, const char **kept, struct text *message)
{
    if (row_of(table, entry)->thread != NO_ID)
        return table_keep(table, row_of(table, entry)->id, kept, message);
    text_append_string(message, "Only the baseline has this thread");
    return false;
}

static bool enter(struct table *table, uint32_t entry, struct view_state *state, struct text *message)
{
    state->view = view_named("flat");
    return keep_id(table, entry, &state->threads, message);
}

static bool pin(struct table *table, uint32_t entry, struct view_state *state, struct text *message)
{
    state->baseline = state->baseline_snapshot = NULL;
    return keep_id(table, entry, &state->baseline_threads, message);
}

static size_t bin_of(const struct summary *summary, double value, size_t width)
{
    const double position = (value - summary->min) / (summary->max - summary->min) * (double)width;
    return position > 0 ? (size_t)fmin(position, (double)width - 1) : 0;
}

/* Heights are logarithmic, so that one outlier still shows beside a bin of thousands. */
static bool histogram(const struct table *table, size_t cursor_row, size_t width, struct chart_column *bins,
                      struct chart *chart)
{
    const struct summary *summary = summary_of(table);
    if (table->rows.count < FEWEST_FOR_HISTOGRAM || !(summary->max > summary->min))
        return false;
    *chart = (struct chart){.from = amount_cell(summarised(summary, summary->min), summary->unit),
                            .to = amount_cell(summarised(summary, summary->max), summary->unit)};
    double most = 0;
    for (size_t i = 0; i < width; i++)
        bins[i] = (struct chart_column){.row = NO_ROW};
    for (size_t row = 0; width && row < table->rows.count; row++) {
        const struct cell cost = table_cell(table, row, summary->column);
        if (!cost.is_known)
            continue;
        const size_t bin = bin_of(summary, cost.number, width);
        most = fmax(most, ++bins[bin].height);
        if (bins[bin].row == NO_ROW)
            bins[bin].row = row;
        if (row == cursor_row)
            chart->cursor_column = bin;
    }
    for (size_t i = 0; i < width; i++)
        bins[i].height = bins[i].height > 0 ? log1p(bins[i].height) / log1p(most) : -1;
    chart->top = number_cell(most);
    return true;
}

static uint64_t identity(const struct table *table, uint32_t entry)
{
    (void)table;
    return entry;
}

static const struct view_methods methods = {
    .columns = columns,
    .exported = "thread name total total_pct times_mean unit function_self function_total function_calls estimated",
    .shown = "total total_pct times_mean function_total function_self function_calls thread",
    .sort = "total",
    .sorts_by_change = true,
    .ties_in_order = true,
    .lists_threads = true,
    .advice = ADVICE_THREADS,
    .why_no_data = why_no_threads,
    .data_size = sizeof(struct threads),
    .open = open_threads,
    .close = close_threads,
    .look = look,
    .home = home,
    .describe = describe,
    .enter = enter,
    .pin = pin,
    .chart = histogram,
    .identity = identity,
};

const struct view view_threads = {
    .name = "threads",
    .key = '3',
    .order = 2,
    .summary = "the cost of each thread or rank, and of one function in it",
    .help = "Each thread's total stands beside the subject's cost in it. Ranks that wait for each other have equal "
            "totals, and differ only there.",
    .enter = "flat of this thread",
    .hints = "=<e",
    .uses_subject = true,
    .methods = &methods,
};
