/* A loaded profile: flat arrays, indexed by 32-bit ids, that never change. NO_ID means none. */
#ifndef NCPROF_MODEL_PROFILE_H
#define NCPROF_MODEL_PROFILE_H

#include "core/base/diag.h"
#include "core/base/string_table.h"
#include "core/model/series.h"

typedef uint32_t string_id; /* valid UTF-8 without NUL; EMPTY_STRING is "" */
typedef uint32_t function_id;
typedef uint32_t site_id;
typedef uint32_t node_id;
typedef uint32_t arc_id;
typedef uint32_t thread_id;
typedef uint32_t snapshot_id;
typedef uint32_t column_id;
typedef uint32_t counter_id;

/* Past this a figure is no measurement, and sums of such could overflow. */
#define LARGEST_MEASURE 1e100

enum { EMPTY_STRING = 0, ROOT_NODE = 0 };

enum unit { UNIT_COUNT, UNIT_SECONDS, UNIT_BYTES };

/* What a metric knows about who called whom. Of several parts of a run, the least holds; but a flat part beside
 * arcs or stacks makes arcs. */
enum detail {
    DETAIL_FLAT,
    DETAIL_ARCS,   /* the FACT_ARC series, plus the arcs inside any FACT_STACK stacks */
    DETAIL_STACKS, /* the FACT_STACK series are whole stacks */
};

/* Which fields, beside the name and serial, tell one function from another. */
enum identity { SAME_NAME = 0, SAME_MODULE = 1, SAME_FILE = 2, SAME_LINE = 4 };

struct function {
    string_id name, module, file;
    string_id type;   /* TAU's kind of timer */
    uint32_t line;    /* 0 if unknown */
    uint32_t serial;  /* parts functions that are otherwise alike */
    uint8_t identity; /* enum identity bits */
};

/* A place in a function, and so one frame of a stack. With no function it is a label: not a frame, but a tag on the
 * stack above it, found only below that stack's leaf. */
struct site {
    uint64_t address; /* if has_address */
    function_id function;
    union {
        struct {
            string_id module, file; /* empty: the function's */
        };
        struct {
            string_id label_key, label_value;
        };
    };
    uint32_t line; /* 0 if unknown */
    bool has_address;
    bool is_inlined; /* into the frame above, whose address it shares */
};

/* A stack: the path from ROOT_NODE, which has no site. A parent's id is below its children's. */
struct node {
    node_id parent;
    site_id site;
};

struct arc {
    site_id caller;
    function_id callee;
};

/* A raw quantity, kept as the file counts it. The first two exist in every profile and belong to no metric. */
enum { COLUMN_CALLS, COLUMN_CHILD_CALLS };
struct column {
    string_id name;
    double divisor; /* raw values in one second, byte or count */
};

/* A metric's raw value is the sum of column * factor over its terms. Divide by `divisor` last. */
struct metric_term {
    column_id column;
    double factor;
};

struct metric {
    string_id name;
    string_id description; /* one sentence, or empty */
    string_id companion;   /* a metric that the addresses view shows beside this one, or empty */
    enum unit unit;
    enum detail detail;
    int32_t priority; /* the first of the highest is the default */
    double divisor;
    VECTOR(struct metric_term) terms;
};

struct pair {
    string_id key, value;
};

struct pair_range {
    uint32_t first, count; /* in thread_pairs */
};

struct thread {
    string_id id, name;
    struct pair_range shared_metadata; /* that of a thread with the same keys */
    struct pair_range own_metadata;    /* the values that differ from it */
};

struct snapshot {
    uint64_t number; /* what --snapshot takes */
    double time;     /* in the profile's time_unit, if has_time */
    double weight;   /* the heaviest snapshot that has stacks is the peak */
    string_id label;
    bool has_time, has_stacks;
    bool is_marked; /* the file calls it the peak, which breaks a tie */
};

struct counter {
    string_id name;
    enum unit unit;
    double divisor; /* as a column's */
};

/* Raw observations of one counter in one thread and snapshot. */
struct tally {
    counter_id counter;
    thread_id thread;
    snapshot_id snapshot; /* NO_ID: of the whole run */
    double count, min, max, sum;
    double sum_of_squares;      /* NaN if unknown */
    double_vector observations; /* every one of them if there are `count`; in no order */
};

