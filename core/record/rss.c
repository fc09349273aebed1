/* Resident memory by process, over time. The run is cut into a bounded number of equal spans, each of which keeps its
 * highest sample; when they are used up, neighbours join. So memory is bounded, and the peak is never lost. */
#include "core/record/rss.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "core/base/clock.h"

enum { MOST_SPANS = 512, USUAL_INTERVAL_MS = 10 };
static const double seconds_between_thorough_looks = 1;

struct sampled_process {
    pid_t pid;
    uint64_t resident_bytes;
    size_t names_end; /* its ancestors' names and its own end here, in the sample's names */
};

struct sample {
    double time;
    uint64_t total;
    VECTOR(struct sampled_process) processes;
    struct text names;
};

struct history {
    struct sample spans[MOST_SPANS];
    size_t count;
    uint64_t polls_in_span, polls_left; /* left in the last span */
    uint64_t polls, peak;
    bool has_failed;
};

/* The samples that lose keep their memory, in the upper half, for the spans to come. */
static void join_neighbours(struct history *history)
{
    for (size_t i = 0; i < MOST_SPANS / 2; i++) {
        const size_t higher = 2 * i + (history->spans[2 * i + 1].total > history->spans[2 * i].total);
        const struct sample spare = history->spans[i];
        history->spans[i] = history->spans[higher];
        history->spans[higher] = spare;
    }
    history->count = MOST_SPANS / 2;
    history->polls_in_span *= 2;
}

static bool copy_family(struct sample *sample, const struct family *family)
{
    sample->processes.count = 0;
    text_truncate(&sample->names, 0);
    for (size_t i = 0; i < family->members.count; i++) {
        const struct family_member *member = &family->members.items[i];
        if (member->resident_bytes == 0)
            continue;
        text_append(&sample->names, text_slice(&member->ancestors));
        text_append(&sample->names, (struct slice){member->name, strlen(member->name) + 1});
        if (!vector_push(&sample->processes,
                         (struct sampled_process){member->pid, member->resident_bytes, sample->names.length}))
            return false;
    }
    return !sample->names.failed;
}

static void add_poll(struct history *history, const struct family *family, double time)
{
    uint64_t total = 0;
    for (size_t i = 0; i < family->members.count; i++)
        total += family->members.items[i].resident_bytes;
    if (total == 0 && history->count > 0) /* the command is ending */
        return;
    const bool starts_span = history->polls_left == 0;
    if (starts_span) {
        if (history->count == MOST_SPANS)
            join_neighbours(history);
        history->count++;
        history->polls_left = history->polls_in_span;
    }
    history->polls_left--;
    history->polls++;
    struct sample *sample = &history->spans[history->count - 1];
    if (starts_span || total > sample->total) {
        sample->time = time;
        sample->total = total;
        history->has_failed |= !copy_family(sample, family);
    }
    if (total > history->peak)
        history->peak = total;
}

static void build_snapshot(struct builder *builder, column_id column, const struct sample *sample, uint64_t number)
{
    const double microseconds = (double)(uint64_t)(sample->time * 1e6);
    const struct snapshot snapshot = {.number = number,
                                      .time = microseconds / 1e6,
                                      .weight = (double)sample->total,
                                      .has_time = true,
                                      .has_stacks = true};
    const struct scope scope = IN_SNAPSHOT(builder_snapshot(builder, &snapshot));
    builder_state_total(builder, scope, column, (double)sample->total, 0);
    for (size_t i = 0, start = 0; i < sample->processes.count; start = sample->processes.items[i++].names_end) {
        const struct sampled_process *process = &sample->processes.items[i];
        node_id node = ROOT_NODE;
        for (size_t at = start; at < process->names_end; at += strlen(sample->names.data + at) + 1)
            node = builder_node(builder, node, builder_named_site(builder, sample->names.data + at));
        char pid[sizeof "-2147483648"];
        snprintf(pid, sizeof pid, "%d", (int)process->pid);
        builder_add(builder, scope, column, FACT_STACK, builder_label(builder, node, SLICE("pid"), slice_of(pid)),
                    (double)process->resident_bytes);
    }
    builder_pack(builder);
}

