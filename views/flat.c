/* The flat view: one row for each function. */
#include "core/query/flat.h"
#include "views/table/item_list.h"

struct flat {
    struct item_list list;
    const struct spread *spreads; /* NULL until one is asked for: they take a pass over every thread */
};

enum spread_figure { MIN, MEAN, MAX, IMBALANCE };

static struct cell get_spread(const struct table *table, const struct table_column *column, uint32_t entry)
{
    struct flat *flat = table->data;
    if (!flat->spreads && diag_ok(&table->scratch->notes))
        flat->spreads = sums_spread(table->sums, &table->scratch->notes);
    if (!flat->spreads || entry >= flat->list.costs->count)
        return (struct cell){0};
    const struct spread *spread = &flat->spreads[entry];
    const double figures[] = {spread->min, spread->mean, spread->max, spread->imbalance};
    const struct figure figure = {figures[column->argument], costs_self(&flat->list.costs->now[entry]).estimate};
    return amount_cell(figure, table_unit(table));
}

#define SPREAD .needs = HAS_SPREAD, .shows = HAS_SELF, .drop = DROP_SPREAD, .family = FAMILY_SPREAD

static const struct table_column columns[] = {
    {"self_min", "Min", "The least self cost in any chosen thread.", CELL_AMOUNT, get_spread, MIN, SPREAD},
    {"self_mean", "Mean", "The mean self cost of the chosen threads.", CELL_AMOUNT, get_spread, MEAN, SPREAD},
    {"self_max", "Max", "The most self cost in any chosen thread.", CELL_AMOUNT, get_spread, MAX, SPREAD},
    {"imbalance", "Imbalance", "Max less mean: what an even spread would save.", CELL_AMOUNT, get_spread, IMBALANCE,
     SPREAD},
    {0},
};

static bool open_flat(struct table *table, struct diag *diag)
{
    table->has |= table->part->thread_count > 1 && !table->state.per_thread ? HAS_SPREAD : 0;
    return item_list_open(table, sums_flat(table->sums, diag));
}

static const struct view_methods methods = {
    .columns = columns,
    .exported = COST_COLUMNS " " MORE_COST_COLUMNS " self_min self_mean self_max imbalance estimated",
    .shown = "self self_pct total total_pct calls child_calls total_per_call self_min self_mean self_max "
             "imbalance " PLACE_COLUMNS,
    .sort = "self",
    .sorts_by_change = true,
    .data_size = sizeof(struct flat),
    .open = open_flat,
    .close = item_list_close,
    .costs = item_list_costs,
    .describe = item_list_describe,
    .enter = costs_enter,
    .identity = item_list_identity,
    .adopt = item_list_adopt,
};

const struct view view_flat = {
    .name = "flat",
    .key = '1',
    .order = 0,
    .summary = "functions by their own cost",
    .help = "Self is the cost of a function's own code. Total adds all that it calls.",
    .enter = "butterfly",
    .hints = "</&fe",
    .lists_functions = true,
    .methods = &methods,
};
