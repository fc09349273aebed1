/* BASE.symmap: the listings of nm and readelf that the dmprof script keeps in place of the binaries. */
#ifndef NCPROF_FORMATS_DMPROF_SYMMAP_H
#define NCPROF_FORMATS_DMPROF_SYMMAP_H

#include "core/formats/dmprof/places.h"
#include "core/symbols/mappings.h"

/* Fills what is still unknown about return addresses and about the addresses of types. The folder may be NULL. */
bool dmprof_read_symmap(struct source *folder, struct dmprof_places *code, struct dmprof_places *types,
                        struct diag *diag);

/* Adds the lines of a copy of /proc/PID/maps. The file may be NULL. */
bool dmprof_read_maps(struct source *file, struct mappings *mappings, struct diag *diag);

#endif
