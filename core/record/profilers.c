/* Running valgrind's tools and perf with good defaults, and finding what they wrote. */
#include "core/record/profilers.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/input/source.h"
#include "core/record/command.h"

enum { MOST_DEFAULTS = 8, SECONDS_BETWEEN_CHECKS = 60 };

struct profiler {
    const char *name, *program;
    const char *how_to_install;
    const char *defaults[MOST_DEFAULTS]; /* the user's options follow, and so override them */
    const char *default_event;           /* unless the user names one, since events add up */
    const char *output_option, *file_stem;
    const char
        *file_suffix; /* valgrind puts each process's id for %p, so that children do not write over their parent */
};

#define INSTALL_VALGRIND                                                                                               \
    "install the package valgrind, as in `sudo apt-get install valgrind` or `sudo dnf install valgrind`"

static const struct profiler profilers[] = {
    {"massif",
     "valgrind",
     INSTALL_VALGRIND,
     {"--tool=massif", "--quiet", "--threshold=0", "--detailed-freq=1", "--peak-inaccuracy=0.5", "--depth=100"},
     NULL,
     "--massif-out-file=",
     "massif.out",
     ".%p"},
    {"callgrind",
     "valgrind",
     INSTALL_VALGRIND,
     {"--tool=callgrind", "--quiet", "--separate-threads=yes"},
     NULL,
     "--callgrind-out-file=",
     "callgrind.out",
     ".%p"},
    {"dhat",
     "valgrind",
     INSTALL_VALGRIND,
     {"--tool=dhat", "--quiet", "--num-callers=100"},
     NULL,
     "--dhat-out-file=",
     "dhat.out",
     ".%p"},
    {"perf",
     "perf",
     "install it, as in `sudo apt-get install linux-perf` or `sudo dnf install perf`",
     {"record", "-g", "--freq=999"},
     "--event=cpu-clock",
     "--output=",
     "perf.data",
     ""},
};

typedef VECTOR(const char *) word_vector;

static const struct profiler *profiler_named(const char *name, struct diag *diag)
{
    struct text names = {0};
    const struct profiler *found = NULL;
    for (size_t i = 0; i < COUNT_OF(profilers); i++) {
        text_format(&names, ", %s", profilers[i].name);
        if (strcmp(profilers[i].name, name) == 0)
            found = &profilers[i];
    }
    if (!found)
        diag_usage(diag, "no tool is called '%s'; there are: rss%s", name, text_string(&names));
    text_free(&names);
    return found;
}

/* Whether `name` is `prefix`, or goes on from it as the profilers' names do: with numbers after '.' or '-'. */
static bool continues(struct slice name, struct slice prefix, bool is_pattern)
{
    const struct slice rest = slice_from(name, prefix.length);
    if (!slice_equal(slice_head(name, prefix.length), prefix))
        return false;
    return is_pattern || rest.length == 0 ||
           (rest.length > 1 && (*rest.data == '.' || *rest.data == '-') && is_digit(rest.data[1]));
}

/* Lists the files that an output name, which may hold a '%' code, stands for, if they changed at `since` or later. */
static bool list_files(const char *output, int64_t since, word_vector *files, struct arena *arena, struct diag *diag)
{
    const struct slice fixed = slice_head(slice_of(output), strcspn(output, "%")), prefix = slice_base_name(fixed);
    const char *folder_path =
        prefix.length == fixed.length ? "." : arena_copy(arena, slice_head(fixed, fixed.length - prefix.length));
    struct source_set *set = source_set_new(0);
    struct source *folder = diag_allocated(diag, set && folder_path) ? source_named(set, folder_path, diag) : NULL;
    source_list entries = {0};
    if (folder)
        source_list_folder(folder, &entries, diag);
    for (size_t i = 0; i < entries.count; i++) {
        const struct source *entry = entries.items[i];
        if (!continues(slice_of(entry->base), prefix, output[fixed.length] == '%'))
            continue;
        const struct source_status status = source_status(entry);
        if (since == 0 || (status.size > 0 && status.modified >= since)) {
            const char *name = arena_copy(arena, slice_of(entry->name));
            diag_allocated(diag, name && vector_push(files, name));
        }
    }
    vector_free(&entries);
    source_set_free(set);
    return diag_ok(diag);
}

