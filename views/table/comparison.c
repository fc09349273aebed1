/* The columns that a baseline adds to every view. */
#include "views/table/engine.h"

/* `argument` is the column of the baseline's figure. */
static struct cell get_change(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const struct cell now = entry_cell(table, column->origin, entry), base = entry_cell(table, column->argument, entry);
    if (!now.is_known || !base.is_known)
        return (struct cell){0};
    return (struct cell){.is_known = true,
                         .is_estimate = now.is_estimate || base.is_estimate,
                         .number = now.number - base.number,
                         .unit = now.unit};
}

static struct cell get_percent_change(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const struct cell now = entry_cell(table, column->origin, entry), base = entry_cell(table, column->argument, entry);
    struct cell change = {.word = base.is_absent == now.is_absent ? NULL : base.is_absent ? "new" : "gone"};
    if (!now.is_known || !base.is_known || (base.number == 0 && now.number != 0) || base.is_absent)
        return change;
    change.number = base.number == 0 ? 0 : (now.number - base.number) * 100 / fabs(base.number);
    change.is_known = isfinite(change.number);
    change.is_estimate = now.is_estimate || base.is_estimate;
    return change;
}

static struct cell get_status(const struct table *table, const struct table_column *column, uint32_t entry)
{
    return text_cell(slice_of(entry_cell(table, column->argument, entry).word));
}

static bool add_three(struct table *table, size_t origin, struct diag *diag)
{
    const struct table_column now = table->columns.items[origin];
    struct table_column base = now;
    base.id = arena_format(&table->arena, "%s_base", now.id);
    base.title = "Was";
    base.help = arena_format(&table->arena, "%s in the baseline.", now.title);
    base.of_baseline = true;
    base.compares = base.has_bar = false;

    struct table_column change = base;
    change.id = arena_format(&table->arena, "%s_delta", now.id);
    change.title = arena_format(&table->arena, "Δ%s", now.title);
    change.help = arena_format(&table->arena, "%s now, less what it was; sorted by size, up or down.", now.title);
    change.type = CELL_CHANGE;
    change.get = get_change;
    change.argument = (uint32_t)table->columns.count;
    change.of_baseline = false;

    struct table_column percent = change;
    percent.id = arena_format(&table->arena, "%s_delta_pct", now.id);
    percent.title = "Δ%";
    percent.help = "That change, against the row's own figure in the baseline.";
    percent.type = CELL_PERCENT_CHANGE;
    percent.get = get_percent_change;
    percent.drop = DROP_SHARE;
    return table_add_column(table, base, diag) && table_add_column(table, change, diag) &&
           table_add_column(table, percent, diag);
}

bool table_add_comparison(struct table *table, struct diag *diag)
{
    const size_t declared_count = table->columns.count;
    for (size_t i = 0; i < declared_count; i++)
        if (table->columns.items[i].compares && !add_three(table, i, diag))
            return false;
    const struct table_column status = {
        .id = "status",
        .title = "Status",
        .help = "Whether the row is new, or gone.",
        .type = CELL_TEXT,
        .get = get_status,
        .argument = (uint32_t)declared_count + 2, /* the first percentage */
        .origin = table->columns.count,
    };
    return table->columns.count == declared_count || table_add_column(table, status, diag);
}
