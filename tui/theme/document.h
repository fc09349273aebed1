/* A small JSON document that the user wrote, whose mistakes are told with their line. */
#ifndef NCPROF_TUI_THEME_DOCUMENT_H
#define NCPROF_TUI_THEME_DOCUMENT_H

#include <cjson/cJSON.h>

#include "core/base/diag.h"

struct document {
    const char *file;
    struct slice text;
    cJSON *root; /* an object */
    struct diag *diag;
};

/* Parses `text` into `root`, which cJSON_Delete() frees. */
bool document_parse(struct document *document);
/* Fails at the line of an object's member. */
bool document_fail(const struct document *document, const cJSON *member, const char *problem);
/* The index of `name` in a list that ends with NULL, or -1. */
int document_find_name(const char *const *names, const char *name);
/* Fails with the names that would have been right. */
bool document_fail_choice(const struct document *document, const cJSON *member, const char *problem,
                          const char *const *names);

#endif
