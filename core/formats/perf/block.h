/* One block of `perf script` text, cut into samples. This is the part of the work that runs on all cores: it finds
 * the lines and tells them apart, and leaves what a frame means to be worked out once for the whole file. */
#ifndef NCPROF_FORMATS_PERF_BLOCK_H
#define NCPROF_FORMATS_PERF_BLOCK_H

#include "core/base/string_table.h"
#include "core/input/stream.h"

struct perf_sample {
    uint64_t nanoseconds, period;
    int64_t tid;
    uint32_t command, event; /* in the block's `words` */
    uint32_t depth;          /* its frames follow those of the sample before */
    bool has_tid, has_time, has_period;
};

struct perf_block {
    VECTOR(struct perf_sample) samples;
    id_vector frames; /* of all samples, leaf first, in `frame_texts` */
    struct strings frame_texts, words, comments;
    struct strings mappings; /* from PERF_RECORD_MMAP on */
    bool has_bare_headers;   /* set by the caller: see perf_parse_bare_header() */
    bool has_call_chains, has_one_line_samples;
    bool ends_in_header, ends_in_inner_frame; /* signs of a cut, if no block follows */
};

/* The length of the whole samples at the start of `data`. */
size_t perf_block_cut(struct slice data);
size_t perf_block_cut_bare(struct slice data);
/* Fills a zeroed block. Failure goes to the stream's diag. */
void perf_block_read(struct perf_block *block, struct stream *stream);
void perf_block_free(struct perf_block *block);

#endif
