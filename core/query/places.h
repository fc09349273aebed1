/* Cost by address and by source line. A stack counts once in the total of each. From arcs, a place's total is its own
 * cost plus that of the calls made there. */
#ifndef NCPROF_QUERY_PLACES_H
#define NCPROF_QUERY_PLACES_H

#include "core/query/query.h"

/* Keyed by the items of GROUP_ADDRESS, which `items` gets: one for each address, and one for each function that has
 * frames without an address, such as "[no detail]". Both belong to the sums. */
const struct cost_table *sums_addresses(struct sums *sums, struct items **items, struct diag *diag);

/* The file to show for a subject: its own, or else that of its hottest line. Empty if it has none. */
bool sums_source_file(struct sums *sums, struct item_set subject, struct slice *file, struct diag *diag);
/* Keyed by line number, where 0 holds the cost whose line is unknown. `file` is as an item has it. A subject that is
 * not empty keeps only its own lines. Free the result even after a failure. */
bool sums_lines(struct sums *sums, struct slice file, struct item_set subject, struct cost_table *lines,
                struct diag *diag);

#endif
