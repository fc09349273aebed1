/* heaptrack's log of every allocation and release. A line is a letter and hexadecimal fields; strings, addresses,
 * traces and kinds of block are numbered in the order of their definitions. */
#include <inttypes.h>

#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/formats/heaptrack/replay.h"
#include "core/formats/reader.h"
#include "core/formats/shared/allocator_frames.h"
#include "core/formats/shared/pasted_text.h"
#include "core/formats/shared/word_numbers.h"

enum { FIRST_RELEASE = 0x10000, OLDEST_VERSION = 2, NEWEST_VERSION = 3 };

#define WHAT_IS_LOST "a later peak would be missed, and 'leaked' is only what was held then"

struct heaptrack_frame {
    site_id site;
    bool is_allocator;
};

/* The frames of one code address, innermost first. */
struct code_address {
    uint32_t first, count;
};

struct heaptrack_trace {
    node_id node;
    node_id caller_of_allocator; /* the same stack without any operator new at its end */
};

/* The lists that count from 1 have an item 0, which stands for none. */
struct heaptrack_log {
    struct builder *builder;
    struct diag *diag;
    struct stream *stream;
    uint64_t version;

    VECTOR(struct slice) strings;
    struct arena string_texts;
    VECTOR(struct heaptrack_frame) frames;
    VECTOR(struct code_address) addresses;
    VECTOR(struct heaptrack_trace) traces;
    struct replay replay;

    struct text command;
    bool is_in_command; /* which may hold line ends */
    bool is_finished;
    uint64_t milliseconds, page_size, most_pages;
};

static bool take_field(struct slice *fields, uint64_t *value)
{
    return number_parse_hex(slice_take_word(fields), value);
}

static bool take_index(struct slice *fields, size_t count, size_t *index)
{
    uint64_t value = 0;
    if (!take_field(fields, &value) || value >= count)
        return false;
    *index = (size_t)value;
    return true;
}

static bool take_string(const struct heaptrack_log *log, struct slice *fields, struct slice *string)
{
    size_t index = 0;
    if (!take_index(fields, log->strings.count, &index))
        return false;
    *string = log->strings.items[index];
    return true;
}

/* Each of these reads the fields of one kind of line. It is false if they are wrong, or on failure. */

static bool read_string(struct heaptrack_log *log, struct slice fields)
{
    uint64_t length = 0;
    if (log->version >= 3 && !take_field(&fields, &length))
        return false;
    struct slice text = slice_trim(fields);
    text.data = arena_copy(&log->string_texts, text);
    return diag_allocated(log->diag, text.data && vector_push(&log->strings, text));
}

/* "FUNCTION [FILE LINE]", or nothing. A frame that is followed by another is inlined into that one. */
static bool read_frame(struct heaptrack_log *log, struct slice *fields, uint64_t address, struct slice module)
{
    struct function_spec function = {.module = module, .identity = SAME_MODULE};
    uint64_t line = 0;
    if (fields->length && !take_string(log, fields, &function.name))
        return false;
    if (fields->length && !(take_string(log, fields, &function.file) && take_field(fields, &line)))
        return false;
    const struct site_spec site = {
        .function = function.name.length ? builder_function(log->builder, &function)
                                         : builder_address_function(log->builder, address, module),
        .file = function.file,
        .line = line <= UINT32_MAX ? (uint32_t)line : 0,
        .address = address,
        .has_address = true,
        .is_inlined = fields->length > 0,
    };
    const struct heaptrack_frame frame = {builder_site(log->builder, &site), allocator_is_operator_new(function.name)};
    return diag_allocated(log->diag, vector_push(&log->frames, frame));
}

static bool read_address(struct heaptrack_log *log, struct slice fields)
{
    struct code_address code = {.first = (uint32_t)log->frames.count};
    uint64_t address = 0;
    struct slice module = {0};
    if (!take_field(&fields, &address) || !take_string(log, &fields, &module))
        return false;
    do {
        if (++code.count > LIMIT_INLINED_FRAMES || !read_frame(log, &fields, address, module))
            return false;
    } while (fields.length);
    return diag_allocated(log->diag, vector_push(&log->addresses, code));
}

