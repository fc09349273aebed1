/* Rows, and what the cursor does on them. */
#include "views/state/steps.h"
#include "views/table/branches.h"
#include "views/table/source_file.h"

size_t table_row_count(const struct table *table)
{
    return table->rows.count;
}

struct cell table_cell(const struct table *table, size_t row, size_t column)
{
    return entry_cell(table, column, table->rows.items[row]);
}

struct slice table_row_name(const struct table *table, size_t row)
{
    return table_cell(table, row, table->name_column).text;
}

static struct row_look look_of(const struct table *table, size_t row)
{
    const bool exists = row < table->rows.count && table->methods->look;
    return exists ? table->methods->look(table, table->rows.items[row]) : (struct row_look){0};
}

struct row_look table_row_look(const struct table *table, size_t row)
{
    struct row_look look = look_of(table, row);
    if (!table_is_tree(table))
        look.parent = NO_ROW;
    if (look.wing != WING_NONE) {
        look.is_first = look_of(table, row - 1).wing != look.wing;
        look.is_last = look_of(table, row + 1).wing != look.wing;
    }
    return look;
}

size_t table_centre_row(const struct table *table)
{
    for (size_t row = 0; row < table_row_count(table); row++)
        if (table_row_look(table, row).wing == WING_CENTRE)
            return row;
    return NO_ROW;
}

size_t table_row_of_entry(const struct table *table, uint32_t entry)
{
    for (size_t row = 0; row < table->rows.count; row++)
        if (table->rows.items[row] == entry)
            return row;
    return NO_ROW;
}

bool table_keep(struct table *table, struct slice text, const char **kept, struct text *message)
{
    *kept = pool_keep(workspace_pool(table->workspace), text);
    if (!*kept)
        text_append_string(message, "Out of memory");
    return *kept;
}

static void append_key(struct table *table, uint32_t entry, struct text *out)
{
    if (table->methods->key)
        table->methods->key(table, entry, out);
    else if (entry_item(table, entry) != NO_ID)
        table_append_item_key(table, entry_item(table, entry), out);
    else
        text_append(out, entry_cell(table, table->name_column, entry).text);
}

const struct row_key *table_row_key(struct table *table, size_t row)
{
    if (row >= table->rows.count)
        return NULL;
    if (table_is_tree(table))
        return branches_key(table, table->rows.items[row]);
    struct text name = {0};
    append_key(table, table->rows.items[row], &name);
    const struct row_key *key =
        name.failed ? NULL : pool_key(workspace_pool(table->workspace), NULL, text_slice(&name));
    text_free(&name);
    diag_allocated(&table->scratch->notes, key);
    return key;
}

static bool is_keyed_by_item(const struct table *table)
{
    return !table->methods->key && table->state.view->lists_functions;
}

/* Names lie in memory in the order of their items. In the order of the rows, each would be a wait. */
static size_t find_key_among_items(struct table *table, struct slice key)
{
    for (item_id item = 0; item < items_count(table->items); item++) {
        if (!table_item_has_key(table, item, key))
            continue;
        for (size_t row = 0; row < table->rows.count; row++)
            if (entry_item(table, table->rows.items[row]) == item)
                return row;
    }
    return NO_ROW;
}

static bool has_key(struct table *table, uint32_t entry, const char *key, struct text *scratch)
{
    if (is_keyed_by_item(table))
        return table_item_has_key(table, entry_item(table, entry), slice_of(key));
    text_truncate(scratch, 0);
    append_key(table, entry, scratch);
    return strcmp(text_string(scratch), key) == 0;
}

size_t table_find_key(struct table *table, const struct row_key *key)
{
    if (!key || table->rows.count == 0)
        return NO_ROW;
    if (table_is_tree(table))
        return branches_find_key(table, key);
    if (is_keyed_by_item(table) && table->rows.count > items_count(table->items) / 2)
        return find_key_among_items(table, slice_of(key->name));
    struct text scratch = {0};
    size_t row = 0;
    while (row < table->rows.count && !has_key(table, table->rows.items[row], key->name, &scratch))
        row++;
    diag_allocated(&table->scratch->notes, !scratch.failed);
    text_free(&scratch);
    return row < table->rows.count ? row : NO_ROW;
}

