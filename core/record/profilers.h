/* The profilers that `record` can run. Private to core/record. */
#ifndef NCPROF_RECORD_PROFILERS_H
#define NCPROF_RECORD_PROFILERS_H

#include "core/record/record.h"

/* Runs the request's tool, and lists the files that it wrote. */
bool record_with_profiler(const struct record_request *request, struct record_result *recording, struct diag *diag);

/* "STEM.NUMBER", which no file's name starts with: in the current folder, or in $TMPDIR if that cannot be written to.
 * NULL on failure. */
const char *unused_file_prefix(const char *stem, struct arena *arena, struct diag *diag);

#endif