/* A quantity over time without stacks, for a profile that has no snapshots. */
struct timeline_point {
    double time, value; /* in the profile's time_unit and the timeline's unit */
};

struct timeline {
    string_id name; /* a metric's name, if it shows that metric */
    enum unit unit;
    VECTOR(struct timeline_point) points; /* by rising time */
};

/* Why a view may have no data, and how to record it; and what the profiler never sees. */
enum advice {
    ADVICE_BLIND_SPOTS,
    ADVICE_STACKS,
    ADVICE_THREADS,
    ADVICE_TIMELINE,
    ADVICE_COUNTERS,
    ADVICE_ADDRESSES,
    ADVICE_SOURCE,
    ADVICE_COUNT,
};

/* Which share of a run's files a profile holds. `count` is 0 for a whole run. */
struct shard {
    uint32_t index, count;
    uint64_t run_id; /* the same in all shares of one run */
};

struct profile {
    struct strings strings;
    VECTOR(struct function) functions;
    VECTOR(struct site) sites;
    VECTOR(struct node) nodes;
    VECTOR(struct arc) arcs;

    VECTOR(struct column) columns;
    VECTOR(struct metric) metrics;     /* at least one, unless this is an empty shard */
    VECTOR(struct thread) threads;     /* at least one, in natural order of their ids */
    VECTOR(struct snapshot) snapshots; /* at least one, by rising number */
    VECTOR(struct series) series;      /* by snapshot, column, fact and thread; at most one of each such key */
    struct strings key_lists;          /* arrays of ids, which series share */
    struct arena values;
    char *stored_text, *stored_values; /* blocks of a saved file that strings and series point into, or NULL */

    VECTOR(struct counter) counters;
    VECTOR(struct tally) tallies; /* at most one for a counter, thread and snapshot */
    VECTOR(struct timeline) timelines;
    VECTOR(struct pair) metadata; /* of the whole run */
    VECTOR(struct pair) thread_pairs;

    string_id title;     /* the input, as the user named it */
    string_id format;    /* the reader's name */
    string_id time_unit; /* "seconds", "instructions", "bytes" or empty */
    string_id advice[ADVICE_COUNT];
    string_id default_group_by; /* empty for "function" */
    struct shard shard;
    bool is_frozen;
    uint32_t default_metric;
    snapshot_id peak;
    bool has_threads, has_snapshots; /* the file had some; if not, the only one is a stand-in called 0 */
    bool renumbers_snapshots;        /* the numbers only order the snapshots, and users count them from 0 */
    struct diag diag;                /* the warnings of loading, and whether the profile is partial */
};

struct series_range {
    const struct series *items; /* by rising thread; NO_ID, which counts only when all threads do, comes last */
    size_t count;
};

static inline const char *profile_string(const struct profile *profile, string_id id)
{
    return strings_get(&profile->strings, id).data;
}

static inline struct slice profile_slice(const struct profile *profile, string_id id)
{
    return strings_get(&profile->strings, id);
}

/* The ids that a series' values belong to: distinct, in no order. */
static inline const uint32_t *profile_series_keys(const struct profile *profile, const struct series *series)
{
    return (const uint32_t *)(const void *)strings_get(&profile->key_lists, series->key_list).data;
}

static inline bool site_is_label(const struct site *site)
{
    return site->function == NO_ID;
}

/* The series of every thread that has one. */
struct series_range profile_series(const struct profile *profile, snapshot_id snapshot, column_id column,
                                   enum fact fact);
/* One thread's, or NULL. */
const struct series *series_range_find(struct series_range range, thread_id thread);
/* What --snapshot calls it. */
uint64_t profile_snapshot_number(const struct profile *profile, snapshot_id snapshot);
/* Item `index` of a thread's shared_metadata.count pairs, with the thread's own value. */
struct pair profile_thread_metadata(const struct profile *profile, thread_id thread, uint32_t index);
/* "count", "seconds" or "bytes". */
const char *unit_name(enum unit unit);
/* Derives the metrics' scales, the default metric and the peak: the last step in making a profile. */
void profile_settle_defaults(struct profile *profile);
/* Accepts NULL. */
void profile_free(struct profile *profile);

#endif
