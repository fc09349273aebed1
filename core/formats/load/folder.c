/* Finding the profiles in a folder, and offering a choice if there are several. */
#include "core/base/compare.h"
#include "core/base/sort.h"
#include "core/formats/load/detect.h"
#include "core/formats/load/envelope.h"
#include "core/formats/load/runs.h"

/* A home folder must not take long: the search reads only so much, and goes deeper only while it has found nothing. */
enum { MOST_FILES_PROBED = 20000, MOST_STRAYS_PROBED = 200, MOST_FOLDERS_LISTED = 200, DEEPEST_LONE_FOLDER = 16 };

struct search {
    const struct reader *forced;
    struct runs found;
    struct runs reports; /* files that a reader can only explain, which count if there is nothing else */
    source_list unreadable;
    size_t probes_left;
    struct diag *diag;
};

/* Whether a reader has picked a run's files from the folder by name. */
static const struct reader *gather(struct search *search, struct source *folder, const source_list *entries)
{
    for (const struct reader *const *reader = readers; *reader && diag_ok(search->diag); reader++) {
        if (!(*reader)->gather || (search->forced && search->forced != *reader))
            continue;
        struct run run = {.reader = *reader, .named_after = folder, .membership = PART_OF_RUN, .certainty = SIGNATURE};
        (*reader)->gather(folder, entries, &run.files, search->diag);
        if (run.files.count)
            return runs_add(&search->found, &run, search->diag) ? *reader : NULL;
        vector_free(&run.files);
    }
    return NULL;
}

/* What cannot be read is no profile, and no reason to stop. */
static void forgive(struct diag *diag, struct diag *attempt)
{
    if (attempt->failure == FAILURE_MEMORY || attempt->failure == FAILURE_CANCELLED)
        diag_absorb(diag, attempt, 0);
    diag_free(attempt);
}

static void probe_file(struct search *search, struct source *file, const struct reader *gatherer)
{
    struct diag attempt = {.progress = search->diag->progress};
    struct source_head head;
    enum certainty certainty = NOT_MINE;
    const bool is_bare = source_read_head(file, &head, &attempt) && !envelope_fits(&head);
    const struct reader *reader = is_bare ? detect_reader(&head, &certainty) : NULL;
    const bool is_stray = gatherer && (reader == gatherer || certainty == LAST_RESORT);
    if (reader && !is_stray && (!search->forced || reader == search->forced) && !source_head_is_archive(&head))
        runs_add_file(certainty == ONLY_TO_EXPLAIN ? &search->reports : &search->found, &head, reader, certainty,
                      search->diag);
    if (attempt.failure == FAILURE_INPUT)
        diag_allocated(search->diag, vector_push(&search->unreadable, file));
    source_head_free(&head);
    forgive(search->diag, &attempt);
}

static bool is_hidden(const struct source *source)
{
    return source->base[0] == '.';
}

static void probe_files(struct search *search, const source_list *entries, const struct reader *gatherer)
{
    struct id_map gathered = {0};
    const source_list *files = gatherer ? &vector_last(&search->found.list).files : NULL;
    if (files && files->count == entries->count)
        return;
    for (size_t i = 0; files && i < files->count; i++)
        diag_allocated(search->diag, id_map_put(&gathered, (uintptr_t)files->items[i], 0));
    if (gatherer && search->probes_left > MOST_STRAYS_PROBED)
        search->probes_left = MOST_STRAYS_PROBED;
    for (size_t i = 0; i < entries->count && diag_ok(search->diag); i++) {
        struct source *entry = entries->items[i];
        if (entry->is_folder || is_hidden(entry) || id_map_get(&gathered, (uintptr_t)entry) != NO_ID)
            continue;
        if (search->probes_left == 0) {
            if (!gatherer)
                diag_warn_partial(search->diag, (struct where){entry->name, 0},
                                  "the search stopped here, at its limit of %d files; name the files to open",
                                  MOST_FILES_PROBED);
            break;
        }
        search->probes_left--;
        probe_file(search, entry, gatherer);
    }
    id_map_free(&gathered);
}

/* Folders that a reader knows by their files' names are always profiles; loose files in them only as a last resort. */
static void search_subfolders(struct search *search, const source_list *entries, bool probes_files)
{
    size_t listed = 0;
    for (size_t i = 0; i < entries->count && listed < MOST_FOLDERS_LISTED && diag_ok(search->diag); i++) {
        struct source *folder = entries->items[i];
        if (!folder->is_folder || is_hidden(folder))
            continue;
        listed++;
        struct diag attempt = {.progress = search->diag->progress};
        source_list inside = {0};
        if (source_list_folder(folder, &inside, &attempt)) {
            if (probes_files)
                probe_files(search, &inside, NULL);
            else
                gather(search, folder, &inside);
        }
        vector_free(&inside);
        forgive(search->diag, &attempt);
    }
}

/* The only thing in a folder, if that is a folder too, as at the top of most archives. */
static struct source *lone_folder(const source_list *entries)
{
    struct source *lone = NULL;
    for (size_t i = 0; i < entries->count; i++) {
        if (is_hidden(entries->items[i]))
            continue;
        if (lone || !entries->items[i]->is_folder)
            return NULL;
        lone = entries->items[i];
    }
    return lone;
}

static void search_folder(struct search *search, struct source *folder)
{
    source_list entries = {0};
    for (size_t depth = 0; source_list_folder(folder, &entries, search->diag); depth++) {
        const struct reader *gatherer = gather(search, folder, &entries);
        if (!gatherer && depth < DEEPEST_LONE_FOLDER && (folder = lone_folder(&entries))) {
            entries.count = 0;
            continue;
        }
        probe_files(search, &entries, gatherer);
        if (!gatherer)
            search_subfolders(search, &entries, false);
        if (search->found.list.count == 0)
            search_subfolders(search, &entries, true);
        break;
    }
    vector_free(&entries);
}

