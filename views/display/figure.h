/* Figures as people read them: three significant digits and a unit. */
#ifndef NCPROF_VIEWS_DISPLAY_FIGURE_H
#define NCPROF_VIEWS_DISPLAY_FIGURE_H

#include "views/table/column.h"

/* "412 ms", "4.77 MiB", "96000", "1.69M" */
void figure_amount(struct text *out, double value, enum unit unit);
/* "328,000" */
void figure_grouped(struct text *out, double count);
/* "1 caller", "2,000 callers" */
void figure_count(struct text *out, size_t count, const char *noun);
/* Any cell but a text, with its sign, '~' and word. Nothing for an unknown one. */
void figure_cell(struct text *out, enum cell_type type, struct cell cell);

#endif
