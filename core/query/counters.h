/* Counters, combined over the chosen threads; and over all snapshots, unless the selection names one. */
#ifndef NCPROF_QUERY_COUNTERS_H
#define NCPROF_QUERY_COUNTERS_H

#include "core/query/query.h"

/* P50, P95 and P99 are known where the file has every observation. */
enum statistic {
    STATISTIC_COUNT,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_MEAN,
    STATISTIC_TOTAL,
    STATISTIC_STDDEV, /* of the population */
    STATISTIC_P50,
    STATISTIC_P95,
    STATISTIC_P99,
    STATISTIC_KINDS,
};

struct statistics {
    double values[STATISTIC_KINDS]; /* in the counter's unit, or NaN */
    bool is_listed;                 /* false if only the other side of a comparison has the counter */
};

struct counter_row {
    uint32_t id; /* holds for the life of the query */
    struct slice name;
    enum unit unit;
    struct statistics now, base; /* counters match by name and unit */
};

struct counter_table {
    size_t count;
    struct counter_row *rows;
    bool has_stddev, has_percentiles; /* anywhere in the profile or the baseline, so that columns stay put */
};

/* It belongs to the sums. */
const struct counter_table *sums_counters(struct sums *sums, struct diag *diag);

#endif
