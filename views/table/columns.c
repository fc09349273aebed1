/* From a view's declared columns to a table's: which exist, which is sorted, and their order on screen. */
#include "views/table/costs.h"

static struct cell get_thread(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column, (void)entry;
    const struct profile *profile = table->part->profile;
    return text_cell(profile_slice(profile, profile->threads.items[table->part->threads[0]].id));
}

static const struct table_column thread_column = {
    .id = "thread", .title = "Thread", .help = "The thread's id.", .type = CELL_TEXT, .get = get_thread};

bool table_add_column(struct table *table, struct table_column column, struct diag *diag)
{
    return diag_allocated(diag, column.id && column.title && column.help && vector_push(&table->columns, column));
}

static size_t find_column(const struct table *table, struct slice id)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (slice_is(id, table->columns.items[i].id))
            return i;
    return NO_COLUMN;
}

size_t table_find_column(const struct table *table, const char *id)
{
    return find_column(table, slice_of(id));
}

static const struct table_column *declared_column(const struct table *table, struct slice id)
{
    const struct table_column *const lists[] = {table->methods->columns, cost_columns};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct table_column *column = lists[i]; column && column->id; column++)
            if (slice_is(id, column->id))
                return column;
    return NULL;
}

static bool has_all(const struct table *table, uint32_t needs)
{
    return (table->has & needs) == needs;
}

static bool add_declared_columns(struct table *table, struct diag *diag)
{
    if (table->state.per_thread && !table_add_column(table, thread_column, diag))
        return false;
    for (struct slice ids = slice_of(table->methods->exported), id; (id = slice_take_word(&ids)).length;) {
        const struct table_column *declared = declared_column(table, id);
        if (!has_all(table, declared->needs))
            continue;
        struct table_column column = *declared;
        column.origin = column.share_of ? table_find_column(table, column.share_of) : table->columns.count;
        if (column.is_name)
            table->name_column = table->columns.count;
        if (column.type == CELL_NAME && table->state.view->lists_functions)
            column.title = costs_grouping_title(table);
        if (!table_add_column(table, column, diag))
            return false;
    }
    return true;
}

static size_t find_made_column(const struct table *table, size_t origin, enum cell_type type, bool of_baseline)
{
    for (size_t i = origin + 1; i < table->columns.count; i++) {
        const struct table_column *column = &table->columns.items[i];
        if (column->origin == origin && column->type == type && column->of_baseline == of_baseline)
            return i;
    }
    return NO_COLUMN;
}

static size_t default_sort(const struct table *table)
{
    size_t column = table_find_column(table, table->default_sort);
    const size_t other_cost = table_find_column(table, has_all(table, HAS_SELF) ? "self" : "total");
    if (column != NO_COLUMN && other_cost != NO_COLUMN && !has_all(table, table->columns.items[column].shows) &&
        has_all(table, table->columns.items[other_cost].shows))
        column = other_cost;
    return table->base && table->methods->sorts_by_change ? find_made_column(table, column, CELL_CHANGE, false)
                                                          : column;
}

static bool refuse_sort(const struct table *table, const char *id, struct diag *diag)
{
    if (!table->methods->sort)
        return diag_usage(diag, "the %s view has an order of its own, and cannot be sorted", table->state.view->name);
    struct text ids = {0};
    for (size_t i = 0; i < table->columns.count; i++)
        text_format(&ids, "%s%s", i ? ", " : "", table->columns.items[i].id);
    if (diag_allocated(diag, !ids.failed))
        diag_usage(diag, "the %s view has no column '%s'; it has %s", table->state.view->name, id, text_string(&ids));
    text_free(&ids);
    return false;
}

static bool leads(const struct table *table, size_t column)
{
    const struct table_column *origin = &table->columns.items[table->columns.items[column].origin];
    return table->base ? origin->compares : origin->has_bar;
}

static size_t choose_lead(const struct table *table)
{
    if (table->sorted_column == NO_COLUMN)
        return NO_COLUMN;
    const size_t candidates[] = {table->sorted_column, default_sort(table), table_find_column(table, "self"),
                                 table_find_column(table, "total")};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (candidates[i] == NO_COLUMN || !leads(table, candidates[i]))
            continue;
        const size_t origin = table->columns.items[candidates[i]].origin;
        return table->base ? find_made_column(table, origin, CELL_CHANGE, false) : origin;
    }
    return NO_COLUMN;
}

