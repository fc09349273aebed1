/* Which reader a file is for. */
#ifndef NCPROF_FORMATS_LOAD_DETECT_H
#define NCPROF_FORMATS_LOAD_DETECT_H

#include "core/formats/reader.h"

/* NULL, with a usage error that lists the formats, if there is none of that name. */
const struct reader *reader_named(const char *name, struct diag *diag);
/* The surest reader, or NULL. */
const struct reader *detect_reader(const struct source_head *head, enum certainty *certainty);
bool detect_is_empty(const struct source_head *head);
/* Fails with what the file is instead and what to open, or else with the formats that exist. */
bool detect_refuse_unknown(const struct source_head *head, struct diag *diag);

#endif
