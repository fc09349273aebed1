/* The inside of a table, for the views and for the files of this folder. A view numbers its entries from 0 in any
 * order; the rows are those entries that pass the filter, sorted. */
#ifndef NCPROF_VIEWS_TABLE_ENGINE_H
#define NCPROF_VIEWS_TABLE_ENGINE_H

#include "core/query/pattern.h"
#include "views/table/table.h"

#define SEPARATOR " · "

/* An entry that has costs. */
struct costed {
    item_id item;      /* or NO_ID */
    struct slice name; /* if it has no item */
    const struct costs *now, *base;
};

/* Only the columns and `open` are required. */
struct view_methods {
    const struct table_column *columns; /* the view's own, ended by one without an id */
    const char *exported;               /* ids of those and of cost_columns, in order, parted by blanks */
    const char *shown;                  /* those that are on screen, from the left */
    const char *sort;                   /* the default; NULL keeps the order of the entries, and forbids any other */
    bool sorts_by_change;               /* in a comparison, by default */
    bool ties_in_order;                 /* of the entries, not of the names */
    bool lists_threads;                 /* so --per-thread has nothing to add */
    bool shows_companion;               /* the metric's, as if by --also */
    enum advice advice;                 /* the reader's, for when there is no data */

    /* NULL if there is data; otherwise a sentence on why not. */
    const char *(*why_no_data)(struct query *query, struct sums *sums);

    size_t data_size;
    /* Fills the zeroed `data`, sets `entry_count`, and adds to `has`. `close` follows even a failure. */
    bool (*open)(struct table *table, struct diag *diag);
    void (*close)(struct table *table);
    /* Fills `rows`, where table_arrange() will not do. */
    bool (*arrange)(struct table *table, struct diag *diag);

    struct costed (*costs)(const struct table *table, uint32_t entry); /* what cost_columns show */
    struct row_look (*look)(const struct table *table, uint32_t entry);
    /* Appends a text that names the entry; by default its item or its name. */
    void (*key)(struct table *table, uint32_t entry, struct text *out);
    size_t (*home)(struct table *table, struct text *message);
    void (*describe)(struct table *table, uint32_t entry, struct display display, struct text *detail,
                     struct text *position);
    /* Each is given a state that has followed the row. */
    bool (*enter)(struct table *table, uint32_t entry, struct view_state *state, struct text *message);
    bool (*pin)(struct table *table, uint32_t entry, struct view_state *state, struct text *message);
    /* The entry's source line; by default its item's. */
    struct item (*place)(const struct table *table, uint32_t entry);
    bool (*chart)(const struct table *table, size_t cursor_row, size_t width, struct chart_column *columns,
                  struct chart *chart);

    /* For --also, one of these: a number that the entry has in every metric; or its entry in `other`, or NO_ID. */
    uint64_t (*identity)(const struct table *table, uint32_t entry);
    uint32_t (*counterpart)(const struct table *table, uint32_t entry, size_t companion);
    /* Adds an entry, at no cost, that only another metric has. False when memory runs out. */
    bool (*adopt)(struct table *table, uint64_t identity);
};

/* The same view in a metric that --also names. */
struct other_metric {
    struct table *table;
    struct id_map entries; /* by identity */
};

struct table {
    struct workspace *workspace;
    struct view_state state;
    const struct view_methods *methods;
    enum table_use use;

    struct query *query;
    struct sums *selected;          /* what the state selects */
    struct sums *sums;              /* the same, or with `per_thread` one thread of it */
    const struct part *part, *base; /* of `sums`; `base` is NULL without a baseline */
    struct items *items;
    const struct items *function_items; /* under another grouping, once a name has been shown */
    id_vector subject;                  /* items; may be empty */
    const char *missed_subject;         /* what the state named, if nothing has that name */
    const char *why_no_data;

    void *data; /* the view's */
    uint32_t entry_count;
    uint32_t has;             /* enum column_need bits */
    double bar_scale;         /* the cost that fills the bar: 100% unless the view sets another */
    const char *default_sort; /* that of the methods, unless the view sets another */
    VECTOR(struct other_metric) companions;

    VECTOR(struct table_column) columns;
    id_vector shown, sortable; /* columns, from the left */
    size_t name_column, sorted_column;
    size_t lead_column; /* the cost that the bar draws, and whose fellow columns go last */
    bool descends;