static bool choose_sort(struct table *table, struct diag *diag)
{
    struct view_memory *memory = state_memory(&table->state);
    table->sorted_column = table->methods->sort ? table_find_column(table, memory->sort) : NO_COLUMN;
    if (table->sorted_column == NO_COLUMN) {
        if (memory->sort && table->use == TABLE_TO_EXPORT)
            return refuse_sort(table, memory->sort, diag);
        if (memory->sort) /* its column went with a baseline or a choice of threads */
            *memory = (struct view_memory){.branches = memory->branches};
        table->sorted_column = table->methods->sort ? default_sort(table) : NO_COLUMN;
    }
    if (table->sorted_column != NO_COLUMN) {
        const struct table_column *sorted = &table->columns.items[table->sorted_column];
        table->descends = memory->direction == DIRECTION_DEFAULT ? !sorted->ascends && !cell_type_is_text(sorted->type)
                                                                 : memory->direction == DIRECTION_DESCENDING;
    }
    table->lead_column = choose_lead(table);
    return true;
}

static bool place(struct table *table, size_t index)
{
    if (index == NO_COLUMN || table->columns.items[index].place)
        return true;
    struct table_column *column = &table->columns.items[index];
    column->place = (uint16_t)(table->shown.count + 1);
    const bool sorts = table->methods->sort && !column->share_of && table->state.view->shape != SHAPE_FLAME;
    return vector_push(&table->shown, (uint32_t)index) && (!sorts || vector_push(&table->sortable, (uint32_t)index));
}

/* The change, its percentage, the old figure and the new. The lead's four always show, and other main costs' when
 * the screen is wide. */
static bool place_compared(struct table *table, size_t origin)
{
    enum { WIDE_ENOUGH_FOR_ALL = 120 };
    const size_t four[] = {find_made_column(table, origin, CELL_CHANGE, false),
                           find_made_column(table, origin, CELL_PERCENT_CHANGE, false),
                           find_made_column(table, origin, CELL_AMOUNT, true), origin};
    struct table_column *now = &table->columns.items[origin];
    const bool is_lead = four[0] == table->lead_column, shows_all = is_lead || now->has_bar;
    if (shows_all)
        now->title = "Now";
    for (size_t i = 0; i < COUNT_OF(four); i++) {
        struct table_column *column = &table->columns.items[four[i]];
        if (shows_all)
            column->shown_from = is_lead ? 0 : WIDE_ENOUGH_FOR_ALL;
        else if (column != now)
            column->shown_from = ONLY_WHEN_SORTED;
        else if (table->methods->costs)
            column->shown_from = WIDE_ENOUGH_FOR_ALL;
        if (!place(table, four[i]))
            return false;
    }
    return true;
}

/* Other metrics, and a sorted column that is otherwise only exported, stand before the texts. */
static bool place_extras(struct table *table, size_t first_companion_column, size_t end)
{
    for (size_t i = first_companion_column; i < end; i++)
        if (table->columns.items[i].shown_from != ONLY_WHEN_SORTED && !place(table, i))
            return false;
    const size_t sorted = table->sorted_column;
    return sorted == NO_COLUMN || cell_type_is_text(table->columns.items[sorted].type) || place(table, sorted);
}

static bool place_columns(struct table *table, size_t first_companion_column, size_t end)
{
    if (table->state.per_thread && !place(table, 0))
        return false;
    for (struct slice ids = slice_of(table->methods->shown), id; (id = slice_take_word(&ids)).length;) {
        const size_t index = find_column(table, id);
        if (index == NO_COLUMN || !has_all(table, table->columns.items[index].shows))
            continue;
        const struct table_column *column = &table->columns.items[index];
        if (cell_type_is_text(column->type) && !place_extras(table, first_companion_column, end))
            return false;
        if (table->base && column->share_of)
            continue;
        if (!(table->base && column->compares ? place_compared(table, index) : place(table, index)))
            return false;
    }
    return true;
}

bool table_build_columns(struct table *table, struct diag *diag)
{
    if (!add_declared_columns(table, diag) || (table->base && !table_add_comparison(table, diag)))
        return false;
    const size_t first_companion_column = table->columns.count;
    return table_add_companion_columns(table, diag) && choose_sort(table, diag) &&
           diag_allocated(diag, place_columns(table, first_companion_column, table->columns.count) &&
                                    vector_extend(&table->scratch->widths, table->columns.count, 0));
}

size_t table_column_count(const struct table *table)
{
    return table->columns.count;
}

const struct table_column *table_column(const struct table *table, size_t column)
{
    return &table->columns.items[column];
}

size_t table_sorted_column(const struct table *table)
{
    return table->sorted_column;
}

bool table_descends(const struct table *table)
{
    return table->descends;
}

size_t table_sortable_count(const struct table *table)
{
    return table->sortable.count;
}

size_t table_sortable_column(const struct table *table, size_t index)
{
    return table->sortable.items[index];
}
