/* Answering a wrong name with the names that exist. */
#include "core/query/engine/known_names.h"

enum { LONGEST_LIST = 1000 };

void known_names_add(struct known_names *known, struct slice name)
{
    known->count++;
    if (known->names.length > LONGEST_LIST)
        return;
    text_format(&known->names, "%s%.*s", known->shown ? ", " : "", SLICE_SHOWN(name));
    known->shown++;
}

bool known_names_refuse(struct known_names *known, const char *kind, struct slice name, struct diag *diag)
{
    if (known->count > known->shown)
        text_format(&known->names, " and %zu more", known->count - known->shown);
    diag_allocated(diag, !known->names.failed);
    diag_usage(diag, "no %s '%.*s'; %s%s", kind, SLICE_SHOWN(name), known->count ? "choose from: " : "there is none",
               text_string(&known->names));
    text_free(&known->names);
    return false;
}
