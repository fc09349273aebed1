/* Filtering and sorting entries. Every column is turned into 64-bit keys, so one linear sort serves them all. */
#include "core/base/sort.h"
#include "views/table/engine.h"

static const uint64_t UNKNOWN_KEY = UINT64_MAX; /* last, in either direction */

/* Sorting works on positions in `entries`. */
struct sorting {
    const struct table *table;
    const uint32_t *entries;
    size_t count;
    uint64_t *keys;
    uint32_t *order;
};

static uint64_t directed(uint64_t key, bool descends)
{
    key = descends ? ~key : key;
    return key == UNKNOWN_KEY ? key - 1 : key;
}

static void fill_figure_keys(const struct sorting *sorting, const struct table_column *column, bool descends)
{
    const bool by_size = column->type == CELL_CHANGE || column->type == CELL_PERCENT_CHANGE;
    for (size_t i = 0; i < sorting->count; i++) {
        const struct cell cell = column->get(sorting->table, column, sorting->entries[i]);
        if (!cell.is_known)
            sorting->keys[i] = by_size && cell.word ? directed(UINT64_MAX, descends) : UNKNOWN_KEY;
        else if (column->type == CELL_ADDRESS)
            sorting->keys[i] = directed(cell.address, descends);
        else
            sorting->keys[i] = directed(sort_key_of_double(by_size ? fabs(cell.number) : cell.number + 0.0), descends);
    }
}

static int compare_texts(const void *texts, uint32_t a, uint32_t b)
{
    return slice_compare_natural(strings_get(texts, a), strings_get(texts, b));
}

/* Replaces the id in the high half of each key with its text's rank. */
static bool rank_texts(const struct sorting *sorting, const struct strings *texts, bool descends)
{
    const uint32_t count = strings_count(texts);
    uint32_t *order = sorted_ids(count, compare_texts, texts), *ranks = memory_alloc(count, sizeof *ranks);
    const bool ok = order && ranks;
    if (ok) {
        for (uint32_t i = 0; i < count; i++)
            ranks[order[i]] = i;
        for (uint64_t *key = sorting->keys; key < sorting->keys + sorting->count; key++)
            if (*key != UNKNOWN_KEY)
                *key = directed(id_pair(ranks[*key >> 32], (uint32_t)*key), descends);
    }
    memory_free(order);
    memory_free(ranks);
    return ok;
}

/* Modules and files repeat, so only the distinct texts are compared. A path's line breaks a tie. */
static bool fill_text_keys(const struct sorting *sorting, const struct table_column *column, bool descends)
{
    struct strings texts = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < sorting->count; i++) {
        const struct cell cell = column->get(sorting->table, column, sorting->entries[i]);
        const uint32_t id = cell.is_known ? strings_intern(&texts, cell.text) : 0;
        sorting->keys[i] = cell.is_known ? id_pair(id, (uint32_t)cell.number) : UNKNOWN_KEY;
        ok = id != NO_ID;
    }
    ok = ok && rank_texts(sorting, &texts, descends);
    strings_free(&texts);
    return ok;
}

static bool is_item_column(const struct table *table, size_t column)
{
    return column == table->name_column && table->state.view->lists_functions;
}

static bool fill_keys(const struct sorting *sorting, size_t index, bool descends, struct diag *diag)
{
    const struct table *table = sorting->table;
    const struct table_column *column = &table->columns.items[index];
    if (is_item_column(table, index)) {
        const uint32_t *ranks = items_ranks(table->items, diag);
        for (size_t i = 0; ranks && i < sorting->count; i++)
            sorting->keys[i] = directed(ranks[entry_item(table, sorting->entries[i])], descends);
        return ranks;
    }
    if (cell_type_is_text(column->type))
        return diag_allocated(diag, fill_text_keys(sorting, column, descends));
    fill_figure_keys(sorting, column, descends);
    return true;
}

static bool sort_by(const struct sorting *sorting, size_t column, bool descends, struct diag *diag)
{
    return fill_keys(sorting, column, descends, diag) &&
           diag_allocated(diag, sort_ids_by_key(sorting->order, sorting->count, sorting->keys));
}

/* Entries that are sorted together have distinct items. Where they hold much of the profile, dropping each into the
 * place of its rank is several times faster than sorting. */
static bool order_by_name(const struct sorting *sorting, struct diag *diag)
{
    enum { SPARSEST = 8 };
    const struct table *table = sorting->table;
    const uint32_t item_count = items_count(table->items);
    if (!is_item_column(table, table->name_column) || sorting->count < item_count / SPARSEST)
        return sort_by(sorting, table->name_column, false, diag);
    const uint32_t *ranks = items_ranks(table->items, diag);
    id_vector by_rank = {0};
    if (!ranks || !diag_allocated(diag, vector_extend(&by_rank, item_count, 0xff)))
        return false;
    for (uint32_t i = 0; i < sorting->count; i++)
        by_rank.items[ranks[entry_item(table, sorting->entries[i])]] = i;
    uint32_t *next = sorting->order;
    for (uint32_t rank = 0; rank < item_count; rank++)
        if (by_rank.items[rank] != NO_ID)
            *next++ = by_rank.items[rank];
    vector_free(&by_rank);
    return true;
}

