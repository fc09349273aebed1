/* Items: what the rows stand for, under one grouping. Ids are small, and hold for the life of a query whatever else
 * is selected. In a comparison, what matches on the two sides is one item. */
#ifndef NCPROF_QUERY_ITEMS_H
#define NCPROF_QUERY_ITEMS_H

#include "core/model/profile.h"

typedef uint32_t item_id;

enum grouping { GROUP_FUNCTION, GROUP_LINE, GROUP_FILE, GROUP_MODULE, GROUP_TYPE, GROUP_LABEL, GROUP_ADDRESS };

/* Texts are NUL-ended, never NULL, and last as long as the query. Paths are remapped. */
struct item {
    struct slice name; /* a line's or an address's is its function's; a group's is the file, module, type or label */
    struct slice module, file, type;
    uint32_t line; /* 0 if unknown */
    uint64_t address;
    bool has_address;
};

/* Several items taken as one subject, such as all functions of one name. Borrowed. */
struct item_set {
    const item_id *ids;
    size_t count;
};

struct items;

enum grouping items_grouping(const struct items *items);
/* As group_by takes it, such as "module" or "label:component". */
const char *items_grouping_name(const struct items *items);
/* Every id is below this. */
uint32_t items_count(const struct items *items);
/* False for an id that no row can have: a function that was matched to another. */
bool items_is_used(const struct items *items, item_id item);
struct item items_get(const struct items *items, item_id item);
struct slice items_name(const struct items *items, item_id item);
/* Appends a pattern for the item's name and no other's: not for Go's main.Run beside main.run. */
void items_append_pattern(const struct items *items, item_id item, struct text *out);
/* A total order: by the bytes of the name, then by module, file, line and address. */
int items_compare(const struct items *items, item_id a, item_id b);
/* Each item's place in that order, worked out on first use. For a few rows items_compare() is cheaper.
 * NULL on failure. */
const uint32_t *items_ranks(struct items *items, struct diag *diag);
/* The item of the function that a line or an address lies in, among the items of GROUP_FUNCTION; a function's own id.
 * NO_ID for a group. */
item_id items_function(const struct items *items, item_id item);

#endif
