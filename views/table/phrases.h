/* The phrases that titles, detail rules and messages are made of. Each is appended to `out`. */
#ifndef NCPROF_VIEWS_TABLE_PHRASES_H
#define NCPROF_VIEWS_TABLE_PHRASES_H

#include "views/display/figure.h"
#include "views/table/engine.h"

/* "total 2.44 s, 60.9%"; or in a comparison "total 952 ms, was 2.69 s: -1.74 s". Nothing if it is unknown. */
void phrase_cost(const struct table *table, const char *label, struct figure now, struct figure base, struct text *out);
/* " · shop.c:13", or else " · libc.so.6" */
void phrase_place(const struct table *table, item_id item, struct text *out);
/* " · ~ the reason", if any of the costs is an estimate. */
void phrase_estimate(const struct costs *costs, struct text *out);
/* As a cell shows it, and a percentage with its sign. */
void phrase_figure(struct figure figure, enum cell_type type, enum unit unit, struct text *out);
/* Joins the lines with blanks. */
void phrase_on_one_line(struct text *out, struct slice lines);

#endif
