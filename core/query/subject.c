/* Finds the rows of the flat table that a name or a pattern stands for. */
#include "core/base/sort.h"
#include "core/query/engine/engine.h"
#include "core/query/engine/known_names.h"
#include "core/query/pattern.h"

static int compare_falling(double a, double b)
{
    return (known_or_zero(a) < known_or_zero(b)) - (known_or_zero(a) > known_or_zero(b));
}

static int compare_heat(const void *context, item_id a, item_id b)
{
    const struct sums *sums = context;
    const struct costs *first = &sums->flat.now[sums->flat_rows.of[a] - 1];
    const struct costs *second = &sums->flat.now[sums->flat_rows.of[b] - 1];
    int order = compare_falling(first->self, second->self);
    if (!order)
        order = compare_falling(first->total, second->total);
    return order ? order : items_compare(sums->plan->items, a, b);
}

/* NO_ID if nothing matches. A NULL pattern matches everything. */
static item_id find_hottest(const struct sums *sums, struct pattern *pattern, struct diag *diag)
{
    item_id hottest = NO_ID;
    for (size_t row = 0; row < sums->flat.count && diag_ok(diag) && step_now_and_then(diag, row); row++) {
        const item_id item = sums->flat.keys[row];
        if ((hottest == NO_ID || compare_heat(sums, item, hottest) < 0) &&
            (!pattern || pattern_matches(pattern, items_name(sums->plan->items, item), diag)))
            hottest = item;
    }
    return hottest;
}

static bool refuse_subject(const struct sums *sums, struct slice name, struct diag *diag)
{
    enum { NAMES_TO_OFFER = 8 };
    id_vector hottest = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < sums->flat.count; row++)
        ok = vector_push(&hottest, sums->flat.keys[row]);
    if (diag_allocated(diag, ok && sort_ids(hottest.items, hottest.count, compare_heat, sums))) {
        struct known_names choices = {0};
        for (size_t i = 0; i < hottest.count && i < NAMES_TO_OFFER; i++)
            known_names_add(&choices, items_name(sums->plan->items, hottest.items[i]));
        choices.count = hottest.count;
        const bool has_groups = grouping_has_groups(sums->plan->items->grouping);
        known_names_refuse(&choices, has_groups ? items_grouping_name(sums->plan->items) : "function", name, diag);
    }
    vector_free(&hottest);
    return false;
}

bool sums_find_subject(struct sums *sums, const char *name, id_vector *found, struct diag *diag)
{
    const struct slice wanted = slice_of(name);
    found->count = 0;
    if (!sums_flat(sums, diag))
        return false;
    for (size_t row = 0; wanted.length && row < sums->flat.count; row++)
        if (slice_equal(items_name(sums->plan->items, sums->flat.keys[row]), wanted) &&
            !vector_push(found, sums->flat.keys[row]))
            return diag_out_of_memory(diag);
    if (found->count)
        return diag_allocated(diag, sort_ids(found->items, found->count, compare_heat, sums));
    struct pattern *pattern = wanted.length ? pattern_new(name, NULL, diag) : NULL;
    const item_id hottest = diag_ok(diag) ? find_hottest(sums, pattern, diag) : NO_ID;
    pattern_free(pattern);
    if (!diag_ok(diag))
        return false;
    if (hottest == NO_ID)
        return !wanted.length || refuse_subject(sums, wanted, diag);
    return diag_allocated(diag, vector_push(found, hottest));
}
