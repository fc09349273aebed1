/* From memcheck's records and summaries to metrics. Each process is a thread. */
#include "core/base/compare.h"
#include "core/formats/memcheck/report.h"
#include "core/formats/shared/metric_table.h"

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
    struct metric_spec spec;
    enum measure measure;
    unsigned record_kinds, summary_kinds;
} leak_metrics[] = {
    {STACK_METRIC("leaked", UNIT_BYTES, "Bytes definitely or possibly lost, with all that only they point to."),
     BYTES_WITH_INDIRECT, DEFINITE | POSSIBLE, DEFINITE | INDIRECT | POSSIBLE},
    {STACK_METRIC("definite", UNIT_BYTES, "Bytes that no pointer reaches."), DIRECT_BYTES, DEFINITE, DEFINITE},
    {STACK_METRIC("indirect", UNIT_BYTES,
                  "Bytes that only lost blocks point to; listed only with --show-leak-kinds=all."),
     DIRECT_BYTES, INDIRECT, INDIRECT},
    {STACK_METRIC("possible", UNIT_BYTES, "Bytes that are reached only by pointers into their middle."), DIRECT_BYTES,
     POSSIBLE, POSSIBLE},
    {STACK_METRIC("reachable", UNIT_BYTES,
                  "Bytes not freed but still pointed to; listed only with --show-leak-kinds=all."),
     DIRECT_BYTES, REACHABLE, REACHABLE},
    {STACK_METRIC("blocks", UNIT_COUNT, "Blocks definitely or possibly lost."), BLOCKS, DEFINITE | POSSIBLE,
     DEFINITE | POSSIBLE},
};

static const struct metric_spec error_metric =
    STACK_METRIC("errors", UNIT_COUNT, "Errors other than leaks; a text log says which ones repeat only with -s.");

static const char *const fact_keys[PROCESS_FACTS] = {
    [PROCESS_PID] = "pid",
    [PROCESS_COMMAND] = "command",
    [PROCESS_IN_USE] = "in use at exit",
    [PROCESS_HEAP_USAGE] = "total heap usage",
    [PROCESS_SUPPRESSED] = "suppressed",
    [PROCESS_ERRORS] = "error summary",
};

struct handover {
    struct memcheck_report *report;
    struct builder *builder;
    column_id leak_columns[COUNT_OF(leak_metrics)], error_column;
    size_t process_count; /* of those that have anything to show */
    bool has_checks, has_leaks, has_errors;
    bool lacks_records; /* a summary counts leaks, and no record says where they are */
};

