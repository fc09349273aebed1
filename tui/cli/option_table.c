/* The options, and how each takes its value. */
#include "tui/cli/option_table.h"

#include "core/base/number.h"

#define FIELD(member) offsetof(struct options, member)

static void *field_of(struct options *options, const struct option_entry *entry)
{
    return (char *)options + entry->field;
}

static bool refuse(const struct option_entry *entry, const char *value, const char *wanted, struct diag *diag)
{
    return diag_usage(diag, "--%s takes %s, not '%s'", entry->name, wanted, value);
}

static bool set_flag(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    (void)value, (void)diag;
    *(bool *)field_of(options, entry) = true;
    return true;
}

/* An empty value is refused, so that an unset variable in a script cannot pass for the default. */
static bool check_not_empty(const struct option_entry *entry, const char *value, struct diag *diag)
{
    return !value || *value ||
           diag_usage(diag, "--%s needs a value: --%s=%s", entry->name, entry->name, entry->argument);
}

static bool set_text(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    if (!check_not_empty(entry, value, diag))
        return false;
    *(const char **)field_of(options, entry) = value ? value : "";
    return true;
}

/* A list with commas, to which a repeat of the option adds. */
static bool join_text(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    const char *earlier = *(const char **)field_of(options, entry);
    if (earlier && !(value = arena_format(&options->pool.arena, "%s,%s", earlier, value)))
        return diag_out_of_memory(diag);
    return set_text(options, entry, value, diag);
}

static bool add_word(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    return diag_allocated(diag, pool_append_word(&options->pool, field_of(options, entry), slice_of(value)));
}

static bool add_lens(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    return check_not_empty(entry, value, diag) && add_word(options, entry, value, diag);
}

static bool parse_count(const struct option_entry *entry, const char *value, uint64_t *count, struct diag *diag)
{
    return (number_parse_u64(slice_of(value), count) && *count > 0) ||
           refuse(entry, value, "a whole number from 1 up", diag);
}

static bool set_count(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    return parse_count(entry, value, field_of(options, entry), diag);
}

static bool set_jobs(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    enum { MOST_JOBS = 1024 };
    uint64_t jobs = 0;
    if (!parse_count(entry, value, &jobs, diag))
        return false;
    options->load.read.jobs = jobs < MOST_JOBS ? (unsigned)jobs : MOST_JOBS;
    return true;
}

static bool set_view(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    (void)entry;
    if (view_named(value)) {
        options->state.view = view_named(value);
        return true;
    }
    struct text names = {0};
    for (size_t i = 0; i < view_count(); i++)
        text_format(&names, "%s%s", i ? ", " : "", view_at(i)->name);
    diag_usage(diag, "there is no view '%s'; there are %s", value, text_string(&names));
    text_free(&names);
    return false;
}

static bool set_sort(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    (void)entry;
    struct slice column = slice_of(value);
    struct view_memory *memory = &options->sort;
    *memory = (struct view_memory){0};
    if (slice_take_end(&column, ":asc"))
        memory->direction = DIRECTION_ASCENDING;
    else if (slice_take_end(&column, ":desc"))
        memory->direction = DIRECTION_DESCENDING;
    return column.length == 0 || diag_allocated(diag, (memory->sort = pool_keep(&options->pool, column)));
}

static bool set_format(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    (void)value;
    if (options->has_format && options->format != entry->field)
        return diag_usage(diag, "choose only one of --csv, --json, --tsv and --text");
    options->has_format = true;
    options->format = (enum export_format)entry->field;
    return true;
}

static bool set_limit(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    struct slice number = slice_of(value);
    slice_take_end(&number, "%");
    options->has_fail_above = true;
    return (number_parse_double(number, &options->fail_above) && options->fail_above >= 0) ||
           refuse(entry, value, "a percentage such as 5%", diag);
}

static bool add_remap(struct options *options, const struct option_entry *entry, const char *value, struct diag *diag)
{
    struct remaps *remaps = &options->load.read.remaps;
    struct word_list rules = {remaps->rules, remaps->count};
    if (!strchr(value, '='))
        return refuse(entry, value, "OLD=NEW", diag);
    if (!pool_append_word(&options->pool, &rules, slice_of(value)))
        return diag_out_of_memory(diag);
    *remaps = (struct remaps){rules.items, rules.count};
    return true;
}

#define TEXT(member) set_text, .field = FIELD(member)
#define JOINED(member) join_text, .field = FIELD(member)
#define FLAG(member) set_flag, .field = FIELD(member)
#define WORDS(member) add_word, .field = FIELD(member)
#define LENS(member) add_lens, .field = FIELD(member)
#define COUNT(member) set_count, .field = FIELD(member)

