/* The reading of some of a TAU run's files into one builder. A container's reader fills tables, and gives them here. */
#ifndef NCPROF_FORMATS_TAU_PART_H
#define NCPROF_FORMATS_TAU_PART_H

#include "core/formats/tau/layout.h"
#include "core/formats/tau/metrics.h"
#include "core/formats/tau/table.h"
#include "core/input/stream.h"

/* What the whole run needs to know of a part. */
struct tau_findings {
    struct tau_metrics metrics;
    size_t most_timers;    /* in one thread */
    struct text throttled; /* the name of the first such timer */
    bool has_phases;
};

/* Room to add up the rows of one table. */
struct tau_sums {
    double_vector timer_calls, path_calls, timers, paths, values;
    id_vector roots, ids, arc_rows;
};

struct tau_part {
    struct builder *builder;
    struct diag *diag;
    bool is_only_file; /* so its faults are the run's */
    bool describes_run;

    struct tau_dictionary dictionary;
    struct tau_layouts layouts;
    struct tau_metadata metadata;
    struct tau_findings findings;
    struct tau_sums sums;
    struct id_map given; /* the pairs of thread and metric that are in the builder; a metric of NO_ID is the counts */

    struct tau_table table;
    struct tau_table cut_table; /* the longest of the text thread in hand */
    thread_id cut_thread;
    uint32_t first_row; /* of the last text file, or NO_ID */
};

/* "node.context.thread" */
enum { TAU_THREAD_ID_SIZE = 64 };
struct slice tau_thread_id(const int64_t numbers[3], char storage[TAU_THREAD_ID_SIZE]);

void tau_part_init(struct tau_part *part, struct builder *builder, struct diag *diag);
void tau_part_free(struct tau_part *part);
void tau_findings_free(struct tau_findings *findings);
/* Gives up a file that has nothing usable. */
void tau_skip_file(struct tau_part *part, struct where where, const char *cause);

/* Adds the costs of a table that has rows, and gives its thread. */
thread_id tau_add_costs(struct tau_part *part, struct slice thread, const struct tau_table *table, struct where where);
/* Adds its calls, events and metadata, unless the thread has them: they repeat in the file of each metric. */
void tau_add_counts(struct tau_part *part, thread_id thread, const struct tau_table *table);

/* The containers. A probe takes the first bytes of a file. */
bool tau_is_text(struct slice head);
bool tau_is_xml(struct slice head);
bool tau_is_packed(struct slice head);
void tau_read_text(struct tau_part *part, struct stream *stream, struct slice thread);
/* After the last text file of each thread. */
void tau_end_text_thread(struct tau_part *part);
void tau_read_xml(struct tau_part *part, struct stream *stream);
void tau_read_packed(struct tau_part *part, struct stream *stream);

#endif
