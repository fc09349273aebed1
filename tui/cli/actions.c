/* Recording, sharding, saving and converting. */
#include "tui/cli/actions.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/base/process.h"
#include "core/export/convert.h"
#include "core/export/save.h"
#include "core/record/record.h"
#include "tui/browser.h"
#include "tui/cli/batch.h"
#include "tui/cli/report.h"

static bool is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool refuse_input(const char *path, struct diag *diag)
{
    return diag_fail(diag, (struct where){path ? path : "standard output", 0},
                     "is an input, and ncprof never writes over one");
}

static bool open_result(struct output_file *file, const char *path, bool is_binary, const struct workspace *workspace,
                        struct diag *diag)
{
    if (workspace_reads(workspace, path))
        return refuse_input(path, diag);
    if (!output_open(file, path, diag))
        return false;
    if (!is_binary || !isatty(fileno(file->stream)))
        return true;
    diag_usage(diag, "this format is binary, and would garble the terminal; name a file to write it to");
    return output_close(file, diag);
}

static bool save(const struct profile *profile, const char *path, const struct options *options,
                 const struct workspace *workspace, struct diag *diag)
{
    struct output_file file;
    if (!open_result(&file, path, true, workspace, diag))
        return false;
    save_profile(profile, options->load.read.remaps, file.stream, diag);
    return output_close(&file, diag);
}

static bool write_conversion(const struct converter *converter, const struct options *options,
                             struct workspace *workspace, struct diag *diag)
{
    struct output_file file;
    struct conversion conversion = {.is_inverted = options->state.invert, .file = &file, .diag = diag};
    conversion.sums = workspace_select(workspace, &options->state, diag);
    if (conversion.sums && open_result(&file, options->output, converter->is_binary, workspace, diag)) {
        convert(converter, &conversion);
        output_close(&file, diag);
    }
    sums_release(conversion.sums);
    return diag_ok(diag);
}

bool actions_write(const struct options *options, struct workspace *workspace, struct diag *diag)
{
    const struct converter *converter = options->convert ? converter_named(options->convert, diag) : NULL;
    /* The built-in profiler saves straight to that file, which is then the input. */
    const bool is_saved = options->record.is_wanted && options->inputs.items[0] == options->save;
    if (options->save && !is_saved && diag_ok(diag))
        save(workspace_profile(workspace), options->save, options, workspace, diag);
    if (!is_standard_output(options->save) && !is_standard_output(options->output) &&
        output_is_file(options->output, options->save))
        diag_usage(diag, "--save and --output name the same file, which now holds the saved profile");
    if (converter && diag_ok(diag))
        write_conversion(converter, options, workspace, diag);
    return diag_ok(diag);
}

static bool parse_shard(struct slice index, struct slice count, struct shard *shard)
{
    uint64_t k, n;
    if (!number_parse_u64(index, &k) || !number_parse_u64(count, &n) || k >= n || n >= UINT32_MAX)
        return false;
    *shard = (struct shard){.index = (uint32_t)k, .count = (uint32_t)n};
    return true;
}

static bool find_shard(const char *option, struct shard *shard, struct diag *diag)
{
    /* MPI's come first: inside a Slurm job, its ranks inherit Slurm's numbers of the daemon that started them. */
    static const char *const launchers[][2] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
        {"SLURM_PROCID", "SLURM_NTASKS"},
    };
    struct slice index, count;
    if (*option)
        return (slice_split(slice_of(option), "/", &index, &count) && parse_shard(index, count, shard)) ||
               diag_usage(diag, "--shard takes K/N, with K from 0 to N-1, not '%s'", option);
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        if (parse_shard(slice_of(getenv(launchers[i][0])), slice_of(getenv(launchers[i][1])), shard))
            return true;
    }
    return diag_usage(diag, "--shard found no rank from srun or mpirun; run it under one, or give --shard=K/N");
}

/* Parts among the run's own files would change what the other tasks list. */
static bool make_parts_folder(const struct options *options, struct diag *diag)
{
    const struct where where = {options->save, 0};
    struct stat folder, input;
    if ((mkdir(options->save, 0777) != 0 && errno != EEXIST) || stat(options->save, &folder) != 0)
        return diag_fail(diag, where, "cannot make this folder: %s", strerror(errno));
    if (!S_ISDIR(folder.st_mode))
        return diag_fail(diag, where, "is not a folder, and --shard saves its parts in one");
    for (size_t i = 0; i < options->inputs.count; i++) {
        if (stat(options->inputs.items[i], &input) == 0 && input.st_dev == folder.st_dev &&
            input.st_ino == folder.st_ino)
            return diag_fail(diag, where, "is an input; save the parts in a folder of their own");
    }
    return true;
}

