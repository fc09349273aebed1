/* Files that are often taken for profiles, and what to open instead. Each function gives the advice, or NULL. */
#ifndef NCPROF_FORMATS_LOAD_MISTAKES_H
#define NCPROF_FORMATS_LOAD_MISTAKES_H

#include "core/input/source.h"

/* Files that no reader should be asked about, since they may hold a profile's words somewhere inside. */
const char *mistake_by_signature(const struct source_head *head);
/* For a file that no reader is sure of: other tools' reports, and formats that ncprof does not read. */
const char *mistake_by_words(const struct source_head *head);
bool mistake_is_program(const struct source_head *head);

#endif