/* The kernel knows the highest that any one process reached. It counts what a child inherits from this one too. */
static void warn_of_missed_peak(uint64_t peak, struct diag *diag)
{
    enum { KIB = 1024, MIB = 1024 * KIB, NEGLIGIBLE = 8 * MIB };
    struct rusage children, self;
    if (getrusage(RUSAGE_CHILDREN, &children) != 0 || getrusage(RUSAGE_SELF, &self) != 0)
        return;
    const uint64_t highest = (uint64_t)children.ru_maxrss * KIB;
    if (children.ru_maxrss > self.ru_maxrss && highest > peak + peak / 20 + NEGLIGIBLE)
        diag_warn(diag, NOWHERE,
                  "one process reached %" PRIu64
                  " MiB between two polls, so the peak is too low; try a shorter --interval",
                  highest / MIB);
}

static void build(const struct history *history, uint64_t interval_ms, struct builder *builder)
{
    static const char *const advice[ADVICE_COUNT] = {
        [ADVICE_BLIND_SPOTS] = "Resident memory is polled, so a spike or a process that is shorter than the interval "
                               "can be missed. Pages that processes share count once for each.",
        [ADVICE_THREADS] =
            "Threads share their process's memory. For one row for each process:\nncprof --group-by=label:pid FILE",
        [ADVICE_ADDRESSES] =
            "The frames here are processes. For the functions that allocate:\nncprof record --tool=massif -- ./program",
        [ADVICE_SOURCE] =
            "The frames here are processes. For the lines that allocate:\nncprof record --tool=massif -- ./program",
    };
    const column_id column = builder_metric(
        builder, &(struct metric_spec){.name = SLICE("rss"),
                                       .unit = UNIT_BYTES,
                                       .detail = DETAIL_STACKS,
                                       .description = "Resident memory; a process's total adds its descendants."});
    for (size_t i = 0; i < history->count; i++)
        build_snapshot(builder, column, &history->spans[i], i);
    builder_time_unit(builder, "seconds");
    builder_metadata_format(builder, "polls",
                            "%" PRIu64 ", every %" PRIu64 " ms; a snapshot is the highest of %" PRIu64, history->polls,
                            interval_ms, history->polls_in_span);
    for (size_t topic = 0; topic < ADVICE_COUNT; topic++)
        builder_advise(builder, (enum advice)topic, advice[topic]);
}

void rss_watch(struct command *command, struct family *family, uint64_t interval_ms, struct builder *builder,
               struct diag *diag)
{
    if (interval_ms == 0)
        interval_ms = USUAL_INTERVAL_MS;
    struct history history = {.polls_in_span = 1};
    const double start = clock_seconds(), interval = (double)interval_ms / 1000;
    double next_poll = start, next_thorough_look = start + seconds_between_thorough_looks;
    do {
        const double time = clock_seconds();
        if (time < next_poll)
            continue;
        const bool is_thorough = time >= next_thorough_look;
        if (is_thorough)
            next_thorough_look = time + seconds_between_thorough_looks;
        family_look(family, is_thorough);
        add_poll(&history, family, time - start);
        /* A poll that overran is followed by a whole rest, or a large family would cost a core. */
        const double now = clock_seconds();
        next_poll = (next_poll + interval > now ? next_poll : now) + interval;
    } while (command_runs_after(command, next_poll - clock_seconds()));

    if (diag_allocated(diag, !history.has_failed && !family->has_failed))
        build(&history, interval_ms, builder);
    warn_of_missed_peak(history.peak, diag);
    for (size_t i = 0; i < MOST_SPANS; i++) {
        vector_free(&history.spans[i].processes);
        text_free(&history.spans[i].names);
    }
}
