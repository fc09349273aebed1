/* The columns that the views of functions share, and Enter on their rows. */
#include "views/table/costs.h"

enum cost { SELF, TOTAL, CALLS, CHILD_CALLS };
enum item_field { MODULE, FILE_NAME, LINE, TYPE };

const struct costs unknown_costs = {.self = NAN, .total = NAN, .calls = NAN, .child_calls = NAN, .is_listed = true};

static struct figure cost_of(const struct costs *costs, enum cost cost)
{
    if (cost == SELF || cost == TOTAL)
        return cost == SELF ? costs_self(costs) : costs_total(costs);
    return cost == CALLS ? costs_calls(costs) : costs_child_calls(costs);
}

static struct cell get_cost(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const struct costed costed = table->methods->costs(table, entry);
    const struct costs *costs = column->of_baseline ? costed.base : costed.now;
    const struct part *part = column->of_baseline ? table->base : table->part;
    const bool is_count = column->argument >= CALLS;
    if (!costs || (is_count && !(column->argument == CALLS ? part->has_calls : part->has_child_calls)))
        return (struct cell){0};
    struct cell cell = amount_cell(cost_of(costs, column->argument), is_count ? UNIT_COUNT : table_unit(table));
    cell.is_absent = !costs->is_listed;
    return cell;
}

static struct cell get_share(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const struct figure cost = cost_of(table->methods->costs(table, entry).now, column->argument);
    return amount_cell(figure_share(cost, table->part->whole), UNIT_COUNT);
}

static struct cell get_per_call(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct costs *costs = table->methods->costs(table, entry).now;
    const struct figure each = {costs->calls > 0 ? costs->total / costs->calls : NAN,
                                estimate_either(costs_total(costs).estimate, costs_calls(costs).estimate)};
    return amount_cell(each, table_unit(table));
}

static struct cell get_name(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct costed costed = table->methods->costs(table, entry);
    return (struct cell){.is_known = true,
                         .text = costed.item == NO_ID ? costed.name : items_name(table->items, costed.item),
                         .item = costed.item};
}

static struct cell get_item_field(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const item_id id = entry_item(table, entry);
    if (id == NO_ID)
        return (struct cell){0};
    const struct item item = items_get(table->items, id);
    if (column->argument == LINE)
        return item.line ? number_cell(item.line) : (struct cell){0};
    if (column->argument != FILE_NAME)
        return text_cell(column->argument == MODULE ? item.module : item.type);
    struct cell file = text_cell(item.file);
    file.number = item.line;
    return file;
}

static struct cell get_unit(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column, (void)entry;
    return text_cell(slice_of(unit_name(table_unit(table))));
}

static struct cell get_estimated(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    struct text *ids = &table->scratch->cell;
    text_truncate(ids, 0);
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct table_column *other = &table->columns.items[i];
        if (cell_type_is_text(other->type) || !other->get(table, other, entry).is_estimate)
            continue;
        if (ids->length)
            text_append_byte(ids, ' ');
        text_append_string(ids, other->id);
    }
    return text_cell(text_slice(ids));
}

