/* Borrowed arrays, and the filling of cost tables. */
#include "core/query/engine/scratchpad.h"

struct slots slots_borrow(struct scratchpad *scratchpad, size_t count, struct diag *diag)
{
    struct slots *best = NULL;
    for (struct slots *spare = scratchpad->spare; spare < scratchpad->spare + SPARE_SLOTS; spare++)
        if (spare->of && spare->count >= count && (!best || spare->count < best->count))
            best = spare;
    if (best) {
        const struct slots slots = *best;
        *best = (struct slots){0};
        return slots;
    }
    const struct slots slots = {memory_zeroed(count, sizeof *slots.of), count};
    diag_allocated(diag, slots.of != NULL);
    return slots;
}

void slots_give_back(struct scratchpad *scratchpad, struct slots *slots, const uint32_t *ids, size_t count)
{
    if (!slots->of)
        return;
    for (size_t i = 0; i < count; i++)
        slots->of[ids[i]] = 0;
    struct slots *smallest = scratchpad->spare;
    for (struct slots *spare = scratchpad->spare; spare < scratchpad->spare + SPARE_SLOTS; spare++)
        if (spare->count < smallest->count)
            smallest = spare;
    memory_free(smallest->of);
    *smallest = *slots;
    *slots = (struct slots){0};
}

void scratchpad_free(struct scratchpad *scratchpad)
{
    for (size_t i = 0; i < SPARE_SLOTS; i++)
        memory_free(scratchpad->spare[i].of);
    vector_free(&scratchpad->batch);
}

bool collector_start(struct collector *collector, struct scratchpad *scratchpad, struct cost_table *table,
                     size_t key_count, struct diag *diag)
{
    *collector = (struct collector){scratchpad, table, diag, slots_borrow(scratchpad, key_count, diag), UNKNOWN_COSTS};
    if (!collector->rows.of)
        return false;
    for (uint32_t row = 0; row < table->count; row++)
        collector->rows.of[table->keys[row]] = row + 1;
    return true;
}

bool collector_expect(struct collector *collector, size_t row_count)
{
    struct cost_table *table = collector->table;
    if (row_count <= table->capacity)
        return true;
    const size_t capacity = row_count > 2 * table->capacity ? row_count : 2 * table->capacity;
    uint32_t *keys = memory_resize(table->keys, capacity, sizeof *keys);
    if (!keys)
        return diag_out_of_memory(collector->diag);
    table->keys = keys;
    struct costs *costs = memory_resize(table->now, capacity, sizeof *costs);
    if (!costs)
        return diag_out_of_memory(collector->diag);
    table->now = costs;
    table->capacity = capacity;
    return true;
}

struct costs *collector_new_row(struct collector *collector, uint32_t key)
{
    enum { FIRST_ROWS = 16 };
    struct cost_table *table = collector->table;
    if (table->count == table->capacity && !collector_expect(collector, table->count + FIRST_ROWS))
        return &collector->spill;
    table->keys[table->count] = key;
    table->now[table->count] = UNKNOWN_COSTS;
    collector->rows.of[key] = (uint32_t)++table->count;
    return &table->now[table->count - 1];
}

bool collector_finish(struct collector *collector)
{
    slots_give_back(collector->scratchpad, &collector->rows, collector->table->keys, collector->table->count);
    return diag_ok(collector->diag);
}

void costs_add(struct costs *sum, const struct costs *more)
{
    add_known(&sum->self, more->self);
    add_known(&sum->total, more->total);
    add_known(&sum->calls, more->calls);
    add_known(&sum->child_calls, more->child_calls);
    mark_estimate(&sum->self_estimate, more->self_estimate);
    mark_estimate(&sum->total_estimate, more->total_estimate);
    mark_estimate(&sum->calls_estimate, more->calls_estimate);
    sum->is_listed = sum->is_listed || more->is_listed;
}

void costs_divide(struct costs *costs, double divisor)
{
    costs->self /= divisor;
    costs->total /= divisor;
}
