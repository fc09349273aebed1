/* Collapsed stacks, for flamegraph.pl and its kin. */
#include <inttypes.h>

#include "core/base/utf8.h"
#include "core/export/converters.h"
#include "core/query/walk.h"

struct folding {
    struct conversion *conversion;
    struct text stack;
    VECTOR(size_t) frame_ends;
};

/* The format has no quoting, so what would part frames or start a comment is replaced. */
static void append_frame(struct text *stack, struct slice name)
{
    const size_t start = stack->length;
    utf8_append_printable(stack, name);
    for (size_t at = start; at < stack->length; at++) {
        if (stack->data[at] == ';')
            stack->data[at] = ':';
    }
    const struct slice first = slice_trim_start(text_slice(stack));
    if (start == 0 && slice_starts(first, "#"))
        stack->data[stack->length - first.length] = '_';
}

static void append_value(struct conversion *conversion, double value)
{
    if (conversion_part(conversion)->metric->unit == UNIT_SECONDS) {
        text_format(&conversion->pending, " %" PRId64 "\n", conversion_whole(conversion, value));
        return;
    }
    /* No reader takes an exponent. */
    text_format(&conversion->pending, " %.9f", value);
    struct slice written = text_slice(&conversion->pending);
    while (slice_take_end(&written, "0"))
        continue;
    slice_take_end(&written, ".");
    text_truncate(&conversion->pending, written.length);
    text_append_byte(&conversion->pending, '\n');
}

static bool write_stack(void *context, const struct walked_stack *stack)
{
    struct folding *self = context;
    struct conversion *conversion = self->conversion;
    self->frame_ends.count = stack->shared_depth;
    text_truncate(&self->stack, stack->shared_depth ? vector_last(&self->frame_ends) : 0);
    for (size_t i = stack->shared_depth; i < stack->depth; i++) {
        text_append_string(&self->stack, i ? ";" : "");
        append_frame(&self->stack, items_name(sums_items(conversion->sums), stack->items[i]));
        if (!diag_allocated(conversion->diag,
                            vector_push(&self->frame_ends, self->stack.length) && !self->stack.failed))
            return false;
    }
    text_append(&conversion->pending, text_slice(&self->stack));
    append_value(conversion, stack->self.value);
    return conversion_drain(conversion);
}

static void write_folded(struct conversion *conversion)
{
    struct folding self = {.conversion = conversion};
    sums_walk_stacks(conversion->sums, STACKS_OF_ITEMS, write_stack, &self, conversion->diag);
    text_free(&self.stack);
    vector_free(&self.frame_ends);
}

const struct converter converter_folded = {.name = "folded", .writes_stacks = true, .write = write_folded};
