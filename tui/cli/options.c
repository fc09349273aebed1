/* Reading the command line by the table of options. */
#include "tui/cli/options.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "tui/cli/option_table.h"

struct parsing {
    struct options *options;
    char **next; /* ended by NULL */
    struct diag *diag;
};

static const struct option_entry *find_option(struct slice name, char letter)
{
    for (const struct option_entry *entry = option_table; entry->name; entry++)
        if (letter ? entry->letter == letter : slice_is(name, entry->name))
            return entry;
    return NULL;
}

/* The option that shares most of its start with a misspelt one. */
static const struct option_entry *nearest_option(struct slice name)
{
    enum { FEWEST_SHARED = 3 };
    const struct option_entry *nearest = NULL;
    size_t most = FEWEST_SHARED - 1;
    for (const struct option_entry *entry = option_table; entry->name; entry++) {
        size_t shared = 0;
        while (shared < name.length && entry->name[shared] == name.data[shared])
            shared++;
        if (shared > most) {
            most = shared;
            nearest = entry;
        }
    }
    return nearest;
}

static bool refuse_unknown(const char *word, struct slice name, struct diag *diag)
{
    const struct option_entry *nearest = nearest_option(name);
    if (nearest)
        return diag_usage(diag, "unknown option '%s'; did you mean --%s? See ncprof --help", word, nearest->name);
    return diag_usage(diag, "unknown option '%s'; see ncprof --help", word);
}

static bool take_option(struct parsing *parsing, const char *word)
{
    const bool is_long = word[1] == '-';
    const char *equals = strchr(word, '='), *start = word + (is_long ? 2 : 1);
    const struct slice name = equals ? slice_between(start, equals) : slice_of(start);
    const struct option_entry *entry = find_option(name, (char)(is_long ? 0 : word[1]));
    const char *value = is_long ? (equals ? equals + 1 : NULL) : (word[2] ? word + 2 : NULL);
    if (!entry || (!is_long && value && !entry->argument))
        return refuse_unknown(word, name, parsing->diag);
    if (entry->is_for_record && !parsing->options->record.is_wanted)
        return diag_usage(parsing->diag, "--%s is for recording: ncprof record --%s=%s -- COMMAND", entry->name,
                          entry->name, entry->argument);
    if (value && !entry->argument)
        return diag_usage(parsing->diag, "--%s takes no value", entry->name);
    if (!value && entry->argument && !entry->argument_is_optional) {
        if (!*parsing->next)
            return diag_usage(parsing->diag, "--%s needs a value: --%s=%s", entry->name, entry->name, entry->argument);
        value = *parsing->next++;
    }
    return entry->apply(parsing->options, entry, value, parsing->diag);
}

static bool take_words(struct parsing *parsing, const char **inputs)
{
    struct options *options = parsing->options;
    bool options_ended = false;
    while (*parsing->next) {
        const char *word = *parsing->next++;
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && word[0] == '-' && word[1]) {
            if (!take_option(parsing, word))
                return false;
        } else if (options->record.is_wanted) {
            options->record.command = parsing->next - 1;
            break;
        } else {
            inputs[options->inputs.count++] = word;
        }
    }
    return true;
}

static bool check_combination(const struct options *options, struct diag *diag)
{
    if (options->wants_help || options->wants_version)
        return true;
    if (options->record.is_wanted && !options->record.command)
        return diag_usage(diag, "nothing to record: ncprof record [OPTION]... -- COMMAND...");
    if (options->has_fail_above && !state_compares(&options->state))
        return diag_usage(diag, "--fail-above needs something to compare with: add --baseline=FILE");
    if (options->shard && !options->save)
        return diag_usage(diag, "--shard needs --save=FOLDER");
    if (options->convert && options->has_format)
        return diag_usage(diag, "--convert writes its own format: leave out --csv, --json, --tsv and --text");
    return true;
}

/* `perf script | ncprof` needs no "-". A pipe that ends without a byte is what a script or ssh leaves, not an input. */
static bool input_is_piped(void)
{
    struct stat input;
    struct pollfd pipe = {.fd = STDIN_FILENO, .events = POLLIN};
    if (fstat(STDIN_FILENO, &input) != 0)
        return false;
    if (S_ISREG(input.st_mode))
        return input.st_size > 0;
    return S_ISFIFO(input.st_mode) && poll(&pipe, 1, -1) > 0 && (pipe.revents & POLLIN);
}

bool options_parse(struct options *options, int argc, char **argv, struct diag *diag)
{
    *options = (struct options){.state = state_default()};
    const char **inputs = (const char **)arena_alloc(&options->pool.arena, ((size_t)argc + 1) * sizeof *inputs);
    struct parsing parsing = {options, argv + (argc > 0), diag};
    options->inputs.items = inputs;
    options->record.is_wanted = argc > 1 && strcmp(argv[1], "record") == 0;
    parsing.next += options->record.is_wanted;
    if (!diag_allocated(diag, inputs) || !take_words(&parsing, inputs) || !check_combination(options, diag))
        return false;
    if (options->inputs.count == 0 && !options->record.is_wanted && !options->wants_help && !options->wants_version)
        inputs[options->inputs.count++] = input_is_piped() ? "-" : ".";
    *state_memory(&options->state) = options->sort;
    state_set_filter(&options->state, options->state.filter);
    if (!options->has_format && options->output)
        options->format = export_format_of_path(options->output);
    return true;
}

void options_free(struct options *options)
{
    pool_free(&options->pool);
}

bool options_read_standard_input(const struct options *options)
{
    for (size_t i = 0; i < options->inputs.count; i++)
        if (strcmp(options->inputs.items[i], "-") == 0)
            return true;
    return false;
}

/* Freed blocks of `large` bytes or more go back to the system, and so do smaller ones beyond `kept` bytes in all. */
static void set_freeing(int large, int kept)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, large);
    mallopt(M_TRIM_THRESHOLD, kept);
#else
    (void)large, (void)kept;
#endif
}

/* What glibc keeps of one worker's freed blocks is of no use to another, and adds a tenth to the peak of some loads.
 * Queries have one thread, and are faster with blocks that were kept. */
struct workspace *options_load(struct options *options, struct choices *choices, struct diag *diag)
{
    enum { LARGE_FOR_LOADING = 1 << 20, LARGE_FOR_QUERIES = 16 << 20 };
    enum { KEPT_FOR_LOADING = 32 << 20, KEPT_FOR_QUERIES = 128 << 20 };
    set_freeing(LARGE_FOR_LOADING, KEPT_FOR_LOADING);
    struct workspace *workspace = workspace_load(options->inputs, &options->load, &options->pool, choices, diag);
    set_freeing(LARGE_FOR_QUERIES, KEPT_FOR_QUERIES);
    return workspace;
}
