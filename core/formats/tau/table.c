/* Tables, and the numbers in their rows. */
#include "core/formats/tau/table.h"

#include <math.h>

#include "core/base/number.h"
#include "core/formats/shared/word_numbers.h"

enum { WORD_SIZE = 8 };

/* Nearly every figure is one space, up to 16 digits, and another space, which stays. */
static inline bool take_plain_number(struct slice *text, double *number)
{
    static const int64_t powers_of_ten[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    if (text->length < 2 + 2 * WORD_SIZE || *text->data != ' ')
        return false;
    uint32_t digits;
    size_t length = word_decimal(text->data + 1, &digits);
    int64_t whole = digits;
    if (length == WORD_SIZE) {
        length += word_decimal(text->data + 1 + WORD_SIZE, &digits);
        whole = whole * powers_of_ten[length - WORD_SIZE] + digits;
    }
    if (length == 0 || text->data[1 + length] != ' ')
        return false;
    *number = (double)whole;
    *text = (struct slice){text->data + 1 + length, text->length - 1 - length};
    return true;
}

size_t tau_take_numbers(struct slice *text, double *numbers, size_t count)
{
    struct slice rest = *text;
    size_t taken = 0;
    for (; taken < count; taken++) {
        if (take_plain_number(&rest, &numbers[taken]))
            continue;
        struct slice word = slice_trim_start(rest);
        if (!number_take_decimal(&word, &numbers[taken]) || (word.length && !is_blank(*word.data)))
            break;
        rest = word;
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
