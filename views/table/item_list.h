/* The methods of a view whose entries are the rows of one cost table keyed by item: flat, and addresses. */
#ifndef NCPROF_VIEWS_TABLE_ITEM_LIST_H
#define NCPROF_VIEWS_TABLE_ITEM_LIST_H

#include "views/table/costs.h"

/* The view's data, or the first field of it. */
struct item_list {
    const struct cost_table *costs;
    id_vector adopted; /* items that only another metric has */
};

/* False for NULL costs, so that it can take a query's answer. */
bool item_list_open(struct table *table, const struct cost_table *costs);
void item_list_close(struct table *table);
struct costed item_list_costs(const struct table *table, uint32_t entry);
uint64_t item_list_identity(const struct table *table, uint32_t entry);
bool item_list_adopt(struct table *table, uint64_t identity);
void item_list_describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                        struct text *position);

#endif
