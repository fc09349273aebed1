/* Naming the file of a recording, and finding the files that a profiler wrote. Private to core/record. */
#ifndef NCPROF_RECORD_OUTPUTS_H
#define NCPROF_RECORD_OUTPUTS_H

#include "core/record/record.h"

/* "STEM.NUMBER", which no file's name starts with: in the current folder, or in $TMPDIR if that cannot be written to.
 * NULL on failure. */
const char *outputs_unused_prefix(const char *stem, struct arena *arena, struct diag *diag);

struct outputs {
    const char *name; /* as the profiler was told it */
    bool has_codes;   /* valgrind's %p, %n, %q{VARIABLE} and %% */
    int64_t since;    /* older files are another run's */
};

/* Adds to the recording's files those that are not empty. */
bool outputs_find(struct outputs outputs, struct record_result *recording, struct diag *diag);

#endif