/* The sort is stable, so sorting by name first leaves ties in the order of their names. */
static bool sort_all(const struct sorting *sorting, struct diag *diag)
{
    const struct table *table = sorting->table;
    const bool needs_names = !table->methods->ties_in_order && table->sorted_column != table->name_column;
    return (!needs_names || order_by_name(sorting, diag)) &&
           sort_by(sorting, table->sorted_column, table->descends, diag);
}

static int compare_items(const void *context, uint32_t a, uint32_t b)
{
    const struct sorting *sorting = context;
    const struct table *table = sorting->table;
    if (sorting->keys[a] != sorting->keys[b])
        return sorting->keys[a] < sorting->keys[b] ? -1 : 1;
    return items_compare(table->items, entry_item(table, sorting->entries[a]), entry_item(table, sorting->entries[b]));
}

/* Keeps the best `wanted` by sorting a buffer twice that size whenever it fills. No name is ranked, and most entries
 * cost one comparison with the worst that was kept. */
static bool sort_few_items(const struct sorting *sorting, size_t wanted, struct diag *diag)
{
    if (!fill_keys(sorting, sorting->table->sorted_column, sorting->table->descends, diag))
        return false;
    size_t kept = 0;
    uint32_t worst = NO_ID;
    for (uint32_t i = 0; i < sorting->count; i++) {
        if (worst != NO_ID && (sorting->keys[i] > sorting->keys[worst] || compare_items(sorting, i, worst) > 0))
            continue;
        sorting->order[kept++] = i;
        if (kept < 2 * wanted)
            continue;
        if (!sort_ids(sorting->order, kept, compare_items, sorting))
            return diag_out_of_memory(diag);
        kept = wanted;
        worst = sorting->order[kept - 1];
    }
    return diag_allocated(diag, sort_ids(sorting->order, kept, compare_items, sorting));
}

bool table_sort(const struct table *table, uint32_t *entries, size_t count, size_t wanted, struct diag *diag)
{
    enum { FEW = 256 };
    if (count < 2 || table->sorted_column == NO_COLUMN)
        return true;
    const struct sorting sorting = {table, entries, count, memory_alloc(count, sizeof *sorting.keys),
                                    ids_in_order(count)};
    bool ok = diag_allocated(diag, sorting.keys && sorting.order);
    const bool are_few = wanted <= FEW && table->state.view->lists_functions;
    ok = ok && (are_few ? sort_few_items(&sorting, wanted, diag) : sort_all(&sorting, diag));
    if (ok) {
        for (size_t i = 0; i < wanted; i++)
            sorting.order[i] = entries[sorting.order[i]];
        memcpy(entries, sorting.order, wanted * sizeof *entries);
    }
    memory_free(sorting.keys);
    memory_free(sorting.order);
    return ok;
}

/* Fetching a name misses the cache, so a search remembers its answers by item. */
static bool item_matches(const struct table *table, struct pattern *pattern, item_id item, struct diag *diag)
{
    enum { UNTRIED, DIFFERS, MATCHES };
    struct table_scratch *scratch = table->scratch;
    if (pattern != table->search || !vector_extend(&scratch->search_answers, (size_t)item + 1, UNTRIED))
        return pattern_matches_once(pattern, item, items_name(table->items, item), diag);
    uint8_t *answer = &scratch->search_answers.items[item];
    if (*answer == UNTRIED && pattern_matches(pattern, items_name(table->items, item), diag))
        *answer = MATCHES;
    else if (*answer == UNTRIED && diag_ok(diag))
        *answer = DIFFERS;
    return *answer == MATCHES;
}

bool table_entry_matches(const struct table *table, struct pattern *pattern, uint32_t entry, struct diag *diag)
{
    const item_id item = entry_item(table, entry);
    if (item != NO_ID)
        return item_matches(table, pattern, item, diag);
    const struct cell name = entry_cell(table, table->name_column, entry);
    if (pattern_matches(pattern, name.text, diag) ||
        (name.remark.length && pattern_matches(pattern, name.remark, diag)))
        return true;
    const struct table_column *first = &table->columns.items[table->shown.items[table->state.per_thread]];
    return first->type == CELL_TEXT && pattern_matches(pattern, first->get(table, first, entry).text, diag);
}

bool table_arrange_range(struct table *table, uint32_t first, uint32_t count, struct diag *diag)
{
    id_vector *rows = &table->rows;
    const size_t start = rows->count;
    if (!diag_allocated(diag, vector_reserve(rows, count)))
        return false;
    for (uint32_t entry = first; entry < first + count; entry++)
        if (!table->filter || table_entry_matches(table, table->filter, entry, diag))
            rows->items[rows->count++] = entry;
    const size_t passed = rows->count - start, top = table->state.top;
    const size_t wanted = top && top < passed ? top : passed;
    rows->count = start + wanted;
    return diag_step(diag, 0) && (passed == 0 || table_sort(table, rows->items + start, passed, wanted, diag));
}

bool table_arrange(struct table *table, struct diag *diag)
{
    return table_arrange_range(table, 0, table->entry_count, diag);
}
