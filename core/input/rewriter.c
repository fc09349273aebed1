/* The supplier behind a rewriter. */
#include "core/input/rewriter.h"

enum { CHUNK_SIZE = 4096 };

static struct slice part_of_long_line(struct slice in)
{
    if (in.length < CHUNK_SIZE)
        return in; /* the text ends here */
    const size_t last_code = slice_find_last_byte(in, '\x1b');
    if (last_code != 0 && last_code != SLICE_NOT_FOUND)
        return slice_head(in, last_code);
    size_t length = in.length - 1;
    while (length > in.length - sizeof(uint32_t) && (in.data[length] & 0xc0) == 0x80)
        length--;
    return slice_head(in, length);
}

static size_t rewrite_lines(struct rewriter *self, struct slice in)
{
    const struct slice lines = slice_through_last(in, self->line_end);
    if (lines.length == 0) {
        const struct slice part = part_of_long_line(in);
        self->rewrite_line(self, part);
        self->is_inside_line = true;
        return part.length;
    }
    for (struct slice rest = lines; rest.length;) {
        self->rewrite_line(self, slice_take_field(&rest, self->line_end));
        text_append_byte(&self->pending, '\n');
        self->is_inside_line = false;
    }
    return lines.length;
}

static size_t read_rewritten(struct stream *stream, char *out, size_t room)
{
    struct rewriter *self = (struct rewriter *)stream->supplier;
    while (self->given == self->pending.length) {
        const struct slice in = stream_peek(self->supplier.inner, CHUNK_SIZE);
        if (in.length == 0)
            return 0;
        text_truncate(&self->pending, 0);
        self->given = 0;
        stream_skip(self->supplier.inner, self->rewrite ? self->rewrite(self, in) : rewrite_lines(self, in));
        if (!diag_allocated(stream->diag, !self->pending.failed && !self->scratch.failed))
            return 0;
    }
    const struct slice ready = slice_head(slice_from(text_slice(&self->pending), self->given), room);
    memcpy(out, ready.data, ready.length);
    self->given += ready.length;
    return ready.length;
}

static void release_rewriter(struct supplier *supplier)
{
    text_free(&((struct rewriter *)supplier)->pending);
    text_free(&((struct rewriter *)supplier)->scratch);
}

struct stream *stream_rewritten(struct stream *inner, const struct rewriter *plan, size_t size)
{
    const char *name = inner->name;
    struct diag *diag = inner->diag;
    const struct supplier supplier = {read_rewritten, release_rewriter, inner};
    struct supplier *self = supplier_new(size, supplier);
    if (self) {
        memcpy(self, plan, size);
        *self = supplier;
    }
    return stream_new(self, name, diag);
}
