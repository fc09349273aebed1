/* Running a command under a profiler. */
#ifndef NCPROF_RECORD_RECORD_H
#define NCPROF_RECORD_RECORD_H

#include "core/model/profile.h"

struct record_request {
    const char *const *command; /* ended by NULL */
    const char *tool;           /* NULL for "rss" */
    const char *tool_path;      /* or NULL */
    const char *const *tool_options;
    size_t tool_option_count;
    uint64_t interval_ms;  /* for rss; 0 for the usual */
    const char *rss_file;  /* where rss saves its profile; NULL for a new name */
    bool output_to_errors; /* the command's standard output goes to standard error */
};

enum { RECORD_FACT_COUNT = 4 };

struct record_result {
    VECTOR(const char *) files;                   /* what to open */
    const char *facts[2 * RECORD_FACT_COUNT + 1]; /* for load_options: command, host, CPU, and how it ended */
    const char *failure;                          /* NULL, or how the command failed: "exited with status 3" */
    struct arena arena;
};

/* False if there is no profile. A command that fails, or is interrupted, still has one. Meanwhile the terminal's
 * signals are the command's, and others that would end this process are passed on to it. */
bool record(const struct record_request *request, struct record_result *recording, struct diag *diag);
void record_result_free(struct record_result *recording);

#endif
