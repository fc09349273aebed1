/* Readable names for C++ and Rust symbols. */
#ifndef NCPROF_BASE_DEMANGLE_H
#define NCPROF_BASE_DEMANGLE_H

#include "core/base/diag.h"
#include "core/base/text.h"

/* Appends the C++ or Rust name that `symbol` encodes. False, with nothing appended, if it encodes none or would take
 * too long. Once many have taken long, the diag gets a warning and only simple symbols are tried. */
bool demangle(struct slice symbol, struct text *out, struct diag *diag);

#endif
