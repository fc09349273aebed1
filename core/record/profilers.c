/* Running valgrind's tools and perf with good defaults. */
#include "core/record/profilers.h"

#include <time.h>

#include "core/record/command.h"
#include "core/record/outputs.h"

enum { MOST_DEFAULTS = 6, SECONDS_BETWEEN_CHECKS = 60 };

/* "--name=VALUE". Where there is a short form, also "-xVALUE", and either with the value as the next word. */
struct tool_option {
    const char *name, *short_name;
};

struct tool_program {
    const char *name, *how_to_install;
    const char *if_nothing_is_written;
    bool has_codes_in_names;
};

static const struct tool_program valgrind = {
    .name = "valgrind",
    .how_to_install =
        "install the package valgrind, as in `sudo apt-get install valgrind` or `sudo dnf install valgrind`",
    .if_nothing_is_written = "; if the command execs another program, add --tool-option=--trace-children=yes",
    .has_codes_in_names = true,
};

static const struct tool_program perf = {
    .name = "perf",
    .how_to_install = "install it, as in `sudo apt-get install linux-perf` or `sudo dnf install perf`",
    .if_nothing_is_written = "",
};

struct profiler {
    const char *name;
    const struct tool_program *program;
    /* The user's options follow, and so override them. One that would add to a default, or clash, displaces it. */
    struct {
        const char *word;
        struct tool_option displaced_by;
    } defaults[MOST_DEFAULTS];
    struct tool_option output;
    const char *file_stem;
};

static const struct profiler profilers[] = {
    {.name = "massif",
     .program = &valgrind,
     .defaults = {{.word = "--tool=massif"},
                  {.word = "--quiet"},
                  {.word = "--threshold=0"},
                  {.word = "--detailed-freq=1"},
                  {.word = "--peak-inaccuracy=0.5"},
                  {.word = "--depth=100"}},
     .output = {.name = "--massif-out-file"},
     .file_stem = "massif.out"},
    {.name = "callgrind",
     .program = &valgrind,
     .defaults = {{.word = "--tool=callgrind"}, {.word = "--quiet"}, {.word = "--separate-threads=yes"}},
     .output = {.name = "--callgrind-out-file"},
     .file_stem = "callgrind.out"},
    {.name = "dhat",
     .program = &valgrind,
     .defaults = {{.word = "--tool=dhat"}, {.word = "--quiet"}, {.word = "--num-callers=100"}},
     .output = {.name = "--dhat-out-file"},
     .file_stem = "dhat.out"},
    {.name = "perf",
     .program = &perf,
     .defaults = {{.word = "record"},
                  {.word = "-g"},
                  {.word = "--freq=999", .displaced_by = {"--count", "-c"}},
                  {.word = "--event=cpu-clock", .displaced_by = {"--event", "-e"}}},
     .output = {"--output", "-o"},
     .file_stem = "perf.data"},
};

static const struct profiler *profiler_named(const char *name, struct diag *diag)
{
    struct text names = {0};
    const struct profiler *found = NULL;
    for (size_t i = 0; i < COUNT_OF(profilers); i++) {
        text_format(&names, ", %s", profilers[i].name);
        if (strcmp(profilers[i].name, name) == 0)
            found = &profilers[i];
    }
    if (!found && diag_allocated(diag, !names.failed))
        diag_usage(diag, "no tool is called '%s'; there are: rss%s", name, text_string(&names));
    text_free(&names);
    return found;
}

/* The value that the user's options last give, or NULL. */
static const char *users_value(const struct record_request *request, struct tool_option option)
{
    const char *value = NULL;
    for (size_t i = 0; option.name && i < request->tool_option_count; i++) {
        struct slice word = slice_of(request->tool_options[i]);
        const bool is_long = slice_take(&word, option.name);
        if (!is_long && !(option.short_name && slice_take(&word, option.short_name)))
            continue;
        if (word.length == 0 && option.short_name && i + 1 < request->tool_option_count)
            value = request->tool_options[++i];
        else if (!is_long || slice_take(&word, "="))
            value = word.data;
    }
    return value;
}

