/* Reading each run, and making one profile of them. */
#include "core/formats/load/load.h"

#include <sched.h>

#include "core/base/compare.h"
#include "core/base/limits.h"
#include "core/formats/load/detect.h"
#include "core/formats/load/runs.h"

/* A run that has been read. It keeps its own warnings, since it may yet be left out. */
struct loaded_run {
    const struct run *run;
    struct builder *builder;
    struct diag diag;
};

static unsigned usable_cpus(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return LIMIT_JOBS; /* there are more than the set can hold */
    return CPU_COUNT(&cpus) < LIMIT_JOBS ? (unsigned)CPU_COUNT(&cpus) : LIMIT_JOBS;
}

/* The first files of a run stand for the rest: asking for every size would cost a good part of reading them. */
static void begin_progress(const struct runs *runs, struct progress *progress)
{
    enum { MOST_FILES_MEASURED = 64 };
    if (!progress)
        return;
    uint64_t total = 0, file_count = 0;
    bool has_pipe = false;
    for (size_t i = 0; i < runs->list.count; i++) {
        const source_list *files = &runs->list.items[i].files;
        const size_t measured = MIN(files->count, MOST_FILES_MEASURED);
        uint64_t size = 0;
        for (size_t file = 0; file < measured; file++) {
            size += source_status(files->items[file]).size;
            has_pipe |= files->items[file]->is_pipe;
        }
        total += measured ? size * files->count / measured : 0;
        file_count += files->count;
    }
    /* A pipe has no size, and what detection took from it is not read again. */
    const uint64_t done = has_pipe ? progress->done : 0;
    progress_begin(progress, has_pipe ? 0 : total);
    progress->done = done;
    progress->files_total = file_count;
}

static void read_streams(const struct reader *reader, struct reading *reading)
{
    for (size_t i = 0; i < reading->file_count && diag_ok(reading->diag); i++) {
        struct stream *stream = source_open(reading->files[i], reader->mode, reading->diag);
        if (stream && !reader->read_stream(reading, stream))
            diag_fail(reading->diag, stream_where(stream), "cannot be read as %s", reader->name);
        stream_close(stream);
    }
}

static void read_run(struct loaded_run *loaded, const struct read_options *options)
{
    const struct run *run = loaded->run;
    const struct reader *reader = run->reader;
    struct diag *diag = &loaded->diag;
    const struct where where = {run->named_after->name, 0};
    if (options->policy && !reader->takes_policy)
        diag_usage(diag, "--policy does not apply to %s, which is a %s profile", where.file, reader->name);
    loaded->builder = diag_ok(diag) ? builder_new(diag) : NULL;
    if (!loaded->builder || run->files.count == 0)
        return;
    struct reading reading = {run->files.items, run->files.count, loaded->builder, diag, options};
    if (!reader->read_run)
        read_streams(reader, &reading);
    else if (!reader->read_run(&reading))
        diag_fail(diag, where, "cannot be read as %s", reader->name);

    const struct profile *profile = builder_so_far(loaded->builder);
    if (profile->metrics.count == 0)
        diag_fail(diag, where, "holds no figures");
    if (profile->format == EMPTY_STRING)
        builder_describe(loaded->builder, "", reader->name);
    for (size_t topic = 0; topic < ADVICE_COUNT; topic++) {
        if (profile->advice[topic] == EMPTY_STRING)
            builder_advise(loaded->builder, (enum advice)topic, reader->advice[topic]);
    }
    diag_locate(diag, where.file);
}

static double peak_weight(const struct loaded_run *loaded)
{
    const struct profile *profile = builder_so_far(loaded->builder);
    double peak = -1;
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        if (profile->snapshots.items[i].weight > peak)
            peak = profile->snapshots.items[i].weight;
    }
    return peak;
}

static bool is_series(const struct loaded_run *loaded)
{
    return loaded->run->membership == PART_OF_SERIES || builder_so_far(loaded->builder)->snapshots.count > 1;
}

static void drop(struct loaded_run *loaded)
{
    builder_free(loaded->builder);
    loaded->builder = NULL;
    diag_free(&loaded->diag);
}

/* Snapshots of different processes do not line up in time, so they cannot be added. */
static void keep_largest_series(struct loaded_run *loaded, size_t count, struct diag *diag)
{
    enum { MOST_NAMED = 8 };
    size_t largest = 0, named = 0;
    for (size_t i = 1; i < count; i++) {
        if (peak_weight(&loaded[i]) > peak_weight(&loaded[largest]))
            largest = i;
    }
    struct text others = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == largest)
            continue;
        if (named++ < MOST_NAMED)
            text_format(&others, "%s%s", named > 1 ? ", " : "", loaded[i].run->named_after->name);
        drop(&loaded[i]);
    }
    if (named > MOST_NAMED)
        text_format(&others, " and %zu more", named - MOST_NAMED);
    diag_warn(diag, (struct where){loaded[largest].run->named_after->name, 0},
              "shown alone, as the largest: snapshots of different processes cannot be added up. Left out: %s",
              text_string(&others));
    diag_allocated(diag, !others.failed);
    text_free(&others);
}

