/* The lines above opreport's heading, which say what the groups of columns are. */
#ifndef NCPROF_FORMATS_OPREPORT_PREAMBLE_H
#define NCPROF_FORMATS_OPREPORT_PREAMBLE_H

#include "core/formats/opreport/graph.h"

struct opreport_event {
    const char *name, *description, *period;
};

/* A zeroed one is empty and ready. */
struct opreport_preamble {
    VECTOR(struct opreport_event) events;
    VECTOR(struct opreport_thread) threads;
    struct strings event_names;
    struct arena arena;
    const char *cpu;
};

/* Notes what a line says, if anything. False when memory runs out. */
bool opreport_preamble_add(struct opreport_preamble *preamble, struct slice line);
/* Declares the metrics and threads, and sets the scope and column of each group. */
void opreport_preamble_declare(const struct opreport_preamble *preamble, struct opreport_graph *graph,
                               enum detail detail, struct opreport_group *groups, struct where where);
void opreport_preamble_free(struct opreport_preamble *preamble);

#endif
