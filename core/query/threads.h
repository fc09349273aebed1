/* The cost of each thread, and of one subject in it. */
#ifndef NCPROF_QUERY_THREADS_H
#define NCPROF_QUERY_THREADS_H

#include "core/query/query.h"

struct thread_costs {
    struct figure total;  /* after lenses */
    struct costs subject; /* unknown without a subject */
    bool is_listed;       /* false if only the other side of a comparison has the thread */
};

struct thread_row {
    struct slice id, name; /* the id is what `threads` in a selection takes; a rank's is not NUL-ended */
    thread_id thread;      /* of a rank, its first; NO_ID if only the baseline has it */
    uint32_t thread_count;
    bool is_chosen;
};

/* Every thread, chosen or not, in natural order of ids; then those that only the baseline has. */
struct thread_table {
    size_t count;
    struct thread_row *rows;
    struct thread_costs *now;
    struct thread_costs *base; /* NULL without a baseline. Of the same id; or of the baseline's threads, if named. */
};

/* The subject may be empty. `by_rank` adds up the threads of each rank, if threads_have_ranks(). Free the result even
 * after a failure. */
bool sums_threads(struct sums *sums, struct item_set subject, bool by_rank, struct thread_table *table,
                  struct diag *diag);
void thread_table_free(struct thread_table *table);

#endif
