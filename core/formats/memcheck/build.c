/* From memcheck's records and summaries to metrics. Each process is a thread. */
#include "core/base/compare.h"
#include "core/formats/memcheck/report.h"

enum measure {
    BYTES_WITH_INDIRECT, /* a lost structure is charged to the place that allocated its head */
    DIRECT_BYTES,
    BLOCKS,
};

enum {
    DEFINITE = 1 << LEAK_DEFINITE,
    INDIRECT = 1 << LEAK_INDIRECT,
    POSSIBLE = 1 << LEAK_POSSIBLE,
    REACHABLE = 1 << LEAK_REACHABLE,
};

static const struct leak_metric {
    const char *name;
    enum measure measure;
    unsigned record_kinds, summary_kinds;
    const char *description;
} leak_metrics[] = {
    {"leaked", BYTES_WITH_INDIRECT, DEFINITE | POSSIBLE, DEFINITE | INDIRECT | POSSIBLE,
     "Bytes definitely or possibly lost, with all that only they point to."},
    {"definite", DIRECT_BYTES, DEFINITE, DEFINITE, "Bytes that no pointer reaches."},
    {"indirect", DIRECT_BYTES, INDIRECT, INDIRECT,
     "Bytes that only lost blocks point to; listed only with --show-leak-kinds=all."},
    {"possible", DIRECT_BYTES, POSSIBLE, POSSIBLE, "Bytes that are reached only by pointers into their middle."},
    {"reachable", DIRECT_BYTES, REACHABLE, REACHABLE,
     "Bytes not freed but still pointed to; listed only with --show-leak-kinds=all."},
    {"blocks", BLOCKS, DEFINITE | POSSIBLE, DEFINITE | POSSIBLE, "Blocks definitely or possibly lost."},
};

static const char *const fact_keys[PROCESS_FACTS] = {
    [PROCESS_PID] = "pid",
    [PROCESS_COMMAND] = "command",
    [PROCESS_IN_USE] = "in use at exit",
    [PROCESS_HEAP_USAGE] = "total heap usage",
    [PROCESS_SUPPRESSED] = "suppressed",
    [PROCESS_ERRORS] = "error summary",
};

struct build {
    struct memcheck_report *report;
    struct builder *builder;
    column_id leak_columns[COUNT_OF(leak_metrics)], error_column;
    size_t process_count; /* of those that have anything to show */
    bool has_checks, has_leaks, has_errors;
    bool lacks_records; /* a summary counts leaks, and no record says where they are */
};

static node_id stack_of(struct build *build, const struct checked_process *process, struct frame_range range)
{
    const uint32_t *frames = range.depth ? process->frames.items + range.first : NULL;
    return valgrind_frames_program_stack(&build->report->frames, frames, range.depth);
}

static uint64_t measure_record(const struct loss_record *record, enum measure measure)
{
    if (measure == BLOCKS)
        return record->size.blocks;
    return measure == DIRECT_BYTES ? record->direct_bytes : record->size.bytes;
}

static double summary_total(const struct checked_process *process, const struct leak_metric *metric)
{
    double total = 0;
    for (size_t kind = 0; kind < LEAK_KINDS; kind++)
        if (metric->summary_kinds >> kind & 1)
            total += (double)(metric->measure == BLOCKS ? process->summary[kind].blocks : process->summary[kind].bytes);
    return total;
}

static void add_leaks(struct build *build, const struct checked_process *process, struct scope scope)
{
    double sums[COUNT_OF(leak_metrics)] = {0};
    for (size_t i = 0; i < process->records.count && diag_step(build->report->frames.diag, 0); i++) {
        const struct loss_record *record = &process->records.items[i];
        const node_id stack = stack_of(build, process, record->stack);
        for (size_t metric = 0; metric < COUNT_OF(leak_metrics); metric++) {
            if (!(leak_metrics[metric].record_kinds >> record->kind & 1))
                continue;
            const double value = (double)measure_record(record, leak_metrics[metric].measure);
            builder_add(build->builder, scope, build->leak_columns[metric], FACT_STACK, stack, value);
            sums[metric] += value;
        }
    }
    /* Records can pass the summary: the indirect bytes of a head include blocks that are suppressed. */
    for (size_t metric = 0; metric < COUNT_OF(leak_metrics); metric++) {
        if (build->leak_columns[metric] == NO_ID)
            continue;
        const double stated = summary_total(process, &leak_metrics[metric]);
        builder_state_total(build->builder, scope, build->leak_columns[metric], MAX(stated, sums[metric]), 0);
    }
    const bool summary_has_leaks = summary_total(process, &leak_metrics[0]) > 0;
    build->has_leaks |= summary_has_leaks || sums[0] > 0;
    build->lacks_records |= summary_has_leaks && process->records.count == 0;
}

