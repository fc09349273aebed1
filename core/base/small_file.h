/* Reading a file whole that should be small, but may be anything: a FIFO, a device, a log of gigabytes. */
#ifndef NCPROF_BASE_SMALL_FILE_H
#define NCPROF_BASE_SMALL_FILE_H

#include "core/base/text.h"

/* Appends the contents, and gives 0; or else an errno, which is EFBIG unless it is a regular file of at most `largest`
 * bytes. It never waits. The caller checks contents->failed. */
int small_file_read(const char *path, size_t largest, struct text *contents);

#endif
