/* The butterfly view: a subject between its callers and its callees. Entries are the callers, then the subject, then
 * the callees. */
#include "core/query/butterfly.h"
#include "core/base/sort.h"
#include "views/table/costs.h"
#include "views/table/phrases.h"

static enum wing wing_of(const struct table *table, uint32_t entry)
{
    const struct butterfly *butterfly = table->data;
    if (entry == butterfly->callers.count)
        return WING_CENTRE;
    return entry < butterfly->callers.count ? WING_CALLER : WING_CALLEE;
}

static struct costed costs_of(const struct table *table, uint32_t entry)
{
    const struct butterfly *butterfly = table->data;
    const size_t centre = butterfly->callers.count;
    if (entry != centre)
        return entry < centre ? cost_table_entry(&butterfly->callers, entry)
                              : cost_table_entry(&butterfly->callees, entry - centre - 1);
    return (struct costed){
        .item = table->subject.items[0], .now = &butterfly->now, .base = table->base ? &butterfly->base : NULL};
}

static struct cell get_role(const struct table *table, const struct table_column *column, uint32_t entry)
{
    static const char *const roles[] = {[WING_CALLER] = "caller", [WING_CENTRE] = "subject", [WING_CALLEE] = "callee"};
    (void)column;
    return text_cell(slice_of(roles[wing_of(table, entry)]));
}

static struct cell get_share(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct butterfly *butterfly = table->data;
    return amount_cell(figure_share(costs_total(costs_of(table, entry).now), costs_total(&butterfly->now)), UNIT_COUNT);
}

static const struct table_column columns[] = {
    {"role", "Role", "Caller, subject or callee.", CELL_TEXT, .get = get_role},
    {"share_pct", "Share", "The arc's part of the centre's total.", CELL_PERCENT, get_share, .shows = HAS_TOTAL,
     .drop = DROP_SHARE, .share_of = "total"},
    {0},
};

static bool open_butterfly(struct table *table, struct diag *diag)
{
    struct butterfly *butterfly = table->data;
    if (table->subject.count == 0)
        return true;
    if (!sums_butterfly(table->sums, table_subject(table), butterfly, diag))
        return false;
    table->entry_count = (uint32_t)(butterfly->callers.count + 1 + butterfly->callees.count);
    table->has |= costs_needs(&butterfly->now, 1);
    table->bar_scale = butterfly->now.total;
    return true;
}

static void close_butterfly(struct table *table)
{
    butterfly_free(table->data);
}

/* The callers are turned over, so that the first of each wing stands next to the centre. */
static bool arrange(struct table *table, struct diag *diag)
{
    const struct butterfly *butterfly = table->data;
    const uint32_t centre = (uint32_t)butterfly->callers.count;
    if (table->entry_count == 0)
        return true;
    if (!table_arrange_range(table, 0, centre, diag))
        return false;
    reverse_ids(table->rows.items, table->rows.count);
    return diag_allocated(diag, vector_push(&table->rows, centre)) &&
           table_arrange_range(table, centre + 1, (uint32_t)butterfly->callees.count, diag);
}

/* The screen gives an empty wing a line of its own. */
static const char *centre_tag(const struct table *table)
{
    const struct butterfly *butterfly = table->data;
    if (table->use == TABLE_TO_BROWSE)
        return NULL;
    if (butterfly->callers.count == 0)
        return butterfly->callees.count ? "(no callers)" : "(no callers, no callees)";
    return butterfly->callees.count ? NULL : "(no callees)";
}

static struct row_look look(const struct table *table, uint32_t entry)
{
    const enum wing wing = wing_of(table, entry);
    if (wing == WING_CENTRE)
        return (struct row_look){.wing = wing, .is_bold = true, .tag = centre_tag(table)};
    const bool is_recursive = table_subject_has(table, entry_item(table, entry));
    return (struct row_look){.wing = wing, .tag = is_recursive ? "(recursive)" : NULL};
}

static void append_key(struct table *table, uint32_t entry, struct text *out)
{
    text_format(out, "%d", wing_of(table, entry));
    table_append_item_key(table, entry_item(table, entry), out);
}

static size_t home(struct table *table, struct text *message)
{
    const struct butterfly *butterfly = table->data;
    if (table->missed_subject || !butterfly->now.is_listed)
        table_describe_absent_subject(table, message);
    return table_row_of_entry(table, (uint32_t)butterfly->callers.count);
}

static void describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                     struct text *position)
{
    const struct butterfly *butterfly = table->data;
    const enum wing wing = wing_of(table, entry);
    const struct costed costed = costs_of(table, entry);
    const item_id centre = table->subject.items[0];
    table_append_item_name(table, wing == WING_CALLER ? costed.item : centre, display, detail);
    if (wing != WING_CENTRE) {
        text_append_string(detail, " calls ");
        table_append_item_name(table, wing == WING_CALLER ? centre : costed.item, display, detail);
    }
    if (wing == WING_CENTRE && table->subject.count > 1)
        text_format(detail, SEPARATOR "all %zu of that name", table->subject.count);
    else
        phrase_place(table, costed.item, detail);
    phrase_estimate(costed.now, detail);
    figure_count(position, butterfly->callers.count, "caller");
    text_append_string(position, ", ");
    figure_count(position, butterfly->callees.count, "callee");
}

static bool enter(struct table *table, uint32_t entry, struct view_state *state, struct text *message)
{
    (void)state;
    if (wing_of(table, entry) != WING_CENTRE)
        return true;
    text_append_string(message, "This is the centre already: move to a caller or a callee first");
    return false;
}

static uint64_t identity(const struct table *table, uint32_t entry)
{
    return id_pair(wing_of(table, entry), entry_item(table, entry));
}

static const struct view_methods methods = {
    .columns = columns,
    .exported = "role " COST_COLUMNS " share_pct " MORE_COST_COLUMNS " estimated",
    .shown = "total total_pct share_pct self calls total_per_call " PLACE_COLUMNS,
    .sort = "total",
    .sorts_by_change = true,
    .advice = ADVICE_STACKS,
    .why_no_data = costs_why_no_calls,
    .data_size = sizeof(struct butterfly),
    .open = open_butterfly,
    .close = close_butterfly,
    .arrange = arrange,
    .costs = costs_of,
    .look = look,
    .key = append_key,
    .home = home,
    .describe = describe,
    .enter = enter,
    .identity = identity,
};

const struct view view_butterfly = {
    .name = "butterfly",
    .key = '2',
    .order = 1,
    .summary = "one function between its callers and its callees",
    .help = "Callers are above the centre and callees below. Their figures are those of the calls between the two.",
    .enter = "centre",
    .hints = "[50e",
    .shape = SHAPE_WINGS,
    .lists_functions = true,
    .uses_subject = true,
    .methods = &methods,
};
