/* Finding and reading a source file that a profile names. The name is untrusted: it may be a FIFO or a device. */
#ifndef NCPROF_VIEWS_TABLE_SOURCE_FILE_H
#define NCPROF_VIEWS_TABLE_SOURCE_FILE_H

#include "views/workspace.h"

/* Appends the path of a regular file of sane size: `file` itself, or a relative one from where the
 * profile lies. False, with `file` appended, if there is none. */
bool source_file_find(const struct workspace *workspace, struct slice file, struct text *path);
/* Appends its contents. False if it is not such a file after all, or cannot be read. */
bool source_file_read(const char *path, struct text *contents);

#endif
