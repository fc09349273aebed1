/* Accounting by a policy. Each stack gets the label "component". The components that add up are `rss` and `vss`;
 * the others, and those that are computed from a dump's statistics, are counters. */
#ifndef NCPROF_FORMATS_DMPROF_COMPONENTS_H
#define NCPROF_FORMATS_DMPROF_COMPONENTS_H

#include "core/formats/dmprof/account.h"
#include "core/formats/dmprof/names.h"
#include "core/formats/dmprof/policy.h"

struct components;

/* Matches every malloc bucket. All three must outlive the result. NULL on failure. */
struct components *dmprof_new_components(const struct policy *policy, const struct buckets *buckets,
                                         const struct bucket_names *names, struct reading *reading);
void dmprof_enter_component_row(struct components *components, struct account *account, const struct entry *entry,
                                bool is_mmap);
/* After a dump's rows: enters the rest of it. */
void dmprof_finish_components(struct components *components, struct account *account);
/* Accepts NULL. */
void dmprof_free_components(struct components *components);

#endif