static bool read_trace(struct heaptrack_log *log, struct slice fields)
{
    size_t address = 0, parent = 0;
    if (!take_index(&fields, log->addresses.count, &address) || !take_index(&fields, log->traces.count, &parent))
        return false;
    struct heaptrack_trace trace = log->traces.items[parent];
    if (address == 0)
        trace.node = trace.caller_of_allocator =
            builder_node(log->builder, trace.node, builder_named_site(log->builder, "[unknown]"));
    const struct code_address code = log->addresses.items[address];
    for (uint32_t i = code.count; i-- > 0;) {
        const struct heaptrack_frame *frame = &log->frames.items[code.first + i];
        trace.node = builder_node(log->builder, trace.node, frame->site);
        if (!frame->is_allocator)
            trace.caller_of_allocator = trace.node;
    }
    return diag_allocated(log->diag, vector_push(&log->traces, trace));
}

static bool read_kind(struct heaptrack_log *log, struct slice fields)
{
    uint64_t size = 0;
    size_t trace = 0;
    if (!take_field(&fields, &size) || !take_index(&fields, log->traces.count, &trace))
        return false;
    const node_id node = log->traces.items[trace].caller_of_allocator;
    const struct block_kind kind = {.size = (double)size,
                                    .node = node == ROOT_NODE ? builder_stack(log->builder, NULL, 0) : node};
    return diag_allocated(log->diag, vector_push(&log->replay.kinds, kind));
}

static bool read_allocation(struct heaptrack_log *log, struct slice fields)
{
    size_t kind = 0;
    if (!take_index(&fields, log->replay.kinds.count, &kind) || fields.length)
        return false;
    replay_allocation(&log->replay, kind);
    return true;
}

static bool read_release(struct heaptrack_log *log, struct slice fields)
{
    size_t kind = 0;
    if (!take_index(&fields, log->replay.kinds.count, &kind) || fields.length)
        return false;
    if (log->replay.kinds.items[kind].live)
        replay_release(&log->replay, kind);
    else
        diag_warn(log->diag, stream_where(log->stream), "ignored the release of a block that is not allocated");
    return true;
}

static bool read_clock(struct heaptrack_log *log, struct slice fields)
{
    uint64_t milliseconds = 0;
    if (!take_field(&fields, &milliseconds))
        return false;
    if (milliseconds > log->milliseconds)
        log->milliseconds = milliseconds;
    return diag_allocated(
        log->diag, heaptrack_curve_add(&log->replay.heap, (double)log->milliseconds / 1000, log->replay.live_bytes));
}

static bool read_resident_size(struct heaptrack_log *log, struct slice fields)
{
    uint64_t pages = 0;
    if (!take_field(&fields, &pages))
        return false;
    if (pages > log->most_pages)
        log->most_pages = pages;
    return log->page_size == 0 ||
           diag_allocated(log->diag, heaptrack_curve_add(&log->replay.resident, (double)log->milliseconds / 1000,
                                                         (double)pages * (double)log->page_size));
}

static bool read_machine(struct heaptrack_log *log, struct slice fields)
{
    uint64_t pages = 0;
    if (!take_field(&fields, &log->page_size) || !take_field(&fields, &pages))
        return false;
    builder_metadata_format(log->builder, "machine's memory", "%.0f bytes", (double)pages * (double)log->page_size);
    return true;
}

static bool read_command(struct heaptrack_log *log, struct slice fields)
{
    text_truncate(&log->command, 0);
    text_append(&log->command, fields);
    return true;
}

static bool read_attachment(struct heaptrack_log *log, struct slice fields)
{
    if (fields.length)
        return false;
    builder_metadata(log->builder, SLICE("attached"), SLICE("to a running process"));
    builder_advise(log->builder, ADVICE_BLIND_SPOTS,
                   "heaptrack was attached to a running process, so what was allocated before that is missing.");
    return true;
}

