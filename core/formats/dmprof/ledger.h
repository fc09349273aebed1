/* Turns each dump into a snapshot in which every byte of the process is counted once. */
#ifndef NCPROF_FORMATS_DMPROF_LEDGER_H
#define NCPROF_FORMATS_DMPROF_LEDGER_H

#include "core/formats/dmprof/components.h"

struct ledger {
    struct account account;
    const struct buckets *buckets; /* NULL if there is no bucket file, which makes the rows meaningless */
    struct components *components; /* NULL without a policy */
    uint32_t dump_count;
    double first_milliseconds;
    bool has_time;
    id_vector last_dump_of_stack; /* for each stack and kind, to tell the rows that type profiling repeats */

    /* Of the dump in hand */
    struct footprint profiler, allocator, mmap_rows, malloc_rows;
    struct entry of_lost_buckets; /* rows whose kind is unknown too */
    id_vector nodes;              /* of the malloc rows */
    double_vector values[MALLOC_COLUMNS];
    id_vector position_of_node;
};

/* Declares the metrics, and readies a zeroed ledger. */
bool dmprof_open_ledger(struct ledger *ledger, struct reading *reading, const struct buckets *buckets,
                        struct components *components);
/* Dumps come in the order of writing. */
void dmprof_enter_dump(struct ledger *ledger, const struct dump *dump);
void dmprof_free_ledger(struct ledger *ledger);

#endif
