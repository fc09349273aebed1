/* The heap profiles that tcmalloc and jemalloc write as text. */
#ifndef NCPROF_FORMATS_GPERFTOOLS_HEAP_H
#define NCPROF_FORMATS_GPERFTOOLS_HEAP_H

#include "core/formats/gperftools/recording.h"

/* Whether a line, without blanks around it, is the first of such a profile. */
bool gperftools_is_heap_header(struct slice line);
/* Fills the dump in hand from what follows that line. */
bool gperftools_read_heap_profile(struct gperftools_recording *recording, struct stream *stream, struct slice header);

#endif
