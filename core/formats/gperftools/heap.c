/* Reads the rows of a heap profile, and scales sampled ones up to what they stand for. tcmalloc's row is
 * "BLOCKS: BYTES [BLOCKS: BYTES] @ ADDRESS..."; jemalloc has "@ ADDRESS..." and then such figures for each thread. */
#include "core/formats/gperftools/heap.h"

#include "core/base/number.h"
#include "core/formats/gperftools/amounts.h"
#include "core/formats/shared/address_list.h"
#include "core/formats/shared/stack_depth.h"

struct heap_parser {
    struct gperftools_recording *recording;
    struct stream *stream;
    bool may_repeat_live_pair;
    frame_vector addresses;
    double unseen[AMOUNT_COUNT]; /* what tcmalloc's first line states, less the rows so far */

    /* jemalloc's stack in hand */
    bool is_past_totals, has_whole;
    struct stack_cost whole; /* its stack is NO_ID if there is none */
    stack_costs shares;
};

bool gperftools_is_heap_header(struct slice line)
{
    if (!slice_take(&line, "heap profile:") && !slice_take(&line, "heap_v2/"))
        return false;
    line = slice_trim_start(line);
    slice_take(&line, "-");
    return line.length && is_digit(*line.data);
}

static bool take_mark(struct slice *line, const char *mark)
{
    *line = slice_trim_start(*line);
    return slice_take(line, mark);
}

static bool take_amounts(struct slice *line, double amounts[AMOUNT_COUNT])
{
    static const char *const marks_after[AMOUNT_COUNT] = {":", "[", ":", "]"};
    for (size_t i = 0; i < AMOUNT_COUNT; i++) {
        int64_t value = 0;
        *line = slice_trim_start(*line);
        if (!number_take_i64(line, &value) || !take_mark(line, marks_after[i]))
            return false;
        amounts[i] = (double)value;
    }
    return true;
}

static void scale_amounts(const struct heap_parser *parser, double amounts[AMOUNT_COUNT])
{
    const bool repeats = amounts[ALL_BLOCKS] == amounts[LIVE_BLOCKS] && amounts[ALL_BYTES] == amounts[LIVE_BYTES];
    if ((amounts[ALL_BLOCKS] != 0 || amounts[ALL_BYTES] != 0) && !(repeats && parser->may_repeat_live_pair))
        parser->recording->has_allocations = true;
    gperftools_unsample(amounts, (double)parser->recording->period);
}

/* NO_ID if the line is not "@ ADDRESS...", or on failure. */
static uint32_t parse_stack(struct heap_parser *parser, struct slice line)
{
    struct gperftools_recording *recording = parser->recording;
    parser->addresses.count = 0;
    if (!take_mark(&line, "@") || !diag_allocated(recording->diag, address_list_take(&line, &parser->addresses)) ||
        line.length)
        return NO_ID;
    if (!stack_depth_check(parser->addresses.count, recording->diag, stream_where(parser->stream)))
        return NO_ID;
    const uint32_t stack = stack_tree_add(&recording->stacks, parser->addresses.items, parser->addresses.count);
    diag_allocated(recording->diag, stack != NO_ID);
    return stack;
}

static bool parse_tcmalloc_row(struct heap_parser *parser, struct slice line)
{
    struct stack_cost cost = {.thread = NO_ID};
    if (!take_amounts(&line, cost.amounts) || (cost.stack = parse_stack(parser, line)) == NO_ID)
        return false;
    for (size_t i = 0; i < AMOUNT_COUNT; i++)
        parser->unseen[i] -= cost.amounts[i];
    scale_amounts(parser, cost.amounts);
    return gperftools_add_cost(parser->recording, &cost);
}

/* Scaling is not linear, so the threads' figures are stretched until they add up to the stack's. */
static void finish_jemalloc_stack(struct heap_parser *parser)
{
    struct stack_cost unclaimed = parser->whole;
    bool has_unclaimed = parser->shares.count == 0;
    for (size_t amount = 0; parser->has_whole && amount < AMOUNT_COUNT; amount++) {
        double sum = 0;
        for (size_t i = 0; i < parser->shares.count; i++)
            sum += parser->shares.items[i].amounts[amount];
        for (size_t i = 0; i < parser->shares.count; i++)
            parser->shares.items[i].amounts[amount] *= sum > 0 ? parser->whole.amounts[amount] / sum : 0;
        if (sum > 0)
            unclaimed.amounts[amount] = 0;
        has_unclaimed |= unclaimed.amounts[amount] != 0;
    }
    for (size_t i = 0; parser->has_whole && i < parser->shares.count; i++)
        gperftools_add_cost(parser->recording, &parser->shares.items[i]);
    if (parser->has_whole && has_unclaimed) {
        unclaimed.thread = builder_thread(parser->recording->builder, SLICE("0"), (struct slice){0});
        gperftools_add_cost(parser->recording, &unclaimed);
    }
    parser->has_whole = false;
    parser->shares.count = 0;
}

