/* The profilers that `record` can run. Private to core/record. */
#ifndef NCPROF_RECORD_PROFILERS_H
#define NCPROF_RECORD_PROFILERS_H

#include "core/record/record.h"

/* Runs the request's tool, and lists the files that it wrote. */
bool record_with_profiler(const struct record_request *request, struct record_result *recording, struct diag *diag);

#endif
