/* What a reader calls to say what its file holds. The builder copies all text that it keeps.
 *
 * Failure is sticky: it goes to the builder's diag, and from then on calls do nothing and return NO_ID. So a reader
 * checks only where it indexes something of its own by an id. Every id is good for one builder only. */
#ifndef NCPROF_MODEL_BUILDER_H
#define NCPROF_MODEL_BUILDER_H

#include "core/model/profile.h"

struct builder;

/* Functions and stacks */

struct function_spec {
    struct slice name; /* demangled here if need be; empty is "[unknown]" */
    struct slice module, file, type;
    uint32_t line;
    uint32_t serial;
    unsigned identity; /* enum identity bits. Of any other field, the first that is not empty is kept. */
};

struct site_spec {
    function_id function;
    struct slice module, file; /* leave empty where they are the function's */
    uint32_t line;
    uint64_t address;
    bool has_address, is_inlined;
};

function_id builder_function(struct builder *builder, const struct function_spec *spec);
/* A function that has only an address, named "0x…". */
function_id builder_address_function(struct builder *builder, uint64_t address, struct slice module);
site_id builder_site(struct builder *builder, const struct site_spec *spec);
/* The site that says nothing but its function. */
site_id builder_plain_site(struct builder *builder, function_id function);
/* The plain site of a function that is just a name, such as "[no stack]". */
site_id builder_named_site(struct builder *builder, const char *name);
/* The stack `parent`, which may be ROOT_NODE, with one more frame called from it. */
node_id builder_node(struct builder *builder, node_id parent, site_id site);
/* A whole stack; with no frames it is "[no stack]". */
node_id builder_stack(struct builder *builder, const site_id *root_first, size_t depth);
node_id builder_stack_from_leaf(struct builder *builder, const site_id *leaf_first, size_t depth);
/* The same stack with a label. Add no frames below the result, only more labels. */
node_id builder_label(struct builder *builder, node_id stack, struct slice key, struct slice value);
arc_id builder_arc(struct builder *builder, site_id caller, function_id callee);
/* The same, much faster, for an arc that the reader knows to be new. */
arc_id builder_new_arc(struct builder *builder, site_id caller, function_id callee);

/* Metrics */

struct metric_spec {
    struct slice name;
    const char *description, *companion; /* optional */
    enum unit unit;
    enum detail detail;
    double divisor;   /* raw values in one unit: 1e6 for microseconds. 0 is 1. Keep raw values whole where you can. */
    int32_t priority; /* the first metric of the highest priority is the default */
};

/* Declares a metric with a column of its own, and returns the column. Declaring it again changes nothing, except that
 * the detail can fall and the priority can rise. */
column_id builder_metric(struct builder *builder, const struct metric_spec *spec);
/* A column for builder_metric_of_columns(). */
column_id builder_column(struct builder *builder, struct slice name, double divisor);
/* Declares a metric that is the sum of columns, which other metrics may share. The spec's divisor is not used. */
void builder_metric_of_columns(struct builder *builder, const struct metric_spec *spec, const column_id *columns,
                               size_t count);
/* For names that only the whole run decides, such as which clock is "time". */
void builder_rename_metric(struct builder *builder, struct slice name, struct slice new_name);
/* Makes a declared metric the default, whatever the priorities. */
void builder_prefer_metric(struct builder *builder, struct slice name);

/* Threads and snapshots. A format that has none never calls these, and uses WHOLE_RUN. */

struct scope {
    thread_id thread;     /* NO_ID: the only thread; or, if there are threads, none of them */
    snapshot_id snapshot; /* NO_ID: the only snapshot. If there are snapshots, only counters may use it. */
};

#define WHOLE_RUN ((struct scope){NO_ID, NO_ID})
#define IN_THREAD(thread) ((struct scope){(thread), NO_ID})
#define IN_SNAPSHOT(snapshot) ((struct scope){NO_ID, (snapshot)})

/* The latest name that is not empty stays. */
thread_id builder_thread(struct builder *builder, struct slice id, struct slice name);
/* If there are threads, and also figures of none, makes those a thread of their own. Call it last. */
void builder_name_rest_thread(struct builder *builder, struct slice id, struct slice name);
/* One snapshot for each number; the latest description stays. Its `label` comes from builder_string(). */
snapshot_id builder_snapshot(struct builder *builder, const struct snapshot *snapshot);
/* The numbers only order the snapshots: users count them from 0. */
void builder_renumber_snapshots(struct builder *builder);
/* "seconds", "instructions" or "bytes". */
void builder_time_unit(struct builder *builder, const char *unit);