/* The processes of one recording are one profile, of which the loader takes the largest. */
static bool are_one_profile(const struct runs *runs)
{
    const struct run *first = &runs->list.items[0];
    for (size_t i = 1; i < runs->list.count; i++) {
        const struct run *run = &runs->list.items[i];
        const struct source *a = first->named_after, *b = run->named_after;
        if (first->membership != PART_OF_SERIES || run->membership != PART_OF_SERIES || run->reader != first->reader ||
            !slice_equal(slice_between(a->name, a->base), slice_between(b->name, b->base)))
            return false;
    }
    return true;
}

static bool differ_only_in_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

/* A file that cannot be read is no stray if it is named like those of the profile. */
static void warn_of_unreadable_parts(const struct search *search)
{
    const struct run *run = &search->found.list.items[0];
    for (size_t i = 0; run->membership != RUN_OF_ITS_OWN && i < search->unreadable.count; i++) {
        const char *name = search->unreadable.items[i]->name;
        if (differ_only_in_digits(name, run->files.items[0]->name))
            diag_warn_partial(search->diag, (struct where){name, 0},
                              "cannot be read, and was left out; if it is a part of this run, the figures are too low");
    }
}

/* As the shell takes it: "run/profile.*". */
static const char *pattern_of(const source_list *files, struct arena *arena)
{
    struct slice shared = slice_of(files->items[0]->name);
    for (size_t i = 1; i < files->count; i++) {
        while (strncmp(files->items[i]->name, shared.data, shared.length) != 0)
            shared.length--;
    }
    return arena_format(arena, "%.*s%s", (int)shared.length, shared.data, files->count > 1 ? "*" : "");
}

static bool describe_choice(const struct run *run, const struct source *folder, struct arena *arena,
                            struct choice *choice)
{
    enum { MOST_FILES_MEASURED = 256 };
    /* The name of the folder that is being searched would lead to the same choice again. */
    const bool is_folder = run->named_after->is_folder && run->named_after != folder;
    *choice = (struct choice){.format = run->reader->name, .path_count = is_folder ? 1 : run->files.count};
    const char **paths = arena_alloc(arena, choice->path_count * sizeof *paths);
    for (size_t i = 0; paths && i < choice->path_count; i++) {
        paths[i] = arena_copy(arena, slice_of(is_folder ? run->named_after->name : run->files.items[i]->name));
        if (!paths[i])
            return false;
    }
    size_t measured = 0;
    for (; measured < run->files.count && measured < MOST_FILES_MEASURED; measured++) {
        const struct source_status status = source_status(run->files.items[measured]);
        choice->size += status.size;
        if (choice->modified < status.modified)
            choice->modified = status.modified;
    }
    if (measured && measured < run->files.count)
        choice->size = choice->size / measured * run->files.count;
    choice->paths = paths;
    choice->name = !paths ? NULL : run->named_after == folder ? pattern_of(&run->files, arena) : paths[0];
    return choice->name != NULL;
}

static int compare_newest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct choice *list = context;
    return THREE_WAY(list[b].modified, list[a].modified);
}

static bool list_choices(const struct runs *runs, const struct source *folder, struct choices *choices)
{
    for (size_t i = 0; i < runs->list.count; i++) {
        struct choice choice;
        if (!describe_choice(&runs->list.items[i], folder, &choices->arena, &choice) ||
            !vector_push(&choices->list, choice))
            return false;
    }
    return sort_items(choices->list.items, sizeof *choices->list.items, choices->list.count, compare_newest_first);
}

static void offer_choice(const struct source *folder, const struct runs *runs, struct choices *choices,
                         struct diag *diag)
{
    if (choices && !diag_allocated(diag, list_choices(runs, folder, choices))) {
        choices->list.count = 0;
        return;
    }
    diag_usage(diag, "%s holds %zu profiles; name one of them, such as %s",
               strcmp(folder->name, ".") == 0 ? "this folder" : folder->name, runs->list.count,
               (choices ? choices->list.items[0].name : runs->list.items[0].named_after->name));
}

bool runs_find_in_folder(struct source *folder, const struct reader *forced, struct runs *runs, struct choices *choices,
                         struct diag *diag)
{
    struct search search = {.forced = forced, .probes_left = MOST_FILES_PROBED, .diag = diag};
    search_folder(&search, folder);
    if (search.found.list.count == 0 && search.reports.list.count == 1)
        runs_add(&search.found, &search.reports.list.items[0], diag);
    runs_free(&search.reports);
    const bool is_here = strcmp(folder->name, ".") == 0;
    if (diag_ok(diag) && search.found.list.count == 0)
        diag_fail(diag, (struct where){is_here ? NULL : folder->name, 0}, "%s no %s%sprofile%s",
                  is_here ? "this folder holds" : "holds", forced ? forced->name : "", forced ? " " : "",
                  is_here ? "; name one, or see ncprof --help" : "");
    if (diag_ok(diag) && !are_one_profile(&search.found))
        offer_choice(folder, &search.found, choices, diag);
    if (diag_ok(diag))
        warn_of_unreadable_parts(&search);
    vector_free(&search.unreadable);
    for (size_t i = 0; i < search.found.list.count && diag_ok(diag); i++)
        runs_join(runs, &search.found.list.items[i], diag);
    runs_free(&search.found);
    return diag_ok(diag);
}

void choices_free(struct choices *choices)
{
    vector_free(&choices->list);
    arena_free(&choices->arena);
}
