/* From perf's frames to functions and sites. */
#ifndef NCPROF_FORMATS_PERF_FRAMES_H
#define NCPROF_FORMATS_PERF_FRAMES_H

#include "core/formats/perf/recording.h"

/* Fills the empty `nodes` with the builder's node for each of the recording's stacks. False on failure. */
bool perf_build_nodes(const struct perf_recording *recording, struct reading *reading, id_vector *nodes);

#endif
