/* The CPU profiles inside a trace from Chrome's Performance panel. A zeroed trace is empty and ready. */
#ifndef NCPROF_FORMATS_CPUPROFILE_TRACE_H
#define NCPROF_FORMATS_CPUPROFILE_TRACE_H

#include "core/formats/cpuprofile/parts.h"

struct v8_trace {
    VECTOR(struct trace_event) events; /* only those that start or continue a profile */
    struct strings words;              /* ids and the names of threads */
    struct id_map thread_names;        /* by pid and tid */
    struct text name;                  /* args.name of the event in hand */
};

/* Reads the next value, an array of events. */
void v8_read_trace(struct v8_content *content, struct v8_trace *trace);
/* Returns whether any profile had a sample. Failure goes to the diag. */
bool v8_build_trace(struct v8_content *content, struct v8_trace *trace);
void v8_trace_free(struct v8_trace *trace);

#endif
