/* Finding and reading a source file that a profile names. The name is untrusted: it may be a FIFO or a device. */
#ifndef NCPROF_VIEWS_TABLE_SOURCE_FILE_H
#define NCPROF_VIEWS_TABLE_SOURCE_FILE_H

#include "views/workspace.h"

enum { SOURCE_MOST_MEBIBYTES = 16, SOURCE_MOST_LINES = 1000000 };
enum source_reading { SOURCE_UNREADABLE, SOURCE_TOO_LARGE, SOURCE_READ };

/* Appends the path of a regular file: `file` itself, or a relative one from where the
 * profile lies. False, with `file` appended, if there is none. */
bool source_file_find(const struct workspace *workspace, struct slice file, struct text *path);
/* Appends its contents. */
enum source_reading source_file_read(const char *path, struct text *contents);

#endif
