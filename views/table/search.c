/* Searching rows; in a tree, closed branches too, and in a flame the frames that are too narrow to draw. */
#include "views/table/branches.h"

bool table_set_search(struct table *table, const char *pattern, struct diag *diag)
{
    struct pattern *compiled = NULL;
    if (pattern && *pattern && !(compiled = pattern_new(pattern, NULL, diag)))
        return false;
    pattern_free(table->search);
    table->search = compiled;
    table->scratch->search_answers.count = 0;
    return true;
}

bool table_row_matches(struct table *table, size_t row)
{
    if (!table->search)
        return false;
    struct diag ignored = {0};
    const bool matches = table_entry_matches(table, table->search, table->rows.items[row], &ignored);
    diag_allocated(&table->scratch->notes, ignored.failure != FAILURE_MEMORY);
    diag_free(&ignored);
    return matches;
}

/* One pass counts the matches and finds the wanted one, whose position it puts in `result->row`. */
static void search_among(struct table *table, const id_vector *entries, size_t from, int step,
                         struct search_result *result, struct diag *diag)
{
    size_t first = NO_ROW, last = NO_ROW;
    for (size_t at = 0; at < entries->count; at++) {
        if (!table_entry_matches(table, table->search, entries->items[at], diag))
            continue;
        result->count++;
        first = first == NO_ROW ? at : first;
        last = at;
        if (step < 0 ? at < from : result->row == NO_ROW && at >= from + (size_t)step) {
            result->row = at;
            result->ordinal = result->count;
        }
    }
    if (result->row == NO_ROW && result->count) {
        result->wrapped = true;
        result->row = step < 0 ? last : first;
        result->ordinal = step < 0 ? result->count : 1;
    }
}

static bool search_tree(struct table *table, size_t row, int step, struct search_result *result, struct diag *diag)
{
    struct branches *branches = branches_of(table);
    id_vector *listing = &branches->listing;
    if (!branches_expand(table, diag) || (listing->count == 0 && !branches_list(table, true, listing, diag)))
        return false;
    size_t from = 0;
    while (from < listing->count && listing->items[from] != table->rows.items[row])
        from++;
    search_among(table, listing, from, step, result, diag);
    result->is_cut_short = branches->is_cut;
    if (result->row != NO_ROW)
        result->row = branches_reveal(table, listing->items[result->row], diag);
    return diag_ok(diag);
}

/* Names lie in memory in the order of the entries, and an item's match is remembered. */
static void match_in_memory_order(struct table *table, struct diag *diag)
{
    if (!table->state.view->lists_functions || table->filter)
        return;
    for (uint32_t entry = 0; entry < table->entry_count; entry++)
        table_entry_matches(table, table->search, entry, diag);
}

bool table_search(struct table *table, size_t row, int step, struct search_result *result, struct diag *diag)
{
    *result = (struct search_result){.row = NO_ROW};
    if (!table->search || row >= table->rows.count)
        return true;
    if (table_is_tree(table))
        return search_tree(table, row, step, result, diag);
    match_in_memory_order(table, diag);
    search_among(table, &table->rows, row, step, result, diag);
    return diag_ok(diag);
}
