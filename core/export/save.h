/* Writing ncprof's own file. */
#ifndef NCPROF_EXPORT_SAVE_H
#define NCPROF_EXPORT_SAVE_H

#include <stdio.h>

#include "core/base/remap.h"
#include "core/model/profile.h"

/* The same profile gives the same bytes. Paths of files and modules are rewritten by `remaps`. A failure to write is
 * left in `out`, for whoever closes it; false means that memory ran out or the work was stopped. */
bool save_profile(const struct profile *profile, struct remaps remaps, FILE *out, struct diag *diag);
/* Appends what a shard's file is called in the folder of parts. */
void save_name_part(struct shard shard, struct text *name);

#endif
