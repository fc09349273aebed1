/* From the addresses of buckets to named stacks. */
#ifndef NCPROF_FORMATS_DMPROF_NAMES_H
#define NCPROF_FORMATS_DMPROF_NAMES_H

#include "core/formats/dmprof/buckets.h"
#include "core/formats/dmprof/files.h"
#include "core/formats/dmprof/places.h"

/* What a policy matches against. A zeroed one is ready. */
struct bucket_names {
    struct dmprof_places code, types;
};

/* Sets each bucket's node and owner, with names from the caches, else from the symmap, else from the binaries. */
bool dmprof_name_buckets(struct buckets *buckets, struct bucket_names *names, const struct process_files *files,
                         struct reading *reading);
void dmprof_free_names(struct bucket_names *names);

/* Appends the name or the source file of a frame, or what stands for an unknown one. */
void dmprof_frame_text(const struct dmprof_place *place, enum place_text which, struct text *out);
struct slice dmprof_type_text(const struct buckets *buckets, const struct bucket_names *names, uint32_t bucket);

#endif