static node_id stack_of(struct handover *handover, const struct checked_process *process, struct frame_range range)
{
    const uint32_t *frames = range.depth ? process->frames.items + range.first : NULL;
    return valgrind_frames_program_stack(&handover->report->frames, frames, range.depth);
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

static void add_leaks(struct handover *handover, const struct checked_process *process, struct scope scope)
{
    double sums[COUNT_OF(leak_metrics)] = {0};
    for (size_t i = 0; i < process->records.count && diag_step(handover->report->frames.diag, 0); i++) {
        const struct loss_record *record = &process->records.items[i];
        const node_id stack = stack_of(handover, process, record->stack);
        for (size_t metric = 0; metric < COUNT_OF(leak_metrics); metric++) {
            if (!(leak_metrics[metric].record_kinds >> record->kind & 1))
                continue;
            const double value = (double)measure_record(record, leak_metrics[metric].measure);
            builder_add(handover->builder, scope, handover->leak_columns[metric], FACT_STACK, stack, value);
            sums[metric] += value;
        }
    }
    /* Records can pass the summary: the indirect bytes of a head include blocks that are suppressed. */
    for (size_t metric = 0; metric < COUNT_OF(leak_metrics); metric++) {
        if (handover->leak_columns[metric] == NO_ID)
            continue;
        const double stated = summary_total(process, &leak_metrics[metric]);
        builder_state_total(handover->builder, scope, handover->leak_columns[metric], MAX(stated, sums[metric]), 0);
    }
    const bool summary_has_leaks = summary_total(process, &leak_metrics[0]) > 0;
    handover->has_leaks |= summary_has_leaks || sums[0] > 0;
    handover->lacks_records |= summary_has_leaks && process->records.count == 0;
}

/* A log prints an error once, however often it happens. Where there is only one, all repeats are its own. */
static void add_errors(struct handover *handover, const struct checked_process *process, struct scope scope)
{
    const double repeats = process->errors.count ? (double)process->repeated_errors : 0;
    double total = repeats;
    for (size_t i = 0; i < process->errors.count && diag_step(handover->report->frames.diag, 0); i++) {
        const struct memory_error *error = &process->errors.items[i];
        const struct slice heading = profile_slice(builder_so_far(handover->builder), error->heading);
        const node_id stack =
            builder_label(handover->builder, stack_of(handover, process, error->stack), SLICE("error"), heading);
        builder_add(handover->builder, scope, handover->error_column, FACT_STACK, stack,
                    (double)error->count + (process->errors.count == 1 ? repeats : 0));
        total += (double)error->count;
    }
    builder_state_total(handover->builder, scope, handover->error_column, total, 0);
}

static void add_facts(const struct handover *handover, const struct checked_process *process, thread_id thread)
{
    struct pair pairs[PROCESS_FACTS];
    size_t count = 0;
    for (size_t fact = 0; fact < PROCESS_FACTS; fact++) {
        if (process->facts[fact] == EMPTY_STRING)
            continue;
        const struct slice key = slice_of(fact_keys[fact]);
        pairs[count++] = (struct pair){builder_string(handover->builder, key), process->facts[fact]};
        if (handover->process_count == 1 || fact == PROCESS_COMMAND)
            builder_metadata(handover->builder, key,
                             profile_slice(builder_so_far(handover->builder), process->facts[fact]));
    }
    if (handover->process_count > 1)
        builder_thread_metadata(handover->builder, thread, pairs, count);
}

static bool has_anything(const struct checked_process *process)
{
    return process->has_check || process->errors.count;
}

static void add_process(struct handover *handover, const struct checked_process *process)
{
    const struct profile *profile = builder_so_far(handover->builder);
    const thread_id thread = builder_thread(handover->builder, profile_slice(profile, process->facts[PROCESS_PID]),
                                            profile_slice(profile, process->facts[PROCESS_COMMAND]));
    if (process->has_check)
        add_leaks(handover, process, IN_THREAD(thread));
    add_errors(handover, process, IN_THREAD(thread));
    add_facts(handover, process, thread);
    builder_pack(handover->builder);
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

static void declare_metrics(struct handover *handover)
{
    for (size_t i = 0; handover->has_checks && i < COUNT_OF(leak_metrics); i++) {
        const struct leak_metric *metric = &leak_metrics[i];
        handover->leak_columns[i] =
            is_known(handover->report, metric) ? builder_metric(handover->builder, &metric->spec) : NO_ID;
    }
    handover->error_column = builder_metric(handover->builder, &error_metric);
}

bool memcheck_build(struct memcheck_report *report, const char *file_name)
{
    struct diag *diag = report->frames.diag;
    struct handover handover = {.report = report, .builder = report->frames.builder};
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct checked_process *process = &report->processes.items[i];
        handover.process_count += has_anything(process);
        handover.has_checks |= process->has_check;
        handover.has_errors |= process->errors.count > 0;
    }
    if (handover.process_count == 0)
        return false;

    declare_metrics(&handover);
    for (size_t i = 0; i < report->processes.count && diag_ok(diag); i++)
        if (has_anything(&report->processes.items[i]))
            add_process(&handover, &report->processes.items[i]);
    const struct where file = {file_name, 0};
    if (handover.lacks_records)
        diag_warn(diag, file, "the log counts leaks but does not say where they are; run again with --leak-check=full");
    if (handover.has_checks && !handover.has_leaks && handover.has_errors)
        diag_warn(diag, file, "nothing leaked, but there are other errors: see the metric 'errors'");
    return true;
}