/* clang-format off */
const struct option_entry option_table[] = {
    {"view", "NAME", "which view to open; see the list below", set_view, .section = "What to show"},
    {"function", "NAME", "the subject: all of exactly that name, or else the hottest that it matches",
     TEXT(state.function)},
    {"metric", "NAME", "what is summed, such as time or heap", TEXT(state.metric)},
    {"also", "METRIC,...", "more metrics side by side", JOINED(state.also)},
    {"thread", "ID,...", "sum only these threads, such as 0-3,7", JOINED(state.threads)},
    {"snapshot", "N|peak|last", "which snapshot to sum; the peak by default", TEXT(state.snapshot)},
    {"group-by", "WHAT", "what one row stands for: function, line, file, module, type or a label",
     TEXT(state.group_by)},
    {"by-rank", NULL, "in the threads view, add up the threads of each rank", FLAG(state.by_rank)},
    {"per-thread", NULL, "print the view once for each thread", FLAG(state.per_thread)},
    {"sort", "COLUMN[:asc|:desc]", "the order of the rows; ties go by name", .apply = set_sort},
    {"top", "N", "only the first N rows", COUNT(state.top)},

    {"filter", "RE", "show only rows whose name matches; no figure changes", TEXT(state.filter),
     .section = "Lenses"},
    {"focus", "RE", "keep only stacks through a match", LENS(state.focus)},
    {"ignore", "RE", "drop stacks through a match", LENS(state.ignore)},
    {"hide", "RE", "take matching frames out, and give their cost to the caller", LENS(state.hide)},
    {"only", "WHAT=NAME", "keep only the self cost of one group, such as module=libc.so.6", LENS(state.only)},
    {"zoom", "A;B;C", "make that path the root", TEXT(state.zoom)},
    {"fold-recursion", NULL, "count a recursive run of frames as one", FLAG(state.fold_recursion)},
    {"invert", NULL, "draw the flame from its leaves", FLAG(state.invert)},

    {"baseline", "FILE", "compare with another profile", TEXT(state.baseline), .section = "Comparing"},
    {"baseline-thread", "ID", "which threads of the baseline, or else of the profile itself",
     JOINED(state.baseline_threads)},
    {"baseline-snapshot", "N", "which snapshot of the baseline, or else of the profile itself",
     TEXT(state.baseline_snapshot)},
    {"fail-above", "N%", "exit 3 if the total or any function's self cost grew by more than N% of the baseline's total",
     .apply = set_limit},

    {"csv", NULL, "print the view as CSV", set_format, EXPORT_CSV, .section = "Output"},
    {"json", NULL, "print the view as JSON", set_format, .field = EXPORT_JSON},
    {"tsv", NULL, "print the view with tabs between the fields", set_format, .field = EXPORT_TSV},
    {"text", NULL, "print the view as aligned text", set_format, .field = EXPORT_TEXT},
    {"output", "FILE", "write there; its extension picks the format, unless one is given", TEXT(output), .letter = 'o'},
    {"save", "FILE", "write the whole profile as ncprof's own self-contained file", TEXT(save)},
    {"convert", "FORMAT", "write the selection as folded, pprof, callgrind, speedscope or svg", TEXT(convert)},
    {"shard", "K/N", "with --save=FOLDER, read only the Kth of N parts of the input; by default as Slurm or MPI says",
     TEXT(shard), .argument_is_optional = true},
    {"whole-names", NULL, "do not shorten C++ names on screen and in text", FLAG(whole_names)},
    {"theme", "NAME", "the browser's colours", TEXT(theme)},

    {"format", "NAME", "the input's format, which is otherwise detected", TEXT(load.format), .section = "Input"},
    {"binary", "FILE", "the program, or a folder of programs and libraries, whose symbols name raw addresses", TEXT(load.read.binary)},
    {"policy", "FILE", "a dmprof policy, whose components become the rows", TEXT(load.read.policy)},
    {"remap", "OLD=NEW", "rewrite paths that start with OLD", .apply = add_remap},
    {"jobs", "N", "workers for loading; by default one for each CPU, at most 16", set_jobs, .letter = 'j'},
    {"max-expansion", "N", "let compressed input expand N times, with a window of N MiB", COUNT(load.max_expansion)},

    {"tool", "NAME", "rss (the default), massif, callgrind, dhat or perf", TEXT(record.tool),
     .section = "Recording", .is_for_record = true},
    {"tool-path", "FILE", "the profiler to run", TEXT(record.tool_path), .is_for_record = true},
    {"tool-option", "WORD", "one more argument for the profiler", WORDS(record.tool_options), .is_for_record = true},
    {"interval", "MS", "how often rss looks; 10 by default", COUNT(record.interval_ms), .is_for_record = true},

    {"help", NULL, "print this help", FLAG(wants_help), .section = "About", .letter = 'h'},
    {"version", NULL, "print the version and the optional libraries", FLAG(wants_version), .letter = 'V'},
    {0},
};
/* clang-format on */
