/* Answering a wrong name with the names that exist. A zeroed list is empty and ready. */
#ifndef NCPROF_QUERY_ENGINE_KNOWN_NAMES_H
#define NCPROF_QUERY_ENGINE_KNOWN_NAMES_H

#include "core/base/diag.h"

struct known_names {
    struct text names;
    size_t count, shown;
};

/* A long list ends in the number of names left out. */
void known_names_add(struct known_names *known, struct slice name);
/* Fails with "no KIND 'NAME'; choose from: ...", and frees the list. Returns false. */
bool known_names_refuse(struct known_names *known, const char *kind, struct slice name, struct diag *diag);

#endif
