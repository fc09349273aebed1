/* Finding what grew. Every function is judged, whatever the view, its grouping, its filter and --top. */
#include "views/regression.h"

#include "core/base/sort.h"
#include "core/base/utf8.h"
#include "core/query/flat.h"
#include "views/table/phrases.h"

enum { MOST_NAMED = 20 };

struct judging {
    const struct part *now, *base;
    const struct items *items;
    const struct cost_table *flat;
    double percent;
};

/* The margin keeps a rounding error in fractions of a second from failing a growth of exactly the limit. */
static bool is_over(const struct judging *judging, double now, double base)
{
    const double whole = fabs(judging->base->whole.value), margin = 1e-12;
    return now - base > whole * (judging->percent / 100 + margin);
}

static double growth_of(const struct cost_table *flat, uint32_t row)
{
    return flat->now[row].self - flat->base[row].self;
}

static int compare_growth(const void *context, uint32_t a, uint32_t b)
{
    const struct judging *judging = context;
    const struct cost_table *flat = judging->flat;
    if (growth_of(flat, a) != growth_of(flat, b))
        return growth_of(flat, a) > growth_of(flat, b) ? -1 : 1;
    return items_compare(judging->items, flat->keys[a], flat->keys[b]);
}

static void describe_growth(const struct judging *judging, struct slice name, struct figure now, struct figure base,
                            struct text *out)
{
    const enum unit unit = judging->now->metric->unit;
    const struct figure growth = figure_change(now, base);
    utf8_append_printable(out, name);
    text_append_string(out, " grew by ");
    phrase_figure(growth, CELL_AMOUNT, unit, out);
    text_append_string(out, ", from ");
    phrase_figure(base, CELL_AMOUNT, unit, out);
    text_append_string(out, " to ");
    phrase_figure(now, CELL_AMOUNT, unit, out);
    if (judging->base->whole.value != 0) {
        text_append_string(out, ": ");
        phrase_figure((struct figure){growth.value * 100 / fabs(judging->base->whole.value), growth.estimate},
                      CELL_PERCENT, UNIT_COUNT, out);
        text_append_string(out, " of the baseline's total");
    }
    text_format(out, " (the limit is %g%%)\n", judging->percent);
}

static bool has_cost(const struct cost_table *flat, const struct costs *side)
{
    for (size_t row = 0; row < flat->count; row++)
        if (side[row].is_listed)
            return true;
    return false;
}

static bool check_side(const struct part *part, bool has_rows, struct diag *diag)
{
    const struct where where = {.file = profile_string(part->profile, part->profile->title)};
    if (part->profile->diag.partial)
        return diag_fail(diag, where, "cut off or damaged, so --fail-above cannot judge it");
    if (!figure_is_known(part->whole) || !figure_is_known(part->kept))
        return diag_fail(diag, where, "its total is unknown, so --fail-above cannot judge it");
    return has_rows || diag_fail(diag, where, "the selection holds no function, so --fail-above cannot judge it");
}

static bool judge(const struct judging *judging, struct text *out)
{
    const struct cost_table *flat = judging->flat;
    id_vector grown = {0};
    bool ok = true;
    for (uint32_t row = 0; ok && row < flat->count; row++)
        ok = !is_over(judging, flat->now[row].self, flat->base[row].self) || vector_push(&grown, row);
    ok = ok && sort_ids(grown.items, grown.count, compare_growth, judging);
    for (size_t i = 0; ok && i < grown.count && i < MOST_NAMED; i++) {
        const uint32_t row = grown.items[i];
        describe_growth(judging, items_name(judging->items, flat->keys[row]), costs_self(&flat->now[row]),
                        costs_self(&flat->base[row]), out);
    }
    if (grown.count > MOST_NAMED)
        text_format(out, "and so did %zu more\n", grown.count - MOST_NAMED);
    if (is_over(judging, judging->now->kept.value, judging->base->kept.value))
        describe_growth(judging, SLICE("the total"), judging->now->kept, judging->base->kept, out);
    vector_free(&grown);
    return ok && !out->failed;
}

bool regression_find(struct workspace *workspace, const struct view_state *state, double percent, struct text *out,
                     struct diag *diag)
{
    struct view_state by_function = *state;
    by_function.group_by = "function";
    struct sums *sums = workspace_select(workspace, &by_function, diag);
    const struct cost_table *flat = sums ? sums_flat(sums, diag) : NULL;
    if (flat) {
        const struct judging judging = {sums_part(sums), sums_baseline_part(sums), sums_items(sums), flat, percent};
        /* A lens may rightly leave nothing of one side, but not of both. */
        const bool is_narrowed = state_has_lens(state) && flat->count > 0;
        if (check_side(judging.now, is_narrowed || has_cost(flat, flat->now), diag) &&
            check_side(judging.base, is_narrowed || has_cost(flat, flat->base), diag))
            diag_allocated(diag, judge(&judging, out));
    }
    sums_release(sums);
    return diag_ok(diag);
}
