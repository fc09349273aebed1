/* The names of Xpedite's files and folders. */
#include "core/formats/xpedite/files.h"

#include "core/base/number.h"
#include "core/formats/shared/dump_names.h"

/* Whether the name is PREFIX…SUFFIX, perhaps compressed. */
static bool is_named(const struct source *file, const char *prefix, const char *suffix)
{
    const struct slice base = name_without_compression(slice_of(file->base));
    return !file->is_folder && slice_starts(base, prefix) && slice_ends(base, suffix);
}

static bool is_raw_name(const struct source *file)
{
    return is_named(file, "xpedite-", ".data");
}

static bool is_csv_name(const struct source *file)
{
    return is_named(file, "samples-", ".csv");
}

struct xpedite_name xpedite_name_of(const struct source *file)
{
    const struct slice whole = slice_of(file->name);
    struct xpedite_name name = {.run = whole, .samples = whole, .thread = SLICE("0")};
    struct slice rest = whole;
    struct slice thread = {0};
    if (is_raw_name(file)) {
        slice_take_last_field(&rest, '-');
        thread = slice_take_last_field(&rest, '-');
    } else if (is_csv_name(file)) {
        slice_take_last_field(&rest, '/');
        name.run = name.samples = rest;
        struct slice folder = slice_take_last_field(&rest, '/');
        thread = slice_take_field(&folder, '-');
    }
    uint64_t number;
    if (number_parse_u64(thread, &number)) {
        name.thread = thread;
        name.run = rest;
        number_parse_u64(slice_take_last_field(&rest, is_raw_name(file) ? '-' : '/'), &name.run_id);
    }
    return name;
}

struct source *xpedite_find_above(struct source *file, const char *name, int levels, struct diag *diag)
{
    struct source *folder = file;
    for (int level = 0; level <= levels && (folder = source_parent(folder, diag)); level++) {
        struct source *found = source_child(folder, slice_of(name), diag);
        if (found && !found->is_folder)
            return found;
    }
    return NULL;
}

enum membership xpedite_membership(const struct source_head *head, struct text *key)
{
    text_append(key, xpedite_name_of(head->source).run);
    return PART_OF_RUN;
}

/* Folders */

static struct source *entry_called(const source_list *entries, const char *name, bool is_folder)
{
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i]->is_folder == is_folder && strcmp(entries->items[i]->base, name) == 0)
            return entries->items[i];
    return NULL;
}

static void pick(const source_list *entries, bool (*is_wanted)(const struct source *), source_list *out,
                 struct diag *diag)
{
    for (size_t i = 0; i < entries->count; i++)
        if (is_wanted(entries->items[i]) && !diag_allocated(diag, vector_push(out, entries->items[i])))
            return;
}

static bool is_numbered_folder(const struct source *entry)
{
    return entry->is_folder && is_digit(entry->base[0]);
}

/* The threads' folders are in the benchmark's, or in one called after the run. */
static void pick_csv_files(const source_list *entries, source_list *files, struct diag *diag)
{
    if (!entry_called(entries, ".benchmark", false) && !entry_called(entries, "appinfo.txt", false))
        return;
    source_list folders = {0};
    source_list inside = {0};
    pick(entries, is_numbered_folder, &folders, diag);
    for (size_t i = 0, top_count = folders.count; i < folders.count; i++) {
        inside.count = 0;
        if (!source_list_folder(folders.items[i], &inside, diag))
            break;
        pick(&inside, is_csv_name, files, diag);
        if (i < top_count)
            pick(&inside, is_numbered_folder, &folders, diag);
    }
    vector_free(&folders);
    vector_free(&inside);
}

static void pick_raw_files(const source_list *entries, source_list *files, struct diag *diag)
{
    pick(entries, is_raw_name, files, diag);
}

void xpedite_gather(struct source *folder, const source_list *entries, source_list *files, struct diag *diag)
{
    static const struct {
        void (*pick)(const source_list *entries, source_list *files, struct diag *diag);
        const char *subfolder;
    } layouts[] = {{pick_csv_files, "benchmark"}, {pick_raw_files, "data"}};
    (void)folder;
    const size_t start = files->count;
    for (size_t i = 0; i < COUNT_OF(layouts) && files->count == start; i++) {
        layouts[i].pick(entries, files, diag);
        struct source *subfolder = files->count == start ? entry_called(entries, layouts[i].subfolder, true) : NULL;
        /* These names are common, so a folder that cannot be listed is simply someone else's. */
        struct diag attempt = {.progress = diag->progress};
        source_list inside = {0};
        if (subfolder && source_list_folder(subfolder, &inside, &attempt))
            layouts[i].pick(&inside, files, diag);
        else if (attempt.failure != FAILURE_INPUT)
            diag_absorb(diag, &attempt, 0);
        vector_free(&inside);
        diag_free(&attempt);
    }
}
