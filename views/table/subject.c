/* The subject: from the text of --function to items, and back. */
#include "core/base/number.h"
#include "core/base/sort.h"
#include "core/query/flat.h"
#include "views/display/namesakes.h"
#include "views/table/engine.h"

static bool find_named(const struct items *items, struct slice name, id_vector *found)
{
    const uint32_t count = items_count(items);
    for (item_id item = 0; item < count; item++)
        if (slice_equal(items_name(items, item), name) && items_is_used(items, item) && !vector_push(found, item))
            return false;
    return true;
}

static int compare_items(const void *items, uint32_t a, uint32_t b)
{
    return items_compare(items, a, b);
}

/* Those of that name even where the selection gives them no cost, lest the name be taken for a pattern. */
static bool find_exactly(const struct items *items, struct slice key, id_vector *found)
{
    uint64_t ordinal = 0;
    if (!find_named(items, key, found))
        return false;
    if (found->count == 0 && number_take_suffix(&key, '#', &ordinal) && !find_named(items, key, found))
        return false;
    if (!sort_ids(found->items, found->count, compare_items, items))
        return false;
    if (ordinal && ordinal <= found->count) {
        found->items[0] = found->items[ordinal - 1];
        found->count = 1;
    }
    return true;
}

/* The browser goes on without the subject, or with the hottest function in its place. */
static bool give_up_subject(struct table *table, struct diag *diag)
{
    if (diag->failure != FAILURE_USAGE || (table->state.function && table->use == TABLE_TO_EXPORT))
        return false;
    diag_clear_error(diag);
    table->missed_subject = table->state.function;
    table->state.function = NULL;
    table->subject.count = 0;
    return true;
}

bool table_find_subject(struct table *table, struct diag *diag)
{
    const char *name = table->state.function;
    if (name && !diag_allocated(diag, find_exactly(table->items, slice_of(name), &table->subject)))
        return false;
    if (name && table->subject.count == 0 && !sums_find_subject(table->sums, name, &table->subject, diag) &&
        !give_up_subject(table, diag))
        return false;
    const bool needs_one = table->state.view->uses_subject && table->methods->costs;
    if (needs_one && table->subject.count == 0 && !sums_find_subject(table->sums, NULL, &table->subject, diag) &&
        !give_up_subject(table, diag))
        return false;
    table->has |= table->subject.count ? HAS_SUBJECT : 0;
    return true;
}

bool table_subject_has(const struct table *table, item_id item)
{
    if (item == NO_ID || table->subject.count == 0)
        return false;
    const struct items *subject_items = sums_items(table->sums);
    if (subject_items != table->items || table->subject.count > 1)
        return slice_equal(items_name(table->items, item), items_name(subject_items, table->subject.items[0]));
    return item == table->subject.items[0];
}

struct slice table_subject_name(const struct table *table)
{
    return table->subject.count ? items_name(sums_items(table->sums), table->subject.items[0]) : (struct slice){0};
}

static uint32_t ordinal_of(struct table *table, item_id item)
{
    const struct namesakes *namesakes = workspace_namesakes(table->workspace, table->items);
    return diag_allocated(&table->scratch->notes, namesakes) ? namesakes->by_item.items[item].among_whole : 0;
}

void table_append_item_key(struct table *table, item_id item, struct text *out)
{
    const uint32_t ordinal = ordinal_of(table, item);
    text_append(out, items_name(table->items, item));
    if (ordinal)
        text_format(out, "#%u", ordinal);
}

bool table_item_has_key(struct table *table, item_id item, struct slice key)
{
    const struct slice name = items_name(table->items, item);
    struct slice rest = slice_from(key, name.length);
    /* The length alone rules out most names, which are then never fetched. */
    if ((rest.length && *rest.data != '#') || !slice_equal(slice_head(key, name.length), name))
        return false;
    uint64_t ordinal = 0;
    if (rest.length && !(slice_take(&rest, "#") && number_parse_u64(rest, &ordinal)))
        return false;
    return ordinal == ordinal_of(table, item);
}

static bool any_matches(struct table *table, struct word_list patterns, struct slice name)
{
    struct diag ignored = {0};
    bool matches = false;
    for (size_t i = 0; i < patterns.count && !matches; i++) {
        struct pattern *pattern = pattern_new(patterns.items[i], NULL, &ignored);
        matches = pattern && pattern_matches(pattern, name, &ignored);
        pattern_free(pattern);
    }
    diag_allocated(&table->scratch->notes, ignored.failure != FAILURE_MEMORY);
    diag_free(&ignored);
    return matches;
}

void table_describe_absent_subject(struct table *table, struct text *message)
{
    const struct slice name = table_subject_name(table);
    const char *filter = state_filter(&table->state);
    if (table->missed_subject) {
        text_format(message, "Nothing here is called %s", table->missed_subject);
    } else if (name.length) {
        text_append(message, name);
        if (any_matches(table, table->state.hide, name))
            text_append_string(message, " is hidden");
        else if (any_matches(table, table->state.ignore, name))
            text_append_string(message, " is ignored");
        else if (filter && !any_matches(table, (struct word_list){&filter, 1}, name))
            text_append_string(message, " does not match the filter");
        else if (table->items != sums_items(table->sums))
            text_append_string(message, " has no address of its own here");
        else
            text_append_string(message, " has no cost here");
    }
}

size_t table_subject_row(struct table *table, struct text *message)
{
    for (size_t row = 0; table->subject.count && row < table->rows.count; row++)
        if (table_subject_has(table, entry_item(table, table->rows.items[row])))
            return row;
    table_describe_absent_subject(table, message);
    return 0;
}
