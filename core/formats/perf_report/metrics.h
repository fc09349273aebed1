/* From the tables of `perf report --stdio` to metrics and figures. */
#ifndef NCPROF_FORMATS_PERF_REPORT_METRICS_H
#define NCPROF_FORMATS_PERF_REPORT_METRICS_H

#include "core/formats/perf_report/section.h"

/* Every section has rows. False on failure. */
bool perf_report_build(const struct report_section *sections, size_t count, struct builder *builder, struct diag *diag,
                       struct where where);

#endif
