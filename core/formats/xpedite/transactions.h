/* From one thread's samples to transactions, and from those to stacks two deep and counters of latency. */
#ifndef NCPROF_FORMATS_XPEDITE_TRANSACTIONS_H
#define NCPROF_FORMATS_XPEDITE_TRANSACTIONS_H

#include "core/formats/xpedite/probes.h"
#include "core/model/builder.h"

struct xpedite_sample {
    uint32_t probe; /* an index in the thread's probes */
    uint32_t counter_count;
    uint64_t ticks;
    uint64_t counters[XPEDITE_MOST_COUNTERS];
};

/* A transaction's row, or that of a step between two probes. */
struct xpedite_span {
    site_id site;
    counter_id latency;
};

/* The first group of fields is set before the first sample, and the rest starts at zero. */
struct xpedite_thread {
    struct builder *builder;
    struct diag *diag;
    const struct xpedite_info *info;
    thread_id thread;
    const struct xpedite_probes *probes;
    double frequency; /* ticks in a second */

    uint64_t transaction_count;
    VECTOR(uint64_t) open; /* the open transaction's samples, packed */
    size_t ended_at;       /* how much of that leads up to its last end probe; the rest is pending */
    bool has_stranger;     /* the open transaction has met a probe that is not listed */
    uint64_t stranger_site;
    struct id_map span_of_probes;
    VECTOR(struct xpedite_span) spans;
    uint64_t bytes_of_span_names;
    uint32_t calls, time, counters[XPEDITE_MOST_COUNTERS]; /* series */
    uint32_t counter_count;                                /* of those that have a series */
};

void xpedite_add_sample(struct xpedite_thread *thread, const struct xpedite_sample *sample);
/* What was lost may have ended the open transaction, which must then not run on to the end of a later one. */
void xpedite_lose_sample(struct xpedite_thread *thread);
/* Passes over a sample of a probe that is not listed, and warns. `list` names what should have had it. */
void xpedite_skip_stranger(struct xpedite_thread *thread, uint64_t return_site, struct where where, const char *list);
/* Counts the last transaction, if it has ended, and frees what the thread holds. */
void xpedite_end_thread(struct xpedite_thread *thread);

/* The two kinds of sample file. A raw file is a whole thread, and ends it. */
bool xpedite_is_csv(struct slice head);
bool xpedite_is_raw(struct slice head);
void xpedite_read_csv(struct xpedite_thread *thread, struct stream *stream);
void xpedite_read_raw(struct xpedite_thread *thread, struct stream *stream);

#endif
