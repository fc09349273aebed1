/* Bytes in order, already decompressed, as lines or as raw runs. A failure (of reading, of memory, a limit, or
 * cancelling) goes to the stream's diag and then looks like the end of the data; so does any other failure there. */
#ifndef NCPROF_INPUT_STREAM_H
#define NCPROF_INPUT_STREAM_H

#include "core/base/diag.h"
#include "core/input/holes.h"

/* This many readable bytes follow any slice that a stream gives, so that a parser may load whole words. */
enum { STREAM_PADDING = 64 };

struct stream {
    const char *cursor, *end; /* what is buffered and not yet taken */
    const char *name;         /* as the user knows the file */
    uint64_t line;            /* the number of the line last taken */
    bool line_is_unfinished;  /* that line had no newline, so it is the last one and may be cut */
    bool is_truncated;        /* the compressed data ended early; a warning has been given */
    bool is_drained;          /* nothing more will be buffered */
    bool has_skipped;         /* bytes were taken without counting their lines */
    struct diag *diag;

    char *buffer;
    size_t capacity;
    struct supplier *supplier;
    bool is_text;
    struct hole_search holes;
};

bool stream_line_after_refill(struct stream *stream, struct slice *line);

static inline void stream_take_line_until(struct stream *stream, const char *newline, struct slice *line)
{
    *line = slice_between(stream->cursor, newline - (newline > stream->cursor && newline[-1] == '\r'));
    stream->cursor = newline + 1;
    stream->line++;
}

/* The next line without its line end. Like every slice from a stream, it lasts until the next call. */
static inline bool stream_line(struct stream *stream, struct slice *line)
{
    const char *newline = memchr(stream->cursor, '\n', (size_t)(stream->end - stream->cursor));
    if (!newline)
        return stream_line_after_refill(stream, line);
    stream_take_line_until(stream, newline, line);
    return true;
}

/* All that is buffered, which is at least `wanted` bytes unless the data ends first. Takes nothing. */
struct slice stream_peek(struct stream *stream, size_t wanted);

/* Takes `count` of the bytes that stream_peek() gave. Lines are not counted. */
static inline void stream_skip(struct stream *stream, size_t count)
{
    stream->cursor += count;
    stream->has_skipped = true;
}

/* Takes up to `count` bytes into `out`; fewer only at the end. */
size_t stream_read(struct stream *stream, char *out, size_t count);
/* Takes all the rest at once, for formats that cannot be read in order. */
struct slice stream_rest(struct stream *stream);

static inline struct where stream_where(const struct stream *stream)
{
    return (struct where){stream->name, stream->line};
}

/* A stream over memory, which must outlive it and be followed by STREAM_PADDING bytes. It needs no closing. */
struct stream stream_over(struct slice bytes, const char *name, struct diag *diag);
/* A stream of what is read from `fd`, which it closes. NULL on failure. */
struct stream *stream_from_fd(int fd, const char *name, struct diag *diag);
/* Like stream_over(), but to be closed, and counting progress. */
struct stream *stream_from_memory(struct slice bytes, const char *name, struct diag *diag);
/* Wraps a stream so that it gives clean text (see STREAM_TEXT). Takes it over; NULL on failure. */
struct stream *stream_as_text(struct stream *stream);
/* The same, but it keeps a mail's quoting, an indent and prompts. */
struct stream *stream_as_plain_text(struct stream *stream);
/* Sends later failures to another diag. */
void stream_redirect(struct stream *stream, struct diag *diag);
/* Accepts NULL. */
void stream_close(struct stream *stream);

#endif
