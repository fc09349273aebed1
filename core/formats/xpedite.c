/* Xpedite's time stamps, taken at probes in the source: a benchmark folder of CSV files, or raw sample files. */
#include <math.h>

#include "core/base/number.h"
#include "core/formats/load/pieces.h"
#include "core/formats/xpedite/files.h"
#include "core/formats/xpedite/transactions.h"

enum { HEAD_SIZE = 64, MOST_RUNS_NAMED = 8 };
/* How many folders above a sample file its run's description may be. */
enum { RAW_LEVELS = 1, BENCHMARK_LEVELS = 2 };

struct xpedite_run {
    source_list files;
    id_vector thread_starts; /* in files, with their end last */
    struct xpedite_info info;
    double benchmark_frequency; /* 0 unless this is a benchmark */
    _Atomic uint64_t transaction_count;
};

static enum certainty probe(const struct source_head *head)
{
    return xpedite_is_raw(head->bytes) || xpedite_is_csv(head->text) ? SIGNATURE : NOT_MINE;
}

/* Files */

/* Xpedite leaves the files of every run in /dev/shm. */
static bool choose_latest_run(const struct reading *reading, struct xpedite_run *run)
{
    struct xpedite_name latest = xpedite_name_of(reading->files[0]);
    for (size_t i = 1; i < reading->file_count; i++)
        if (xpedite_name_of(reading->files[i]).run_id > latest.run_id)
            latest = xpedite_name_of(reading->files[i]);

    struct text others = {0};
    struct slice last_other = latest.run;
    size_t other_count = 0;
    for (size_t i = 0; i < reading->file_count; i++) {
        const struct slice name = xpedite_name_of(reading->files[i]).run;
        if (slice_equal(name, latest.run)) {
            diag_allocated(reading->diag, vector_push(&run->files, reading->files[i]));
        } else if (!slice_equal(name, last_other) && other_count++ < MOST_RUNS_NAMED) {
            text_format(&others, "%s%.*s", others.length ? ", " : "", SLICE_SHOWN(slice_base_name(name)));
            last_other = name;
        }
    }
    if (other_count)
        diag_warn(reading->diag, NOWHERE, "only the latest run, %.*s, is shown; name their files to open %s%s",
                  SLICE_SHOWN(slice_base_name(latest.run)), text_string(&others),
                  other_count > MOST_RUNS_NAMED ? " and more" : "");
    diag_allocated(reading->diag, !others.failed);
    text_free(&others);
    return diag_ok(reading->diag);
}

static bool find_threads(struct xpedite_run *run)
{
    for (uint32_t i = 0; i < run->files.count; i++) {
        const bool continues = i > 0 && slice_equal(xpedite_name_of(run->files.items[i - 1]).samples,
                                                    xpedite_name_of(run->files.items[i]).samples);
        if (!continues && !vector_push(&run->thread_starts, i))
            return false;
    }
    return vector_push(&run->thread_starts, (uint32_t)run->files.count);
}

/* The description of the run */

/* Xpedite's own reports divide by the nominal frequency, which is within a few percent of the measured one. */
static bool choose_frequency(struct xpedite_run *run, struct where where, struct diag *diag)
{
    double nominal = 0;
    double measured = 0;
    number_parse_double(run->info.nominal_frequency, &nominal);
    number_parse_double(run->info.measured_frequency, &measured);
    const bool is_nominal_sound = nominal >= 1 && (measured < 1 || fabs(log2(nominal / measured)) < 2);
    run->benchmark_frequency = is_nominal_sound ? nominal : measured;
    if (run->benchmark_frequency < 1)
        return diag_fail(diag, where, "neither .benchmark nor appinfo.txt gives the clock's frequency");
    if (!is_nominal_sound)
        diag_warn(diag, where,
                  "the hidden file .benchmark is missing or has no sound frequency, so times go by tscHz here, and may "
                  "differ a little from Xpedite's reports");
    return true;
}

static bool read_benchmark_info(struct xpedite_run *run, struct diag *diag)
{
    struct source *first = run->files.items[0];
    struct source *appinfo = xpedite_find_above(first, "appinfo.txt", BENCHMARK_LEVELS, diag);
    if (!appinfo)
        return diag_fail(diag, (struct where){first->name, 0},
                         "the benchmark's appinfo.txt is missing; without it, samples cannot be matched to probes");
    struct source *settings = xpedite_find_above(appinfo, ".benchmark", 0, diag);
    return xpedite_read_appinfo(appinfo, &run->info, diag) &&
           (!settings || xpedite_read_benchmark(settings, &run->info, diag)) &&
           choose_frequency(run, (struct where){appinfo->name, 0}, diag);
}

