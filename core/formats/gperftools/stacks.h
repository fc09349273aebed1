/* From a recording's raw stacks to the builder's. */
#ifndef NCPROF_FORMATS_GPERFTOOLS_STACKS_H
#define NCPROF_FORMATS_GPERFTOOLS_STACKS_H

#include "core/formats/gperftools/recording.h"

/* Fills `node_of_stack` for each stack that has a cost. Names come from the file's symbols, else from the binaries. */
bool gperftools_name_stacks(struct gperftools_recording *recording, const struct reading *reading,
                            id_vector *node_of_stack);

#endif
