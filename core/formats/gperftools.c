/* The profiles that came before pprof's: heap dumps of tcmalloc and jemalloc, gperftools' CPU profile, and
 * Go's text. */
#include <inttypes.h>

#include "core/base/sort.h"
#include "core/formats/gperftools/amounts.h"
#include "core/formats/gperftools/cpu.h"
#include "core/formats/gperftools/go_text.h"
#include "core/formats/gperftools/heap.h"
#include "core/formats/gperftools/stacks.h"
#include "core/formats/shared/dump_names.h"
#include "core/formats/shared/pasted_text.h"

#define SYMBOLS_HEADING "--- symbol"
#define WARNING_MARK "%warn" /* of the many lines that tcmalloc may put first */

static const struct {
    const char *heading, *what;
} foreign_profiles[] = {
    {"--- contention", "a contention profile"},
    {"--- threadz", "a list of threads (threadz)"},
    {"--- heapz 1 ---", "a Java heap profile"},
};

/* NULL if the line opens none of them. */
static const char *foreign_profile(struct slice line)
{
    for (size_t i = 0; i < COUNT_OF(foreign_profiles); i++)
        if (slice_starts(line, foreign_profiles[i].heading))
            return foreign_profiles[i].what;
    return NULL;
}

static bool is_first_line_or_warning(struct slice line)
{
    return gperftools_is_heap_header(line) || slice_is(line, SYMBOLS_HEADING) || foreign_profile(line) ||
           slice_starts(line, WARNING_MARK);
}

static enum certainty probe(const struct source_head *head)
{
    if (gperftools_is_cpu_profile(head->bytes) || slice_starts(head->bytes, SYMBOLS_HEADING "\n") ||
        go_text_fits(head->text))
        return SIGNATURE;
    struct slice text = head->text, line;
    while (take_opening_line(&text, FEW_STRAY_LINES, is_first_line_or_warning, &line))
        if (!slice_starts(line, WARNING_MARK))
            return SIGNATURE;
    return NOT_MINE;
}

/* Takes apart tcmalloc's "PREFIX.NNNN.heap" and jemalloc's "PREFIX.PID.SEQUENCE.TRIGGER.heap". */
static bool parse_dump_name(const char *name, struct slice *process, uint64_t *sequence)
{
    *process = name_without_compression(slice_of(name));
    if (!slice_take_end(process, ".heap"))
        return false;
    const size_t dot = slice_find_last_byte(*process, '.');
    struct slice trigger = slice_from(*process, dot);
    uint64_t count = 0;
    if (slice_is(trigger, ".f") ||
        ((slice_take(&trigger, ".i") || slice_take(&trigger, ".m") || slice_take(&trigger, ".u")) &&
         number_parse_u64(trigger, &count)))
        process->length = dot;
    return name_take_number(process, 1, sequence);
}

static enum membership membership(const struct source_head *head, struct text *key)
{
    struct slice process = {0};
    uint64_t sequence = 0;
    if (gperftools_is_cpu_profile(head->bytes) || slice_has(head->bytes, "\n--- profile\n") ||
        go_text_fits(head->text) || !parse_dump_name(head->source->name, &process, &sequence))
        return RUN_OF_ITS_OWN;
    text_append(key, process);
    return PART_OF_SERIES;
}

/* Reading */

static bool read_contents(struct gperftools_recording *recording, struct stream *stream)
{
    struct slice line = {0};
    while (!gperftools_is_cpu_profile(stream_peek(stream, CPU_HEADER_BYTES))) {
        if (!stream_line(stream, &line))
            return diag_fail(recording->diag, (struct where){stream->name, 0},
                             "found no profile of gperftools or jemalloc, or one that is cut off at its start");
        line = slice_trim(line);
        if (gperftools_is_heap_header(line))
            return gperftools_read_heap_profile(recording, stream, line);
        if (foreign_profile(line))
            return diag_fail(recording->diag, stream_where(stream), "this is %s, which cannot be read",
                             foreign_profile(line));
        if (slice_is(line, SYMBOLS_HEADING) && !gperftools_read_symbols(recording, stream))
            return false;
    }
    return gperftools_read_cpu_profile(recording, stream);
}

static bool read_file(struct gperftools_recording *recording, struct source *file)
{
    id_map_clear(&recording->cost_of_key);
    if (!diag_allocated(recording->diag, vector_push(&recording->dumps, (stack_costs){0})))
        return false;
    struct stream *stream = source_open(file, STREAM_BINARY, recording->diag);
    if (!stream)
        return false;
    /* Binary samples may follow the symbols. */
    const struct slice head = slice_head(stream_peek(stream, SOURCE_HEAD_SIZE), SOURCE_HEAD_SIZE);
    if (!gperftools_is_cpu_profile(head) &&
        !(slice_starts(head, SYMBOLS_HEADING) && slice_has(head, "\n--- profile\n")))
        stream = stream_as_text(stream);
    const bool ok = stream && read_contents(recording, stream);
    stream_close(stream);
    return ok && diag_ok(recording->diag);
}