/* Joins runs that turn out to be parts of one, such as the ranks that different hosts wrote. */
static void join_disjoint_runs(struct loaded_run *loaded, size_t count)
{
    struct loaded_run *first = NULL;
    for (struct loaded_run *other = loaded; other < loaded + count; other++) {
        if (!other->builder || !other->run->reader->joins_disjoint_runs)
            continue;
        if (!first) {
            first = other;
        } else if (first->run->reader == other->run->reader && !builder_overlaps(first->builder, other->builder)) {
            builder_merge(first->builder, other->builder, NULL);
            other->builder = NULL;
        }
    }
}

/* Separate runs are called by the last part of their names, unless two would then be alike. */
static bool have_distinct_base_names(const struct loaded_run *loaded, size_t count, struct diag *diag)
{
    struct strings names = {0};
    for (size_t i = 0; i < count; i++)
        diag_allocated(diag, strings_intern(&names, slice_of(loaded[i].run->named_after->base)) != NO_ID);
    const bool are_distinct = strings_count(&names) == count;
    strings_free(&names);
    return are_distinct;
}

static void combine(struct loaded_run *loaded, size_t count, struct builder *builder, struct diag *diag)
{
    bool has_series = false;
    for (size_t i = 0; i < count; i++)
        has_series |= is_series(&loaded[i]);
    if (has_series && count > 1)
        keep_largest_series(loaded, count, diag);
    join_disjoint_runs(loaded, count);

    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        left += loaded[i].builder != NULL;
    const bool uses_base_names = have_distinct_base_names(loaded, count, diag);
    for (size_t i = 0; i < count; i++) {
        const struct source *source = loaded[i].run->named_after;
        const char *run_name = uses_base_names ? source->base : source->name;
        diag_absorb(diag, &loaded[i].diag, 0);
        if (loaded[i].run->files.count == 0)
            continue;
        builder_merge(builder, loaded[i].builder, left > 1 ? run_name : NULL);
        loaded[i].builder = NULL;
    }
}

/* Such as a killed child, of which there is only a cut dump. */
static bool is_useless_process(const struct loaded_run *loaded)
{
    return loaded->run->membership == PART_OF_SERIES && loaded->diag.failure == FAILURE_INPUT;
}

/* Only one process is shown anyway, so they do no harm while one is left. Gives the number of runs left. */
static size_t leave_out_useless_processes(struct loaded_run *loaded, size_t count, struct diag *diag)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const struct diag *of_run = &loaded[i].diag;
        if (!is_useless_process(&loaded[i])) {
            memmove(&loaded[kept], &loaded[i], sizeof *loaded);
            builder_redirect(loaded[kept].builder, &loaded[kept].diag);
            kept++;
            continue;
        }
        if (kept == 0 && i + 1 == count)
            diag_absorb(diag, of_run, 0);
        diag_warn(diag, (struct where){of_run->error_file, of_run->error_line}, "left out: %s", of_run->error);
        drop(&loaded[i]);
    }
    return kept;
}

static struct builder *read_runs(const struct runs *runs, const struct read_options *options, struct diag *diag)
{
    size_t count = runs->list.count;
    struct loaded_run *loaded = memory_zeroed(count, sizeof *loaded);
    if (!loaded) {
        diag_out_of_memory(diag);
        return NULL;
    }
    begin_progress(runs, diag->progress);
    for (size_t i = 0; i < count && diag_ok(diag); i++) {
        loaded[i].run = &runs->list.items[i];
        loaded[i].diag.progress = diag->progress;
        read_run(&loaded[i], options);
        if (runs->are_divided && count > 1 && diag_ok(&loaded[i].diag) && is_series(&loaded[i]))
            diag_usage(
                &loaded[i].diag,
                "--shard cannot divide %s and the other inputs: snapshots of different processes cannot be added up",
                loaded[i].run->named_after->name);
        if (diag_ok(&loaded[i].diag))
            builder_pack(loaded[i].builder);
        else if (!is_useless_process(&loaded[i]))
            diag_absorb(diag, &loaded[i].diag, 0);
    }
    if (diag_ok(diag))
        count = leave_out_useless_processes(loaded, count, diag);
    struct builder *builder = diag_ok(diag) ? builder_new(diag) : NULL;
    if (builder)
        combine(loaded, count, builder, diag);
    for (size_t i = 0; i < count; i++)
        drop(&loaded[i]);
    memory_free(loaded);
    return builder;
}

