/* The insides of a query and of its sums. Only core/query includes what is in this folder. */
#ifndef NCPROF_QUERY_ENGINE_ENGINE_H
#define NCPROF_QUERY_ENGINE_ENGINE_H

#include "core/query/counters.h"
#include "core/query/engine/side.h"
#include "core/query/flat.h"
#include "core/query/timeline.h"
#include "core/query/tree.h"

/* Made when counters are first asked for. */
struct tally_index {
    id_vector by_thread;
    bool has_stddev, has_percentiles;
};

struct query {
    struct catalog catalog;
    struct scratchpad scratchpad;
    struct features features[RUN_COUNT];
    bool knows_features[RUN_COUNT];
    struct strings grouping_choices;
    VECTOR(struct items *) tables;
    VECTOR(struct plan *) plans;  /* those in use */
    VECTOR(struct sums *) recent; /* the latest last */
    struct tally_index tallies[RUN_COUNT];
};

enum { SIDE_NOW, SIDE_BASE, MAX_SIDES };

struct sums {
    struct query *query;
    size_t references;
    struct text key;     /* of a selection; empty for one thread or snapshot of `parent` */
    struct sums *parent; /* which owns the lists of threads */
    struct plan *plan;
    struct side sides[MAX_SIDES];
    size_t side_count;
    id_vector threads[MAX_SIDES];
    thread_id only_thread[MAX_SIDES];
    bool names_snapshot, names_baseline_threads, names_baseline_snapshot;

    /* Each is worked out on first use. */
    struct cost_table flat, addresses;
    bool has_flat, has_addresses;
    struct slots flat_rows; /* by item: the row plus 1 */
    struct spread *spread;
    struct tree *trees[TREE_CALLERS + 1];
    struct moments *moments;
    struct holder *holders; /* by moment */
    struct counter_table *counters;
};

const struct features *query_run_features(struct query *query, enum run run);
/* They belong to the query. An empty name means the profile's default. NULL on failure. */
struct items *query_items_called(struct query *query, struct slice name, struct diag *diag);
struct items *query_items(struct query *query, enum grouping grouping, struct diag *diag);

/* The other profile's thread of the same id, or NO_ID. Where each has one thread, they match whatever their ids. */
thread_id matching_thread(const struct profile *other, const struct profile *profile, thread_id thread);

/* Fills an empty table with the raw costs of one side. */
typedef bool (*side_summer)(struct side *side, const void *context, struct cost_table *table, struct diag *diag);
/* Fills an empty table with both sides, in base units. Its keys are below `key_count`. */
bool sums_compare(struct sums *sums, side_summer sum, const void *context, size_t key_count, struct cost_table *table,
                  struct diag *diag);
/* sums_compare() of side_sum(). */
bool sums_by_items(struct sums *sums, const struct items *items, struct cost_table *table, struct diag *diag);

/* Marks the items of a set, to be given back with its ids. */
struct slots subject_marks(struct sums *sums, struct item_set subject, struct diag *diag);
/* What a subject costs on one side, raw: with its stacks counted once, where the side has stacks. */
bool side_sum_subject(struct side *side, const uint32_t *marks, struct costs *costs, struct diag *diag);

/* Each accepts NULL. */
size_t tree_memory(const struct tree *tree);
void tree_free(struct tree *tree);

#endif
