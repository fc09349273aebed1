/* One .heap file, parsed but not yet interpreted. */
#ifndef NCPROF_FORMATS_DMPROF_DUMP_H
#define NCPROF_FORMATS_DMPROF_DUMP_H

#include "core/formats/dmprof/buckets.h"
#include "core/symbols/mappings.h"

#define DMPROF_SIGNATURE "heap profile: DUMP_DEEP_"

/* Bytes of address space, and those of them that are resident or swapped. */
struct footprint {
    double vss, rss;
};

enum row_figure { ROW_VIRTUAL, ROW_COMMITTED, ROW_ALLOCS, ROW_FREES, ROW_FIGURES };

/* Rows are most of a dump's memory, and nearly all of them fit the narrow form. */
struct narrow_row {
    uint32_t bucket;
    uint32_t figures[ROW_FIGURES];
};

struct row {
    uint32_t bucket; /* a place in the list of buckets */
    double figures[ROW_FIGURES];
};

struct rows {
    VECTOR(struct narrow_row) narrow;
    VECTOR(struct row) wide;
};

/* A part of a line of MMAP_LIST. */
struct region {
    uint32_t mapping;
    uint32_t bucket; /* NO_ID if it is unhooked */
    struct footprint size;
};

struct dump_statistic {
    struct slice name;
    struct footprint size;
};

struct meta_line {
    struct slice key, value;
};

struct dump {
    const char *name;
    const char *flaw; /* why it cannot be used, or NULL */
    uint64_t version;
    bool is_cut;

    VECTOR(struct meta_line) meta;
    struct slice reason;
    double milliseconds; /* since 1970 */
    bool has_time;

    struct mappings mappings;
    VECTOR(struct region) regions; /* empty if the writer gave no sizes */
    VECTOR(struct dump_statistic) statistics;
    struct rows rows[KIND_MMAP + 1]; /* by the kind that their section states */
    struct arena texts;
};

enum dump_parts {
    DUMP_MAPPINGS, /* nothing after MMAP_LIST is read */
    DUMP_FIGURES,
    DUMP_FIGURES_AND_REGIONS,
};

/* Fills a zeroed dump. False only when reading fails: a dump that is of no use has a `flaw`. */
bool dmprof_parse_dump(struct dump *dump, struct source *file, enum dump_parts parts, const struct buckets *buckets,
                       struct diag *diag);
void dmprof_free_dump(struct dump *dump);

/* A row of GLOBAL_STATS by its name in version 4 and later, or NULL. */
const struct footprint *dmprof_statistic(const struct dump *dump, const char *name);
/* KIND, if the row is "nonprofiled-KIND" and not the total of those. */
bool dmprof_is_unhooked_statistic(const struct dump_statistic *statistic, struct slice *kind);

#endif
