/* The way into this layer. A query stands for a profile and an optional baseline; selecting in it gives sums, of which
 * the other headers here ask their questions. Sums work out only what is asked, and keep it.
 *
 * Whatever takes a diag can fail (NULL or false), and is stopped through the diag's progress token; it may be asked
 * again afterwards. Nothing here may be used from two threads at once. */
#ifndef NCPROF_QUERY_QUERY_H
#define NCPROF_QUERY_QUERY_H

#include "core/base/remap.h"
#include "core/query/figure.h"
#include "core/query/items.h"
#include "core/query/selection.h"

struct query;
struct sums;

/* `baseline` may be NULL. The profiles and the rules must outlive the query. */
struct query *query_new(const struct profile *profile, const struct profile *baseline, struct remaps remaps,
                        struct diag *diag);
/* Release all sums first. Accepts NULL. */
void query_free(struct query *query);

/* What a profile has, for choosing tabs and columns. */
struct features {
    bool has_lines, has_files, has_modules, has_types, has_addresses, has_labels;
};

const struct features *query_features(struct query *query);
/* The values of group_by that mean something for this profile, one for each index from 0; then NULL. */
const char *query_grouping_choice(struct query *query, size_t index, struct diag *diag);

/* Cheap for a recent selection. A wrong name, a broken pattern, a baseline in another unit, and a lens that a flat
 * table cannot support are usage errors whose text says what to do. The selection need not outlive the call. */
struct sums *query_select(struct query *query, const struct selection *selection, struct diag *diag);
/* The same selection for one thread, at a cost that follows that thread's data alone: the way to go through 100,000
 * threads. The baseline follows, unless its threads were named. */
struct sums *sums_of_thread(struct sums *sums, thread_id thread, struct diag *diag);
/* Call it once for each of the two above. Accepts NULL. */
void sums_release(struct sums *sums);

/* What a selection came to on one side of a comparison. */
struct part {
    const struct profile *profile;
    const struct metric *metric;
    snapshot_id snapshot;
    const thread_id *threads; /* the chosen ones, rising */
    size_t thread_count;
    bool has_all_threads;
    struct figure whole; /* the total before lenses: 100% */
    struct figure kept;  /* the total after them; figure_share(kept, whole) is the share kept */
    bool has_calls, has_child_calls;
};

/* These last as long as the sums. */
const struct part *sums_part(const struct sums *sums);
/* NULL without a baseline. */
const struct part *sums_baseline_part(const struct sums *sums);
struct items *sums_items(const struct sums *sums);
bool part_has_thread(const struct part *part, thread_id thread);

/* NULL if butterflies and trees have data. Otherwise a sentence on why not, to go with ADVICE_STACKS; they then hold
 * each item alone. */
const char *sums_why_no_calls(const struct sums *sums);

#endif
