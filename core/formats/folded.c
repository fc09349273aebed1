/* Collapsed stacks: one a line, root first, frames parted by ';', and then a number. */
#include "core/base/compare.h"
#include "core/base/number.h"
#include "core/formats/load/pieces.h"
#include "core/formats/shared/pprof_names.h"
#include "core/formats/shared/py_spy.h"
#include "core/formats/shared/stack_depth.h"

struct folded_line {
    struct slice stack;
    double value, before;
};

/* A frame of the line before, which the next line mostly repeats since writers sort their stacks. */
struct previous_frame {
    size_t end; /* just past its ';' */
    node_id node;
};

struct folded {
    struct builder *builder;
    struct stream *stream;
    bool is_differential;
    column_id column, column_before;

    struct strings frame_texts;
    id_vector site_of_text; /* NO_ID for a frame that is dropped */
    struct slice previous, previous_with_thread;
    VECTOR(struct previous_frame) previous_frames;
};

struct folded_file {
    bool is_differential;
};

static bool take_value(struct slice *line, double *value)
{
    struct slice rest = *line;
    const struct slice word = slice_take_last_word(&rest);
    if (word.length == 0 || rest.length == 0 || !is_digit(word.data[word.data[0] == '-' && word.length > 1]) ||
        !number_parse_decimal(word, value))
        return false;
    *line = rest;
    return true;
}

static bool is_data(struct slice line)
{
    line = slice_trim_start(line);
    return line.length && *line.data != '#';
}

static bool split_line(struct slice line, bool is_differential, struct folded_line *parts)
{
    if (!take_value(&line, &parts->value) || (is_differential && !take_value(&line, &parts->before)))
        return false;
    parts->stack = slice_trim(line);
    return true;
}

struct line_counts {
    size_t lines, with_value, with_two_values, with_separator;
    size_t with_key; /* as in "summary: 12" */
    bool is_binary;
};

static struct line_counts count_lines(struct slice text, bool is_whole, size_t most_lines)
{
    while (text.length && text.data[text.length - 1] == '\0') /* as a crash of the machine leaves a file */
        text.length--;
    struct line_counts counts = {.is_binary = slice_find_byte(slice_head(text, 1024), '\0') != SLICE_NOT_FOUND};
    struct slice line;
    while (counts.lines < most_lines && slice_take_line(&text, &line) && (is_whole || text.length)) {
        struct folded_line parts;
        if (!is_data(line))
            continue;
        counts.lines++;
        if (!split_line(line, false, &parts))
            continue;
        counts.with_value++;
        counts.with_separator += slice_has(parts.stack, ";");
        counts.with_two_values += split_line(line, true, &parts);
        counts.with_key += slice_ends(slice_take_word(&line), ":");
    }
    return counts;
}

static enum certainty probe(const struct source_head *head)
{
    enum { LINES_TRIED = 200, FRAMES_OF_A_LONG_LINE = 50 };
    const struct line_counts counts = count_lines(head->text, head->is_whole, LINES_TRIED);
    if (counts.is_binary)
        return NOT_MINE;
    if (counts.lines == 0) /* the first stack may be longer than the head */
        return !head->is_whole && slice_count_byte(head->text, ';') >= FRAMES_OF_A_LONG_LINE ? LAST_RESORT : NOT_MINE;
    if (counts.with_separator)
        return 2 * counts.with_value >= counts.lines ? LAST_RESORT : NOT_MINE;
    /* Stacks of one frame prove little: the cut head of another format often ends in a number too. */
    const bool is_cut_head =
        counts.lines == 1 && is_data(slice_from(head->text, slice_through_last(head->text, '\n').length));
    return counts.with_value == counts.lines && counts.with_key == 0 && !is_cut_head ? LAST_RESORT : NOT_MINE;
}

/* Removes a final " (file:line)", " (file)" or " (<frozen module>)". */
static void take_location(struct slice *frame, struct slice *file, uint32_t *line)
{
    const size_t open = slice_ends(*frame, ")") ? slice_find_last_byte(*frame, '(') : SLICE_NOT_FOUND;
    if (open == SLICE_NOT_FOUND || open == 0 || frame->data[open - 1] != ' ')
        return;
    struct slice inside = {frame->data + open + 1, frame->length - open - 2};
    if (inside.length == 0 || slice_has(inside, ")"))
        return;
    uint64_t number = 0;
    if (!number_take_suffix(&inside, ':', &number) && slice_has(inside, " ") && !slice_starts(inside, "<"))
        return;
    *file = inside;
    *line = number <= UINT32_MAX ? (uint32_t)number : 0;
    *frame = slice_trim_end(slice_head(*frame, open));
}