static void describe(struct builder *builder, const source_list *inputs, const struct runs *runs, struct diag *diag)
{
    const struct profile *profile = builder_so_far(builder);
    const struct source *first = inputs->items[inputs->items[0] == runs->program];
    const size_t others = inputs->count - 1 - (runs->program != NULL);
    if (profile->title != EMPTY_STRING && runs->list.count == 1) /* a saved profile keeps its own */
        return;
    if (strcmp(first->name, ".") == 0)
        first = runs->list.items[0].named_after;
    struct text title = {0};
    text_append_string(&title, first->name);
    if (others)
        text_format(&title, " and %zu more", others);
    if (diag_allocated(diag, !title.failed))
        builder_describe(builder, text_string(&title), profile_string(profile, profile->format));
    text_free(&title);
}

static struct profile *read_frozen(const struct runs *runs, const struct load_options *options, struct diag *diag)
{
    const struct run *run = &runs->list.items[0];
    if (runs->list.count > 1 || run->files.count != 1 || !run->reader->read_frozen || options->shard.count ||
        options->read.policy)
        return NULL;
    begin_progress(runs, diag->progress);
    struct profile *profile = run->reader->read_frozen(run->files.items[0], diag);
    if (!profile)
        return NULL;
    diag_absorb(&profile->diag, diag, 0); /* the warnings about the inputs */
    if (diag_allocated(diag, diag_ok(&profile->diag)))
        return profile;
    profile_free(profile);
    return NULL;
}

static struct profile *load_runs(struct runs *runs, const source_list *inputs, const struct load_options *options,
                                 struct diag *diag)
{
    struct profile *saved = read_frozen(runs, options, diag);
    struct shard shard = options->shard;
    if (saved || !diag_ok(diag) || (shard.count && !runs_keep_shard(runs, &shard, diag)))
        return saved;
    struct read_options read_options = options->read;
    if (runs->program)
        read_options.binary = source_disk_path(runs->program);
    if (read_options.jobs == 0)
        read_options.jobs = usable_cpus();
    struct builder *builder = read_runs(runs, &read_options, diag);
    if (!builder)
        return NULL;
    describe(builder, inputs, runs, diag);
    builder_mark_shard(builder, shard);
    for (const char *const *fact = options->facts; fact && *fact; fact += 2)
        builder_default_metadata(builder, slice_of(fact[0]), slice_of(fact[1]));
    return builder_freeze(builder);
}

static struct profile *load_sources(const source_list *inputs, const struct load_options *options,
                                    struct choices *choices, struct diag *diag)
{
    const struct reader *forced = options->format ? reader_named(options->format, diag) : NULL;
    struct runs runs = {.takes_program = !options->read.binary};
    struct profile *profile = diag_ok(diag) && runs_find(inputs, forced, &runs, choices, diag)
                                  ? load_runs(&runs, inputs, options, diag)
                                  : NULL;
    runs_free(&runs);
    return profile;
}

/* Loads the sources, and frees them. The warnings go to the profile, and only a failure to the caller's diag. */
static struct profile *finish_loading(struct source_set *set, source_list *inputs, const struct load_options *options,
                                      struct choices *choices, struct diag *diag)
{
    struct diag of_load = {.progress = diag->progress};
    progress_begin(diag->progress, 0);
    struct profile *profile = inputs->count && diag_ok(diag) ? load_sources(inputs, options, choices, &of_load) : NULL;
    of_load.warnings.count = 0;
    of_load.partial = false;
    diag_absorb(diag, &of_load, 0);
    diag_free(&of_load);
    progress_begin(diag->progress, 0); /* its subject is about to go */
    vector_free(inputs);
    source_set_free(set);
    return profile;
}

static void add_input(source_list *inputs, struct source *source, struct diag *diag)
{
    if (source)
        diag_allocated(diag, vector_push(inputs, source));
}

struct profile *load_profile(const char *const *paths, size_t path_count, const struct load_options *options,
                             struct choices *choices, struct diag *diag)
{
    struct source_set *set = source_set_new(options->max_expansion);
    source_list inputs = {0};
    if (set)
        source_set_note_paths(set, options->paths_read);
    if (diag_allocated(diag, set != NULL) && path_count == 0)
        add_input(&inputs, source_named(set, ".", diag), diag);
    for (size_t i = 0; i < path_count && diag_ok(diag); i++)
        add_input(&inputs, source_named(set, paths[i], diag), diag);
    return finish_loading(set, &inputs, options, choices, diag);
}

struct profile *load_profile_from_memory(struct slice bytes, const char *name, const struct load_options *options,
                                         struct diag *diag)
{
    struct source_set *set = source_set_new(options->max_expansion);
    source_list inputs = {0};
    if (diag_allocated(diag, set != NULL))
        add_input(&inputs, source_from_memory(set, name, bytes, diag), diag);
    return finish_loading(set, &inputs, options, NULL, diag);
}