static bool read_suppression(struct heaptrack_log *log, struct slice fields)
{
    builder_metadata(log->builder, SLICE("suppression (not applied)"), fields);
    return true;
}

static bool refuse_raw_file(struct heaptrack_log *log, struct slice fields)
{
    (void)fields;
    return !log->is_in_command &&
           diag_fail(log->diag, (struct where){log->stream->name, 0},
                     "this is a raw heaptrack file, which has no symbols yet: on the machine that recorded it, unpack "
                     "it and pipe it through heaptrack_interpret");
}

typedef bool (*record_reader)(struct heaptrack_log *log, struct slice fields);

static const record_reader record_readers[UINT8_MAX + 1] = {
    ['s'] = read_string,     ['i'] = read_address,    ['t'] = read_trace,      ['a'] = read_kind,
    ['+'] = read_allocation, ['-'] = read_release,    ['c'] = read_clock,      ['R'] = read_resident_size,
    ['I'] = read_machine,    ['X'] = read_command,    ['A'] = read_attachment, ['S'] = read_suppression,
    ['x'] = refuse_raw_file, ['m'] = refuse_raw_file,
};

/* Nearly all of a log is "+ KIND" and "- KIND", so those are taken straight from the buffer. The first line that is
 * anything else, or that needs a message, is left for read_line(). */
static void replay_plain_events(struct replay *replay, struct stream *stream)
{
    const char *at = stream->cursor, *const end = stream->end;
    uint64_t count = 0;
    for (;; count++) {
        uint32_t kind = 0;
        const unsigned digits = word_hex(at + 2, &kind);
        const char *next = at + digits + 3;
        if (next > end || at[1] != ' ' || digits == 0 || next[-1] != '\n' || kind >= replay->kinds.count)
            break;
        if (*at == '+')
            replay_allocation(replay, kind);
        else if (*at == '-' && replay->kinds.items[kind].live)
            replay_release(replay, kind);
        else
            break;
        at = next;
    }
    stream->cursor = at;
    stream->line += count;
}

static bool parse_version_line(struct slice line, uint64_t *release, uint64_t *version)
{
    line = slice_trim(line);
    *version = 0; /* the first releases state none */
    return slice_take(&line, "v ") && take_field(&line, release) && *release >= FIRST_RELEASE &&
           (line.length == 0 || take_field(&line, version)) && line.length == 0;
}

static bool is_version_line(struct slice line)
{
    uint64_t release = 0, version = 0;
    return parse_version_line(line, &release, &version);
}

/* False if nothing after the line can be trusted: a lost definition would shift the numbers of all later ones. */
static bool read_line(struct heaptrack_log *log, struct slice line)
{
    const bool is_record = line.length == 1 || is_blank(line.data[1]);
    const record_reader reader = is_record ? record_readers[(uint8_t)*line.data] : NULL;
    if (reader && reader(log, slice_from(line, 2))) {
        log->is_in_command = reader == read_command;
    } else if (log->is_in_command) {
        text_append_byte(&log->command, ' ');
        text_append(&log->command, line);
    } else if (reader || is_version_line(line)) {
        diag_warn_partial(log->diag, stream_where(log->stream),
                          "the log is damaged at '%.*s', and is read only up to there: " WHAT_IS_LOST,
                          SLICE_SHOWN(slice_head(line, 40)));
        return false;
    } else {
        diag_warn(log->diag, stream_where(log->stream), "ignored a line of an unknown kind");
    }
    return true;
}

static void read_records(struct heaptrack_log *log)
{
    struct stream *stream = log->stream;
    for (struct slice line; diag_ok(log->diag) && stream_line(stream, &line);) {
        line = slice_trim(line);
        log->is_finished |= slice_starts(line, "# ips:");
        if (line.length == 0 || *line.data == '#' || stream->line_is_unfinished)
            continue;
        if (!read_line(log, line))
            return;
        replay_plain_events(&log->replay, stream);
    }
    if (!log->is_finished)
        diag_warn_partial(log->diag, (struct where){stream->name, 0}, "the log is cut off: " WHAT_IS_LOST);
}

