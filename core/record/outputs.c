/* The names of recordings, and the files that they stand for. */
#include "core/record/outputs.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/input/source.h"

static void list_folder(struct source_set *set, const char *path, source_list *entries, struct diag *diag)
{
    struct source *folder = diag_allocated(diag, set != NULL) ? source_named(set, path, diag) : NULL;
    if (folder)
        source_list_folder(folder, entries, diag);
}

static bool starts_any_name(const source_list *entries, const char *prefix)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (slice_starts(slice_of(entries->items[i]->base), prefix))
            return true;
    }
    return false;
}

const char *outputs_unused_prefix(const char *stem, struct arena *arena, struct diag *diag)
{
    const bool is_here = access(".", R_OK | W_OK) == 0;
    const char *temporary = getenv("TMPDIR");
    const char *folder = is_here ? "." : temporary && *temporary ? temporary : "/tmp";
    struct source_set *set = source_set_new(0);
    source_list entries = {0};
    list_folder(set, folder, &entries, diag);
    /* In a container the same process id comes up again and again. */
    const char *prefix;
    unsigned number = (unsigned)getpid();
    do
        prefix = arena_format(arena, "%s.%u", stem, number++);
    while (prefix && starts_any_name(&entries, prefix));
    vector_free(&entries);
    source_set_free(set);
    if (prefix && !is_here)
        prefix = arena_format(arena, "%s/%s", folder, prefix);
    return diag_allocated(diag, prefix != NULL) && diag_ok(diag) ? prefix : NULL;
}

/* A name, taken apart into its folder and a pattern for fnmatch(). */
struct wanted_files {
    struct text path, pattern;
    size_t folder_length;
};

static void append_literal(struct wanted_files *wanted, struct slice literal)
{
    for (const char *at = literal.data; at && at < literal.data + literal.length; at++) {
        text_append_byte(&wanted->path, *at);
        if (strchr("*?[\\", *at))
            text_append_byte(&wanted->pattern, '\\');
        text_append_byte(&wanted->pattern, *at);
        if (*at == '/') {
            wanted->folder_length = wanted->path.length;
            text_truncate(&wanted->pattern, 0);
        }
    }
}

static void append_variable(struct wanted_files *wanted, struct slice name)
{
    struct text ended = {0};
    text_append(&ended, name);
    append_literal(wanted, slice_of(getenv(text_string(&ended))));
    wanted->path.failed |= ended.failed;
    text_free(&ended);
}

static void expand_codes(struct wanted_files *wanted, struct slice rest)
{
    while (rest.length) {
        if (slice_take(&rest, "%p") || slice_take(&rest, "%n")) {
            text_append_string(&wanted->pattern, "[0-9]*");
        } else if (slice_take(&rest, "%q{")) {
            append_variable(wanted, slice_take_field(&rest, '}'));
        } else {
            append_literal(wanted, slice_head(rest, 1));
            rest = slice_from(rest, slice_starts(rest, "%%") ? 2 : 1);
        }
    }
}

bool outputs_find(struct outputs outputs, struct record_result *recording, struct diag *diag)
{
    struct wanted_files wanted = {0};
    (outputs.has_codes ? expand_codes : append_literal)(&wanted, slice_of(outputs.name));
    text_truncate(&wanted.path, wanted.folder_length);
    /* The profilers number further dumps and threads after the name. */
    const char *numbered = arena_format(&recording->arena, "%s[.-][0-9]*", text_string(&wanted.pattern));
    struct source_set *set = source_set_new(0);
    source_list entries = {0};
    if (diag_allocated(diag, numbered && !wanted.path.failed && !wanted.pattern.failed))
        list_folder(set, wanted.folder_length ? text_string(&wanted.path) : ".", &entries, diag);
    for (size_t i = 0; numbered && i < entries.count; i++) {
        const struct source *entry = entries.items[i];
        if (fnmatch(text_string(&wanted.pattern), entry->base, 0) != 0 && fnmatch(numbered, entry->base, 0) != 0)
            continue;
        const struct source_status status = source_status(entry);
        if (status.size > 0 && status.modified >= outputs.since) {
            const char *name = arena_copy(&recording->arena, slice_of(entry->name));
            diag_allocated(diag, name && vector_push(&recording->files, name));
        }
    }
    vector_free(&entries);
    source_set_free(set);
    text_free(&wanted.path);
    text_free(&wanted.pattern);
    return diag_ok(diag);
}
