/* A profile that was pasted into a mail or a bug report. */
#ifndef NCPROF_FORMATS_LOAD_EXCERPT_H
#define NCPROF_FORMATS_LOAD_EXCERPT_H

#include "core/input/source.h"

/* For a short text that is no profile as a whole: a file of the same name and line numbers that holds only the first
 * passage that a reader claims, with a warning that says which. NULL if there is none. */
struct source *excerpt_find(const struct source_head *head, struct diag *diag);

#endif
