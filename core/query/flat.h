/* The cost of each item. What these return belongs to the sums. */
#ifndef NCPROF_QUERY_FLAT_H
#define NCPROF_QUERY_FLAT_H

#include "core/query/query.h"

/* Keyed by item. A stack counts once in an item's total, and what the file states wins over what stacks add up to. */
const struct cost_table *sums_flat(struct sums *sums, struct diag *diag);
/* An item's row in sums_flat(), or NO_ID, in constant time. Call sums_flat() first. */
uint32_t sums_flat_row(struct sums *sums, item_id item);

/* Self cost over the chosen threads. One that never ran the item counts as 0. */
struct spread {
    double min, mean, max;
    double imbalance; /* max - mean */
};

/* One for each row of sums_flat(), and as much an estimate as that row's self. */
const struct spread *sums_spread(struct sums *sums, struct diag *diag);

/* Fills `found` with every listed item of exactly that name, hottest first; or else with the hottest that it matches
 * as a pattern; for no name, with the hottest of all. Hottest is by self, then by total. A name that finds nothing is a
 * usage error. */
bool sums_find_subject(struct sums *sums, const char *name, id_vector *found, struct diag *diag);

#endif
