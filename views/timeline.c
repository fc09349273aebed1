/* The timeline view: the total at each snapshot, with a chart. */
#include "core/query/timeline.h"
#include "views/state/steps.h"
#include "views/table/phrases.h"

struct timeline_data {
    const struct moments *moments;
};

static const struct moments *moments_of(const struct table *table)
{
    const struct timeline_data *data = table->data;
    return data->moments;
}

static const struct moment *moment_of(const struct table *table, uint32_t entry)
{
    return &moments_of(table)->items[entry];
}

static const char *time_unit_name(const struct table *table)
{
    return profile_string(table->part->profile, table->part->profile->time_unit);
}

static struct cell time_cell(const struct table *table, double time)
{
    const char *name = time_unit_name(table);
    const enum unit unit = strcmp(name, unit_name(UNIT_SECONDS)) == 0 ? UNIT_SECONDS
                           : strcmp(name, unit_name(UNIT_BYTES)) == 0 ? UNIT_BYTES
                                                                      : UNIT_COUNT;
    return amount_cell((struct figure){time, EXACT}, unit);
}

static struct cell get_number(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    struct cell cell = number_cell((double)moment_of(table, entry)->number);
    cell.word = entry == moments_of(table)->peak ? "peak" : NULL;
    return cell;
}

static struct cell get_time(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    return time_cell(table, moment_of(table, entry)->time);
}

enum text_field { TIME_UNIT, UNIT, LABEL };

static struct cell get_text(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const struct profile *profile = table->part->profile;
    const snapshot_id snapshot = moment_of(table, entry)->snapshot;
    const char *const texts[] = {time_unit_name(table), unit_name(moments_of(table)->unit),
                                 snapshot == NO_ID ? ""
                                                   : profile_string(profile, profile->snapshots.items[snapshot].label)};
    return text_cell(slice_of(texts[column->argument]));
}

static struct cell get_total(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const struct moment *moment = moment_of(table, entry);
    return amount_cell(column->of_baseline ? moment->base : moment->total, moments_of(table)->unit);
}

static struct cell get_change(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct figure before = entry ? moment_of(table, entry - 1)->total : UNKNOWN_FIGURE;
    return amount_cell(figure_change(moment_of(table, entry)->total, before), moments_of(table)->unit);
}

enum flag { IS_PEAK, HAS_ITS_STACKS };

static struct cell get_flag(const struct table *table, const struct table_column *column, uint32_t entry)
{
    return number_cell(column->argument == IS_PEAK ? entry == moments_of(table)->peak
                                                   : moment_of(table, entry)->has_stacks);
}

static struct holder holder_of(const struct table *table, uint32_t entry)
{
    struct holder holder;
    if (moment_of(table, entry)->has_stacks && sums_largest_holder(table->sums, entry, &holder, &table->scratch->notes))
        return holder;
    return (struct holder){NO_ID, UNKNOWN_FIGURE};
}

static struct cell get_holder_share(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct holder holder = holder_of(table, entry);
    const struct figure self = holder.item == NO_ID ? UNKNOWN_FIGURE : holder.self;
    return amount_cell(figure_share(self, moment_of(table, entry)->total), UNIT_COUNT);
}

static struct cell get_holder(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const struct holder holder = holder_of(table, entry);
    if (holder.item == NO_ID)
        return (struct cell){.remark = slice_of(moment_of(table, entry)->has_stacks ? "" : "(no stacks)")};
    const struct cell share = get_holder_share(table, column, entry);
    struct text *remark = &table->scratch->remark;
    text_truncate(remark, 0);
    if (share.is_known)
        phrase_figure((struct figure){share.number, holder.self.estimate}, CELL_PERCENT, UNIT_COUNT, remark);
    return (struct cell){.is_known = true,
                         .text = items_name(table->items, holder.item),
                         .item = holder.item,
                         .remark = text_slice(remark)};
}

