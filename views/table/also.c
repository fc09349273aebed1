/* The columns of other metrics, which come from the same view opened in each of them. */
#include "views/table/engine.h"

enum { COLUMN_BITS = 16, COLUMN_MASK = (1 << COLUMN_BITS) - 1 };

/* `argument` holds the companion and its column. A row that the companion lacks costs nothing there. */
static struct cell get_other(const struct table *table, const struct table_column *column, uint32_t entry)
{
    const size_t index = column->argument >> COLUMN_BITS, other_column = column->argument & COLUMN_MASK;
    const struct other_metric *companion = &table->companions.items[index];
    const struct table *other = companion->table;
    const uint32_t other_entry = table->methods->counterpart
                                     ? table->methods->counterpart(table, entry, index)
                                     : id_map_get(&companion->entries, table->methods->identity(table, entry));
    if (other_entry != NO_ID)
        return entry_cell(other, other_column, other_entry);
    const uint32_t shows = other->columns.items[other_column].shows;
    const bool is_known = table->state.view->lists_functions && !other->why_no_data && (other->has & shows) == shows;
    return is_known ? amount_cell((struct figure){0, EXACT}, table_unit(other)) : (struct cell){0};
}

static bool add_columns_of(struct table *table, size_t index, struct diag *diag)
{
    const struct table *other = table->companions.items[index].table;
    const char *metric = profile_string(other->part->profile, other->part->metric->name);
    for (size_t i = 0; i < other->columns.count; i++) {
        const struct table_column *cost = &other->columns.items[i];
        if (!cost->has_bar)
            continue;
        const struct table_column column = {
            .id = arena_format(&table->arena, "%s:%s", cost->id, metric),
            .title = arena_format(&table->arena, "%s:%s", cost->id, metric),
            .help = cost->help,
            .type = cost->type,
            .get = get_other,
            .argument = (uint32_t)(index << COLUMN_BITS | i),
            .shown_from = other->part->metric == table->part->metric ? ONLY_WHEN_SORTED : 0,
            .origin = table->columns.count,
        };
        if (!table_add_column(table, column, diag))
            return false;
    }
    return true;
}

bool table_add_companion_columns(struct table *table, struct diag *diag)
{
    for (size_t i = 0; i < table->companions.count; i++)
        if (!add_columns_of(table, i, diag))
            return false;
    return true;
}

static bool index_entries(const struct table *table, struct id_map *entries)
{
    id_map_clear(entries);
    for (uint32_t entry = 0; entry < table->entry_count; entry++)
        if (!id_map_put(entries, table->methods->identity(table, entry), entry))
            return false;
    return true;
}

static bool adopt_entries(struct table *table, const struct table *other, struct id_map *own)
{
    for (uint32_t entry = 0; entry < other->entry_count; entry++) {
        const uint64_t identity = table->methods->identity(other, entry);
        if (id_map_get(own, identity) == NO_ID &&
            (!id_map_put(own, identity, table->entry_count) || !table->methods->adopt(table, identity)))
            return false;
    }
    return true;
}

bool table_match_companions(struct table *table, struct diag *diag)
{
    if (table->companions.count == 0 || !table->methods->identity)
        return true;
    struct id_map own = {0};
    bool ok = !table->methods->adopt || index_entries(table, &own);
    for (size_t i = 0; ok && i < table->companions.count; i++) {
        struct other_metric *companion = &table->companions.items[i];
        ok = index_entries(companion->table, &companion->entries) &&
             (!table->methods->adopt || adopt_entries(table, companion->table, &own));
    }
    id_map_free(&own);
    return diag_allocated(diag, ok);
}
