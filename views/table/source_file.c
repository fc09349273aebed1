/* Source files are looked at before they are opened, since merely opening a device can act on it. */
#include "views/table/source_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_SOURCE = 16 << 20 };

static bool is_sane(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size <= LARGEST_SOURCE;
}

static bool try_path(struct slice folder, struct slice name, size_t start, struct text *path)
{
    struct stat status;
    text_truncate(path, start);
    text_append(path, folder);
    if (folder.length && !slice_ends(folder, "/"))
        text_append_byte(path, '/');
    text_append(path, name);
    return !path->failed && stat(text_string(path) + start, &status) == 0 && is_sane(&status);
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

/* No more than the size that the file claims: those of /proc claim none, and some would block. */
static bool read_all(int descriptor, size_t size, struct text *contents)
{
    char block[1 << 14];
    while (size > 0) {
        const ssize_t length = read(descriptor, block, size < sizeof block ? size : sizeof block);
        if (length == 0 || (length < 0 && errno != EINTR))
            return length == 0;
        if (length > 0) {
            text_append(contents, (struct slice){block, (size_t)length});
            size -= (size_t)length;
        }
    }
    return true;
}

bool source_file_read(const char *path, struct text *contents)
{
    struct stat status;
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool ok =
        fstat(descriptor, &status) == 0 && is_sane(&status) && read_all(descriptor, (size_t)status.st_size, contents);
    (void)close(descriptor);
    return ok;
}
