/* The numbers that queries give. They are in base units (seconds, bytes, counts), and NaN where unknown. */
#ifndef NCPROF_QUERY_FIGURE_H
#define NCPROF_QUERY_FIGURE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Why a figure is not exact. */
enum estimate {
    EXACT,
    ESTIMATE_IN_FILE, /* the file gives only an estimate or a bound */
    ESTIMATE_PARTIAL, /* some threads do not state it */
    ESTIMATE_SPLIT,   /* a deep path, shared out along arcs */
    ESTIMATE_LENS,    /* a lens on arcs */
    ESTIMATE_GROUP,   /* the total of a group, from arcs */
};

struct figure {
    double value;
    enum estimate estimate;
};

#define UNKNOWN_FIGURE ((struct figure){NAN, EXACT})

struct costs {
    double self, total, calls, child_calls;
    uint8_t self_estimate, total_estimate, calls_estimate; /* enum estimate; the last is for both counts */
    bool is_listed; /* false for a row that only the other side of a comparison has; its costs are then 0 */
};

/* Rows in no order. What a key is depends on the query; mostly it is an item. A zeroed table is empty. */
struct cost_table {
    size_t count, capacity;
    uint32_t *keys;
    struct costs *now;
    struct costs *base; /* NULL without a baseline */
};

static inline bool figure_is_known(struct figure figure)
{
    return !isnan(figure.value);
}

static inline enum estimate estimate_either(enum estimate first, enum estimate second)
{
    return first != EXACT ? first : second;
}

/* now - base: unknown or estimated if either is. */
static inline struct figure figure_change(struct figure now, struct figure base)
{
    return (struct figure){now.value - base.value, estimate_either(now.estimate, base.estimate)};
}

static inline struct figure costs_self(const struct costs *costs)
{
    return (struct figure){costs->self, (enum estimate)costs->self_estimate};
}

static inline struct figure costs_total(const struct costs *costs)
{
    return (struct figure){costs->total, (enum estimate)costs->total_estimate};
}

static inline struct figure costs_calls(const struct costs *costs)
{
    return (struct figure){costs->calls, (enum estimate)costs->calls_estimate};
}

static inline struct figure costs_child_calls(const struct costs *costs)
{
    return (struct figure){costs->child_calls, (enum estimate)costs->calls_estimate};
}

/* `part` as a percentage of `whole`, capped at 100 either way. Unknown if `whole` is 0. */
struct figure figure_share(struct figure part, struct figure whole);
/* Such as "split by caller totals; the file has no whole stacks". Empty for EXACT. */
const char *estimate_reason(enum estimate estimate);

/* The row with that key, or NO_ID. It looks at every row. */
uint32_t cost_table_find(const struct cost_table *table, uint32_t key);
void cost_table_free(struct cost_table *table);

#endif