/* "t*: FIGURES" or "tN: FIGURES [NAME]" */
static bool parse_jemalloc_figures(struct heap_parser *parser, struct slice line)
{
    struct stack_cost cost = {.stack = parser->whole.stack, .thread = NO_ID};
    struct slice id, rest;
    uint64_t number = 0;
    if (!slice_take(&line, "t") || !slice_split(line, ":", &id, &rest) || !take_amounts(&rest, cost.amounts) ||
        !(slice_is(id, "*") || number_parse_u64(id, &number)))
        return false;
    if (!slice_is(id, "*"))
        cost.thread = builder_thread(parser->recording->builder, id, slice_trim(rest));
    if (cost.stack == NO_ID)
        return !parser->is_past_totals;
    scale_amounts(parser, cost.amounts);
    if (!slice_is(id, "*"))
        return diag_allocated(parser->recording->diag, vector_push(&parser->shares, cost));
    parser->whole = cost;
    parser->has_whole = true;
    return true;
}

static bool parse_jemalloc_line(struct heap_parser *parser, struct slice line)
{
    if (*line.data != '@')
        return parse_jemalloc_figures(parser, line);
    finish_jemalloc_stack(parser);
    parser->is_past_totals = true;
    parser->whole.stack = parse_stack(parser, line);
    return parser->whole.stack != NO_ID;
}

static bool parse_header(struct heap_parser *parser, struct slice header)
{
    struct gperftools_recording *recording = parser->recording;
    struct slice figures = {0}, word = header;
    recording->writer = slice_starts(header, "heap_v2/") ? WRITER_JEMALLOC : WRITER_TCMALLOC;
    if (parser->stream->line_is_unfinished ||
        (recording->writer == WRITER_TCMALLOC && !slice_split(header, "@", &figures, &word)))
        return diag_fail(recording->diag, stream_where(parser->stream), "the first line of the profile is cut off");
    if (slice_take(&figures, "heap profile:"))
        take_amounts(&figures, parser->unseen);
    word = slice_trim(word);
    const struct slice kind = slice_take_field(&word, '/');
    const bool is_v2 = slice_is(kind, "heap_v2") || slice_is(kind, "heapz_v2");
    const bool is_growth = slice_is(kind, "growth") || slice_is(kind, "growthz");
    const bool is_sampled = is_v2 || (slice_is(kind, "heap") && word.length);
    uint64_t period = 0;
    if (is_sampled ? !number_parse_u64(word, &period) : !is_growth && !slice_is(kind, "heapprofile"))
        return diag_fail(recording->diag, stream_where(parser->stream),
                         "a heap profile of the kind '%.*s' cannot be read, since it is unknown how it was sampled",
                         SLICE_SHOWN(kind));
    recording->period = is_v2 ? period : gperftools_period_of_go(period);
    parser->may_repeat_live_pair = recording->writer == WRITER_TCMALLOC && (is_v2 || is_growth);
    if (is_growth)
        recording->writer = WRITER_TCMALLOC_GROWTH;
    return true;
}

/* If some threads of jemalloc's stack in hand are lost, the others would be stretched too far. */
static void drop_stack_without_all_threads(struct heap_parser *parser)
{
    double bytes = 0;
    for (size_t i = 0; i < parser->shares.count; i++)
        bytes += parser->shares.items[i].amounts[LIVE_BYTES];
    parser->has_whole &= bytes >= parser->whole.amounts[LIVE_BYTES];
}

/* For a file that ends before any maps. jemalloc's totals prove nothing, since they are not the sum of its rows. */
static bool lacks_rows(const struct heap_parser *parser)
{
    bool is_short = parser->recording->writer == WRITER_JEMALLOC;
    for (size_t i = 0; i < AMOUNT_COUNT; i++)
        is_short |= parser->unseen[i] > 0;
    return is_short;
}

/* True if maps follow. */
static bool parse_rows(struct heap_parser *parser)
{
    struct stream *stream = parser->stream;
    const bool is_jemalloc = parser->recording->writer == WRITER_JEMALLOC;
    bool ends_in_row = false;
    for (struct slice line; diag_ok(stream->diag) && stream_line(stream, &line);) {
        line = slice_trim(line);
        if (line.length == 0 || slice_starts(line, "#"))
            continue;
        if (slice_is(line, "MAPPED_LIBRARIES:") || slice_starts(line, "--- Memory map"))
            return true;
        if (stream->line_is_unfinished) {
            ends_in_row = true;
        } else if (gperftools_is_heap_header(line)) {
            diag_warn_partial(stream->diag, stream_where(stream),
                              "another profile starts here, and is left out: keep each in a file of its own");
            return false;
        } else if (!(is_jemalloc ? parse_jemalloc_line(parser, line) : parse_tcmalloc_row(parser, line))) {
            diag_warn_partial(stream->diag, stream_where(stream), "skipped a line that is not part of a heap profile");
        }
    }
    drop_stack_without_all_threads(parser);
    if (ends_in_row || lacks_rows(parser))
        diag_warn_partial(stream->diag, stream_where(stream),
                          "the profile is cut off before its end, so its last stacks may be lost");
    return false;
}

bool gperftools_read_heap_profile(struct gperftools_recording *recording, struct stream *stream, struct slice header)
{
    struct heap_parser parser = {.recording = recording, .stream = stream, .whole = {.stack = NO_ID}};
    if (!parse_header(&parser, header))
        return false;
    const bool has_maps = parse_rows(&parser);
    finish_jemalloc_stack(&parser);
    vector_free(&parser.addresses);
    vector_free(&parser.shares);
    return has_maps ? gperftools_read_maps(recording, stream) : diag_ok(recording->diag);
}
