/* The addresses view: one row for each address in the code. */
#include <inttypes.h>

#include "core/query/places.h"
#include "views/table/item_list.h"

static struct cell get_address(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct item item = items_get(table->items, entry_item(table, entry));
    return (struct cell){.is_known = item.has_address, .address = item.address};
}

static const struct table_column columns[] = {
    {"address", "Address", "The instruction or return address.", CELL_ADDRESS, get_address, .ascends = true},
    {0},
};

static const char *why_no_addresses(struct query *query, struct sums *sums)
{
    (void)sums;
    return query_features(query)->has_addresses ? NULL : "the profile names functions, but no addresses in them";
}

static bool open_addresses(struct table *table, struct diag *diag)
{
    const struct features *features = query_features(table->query);
    table->has |= (features->has_modules ? HAS_MODULES : 0) | (features->has_files ? HAS_FILES : 0);
    return item_list_open(table, sums_addresses(table->sums, &table->items, diag));
}

/* The address says more than a number among namesakes, and needs no ranking. */
static void append_key(struct table *table, uint32_t entry, struct text *out)
{
    const struct item item = items_get(table->items, entry_item(table, entry));
    text_format(out, "%" PRIx64 " %s %s", item.address, item.module.data, item.name.data);
}

static const struct view_methods methods = {
    .columns = columns,
    .exported = "address function module file line self total unit self_pct total_pct estimated",
    .shown = "self self_pct total total_pct address " PLACE_COLUMNS,
    .sort = "self",
    .sorts_by_change = true,
    .shows_companion = true,
    .advice = ADVICE_ADDRESSES,
    .why_no_data = why_no_addresses,
    .data_size = sizeof(struct item_list),
    .open = open_addresses,
    .close = item_list_close,
    .costs = item_list_costs,
    .key = append_key,
    .describe = item_list_describe,
    .enter = costs_enter,
    .identity = item_list_identity,
    .adopt = item_list_adopt,
};

const struct view view_addresses = {
    .name = "addresses",
    .key = '9',
    .order = 8,
    .summary = "cost by instruction or return address",
    .help = "Self is the cost at an address. Total is that of the stacks that hold it.",
    .enter = "source",
    .hints = "</&e",
    .lists_functions = true,
    .methods = &methods,
};