static site_id new_site(struct builder *builder, struct slice frame)
{
    frame = slice_trim(frame);
    if (frame.length == 0 || slice_is(frame, "-") || slice_is(frame, "--")) /* bcc's dividers */
        return NO_ID;
    const struct slice mark = slice_from(frame, frame.length > 4 ? frame.length - 4 : frame.length);
    if (slice_starts(mark, "_[") && (is_letter(mark.data[2]) || is_digit(mark.data[2])) && slice_ends(mark, "]"))
        frame.length -= mark.length;
    struct function_spec function = {.identity = SAME_FILE};
    struct site_spec site = {0};
    take_location(&frame, &function.file, &site.line);
    function.name = pprof_name_without_address(frame);
    site.function = builder_function(builder, &function);
    return builder_site(builder, &site);
}

static site_id site_of(struct folded *self, struct slice frame)
{
    const uint32_t id = strings_intern(&self->frame_texts, frame);
    if (id < self->site_of_text.count)
        return self->site_of_text.items[id];
    const site_id site = new_site(self->builder, frame);
    diag_allocated(self->stream->diag, id != NO_ID && vector_push(&self->site_of_text, site));
    return site;
}

/* A frame ends at ';', but not at the one in Rust's "[T; 4]". */
static size_t frame_length(struct slice rest)
{
    size_t scanned = 0, open = 0;
    for (size_t end = 0;; end++) {
        end += slice_head(slice_from(rest, end), slice_find_byte(slice_from(rest, end), ';')).length;
        if (end + 1 >= rest.length || rest.data[end + 1] != ' ')
            return end;
        for (; scanned < end; scanned++)
            open += (size_t)(rest.data[scanned] == '[') - (size_t)(rest.data[scanned] == ']' && open > 0);
        if (open == 0)
            return end;
    }
}

static size_t shared_length(struct slice a, struct slice b)
{
    const size_t most = MIN(a.length, b.length);
    size_t length = 0;
    while (length + 32 <= most && memcmp(a.data + length, b.data + length, 32) == 0)
        length += 32;
    while (length < most && a.data[length] == b.data[length])
        length++;
    return length;
}

static node_id node_of(struct folded *self, struct slice stack)
{
    /* Where a frame ends depends on the byte after it, so that must be shared too. */
    const size_t shared = shared_length(stack, self->previous);
    while (self->previous_frames.count && vector_last(&self->previous_frames).end >= shared)
        self->previous_frames.count--;
    self->previous = stack;
    struct previous_frame frame =
        self->previous_frames.count ? vector_last(&self->previous_frames) : (struct previous_frame){0, ROOT_NODE};
    while (frame.end < stack.length && frame.node != NO_ID) {
        const struct slice rest = slice_from(stack, frame.end);
        const size_t length = frame_length(rest);
        const site_id site = site_of(self, slice_head(rest, length));
        frame = (struct previous_frame){frame.end + length + 1,
                                        site == NO_ID ? frame.node : builder_node(self->builder, frame.node, site)};
        if (!stack_depth_check(self->previous_frames.count + 1, self->stream->diag, stream_where(self->stream)) ||
            !diag_allocated(self->stream->diag, vector_push(&self->previous_frames, frame)))
            return NO_ID;
    }
    return frame.node == ROOT_NODE ? builder_stack(self->builder, NULL, 0) : frame.node;
}

/* async-profiler's "[any name tid=123]". */
static bool java_thread(struct slice frame, struct slice *id, struct slice *name)
{
    uint64_t number;
    if (!slice_take(&frame, "[") || !slice_take_end(&frame, "]"))
        return false;
    *id = slice_take_last_word(&frame);
    *name = slice_trim(frame);
    return slice_take(id, "tid=") && number_parse_u64(*id, &number);
}

/* Removes the markers of process and thread from the root of a stack. */
static thread_id take_thread(struct builder *builder, struct slice *stack)
{
    while (py_spy_is_process(*stack)) { /* the command line may hold ';' */
        const size_t end = slice_find(*stack, "\";");
        if (end == SLICE_NOT_FOUND && !slice_ends(*stack, "\""))
            break;
        *stack = slice_from(*stack, end == SLICE_NOT_FOUND ? end : end + 2);
    }
    if (!slice_starts(*stack, "thread (") && !slice_starts(*stack, "["))
        return NO_ID;
    struct slice rest = *stack, id, name;
    const struct slice first = slice_trim(slice_take_field(&rest, ';'));
    if (!py_spy_thread(first, &id, &name) && !java_thread(first, &id, &name))
        return NO_ID;
    *stack = rest;
    return builder_thread(builder, id, name);
}

