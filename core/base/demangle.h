/* Readable names for C++ and Rust symbols. */
#ifndef NCPROF_BASE_DEMANGLE_H
#define NCPROF_BASE_DEMANGLE_H

#include "core/base/text.h"

/* Appends the C++ or Rust name that `symbol` encodes. False, with nothing appended, if it encodes none. */
bool demangle(struct slice symbol, struct text *out);

#endif
