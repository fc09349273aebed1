/* Answering a wrong name with the names that exist. A zeroed list is empty and ready. */
#ifndef NCPROF_QUERY_ENGINE_CHOICES_H
#define NCPROF_QUERY_ENGINE_CHOICES_H

#include "core/base/diag.h"

struct choices {
    struct text names;
    size_t count, shown;
};

/* A long list ends in the number of names left out. */
void choices_add(struct choices *choices, struct slice name);
/* Fails with "no KIND 'NAME'; choose from: ...", and frees the list. Returns false. */
bool choices_refuse(struct choices *choices, const char *kind, struct slice name, struct diag *diag);

#endif