const char *unused_file_prefix(const char *stem, struct arena *arena, struct diag *diag)
{
    const char *elsewhere = getenv("TMPDIR");
    const char *folder = access(".", R_OK | W_OK) == 0 ? NULL : (elsewhere && *elsewhere ? elsewhere : "/tmp");
    /* In a container the same process id comes up again and again. */
    for (unsigned number = (unsigned)getpid();; number++) {
        const char *prefix = arena_format(arena, "%s%s%s.%u", folder ? folder : "", folder ? "/" : "", stem, number);
        const char *pattern = prefix ? arena_format(arena, "%s%%", prefix) : NULL;
        word_vector taken = {0};
        const bool is_listed = diag_allocated(diag, pattern != NULL) && list_files(pattern, 0, &taken, arena, diag);
        const bool is_unused = taken.count == 0;
        vector_free(&taken);
        if (!is_listed || is_unused)
            return is_listed ? prefix : NULL;
    }
}

/* The value that the user's options last give to `long_form` ("--name="), or to "-x" if `short_form` is given. */
static const char *option_value(const struct record_request *request, const char *long_form, const char *short_form)
{
    const char *value = NULL;
    const struct slice bare = slice_head(slice_of(long_form), strlen(long_form) - 1);
    for (size_t i = 0; i < request->tool_option_count; i++) {
        struct slice word = slice_of(request->tool_options[i]);
        const bool stands_alone = short_form && (slice_is(word, short_form) || slice_equal(word, bare));
        if (stands_alone && i + 1 < request->tool_option_count)
            value = request->tool_options[++i];
        else if (slice_take(&word, long_form) || (short_form && slice_take(&word, short_form)))
            value = word.data;
    }
    return value;
}

/* Gives the name of the output, or NULL on failure. */
static const char *compose(const struct profiler *profiler, const struct record_request *request, word_vector *words,
                           struct arena *arena, struct diag *diag)
{
    const bool is_perf = profiler->default_event != NULL;
    bool has_memory = vector_push(words, request->tool_path ? request->tool_path : profiler->program);
    for (size_t i = 0; i < MOST_DEFAULTS && profiler->defaults[i]; i++)
        has_memory = has_memory && vector_push(words, profiler->defaults[i]);
    if (is_perf && !option_value(request, "--event=", "-e"))
        has_memory = has_memory && vector_push(words, profiler->default_event);
    const char *output = option_value(request, profiler->output_option, is_perf ? "-o" : NULL);
    if (!output) {
        const char *prefix = unused_file_prefix(profiler->file_stem, arena, diag);
        const char *option =
            prefix ? arena_format(arena, "%s%s%s", profiler->output_option, prefix, profiler->file_suffix) : NULL;
        has_memory = has_memory && option && vector_push(words, option);
        output = option ? option + strlen(profiler->output_option) : NULL;
    }
    for (size_t i = 0; i < request->tool_option_count; i++)
        has_memory = has_memory && vector_push(words, request->tool_options[i]);
    has_memory = has_memory && vector_push(words, "--");
    for (const char *const *word = request->command; *word; word++)
        has_memory = has_memory && vector_push(words, *word);
    return diag_allocated(diag, has_memory && vector_push(words, NULL)) ? output : NULL;
}

static bool run_profiler(const struct profiler *profiler, const struct record_request *request,
                         const char *const *words, struct record_result *recording, struct diag *diag)
{
    /* Both would otherwise ask a server for debug information. */
    static const char *const environment[] = {"DEBUGINFOD_URLS", NULL};
    struct command command;
    if (!command_start(&command, words, environment, request->output_to_errors))
        return diag_fail(diag, NOWHERE, "cannot run %s: %s; %s, or name it with --tool-path=FILE", words[0],
                         strerror(command.process.error_number), profiler->how_to_install);
    while (command_runs_after(&command, SECONDS_BETWEEN_CHECKS))
        continue;
    command_finish(&command, recording, diag);
    return diag_ok(diag);
}

bool record_with_profiler(const struct record_request *request, struct record_result *recording, struct diag *diag)
{
    const struct profiler *profiler = profiler_named(request->tool, diag);
    word_vector words = {0}, files = {0};
    const char *output = profiler ? compose(profiler, request, &words, &recording->arena, diag) : NULL;
    const int64_t start = (int64_t)time(NULL) - 1; /* a file system's clock is coarser */
    if (output && run_profiler(profiler, request, words.items, recording, diag)) {
        /* A name of our own is new, so the clock of a file server does not matter. */
        const bool is_users = option_value(request, profiler->output_option, profiler->default_event ? "-o" : NULL);
        list_files(output, is_users ? start : 1, &files, &recording->arena, diag);
    }
    for (size_t i = 0; i < files.count; i++)
        diag_allocated(diag, vector_push(&recording->files, files.items[i]));
    if (diag_ok(diag) && files.count == 0) {
        diag_fail(diag, NOWHERE, "%s %s and wrote no profile", words.items ? words.items[0] : "the profiler",
                  recording->failure ? recording->failure : "ended");
        recording->failure = NULL; /* it was the profiler's */
    }
    vector_free(&words);
    vector_free(&files);
    return diag_ok(diag);
}
