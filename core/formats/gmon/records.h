/* The records of gmon.out: histograms of samples, and counts of calls, both by link-time address. */
#ifndef NCPROF_FORMATS_GMON_RECORDS_H
#define NCPROF_FORMATS_GMON_RECORDS_H

#include "core/base/diag.h"

enum { GMON_HEADER_SIZE = 20, GMON_BIN_SIZE = 2 };

struct gmon_histogram {
    uint64_t low, high;
    uint32_t bin_count; /* between those addresses */
    uint32_t rate;      /* samples in one unit */
    struct slice unit;
    struct slice bins; /* fewer than bin_count if the file is cut */
};

struct gmon_arc {
    uint64_t from, to;
    uint32_t count;
};

/* Its slices point into the file's bytes. */
struct gmon_records {
    VECTOR(struct gmon_histogram) histograms;
    VECTOR(struct gmon_arc) arcs;
    bool is_big_endian;
    bool is_partial;
};

/* Checks the signature and version. */
bool gmon_check_header(struct slice bytes, struct where where, struct diag *diag);
/* Whether the file starts with the histogram of a program whose code ends at `text_end`. */
bool gmon_covers(struct slice bytes, size_t address_size, uint64_t text_end);
/* The file does not state the size of an address. False if nothing in it is usable. */
bool gmon_read_records(struct slice bytes, size_t address_size, struct gmon_records *records, struct where where,
                       struct diag *diag);
void gmon_records_free(struct gmon_records *records);

#endif
