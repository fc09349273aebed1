/* Gathering what Tab may complete to, and paths as a shell would read them. */
#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tui/overlays/overlays.h"

void completions_add(struct completions *completions, struct slice text)
{
    if (slice_equal(slice_head(text, completions->start.length), completions->start) && text.length)
        completions->has_failed |= strings_intern(&completions->found, text) == NO_ID;
}

void prompt_expand_path(struct text *out, const char *path)
{
    const char *home = getenv("HOME");
    if (home && slice_starts(slice_of(path), "~/"))
        text_format(out, "%s%s", home, path + 1);
    else
        text_append_string(out, path);
}

static void add_entries(struct completions *completions, DIR *folder, struct text *path)
{
    const size_t folder_length = path->length;
    const struct slice typed = slice_from(completions->start, folder_length);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const struct slice name = slice_of(entry->d_name);
        const bool is_hidden = slice_starts(name, ".") && !slice_starts(typed, ".");
        if (is_hidden || slice_is(name, ".") || !slice_equal(slice_head(name, typed.length), typed))
            continue;
        struct stat status;
        const bool is_folder = fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
        text_truncate(path, folder_length);
        text_format(path, "%s%s", entry->d_name, is_folder ? "/" : "");
        completions_add(completions, text_slice(path));
    }
}

void completions_add_paths(struct session *session, struct completions *completions)
{
    (void)session;
    struct text typed = {0}, real = {0};
    text_append(&typed, slice_through_last(completions->start, '/'));
    prompt_expand_path(&real, typed.length ? typed.data : ".");
    DIR *folder = opendir(text_string(&real));
    if (folder) {
        add_entries(completions, folder, &typed);
        closedir(folder);
    }
    completions->has_failed |= typed.failed || real.failed;
    text_free(&typed);
    text_free(&real);
}
