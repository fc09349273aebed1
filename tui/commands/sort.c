/* Choosing the order of the rows. */
#include "tui/commands/commands.h"

static bool can_sort(struct session *session)
{
    const bool can = table_sorted_column(session->table) != NO_COLUMN && table_sortable_count(session->table) > 0 &&
                     session->state.view->shape != SHAPE_FLAME;
    if (!can)
        session_say(session, "The %s view has an order of its own", session->state.view->name);
    return can;
}

enum landing command_landing_after_sort(const struct session *session)
{
    const bool leads = session->cursor.row == 0 && session->state.view->shape != SHAPE_WINGS;
    return leads ? LAND_FIRST : LAND_SAME_OR_FIRST;
}

static bool sort_by(struct session *session, size_t column, enum direction direction)
{
    struct view_state state = session_state_for_staying(session);
    struct view_memory *memory = state_memory(&state);
    memory->sort = session_keep(session, slice_of(table_column(session->table, column)->id));
    memory->direction = direction;
    return memory->sort && session_amend(session, &state, command_landing_after_sort(session));
}

void command_sort_sideways(struct session *session, int direction)
{
    if (!can_sort(session))
        return;
    const size_t count = table_sortable_count(session->table);
    size_t index = 0;
    while (index < count && table_sortable_column(session->table, index) != table_sorted_column(session->table))
        index++;
    index = index == count ? 0 : index + (size_t)direction;
    if (index < count)
        sort_by(session, table_sortable_column(session->table, index), DIRECTION_DEFAULT);
    else
        session_say(session, "No column lies further %s", direction == FORWARDS ? "right" : "left");
}

void command_reverse_sort(struct session *session, int unused)
{
    (void)unused;
    if (can_sort(session))
        sort_by(session, table_sorted_column(session->table),
                table_descends(session->table) ? DIRECTION_ASCENDING : DIRECTION_DESCENDING);
}

static bool choose_sort(struct session *session, size_t index)
{
    return sort_by(session, table_sortable_column(session->table, index), DIRECTION_DEFAULT);
}

void command_list_sorts(struct session *session, int unused)
{
    (void)unused;
    if (!can_sort(session))
        return;
    list_begin(session, "Sort by", choose_sort);
    for (size_t i = 0; i < table_sortable_count(session->table); i++) {
        const size_t index = table_sortable_column(session->table, i);
        const struct table_column *column = table_column(session->table, index);
        list_add(session, (struct list_item){session_keep(session, slice_of(column->id)),
                                             session_keep(session, slice_of(column->help)),
                                             index == table_sorted_column(session->table)});
    }
    list_show(session);
}
