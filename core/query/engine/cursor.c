/* Goes through the series of a side's threads. */
#include "core/query/engine/side.h"

static const struct metric_term count_terms[] = {
    [OF_CALLS] = {COLUMN_CALLS, 1}, [OF_CHILD_CALLS] = {COLUMN_CHILD_CALLS, 1}};

struct series_cursor side_series(const struct side *side, enum quantity quantity, enum fact fact,
                                 enum series_filter filter)
{
    const struct metric *metric = side->part.metric;
    const size_t count = quantity == OF_METRIC ? metric->terms.count : 1;
    const struct metric_term *terms = quantity == OF_METRIC ? metric->terms.items : &count_terms[quantity];
    return (struct series_cursor){
        .side = side, .fact = fact, .filter = filter, .next_term = terms, .end_term = count ? terms + count : terms};
}

const struct series *series_beside(const struct series_cursor *cursor, enum fact fact)
{
    const struct part *part = &cursor->side->part;
    return series_range_find(profile_series(part->profile, part->snapshot, cursor->column, fact),
                             cursor->series->thread);
}

static bool has_deep_stack(const struct profile *profile, const struct series *series)
{
    const node_id *nodes = profile_series_keys(profile, series);
    for (size_t i = 0; i < series->count; i++) {
        const struct node *node = &profile->nodes.items[nodes[i]];
        while (node->parent != ROOT_NODE && site_is_label(&profile->sites.items[node->site]))
            node = &profile->nodes.items[node->parent];
        if (node->parent != ROOT_NODE && nodes[i] != ROOT_NODE)
            return true;
    }
    return false;
}

bool series_implies_totals(const struct series_cursor *cursor)
{
    const enum detail detail = cursor->side->part.metric->detail;
    if (detail == DETAIL_FLAT || series_beside(cursor, FACT_TOTAL))
        return false;
    return detail == DETAIL_STACKS ||
           (!series_beside(cursor, FACT_ARC) && has_deep_stack(cursor->side->part.profile, cursor->series));
}

static bool passes_filter(const struct series_cursor *cursor)
{
    if (cursor->filter == WHERE_SELF_IS_NOT_STATED)
        return !series_beside(cursor, FACT_SELF);
    return cursor->filter == EVERY_SERIES || series_implies_totals(cursor);
}

static bool next_in_column(struct series_cursor *cursor)
{
    const struct part *part = &cursor->side->part;
    const size_t end = part->has_all_threads || !cursor->range.count ? cursor->range.count : part->thread_count;
    while (cursor->position < end) {
        const size_t at = cursor->position++;
        cursor->series =
            part->has_all_threads ? &cursor->range.items[at] : series_range_find(cursor->range, part->threads[at]);
        if (cursor->series && passes_filter(cursor))
            return true;
    }
    return false;
}

bool series_next(struct series_cursor *cursor)
{
    const struct part *part = &cursor->side->part;
    while (!next_in_column(cursor)) {
        if (cursor->next_term == cursor->end_term)
            return false;
        cursor->column = cursor->next_term->column;
        cursor->factor = cursor->next_term->factor;
        cursor->next_term++;
        cursor->range = profile_series(part->profile, part->snapshot, cursor->column, cursor->fact);
        cursor->position = 0;
    }
    return true;
}

/* A loop for each type, which the compiler can vectorise. */
static void add_values(const struct series *series, double factor, double *sums)
{
    const size_t count = series->count;
    if (series->type == VALUE_U8)
        for (size_t i = 0; i < count; i++)
            sums[i] += factor * ((const uint8_t *)series->values)[i];
    else if (series->type == VALUE_U16)
        for (size_t i = 0; i < count; i++)
            sums[i] += factor * ((const uint16_t *)series->values)[i];
    else if (series->type == VALUE_U32)
        for (size_t i = 0; i < count; i++)
            sums[i] += factor * ((const uint32_t *)series->values)[i];
    else
        for (size_t i = 0; i < count; i++)
            sums[i] += factor * ((const double *)series->values)[i];
}

bool series_next_batch(struct series_cursor *cursor, struct diag *diag)
{
    if (!cursor->is_ahead && !series_next(cursor))
        return false;
    const struct series *first = cursor->series;
    double_vector *sums = &cursor->side->scratchpad->batch;
    sums->count = 0;
    if (!diag_allocated(diag, vector_extend(sums, first->count, 0)))
        return false;
    do {
        add_values(cursor->series, cursor->factor, sums->items);
        cursor->is_ahead = series_next(cursor);
    } while (cursor->is_ahead && cursor->series->key_list == first->key_list);
    cursor->keys = profile_series_keys(cursor->side->part.profile, first);
    cursor->values = sums->items;
    cursor->count = first->count;
    return diag_step(diag, first->count);
}

bool side_has(const struct side *side, enum quantity quantity, enum fact fact)
{
    const struct series_cursor cursor = side_series(side, quantity, fact, EVERY_SERIES);
    for (const struct metric_term *term = cursor.next_term; term != cursor.end_term; term++)
        if (profile_series(side->part.profile, side->part.snapshot, term->column, fact).count)
            return true;
    return false;
}
