/* A file that is written whole or not at all. Devices, pipes and standard output are written in place. */
#ifndef NCPROF_BASE_OUTPUT_FILE_H
#define NCPROF_BASE_OUTPUT_FILE_H

#include <stdio.h>

#include "core/base/diag.h"

struct output_file {
    FILE *stream;
    const char *name;      /* for messages */
    struct text target;    /* what is replaced, with links followed; empty when writing in place */
    struct text temporary; /* empty while the new file has no name */
    bool is_borrowed;
};

/* A NULL path or "-" is standard output. After success, end with output_close(). */
bool output_open(struct output_file *file, const char *path, struct diag *diag);
/* For a stream that the caller closes. */
struct output_file output_borrow(FILE *stream, const char *name);
bool output_write(struct output_file *file, struct slice bytes, struct diag *diag);
/* Puts the file in its place, unless the diag or the stream has failed: then the old file stays and nothing is left. */
bool output_close(struct output_file *file, struct diag *diag);

/* These take `path` as output_open() does. Whether it is a regular file that exists: */
bool output_has_old_file(const char *path);
/* Whether that file is `input` under any name. "-" is standard input, and NULL is no file. */
bool output_is_file(const char *path, const char *input);
/* Whether it lies at any depth in `folder`, which may be NULL. */
bool output_is_within(const char *path, const char *folder);

#endif
