/* What the views of functions share: their columns, and the words of their detail rules. */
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
const char *grouping_title(const struct table *table);

/* why_no_data for the views that need to know who called whom. */
const char *why_no_calls(struct query *query, struct sums *sums);
/* Enter on a function opens its butterfly; on a line or an address, its source; on a group, its members. */
bool enter_item(struct table *table, uint32_t entry, struct view_state *state, struct text *message);

/* "total 2.44 s, 60.9%"; or in a comparison "total 952 ms, was 2.69 s: -1.74 s". Nothing if it is unknown. */
void describe_cost(const struct table *table, const char *label, struct figure now, struct figure base,
                   struct text *out);
void describe_self_and_total(const struct table *table, struct costed costed, struct text *out);
/* " · shop.c:13", or else " · libc.so.6" */
void describe_place(const struct table *table, item_id item, struct text *out);
/* " · ~ the reason", if any of the costs is an estimate. */
void describe_estimate(const struct costs *costs, struct text *out);
void describe_figure(struct figure figure, enum cell_type type, enum unit unit, struct text *out);
/* Joins the lines with blanks. */
void append_on_one_line(struct text *out, struct slice lines);
/* "1 caller", "2 callers" */
void describe_count(size_t count, const char *noun, struct text *out);

#endif
