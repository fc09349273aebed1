/* The names of TAU's files and folders. */
#include "core/formats/tau/files.h"

#include "core/base/number.h"
#include "core/base/sort.h"
#include "core/formats/shared/dump_names.h"

#define METRIC_FOLDER "MULTI__"

/* A folder may hold several of these, which repeat one run. The first that is there counts. */
static const struct {
    const char *stem;
    bool has_thread;
} kinds[] = {{"profile", true}, {"tauprofile.xml", false}, {"snapshot", true}, {"dump", true}};

struct file_name {
    struct slice stem, compression;
    int64_t thread[3];
    bool has_thread;
};

/* "STEM[.N.C.T][.gz]" */
static struct file_name parse_name(const char *base)
{
    struct file_name name = {.stem = name_without_compression(slice_of(base))};
    name.compression = slice_of(base + name.stem.length);

    struct file_name numbered = name;
    for (size_t i = COUNT_OF(name.thread); i-- > 0;) {
        const size_t dot = slice_find_last_byte(numbered.stem, '.');
        if (dot == SLICE_NOT_FOUND || !number_parse_i64(slice_from(numbered.stem, dot + 1), &numbered.thread[i]))
            return name;
        numbered.stem.length = dot;
    }
    numbered.has_thread = true;
    return numbered;
}

/* Order */

static int compare_threads(const void *context, uint32_t a, uint32_t b)
{
    const struct tau_file *files = context;
    for (size_t i = 0; i < COUNT_OF(files->thread); i++)
        if (files[a].thread[i] != files[b].thread[i])
            return files[a].thread[i] < files[b].thread[i] ? -1 : 1;
    return 0;
}

bool tau_order_files(struct source *const *sources, size_t count, tau_file_list *files, struct diag *diag)
{
    if (!diag_allocated(diag, vector_reserve(files, count)))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct file_name name = parse_name(sources[i]->base);
        files->items[files->count++] = (struct tau_file){sources[i], {name.thread[0], name.thread[1], name.thread[2]}};
    }
    return diag_allocated(diag, sort_items(files->items, sizeof *files->items, files->count, compare_threads));
}

/* Folders */

static size_t kind_of(const struct source *entry, const struct file_name *name)
{
    size_t kind = entry->is_folder ? COUNT_OF(kinds) : 0;
    while (kind < COUNT_OF(kinds) &&
           !(kinds[kind].has_thread == name->has_thread && slice_is(name->stem, kinds[kind].stem)))
        kind++;
    return kind;
}

/* Entries are in natural order, so a compressed copy comes after the file, and before the next thread's. */
static void pick_first_kind(const source_list *entries, source_list *files, struct diag *diag)
{
    const size_t start = files->count;
    size_t best = COUNT_OF(kinds);
    struct file_name last = {0};
    for (size_t i = 0; i < entries->count; i++) {
        const struct file_name name = parse_name(entries->items[i]->base);
        const size_t kind = kind_of(entries->items[i], &name);
        const bool is_copy = kind == best && memcmp(name.thread, last.thread, sizeof name.thread) == 0;
        if (kind == COUNT_OF(kinds) || kind > best || is_copy)
            continue;
        if (kind < best)
            files->count = start;
        best = kind;
        last = name;
        if (!diag_allocated(diag, vector_push(files, entries->items[i])))
            return;
    }
}

static void pick_from_metric_folders(const source_list *entries, source_list *files, struct diag *diag)
{
    source_list inside = {0};
    for (size_t i = 0; i < entries->count; i++) {
        struct source *entry = entries->items[i];
        inside.count = 0;
        if (entry->is_folder && slice_starts(slice_of(entry->base), METRIC_FOLDER) &&
            source_list_folder(entry, &inside, diag))
            pick_first_kind(&inside, files, diag);
    }
    vector_free(&inside);
}

void tau_gather(struct source *folder, const source_list *entries, source_list *files, struct diag *diag)
{
    (void)folder;
    source_list picked = {0};
    tau_file_list ordered = {0};
    pick_from_metric_folders(entries, &picked, diag);
    if (picked.count == 0)
        pick_first_kind(entries, &picked, diag);
    if (picked.count && tau_order_files(picked.items, picked.count, &ordered, diag) &&
        diag_allocated(diag, vector_reserve(files, ordered.count)))
        for (size_t i = 0; i < ordered.count; i++)
            files->items[files->count++] = ordered.items[i].source;
    vector_free(&picked);
    vector_free(&ordered);
}

/* The key is the file's name without its thread and its metric's folder. */
enum membership tau_membership(const struct source_head *head, struct text *key)
{
    const struct file_name name = parse_name(head->source->base);
    if (!name.has_thread)
        return RUN_OF_ITS_OWN;
    struct slice folder = slice_of(head->source->name);
    slice_take_end(&folder, head->source->base);
    struct slice above = folder;
    slice_take_end(&above, "/");
    const struct slice last = slice_base_name(above);
    if (slice_starts(last, METRIC_FOLDER))
        folder.length = above.length - last.length;
    text_append(key, folder);
    text_append(key, name.stem);
    text_append(key, name.compression);
    return PART_OF_RUN;
}
