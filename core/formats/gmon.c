/* gmon.out, which a program linked with -pg writes at its exit. It is read together with that program. */
#include "core/base/number.h"
#include "core/formats/gmon/graph.h"
#include "core/formats/gmon/program.h"
#include "core/formats/gprof/advice.h"

/* The signature, the version, and the first histogram's addresses. */
enum { IDENTIFYING_SIZE = 17 };

/* The version follows the signature, and has a zero byte in either order. */
static enum certainty probe(const struct source_head *head)
{
    const struct slice version = slice_head(slice_from(head->bytes, strlen("gmon")), 4);
    return slice_starts(head->bytes, "gmon") && slice_find_byte(version, '\0') != SLICE_NOT_FOUND ? MAGIC_NUMBER
                                                                                                  : NOT_MINE;
}

/* With GMON_OUT_PREFIX set, each process writes PREFIX.PID. Empty for any other name. */
static struct slice process_id_of(const struct source *file)
{
    struct slice stem = slice_of(file->base);
    uint64_t pid;
    return number_take_suffix(&stem, '.', &pid) ? slice_of(file->base + stem.length + 1) : (struct slice){0};
}

/* The processes of one program are one run. */
static enum membership membership(const struct source_head *head, struct text *key)
{
    const struct slice name = slice_of(head->source->name), pid = process_id_of(head->source);
    if (pid.length == 0)
        return RUN_OF_ITS_OWN;
    text_append(key, slice_head(name, name.length - pid.length));
    const struct slice range = slice_head(slice_from(head->bytes, GMON_HEADER_SIZE), IDENTIFYING_SIZE);
    for (size_t i = 0; i < range.length; i++)
        text_format(key, "%02x", (uint8_t)range.data[i]);
    return PART_OF_RUN;
}

/* Embedded systems sample other things than time, and say so in the histogram. */
static column_id declare_metric(struct builder *builder, const struct gmon_records *records)
{
    enum { USUAL_RATE = 100 };
    const struct gmon_histogram *histogram = records->histograms.items;
    const bool is_time = !histogram || histogram->unit.length == 0 || slice_is(histogram->unit, "seconds");
    const struct metric_spec spec = {
        .name = is_time ? SLICE("time") : histogram->unit,
        .description = is_time ? "Sampled CPU time." : NULL,
        .unit = is_time ? UNIT_SECONDS : UNIT_COUNT,
        .detail = records->arcs.count > 0 ? DETAIL_ARCS : DETAIL_FLAT,
        .divisor = histogram ? histogram->rate : USUAL_RATE,
    };
    if (histogram && is_time)
        builder_metadata_format(builder, "sample period", "%g seconds", 1.0 / histogram->rate);
    return builder_metric(builder, &spec);
}

static bool read_process(struct reading *reading, struct gmon_program *program, struct source *file, struct slice bytes)
{
    const struct where where = {file->name, 0};
    if (!diag_ok(reading->diag) || !gmon_check_header(bytes, where, reading->diag))
        return false;
    if (!program->binary)
        program->binary = gmon_find_program(reading, file, bytes);
    struct gmon_records records = {0};
    bool ok =
        program->binary && gmon_read_records(bytes, program->binary->address_size, &records, where, reading->diag);
    if (ok) {
        const struct scope scope =
            reading->file_count == 1
                ? WHOLE_RUN
                : IN_THREAD(builder_thread(reading->builder, process_id_of(file), slice_of(file->base)));
        ok = gmon_add_process(program, &records, scope, declare_metric(reading->builder, &records));
    }
    gmon_records_free(&records);
    return ok;
}

static bool read_run(struct reading *reading)
{
    struct gmon_program program = {.builder = reading->builder, .diag = reading->diag};
    bool ok = true;
    for (size_t i = 0; ok && i < reading->file_count; i++) {
        /* The file is about half the size of the program's code. */
        struct stream *stream = source_open(reading->files[i], STREAM_BINARY, reading->diag);
        ok = stream && read_process(reading, &program, reading->files[i], stream_rest(stream));
        stream_close(stream);
        builder_pack(reading->builder);
    }
    if (ok && program.binary)
        builder_metadata(reading->builder, SLICE("program"), slice_of(program.binary->path));
    if (ok && builder_so_far(reading->builder)->functions.count == 0)
        ok = diag_fail(reading->diag, (struct where){reading->files[0]->name, 0},
                       "this gmon.out has no samples and no calls: the run was too short, or only linked with -pg");
    gmon_program_free(&program);
    return ok && diag_ok(reading->diag);
}

const struct reader reader_gmon = {
    .name = "gmon",
    .summary = "gmon.out from a program built with -pg, together with that program",
    .probe = probe,
    .read_run = read_run,
    .membership = membership,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = GPROF_BLIND_SPOTS,
            [ADVICE_STACKS] =
                "No calls were counted. Use -pg when compiling, not only when linking:\ncc -pg -g -c FILE.c",
            [ADVICE_THREADS] = GPROF_NO_THREADS,
            [ADVICE_SOURCE] = "The program has no line numbers. Build it with them:\ncc -pg -g FILE.c",
        },
};
