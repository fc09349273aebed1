/* Python's cProfile and profile: the binary file of -o, and the text that pstats prints. */
#include "core/formats/pstats/forms.h"
#include "core/formats/pstats/marshal.h"
#include "core/formats/shared/pasted_text.h"

function_id pstats_function(struct builder *builder, struct slice file, uint32_t line, struct slice name)
{
    /* The profile module names the frame around the whole run after the command, or after its code object. */
    if (slice_is(file, "profile") && line == 0 && !slice_is(name, "profiler"))
        return builder_function(builder, &(struct function_spec){.name = SLICE("[profiled code]")});
    const struct function_spec spec = {.name = name, .file = file, .line = line, .identity = SAME_FILE | SAME_LINE};
    return builder_function(builder, &spec);
}

column_id pstats_time_metric(struct builder *builder, enum detail detail, double divisor)
{
    const struct metric_spec spec = {
        .name = SLICE("time"),
        .description = "Wall time under cProfile, CPU time under the profile module.",
        .unit = UNIT_SECONDS,
        .detail = detail,
        .divisor = divisor,
    };
    return builder_metric(builder, &spec);
}

static bool is_empty_table(struct slice bytes)
{
    return slice_is(bytes, "{0") || slice_is(bytes, "\xfb\x30");
}

static enum certainty probe(const struct source_head *head)
{
    if (marshal_starts_table(head->bytes) || is_empty_table(head->bytes))
        return SIGNATURE;
    return some_pasted_line(head->text, pstats_is_heading) ? TABLE_IN_TEXT : NOT_MINE;
}

static bool read_run(struct reading *reading)
{
    struct stream *stream = source_open(reading->files[0], STREAM_BINARY, reading->diag);
    if (!stream)
        return false;
    const struct slice start = stream_peek(stream, 3);
    const bool is_binary = marshal_starts_table(start) || is_empty_table(start);
    if (!is_binary)
        stream = stream_as_text(stream);
    const bool ok = stream && (is_binary ? pstats_read_binary : pstats_read_text)(reading, stream);
    stream_close(stream);
    return ok;
}

const struct reader reader_pstats = {
    .name = "pstats",
    .summary = "Python's cProfile and profile, as a binary file or a printed table",
    .probe = probe,
    .read_run = read_run,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = "cProfile slows every call, so small functions look dearer than they are. It sees "
                                   "nothing inside C extensions or other processes. Each resumption of a generator "
                                   "counts as a call.",
            [ADVICE_STACKS] =
                "This table has no callers. The binary file has them:\npython3 -m cProfile -o FILE SCRIPT",
            [ADVICE_THREADS] = "cProfile does not tell threads apart. py-spy does:\n"
                               "py-spy record --format speedscope -o FILE -- python3 SCRIPT",
            [ADVICE_SOURCE] = "cProfile times whole functions. py-spy samples lines:\n"
                              "py-spy record --format speedscope -o FILE -- python3 SCRIPT",
        },
};
