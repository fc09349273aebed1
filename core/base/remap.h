/* Rewriting the start of paths, as --remap=OLD=NEW asks. */
#ifndef NCPROF_BASE_REMAP_H
#define NCPROF_BASE_REMAP_H

#include "core/base/text.h"

struct remaps {
    const char *const *rules; /* each "OLD=NEW" */
    size_t count;
};

/* Appends `path` as the first rule rewrites it whose OLD is a leading run of whole folders; an empty OLD matches
 * every relative path. False, with nothing appended, if no rule applies. */
bool remap_path(struct remaps remaps, struct slice path, struct text *out);

#endif
