/* Where a stream's bytes come from. Private to core/input. */
#ifndef NCPROF_INPUT_SUPPLIER_H
#define NCPROF_INPUT_SUPPLIER_H

#include <sys/stat.h>

#include "core/input/stream.h"

/* The first member of a larger struct, which comes from memory_alloc(). */
struct supplier {
    /* Writes at most `room` bytes, and gives 0 only at the end or on failure. */
    size_t (*read)(struct stream *stream, char *out, size_t room);
    void (*release)(struct supplier *supplier); /* optional */
    struct stream *inner;                       /* optional; closed with the supplier */
};

/* Takes the supplier over, even on failure. A NULL supplier means that memory ran out. */
struct stream *stream_new(struct supplier *supplier, const char *name, struct diag *diag);
/* A copy of `supplier`, at the start of a zeroed block of `size` bytes. On failure it closes the inner stream. */
void *supplier_new(size_t size, struct supplier supplier);
/* Like stream_from_fd(), for a regular file, which is never waited for. It warns if `status` has changed at the end. */
struct stream *stream_from_file(int fd, const struct stat *status, const char *name, struct diag *diag);
/* From what is buffered on, a hole of zeros gets a warning. Accepts NULL, and gives the stream back. */
struct stream *stream_expect_text(struct stream *stream);

/* What the files of one load share. */
struct expansion_limit {
    uint64_t times;                /* --max-expansion */
    _Atomic uint64_t excess;       /* what files have given while they were past that */
    uint64_t size_of_archives;     /* as stored */
    _Atomic uint64_t from_members; /* what the compressed files in archives have given */
};

/* Undoes the compression that the first bytes show, if any. Takes the stream over; NULL on failure. */
struct stream *stream_decompressed(struct stream *stream, struct expansion_limit *limit, bool is_in_archive);
/* The bytes of compressed data that a stream has taken; 0 if it is not from stream_decompressed(). */
uint64_t stream_compressed_size(const struct stream *stream);
/* Is false. */
bool expansion_refuse(uint64_t times, const char *file, struct diag *diag);

#endif
