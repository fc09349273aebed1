/* The flat table. */
#include "core/query/engine/engine.h"

const struct cost_table *sums_flat(struct sums *sums, struct diag *diag)
{
    if (sums->has_flat)
        return &sums->flat;
    if (!sums_by_items(sums, sums->plan->items, &sums->flat, diag))
        return NULL;
    sums->flat_rows = slots_borrow(&sums->query->scratchpad, sums->plan->items->count, diag);
    if (!sums->flat_rows.of) {
        cost_table_free(&sums->flat);
        return NULL;
    }
    for (uint32_t row = 0; row < sums->flat.count; row++)
        sums->flat_rows.of[sums->flat.keys[row]] = row + 1;
    sums->has_flat = true;
    return &sums->flat;
}

uint32_t sums_flat_row(struct sums *sums, item_id item)
{
    return sums->has_flat && item < sums->plan->items->count ? sums->flat_rows.of[item] - 1 : NO_ID;
}