    id_vector rows; /* entries */
    struct pattern *filter, *search;

    struct table_scratch *scratch; /* behind a pointer, since fetching a cell may fill it */
    struct arena arena;
};

struct table_scratch {
    struct diag notes;        /* warnings about the view, and the failure of a call that takes no diag */
    struct text cell, remark; /* for a `get` */
    struct text name;
    VECTOR(uint8_t) search_answers;
    id_vector widths;      /* of the columns, as measured; 0 until then */
    double largest_change; /* in the lead column; 0 until it is measured */
};

/* Cells. */

/* A quotient by next to nothing is as unknown as one by 0. */
static inline struct cell amount_cell(struct figure figure, enum unit unit)
{
    const bool is_known = isfinite(figure.value);
    return (struct cell){.is_known = is_known,
                         .is_estimate = figure.estimate != EXACT && is_known,
                         .number = figure.value,
                         .unit = unit};
}

static inline struct cell number_cell(double number)
{
    return amount_cell((struct figure){number, EXACT}, UNIT_COUNT);
}

/* Unknown if empty. */
static inline struct cell text_cell(struct slice text)
{
    return (struct cell){.is_known = text.length > 0, .text = text, .item = NO_ID};
}

static inline struct cell entry_cell(const struct table *table, size_t column, uint32_t entry)
{
    const struct table_column *declared = &table->columns.items[column];
    return declared->get(table, declared, entry);
}

static inline enum unit table_unit(const struct table *table)
{
    return table->part->metric->unit;
}

static inline item_id entry_item(const struct table *table, uint32_t entry)
{
    return table->methods->costs ? table->methods->costs(table, entry).item : NO_ID;
}

static inline struct item_set table_subject(const struct table *table)
{
    return (struct item_set){table->subject.items, table->subject.count};
}

static inline bool table_is_tree(const struct table *table)
{
    return table->state.view->shape == SHAPE_TREE || table->state.view->shape == SHAPE_FLAME;
}

/* columns.c */

bool table_build_columns(struct table *table, struct diag *diag);
bool table_add_column(struct table *table, struct table_column column, struct diag *diag);

/* comparison.c and also.c: the columns that are made from others. */

bool table_add_comparison(struct table *table, struct diag *diag);
bool table_add_companion_columns(struct table *table, struct diag *diag);
/* Pairs the entries of the table with those of its companions. */
bool table_match_companions(struct table *table, struct diag *diag);

/* order.c */

/* Every entry that passes the filter, sorted, as far as `top`. */
bool table_arrange(struct table *table, struct diag *diag);
/* Appends to the rows those of `count` entries from `first` that pass the filter, sorted, as far as `top`. */
bool table_arrange_range(struct table *table, uint32_t first, uint32_t count, struct diag *diag);
/* Puts the first `wanted` of the entries in order, and leaves the rest undefined. */
bool table_sort(const struct table *table, uint32_t *entries, size_t count, size_t wanted, struct diag *diag);
bool table_entry_matches(const struct table *table, struct pattern *pattern, uint32_t entry, struct diag *diag);

/* subject.c */

bool table_find_subject(struct table *table, struct diag *diag);
bool table_subject_has(const struct table *table, item_id item);
/* Appends what --function takes to mean just this item: its name, and "#2" if others have that name too. */
void table_append_item_key(struct table *table, item_id item, struct text *out);
bool table_item_has_key(struct table *table, item_id item, struct slice key);
/* The first row of the subject; or else row 0, and why. */
size_t table_subject_row(struct table *table, struct text *message);
void table_describe_absent_subject(struct table *table, struct text *message);

/* layout.c */

/* For after the rows have changed. */
void table_forget_measures(struct table *table);

/* show.c */

size_t table_show_entry(struct table *table, uint32_t entry, size_t column, struct display display, size_t width,
                        struct text *out);
/* Appends an item's name as the rows show it, but not cut to a width. */
void table_append_item_name(struct table *table, item_id item, struct display display, struct text *out);

/* rows.c */

size_t table_row_of_entry(const struct table *table, uint32_t entry);
/* Keeps a text in the pool for a state. False, with a message, when memory runs out. */
bool table_keep(struct table *table, struct slice text, const char **kept, struct text *message);

#endif