/* In a series, a dump that cannot be read costs only itself. */
static bool read_dump(struct gperftools_recording *recording, struct source *file, bool may_skip)
{
    struct diag *diag = recording->diag;
    const enum gperftools_writer writer = recording->writer;
    const bool is_later_dump = recording->dumps.count > 0;
    if (read_file(recording, file) && is_later_dump && recording->writer != writer)
        diag_fail(diag, (struct where){file->name, 0}, "it is of another kind than the dumps before it");
    if (diag->failure != FAILURE_INPUT || !may_skip)
        return diag_ok(diag);
    diag_warn_partial(diag, (struct where){file->name, 0}, "skipped: %s", diag->error);
    diag_clear_error(diag);
    vector_free(&vector_last(&recording->dumps));
    recording->dumps.count--;
    recording->writer = writer;
    return true;
}

/* Sets `is_series` if the files have the names of numbered dumps. */
static bool read_files(struct gperftools_recording *recording, const struct reading *reading, bool *is_series)
{
    VECTOR(uint64_t) sequences = {0};
    id_vector order = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < reading->file_count; i++) {
        struct slice process = {0};
        uint64_t sequence = i;
        *is_series |= parse_dump_name(reading->files[i]->base, &process, &sequence);
        ok = vector_push(&sequences, sequence) && vector_push(&order, i);
    }
    ok = diag_allocated(reading->diag, ok && sort_ids_by_key(order.items, order.count, sequences.items));
    for (size_t i = 0; ok && i < order.count; i++)
        ok = read_dump(recording, reading->files[order.items[i]], recording->dumps.count > 0 || i + 1 < order.count);
    vector_free(&sequences);
    vector_free(&order);
    stack_tree_finish(&recording->stacks);
    return ok;
}

static bool check_for_stacks(const struct gperftools_recording *recording, const char *name)
{
    for (size_t i = 0; i < recording->dumps.count; i++)
        if (recording->dumps.items[i].count)
            return true;
    const struct where where = {name, 0};
    if (recording->diag->partial)
        return diag_fail(recording->diag, where, "the profile is cut off or damaged before its first whole stack");
    if (recording->writer == WRITER_CPU_PROFILER)
        return diag_fail(recording->diag, where, "the profile has no samples: the run was too short, or only waited");
    return diag_fail(recording->diag, where,
                     "the profile has no stacks: the run was too short, or sampling was off (%s)",
                     recording->writer == WRITER_JEMALLOC
                         ? "MALLOC_CONF=prof:true,prof_active:true turns it on, and lg_prof_sample sets its rate"
                         : "TCMALLOC_SAMPLE_PARAMETER=524288 turns it on");
}

/* Figures */

static void add_cpu_figures(const struct gperftools_recording *recording, const id_vector *node_of_stack)
{
    struct builder *builder = recording->builder;
    const struct metric_spec time = {.name = SLICE("time"),
                                     .description = "CPU time: the samples times their period.",
                                     .unit = UNIT_SECONDS,
                                     .detail = DETAIL_STACKS,
                                     .divisor = 1e6};
    /* google-pprof --raw writes any profile, even of the heap, as samples with a period of 1. */
    const bool has_unit = recording->period > (recording->has_symbols ? 1 : 0);
    const struct metric_spec samples = {
        .name = SLICE("samples"),
        .description = has_unit ? NULL : "CPU samples or heap bytes: google-pprof --raw does not say which.",
        .detail = DETAIL_STACKS};
    const column_id time_column = has_unit ? builder_metric(builder, &time) : NO_ID;
    const column_id samples_column = builder_metric(builder, &samples);
    const stack_costs *costs = &recording->dumps.items[0];
    for (size_t i = 0; i < costs->count; i++) {
        const node_id node = node_of_stack->items[costs->items[i].stack];
        const double count = costs->items[i].amounts[CPU_SAMPLES];
        builder_add(builder, WHOLE_RUN, samples_column, FACT_STACK, node, count);
        if (has_unit)
            builder_add(builder, WHOLE_RUN, time_column, FACT_STACK, node, count * (double)recording->period);
    }
    if (has_unit)
        builder_metadata_format(builder, "sampling period", "%" PRIu64 " microseconds", recording->period);
    builder_advise(builder, ADVICE_BLIND_SPOTS, "Only time on a CPU is sampled, so waiting does not show.");
    builder_advise(builder, ADVICE_THREADS, "The CPU profiler of gperftools adds all threads together.");
    builder_advise(builder, ADVICE_TIMELINE, "The CPU profiler of gperftools does not record when a sample was taken.");
}

