/* A profile that is encoded inside a saved mail or a web page. */
#ifndef NCPROF_FORMATS_LOAD_ENVELOPE_H
#define NCPROF_FORMATS_LOAD_ENVELOPE_H

#include "core/input/source.h"

/* Whether the file is one of these, whose text a reader would get wrong. */
bool envelope_fits(const struct source_head *head);
/* Reads the file, and gives the part of it that is most surely a profile. NULL on failure. */
struct source *envelope_open(const struct source_head *head, struct diag *diag);

#endif
