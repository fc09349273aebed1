/* The escapes in JSON's strings. */
#ifndef NCPROF_INPUT_JSON_ESCAPES_H
#define NCPROF_INPUT_JSON_ESCAPES_H

#include "core/base/text.h"

/* Appends what stands between a string's quotes, with its escapes undone. False at an unknown one. */
bool json_unescape(struct slice raw, struct text *out);

#endif