static bool read_info(struct xpedite_run *run, struct diag *diag)
{
    struct source *first = run->files.items[0];
    struct source_head head;
    const bool is_benchmark = source_read_head(first, &head, diag) &&
                              (xpedite_is_csv(head.text) || slice_starts(slice_of(first->base), "samples-")) &&
                              !xpedite_is_raw(head.bytes);
    source_head_free(&head);
    if (is_benchmark)
        return read_benchmark_info(run, diag);
    struct source *appinfo = xpedite_find_above(first, "xpedite-appinfo.txt", RAW_LEVELS, diag);
    return appinfo ? xpedite_read_appinfo(appinfo, &run->info, diag) : diag_ok(diag);
}

static void describe(struct builder *builder, const struct xpedite_info *info)
{
    const struct {
        const char *key;
        struct slice value;
    } facts[] = {{"benchmark", info->name},
                 {"legend", info->legend},
                 {"command", info->binary},
                 {"pid", info->pid},
                 {"cpu", info->cpu}};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (facts[i].value.length)
            builder_metadata(builder, slice_of(facts[i].key), facts[i].value);
}

/* Samples */

static void read_file(struct xpedite_thread *thread, struct source *file, bool is_benchmark)
{
    struct stream *stream = source_open(file, is_benchmark ? STREAM_TEXT : STREAM_BINARY, thread->diag);
    if (!stream)
        return;
    const struct slice head = stream_peek(stream, HEAD_SIZE);
    const struct where where = {file->name, 0};
    if (is_benchmark ? xpedite_is_csv(head) : xpedite_is_raw(head)) {
        thread->thread = builder_thread(thread->builder, xpedite_name_of(file).thread, (struct slice){0});
        (is_benchmark ? xpedite_read_csv : xpedite_read_raw)(thread, stream);
    } else {
        diag_warn_partial(thread->diag, where, "%s, so it is left out",
                          head.length ? "this file does not start as Xpedite's samples do" : "the file is empty");
        xpedite_lose_sample(thread);
    }
    stream_close(stream);
}

static void read_thread(struct piece *piece)
{
    struct xpedite_run *run = piece->context;
    struct xpedite_thread thread = {
        .builder = piece->builder,
        .diag = piece->diag,
        .info = &run->info,
        .probes = &run->info.probes,
        .frequency = run->benchmark_frequency,
    };
    const uint32_t *starts = run->thread_starts.items + piece->index;
    for (uint32_t i = starts[0]; i < starts[1] && diag_ok(piece->diag); i++)
        read_file(&thread, run->files.items[i], run->benchmark_frequency > 0);
    xpedite_end_thread(&thread);
    run->transaction_count += thread.transaction_count;
}

static bool read_run(struct reading *reading)
{
    struct diag *diag = reading->diag;
    struct xpedite_run run = {0};
    const struct piece_plan plan = {.read = read_thread, .context = &run};
    if (choose_latest_run(reading, &run) && diag_allocated(diag, find_threads(&run)) && read_info(&run, diag) &&
        read_pieces(reading, run.thread_starts.count - 1, &plan) && run.transaction_count == 0)
        diag_fail(diag, (struct where){run.files.items[0]->name, 0},
                  diag->partial ? "is cut off or damaged, and no whole transaction is left in its run"
                                : "no transaction runs from a begin probe to an end probe; bounds that are set only in "
                                  "profileInfo.py are not saved, so use XPEDITE_TXN_SCOPE in the source");
    describe(reading->builder, &run.info);
    vector_free(&run.files);
    vector_free(&run.thread_starts);
    xpedite_probes_free(&run.info.probes);
    return diag_ok(diag);
}

const struct reader reader_xpedite = {
    .name = "xpedite",
    .summary = "Xpedite's benchmark folders and raw samples",
    .probe = probe,
    .read_run = read_run,
    .membership = xpedite_membership,
    .gather = xpedite_gather,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] =
                "Xpedite times only the steps from probe to probe inside transactions, and not while "
                "one is suspended. To split a step, add a probe:\nXPEDITE_PROBE(Name);",
            [ADVICE_THREADS] = "Xpedite writes each thread's samples apart. Open their folder to see them all:\n"
                               "ncprof FOLDER",
            [ADVICE_TIMELINE] = "Transactions are added up over the whole run. For the spread of their latency:\n"
                                "ncprof --view=counters FOLDER",
        },
};
