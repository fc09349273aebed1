/* perf.data, which only perf itself can turn into named stacks. */
#ifndef NCPROF_FORMATS_PERF_DATA_FILE_H
#define NCPROF_FORMATS_PERF_DATA_FILE_H

#include "core/base/process.h"
#include "core/formats/perf/source_lines.h"

/* A running `perf script`. */
struct perf_script {
    struct process process;
    struct stream *text;
    int complaints; /* a file that takes its standard error, or -1 */
    bool is_cut;    /* so that perf reads a mended copy */
    const char *name;
    struct diag *diag;
};

/* `data` is the source's content, of which nothing has been taken. Fills `binaries`.
 * False on failure, with nothing left to finish. */
bool perf_script_start(struct perf_script *script, struct source *source, struct stream *data,
                       struct perf_binaries *binaries, struct diag *diag);
/* Ends perf and passes on what it said: as a warning if it gave samples, or else as the error. */
bool perf_script_finish(struct perf_script *script, bool gave_samples);

#endif
