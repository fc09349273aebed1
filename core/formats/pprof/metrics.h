/* The sample types of a profile.proto as metrics, and its facts about the run. */
#ifndef NCPROF_FORMATS_PPROF_METRICS_H
#define NCPROF_FORMATS_PPROF_METRICS_H

#include "core/formats/pprof/tables.h"
#include "core/model/builder.h"

struct pprof_metrics {
    id_vector series; /* one for each value of a sample */
    enum unit default_unit;
};

/* False on failure. */
bool pprof_declare_metrics(const struct pprof_tables *tables, struct builder *builder, struct pprof_metrics *metrics);
void pprof_add_metadata(const struct pprof_tables *tables, struct builder *builder);

#endif
