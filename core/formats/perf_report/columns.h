/* The columns of `perf report --stdio`, which the user chooses and orders. */
#ifndef NCPROF_FORMATS_PERF_REPORT_COLUMNS_H
#define NCPROF_FORMATS_PERF_REPORT_COLUMNS_H

#include "core/base/slice.h"

enum report_column {
    REPORT_SELF,
    REPORT_CHILDREN,
    REPORT_PERIOD,
    REPORT_SAMPLES,
    REPORT_COMMAND,
    REPORT_THREAD,
    REPORT_MODULE,
    REPORT_SYMBOL,
    REPORT_SOURCE,
    REPORT_OTHER,
};

enum { MOST_REPORT_COLUMNS = 64 };

struct report_layout {
    struct {
        enum report_column kind;
        size_t start; /* without a separator */
    } columns[MOST_REPORT_COLUMNS];
    size_t count;
    char separator; /* of `-t`, or 0 */
    bool has[REPORT_OTHER + 1];
    bool is_hierarchy;
};

/* Each cell is trimmed, and empty if the table has no such column. */
struct report_cells {
    struct slice of[REPORT_OTHER + 1];
};

/* Whether the line may be a table's heading. The next line settles it. */
bool perf_report_may_be_heading(struct slice line);
/* False, with nothing written, if `heading` is none. */
bool perf_report_parse_layout(struct slice heading, struct slice next_line, struct report_layout *layout);
struct report_cells perf_report_cut_row(const struct report_layout *layout, struct slice line);

#endif
