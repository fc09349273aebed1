/* Reading on all cores. Each piece of the input is read into a builder of its own, and the builders merge in input
 * order, so the result never depends on the number of workers. Pieces run side by side: they may only read what they
 * share. A piece declares the metrics, threads and functions that it uses, since ids are good for one builder only. */
#ifndef NCPROF_FORMATS_LOAD_PIECES_H
#define NCPROF_FORMATS_LOAD_PIECES_H

#include "core/formats/reader.h"

struct piece {
    size_t index;
    struct builder *builder;
    struct diag *diag;
    void *context; /* the plan's */
    void *result;  /* for read() to leave to join() */

    /* In read_blocks() only: the block, all of it buffered, which lasts through join().
     * Its line numbers are corrected in the messages. */
    struct stream *stream;
    bool is_last;
};

struct piece_plan {
    void (*read)(struct piece *piece);
    /* Optional. Runs after each read(), even a failed one, one at a time and in input order, just before the piece
     * merges. It may change the context, add to the piece's builder, and frees `result`. */
    void (*join)(struct piece *piece);
    void *context;
    /* 0 for any number. Where join() takes as long as read(), more than two would only cost memory. */
    unsigned most_workers;

    /* For read_blocks(): the length of the longest start of `data` that is whole records, or 0 if there is none.
     * NULL cuts after a line. */
    size_t (*cut)(struct slice data);
    size_t block_size; /* 0 for the usual few megabytes */
};

/* Reads pieces 0 to count - 1; give each many small files, not one. Both are false on failure. */
bool read_pieces(struct reading *reading, size_t count, const struct piece_plan *plan);
/* Cuts the rest of a stream into blocks, and reads each as a piece. There is at least one, which may be empty. */
bool read_blocks(struct reading *reading, struct stream *stream, const struct piece_plan *plan);

#endif