size_t table_home_row(struct table *table, struct text *message)
{
    size_t row = 0;
    if (table->rows.count && table->methods->home)
        row = table->methods->home(table, message);
    else if (table->rows.count && table->state.view->lists_functions)
        row = table_subject_row(table, message);
    return row < table->rows.count ? row : 0;
}

static item_id row_item(const struct table *table, size_t row)
{
    return row < table->rows.count ? entry_item(table, table->rows.items[row]) : NO_ID;
}

static struct item row_place(const struct table *table, size_t row)
{
    if (row < table->rows.count && table->methods->place)
        return table->methods->place(table, table->rows.items[row]);
    return row_item(table, row) == NO_ID ? (struct item){0} : items_get(table->items, row_item(table, row));
}

static const char *keep_text(struct table *table, struct text *text)
{
    const char *kept = text->failed ? NULL : pool_keep(workspace_pool(table->workspace), text_slice(text));
    text_truncate(text, 0);
    diag_allocated(&table->scratch->notes, kept);
    return kept;
}

void table_follow(struct table *table, size_t row, struct view_state *state)
{
    const item_id item = row_item(table, row);
    if (item == NO_ID || (table->subject.count > 1 && look_of(table, row).wing == WING_CENTRE))
        return;
    const enum grouping grouping = items_grouping(table->items);
    const struct item place = items_get(table->items, item);
    struct text text = {0};
    if (grouping == GROUP_ADDRESS)
        text_append(&text, place.name);
    else
        table_append_item_key(table, item, &text);
    const char *function = keep_text(table, &text);
    if (table_is_tree(table) && branches_go_down(table))
        state->path = table_row_key(table, row);
    else if (function != state->function)
        state->path = NULL;
    state->function = function;
    state->place = NULL;
    if (place.line && (grouping == GROUP_ADDRESS || grouping == GROUP_LINE)) {
        text_format(&text, "%s:%u", place.file.data, place.line);
        state->place = keep_text(table, &text);
    }
    text_free(&text);
}

bool table_row_pattern(const struct table *table, size_t row, struct text *out)
{
    const item_id item = row_item(table, row);
    if (item != NO_ID)
        items_append_pattern(table->items, item, out);
    return item != NO_ID;
}

bool table_row_source(struct table *table, size_t row, struct text *path, uint32_t *line)
{
    const struct item place = row_place(table, row);
    *line = place.line;
    return place.file.length && source_file_find(table->workspace, place.file, path);
}

typedef bool (*row_action)(struct table *table, uint32_t entry, struct view_state *state, struct text *message);

static bool act(struct table *table, size_t row, row_action action, struct view_state *state, struct text *message)
{
    struct view_state next = *state;
    table_follow(table, row, &next);
    if (!action(table, table->rows.items[row], &next, message))
        return false;
    *state = next;
    return true;
}

bool table_enter(struct table *table, size_t row, struct view_state *state, struct text *message)
{
    if (row < table->rows.count && table->methods->enter)
        return act(table, row, table->methods->enter, state, message);
    text_append_string(message, "There is nothing to go into here");
    return false;
}

bool table_pin(struct table *table, size_t row, struct view_state *state, struct text *message)
{
    if (row < table->rows.count && table->methods->pin)
        return act(table, row, table->methods->pin, state, message);
    return step_pin_baseline(table->workspace, state, message);
}

bool table_chart(const struct table *table, size_t cursor_row, size_t width, struct chart_column *columns,
                 struct chart *chart)
{
    return table->rows.count && table->methods->chart &&
           table->methods->chart(table, cursor_row, width, columns, chart);
}
