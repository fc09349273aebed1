/* Source files are looked at before they are opened, since merely opening a device can act on it. */
#include "views/table/source_file.h"

#include <sys/stat.h>

#include "core/base/small_file.h"

enum { LARGEST_SOURCE = 16 << 20 };

static bool try_path(struct slice folder, struct slice name, size_t start, struct text *path)
{
    struct stat status;
    text_truncate(path, start);
    text_append(path, folder);
    if (folder.length && !slice_ends(folder, "/"))
        text_append_byte(path, '/');
    text_append(path, name);
    return !path->failed && stat(text_string(path) + start, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size <= LARGEST_SOURCE;
}

static struct slice folder_of_input(const char *input)
{
    struct stat status;
    const struct slice path = slice_of(input);
    if (stat(input, &status) == 0 && S_ISDIR(status.st_mode))
        return path;
    return slice_head(path, path.length - slice_base_name(path).length);
}

bool source_file_find(const struct workspace *workspace, struct slice file, struct text *path)
{
    const struct word_list inputs = workspace_inputs(workspace);
    const size_t start = path->length;
    if (try_path((struct slice){0}, file, start, path))
        return true;
    if (inputs.count && !slice_starts(file, "/") && try_path(folder_of_input(inputs.items[0]), file, start, path))
        return true;
    text_truncate(path, start);
    text_append(path, file);
    return false;
}

bool source_file_read(const char *path, struct text *contents)
{
    return small_file_read(path, LARGEST_SOURCE, contents) == 0;
}
