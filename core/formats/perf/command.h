/* The command line that turns a perf.data into text. */
#ifndef NCPROF_FORMATS_PERF_COMMAND_H
#define NCPROF_FORMATS_PERF_COMMAND_H

#include "core/base/diag.h"

struct perf_command {
    const char *arguments[12], *environment[4]; /* each ended by NULL */
    struct text cache_folder;                   /* for the caller to free */
};

/* Fills a zeroed command, which borrows `input_name`. It asks perf for the user's settings. False on failure. */
bool perf_command_make(struct perf_command *command, const char *input_name, bool has_tracepoints, struct diag *diag);

#endif
