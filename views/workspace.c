/* A profile with its baselines and their queries. */
#include "views/workspace.h"

#include "core/base/output_file.h"
#include "views/display/namesakes.h"

/* A query, with or without a baseline. All are kept, since history may return to any. */
struct pairing {
    const char *path; /* NULL without a baseline */
    struct profile *baseline;
    struct query *query;
};

struct workspace {
    struct profile *profile;
    struct word_list inputs;
    const struct load_options *options;
    struct state_pool *pool;
    VECTOR(struct pairing) pairings;
    VECTOR(struct namesakes) namesakes;
    struct diag warnings;
    struct text paths_read; /* each ended by a NUL */
};

struct workspace *workspace_adopt(struct profile *profile, struct word_list inputs, const struct load_options *options,
                                  struct state_pool *pool, struct diag *diag)
{
    struct workspace *workspace = memory_alloc(1, sizeof *workspace);
    if (diag_allocated(diag, workspace))
        *workspace = (struct workspace){.profile = profile, .inputs = inputs, .options = options, .pool = pool};
    else
        profile_free(profile);
    return workspace;
}

struct workspace *workspace_load(struct word_list inputs, const struct load_options *options, struct state_pool *pool,
                                 struct choices *choices, struct diag *diag)
{
    struct text paths_read = {0};
    struct load_options noting = *options;
    noting.paths_read = &paths_read;
    struct profile *profile = load_profile(inputs.items, inputs.count, &noting, choices, diag);
    struct workspace *workspace = profile ? workspace_adopt(profile, inputs, options, pool, diag) : NULL;
    if (workspace)
        workspace->paths_read = paths_read;
    else
        text_free(&paths_read);
    return workspace;
}

void workspace_free(struct workspace *workspace)
{
    if (!workspace)
        return;
    for (size_t i = 0; i < workspace->namesakes.count; i++)
        vector_free(&workspace->namesakes.items[i].by_item);
    for (size_t i = 0; i < workspace->pairings.count; i++) {
        query_free(workspace->pairings.items[i].query);
        profile_free(workspace->pairings.items[i].baseline);
    }
    vector_free(&workspace->namesakes);
    vector_free(&workspace->pairings);
    diag_free(&workspace->warnings);
    text_free(&workspace->paths_read);
    profile_free(workspace->profile);
    memory_free(workspace);
}

const struct profile *workspace_profile(const struct workspace *workspace)
{
    return workspace->profile;
}

struct state_pool *workspace_pool(const struct workspace *workspace)
{
    return workspace->pool;
}

bool workspace_add_warnings(struct workspace *workspace, const struct diag *from)
{
    for (size_t i = 0; i < from->warnings.count; i++)
        diag_add_warning(&workspace->warnings, &from->warnings.items[i]);
    return diag_ok(&workspace->warnings);
}

const struct diag *workspace_warnings(const struct workspace *workspace)
{
    return &workspace->warnings;
}

struct word_list workspace_inputs(const struct workspace *workspace)
{
    return workspace->inputs;
}

const struct load_options *workspace_load_options(const struct workspace *workspace)
{
    return workspace->options;
}

/* --format and --binary tell of the profile: a baseline is often a saved file, and always of another build. */
static struct profile *load_baseline(struct workspace *workspace, const char *path, struct diag *diag)
{
    struct load_options options = *workspace->options;
    options.format = options.read.binary = NULL;
    options.paths_read = &workspace->paths_read;
    return load_profile(&path, 1, &options, NULL, diag);
}

struct query *workspace_query(struct workspace *workspace, const struct view_state *state, struct diag *diag)
{
    for (size_t i = 0; i < workspace->pairings.count; i++)
        if (slice_equal(slice_of(workspace->pairings.items[i].path), slice_of(state->baseline)))
            return workspace->pairings.items[i].query;
    struct pairing pairing = {.path = state->baseline};
    if (!diag_allocated(diag, vector_reserve(&workspace->pairings, 1)) ||
        (pairing.path && !(pairing.baseline = load_baseline(workspace, pairing.path, diag))))
        return NULL;
    pairing.query = query_new(workspace->profile, pairing.baseline, workspace->options->read.remaps, diag);
    if (pairing.query)
        workspace->pairings.items[workspace->pairings.count++] = pairing;
    else
        profile_free(pairing.baseline);
    return pairing.query;
}

static bool add_lenses(struct selection *selection, enum lens_kind kind, struct word_list texts, struct diag *diag)
{
    for (size_t i = 0; i < texts.count; i++) {
        if (selection->lens_count == MAX_LENSES)
            return diag_usage(diag, "at most %d lenses can be on at once", MAX_LENSES);
        selection->lenses[selection->lens_count++] = (struct lens){kind, texts.items[i]};
    }
    return true;
}

struct sums *workspace_select(struct workspace *workspace, const struct view_state *state, struct diag *diag)
{
    struct selection selection = {
        .metric = state->metric,
        .threads = state->threads,
        .snapshot = state->snapshot,
        .group_by = state->group_by,
        .zoom = state->zoom,
        .fold_recursion = state->fold_recursion,
        .baseline_threads = state->baseline_threads,
        .baseline_snapshot = state->baseline_snapshot,
    };
    struct query *query = workspace_query(workspace, state, diag);
    const bool ok = query && add_lenses(&selection, LENS_FOCUS, state->focus, diag) &&
                    add_lenses(&selection, LENS_IGNORE, state->ignore, diag) &&
                    add_lenses(&selection, LENS_HIDE, state->hide, diag) &&
                    add_lenses(&selection, LENS_ONLY, state->only, diag);
    return ok ? query_select(query, &selection, diag) : NULL;
}

const struct namesakes *workspace_namesakes(struct workspace *workspace, const struct items *items)
{
    size_t index = 0;
    while (index < workspace->namesakes.count && workspace->namesakes.items[index].items != items)
        index++;
    if (index == workspace->namesakes.count && !vector_push(&workspace->namesakes, (struct namesakes){.items = items}))
        return NULL;
    struct namesakes *namesakes = &workspace->namesakes.items[index];
    return namesakes_update(namesakes) ? namesakes : NULL;
}

void workspace_note_read(struct workspace *workspace, const char *path)
{
    text_append(&workspace->paths_read, (struct slice){path, strlen(path) + 1});
}

bool workspace_reads(const struct workspace *workspace, const char *path)
{
    const struct read_options *read = &workspace->options->read;
    if (!output_has_old_file(path))
        return false;
    /* If the list is incomplete for want of memory, any file may have been read. */
    bool reads =
        workspace->paths_read.failed || output_is_file(path, read->binary) || output_is_file(path, read->policy);
    for (size_t i = 0; i < workspace->inputs.count && !reads; i++)
        reads = output_is_file(path, workspace->inputs.items[i]);
    for (struct slice rest = text_slice(&workspace->paths_read); rest.length && !reads;)
        reads = output_is_file(path, slice_take_field(&rest, '\0').data);
    return reads;
}