/* valgrind puts each process's id for %p, so that children do not write over their parent. NULL on failure. */
static const char *new_output_name(const struct profiler *profiler, struct arena *arena, struct diag *diag)
{
    const char *prefix = outputs_unused_prefix(profiler->file_stem, arena, diag);
    if (!prefix || !profiler->program->has_codes_in_names)
        return prefix;
    struct text escaped = {0};
    for (const char *at = prefix; *at; at++)
        text_append(&escaped, *at == '%' ? SLICE("%%") : (struct slice){at, 1});
    const char *name = escaped.failed ? NULL : arena_format(arena, "%s.%%p", text_string(&escaped));
    text_free(&escaped);
    diag_allocated(diag, name != NULL);
    return name;
}

typedef VECTOR(const char *) word_vector;

/* False when memory runs out. */
static bool compose(const struct profiler *profiler, const struct record_request *request, const char *output_word,
                    word_vector *words)
{
    enum { SINGLE_WORDS = 4 }; /* the program, the output, "--" and NULL */
    size_t command_length = 0;
    while (request->command[command_length])
        command_length++;
    if (!vector_reserve(words, SINGLE_WORDS + MOST_DEFAULTS + request->tool_option_count + command_length))
        return false;
    const char **next = words->items;
    *next++ = request->tool_path ? request->tool_path : profiler->program->name;
    for (size_t i = 0; i < MOST_DEFAULTS && profiler->defaults[i].word; i++) {
        if (!users_value(request, profiler->defaults[i].displaced_by))
            *next++ = profiler->defaults[i].word;
    }
    *next++ = output_word;
    for (size_t i = 0; i < request->tool_option_count; i++)
        *next++ = request->tool_options[i];
    *next++ = "--";
    memcpy(next, request->command, (command_length + 1) * sizeof *next);
    return true;
}

static bool run_profiler(const struct profiler *profiler, const struct record_request *request,
                         const char *const *words, struct record_result *recording, struct diag *diag)
{
    /* Both would otherwise ask a server for debug information. */
    static const char *const environment[] = {"DEBUGINFOD_URLS", NULL};
    struct command command;
    if (!command_start(&command, words, environment, request->output_to_errors))
        return diag_fail(diag, NOWHERE, "cannot run %s: %s; %s, or name it with --tool-path=FILE", words[0],
                         strerror(command.process.error_number), profiler->program->how_to_install);
    while (command_runs_after(&command, SECONDS_BETWEEN_CHECKS))
        continue;
    command_finish(&command, recording, diag);
    return diag_ok(diag);
}

static void fail_for_lack_of_files(const struct profiler *profiler, const char *path, struct record_result *recording,
                                   struct diag *diag)
{
    diag_fail(diag, NOWHERE, "%s %s and wrote no profile%s", path, recording->failure ? recording->failure : "ended",
              recording->failure ? "" : profiler->program->if_nothing_is_written);
    recording->failure = NULL; /* it was the profiler's */
}

bool record_with_profiler(const struct record_request *request, struct record_result *recording, struct diag *diag)
{
    const struct profiler *profiler = profiler_named(request->tool, diag);
    if (!profiler)
        return false;
    const char *users_name = users_value(request, profiler->output);
    const struct outputs outputs = {
        .name = users_name ? users_name : new_output_name(profiler, &recording->arena, diag),
        .has_codes = profiler->program->has_codes_in_names,
        /* A file system's clock is coarser. A name of our own is new, so there a file server's does not matter. */
        .since = users_name ? (int64_t)time(NULL) - 1 : INT64_MIN,
    };
    if (!outputs.name)
        return false;
    const char *output_word = arena_format(&recording->arena, "%s=%s", profiler->output.name, outputs.name);
    word_vector words = {0};
    if (diag_allocated(diag, output_word && compose(profiler, request, output_word, &words)) &&
        run_profiler(profiler, request, words.items, recording, diag) && outputs_find(outputs, recording, diag) &&
        recording->files.count == 0)
        fail_for_lack_of_files(profiler, words.items[0], recording, diag);
    vector_free(&words);
    return diag_ok(diag);
}
