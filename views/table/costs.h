/* What the views of functions share: their columns, and what Enter does. */
#ifndef NCPROF_VIEWS_TABLE_COSTS_H
#define NCPROF_VIEWS_TABLE_COSTS_H

#include "views/table/engine.h"

#define COST_COLUMNS "function module file line self self_pct total total_pct calls unit"
#define MORE_COST_COLUMNS "child_calls type total_per_call"
#define PLACE_COLUMNS "module file function"

/* For a view that has the method `costs`; but `unit` and `estimated` serve any. Ended by one without an id. */
extern const struct table_column cost_columns[];

extern const struct costs unknown_costs; /* all unknown */

static inline struct costed cost_table_entry(const struct cost_table *costs, size_t row)
{
    return (struct costed){
        .item = costs->keys[row], .now = &costs->now[row], .base = costs->base ? &costs->base[row] : NULL};
}

/* HAS_SELF and HAS_TOTAL, as far as the costs are known. */
uint32_t costs_needs(const struct costs *costs, size_t count);
/* "Function", "File", "Module"... */
const char *costs_grouping_title(const struct table *table);

/* why_no_data for the views that need to know who called whom. */
const char *costs_why_no_calls(struct query *query, struct sums *sums);
/* Enter on a function opens its butterfly; on a line or an address, its source; on a group, its members. */
bool costs_enter(struct table *table, uint32_t entry, struct view_state *state, struct text *message);

#endif
