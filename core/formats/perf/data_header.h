/* The head of a perf.data file: where its events, records and features lie. */
#ifndef NCPROF_FORMATS_PERF_DATA_HEADER_H
#define NCPROF_FORMATS_PERF_DATA_HEADER_H

#include "core/base/bytes.h"

enum perf_feature { PERF_FEATURE_BUILD_IDS = 2 };

struct perf_section {
    uint64_t offset, size;
};

struct perf_data_header {
    int file;
    bool is_big_endian;
    bool is_streamed; /* by `perf record -o -`; all that follows is then 0, as it is in a damaged header */
    uint64_t event_size;
    struct perf_section events, records;
    uint64_t first_features; /* a bit for each */
    unsigned feature_count;
};

bool perf_is_data_file(struct slice bytes);
/* The file stays the caller's. */
struct perf_data_header perf_data_read_header(int file);
/* As much of the section as the file has, read into `buffer`. */
struct bytes perf_data_read(const struct perf_data_header *header, struct perf_section section, char *buffer);
/* Empty if the file lacks it. */
struct perf_section perf_data_feature(const struct perf_data_header *header, enum perf_feature feature);
bool perf_data_has_tracepoints(const struct perf_data_header *header);

/* Whether the file ends early, or `perf record` never finished it. perf refuses such a file, or crashes on it. */
bool perf_data_is_cut(const struct perf_data_header *header);
/* Rewrites the header of our copy of a cut file, so that it claims the whole records and no features.
 * False, with errno, on failure. */
bool perf_data_mend(struct perf_data_header *header);

#endif