static void save_part(const struct options *options, const struct workspace *workspace, struct diag *diag)
{
    const struct profile *profile = workspace_profile(workspace);
    struct text path = {0};
    text_format(&path, "%s%s", options->save, slice_ends(slice_of(options->save), "/") ? "" : "/");
    save_name_part(profile->shard, &path);
    if (diag_allocated(diag, !path.failed))
        save(profile, text_string(&path), options, workspace, diag);
    text_free(&path);
    report_warnings(&profile->diag);
}

enum exit_status actions_shard(struct options *options)
{
    struct diag diag = {0};
    if (options->convert || options_want_view(options))
        diag_usage(&diag, "--shard only saves a part; open the folder of parts for views and conversions");
    if (diag_ok(&diag) && find_shard(options->shard, &options->load.shard, &diag) &&
        make_parts_folder(options, &diag)) {
        struct workspace *workspace = options_load(options, NULL, &diag);
        if (workspace)
            save_part(options, workspace, &diag);
        workspace_free(workspace);
    }
    const enum exit_status status = diag_ok(&diag) ? EXIT_DONE : report_failure(&diag);
    diag_free(&diag);
    return status;
}

static void report_recording(const struct options *options, const struct record_result *recording)
{
    if (recording->failure)
        report("%s %s", options->record.command[0], recording->failure);
    if (recording->files.count == 1)
        report("the profile is kept in %s", recording->files.items[0]);
    else
        report("the profile is kept in %s and %zu more file%s beside it", recording->files.items[0],
               recording->files.count - 1, recording->files.count == 2 ? "" : "s");
}

static enum exit_status open_recording(struct options *options, const struct record_result *recording,
                                       bool wants_browser)
{
    options->inputs = (struct word_list){recording->files.items, recording->files.count};
    options->load.facts = recording->facts;
    return wants_browser ? (enum exit_status)browser_run(options) : batch_run(options);
}

/* Only loading a folder tells which of its files count. */
static bool baseline_reads(struct options *options, const char *path, struct diag *diag)
{
    const struct load_options load = {.read.jobs = options->load.read.jobs,
                                      .max_expansion = options->load.max_expansion};
    struct workspace *baseline =
        workspace_load((struct word_list){&options->state.baseline, 1}, &load, &options->pool, NULL, diag);
    const bool reads = baseline && workspace_reads(baseline, path);
    workspace_free(baseline);
    return reads;
}

static bool check_result_path(struct options *options, const char *path, struct diag *diag)
{
    if (is_standard_output(path))
        return true;
    const char *baseline = options->state.baseline;
    if (output_is_file(path, baseline) || (output_is_within(path, baseline) && baseline_reads(options, path, diag)))
        return diag_fail(diag, (struct where){path, 0}, "is the baseline, and ncprof never writes over an input");
    struct text program = {0};
    bool is_input = output_is_file(path, options->load.read.policy) ||
                    (process_find_program(options->record.command[0], &program) && output_is_file(path, program.data));
    diag_allocated(diag, !program.failed);
    text_free(&program);
    for (char *const *word = options->record.command + 1; *word; word++)
        is_input |= output_is_file(path, *word);
    return is_input ? refuse_input(path, diag) : diag_ok(diag);
}

/* What can be found wrong now must not wait for the end of a long run. */
static bool check_before_recording(struct options *options, struct diag *diag)
{
    const char *baseline = options->state.baseline;
    if (options->convert && !converter_named(options->convert, diag))
        return false;
    if (baseline && strcmp(baseline, "-") != 0 && access(baseline, R_OK) != 0)
        return diag_fail(diag, (struct where){baseline, 0}, "%s", strerror(errno));
    return check_result_path(options, options->save, diag) && check_result_path(options, options->output, diag);
}

static bool can_be_read_back(const char *path)
{
    struct stat status;
    return !is_standard_output(path) && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

enum exit_status actions_record(struct options *options)
{
    const struct record_options *asked = &options->record;
    const bool wants_browser = options_want_browser(options);
    const bool prints_result =
        !wants_browser && (options->convert || options_want_view(options)) && is_standard_output(options->output);
    const struct record_request request = {
        .command = (const char *const *)asked->command,
        .tool = asked->tool,
        .tool_path = asked->tool_path,
        .tool_options = asked->tool_options.items,
        .tool_option_count = asked->tool_options.count,
        .interval_ms = asked->interval_ms,
        .rss_file = can_be_read_back(options->save) ? options->save : NULL,
        .output_to_errors = prints_result || (options->save && is_standard_output(options->save)),
    };
    struct diag diag = {0};
    struct record_result recording = {0};
    enum exit_status status;
    if (check_before_recording(options, &diag) && record(&request, &recording, &diag)) {
        report_recording(options, &recording);
        status = open_recording(options, &recording, wants_browser);
    } else {
        status = report_failure(&diag);
    }
    if (recording.failure && status != EXIT_USAGE)
        status = EXIT_COMMAND_FAILED;
    record_result_free(&recording);
    diag_free(&diag);
    return status;
}
