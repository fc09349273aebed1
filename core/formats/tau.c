/* TAU's profiles: a table of timers and user events for each thread, as text, as XML or packed by ParaProf. */
#include "core/base/compare.h"
#include "core/base/limits.h"
#include "core/formats/load/pieces.h"
#include "core/formats/tau/files.h"
#include "core/formats/tau/part.h"

/* Each piece parses the run's names anew, so pieces are as few as keep all workers busy and memory small. */
enum { FEWEST_FILES_IN_A_PIECE = 4, MOST_FILES_IN_A_PIECE = 1024 };
/* tau_exec alone makes ".TAU application", "taupreload_main" and a timer for each pthread. */
enum { TIMERS_OF_A_PLAIN_PROGRAM = 2, HEAD_SIZE = 4096 };

struct tau_run {
    const struct read_options *options;
    tau_file_list files;
    id_vector piece_starts; /* in files, with their end last */
    struct tau_findings findings;
};

static enum certainty probe(const struct source_head *head)
{
    return tau_is_packed(head->bytes) || tau_is_text(head->text) || tau_is_xml(head->text) ? SIGNATURE : NOT_MINE;
}

static void read_text_or_xml(struct tau_part *part, struct stream *stream, const struct tau_file *file)
{
    const struct where where = {stream->name, 0};
    const struct slice head = stream_peek(stream, HEAD_SIZE);
    char storage[TAU_THREAD_ID_SIZE];
    if (tau_is_text(head))
        tau_read_text(part, stream, tau_thread_id(file->thread, storage));
    else if (tau_is_xml(head))
        tau_read_xml(part, stream);
    else
        tau_skip_file(part, where,
                      head.length ? "this file does not start as a TAU profile does" : "the file is empty");
}

static void read_file(struct tau_part *part, const struct tau_file *file)
{
    struct stream *stream = source_open(file->source, STREAM_BINARY, part->diag);
    if (!stream)
        return;
    if (tau_is_packed(stream_peek(stream, HEAD_SIZE)))
        tau_read_packed(part, stream);
    else if ((stream = stream_as_text(stream)))
        read_text_or_xml(part, stream, file);
    stream_close(stream);
}

/* TAU records no mappings, so only a program that is not position-independent can name its addresses. */
static struct symbolizer *open_binary(const struct tau_run *run, struct diag *diag)
{
    static const struct mappings none;
    const struct symbol_search search = {.binary = run->options->binary, .remaps = run->options->remaps};
    return search.binary ? symbolizer_new(&none, &search, diag) : NULL;
}

static void close_binary(struct symbolizer *symbolizer, struct diag *diag)
{
    struct text gaps = {0};
    if (symbolizer)
        symbolizer_describe_gaps(symbolizer, &gaps);
    if (diag_allocated(diag, !gaps.failed) && gaps.length)
        diag_warn(diag, NOWHERE, "%s", text_string(&gaps));
    text_free(&gaps);
    symbolizer_free(symbolizer);
}

static void read_piece(struct piece *piece)
{
    const struct tau_run *run = piece->context;
    const struct tau_file *files = run->files.items;
    struct tau_findings *findings = memory_zeroed(1, sizeof *findings);
    if (!diag_allocated(piece->diag, findings))
        return;
    struct tau_part part;
    tau_part_init(&part, piece->builder, piece->diag);
    part.is_only_file = run->files.count == 1;
    part.describes_run = piece->index == 0;
    part.dictionary.symbolizer = open_binary(run, piece->diag);

    const size_t end = run->piece_starts.items[piece->index + 1];
    for (size_t i = run->piece_starts.items[piece->index]; i < end && diag_step(piece->diag, 0); i++) {
        read_file(&part, &files[i]);
        if (i + 1 == end || !tau_same_thread(&files[i], &files[i + 1]))
            tau_end_text_thread(&part);
    }
    *findings = part.findings;
    part.findings = (struct tau_findings){0};
    piece->result = findings;
    close_binary(part.dictionary.symbolizer, piece->diag);
    tau_part_free(&part);
}

static void join_piece(struct piece *piece)
{
    struct tau_findings *whole = &((struct tau_run *)piece->context)->findings;
    struct tau_findings *found = piece->result;
    if (!found)
        return;
    tau_metrics_merge(&whole->metrics, &found->metrics, piece->diag);
    whole->has_phases |= found->has_phases;
    whole->most_timers = MAX(whole->most_timers, found->most_timers);
    if (whole->throttled.length == 0)
        text_append(&whole->throttled, text_slice(&found->throttled));
    diag_allocated(piece->diag, !whole->throttled.failed);
    tau_findings_free(found);
    memory_free(found);
}

