/* Reading a small file whole. */
#include "core/base/small_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/compare.h"

/* No more than the size that the file claims: those of /proc claim none, and some would block. */
static int read_claimed_size(int descriptor, size_t largest, struct text *contents)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > largest)
        return EFBIG;
    char block[1 << 14];
    for (size_t left = (size_t)status.st_size; left > 0;) {
        const ssize_t length = read(descriptor, block, MIN(left, sizeof block));
        if (length == 0)
            break;
        if (length < 0 && errno != EINTR)
            return errno;
        if (length > 0) {
            text_append(contents, (struct slice){block, (size_t)length});
            left -= (size_t)length;
        }
    }
    return 0;
}

int small_file_read(const char *path, size_t largest, struct text *contents)
{
    /* Merely opening a device can act on it: a tape rewinds, a watchdog starts. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return EFBIG;
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    const int error = read_claimed_size(descriptor, largest, contents);
    (void)close(descriptor);
    return error;
}
