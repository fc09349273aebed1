/* Who calls a subject, and whom it calls. */
#ifndef NCPROF_QUERY_BUTTERFLY_H
#define NCPROF_QUERY_BUTTERFLY_H

#include "core/query/query.h"

/* The wings are keyed by the item at the far end, which for a recursive arc is in the subject. Their figures are the
 * arc's: what the called end cost, and how often it was called, through that arc. A stack counts once in an arc. */
struct butterfly {
    struct costs now, base; /* the subject's */
    struct cost_table callers, callees;
};

/* Free the result even after a failure. */
bool sums_butterfly(struct sums *sums, struct item_set subject, struct butterfly *butterfly, struct diag *diag);
void butterfly_free(struct butterfly *butterfly);

#endif
