/* The functions and paths of a profile and its baseline, under one numbering. */
#ifndef NCPROF_QUERY_ENGINE_CATALOG_H
#define NCPROF_QUERY_ENGINE_CATALOG_H

#include "core/base/remap.h"
#include "core/query/items.h"

/* Which profile. A baseline that is a part of the profile itself is of RUN_NOW. */
enum run { RUN_NOW, RUN_BASE, RUN_COUNT };

typedef uint32_t path_id; /* 0 is the empty path */

/* Function items number the profile's functions, then "[hidden]", then the baseline's functions. Functions that
 * match all have the item of one of them. */
struct catalog {
    const struct profile *profiles[RUN_COUNT];
    item_id *item_of_function[RUN_COUNT]; /* NULL without a baseline: each function is its own item */
    path_id *path_of_string[RUN_COUNT];   /* NULL if no path is rewritten: each string is its own path */
    struct strings paths;
};

/* Stands for the caller of a stack whose frames are all hidden. Tables by function have room for it. */
static inline function_id hidden_function(const struct profile *profile)
{
    return (function_id)profile->functions.count;
}

static inline item_id catalog_item(const struct catalog *catalog, enum run run, function_id function)
{
    return catalog->item_of_function[run] ? catalog->item_of_function[run][function] : function;
}

/* Of the file or module of a function or site. A baseline's path is the profile's, where they match. */
static inline path_id catalog_path(const struct catalog *catalog, enum run run, string_id string)
{
    return catalog->path_of_string[run] ? catalog->path_of_string[run][string] : string;
}

static inline struct slice catalog_path_text(const struct catalog *catalog, path_id path)
{
    return strings_get(catalog->path_of_string[RUN_NOW] ? &catalog->paths : &catalog->profiles[RUN_NOW]->strings, path);
}

/* `profiles` is set already. Free the catalog even after a failure. */
bool catalog_fill(struct catalog *catalog, struct remaps remaps, struct diag *diag);
uint32_t catalog_item_count(const struct catalog *catalog);
/* NULL for "[hidden]". */
const struct function *catalog_function(const struct catalog *catalog, item_id item, enum run *run);
/* What a function's row is called. Lenses go by this name, so that they treat both sides of a comparison alike. */
struct slice catalog_item_name(const struct catalog *catalog, item_id item);
void catalog_free(struct catalog *catalog);

/* Sets item_of_function, once the paths are remapped. */
bool catalog_match_functions(struct catalog *catalog, struct diag *diag);

#endif
