/* Finds a dump's bucket files, maps and symbols by their names. */
#include "core/formats/dmprof/files.h"

#include "core/formats/dmprof/dump.h"
#include "core/formats/shared/dump_names.h"

enum { SEQUENCE_DIGITS = 4, PID_DIGITS = 5 };

static const char *const companion_suffixes[COMPANION_COUNT] = {
    [COMPANION_MAPS] = ".maps",
    [COMPANION_FUNCTION_CACHE] = ".cache.function",
    [COMPANION_OLD_FUNCTION_CACHE] = ".funcsym",
    [COMPANION_OLDEST_FUNCTION_CACHE] = ".symbols",
    [COMPANION_SOURCE_CACHE] = ".cache.sourcefile",
    [COMPANION_TYPE_CACHE] = ".cache.typeinfo",
    [COMPANION_OLD_TYPE_CACHE] = ".typesym",
    [COMPANION_SYMMAP] = ".symmap",
};

static bool is_numbered(const char *name, const char *suffix, struct slice *base)
{
    uint64_t sequence = 0;
    struct slice rest = name_without_compression(slice_of(name));
    if (!slice_take_end(&rest, suffix) || !name_take_number(&rest, SEQUENCE_DIGITS, &sequence))
        return false;
    *base = rest;
    return true;
}

static bool ends_with_pid(struct slice base)
{
    uint64_t pid = 0;
    return name_take_number(&base, PID_DIGITS, &pid);
}

/* COMPANION_COUNT if it is none. */
static enum companion_file companion_named(const char *name, struct slice *base)
{
    *base = name_without_compression(slice_of(name));
    enum companion_file companion = COMPANION_MAPS;
    while (companion < COMPANION_COUNT && !slice_take_end(base, companion_suffixes[companion]))
        companion++;
    return companion;
}

bool dmprof_is_dump_name(const char *name, struct slice *base)
{
    return is_numbered(name, ".heap", base);
}

static bool is_in_symmap(const char *name, struct slice *base)
{
    *base = slice_head(slice_of(name), slice_find_last_byte(slice_of(name), '/'));
    return slice_take_end(base, companion_suffixes[COMPANION_SYMMAP]);
}

bool dmprof_is_companion_name(const char *name, struct slice *base)
{
    return (companion_named(name, base) != COMPANION_COUNT && ends_with_pid(*base)) ||
           ((is_numbered(name, ".buckets", base) || is_numbered(name, ".maps", base) || is_in_symmap(name, base)) &&
            ends_with_pid(*base));
}

static bool list_dumps(struct process_files *files, const struct reading *reading)
{
    struct slice base = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < reading->file_count; i++)
        if (!dmprof_is_companion_name(reading->files[i]->name, &base))
            ok = vector_push(&files->dumps, reading->files[i]);
    return diag_allocated(reading->diag, ok && sources_sort(files->dumps.items, files->dumps.count));
}

static bool consider_neighbour(struct process_files *files, struct source *entry)
{
    struct slice base = {0};
    if (is_numbered(entry->base, ".buckets", &base))
        return entry->is_folder || !slice_equal(base, files->base) || vector_push(&files->buckets, entry);
    const enum companion_file companion = companion_named(entry->base, &base);
    if (companion != COMPANION_COUNT && slice_equal(base, files->base) &&
        entry->is_folder == (companion == COMPANION_SYMMAP))
        files->companions[companion] = entry;
    return true;
}

/* A killed process leaves a dump without even its first line, which a search by content passes over. */
static void warn_of_empty_dumps(const struct process_files *files, const source_list *entries, struct diag *diag)
{
    struct slice base = {0};
    for (size_t i = 0; i < entries->count; i++) {
        const struct source *entry = entries->items[i];
        if (!dmprof_is_dump_name(entry->base, &base) || !slice_equal(base, files->base))
            continue;
        const uint64_t size = source_status(entry).size;
        if (size < strlen(DMPROF_SIGNATURE))
            diag_warn_partial(diag, (struct where){entry->name, 0}, "skipped: the dump is %s",
                              size ? "cut off" : "empty");
    }
}

bool dmprof_find_files(struct process_files *files, struct reading *reading)
{
    struct diag *diag = reading->diag;
    if (!list_dumps(files, reading))
        return false;
    if (files->dumps.count == 0)
        return diag_fail(diag, (struct where){reading->files[0]->name, 0},
                         "this file only goes with dmprof's dumps: open the .heap files, or their folder");
    struct source *first = files->dumps.items[0];
    struct source *folder = dmprof_is_dump_name(first->base, &files->base) ? source_parent(first, diag) : NULL;
    source_list entries = {0};
    if (folder && source_list_folder(folder, &entries, diag))
        for (size_t i = 0; i < entries.count; i++)
            diag_allocated(diag, consider_neighbour(files, entries.items[i]));
    const bool opens_whole_folder = files->dumps.count < reading->file_count;
    if (opens_whole_folder)
        warn_of_empty_dumps(files, &entries, diag);
    vector_free(&entries);
    return diag_ok(diag);
}

void dmprof_free_files(struct process_files *files)
{
    vector_free(&files->dumps);
    vector_free(&files->buckets);
}
