/* Telling apart items whose names are the same, or would look the same once shortened. */
#ifndef NCPROF_VIEWS_DISPLAY_NAMESAKES_H
#define NCPROF_VIEWS_DISPLAY_NAMESAKES_H

#include "core/query/items.h"

/* Both numbers run from 1 in the order of items_compare(), and are 0 for an item that is alone. */
struct namesake {
    uint32_t among_short, among_whole;
};

struct namesakes {
    const struct items *items;
    VECTOR(struct namesake) by_item;
};

/* Fills `by_item`, or refills it if there are now more items. False when memory runs out. */
bool namesakes_update(struct namesakes *namesakes);

#endif
