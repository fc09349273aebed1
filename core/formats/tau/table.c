/* Tables, and the numbers in their rows. */
#include "core/formats/tau/table.h"

#include <math.h>

#include "core/base/number.h"

static bool is_at_word_end(struct slice text)
{
    return text.length == 0 || is_blank(*text.data);
}

size_t tau_take_numbers(struct slice *text, double *numbers, size_t count)
{
    struct slice rest = *text;
    size_t taken = 0;
    for (; taken < count; taken++) {
        const struct slice start = slice_trim_start(rest);
        struct slice after = start;
        uint64_t whole = 0;
        if (number_take_u64(&after, &whole) && is_at_word_end(after)) { /* nearly all are */
            numbers[taken] = (double)whole;
            rest = after;
            continue;
        }
        struct slice real = start;
        if (!number_take_decimal(&real, &numbers[taken]) || !is_at_word_end(real))
            break;
        rest = real;
    }
    *text = rest;
    return taken;
}

bool tau_parse_event(struct slice numbers, struct tau_event *event)
{
    double figures[4];
    if (tau_take_numbers(&numbers, figures, COUNT_OF(figures)) < COUNT_OF(figures))
        return false;
    *event = (struct tau_event){.count = figures[0], .max = figures[1], .min = figures[2], .mean = figures[3]};
    if (tau_take_numbers(&numbers, &event->sum_of_squares, 1) == 0)
        event->sum_of_squares = NAN;
    return true;
}

void tau_table_clear(struct tau_table *table)
{
    table->metrics.count = table->rows.count = table->figures.count = table->events.count = table->metadata.count = 0;
    table->is_cut = table->lacks_events = false;
}

void tau_table_swap(struct tau_table *a, struct tau_table *b)
{
    const struct tau_table held = *a;
    *a = *b;
    *b = held;
}

void tau_table_free(struct tau_table *table)
{
    vector_free(&table->metrics);
    vector_free(&table->rows);
    vector_free(&table->figures);
    vector_free(&table->events);
    vector_free(&table->metadata);
}
