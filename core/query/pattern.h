/* The user's patterns: PCRE2, matching anywhere in a name, and ignoring case unless they hold a capital. */
#ifndef NCPROF_QUERY_PATTERN_H
#define NCPROF_QUERY_PATTERN_H

#include "core/base/diag.h"

struct pattern;

/* NULL on failure. A broken pattern is a usage error, and `error_offset` (optional) gets the byte where it breaks. */
struct pattern *pattern_new(const char *text, size_t *error_offset, struct diag *diag);
/* A pattern that runs away fails the diag with a usage error and matches nothing from then on, so look at the diag
 * after a loop. */
bool pattern_matches(struct pattern *pattern, struct slice name, struct diag *diag);
/* The same, which also gives the part of `name` that matched. */
bool pattern_find(struct pattern *pattern, struct slice name, struct slice *match, struct diag *diag);
/* The same, remembered under a small number such as an item's, so that each name is matched once. */
bool pattern_matches_once(struct pattern *pattern, uint32_t id, struct slice name, struct diag *diag);
/* Accepts NULL. */
void pattern_free(struct pattern *pattern);

/* Appends the name, escaped and anchored. Like any pattern, it ignores case unless it holds a capital. */
void pattern_quote(struct slice name, struct text *out);

#endif