/* A thread's files stay in one piece, which takes the calls from just one of them. */
static bool cut_pieces(struct tau_run *run)
{
    const tau_file_list *files = &run->files;
    const size_t even_share = (files->count + LIMIT_JOBS - 1) / LIMIT_JOBS;
    const size_t size = MIN(MAX(even_share, FEWEST_FILES_IN_A_PIECE), MOST_FILES_IN_A_PIECE);
    for (size_t start = 0; start < files->count;) {
        if (!vector_push(&run->piece_starts, (uint32_t)start))
            return false;
        start += size;
        while (start < files->count && tau_same_thread(&files->items[start - 1], &files->items[start]))
            start++;
    }
    return vector_push(&run->piece_starts, (uint32_t)files->count);
}

static bool conclude(struct reading *reading, const struct tau_findings *findings)
{
    uint32_t content = 0;
    for (size_t i = 0; i < findings->metrics.list.count; i++)
        content |= findings->metrics.list.items[i].content;
    if (!content)
        return diag_fail(reading->diag, (struct where){reading->files[0]->name, 0},
                         "no file of this TAU run has a whole timer row");
    tau_metrics_declare(&findings->metrics, reading->builder, reading->diag);

    if (findings->throttled.length)
        diag_warn(reading->diag, NOWHERE,
                  "TAU throttled '%.*s' and any other timer in TAU_DISABLE: their figures are too low, and the rest "
                  "is in their callers; TAU_THROTTLE=0 measures every call",
                  SLICE_SHOWN(text_slice(&findings->throttled)));
    if (content & TAU_HAS_SAMPLES && content & TAU_HAS_TIMERS && findings->most_timers <= TIMERS_OF_A_PLAIN_PROGRAM)
        diag_warn(reading->diag, NOWHERE, "this run has hardly any timers: its detail is in --metric=samples");
    if (findings->has_phases)
        builder_metadata(
            reading->builder, SLICE("phases"),
            SLICE("the callees of a phase are all that ran inside it, so they may add up to more than it"));
    return diag_ok(reading->diag);
}

static bool read_run(struct reading *reading)
{
    struct tau_run run = {.options = reading->options};
    const struct piece_plan plan = {.read = read_piece, .join = join_piece, .context = &run};
    const bool succeeded = tau_order_files(reading->files, reading->file_count, &run.files, reading->diag) &&
                           diag_allocated(reading->diag, cut_pieces(&run)) &&
                           read_pieces(reading, run.piece_starts.count - 1, &plan) && conclude(reading, &run.findings);
    vector_free(&run.files);
    vector_free(&run.piece_starts);
    tau_findings_free(&run.findings);
    return succeeded;
}

const struct reader reader_tau = {
    .name = "tau",
    .summary = "TAU's profile.N.C.T files, MULTI__ folders, XML and .ppk",
    .probe = probe,
    .read_run = read_run,
    .membership = tau_membership,
    .gather = tau_gather,
    .joins_disjoint_runs = true,
    .is_divisible = true,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = "TAU's timers see only instrumented code; the rest counts as their own cost. "
                                   "Sampling looks inside them:\ntau_exec -ebs ./program",
            [ADVICE_STACKS] = "TAU records callers only when asked, and then only two frames deep. For whole stacks:\n"
                              "TAU_CALLPATH=1 TAU_CALLPATH_DEPTH=100 ./program",
            [ADVICE_THREADS] = "TAU writes one file for each rank and thread. Open their folder to see them all:\n"
                               "ncprof FOLDER",
            [ADVICE_TIMELINE] = "A TAU profile holds totals, not their course in time. That takes a trace:\n"
                                "TAU_TRACE=1 ./program",
            [ADVICE_COUNTERS] = "This run triggered no user events. To count allocations and messages:\n"
                                "TAU_TRACK_MEMORY_LEAKS=1 TAU_COMM_MATRIX=1 tau_exec -memory ./program",
            [ADVICE_ADDRESSES] = "TAU keeps an address only for a sample that it cannot name, and only when asked:\n"
                                 "TAU_EBS_KEEP_UNRESOLVED_ADDR=1 tau_exec -ebs ./program",
            [ADVICE_SOURCE] = "Timers give no cost by line, but samples do. Build with -g, and open --metric=samples "
                              "after:\ntau_exec -ebs ./program",
        },
};
