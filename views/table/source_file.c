/* Source files are looked at before they are opened, since merely opening a device can act on it. */
#include "views/table/source_file.h"

#include <errno.h>
#include <sys/stat.h>

#include "core/base/small_file.h"

static bool try_path(struct slice folder, struct slice name, size_t start, struct text *path)
{
    struct stat status;
    text_truncate(path, start);
    text_append(path, folder);
    if (folder.length && !slice_ends(folder, "/"))
        text_append_byte(path, '/');
    text_append(path, name);
    return !path->failed && stat(text_string(path) + start, &status) == 0 && S_ISREG(status.st_mode);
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

enum source_reading source_file_read(const char *path, struct text *contents)
{
    const int error = small_file_read(path, SOURCE_MOST_MEBIBYTES << 20, contents);
    if (error == EFBIG || slice_count_byte(text_slice(contents), '\n') > SOURCE_MOST_LINES)
        return SOURCE_TOO_LARGE;
    return error ? SOURCE_UNREADABLE : SOURCE_READ;
}
