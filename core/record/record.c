/* Running a command under a profiler, and noting where and how it ran. */
#include "core/record/record.h"

#include <errno.h>
#include <sys/utsname.h>

#include "core/base/output_file.h"
#include "core/base/shell.h"
#include "core/export/save.h"
#include "core/record/outputs.h"
#include "core/record/profilers.h"
#include "core/record/rss.h"

static bool note_facts(const struct record_request *request, struct record_result *recording, struct diag *diag)
{
    struct text command = {0};
    for (const char *const *word = request->command; *word; word++) {
        text_append_string(&command, word == request->command ? "" : " ");
        shell_quote(&command, *word);
    }
    struct utsname system = {0};
    uname(&system);
    char buffer[4096];
    const struct slice cpu = proc_cpu_name(buffer, sizeof buffer);
    const struct {
        const char *key;
        struct slice value;
    } facts[RECORD_FACT_COUNT] = {
        {"command", text_slice(&command)},
        {"host", slice_of(system.nodename)},
        {"cpu", cpu.length ? cpu : slice_of(system.machine)},
        {"outcome", slice_of(recording->failure ? recording->failure : "exited with status 0")},
    };
    for (size_t i = 0; i < RECORD_FACT_COUNT; i++) {
        recording->facts[2 * i] = facts[i].key;
        recording->facts[2 * i + 1] = arena_copy(&recording->arena, facts[i].value);
        diag_allocated(diag, recording->facts[2 * i + 1] && !command.failed);
    }
    text_free(&command);
    return diag_ok(diag);
}

static bool fail_to_run(const struct record_request *request, int error_number, struct record_result *recording,
                        struct diag *diag)
{
    recording->failure = "could not be run";
    return diag_fail(diag, NOWHERE, "cannot run %s: %s", request->command[0],
                     error_number == ENOENT ? "no such command" : strerror(error_number));
}

/* The builder's diag gathers the profile's warnings, and so is not the caller's. */
static struct profile *profile_rss(const struct record_request *request, struct record_result *recording,
                                   struct diag *diag)
{
    struct builder *builder = builder_new(diag);
    if (!builder)
        return NULL;
    struct family family;
    struct command command;
    family_prepare(&family);
    if (command_start(&command, request->command, NULL, request->output_to_errors)) {
        family_begin(&family, command.process.pid);
        rss_watch(&command, &family, request->interval_ms, builder, diag);
        command_finish(&command, recording, diag);
    } else {
        fail_to_run(request, command.process.error_number, recording, diag);
    }
    family_free(&family);
    if (note_facts(request, recording, diag)) {
        for (const char *const *fact = recording->facts; *fact; fact += 2)
            builder_metadata(builder, slice_of(fact[0]), slice_of(fact[1]));
    }
    builder_describe(builder, slice_base_name(slice_of(request->command[0])).data, "rss");
    return builder_freeze(builder);
}

static bool record_rss(const struct record_request *request, struct record_result *recording, struct diag *diag)
{
    if (request->tool_path || request->tool_option_count)
        return diag_usage(diag, "--tool-path and --tool-option need a --tool other than rss, which is built in");
    if (!proc_shows_this_process())
        return diag_fail(diag, NOWHERE, "--tool=rss needs /proc, which does not show this process");
    const char *path = request->rss_file;
    if (!path && (path = outputs_unused_prefix("rss", &recording->arena, diag)))
        path = arena_format(&recording->arena, "%s.ncprof", path);
    /* The file is opened first, so that a long run is not lost to a wrong name. */
    struct output_file file;
    if (!diag_allocated(diag, path && vector_push(&recording->files, path)) || !output_open(&file, path, diag))
        return false;
    struct diag of_profile = {0};
    struct profile *profile = profile_rss(request, recording, &of_profile);
    if (profile)
        save_profile(profile, (struct remaps){0}, file.stream, diag);
    else
        diag_absorb(diag, &of_profile, 0);
    profile_free(profile);
    diag_free(&of_profile);
    return output_close(&file, diag);
}

bool record(const struct record_request *request, struct record_result *recording, struct diag *diag)
{
    if (!request->tool || strcmp(request->tool, "rss") == 0)
        return record_rss(request, recording, diag);
    if (request->interval_ms)
        return diag_usage(diag, "--interval is for --tool=rss; give %s its own option with --tool-option",
                          request->tool);
    struct text path = {0};
    const bool is_found = process_find_program(request->command[0], &path);
    diag_allocated(diag, !path.failed);
    text_free(&path);
    if (!is_found && diag_ok(diag))
        return fail_to_run(request, ENOENT, recording, diag);
    return diag_ok(diag) && record_with_profiler(request, recording, diag) && note_facts(request, recording, diag);
}

void record_result_free(struct record_result *recording)
{
    vector_free(&recording->files);
    arena_free(&recording->arena);
}