static const struct table_column columns[] = {
    {"snapshot", "Snapshot", "The snapshot's number.", CELL_INTEGER, get_number, .ascends = true},
    {"time", "Time", "When it was taken, as the profiler counts time.", CELL_AMOUNT, get_time, .shows = HAS_TIME,
     .drop = DROP_SHARE, .ascends = true},
    {"time_unit", "Time unit", "What time is counted in.", CELL_TEXT, get_text, .argument = TIME_UNIT},
    {"total", "Total", "All cost at that moment.", CELL_AMOUNT, get_total, .has_bar = true, .compares = true},
    {"change", "Change", "Total, less that of the snapshot before.", CELL_CHANGE, get_change, .drop = DROP_CALLS},
    {"unit", "Unit", "Seconds, bytes or count.", CELL_TEXT, get_text, .argument = UNIT},
    {"peak", "Peak", "Whether it is the peak.", CELL_FLAG, get_flag, .argument = IS_PEAK},
    {"has_stacks", "Stacks", "Whether it has stacks.", CELL_FLAG, get_flag, .argument = HAS_ITS_STACKS},
    {"label", "Label", "What the profiler calls it.", CELL_TEXT, get_text, LABEL, .needs = HAS_LABELS,
     .drop = DROP_EXTRA},
    {"holder", "Largest holder", "The function with most self cost then, and its share.", CELL_NAME, get_holder,
     .is_name = true},
    {"holder_pct", "Holder %", "That function's share of the total.", CELL_PERCENT, .get = get_holder_share},
    {0},
};

static const char *why_no_timeline(struct query *query, struct sums *sums)
{
    (void)query;
    const struct profile *profile = sums_part(sums)->profile;
    return profile->snapshots.count > 1 || profile->timelines.count ? NULL
                                                                    : "the profile holds one sum for the whole run";
}

static bool open_timeline(struct table *table, struct diag *diag)
{
    struct timeline_data *data = table->data;
    if (!(data->moments = sums_timeline(table->sums, diag)))
        return false;
    table->entry_count = (uint32_t)data->moments->count;
    for (uint32_t entry = 0; entry < table->entry_count; entry++) {
        const snapshot_id snapshot = moment_of(table, entry)->snapshot;
        const bool has_label = snapshot != NO_ID && table->part->profile->snapshots.items[snapshot].label;
        table->has |= (isnan(moment_of(table, entry)->time) ? 0 : HAS_TIME) | (has_label ? HAS_LABELS : 0);
    }
    if (data->moments->ignores_selection && table->use == TABLE_TO_EXPORT)
        diag_warn(&table->scratch->notes, NOWHERE,
                  "the timeline has no stacks, so threads and lenses do not narrow it");
    return true;
}

static void append_key(struct table *table, uint32_t entry, struct text *out)
{
    text_format(out, "%.0f", (double)moment_of(table, entry)->number);
}

static size_t home(struct table *table, struct text *message)
{
    (void)message;
    for (size_t row = 0; row < table->rows.count; row++)
        if (moment_of(table, table->rows.items[row])->snapshot == table->part->snapshot)
            return row;
    return table_row_of_entry(table, (uint32_t)moments_of(table)->peak);
}

/* Where times are missing or out of order, moments are spread evenly instead. */
static bool is_timed(const struct moments *moments)
{
    for (size_t i = 1; i < moments->count; i++)
        if (!(moments->items[i].time >= moments->items[i - 1].time))
            return false;
    return moments->items[moments->count - 1].time > moments->items[0].time;
}

static void describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                     struct text *position)
{
    (void)entry, (void)display, (void)position;
    const struct moments *moments = moments_of(table);
    const struct cell from = time_cell(table, moments->items[0].time);
    if (strcmp(moments->name, profile_string(table->part->profile, table->part->metric->name)) != 0)
        text_format(detail, "this is %s" SEPARATOR, moments->name);
    if (moments->ignores_selection)
        text_append_string(detail, "threads and lenses do not apply" SEPARATOR);
    if (!is_timed(moments)) {
        text_append_string(detail, "in the order of the snapshots");
        return;
    }
    if (from.unit == UNIT_SECONDS || !*time_unit_name(table))
        text_append_string(detail, "time runs from ");
    else
        text_format(detail, "time is %s%s, ", time_unit_name(table),
                    from.unit == UNIT_BYTES ? " allocated and freed" : "");
    phrase_figure((struct figure){from.number, EXACT}, CELL_AMOUNT, from.unit, detail);
    text_append_string(detail, " to ");
    phrase_figure((struct figure){moments->items[moments->count - 1].time, EXACT}, CELL_AMOUNT, from.unit, detail);
}

static bool choose(struct table *table, uint32_t entry, const char **field, struct text *message)
{
    if (moment_of(table, entry)->snapshot != NO_ID)
        return step_to_snapshot(table->workspace, moment_of(table, entry)->snapshot, field, message);
    text_append_string(message, "This timeline has totals only: the stacks are not kept for each moment");
    return false;
}

