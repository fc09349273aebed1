/* The info view: warnings, totals and metadata. */
#include "views/table/phrases.h"

struct fact_row {
    struct slice key;
    struct cell value;
    bool is_warning;
    uint32_t repeat; /* how many rows directly before it have its key */
};

struct info {
    VECTOR(struct fact_row) rows;
    struct text value; /* the one being made */
    struct arena arena;
    bool failed;
};

static const struct fact_row *row_of(const struct table *table, uint32_t entry)
{
    const struct info *info = table->data;
    return &info->rows.items[entry];
}

static struct cell get_key(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    return text_cell(row_of(table, entry)->key);
}

static struct cell get_value(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    return row_of(table, entry)->value;
}

static const struct table_column columns[] = {
    {"key", "Key", "What the row tells.", CELL_TEXT, .get = get_key},
    {"value", "Value", "A figure, or what the profile says.", CELL_TEXT, get_value, .is_name = true},
    {0},
};

static void add_row(struct info *info, struct fact_row row)
{
    if (info->rows.count && slice_equal(vector_last(&info->rows).key, row.key))
        row.repeat = vector_last(&info->rows).repeat + 1;
    info->failed |= !vector_push(&info->rows, row);
}

static void add_text(struct info *info, const char *key, struct slice value)
{
    if (value.length)
        add_row(info, (struct fact_row){.key = slice_of(key), .value = text_cell(value)});
}

static void add_amount(struct info *info, const char *key, struct figure figure, enum unit unit)
{
    struct fact_row row = {.key = slice_of(key), .value = amount_cell(figure, unit)};
    row.value.is_amount = true;
    add_row(info, row);
}

static void add_count(struct info *info, const char *key, size_t count)
{
    add_amount(info, key, (struct figure){(double)count, EXACT}, UNIT_COUNT);
}

/* Gives what was written to `value`, and clears it. */
static struct slice take_value(struct info *info)
{
    const char *copy = arena_copy(&info->arena, text_slice(&info->value));
    info->failed |= !copy || info->value.failed;
    text_truncate(&info->value, 0);
    return slice_of(copy);
}

static void add_warnings(struct info *info, const struct table *table)
{
    for (size_t i = 0; i < table_warning_count(table); i++) {
        diag_describe_warning(table_warning(table, i), &info->value);
        add_row(info,
                (struct fact_row){.key = SLICE("warning"), .value = text_cell(take_value(info)), .is_warning = true});
    }
}

static void add_totals(struct info *info, const struct table *table)
{
    const struct part *part = table->part;
    const struct profile *profile = part->profile;
    add_text(info, "format", profile_slice(profile, profile->format));
    add_text(info, "metric", profile_slice(profile, part->metric->name));
    add_text(info, "metric_description", profile_slice(profile, part->metric->description));
    add_text(info, "unit", slice_of(unit_name(table_unit(table))));
    add_amount(info, "total", part->kept, table_unit(table));
    if (state_has_lens(&table->state) && part->kept.value != part->whole.value)
        add_amount(info, "total_before_lenses", part->whole, table_unit(table));
    if (part->kept.estimate != EXACT)
        add_text(info, "estimated", slice_of(estimate_reason(part->kept.estimate)));
    if (profile->diag.partial)
        add_text(info, "partial", SLICE("yes: some of the input was cut off or unreadable"));
    if (!table->base)
        return;
    add_text(info, "baseline", slice_of(table->state.baseline));
    add_amount(info, "total_base", table->base->kept, table_unit(table));
    add_amount(info, "total_delta", figure_change(part->kept, table->base->kept), table_unit(table));
}

static void add_contents(struct info *info, const struct part *part)
{
    static const char *const details[] = {
        [DETAIL_FLAT] = "a flat table", [DETAIL_ARCS] = "callers and callees", [DETAIL_STACKS] = "whole stacks"};
    const struct profile *profile = part->profile;
    add_count(info, "threads", profile->threads.count);
    if (!part->has_all_threads)
        add_count(info, "chosen_threads", part->thread_count);
    add_count(info, "snapshots", profile->snapshots.count);
    if (profile->has_snapshots) {
        add_count(info, "snapshot", profile_snapshot_number(profile, part->snapshot));
        add_text(info, "snapshot_label", profile_slice(profile, profile->snapshots.items[part->snapshot].label));
        add_count(info, "peak_snapshot", profile_snapshot_number(profile, profile->peak));
    }
    add_count(info, "functions", profile->functions.count);
    add_count(info, "counters", profile->counters.count);
    for (size_t i = 0; i < profile->metrics.count; i++)
        text_format(&info->value, "%s%s", i ? ", " : "", profile_string(profile, profile->metrics.items[i].name));
    add_text(info, "metrics", take_value(info));
    add_text(info, "detail", slice_of(details[part->metric->detail]));
    phrase_on_one_line(&info->value, profile_slice(profile, profile->advice[ADVICE_BLIND_SPOTS]));
    add_text(info, "blind_spots", take_value(info));
}

static void add_pair(struct info *info, const struct profile *profile, struct pair pair)
{
    add_row(info, (struct fact_row){.key = profile_slice(profile, pair.key),
                                    .value = text_cell(profile_slice(profile, pair.value))});
}

/* That of the run, and then of the first chosen thread. */
static void add_metadata(struct info *info, const struct part *part)
{
    const struct profile *profile = part->profile;
    for (size_t i = 0; i < profile->metadata.count; i++)
        add_pair(info, profile, profile->metadata.items[i]);
    const struct thread *thread = &profile->threads.items[part->threads[0]];
    if (thread->shared_metadata.count && profile->threads.count > 1)
        add_text(info, "metadata_of_thread", profile_slice(profile, thread->id));
    for (uint32_t i = 0; i < thread->shared_metadata.count; i++)
        add_pair(info, profile, profile_thread_metadata(profile, part->threads[0], i));
}

static bool open_info(struct table *table, struct diag *diag)
{
    struct info *info = table->data;
    add_warnings(info, table);
    add_totals(info, table);
    add_contents(info, table->part);
    add_metadata(info, table->part);
    table->entry_count = (uint32_t)info->rows.count;
    return diag_allocated(diag, !info->failed);
}

static void close_info(struct table *table)
{
    struct info *info = table->data;
    vector_free(&info->rows);
    text_free(&info->value);
    arena_free(&info->arena);
}

static struct row_look look(const struct table *table, uint32_t entry)
{
    return (struct row_look){.is_bold = row_of(table, entry)->is_warning};
}

static void append_key(struct table *table, uint32_t entry, struct text *out)
{
    text_format(out, "%u ", row_of(table, entry)->repeat);
    text_append(out, row_of(table, entry)->key);
}

static void describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                     struct text *position)
{
    (void)display, (void)position;
    const struct fact_row *row = row_of(table, entry);
    text_append(detail, row->key);
    if (row->value.is_amount && row->value.is_known)
        text_format(detail, SEPARATOR "%.15g %s", row->value.number,
                    row->value.unit == UNIT_COUNT ? "" : unit_name(row->value.unit));
}

static const struct view_methods methods = {
    .columns = columns,
    .exported = "key value",
    .shown = "key value",
    .data_size = sizeof(struct info),
    .open = open_info,
    .close = close_info,
    .look = look,
    .key = append_key,
    .describe = describe,
};

const struct view view_info = {
    .name = "info",
    .key = 'i',
    .order = 10,
    .summary = "warnings, totals and metadata",
    .help = "What was wrong with the input, what it holds, and what the profiler noted about the run.",
    .hints = "/we",
    .methods = &methods,
};
