/* The inside of a table of items: which item each site and function of a profile belongs to. */
#ifndef NCPROF_QUERY_ENGINE_GROUPING_H
#define NCPROF_QUERY_ENGINE_GROUPING_H

#include "core/query/engine/catalog.h"

/* How the costs of one profile fall into the rows of a table. */
struct keying {
    const struct profile *profile;
    const uint32_t *of_site;     /* NULL: as the site's function */
    const uint32_t *of_function; /* for cost without a site; NULL: the function's id */
    const uint32_t *regrouped;   /* optional: what each key then becomes, or NO_ID to leave it out */
    uint32_t count;              /* every key is below this */
    enum grouping grouping;
};

static inline uint32_t key_of_function(const struct keying *keying, function_id function)
{
    const uint32_t key = keying->of_function ? keying->of_function[function] : function;
    return keying->regrouped ? keying->regrouped[key] : key;
}

/* NO_ID is the site of "[hidden]". */
static inline uint32_t key_of_site(const struct keying *keying, site_id site)
{
    if (site == NO_ID)
        return key_of_function(keying, hidden_function(keying->profile));
    if (!keying->of_site)
        return key_of_function(keying, keying->profile->sites.items[site].function);
    return keying->regrouped ? keying->regrouped[keying->of_site[site]] : keying->of_site[site];
}

/* A key for each function, whatever it matches in a baseline. */
static inline struct keying keying_by_function(const struct profile *profile)
{
    return (struct keying){.profile = profile, .count = hidden_function(profile) + 1};
}

/* A row then stands for several functions, and has a name of its own. */
static inline bool grouping_has_groups(enum grouping grouping)
{
    return grouping != GROUP_FUNCTION && grouping != GROUP_LINE && grouping != GROUP_ADDRESS;
}

/* A line or an address. */
struct spot {
    uint64_t address;
    item_id function;
    path_id module, file;
    uint32_t line;
    bool has_address, is_inlined;
};

struct items {
    const struct catalog *catalog;
    enum grouping grouping;
    struct text name; /* as group_by takes it */
    uint32_t count;
    struct strings keys;       /* by item: a group's name, or what tells one spot from another */
    VECTOR(struct spot) spots; /* by item */
    item_id *of_site[RUN_COUNT], *of_function[RUN_COUNT];
    uint32_t *ranks;
};

/* Under GROUP_LABEL, the item of the stacks without that label. */
enum { UNLABELLED_ITEM = 0 };

/* `name` is the grouping's, and for labels "label:KEY". NULL on failure. */
struct items *items_new(const struct catalog *catalog, enum grouping grouping, struct slice name, struct diag *diag);
struct keying items_keying(const struct items *items, enum run run);
/* Accepts NULL. */
void items_free(struct items *items);

#endif
