/* Rows whose headings are gone, as after `perf report -q` or `grep -v '^#'`, or copied from `perf top`'s screen. */
#ifndef NCPROF_FORMATS_PERF_REPORT_BARE_ROWS_H
#define NCPROF_FORMATS_PERF_REPORT_BARE_ROWS_H

#include "core/formats/perf_report/columns.h"

struct bare_row {
    struct report_cells cells;
    double first_share; /* by which a table falls */
};

/* False if the line is no row in perf's usual order of columns. */
bool perf_report_cut_bare_row(struct slice line, struct bare_row *row);

#endif
