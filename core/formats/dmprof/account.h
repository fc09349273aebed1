/* What the two ways of accounting for a dump share: by stacks and parts, or by a policy's components. */
#ifndef NCPROF_FORMATS_DMPROF_ACCOUNT_H
#define NCPROF_FORMATS_DMPROF_ACCOUNT_H

#include "core/formats/dmprof/dump.h"

enum dmprof_column {
    MALLOC_RSS,
    MALLOC_VSS,
    MALLOC_BLOCKS,
    MALLOC_ALLOCATIONS,
    MMAP_RSS, /* what the program itself mapped */
    MMAP_VSS,
    INNER_MMAP_RSS, /* what the allocator and the profiler mapped, which the whole shows in other ways */
    DOUBTFUL_RSS,   /* of rows without a bucket, beyond what malloc is stated to hold */
    PARTS_RSS,      /* the rest of the whole; with a policy, all of it */
    PARTS_VSS,
    DMPROF_COLUMNS,
};

enum { MALLOC_COLUMNS = MALLOC_ALLOCATIONS + 1 };

/* The dump in hand, and where its figures go. */
struct account {
    struct builder *builder;
    struct diag *diag;
    column_id columns[DMPROF_COLUMNS];
    const struct dump *dump;
    struct scope scope;
    uint32_t series[DMPROF_COLUMNS]; /* of each column's stacks in that scope */
    double seconds;                  /* since the first dump, or NAN */
    struct footprint whole;          /* all that `vss` and `rss` have been given */
};

/* A row of the dump, with nothing in it that another row has told. */
struct entry {
    uint32_t bucket;
    struct footprint size;
    double blocks, allocations;
};

static inline void footprint_add(struct footprint *sum, struct footprint more)
{
    sum->vss += more.vss;
    sum->rss += more.rss;
}

static inline struct footprint footprint_minus(struct footprint a, struct footprint b)
{
    return (struct footprint){a.vss - b.vss, a.rss - b.rss};
}

/* How far `a` passes `b`, or 0. */
static inline struct footprint footprint_excess(struct footprint a, struct footprint b)
{
    return (struct footprint){a.vss > b.vss ? a.vss - b.vss : 0, a.rss > b.rss ? a.rss - b.rss : 0};
}

static inline void account_add(const struct account *account, enum dmprof_column column, node_id node, double value)
{
    builder_add_to(account->builder, account->series[column], node, value);
}

/* A stack of one frame, called "[PREFIXNAME]". */
node_id dmprof_account_part_node(const struct account *account, const char *prefix, struct slice name,
                                 struct slice module);
/* Counts towards the whole. What is 0 is left out. */
void dmprof_account_add_part(struct account *account, node_id node, struct footprint size);

/* What tcmalloc holds beyond what it has handed out, given all that it has mapped. */
struct footprint dmprof_account_unused(const struct account *account, struct footprint allocator);
/* Warns if the whole differs from `expected` in a way that has a known cause, and returns what is missing. */
struct footprint dmprof_account_settle(const struct account *account, struct footprint expected,
                                       struct footprint allocator, const char *why_allocator_is_unknown);

#endif
