/* A selection, lenses applied, in another tool's format. */
#ifndef NCPROF_EXPORT_CONVERT_H
#define NCPROF_EXPORT_CONVERT_H

#include "core/base/output_file.h"
#include "core/query/query.h"

struct conversion {
    struct sums *sums;
    bool is_inverted; /* a flame graph is drawn from its leaves */
    struct output_file *file;
    struct diag *diag;

    /* For the converters. */
    struct text pending;
    double remainder; /* of rounding so far */
    double rounded_away, all_figures;
};

struct converter {
    const char *name;
    bool is_binary;
    bool writes_stacks; /* as opposed to arcs */
    void (*write)(struct conversion *conversion);
};

/* NULL, with a usage error that lists them, if there is none of that name. */
const struct converter *converter_named(const char *name, struct diag *diag);
/* Warns of whatever had to be estimated or rounded. */
bool convert(const struct converter *converter, struct conversion *conversion);

#endif