static bool read_version(struct heaptrack_log *log)
{
    uint64_t release = 0;
    struct slice line = {0};
    do {
        if (!stream_line(log->stream, &line))
            return diag_fail(log->diag, (struct where){log->stream->name, 0},
                             "this is not a heaptrack file: it has no line 'v RELEASE VERSION'");
    } while (!parse_version_line(line, &release, &log->version));
    if (log->version < OLDEST_VERSION || log->version > NEWEST_VERSION)
        return diag_fail(log->diag, stream_where(log->stream),
                         "heaptrack's file version %" PRIu64 " cannot be read, only versions 2 and 3", log->version);
    builder_metadata_format(log->builder, "heaptrack version", "%" PRIu64 ".%" PRIu64 ".%" PRIu64, release >> 16,
                            release >> 8 & 0xff, release & 0xff);
    return true;
}

static void report(const struct heaptrack_log *log)
{
    bool has_allocations = false;
    for (size_t i = 0; i < log->replay.kinds.count; i++)
        has_allocations |= log->replay.kinds.items[i].allocations > 0;
    if (!has_allocations) {
        diag_fail(log->diag, stream_where(log->stream), "%s",
                  log->diag->partial ? "the log is cut off or damaged before its first allocation"
                                     : "heaptrack saw no allocation; it cannot see into a statically linked program");
        return;
    }
    heaptrack_replay_report(&log->replay, log->is_finished, log->builder);
    if (diag_allocated(log->diag, !log->command.failed) && log->command.length)
        builder_metadata(log->builder, SLICE("command"), text_slice(&log->command));
    if (log->replay.heap.points.count)
        builder_metadata_format(log->builder, "run time", "%" PRIu64 ".%03" PRIu64 " seconds", log->milliseconds / 1000,
                                log->milliseconds % 1000);
    if (log->replay.resident.points.count)
        builder_metadata_format(log->builder, "peak resident size", "%.0f bytes",
                                (double)log->most_pages * (double)log->page_size);
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    struct heaptrack_log log = {.builder = reading->builder, .diag = reading->diag, .stream = stream};
    if (diag_allocated(log.diag, vector_extend(&log.strings, 1, 0) && vector_extend(&log.addresses, 1, 0) &&
                                     vector_push(&log.traces, (struct heaptrack_trace){ROOT_NODE, ROOT_NODE})) &&
        read_version(&log)) {
        read_records(&log);
        report(&log);
    }
    vector_free(&log.strings);
    arena_free(&log.string_texts);
    vector_free(&log.frames);
    vector_free(&log.addresses);
    vector_free(&log.traces);
    heaptrack_replay_free(&log.replay);
    text_free(&log.command);
    return diag_ok(log.diag);
}

static enum certainty probe(const struct source_head *head)
{
    struct slice text = head->text, line;
    uint64_t release = 0, version = 0;
    if (!take_opening_line(&text, FEW_STRAY_LINES, is_version_line, &line))
        return NOT_MINE;
    parse_version_line(line, &release, &version);
    /* "v 12345" is also a folded stack. */
    return version > 0 || slice_starts(text, "x ") || slice_starts(text, "X ") ? SIGNATURE : NOT_MINE;
}

const struct reader reader_heaptrack = {
    .name = "heaptrack",
    .summary = "every allocation and release, from heaptrack",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = "Only memory from malloc and new is seen, not stacks, static data or mapped files.",
            [ADVICE_THREADS] = "heaptrack does not record threads.",
            [ADVICE_SOURCE] = "Lines come from the debugging information that the program had when it ran.\n"
                              "cc -g ... && heaptrack ./PROGRAM",
        },
};
