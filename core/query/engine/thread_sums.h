/* The costs of all the threads of one side. */
#ifndef NCPROF_QUERY_ENGINE_THREAD_SUMS_H
#define NCPROF_QUERY_ENGINE_THREAD_SUMS_H

#include "core/query/engine/side.h"
#include "core/query/threads.h"

/* Raw, by thread, for the caller to free. `is_subject` is by item, or NULL. NULL on failure. */
struct thread_costs *side_sum_threads(const struct side *side, const uint32_t *is_subject, struct diag *diag);

#endif
