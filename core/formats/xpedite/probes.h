/* Xpedite's probes, and the text files beside the samples that describe a run. */
#ifndef NCPROF_FORMATS_XPEDITE_PROBES_H
#define NCPROF_FORMATS_XPEDITE_PROBES_H

#include "core/base/id_map.h"
#include "core/input/source.h"

/* As in the raw files. */
enum xpedite_flag { XPEDITE_BEGINS = 2, XPEDITE_SUSPENDS = 4, XPEDITE_RESUMES = 8, XPEDITE_ENDS = 16 };
enum { XPEDITE_MOST_COUNTERS = 15 };

struct xpedite_probe {
    struct slice name, file;
    uint32_t line;
    uint32_t flags;  /* enum xpedite_flag bits */
    bool may_resume; /* its line may have lost the ",canResumeTxn" that follows "canStoreData" */
};

struct xpedite_probes {
    VECTOR(struct xpedite_probe) list;
    struct id_map by_return_site, by_id;
    struct arena texts;
};

/* What appinfo.txt and .benchmark say. Whatever they do not is empty or 0. */
struct xpedite_info {
    struct xpedite_probes probes;
    struct slice name, legend, cpu, binary, pid;
    struct slice nominal_frequency, measured_frequency;
    struct slice counter_names[XPEDITE_MOST_COUNTERS];
};

/* Copies the probe's texts, and gives its index. NO_ID when memory runs out. */
uint32_t xpedite_add_probe(struct xpedite_probes *probes, struct xpedite_probe probe, struct diag *diag);
void xpedite_probes_free(struct xpedite_probes *probes);

bool xpedite_read_appinfo(struct source *file, struct xpedite_info *info, struct diag *diag);
bool xpedite_read_benchmark(struct source *file, struct xpedite_info *info, struct diag *diag);

#endif
