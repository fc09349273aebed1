/* The binary CPU profile of gperftools. */
#ifndef NCPROF_FORMATS_GPERFTOOLS_CPU_H
#define NCPROF_FORMATS_GPERFTOOLS_CPU_H

#include "core/formats/gperftools/recording.h"

/* The five words of the header, at their widest. */
enum { CPU_HEADER_BYTES = 40 };

bool gperftools_is_cpu_profile(struct slice head);
/* Fills the dump in hand. */
bool gperftools_read_cpu_profile(struct gperftools_recording *recording, struct stream *stream);

#endif
