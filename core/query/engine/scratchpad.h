/* Arrays that queries borrow, so that a query of a small part costs little however large the profile is. */
#ifndef NCPROF_QUERY_ENGINE_SCRATCHPAD_H
#define NCPROF_QUERY_ENGINE_SCRATCHPAD_H

#include "core/base/diag.h"
#include "core/base/id_map.h"
#include "core/query/figure.h"

/* A number for each id: all 0 when borrowed, and again when given back. */
struct slots {
    uint32_t *of;
    size_t count;
};

enum { SPARE_SLOTS = 6 };

/* A zeroed one is ready. */
struct scratchpad {
    struct slots spare[SPARE_SLOTS];
    double_vector batch; /* the values of the one series_cursor in use */
};

/* On failure `of` is NULL. */
struct slots slots_borrow(struct scratchpad *scratchpad, size_t count, struct diag *diag);
/* Clears the slots of `ids`, which are all that were set. Accepts slots that were never borrowed. */
void slots_give_back(struct scratchpad *scratchpad, struct slots *slots, const uint32_t *ids, size_t count);
void scratchpad_free(struct scratchpad *scratchpad);

/* Fills a cost_table, making each row when its key first comes. After a failure, which goes to the diag, all keys get
 * one row that is in no table. */
struct collector {
    struct scratchpad *scratchpad;
    struct cost_table *table;
    struct diag *diag;
    struct slots rows; /* by key: the row plus 1 */
    struct costs spill;
};

/* A new row's: listed, and all unknown. */
#define UNKNOWN_COSTS ((struct costs){NAN, NAN, NAN, NAN, EXACT, EXACT, EXACT, true})

/* The table may have rows already. Finish even after a failure. */
bool collector_start(struct collector *collector, struct scratchpad *scratchpad, struct cost_table *table,
                     size_t key_count, struct diag *diag);
/* Makes room for a table of that many rows in all. */
bool collector_expect(struct collector *collector, size_t row_count);
struct costs *collector_new_row(struct collector *collector, uint32_t key);
/* False if anything has failed. */
bool collector_finish(struct collector *collector);

/* NO_ID if the key has not come. */
static inline uint32_t collector_find(const struct collector *collector, uint32_t key)
{
    return collector->rows.of[key] - 1;
}

/* Valid until the next new row. */
static inline struct costs *collector_row(struct collector *collector, uint32_t key)
{
    const uint32_t row = collector_find(collector, key);
    return row == NO_ID ? collector_new_row(collector, key) : &collector->table->now[row];
}

/* A sum is unknown until something known is added. */
static inline void add_known(double *sum, double value)
{
    *sum = isnan(*sum) ? value : isnan(value) ? *sum : *sum + value;
}

static inline double known_or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

static inline void mark_estimate(uint8_t *estimate, unsigned reason)
{
    if (*estimate == EXACT)
        *estimate = (uint8_t)reason;
}

/* Equal but for the rounding of sums. */
static inline bool nearly_equal(double a, double b)
{
    return fabs(a - b) <= 1e-12 * (fabs(a) + fabs(b));
}

void costs_add(struct costs *sum, const struct costs *more);
/* From raw values to base units. */
void costs_divide(struct costs *costs, double divisor);

/* How many turns ahead a loop asks for memory that it will reach at random. */
enum { LOOK_AHEAD = 16 };

/* diag_step() for a loop whose turns are short. */
static inline bool step_now_and_then(struct diag *diag, size_t turn)
{
    enum { TURNS = 1 << 14 };
    return turn % TURNS != TURNS - 1 || diag_step(diag, TURNS);
}

#endif