/* clang-format off */
const struct table_column cost_columns[] = {
    {"function", "Function", "The function, or the group that the row stands for.", CELL_NAME, get_name,
     .is_name = true},
    {"module", "Module", "The program or library that holds the code.", CELL_PATH, get_item_field, MODULE,
     .shows = HAS_MODULES, .shown_from = 100, .drop = DROP_EXTRA},
    {"file", "File", "The source file and line.", CELL_PATH, get_item_field, FILE_NAME,
     .shows = HAS_FILES, .shown_from = 120, .drop = DROP_EXTRA},
    {"line", "Line", "The line in the source file.", CELL_INTEGER, get_item_field, LINE, .ascends = true},
    {"type", "Type", "The kind of timer.", CELL_TEXT, get_item_field, TYPE, .needs = HAS_TYPES},
    {"self", "Self", "The cost of the function's own code.", CELL_AMOUNT, get_cost, SELF,
     .shows = HAS_SELF, .drop = DROP_COST, .has_bar = true, .compares = true},
    {"self_pct", "%", "Self, as a share of the profile's total.", CELL_PERCENT, get_share, SELF,
     .shows = HAS_SELF, .drop = DROP_SHARE, .share_of = "self"},
    {"total", "Total", "Self plus all that the function calls; recursion counts once.", CELL_AMOUNT, get_cost, TOTAL,
     .shows = HAS_TOTAL, .drop = DROP_COST, .has_bar = true, .compares = true},
    {"total_pct", "%", "Total, as a share of the profile's total.", CELL_PERCENT, get_share, TOTAL,
     .shows = HAS_TOTAL, .drop = DROP_SHARE, .share_of = "total"},
    {"calls", "Calls", "How often the function was called.", CELL_AMOUNT, get_cost, CALLS,
     .shows = HAS_CALLS, .drop = DROP_CALLS, .compares = true},
    {"child_calls", "Subcalls", "How many calls the function made.", CELL_AMOUNT, get_cost, CHILD_CALLS,
     .needs = HAS_CHILD_CALLS, .shown_from = 180, .drop = DROP_EXTRA},
    {"total_per_call", "Per call", "Total, divided by calls.", CELL_AMOUNT, get_per_call,
     .needs = HAS_CALLS, .shows = HAS_TOTAL, .shown_from = 120, .drop = DROP_EXTRA},
    {"unit", "Unit", "Seconds, bytes or count.", CELL_TEXT, .get = get_unit},
    {"estimated", "Estimated", "The columns whose figures in this row are estimates.", CELL_TEXT, .get = get_estimated},
    {0},
};
/* clang-format on */

uint32_t costs_needs(const struct costs *costs, size_t count)
{
    uint32_t has = count ? 0 : HAS_SELF | HAS_TOTAL;
    for (size_t i = 0; i < count && has != (HAS_SELF | HAS_TOTAL); i++)
        has |= (isnan(costs[i].self) ? 0 : HAS_SELF) | (isnan(costs[i].total) ? 0 : HAS_TOTAL);
    return has;
}

const char *costs_grouping_title(const struct table *table)
{
    static const char *const titles[] = {
        [GROUP_FUNCTION] = "Function", [GROUP_LINE] = "Line",   [GROUP_FILE] = "File",        [GROUP_MODULE] = "Module",
        [GROUP_TYPE] = "Type",         [GROUP_LABEL] = "Group", [GROUP_ADDRESS] = "Function",
    };
    return titles[items_grouping(table->items)];
}

const char *costs_why_no_calls(struct query *query, struct sums *sums)
{
    (void)query;
    return sums_why_no_calls(sums);
}

static bool enter_group(struct table *table, item_id item, struct view_state *state, struct text *message)
{
    struct text lens = {0};
    text_format(&lens, "%s=", items_grouping_name(table->items));
    text_append(&lens, items_name(table->items, item));
    const bool ok = !lens.failed && pool_append_word(workspace_pool(table->workspace), &state->only, text_slice(&lens));
    text_free(&lens);
    if (!ok)
        text_append_string(message, "Out of memory");
    const bool has_stacks = items_grouping(table->items) == GROUP_LABEL && !sums_why_no_calls(table->sums);
    state->view = view_named(has_stacks ? "tree" : "flat");
    state->group_by = "function";
    state->function = state->zoom = NULL;
    state_set_filter(state, NULL);
    return ok;
}

bool costs_enter(struct table *table, uint32_t entry, struct view_state *state, struct text *message)
{
    const item_id item = entry_item(table, entry);
    const enum grouping grouping = items_grouping(table->items);
    if (grouping == GROUP_FUNCTION)
        state->view = view_named("butterfly");
    else if (grouping == GROUP_LINE || grouping == GROUP_ADDRESS)
        state->view = view_named("source");
    else
        return enter_group(table, item, state, message);
    return true;
}