static bool enter(struct table *table, uint32_t entry, struct view_state *state, struct text *message)
{
    state->view = view_named("flat");
    return choose(table, entry, &state->snapshot, message);
}

static bool pin(struct table *table, uint32_t entry, struct view_state *state, struct text *message)
{
    state->baseline = state->baseline_threads = NULL;
    return choose(table, entry, &state->baseline_snapshot, message);
}

static size_t column_of(const struct moments *moments, size_t entry, bool by_time, size_t width)
{
    const double first = moments->items[0].time, last = moments->items[moments->count - 1].time;
    const double position =
        by_time ? (moments->items[entry].time - first) / (last - first) : (double)entry / (double)moments->count;
    return position > 0 ? (size_t)fmin(position * (double)width, (double)width - 1) : 0;
}

/* A column takes the highest moment in its span, and a column without one the last value before it. Until the rows
 * are looked up, `row` holds an entry. */
static void fill_columns(const struct moments *moments, double top, size_t width, struct chart_column *bars)
{
    const bool by_time = is_timed(moments);
    double last = -1;
    size_t entry = 0;
    for (size_t at = 0; at < width; at++) {
        struct chart_column *bar = &bars[at];
        *bar = (struct chart_column){.height = last, .row = NO_ROW};
        for (; entry < moments->count && column_of(moments, entry, by_time, width) == at; entry++) {
            const struct moment *moment = &moments->items[entry];
            if (figure_is_known(moment->total))
                last = top > 0 ? fmax(0, moment->total.value / top) : 0;
            if (bar->row == NO_ROW || last > bar->height || (last == bar->height && entry == moments->peak)) {
                bar->height = last;
                bar->row = entry;
            }
            bar->has_stacks |= moment->has_stacks;
        }
    }
}

static void find_rows(const struct table *table, size_t width, struct chart_column *bars)
{
    for (struct chart_column *bar = bars; bar < bars + width; bar++)
        if (bar->row != NO_ROW && (bar->row >= table->rows.count || table->rows.items[bar->row] != bar->row))
            bar->row = table_row_of_entry(table, (uint32_t)bar->row);
}

static bool draw_chart(const struct table *table, size_t cursor_row, size_t width, struct chart_column *bars,
                       struct chart *chart)
{
    const struct moments *moments = moments_of(table);
    const struct moment *first = moments->items, *last = &moments->items[moments->count - 1];
    const bool by_time = is_timed(moments);
    struct figure top = {0, EXACT};
    for (const struct moment *moment = first; moment <= last; moment++)
        if (moment->total.value > top.value)
            top = moment->total;
    *chart = (struct chart){.top = amount_cell(top, moments->unit),
                            .from = by_time ? time_cell(table, first->time) : number_cell((double)first->number),
                            .to = by_time ? time_cell(table, last->time) : number_cell((double)last->number)};
    if (width && cursor_row < table->rows.count)
        chart->cursor_column = column_of(moments, table->rows.items[cursor_row], by_time, width);
    fill_columns(moments, top.value, width, bars);
    find_rows(table, width, bars);
    return true;
}

/* A metric may have a timeline of its own, whose points are no snapshots and match nothing in another's. */
static uint64_t identity(const struct table *table, uint32_t entry)
{
    const struct moment *moment = moment_of(table, entry);
    return moment->snapshot != NO_ID ? moment->snapshot : id_pair(table->part->metric->name, entry);
}

static const struct view_methods methods = {
    .columns = columns,
    .exported = "snapshot time time_unit total change unit peak has_stacks label holder holder_pct estimated",
    .shown = "snapshot time total change label holder",
    .sort = "snapshot",
    .ties_in_order = true,
    .advice = ADVICE_TIMELINE,
    .why_no_data = why_no_timeline,
    .data_size = sizeof(struct timeline_data),
    .open = open_timeline,
    .key = append_key,
    .home = home,
    .describe = describe,
    .enter = enter,
    .pin = pin,
    .chart = draw_chart,
    .identity = identity,
};

const struct view view_timeline = {
    .name = "timeline",
    .key = '7',
    .order = 6,
    .summary = "the total over time, such as the size of the heap",
    .help = "A column of the chart shows the highest snapshot in its span, so no peak is lost.",
    .enter = "flat at this snapshot",
    .hints = "p=e",
    .shape = SHAPE_CHART,
    .methods = &methods,
};
