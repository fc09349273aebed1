/* One side of a comparison, or the only one: a profile's figures for a metric, some threads and a snapshot.
 * Everything here is in raw values, not yet divided. */
#ifndef NCPROF_QUERY_ENGINE_SIDE_H
#define NCPROF_QUERY_ENGINE_SIDE_H

#include "core/query/engine/plan.h"
#include "core/query/engine/scratchpad.h"

struct side {
    struct part part;
    struct plan *plan;
    struct scratchpad *scratchpad;
    enum run run;
    struct keying keying; /* by the plan's items */
    double whole, kept;
    struct frames *frames[SHAPE_KINDS];
    struct graph *graph;
    struct call_graph *call_graph;
};

/* What is read: the metric, or one of the counts. */
enum quantity { OF_METRIC, OF_CALLS, OF_CHILD_CALLS };

/* Which of the chosen threads' series count. */
enum series_filter {
    EVERY_SERIES,
    WHERE_SELF_IS_NOT_STATED,
    WHERE_STACKS_IMPLY_TOTALS,
};

struct series_cursor {
    const struct side *side;
    enum fact fact;
    enum series_filter filter;
    const struct metric_term *next_term, *end_term;
    struct series_range range;
    size_t position;
    /* What series_next() found. */
    const struct series *series;
    column_id column;
    double factor;
    /* What series_next_batch() found. */
    const uint32_t *keys;
    const double *values;
    size_t count;
    bool is_ahead; /* `series` starts the next batch */
};

struct series_cursor side_series(const struct side *side, enum quantity quantity, enum fact fact,
                                 enum series_filter filter);
bool series_next(struct series_cursor *cursor);
/* Adds up the next run of series that have the same keys. Only one cursor at a time may do this. False at the end, and
 * on failure. */
bool series_next_batch(struct series_cursor *cursor, struct diag *diag);
/* Of the cursor's thread and column; NULL if there is none. */
const struct series *series_beside(const struct series_cursor *cursor, enum fact fact);
/* Whether the thread and column of a FACT_STACK series take their totals from it. */
bool series_implies_totals(const struct series_cursor *cursor);

/* In any thread, chosen or not. */
bool side_has(const struct side *side, enum quantity quantity, enum fact fact);
/* Whether calls are read from whole stacks, not from arcs. */
bool side_has_stacks(const struct side *side);
/* Whether the costs of its items come from stacks alone. */
bool side_sums_stacks(const struct side *side);

/* Works out the totals and has_calls, once the rest of the part is set. */
bool side_measure(struct side *side, struct diag *diag);
/* The same side for other threads or another snapshot, with nothing worked out or measured yet. */
struct side side_for_threads(const struct side *side, const thread_id *threads, size_t count);
struct side side_for_snapshot(const struct side *side, snapshot_id snapshot);
/* What a row that it lacks costs: 0, as far as the side knows such figures at all. */
struct costs side_absent_costs(const struct side *side);
/* Adds the cost of each key to an empty table. */
bool side_sum(struct side *side, const struct keying *keying, struct cost_table *table, struct diag *diag);
/* The same for self alone, by the side's items, which is sooner done. */
bool side_sum_self(struct side *side, struct cost_table *table, struct diag *diag);
/* What the file states for each function, completed from its stacks, without lenses. */
bool side_sum_functions(struct side *side, struct cost_table *table, struct diag *diag);
/* The same for calls and child calls alone. */
bool side_count_calls(struct side *side, struct cost_table *table, struct diag *diag);
size_t side_memory(const struct side *side);
/* Frees what was worked out. */
void side_clear(struct side *side);

#endif
