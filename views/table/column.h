/* Columns as data, and the typed cells in them. */
#ifndef NCPROF_VIEWS_TABLE_COLUMN_H
#define NCPROF_VIEWS_TABLE_COLUMN_H

#include "core/model/profile.h"

struct table;
struct table_column;

enum cell_type {
    CELL_AMOUNT,         /* number, in unit: "412 ms" */
    CELL_CHANGE,         /* the same with a sign; sorts by size */
    CELL_PERCENT,        /* number */
    CELL_PERCENT_CHANGE, /* the same with a sign; sorts by size */
    CELL_RATIO,          /* number, with two decimals */
    CELL_INTEGER,        /* number, never shortened */
    CELL_ADDRESS,        /* address */
    CELL_FLAG,           /* number: 0 or 1 */
    CELL_TEXT,           /* text, cut at the right; this and the types below stand flush left */
    CELL_PATH,           /* text, cut at the left, with ":number" for people if number is not 0 */
    CELL_NAME,           /* text, shortened as a function's name is */
};

/* A zeroed cell is unknown: blank, never 0. */
struct cell {
    bool is_known, is_estimate;
    enum unit unit;
    double number;
    uint64_t address;
    struct slice text; /* untrusted; valid while the table is open */
    const char *word;  /* or NULL. People see it before an integer ("peak"), or for any other figure ("new") */
};

/* What goes first to make room for the name. The sorted column never goes. */
enum drop_order { DROP_NEVER, DROP_FIRST, DROP_BAR, DROP_CALLS, DROP_SHARE, DROP_COST };

/* Columns that come and go together with the sorted one. */
enum column_family { FAMILY_NONE, FAMILY_SELF, FAMILY_TOTAL, FAMILY_SPREAD, FAMILY_SUBJECT };

struct table_column {
    const char *id;    /* the sort key, CSV header and JSON key */
    const char *title; /* on screen */
    const char *help;  /* one sentence */
    enum cell_type type;
    /* `item` is the view's own number for a row. */
    struct cell (*get)(const struct table *table, const struct table_column *column, uint32_t item);
    uint32_t argument; /* for a `get` that serves several columns */
    uint32_t needs;    /* enum column_need bits: without them the column does not exist */
    uint32_t shows;    /* likewise: without them it is exported, but absent from the screen */

    uint8_t place;      /* on screen, from the left; 0 for a column that is only exported */
    uint8_t shown_from; /* the width of screen from which it shows unsorted */
    enum drop_order drop;
    enum column_family family;
    bool is_name;   /* what search and filter match, and what takes the rest of the line */
    bool has_bar;   /* it is the sorted cost that the bar can draw */
    bool ascends;   /* by default; text always does, and other columns descend */
    bool is_inside; /* only on screen: exports hold its facts in other columns */
};

static inline bool cell_type_is_text(enum cell_type type)
{
    return type >= CELL_TEXT;
}

#endif
