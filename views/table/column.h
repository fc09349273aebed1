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
    CELL_PATH,           /* text; people see its last part, and ":number" unless number is 0 */
    CELL_NAME,           /* text, shortened as a function's name is */
};

/* A zeroed cell is unknown: blank, never 0. */
struct cell {
    bool is_known, is_estimate;
    bool is_absent; /* the figure is 0 because this side of a comparison lacks the row */
    bool is_amount; /* in a column of texts, this cell is a CELL_AMOUNT */
    enum unit unit;
    double number;
    uint64_t address;
    uint32_t item;       /* of a CELL_NAME, or NO_ID */
    struct slice text;   /* untrusted; valid while the table is open */
    struct slice remark; /* people see it after the text; valid until the next cell is fetched */
    const char *word;    /* or NULL. People see it before an integer ("peak"), or for any other figure ("new") */
};

/* What goes first to make room for the name. The sorted column never goes. */
enum drop_order { DROP_SPREAD = 1, DROP_EXTRA, DROP_BAR, DROP_CALLS, DROP_SHARE, DROP_COST, DROP_LAST };

enum column_family {
    FAMILY_NONE,
    FAMILY_SPREAD,  /* they come and go together */
    FAMILY_SUBJECT, /* the subject's name stands over them */
};

/* What a table may have. */
enum column_need {
    HAS_SELF = 1 << 0,
    HAS_TOTAL = 1 << 1,
    HAS_CALLS = 1 << 2,
    HAS_CHILD_CALLS = 1 << 3,
    HAS_MODULES = 1 << 4,
    HAS_FILES = 1 << 5,
    HAS_TYPES = 1 << 6,
    HAS_SPREAD = 1 << 7,
    HAS_SUBJECT = 1 << 8,
    HAS_STDDEV = 1 << 9,
    HAS_PERCENTILES = 1 << 10,
    HAS_TIME = 1 << 11,
    HAS_LABELS = 1 << 12,
};

enum { ONLY_WHEN_SORTED = UINT16_MAX };

struct table_column {
    const char *id;    /* the sort key, CSV header and JSON key */
    const char *title; /* on screen */
    const char *help;  /* one sentence */
    enum cell_type type;
    /* `entry` is the view's own number for a row. */
    struct cell (*get)(const struct table *table, const struct table_column *column, uint32_t entry);
    uint32_t argument; /* for a `get` that serves several columns */
    uint32_t needs;    /* enum column_need bits: without them the column does not exist */
    uint32_t shows;    /* likewise: without them it is exported, but absent from the screen */

    uint16_t shown_from;  /* the width of screen from which it shows unsorted */
    enum drop_order drop; /* 0: DROP_LAST */
    enum column_family family;
    const char *share_of; /* the id of the column whose share it is, and whose order it has */
    bool is_name;         /* what search and filter match, and what takes the rest of the line */
    bool has_bar;         /* a main cost: the bar can draw it, and --also repeats it */
    bool compares;        /* `get` heeds `of_baseline`, so a comparison adds ID_base, ID_delta and ID_delta_pct */
    bool ascends;         /* by default; text always does, and other columns descend */

    /* The table fills in the rest. */
    bool of_baseline;
    uint16_t place; /* on screen, from the left; 0 for a column that is only exported */
    size_t origin;  /* the column that it is made from, or itself */
};

static inline bool cell_type_is_text(enum cell_type type)
{
    return type >= CELL_TEXT;
}

static inline enum cell_type cell_type_in(const struct table_column *column, const struct cell *cell)
{
    return cell->is_amount ? CELL_AMOUNT : column->type;
}

#endif
