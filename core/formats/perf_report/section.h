/* One table of `perf report --stdio`: the rows of an event, or of a group of events. */
#ifndef NCPROF_FORMATS_PERF_REPORT_SECTION_H
#define NCPROF_FORMATS_PERF_REPORT_SECTION_H

#include "core/formats/perf_report/columns.h"
#include "core/model/builder.h"

/* What one event's row says. Shares are in hundredths of a percent. */
struct report_figures {
    double self_share, children_share, period, samples;
};

struct report_row {
    site_id site;
    function_id function;
    thread_id thread;
    string_id command;
};

struct report_section {
    struct report_layout layout;
    id_vector events;   /* their names, in the builder's strings */
    double event_count; /* NAN if none is stated */
    VECTOR(struct report_row) rows;
    VECTOR(struct report_figures) figures; /* for each row, one for each event */
};

/* Takes the events from what follows "# Samples:". False when memory runs out. */
bool perf_report_name_events(struct report_section *section, struct builder *builder, struct slice title);
bool perf_report_is_row(const struct report_layout *layout, const struct report_cells *cells);
/* Adds the cells of a row. False on failure. */
bool perf_report_add_row(struct report_section *section, struct builder *builder, const struct report_cells *cells,
                         struct diag *diag, struct where where);
void perf_report_section_free(struct report_section *section);

#endif
