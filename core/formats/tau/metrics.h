/* TAU's metrics. Their names in the profile, and their detail, depend on the whole run, so pieces only fill columns
 * and note what they saw. */
#ifndef NCPROF_FORMATS_TAU_METRICS_H
#define NCPROF_FORMATS_TAU_METRICS_H

#include "core/model/builder.h"

/* Bits: what some thread gave for a metric. */
enum tau_content {
    TAU_HAS_TIMERS = 1,
    TAU_HAS_FLAT_THREAD = 2, /* timers that call others, but no paths */
    TAU_HAS_ARCS = 4,
    TAU_HAS_STACKS = 8,
    TAU_HAS_SAMPLES = 16,
};

struct tau_metric {
    uint32_t thread_count;
    uint32_t content; /* enum tau_content bits */
};

struct tau_metrics {
    struct strings names; /* TAU's own */
    VECTOR(struct tau_metric) list;
};

/* NO_ID on failure. */
uint32_t tau_metric(struct tau_metrics *metrics, struct slice name, struct where where, struct diag *diag);
/* The column of a metric's timers, or of its samples. */
column_id tau_metric_column(const struct tau_metrics *metrics, uint32_t metric, bool of_samples,
                            struct builder *builder);
void tau_metrics_merge(struct tau_metrics *metrics, const struct tau_metrics *more, struct diag *diag);
/* Once, when the whole run has been read. */
void tau_metrics_declare(const struct tau_metrics *metrics, struct builder *builder, struct diag *diag);
void tau_metrics_free(struct tau_metrics *metrics);

#endif
