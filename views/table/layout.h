/* Which columns fit a width, and where they stand. The screen and --text share it. */
#ifndef NCPROF_VIEWS_TABLE_LAYOUT_H
#define NCPROF_VIEWS_TABLE_LAYOUT_H

#include "views/table/table.h"

enum slot_kind {
    SLOT_FIGURE,     /* flush right, and so is its title */
    SLOT_TEXT,       /* flush left */
    SLOT_NAME,       /* the last slot; a tree's guides and a butterfly's wings go at its start */
    SLOT_BAR,        /* table_bar() from the left */
    SLOT_SIGNED_BAR, /* an odd width, with the axis in the middle */
};

struct slot {
    enum slot_kind kind;
    size_t column; /* a bar's is the column that it draws */
    size_t left, width;
};

static inline bool slot_is_bar(const struct slot *slot)
{
    return slot->kind == SLOT_BAR || slot->kind == SLOT_SIGNED_BAR;
}

enum { LAYOUT_SLOT_LIMIT = 48 };

/* A blank cell lies between slots. The sort mark goes directly after the sorted column's title: in that blank cell
 * for a figure. */
struct layout {
    struct slot slots[LAYOUT_SLOT_LIMIT];
    size_t count;
};

/* For a screen `width` cells wide, whose first cell is left to the cursor's mark. The widths come from a sample of
 * the rows, so that they stand still while the rows scroll. It is cheap to repeat. */
void table_layout(struct table *table, size_t width, struct layout *layout);
/* Makes room, from now on, for the figures of the rows from `first` up to `end`, which the sample may have missed.
 * True if a column grew: the layout must then be made again. */
bool table_widen_for_rows(struct table *table, const struct layout *layout, size_t first, size_t end);
/* For a page of no fixed width: no bar, and no column dropped for room. Only kinds, columns and widths are set. */
void table_layout_for_text(struct table *table, struct layout *layout);

#endif
