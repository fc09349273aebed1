/* Answering a wrong name with the names that exist. */
#include "core/query/engine/choices.h"

enum { LONGEST_LIST = 1000 };

void choices_add(struct choices *choices, struct slice name)
{
    choices->count++;
    if (choices->names.length > LONGEST_LIST)
        return;
    text_format(&choices->names, "%s%.*s", choices->shown ? ", " : "", SLICE_SHOWN(name));
    choices->shown++;
}

bool choices_refuse(struct choices *choices, const char *kind, struct slice name, struct diag *diag)
{
    if (choices->count > choices->shown)
        text_format(&choices->names, " and %zu more", choices->count - choices->shown);
    diag_usage(diag, "no %s '%.*s'; %s%s", kind, SLICE_SHOWN(name), choices->count ? "choose from: " : "there is none",
               text_string(&choices->names));
    text_free(&choices->names);
    return false;
}
