/* Streams that rewrite another stream a chunk or a line at a time. Private to core/input. */
#ifndef NCPROF_INPUT_REWRITER_H
#define NCPROF_INPUT_REWRITER_H

#include "core/input/supplier.h"

/* The head of a text decides what needs undoing, and a clean one is passed on as it is, at no cost. */
enum { REWRITER_HEAD_SIZE = 64 << 10 };

/* The first member of a larger struct. It has one of the two functions, which append to `pending`. */
struct rewriter {
    struct supplier supplier;
    /* Rewrites the start of `in`, and says how much it took, which is at least a byte. */
    size_t (*rewrite)(struct rewriter *self, struct slice in);
    /* Gets a line without its `line_end`. A long one comes in parts, cut between characters and terminal codes. */
    void (*rewrite_line)(struct rewriter *self, struct slice line);
    char line_end;
    bool is_inside_line; /* this part is not the first of its line */

    struct text pending, scratch;
    size_t given;
};

/* Takes `inner` over, and copies the `size` bytes of the struct that starts with `plan`. NULL on failure. */
struct stream *stream_rewritten(struct stream *inner, const struct rewriter *plan, size_t size);

static inline struct slice rewriter_head(struct stream *stream)
{
    return slice_head(stream_peek(stream, REWRITER_HEAD_SIZE), REWRITER_HEAD_SIZE);
}

/* Without byte-order marks, and from UTF-16 or UTF-32 to UTF-8. Takes the stream over; accepts and may give NULL. */
struct stream *stream_in_utf8(struct stream *stream);

#endif