static column_id declare_heap_metric(const struct gperftools_recording *recording, const struct heap_metric *metric)
{
    struct text description = {0};
    if (recording->writer == WRITER_TCMALLOC_GROWTH)
        text_append_string(&description, "What the heap grew by, under the calls that made it grow.");
    else
        text_format(&description, "%s%s.", metric->spec.description,
                    recording->period > 1 ? ", estimated from samples" : "");
    diag_allocated(recording->diag, !description.failed);
    struct metric_spec spec = metric->spec;
    spec.description = text_string(&description);
    const column_id column = builder_metric(recording->builder, &spec);
    text_free(&description);
    return column;
}

static snapshot_id add_snapshot(struct builder *builder, const stack_costs *costs, size_t number)
{
    struct snapshot snapshot = {.number = number, .has_stacks = true};
    for (size_t i = 0; i < costs->count; i++)
        snapshot.weight += costs->items[i].amounts[LIVE_BYTES];
    return builder_snapshot(builder, &snapshot);
}

static void add_heap_figures(struct gperftools_recording *recording, const id_vector *node_of_stack, bool is_series)
{
    struct builder *builder = recording->builder;
    const size_t metric_count = recording->has_allocations ? AMOUNT_COUNT : LIVE_METRIC_COUNT;
    column_id columns[AMOUNT_COUNT];
    for (size_t i = 0; i < metric_count; i++)
        columns[i] = declare_heap_metric(recording, &gperftools_heap_metrics[i]);
    for (size_t dump = 0; dump < recording->dumps.count && diag_step(recording->diag, 0); dump++) {
        stack_costs *costs = &recording->dumps.items[dump];
        const snapshot_id snapshot = is_series ? add_snapshot(builder, costs, dump) : NO_ID;
        for (size_t metric = 0; metric < metric_count; metric++) {
            if (costs->count == 0)
                builder_state_total(builder, IN_SNAPSHOT(snapshot), columns[metric], 0, 0);
            for (size_t i = 0; i < costs->count; i++) {
                const struct stack_cost *cost = &costs->items[i];
                builder_add(builder, (struct scope){cost->thread, snapshot}, columns[metric], FACT_STACK,
                            node_of_stack->items[cost->stack], cost->amounts[gperftools_heap_metrics[metric].amount]);
            }
        }
        builder_pack(builder);
        vector_free(costs);
    }
    if (recording->period > 1) {
        builder_metadata_format(builder, "sampling period", "%" PRIu64 " bytes", recording->period);
        builder_advise(builder, ADVICE_BLIND_SPOTS,
                       "The heap was sampled: figures are estimates, and stacks that hold little may be missing.");
    }
}

static bool read_addresses(struct reading *reading)
{
    struct gperftools_recording recording = {.builder = reading->builder, .diag = reading->diag};
    id_vector node_of_stack = {0};
    bool is_series = false;
    if (read_files(&recording, reading, &is_series) && check_for_stacks(&recording, reading->files[0]->name) &&
        gperftools_name_stacks(&recording, reading, &node_of_stack)) {
        if (recording.writer == WRITER_CPU_PROFILER)
            add_cpu_figures(&recording, &node_of_stack);
        else
            add_heap_figures(&recording, &node_of_stack, is_series);
    }
    vector_free(&node_of_stack);
    gperftools_free_recording(&recording);
    return diag_ok(reading->diag);
}

static bool read_run(struct reading *reading)
{
    struct source_head head;
    const bool is_go = source_read_head(reading->files[0], &head, reading->diag) && go_text_fits(head.text);
    source_head_free(&head);
    if (!is_go)
        return diag_ok(reading->diag) && read_addresses(reading);
    struct stream *stream = source_open(reading->files[0], STREAM_TEXT, reading->diag);
    const bool is_read = stream && go_text_read(reading->builder, stream);
    stream_close(stream);
    return is_read;
}

const struct reader reader_gperftools = {
    .name = "gperftools",
    .summary = "heap profiles from tcmalloc and jemalloc, gperftools' CPU profiles, Go's debug text",
    .probe = probe,
    .read_run = read_run,
    .membership = membership,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = "Only memory from malloc and new is seen, not stacks, static data or mapped files.",
            [ADVICE_THREADS] = "tcmalloc adds all threads together; jemalloc keeps them apart.\n"
                               "MALLOC_CONF=prof:true,prof_final:true ./PROGRAM",
            [ADVICE_TIMELINE] = "One dump is one moment. Record several, and open their folder.\n"
                                "HEAPPROFILE=dumps/heap HEAP_PROFILE_TIME_INTERVAL=10 ./PROGRAM",
            [ADVICE_SOURCE] = "Lines come from the debugging information of the program that ran.\n"
                              "ncprof --binary=PROGRAM FILE",
        },
};
