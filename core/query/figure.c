/* Shares, the reasons for estimates, and tables of costs. */
#include "core/query/figure.h"

#include "core/base/id_map.h"
#include "core/base/memory.h"

struct figure figure_share(struct figure part, struct figure whole)
{
    if (!figure_is_known(part) || !figure_is_known(whole) || whole.value == 0)
        return UNKNOWN_FIGURE;
    const double share = part.value == whole.value ? 100 : 100 * part.value / whole.value;
    const double capped = share > 100 ? 100 : share < -100 ? -100 : share;
    /* Adding 0 turns -0 into 0. */
    return (struct figure){capped + 0.0, estimate_either(part.estimate, whole.estimate)};
}

const char *estimate_reason(enum estimate estimate)
{
    static const char *const reasons[] = {
        [EXACT] = "",
        [ESTIMATE_IN_FILE] = "the file gives only an estimate or a bound",
        [ESTIMATE_PARTIAL] = "at least this much; some threads give no total",
        [ESTIMATE_SPLIT] = "split by caller totals; the file has no whole stacks",
        [ESTIMATE_LENS] = "narrowed by caller totals; the file has no whole stacks",
        [ESTIMATE_GROUP] = "a call that comes back may count twice; the file has no whole stacks",
    };
    return reasons[estimate];
}

uint32_t cost_table_find(const struct cost_table *table, uint32_t key)
{
    for (uint32_t row = 0; row < table->count; row++)
        if (table->keys[row] == key)
            return row;
    return NO_ID;
}

void cost_table_free(struct cost_table *table)
{
    memory_free(table->keys);
    memory_free(table->now);
    memory_free(table->base);
    *table = (struct cost_table){0};
}
