/* Chromium's Deep Memory Profiler: a series of dumps, each of which accounts for all memory of one process. */
#include <inttypes.h>

#include "core/formats/dmprof/ledger.h"
#include "core/formats/load/pieces.h"
#include "core/formats/shared/dump_names.h"
#include "core/formats/shared/pasted_text.h"

enum { POLICY_BYTES_LIMIT = 16 << 20 };

struct dumped_process {
    struct reading *reading;
    struct process_files files;
    struct buckets buckets;
    struct bucket_names names;
    struct policy policy;
    struct components *components;
    struct ledger ledger;
};

static bool is_first_line(struct slice line)
{
    return slice_starts(line, DMPROF_SIGNATURE);
}

/* The files that go with dumps have no marks but their names. They are claimed so that "ncprof prefix.*" works. */
static enum certainty probe(const struct source_head *head)
{
    struct slice text = head->text, line, base = {0};
    if (take_opening_line(&text, FEW_STRAY_LINES, is_first_line, &line))
        return SIGNATURE;
    return dmprof_is_companion_name(head->source->name, &base) ? LINES_FIT : NOT_MINE;
}

static enum membership membership(const struct source_head *head, struct text *key)
{
    const struct source *file = head->source;
    struct slice base = {0};
    if (!dmprof_is_dump_name(file->name, &base) && !dmprof_is_companion_name(file->name, &base))
        return RUN_OF_ITS_OWN;
    text_append(key, base);
    return PART_OF_SERIES;
}

static bool read_policy(struct dumped_process *process, const char *path)
{
    struct diag *diag = process->reading->diag;
    struct source *file = source_named(process->reading->files[0]->set, path, diag);
    if (file && file->is_folder)
        return diag_fail(diag, (struct where){path, 0}, "a policy is a JSON file, and this is a folder");
    struct stream *stream = file ? source_open(file, STREAM_TEXT, diag) : NULL;
    if (!stream)
        return false;
    const struct slice json = stream_peek(stream, POLICY_BYTES_LIMIT);
    if (json.length >= POLICY_BYTES_LIMIT)
        diag_fail(diag, (struct where){path, 0}, "the policy passes the limit of %d bytes", POLICY_BYTES_LIMIT);
    const bool ok = diag_ok(diag) && dmprof_parse_policy(&process->policy, json, path, diag);
    stream_close(stream);
    return ok;
}

static void parse_dump(struct piece *piece)
{
    const struct dumped_process *process = piece->context;
    piece->result = memory_zeroed(1, sizeof(struct dump));
    if (diag_allocated(piece->diag, piece->result != NULL))
        dmprof_parse_dump(piece->result, process->files.dumps.items[piece->index],
                          process->components ? DUMP_FIGURES_AND_REGIONS : DUMP_FIGURES, &process->buckets,
                          piece->diag);
}

/* The stacks are in the run's builder, so the figures go there too, and not to the piece's. */
static void enter_dump(struct piece *piece)
{
    struct dumped_process *process = piece->context;
    struct dump *dump = piece->result;
    if (!dump)
        return;
    const struct where where = {dump->name, 0};
    const bool is_last_chance = piece->index + 1 == process->files.dumps.count && process->ledger.dump_count == 0;
    if (dump->flaw && is_last_chance)
        diag_fail(piece->diag, where, "%s", dump->flaw);
    else if (dump->flaw)
        diag_warn_partial(piece->diag, where, "skipped: %s", dump->flaw);
    else if (diag_ok(piece->diag) && diag_ok(process->reading->diag))
        dmprof_enter_dump(&process->ledger, dump);
    dmprof_free_dump(dump);
    memory_free(dump);
}

static bool read_stacks(struct dumped_process *process)
{
    struct reading *reading = process->reading;
    if (!dmprof_read_buckets(&process->buckets, reading, &process->files.buckets) ||
        !dmprof_name_buckets(&process->buckets, &process->names, &process->files, reading))
        return false;
    if (!reading->options->policy) {
        dmprof_free_names(&process->names);
        vector_free(&process->buckets.stacks.frames); /* the dumps need only the ids of the stacks */
        return true;
    }
    process->components = dmprof_new_components(&process->policy, &process->buckets, &process->names, reading);
    return process->components != NULL;
}

static bool read_dumps(struct dumped_process *process)
{
    struct reading *reading = process->reading;
    const bool has_buckets = process->files.buckets.count > 0;
    const struct piece_plan plan = {.read = parse_dump, .join = enter_dump, .context = process, .most_workers = 2};
    if (!dmprof_open_ledger(&process->ledger, reading, has_buckets ? &process->buckets : NULL, process->components) ||
        !read_pieces(reading, process->files.dumps.count, &plan))
        return false;
    if (!has_buckets)
        diag_warn(reading->diag, (struct where){process->files.dumps.items[0]->name, 0},
                  "no .buckets file of the same name is beside the dump, so its memory has no stacks");
    uint64_t pid = 0;
    struct slice base = process->files.base;
    if (name_take_number(&base, 1, &pid))
        builder_metadata_format(reading->builder, "pid", "%" PRIu64, pid);
    return diag_ok(reading->diag);
}

static bool read_run(struct reading *reading)
{
    struct dumped_process process = {.reading = reading};
    const char *policy = reading->options->policy;
    const bool ok = (!policy || read_policy(&process, policy)) && dmprof_find_files(&process.files, reading) &&
                    read_stacks(&process) && read_dumps(&process);
    dmprof_free_ledger(&process.ledger);
    dmprof_free_components(process.components);
    dmprof_free_policy(&process.policy);
    dmprof_free_names(&process.names);
    dmprof_free_buckets(&process.buckets);
    dmprof_free_files(&process.files);
    return ok;
}

const struct reader reader_dmprof = {
    .name = "dmprof",
    .summary = "dumps from Chromium's Deep Memory Profiler",
    .probe = probe,
    .read_run = read_run,
    .membership = membership,
    .takes_policy = true,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = "Stacks end after 32 frames, and one that holds 64 bytes or less is not recorded.",
            [ADVICE_THREADS] = "dmprof does not record threads.",
            [ADVICE_TIMELINE] = "One dump is one moment. Open the folder to see them all:\nncprof FOLDER",
            [ADVICE_ADDRESSES] = "The addresses are in the .buckets files, which must lie beside the dumps.",
            [ADVICE_SOURCE] = "dmprof's symbol files have no line numbers.",
        },
};
