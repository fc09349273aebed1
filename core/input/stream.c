/* The buffer behind every stream, and the suppliers that read a descriptor and memory. */
#include "core/input/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/input/supplier.h"

/* Small enough to stay in the cache, and for malloc to reuse it from one small file to the next. */
enum { FIRST_CAPACITY = 96 << 10, PIPE_WAIT_MILLISECONDS = 100 };

static const char nothing[STREAM_PADDING];

static size_t buffered(const struct stream *stream)
{
    return (size_t)(stream->end - stream->cursor);
}

static void look_for_hole(struct stream *stream, struct slice bytes)
{
    if (stream->is_text && hole_search_take(&stream->holes, bytes))
        diag_warn_partial(stream->diag, (struct where){stream->name, 0},
                          "the text has a hole of zeros near byte %" PRIu64
                          ", as a crash leaves; what stood there is lost",
                          stream->holes.hole);
}

struct stream *stream_expect_text(struct stream *stream)
{
    if (!stream)
        return NULL;
    stream->is_text = true;
    if (buffered(stream))
        look_for_hole(stream, slice_between(stream->cursor, stream->end));
    if (stream->is_drained)
        look_for_hole(stream, (struct slice){0});
    return stream;
}

static size_t supply(struct stream *stream, char *out, size_t room)
{
    const size_t count =
        !stream->is_drained && diag_step(stream->diag, 0) ? stream->supplier->read(stream, out, room) : 0;
    look_for_hole(stream, (struct slice){out, count});
    if (count == 0) {
        stream->is_drained = true;
        stream->is_truncated |= stream->supplier && stream->supplier->inner && stream->supplier->inner->is_truncated;
    }
    return count;
}

/* Makes room behind what is buffered: by moving it to the front, and by doubling if it fills over half. */
static bool make_room(struct stream *stream)
{
    const size_t kept = buffered(stream);
    if (stream->buffer && stream->capacity - (size_t)(stream->end - stream->buffer) >= FIRST_CAPACITY / 2)
        return true;
    if (stream->buffer && stream->cursor != stream->buffer)
        memmove(stream->buffer, stream->cursor, kept);
    bool has_room = stream->buffer && kept <= stream->capacity / 2;
    if (!has_room) {
        const size_t capacity = stream->buffer ? 2 * stream->capacity : FIRST_CAPACITY;
        char *buffer = memory_resize(stream->buffer, capacity + STREAM_PADDING, 1);
        has_room = diag_allocated(stream->diag, buffer != NULL);
        if (buffer) {
            stream->buffer = buffer;
            stream->capacity = capacity;
        }
    }
    if (stream->buffer) {
        stream->cursor = stream->buffer;
        stream->end = stream->buffer + kept;
    }
    return has_room;
}

static bool refill(struct stream *stream)
{
    if (stream->is_drained || !make_room(stream)) {
        stream->is_drained = true;
        return false;
    }
    const size_t used = (size_t)(stream->end - stream->buffer);
    const size_t count = supply(stream, stream->buffer + used, stream->capacity - used);
    stream->end += count;
    memset(stream->buffer + used + count, 0, STREAM_PADDING);
    return count > 0;
}

bool stream_line_after_refill(struct stream *stream, struct slice *line)
{
    for (size_t searched = buffered(stream); searched <= LIMIT_LINE_BYTES && refill(stream);
         searched = buffered(stream)) {
        const char *newline = memchr(stream->cursor + searched, '\n', buffered(stream) - searched);
        if (newline) {
            stream_take_line_until(stream, newline, line);
            return true;
        }
    }
    if (buffered(stream) > LIMIT_LINE_BYTES)
        diag_fail(stream->diag, (struct where){stream->name, stream->line + 1},
                  "this line is longer than the limit of %d MiB", LIMIT_LINE_BYTES >> 20);
    if (buffered(stream) == 0 || !diag_ok(stream->diag))
        return false;
    *line = slice_between(stream->cursor, stream->end);
    slice_take_end(line, "\r");
    stream->cursor = stream->end;
    stream->line++;
    stream->line_is_unfinished = true;
    return true;
}

struct slice stream_peek(struct stream *stream, size_t wanted)
{
    while (buffered(stream) < wanted && refill(stream))
        continue;
    return slice_between(stream->cursor, stream->end);
}

size_t stream_read(struct stream *stream, char *out, size_t count)
{
    size_t done = 0;
    while (done < count) {
        size_t taken;
        if (buffered(stream) == 0 && count - done >= FIRST_CAPACITY) {
            taken = supply(stream, out + done, count - done); /* a long run needs no stop in the buffer */
        } else {
            taken = slice_head(stream_peek(stream, 1), count - done).length;
            memcpy(out + done, stream->cursor, taken);
            stream_skip(stream, taken);
        }
        if (taken == 0)
            break;
        done += taken;
    }
    return done;
}

struct slice stream_rest(struct stream *stream)
{
    const struct slice rest = stream_peek(stream, SIZE_MAX);
    stream_skip(stream, rest.length);
    return diag_ok(stream->diag) ? rest : slice_head(rest, 0);
}

