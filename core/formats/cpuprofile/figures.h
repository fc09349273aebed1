/* From the parts of one V8 CPU profile to stacks, time and sample counts. */
#ifndef NCPROF_FORMATS_CPUPROFILE_FIGURES_H
#define NCPROF_FORMATS_CPUPROFILE_FIGURES_H

#include "core/formats/cpuprofile/parts.h"

/* `parts` are in order of time. Returns whether they had any sample. Failure goes to the diag. */
bool v8_build_profile(struct v8_content *content, const struct v8_part *parts, size_t count, thread_id thread);

#endif
