/* The headings and rows of opreport's tables. They are read by words, since long texts push the columns about. */
#ifndef NCPROF_FORMATS_OPREPORT_LINES_H
#define NCPROF_FORMATS_OPREPORT_LINES_H

#include "core/base/slice.h"

enum { OPREPORT_TAB_WIDTH = 8 };

/* The columns that a heading announces. Each group of figures is one event, thread or CPU. */
struct opreport_layout {
    size_t group_count;
    bool is_summary; /* of images, with no symbols */
    bool is_cumulative, is_differential;
    bool has_address, has_location, has_image, has_application;
};

struct opreport_figure {
    double samples, percent;
};

struct opreport_row {
    struct opreport_figure *figures; /* the caller's, with room for every group */
    size_t indent;                   /* in columns */
    size_t figure_end;               /* the column where the first word ends */
    uint64_t address;
    struct slice file, image;
    struct slice symbol; /* empty in a summary, and on the lines of --details */
    uint32_t line;
};

size_t opreport_indent(struct slice line);
bool opreport_parse_heading(struct slice line, struct opreport_layout *layout);
bool opreport_parse_row(struct slice line, const struct opreport_layout *layout, struct opreport_row *row);
/* Whether a line that is no row may be what a cut has left of one. */
bool opreport_starts_as_row(struct slice line, const struct opreport_layout *layout);
bool opreport_is_rule(struct slice line);

#endif
