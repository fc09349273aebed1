/* From the locations of a profile.proto to sites. Each is worked out when a sample first uses it. */
#ifndef NCPROF_FORMATS_PPROF_LOCATIONS_H
#define NCPROF_FORMATS_PPROF_LOCATIONS_H

#include "core/formats/pprof/tables.h"
#include "core/formats/shared/address_frames.h"
#include "core/formats/shared/site_span.h"

struct pprof_locations {
    const struct pprof_tables *tables;
    const struct reading *reading;
    VECTOR(struct site_span) spans; /* by position; an empty one is not worked out yet */
    id_vector sites;
    struct mappings mappings;      /* by position */
    struct address_frames *lookup; /* made for the first location without a name */
};

/* False on failure. Call pprof_locations_end() either way. */
bool pprof_locations_begin(struct pprof_locations *locations, const struct pprof_tables *tables,
                           const struct reading *reading);
/* Empty on failure. */
struct site_span pprof_location_sites(struct pprof_locations *locations, uint32_t position);
/* Warns of binaries that were lacking, and frees it all. */
void pprof_locations_end(struct pprof_locations *locations);

#endif
