/* A list of items with their costs. */
#include "views/table/item_list.h"

#include "views/table/phrases.h"

bool item_list_open(struct table *table, const struct cost_table *costs)
{
    struct item_list *list = table->data;
    if (!costs)
        return false;
    list->costs = costs;
    table->entry_count = (uint32_t)costs->count;
    table->has |= costs_needs(costs->now, costs->count);
    return true;
}

void item_list_close(struct table *table)
{
    struct item_list *list = table->data;
    vector_free(&list->adopted);
}

struct costed item_list_costs(const struct table *table, uint32_t entry)
{
    const struct item_list *list = table->data;
    if (entry < list->costs->count)
        return cost_table_entry(list->costs, entry);
    static const struct costs nothing = {.calls = NAN, .child_calls = NAN};
    const struct costs *costs = table->has & HAS_SELF && table->has & HAS_TOTAL ? &nothing : &unknown_costs;
    return (struct costed){.item = list->adopted.items[entry - list->costs->count], .now = costs, .base = costs};
}

uint64_t item_list_identity(const struct table *table, uint32_t entry)
{
    return item_list_costs(table, entry).item;
}

bool item_list_adopt(struct table *table, uint64_t identity)
{
    struct item_list *list = table->data;
    return vector_push(&list->adopted, (item_id)identity) && ++table->entry_count;
}

static void describe_matches(const struct table *table, struct text *out)
{
    struct figure now = {0}, base = {0};
    for (size_t row = 0; row < table->rows.count; row++) {
        const struct costed costed = item_list_costs(table, table->rows.items[row]);
        now.value += costed.now->self;
        now.estimate = estimate_either(now.estimate, costs_self(costed.now).estimate);
        base.value += costed.base ? costed.base->self : NAN;
        base.estimate = estimate_either(base.estimate, costed.base ? costs_self(costed.base).estimate : EXACT);
    }
    const bool may_lack_some = table->rows.count == table->state.top;
    phrase_cost(table, may_lack_some ? "these rows' self" : "matches' self", now, base, out);
}

static void describe_calls(const struct table *table, const struct costs *costs, struct text *out)
{
    if (!table->part->has_calls || !(costs->calls > 0))
        return;
    text_append_string(out, costs->calls_estimate == EXACT ? SEPARATOR : SEPARATOR "~");
    figure_grouped(out, costs->calls);
    text_append_string(out, costs->calls == 1 ? " call" : " calls");
    if (isnan(costs->total) || costs->calls == 1)
        return;
    const enum estimate estimate = estimate_either(costs_total(costs).estimate, costs_calls(costs).estimate);
    text_append_string(out, ", ");
    phrase_figure((struct figure){costs->total / costs->calls, estimate}, CELL_AMOUNT, table_unit(table), out);
    text_append_string(out, " each");
}

void item_list_describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                        struct text *position)
{
    (void)position;
    const struct costed costed = item_list_costs(table, entry);
    table_append_item_name(table, costed.item, display, detail);
    if (table->filter) {
        describe_matches(table, detail);
    } else if (!table->base || !costed.base) {
        phrase_place(table, costed.item, detail);
        describe_calls(table, costed.now, detail);
    } else if (table->columns.items[table->lead_column].origin == table_find_column(table, "self")) {
        phrase_cost(table, "total", costs_total(costed.now), costs_total(costed.base), detail);
    } else {
        phrase_cost(table, "self", costs_self(costed.now), costs_self(costed.base), detail);
    }
    phrase_estimate(costed.now, detail);
}