struct stream stream_over(struct slice bytes, const char *name, struct diag *diag)
{
    const char *start = bytes.length ? bytes.data : nothing;
    return (struct stream){
        .cursor = start, .end = start + bytes.length, .name = name, .is_drained = true, .diag = diag};
}

static void supplier_free(struct supplier *supplier)
{
    if (supplier && supplier->release)
        supplier->release(supplier);
    memory_free(supplier);
}

void *supplier_new(size_t size, struct supplier supplier)
{
    struct supplier *copy = memory_zeroed(1, size);
    if (copy)
        *copy = supplier;
    else
        stream_close(supplier.inner);
    return copy;
}

struct stream *stream_new(struct supplier *supplier, const char *name, struct diag *diag)
{
    struct stream *stream = supplier ? memory_alloc(1, sizeof *stream) : NULL;
    if (!stream) {
        stream_close(supplier ? supplier->inner : NULL);
        supplier_free(supplier);
        diag_out_of_memory(diag);
        return NULL;
    }
    *stream = (struct stream){.cursor = nothing, .end = nothing, .name = name, .diag = diag, .supplier = supplier};
    return stream;
}

void stream_redirect(struct stream *stream, struct diag *diag)
{
    for (; stream; stream = stream->supplier ? stream->supplier->inner : NULL)
        stream->diag = diag;
}

void stream_close(struct stream *stream)
{
    while (stream) {
        struct stream *inner = stream->supplier->inner;
        supplier_free(stream->supplier);
        memory_free(stream->buffer);
        memory_free(stream);
        stream = inner;
    }
}

struct descriptor {
    struct supplier supplier;
    int fd;
    bool may_block;
    struct stat opened; /* of a regular file; else zeros */
};

/* Waits in short turns, so that a silent pipe can be cancelled and still shows progress. */
static bool wait_for_data(struct stream *stream, int fd)
{
    struct pollfd waited = {.fd = fd, .events = POLLIN};
    while (diag_step(stream->diag, 0)) {
        const int ready = poll(&waited, 1, PIPE_WAIT_MILLISECONDS);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
    }
    return false;
}

static void warn_if_changed(const struct stream *stream, const struct descriptor *descriptor)
{
    const struct stat *then = &descriptor->opened;
    const struct where where = {stream->name, 0};
    struct stat now;
    if (!S_ISREG(then->st_mode) || fstat(descriptor->fd, &now) != 0)
        return;
    if (now.st_size > then->st_size)
        diag_warn(stream->diag, where, "grew while it was read, so its end may be missing");
    else if (now.st_size < then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
             now.st_mtim.tv_nsec != then->st_mtim.tv_nsec)
        diag_warn_partial(stream->diag, where, "changed while it was read, so figures may be wrong; open it again");
}

static size_t read_descriptor(struct stream *stream, char *out, size_t room)
{
    struct descriptor *descriptor = (struct descriptor *)stream->supplier;
    while (!descriptor->may_block || wait_for_data(stream, descriptor->fd)) {
        const ssize_t count = read(descriptor->fd, out, room);
        if (count == 0)
            warn_if_changed(stream, descriptor);
        if (count >= 0)
            return diag_step(stream->diag, (uint64_t)count) ? (size_t)count : 0;
        if (errno != EINTR && errno != EAGAIN)
            return diag_fail(stream->diag, (struct where){stream->name, 0}, "cannot read: %s", strerror(errno));
        descriptor->may_block = true;
    }
    return 0;
}

static void close_descriptor(struct supplier *supplier)
{
    close(((struct descriptor *)supplier)->fd);
}

static struct stream *descriptor_stream(int fd, const struct stat *status, const char *name, struct diag *diag)
{
    struct descriptor *descriptor =
        supplier_new(sizeof *descriptor, (struct supplier){.read = read_descriptor, .release = close_descriptor});
    if (descriptor) {
        descriptor->fd = fd;
        descriptor->may_block = !status;
        if (status)
            descriptor->opened = *status;
    } else {
        close(fd);
    }
    return stream_new((struct supplier *)descriptor, name, diag);
}

struct stream *stream_from_fd(int fd, const char *name, struct diag *diag)
{
    return descriptor_stream(fd, NULL, name, diag);
}

struct stream *stream_from_file(int fd, const struct stat *status, const char *name, struct diag *diag)
{
    return descriptor_stream(fd, status, name, diag);
}

struct held_bytes {
    struct supplier supplier;
    struct slice rest;
};

static size_t read_memory(struct stream *stream, char *out, size_t room)
{
    struct held_bytes *held = (struct held_bytes *)stream->supplier;
    const struct slice taken = slice_head(held->rest, room);
    if (taken.length)
        memcpy(out, taken.data, taken.length);
    held->rest = slice_from(held->rest, taken.length);
    return diag_step(stream->diag, taken.length) ? taken.length : 0;
}

struct stream *stream_from_memory(struct slice bytes, const char *name, struct diag *diag)
{
    struct held_bytes *held = supplier_new(sizeof *held, (struct supplier){.read = read_memory});
    if (held)
        held->rest = bytes;
    return stream_new((struct supplier *)held, name, diag);
}