/* Figures. All of them add up when given again. enum fact says what `id` is. */

void builder_add(struct builder *builder, struct scope scope, column_id column, enum fact fact, uint32_t id,
                 double value);
/* The same in two steps, for hot loops. A series handle lasts as long as the builder, or until pieces merge into it. */
uint32_t builder_series(struct builder *builder, struct scope scope, column_id column, enum fact fact);
void builder_add_to(struct builder *builder, uint32_t series, uint32_t id, double value);
/* A whole series at once, from distinct ids: the fastest way. */
void builder_add_all(struct builder *builder, struct scope scope, column_id column, enum fact fact, const uint32_t *ids,
                     const double *values, size_t count);
/* States 100%. If it passes the sum of self by more than `rounding`, the difference becomes "[no detail]". */
void builder_state_total(struct builder *builder, struct scope scope, column_id column, double total, double rounding);
/* Packs the figures given so far. Call it when a snapshot or thread is done, so that memory stays small. */
void builder_pack(struct builder *builder);

/* Counters */

counter_id builder_counter(struct builder *builder, struct slice name, enum unit unit, double divisor);
/* One observation, kept for percentiles. */
void builder_observe(struct builder *builder, struct scope scope, counter_id counter, double value);
struct observations {
    double count, min, max, sum;
    double sum_of_squares; /* NAN if unknown */
};
void builder_observe_many(struct builder *builder, struct scope scope, counter_id counter,
                          const struct observations *observations);

/* A timeline without stacks. Points come in any order, and those of one time add up. Keep them to some thousands. */
uint32_t builder_timeline(struct builder *builder, struct slice name, enum unit unit);
void builder_point(struct builder *builder, uint32_t timeline, double time, double value);

/* Words */

string_id builder_string(struct builder *builder, struct slice text);
/* Where names are referred to by number, a few bytes of a file can ask for megabytes to be read. Fails if `bytes`, the
 * sum of such uses, is past the limit. */
bool long_names_check(uint64_t bytes, struct diag *diag);
/* A fact about the run. A key may have several values; a repeated pair is kept once. Where they are known, use the
 * keys "command", "host", "cpu" and "pid". */
void builder_metadata(struct builder *builder, struct slice key, struct slice value);
/* The same, unless the key has a value already. */
void builder_default_metadata(struct builder *builder, struct slice key, struct slice value);
void builder_metadata_format(struct builder *builder, const char *key, const char *format, ...) DIAG_FORMAT(3);
/* All of one thread's facts, once; the strings come from builder_string(). */
void builder_thread_metadata(struct builder *builder, thread_id thread, const struct pair *pairs, size_t count);
/* Replaces the reader's standing advice, where the file shows better. */
void builder_advise(struct builder *builder, enum advice topic, const char *text);
/* What a row stands for unless the user says otherwise, such as "label:component". */
void builder_default_group_by(struct builder *builder, const char *group_by);

/* What has been built so far, to look at until the next call. Its series are not to be read. */
const struct profile *builder_so_far(const struct builder *builder);

/* The life of a builder, which is the loader's business */

/* Failures go to `diag`. NULL when memory runs out. */
struct builder *builder_new(struct diag *diag);
/* Sends later failures to another diag. */
void builder_redirect(struct builder *builder, struct diag *diag);
/* Adds all of `part`, and frees it. With a `run_name` the part is a separate run: its threads are named after it. */
void builder_merge(struct builder *builder, struct builder *part, const char *run_name);
/* The same for a frozen profile, whose decisions about the whole run are made anew. Its warnings are not taken. */
void builder_add_profile(struct builder *builder, const struct profile *part, const char *run_name);
/* Whether some thread id has costs in one column, or calls, in both. */
bool builder_overlaps(const struct builder *builder, const struct builder *other);
void builder_mark_shard(struct builder *builder, struct shard shard);
void builder_describe(struct builder *builder, const char *title, const char *format);
/* Makes the decisions about the whole run, takes a copy of the diag's warnings, and frees the builder.
 * NULL on failure. */
struct profile *builder_freeze(struct builder *builder);
/* Accepts NULL. */
void builder_free(struct builder *builder);

#endif
