/* Writing beside the target and renaming over it. Where the file system allows, the new file has no name until it
 * is whole, so that not even a kill leaves anything behind. */
#include "core/base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666, PERMISSION_BITS = 0777, NAME_ATTEMPTS = 100, LINK_LIMIT = 40 };

static bool fail(const struct output_file *file, struct diag *diag)
{
    if (errno == ENOMEM)
        return diag_out_of_memory(diag);
    return diag_fail(diag, (struct where){.file = file->name}, "cannot write: %s", strerror(errno));
}

static struct slice folder_of(struct slice path)
{
    return slice_through_last(path, '/');
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static bool follow_links(struct text *path)
{
    char link[PATH_MAX];
    for (int i = 0; i < LINK_LIMIT && !path->failed; i++) {
        const ssize_t length = readlink(text_string(path), link, sizeof link);
        if (length <= 0)
            return true;
        text_truncate(path, link[0] == '/' ? 0 : folder_of(text_slice(path)).length);
        text_append(path, (struct slice){link, (size_t)length});
    }
    errno = path->failed ? ENOMEM : ELOOP;
    return false;
}

/* Creates a hidden file beside the target, or links the nameless `descriptor` there. Returns the descriptor. */
static int claim_temporary_name(struct output_file *file, int descriptor)
{
    char nameless[sizeof "/proc/self/fd/-2147483648"];
    (void)snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", descriptor);
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        text_truncate(&file->temporary, 0);
        text_append(&file->temporary, folder_of(text_slice(&file->target)));
        text_format(&file->temporary, ".ncprof-%ld-%d.unfinished", (long)getpid(), attempt);
        errno = ENOMEM;
        if (file->temporary.failed)
            break;
        const char *name = text_string(&file->temporary);
        const int result = descriptor < 0 ? open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE)
                                          : linkat(AT_FDCWD, nameless, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
        if (result >= 0)
            return descriptor < 0 ? result : descriptor;
        if (errno != EEXIST)
            break;
    }
    text_truncate(&file->temporary, 0);
    return -1;
}

static int open_nameless(const struct output_file *file)
{
    int descriptor = -1;
#ifdef O_TMPFILE
    struct text folder = {0};
    text_append(&folder, folder_of(text_slice(&file->target)));
    text_append_byte(&folder, '.');
    if (!folder.failed && access("/proc/self/fd", X_OK) == 0)
        descriptor = open(text_string(&folder), O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    text_free(&folder);
#else
    (void)file;
#endif
    return descriptor;
}

/* As far as we may: what root replaces stays its owner's, and what a colleague replaces stays the group's. */
static void take_over_rights(int descriptor, const struct stat *old)
{
    const bool keeps_group =
        fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    (void)fchmod(descriptor, old->st_mode & PERMISSION_BITS & (keeps_group ? ~(mode_t)0 : ~(mode_t)S_IWGRP));
}

static int open_descriptor(struct output_file *file, const char *path)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const bool names_descriptor = slice_starts(slice_of(path), "/dev/fd/") || slice_starts(slice_of(path), "/proc/") ||
                                  strcmp(path, "/dev/stderr") == 0;
    if (exists && (!S_ISREG(old.st_mode) || names_descriptor))
        return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    if (exists && access(path, W_OK) != 0)
        return -1;
    text_append_string(&file->target, path);
    if (!follow_links(&file->target))
        return -1;
    int descriptor = open_nameless(file);
    if (descriptor < 0)
        descriptor = claim_temporary_name(file, -1);
    if (descriptor >= 0 && exists)
        take_over_rights(descriptor, &old);
    return descriptor;
}

static void release(struct output_file *file)
{
    if (file->temporary.length)
        (void)unlink(text_string(&file->temporary));
    text_free(&file->temporary);
    text_free(&file->target);
    file->stream = NULL;
}

/* Such a file may have been read for its symbols, or run for a recording, and no result is ever one. */
static bool is_program(const char *path)
{
    struct stat status;
    char magic[sizeof "\177ELF"] = "";
    const bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    const int descriptor = is_file ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    const bool is_elf = read(descriptor, magic, sizeof magic - 1) > 0 && strcmp(magic, "\177ELF") == 0;
    (void)close(descriptor);
    return is_elf;
}

struct output_file output_borrow(FILE *stream, const char *name)
{
    return (struct output_file){.stream = stream, .name = name, .is_borrowed = true};
}

bool output_open(struct output_file *file, const char *path, struct diag *diag)
{
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        *file = output_borrow(stdout, "standard output");
        return true;
    }
    *file = (struct output_file){.name = path};
    if (!*path)
        return diag_fail(diag, NOWHERE, "the name of the file to write is empty");
    if (is_program(path))
        return diag_fail(diag, (struct where){path, 0}, "is a program or a library, and ncprof never writes over one");
    const int descriptor = open_descriptor(file, path);
    if (descriptor >= 0 && (file->stream = fdopen(descriptor, "w")))
        return true;
    fail(file, diag);
    if (descriptor >= 0)
        (void)close(descriptor);
    release(file);
    return false;
}

bool output_write(struct output_file *file, struct slice bytes, struct diag *diag)
{
    return bytes.length == 0 || fwrite(bytes.data, 1, bytes.length, file->stream) == bytes.length || fail(file, diag);
}

static bool finish_contents(struct output_file *file)
{
    errno = EIO;
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return false;
    if (file->target.length == 0)
        return true;
    const int descriptor = fileno(file->stream);
    if (fsync(descriptor) != 0 && errno != EINVAL)
        return false;
    return file->temporary.length || claim_temporary_name(file, descriptor) >= 0;
}

bool output_close(struct output_file *file, struct diag *diag)
{
    if (diag_ok(diag) && !finish_contents(file))
        fail(file, diag);
    if (!file->is_borrowed && fclose(file->stream) != 0)
        fail(file, diag);
    if (diag_ok(diag) && file->target.length) {
        if (rename(text_string(&file->temporary), text_string(&file->target)) == 0)
            text_truncate(&file->temporary, 0);
        else
            fail(file, diag);
    }
    release(file);
    return diag_ok(diag);
}

/* An empty standard output has nothing to lose, and is the usual kind. */
static bool find_old_file(const char *path, struct stat *status)
{
    const bool exists = path && strcmp(path, "-") != 0 ? stat(path, status) == 0
                                                       : fstat(STDOUT_FILENO, status) == 0 && status->st_size > 0;
    return exists && S_ISREG(status->st_mode);
}

bool output_has_old_file(const char *path)
{
    return find_old_file(path, &(struct stat){0});
}

bool output_is_file(const char *path, const char *input)
{
    struct stat written, read;
    return input && find_old_file(path, &written) &&
           (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &read) : stat(input, &read)) == 0 &&
           written.st_dev == read.st_dev && written.st_ino == read.st_ino;
}

bool output_is_within(const char *path, const char *folder)
{
    char real_path[PATH_MAX], real_folder[PATH_MAX];
    if (!path || !folder || !output_has_old_file(path) || !realpath(path, real_path) || !realpath(folder, real_folder))
        return false;
    struct slice rest = slice_of(real_path);
    return slice_take(&rest, real_folder) && slice_starts(rest, "/");
}
