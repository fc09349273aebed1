/* Writing commands for people to paste into a shell. */
#ifndef NCPROF_BASE_SHELL_H
#define NCPROF_BASE_SHELL_H

#include "core/base/text.h"

/* Appends a word as a shell would take it back, in quotes only if it needs them. */
void shell_quote(struct text *out, const char *word);

#endif
