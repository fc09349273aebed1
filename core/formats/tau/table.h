/* One thread's timers and user events, as any of TAU's containers holds them. */
#ifndef NCPROF_FORMATS_TAU_TABLE_H
#define NCPROF_FORMATS_TAU_TABLE_H

#include "core/formats/tau/metadata.h"

/* The figures of a row. The last two come once for each metric. */
enum { TAU_CALLS, TAU_CHILD_CALLS, TAU_SELF, TAU_TOTAL };

struct tau_event {
    uint32_t name; /* from tau_event_name() */
    double count, max, min, mean, sum_of_squares;
};

struct tau_table {
    id_vector metrics; /* in the part's metrics */
    id_vector rows;    /* in the part's dictionary */
    double_vector figures;
    VECTOR(struct tau_event) events;
    pair_vector metadata;
    bool is_cut; /* among its timers */
    bool lacks_events;
};

static inline size_t tau_table_width(const struct tau_table *table)
{
    return TAU_SELF + 2 * table->metrics.count;
}

/* Where to write the next row's figures. NULL when memory runs out. */
static inline double *tau_table_next_figures(struct tau_table *table, struct diag *diag)
{
    const bool has_room = vector_reserve(&table->figures, tau_table_width(table)) && vector_reserve(&table->rows, 1);
    return diag_allocated(diag, has_room) ? table->figures.items + table->figures.count : NULL;
}

/* Makes those figures a row, unless all are zero: such a timer ran in another thread only. */
static inline void tau_table_keep_row(struct tau_table *table, uint32_t row)
{
    const size_t width = tau_table_width(table);
    for (size_t i = 0; i < width; i++) {
        if (table->figures.items[table->figures.count + i] != 0) {
            table->figures.count += width;
            table->rows.items[table->rows.count++] = row;
            return;
        }
    }
}

/* Takes up to `count` blank-separated numbers from the front of `text`, and says how many there were. */
size_t tau_take_numbers(struct slice *text, double *numbers, size_t count);
/* Reads "count max min mean sumsqr", where the last may be missing or have overflowed. */
bool tau_parse_event(struct slice numbers, struct tau_event *event);

void tau_table_clear(struct tau_table *table);
void tau_table_swap(struct tau_table *a, struct tau_table *b);
void tau_table_free(struct tau_table *table);

#endif
