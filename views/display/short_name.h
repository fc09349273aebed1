/* C++ names without what people skip: return type, parameters, ABI tags and template arguments. */
#ifndef NCPROF_VIEWS_DISPLAY_SHORT_NAME_H
#define NCPROF_VIEWS_DISPLAY_SHORT_NAME_H

#include "core/base/text.h"

/* Appends the short form. Names of other languages, and any whose brackets do not pair, stay as they are. */
void short_name(struct slice name, struct text *out);

#endif