/* A log prints an error once, however often it happens. Where there is only one, all repeats are its own. */
static void add_errors(struct build *build, const struct checked_process *process, struct scope scope)
{
    const double repeats = process->errors.count ? (double)process->repeated_errors : 0;
    double total = repeats;
    for (size_t i = 0; i < process->errors.count && diag_step(build->report->frames.diag, 0); i++) {
        const struct memory_error *error = &process->errors.items[i];
        const struct slice heading = profile_slice(builder_so_far(build->builder), error->heading);
        const node_id stack =
            builder_label(build->builder, stack_of(build, process, error->stack), SLICE("error"), heading);
        builder_add(build->builder, scope, build->error_column, FACT_STACK, stack,
                    (double)error->count + (process->errors.count == 1 ? repeats : 0));
        total += (double)error->count;
    }
    builder_state_total(build->builder, scope, build->error_column, total, 0);
}

static void add_facts(const struct build *build, const struct checked_process *process, thread_id thread)
{
    struct pair pairs[PROCESS_FACTS];
    size_t count = 0;
    for (size_t fact = 0; fact < PROCESS_FACTS; fact++) {
        if (process->facts[fact] == EMPTY_STRING)
            continue;
        const struct slice key = slice_of(fact_keys[fact]);
        pairs[count++] = (struct pair){builder_string(build->builder, key), process->facts[fact]};
        if (build->process_count == 1 || fact == PROCESS_COMMAND)
            builder_metadata(build->builder, key, profile_slice(builder_so_far(build->builder), process->facts[fact]));
    }
    if (build->process_count > 1)
        builder_thread_metadata(build->builder, thread, pairs, count);
}

static bool has_anything(const struct checked_process *process)
{
    return process->has_check || process->errors.count;
}

static void add_process(struct build *build, const struct checked_process *process)
{
    const struct profile *profile = builder_so_far(build->builder);
    const thread_id thread = builder_thread(build->builder, profile_slice(profile, process->facts[PROCESS_PID]),
                                            profile_slice(profile, process->facts[PROCESS_COMMAND]));
    if (process->has_check)
        add_leaks(build, process, IN_THREAD(thread));
    add_errors(build, process, IN_THREAD(thread));
    add_facts(build, process, thread);
    builder_pack(build->builder);
}

/* Some kinds of leak are listed only on request. Without a summary, their absence then says nothing. */
static bool is_known(const struct memcheck_report *report, const struct leak_metric *metric)
{
    if (metric->record_kinds & (DEFINITE | POSSIBLE))
        return true;
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct checked_process *process = &report->processes.items[i];
        if (process->has_summary)
            return true;
        for (size_t at = 0; at < process->records.count; at++) {
            const struct loss_record *record = &process->records.items[at];
            if (metric->record_kinds >> record->kind & 1 || record->last_number == process->records.count)
                return true;
        }
    }
    return false;
}

static void declare_metrics(struct build *build)
{
    for (size_t i = 0; build->has_checks && i < COUNT_OF(leak_metrics); i++) {
        const struct leak_metric *metric = &leak_metrics[i];
        build->leak_columns[i] = NO_ID;
        if (!is_known(build->report, metric))
            continue;
        build->leak_columns[i] = builder_metric(
            build->builder, &(struct metric_spec){.name = slice_of(metric->name),
                                                  .description = metric->description,
                                                  .unit = metric->measure == BLOCKS ? UNIT_COUNT : UNIT_BYTES,
                                                  .detail = DETAIL_STACKS});
    }
    build->error_column = builder_metric(
        build->builder,
        &(struct metric_spec){.name = SLICE("errors"),
                              .description = "Errors other than leaks; a text log says which ones repeat only with -s.",
                              .unit = UNIT_COUNT,
                              .detail = DETAIL_STACKS});
}

bool memcheck_build(struct memcheck_report *report, const char *file_name)
{
    struct diag *diag = report->frames.diag;
    struct build build = {.report = report, .builder = report->frames.builder};
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct checked_process *process = &report->processes.items[i];
        build.process_count += has_anything(process);
        build.has_checks |= process->has_check;
        build.has_errors |= process->errors.count > 0;
    }
    if (build.process_count == 0)
        return false;

    declare_metrics(&build);
    for (size_t i = 0; i < report->processes.count && diag_ok(diag); i++)
        if (has_anything(&report->processes.items[i]))
            add_process(&build, &report->processes.items[i]);
    const struct where file = {file_name, 0};
    if (build.lacks_records)
        diag_warn(diag, file, "the log counts leaks but does not say where they are; run again with --leak-check=full");
    if (build.has_checks && !build.has_leaks && build.has_errors)
        diag_warn(diag, file, "nothing leaked, but there are other errors: see the metric 'errors'");
    return true;
}