/* A first frame such as py-spy's "process 4242", or a frame that ends in a number, can pass for a stack and a count. */
static bool is_cut_from(struct slice line, struct slice stack)
{
    return slice_equal(line, slice_head(stack, line.length)) &&
           (!slice_has(line, ";") || slice_starts(slice_from(stack, line.length), ";"));
}

static void add_line(struct folded *self, struct slice line)
{
    struct folded_line parts;
    if (!split_line(line, self->is_differential, &parts)) {
        diag_warn_partial(self->stream->diag, stream_where(self->stream), "skipped a line that does not end in %s",
                          self->is_differential ? "two numbers" : "a number");
        return;
    }
    if (self->stream->line_is_unfinished && self->stream->is_truncated)
        return;
    if (self->stream->line_is_unfinished && is_cut_from(line, self->previous_with_thread)) {
        diag_warn_partial(self->stream->diag, stream_where(self->stream),
                          "the last line is cut off in a name that has a number, and is left out");
        return;
    }
    self->previous_with_thread = parts.stack;
    const struct scope scope = IN_THREAD(take_thread(self->builder, &parts.stack));
    const node_id node = node_of(self, parts.stack);
    builder_add(self->builder, scope, self->column, FACT_STACK, node, parts.value);
    if (self->is_differential)
        builder_add(self->builder, scope, self->column_before, FACT_STACK, node, parts.before);
}

static column_id declare(struct builder *builder, const char *name, int32_t priority)
{
    return builder_metric(
        builder, &(struct metric_spec){.name = slice_of(name),
                                       .detail = DETAIL_STACKS,
                                       .priority = priority,
                                       .description = "The number that ends each line; the file states no unit."});
}

static void read_block(struct piece *piece)
{
    const struct folded_file *file = piece->context;
    struct folded self = {.builder = piece->builder, .stream = piece->stream, .is_differential = file->is_differential};
    if (self.is_differential)
        self.column_before = declare(self.builder, "before", 0);
    self.column = declare(self.builder, self.is_differential ? "after" : "samples", self.is_differential);
    for (struct slice line; diag_ok(piece->diag) && stream_line(piece->stream, &line);) {
        if (is_data(line))
            add_line(&self, line);
    }
    strings_free(&self.frame_texts);
    vector_free(&self.site_of_text);
    vector_free(&self.previous_frames);
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    /* A frame may end in a number too, so only a file whose lines all end in two is a comparison. */
    enum { BYTES_TRIED = 1 << 20 };
    const struct slice peeked = stream_peek(stream, BYTES_TRIED + 1), head = slice_head(peeked, BYTES_TRIED);
    /* A last line without its end may have lost a number, so it decides only when it is alone. */
    struct line_counts counts = count_lines(slice_through_last(head, '\n'), true, SIZE_MAX);
    if (counts.with_value == 0)
        counts = count_lines(head, peeked.length <= BYTES_TRIED, SIZE_MAX);
    struct folded_file file = {.is_differential = counts.with_value > 0 && counts.with_two_values == counts.with_value};
    if (!read_blocks(reading, stream, &(struct piece_plan){.read = read_block, .context = &file}))
        return false;
    if (builder_so_far(reading->builder)->series.count == 0)
        return diag_fail(reading->diag, (struct where){stream->name, 0}, "holds no stack that ends in a number");
    builder_name_rest_thread(reading->builder, SLICE("other"), SLICE("stacks without a thread"));
    return true;
}

const struct reader reader_folded = {
    .name = "folded",
    .summary = "collapsed stacks: FlameGraph's scripts, py-spy, async-profiler, bcc",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = "Folded stacks state no unit: the figures are whatever their writer counted.",
            [ADVICE_THREADS] = "These stacks carry no thread marker.\npy-spy record -f raw --threads -o out.folded -- "
                               "python3 script.py",
            [ADVICE_TIMELINE] =
                "Folded stacks hold one sum for the whole run.\nperf record -g ./program && ncprof perf.data",
            [ADVICE_ADDRESSES] = "Folded stacks hold names only.\nperf record -g ./program && ncprof perf.data",
            [ADVICE_SOURCE] =
                "These frames name no file and line.\npy-spy record -f raw -o out.folded -- python3 script.py",
        },
};
