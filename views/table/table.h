/* An opened view: columns, and rows in their order. The screen and the exports both read it.
 * After any change of state open a new table and close the old: sums are cached, so that costs about one sort.
 * Texts that are appended to `out` are untrusted UTF-8: draw them through views/display/fit.h. */
#ifndef NCPROF_VIEWS_TABLE_TABLE_H
#define NCPROF_VIEWS_TABLE_TABLE_H

#include "views/display/fit.h"
#include "views/table/column.h"
#include "views/view.h"
#include "views/workspace.h"

#define NO_ROW SIZE_MAX
#define NO_COLUMN SIZE_MAX

enum table_use {
    TABLE_TO_BROWSE, /* a tree has its hot path open, and then the state's branches */
    TABLE_TO_EXPORT, /* a tree has every branch open; a flame is a tree */
};

/* NULL on failure: FAILURE_USAGE for a wrong name or pattern. Warnings about the view itself go to table_warning(). */
struct table *table_open(struct workspace *workspace, const struct view_state *state, enum table_use use,
                         struct diag *diag);
/* Accepts NULL. */
void table_close(struct table *table);
/* The state as the table took it, to export: where the subject was not found, this names the one in its place. */
const struct view_state *table_state(const struct table *table);

/* Whether that view earns a tab. One that does not still opens, with no rows and table_describe_emptiness(). */
bool table_offers_view(const struct table *table, const struct view *view);

/* With `per_thread`, a table to export has no rows until it is given one of the chosen threads, by its index. */
size_t table_thread_count(const struct table *table);
bool table_take_thread(struct table *table, size_t index, struct diag *diag);

/* Columns, in the order of exports. See views/table/layout.h for the screen. */

size_t table_column_count(const struct table *table);
const struct table_column *table_column(const struct table *table, size_t column);
/* NO_COLUMN if there is none. */
size_t table_find_column(const struct table *table, const char *id);
/* NO_COLUMN where the rows have an order of their own (info). */
size_t table_sorted_column(const struct table *table);
bool table_descends(const struct table *table);
/* The columns that `<`, `>` and `s` reach, from left to right, dropped ones too. */
size_t table_sortable_count(const struct table *table);
size_t table_sortable_column(const struct table *table, size_t index);

/* Rows. Nothing is computed for a row that is not asked for. */

enum wing { WING_NONE, WING_CALLER, WING_CENTRE, WING_CALLEE };
enum branch_look { BRANCH_NONE, BRANCH_LEAF, BRANCH_CLOSED, BRANCH_OPEN };

struct row_look {
    bool is_bold;    /* a chosen thread, a butterfly's centre, a warning */
    bool is_dim;     /* an ancestor of the zoomed frame, or of a filter's match */
    const char *tag; /* or NULL; follows the name: "(recursive)" */
    enum wing wing;
    enum branch_look branch;
    uint32_t depth;         /* in a tree or flame, from 0 */
    size_t parent;          /* its row there, or NO_ROW */
    bool is_first, is_last; /* among its siblings, or in its wing */
};

size_t table_row_count(const struct table *table);
struct cell table_cell(const struct table *table, size_t row, size_t column);
struct row_look table_row_look(const struct table *table, size_t row);
/* The row of a butterfly's centre, or NO_ROW. */
size_t table_centre_row(const struct table *table);
/* The whole name, as search and filter see it. */
struct slice table_row_name(const struct table *table, size_t row);
/* Appends the cell as people read it, safe for a terminal, in at most `width` cells. Returns the cells taken. */
size_t table_show_cell(struct table *table, size_t row, size_t column, struct display display, size_t width,
                       struct text *out);
/* The same for the row's name. */
size_t table_show_name(struct table *table, size_t row, struct display display, size_t width, struct text *out);
/* How much of the bar the row fills: 0 to 1, or -1 to 1 where the layout's bar is signed. */
double table_bar(const struct table *table, size_t row);

/* The cursor. */

/* NULL when memory runs out. */
const struct row_key *table_row_key(struct table *table, size_t row);
/* NO_ROW if it is absent or NULL. In a tree or flame it brings the row to light, so the rows may change. */
size_t table_find_key(struct table *table, const struct row_key *key);
/* Where the cursor starts on coming to the view: on the subject, the centre, the hottest line, the chosen snapshot.
 * It too may open branches. If the subject is absent, appends why to `message` and gives the first row. */
size_t table_home_row(struct table *table, struct text *message);
/* Makes the row's function the subject of `state`; other rows leave it alone. Call it on a copy of the state as the
 * cursor leaves for another view, not on the state of this table: a butterfly would recentre. */
void table_follow(struct table *table, size_t row, struct view_state *state);
/* Appends the pattern that matches just the row's function, for focus, ignore and hide. False if it has none. */
bool table_row_pattern(const struct table *table, size_t row, struct text *out);
/* Appends the path of the row's source file, remapped. False unless it is a regular file; `path` is then the one
 * tried, or empty. */
bool table_row_source(struct table *table, size_t row, struct text *path, uint32_t *line);

/* Enter, and `=`: these change `state` as the functions of views/state/steps.h do. */
bool table_enter(struct table *table, size_t row, struct view_state *state, struct text *message);
bool table_pin(struct table *table, size_t row, struct view_state *state, struct text *message);

/* Search. */

struct search_result {
    size_t row;     /* NO_ROW if nothing matches */
    size_t ordinal; /* of that match, from 1 */
    size_t count;   /* closed branches included */
    bool wrapped;
    bool is_cut_short; /* the tree goes on below what was searched */
};

/* Sets the pattern, or with NULL clears it. On failure the last good one stays. */
bool table_set_search(struct table *table, const char *pattern, struct diag *diag);
/* The match after `row` (step 1), before it (-1), or at or after it (0). Reaching it may change the rows. */
bool table_search(struct table *table, size_t row, int step, struct search_result *result, struct diag *diag);
bool table_row_matches(struct table *table, size_t row);

/* Trees. */

enum branch_change { OPEN_BRANCH, CLOSE_BRANCH, OPEN_ALL_BELOW, CLOSE_ALL_BELOW, OPEN_HOT_PATH };

/* Changes the rows in place. OPEN_HOT_PATH moves `*row` to the path's end, in a flame too; no other change moves it. */
bool table_change_branch(struct table *table, size_t *row, enum branch_change change, struct diag *diag);
/* Copies into `state` which branches are open, by whichever call, so that the next table has them open too. */
void table_keep_branches(const struct table *table, struct view_state *state);

/* The flame's rows are its frames, depth first, heaviest first; table_row_look() gives their depth and parent. */
struct flame_frame {
    uint32_t left, width; /* in cells; width is at least 1 */
    bool is_merged; /* stands for siblings of under one cell each; its row is the heaviest, or one that was sought */
    struct slice module;
    struct cell share;  /* a CELL_PERCENT */
    struct cell change; /* a CELL_CHANGE, known in a comparison */
};

/* Call it after opening a flame and after a resize, before any other use of the rows. */
bool table_flame_layout(struct table *table, uint32_t width, struct diag *diag);
struct flame_frame table_flame_frame(const struct table *table, size_t row);

/* Charts: the timeline's, and the histogram of the sorted cost that the threads view has when rows are many. */

struct chart_column {
    double height; /* 0 to 1; below 0 where there is nothing to draw */
    size_t row;    /* the row that the column stands for, or NO_ROW where it holds an earlier value */
    bool has_stacks;
};

struct chart {
    struct cell top;      /* the CELL_AMOUNT at height 1 */
    struct cell from, to; /* the CELL_AMOUNTs at the left and right ends */
    size_t cursor_column; /* that holds `cursor_row` */
};

/* Fills `width` columns. False if the view has no chart. `chart->top` does not depend on the width. */
bool table_chart(const struct table *table, size_t cursor_row, size_t width, struct chart_column *columns,
                 struct chart *chart);

/* Words around the rows. Parts are joined by " · ". */

/* "shop · tau · time 4.00 s · 4 threads" */
void table_describe_title(struct table *table, struct text *out);
/* The same without the format, which says least. */
void table_describe_short_title(struct table *table, struct text *out);
/* "hide ^xmalloc$" and "keeps 100%"; both stay empty without a lens. */
void table_describe_lenses(struct table *table, struct text *lenses, struct text *kept);
/* The detail rule: "table_find · shop.c:13 · 328,000 calls, 8.21 µs each" and "2/9". */
void table_describe_row(struct table *table, size_t row, struct display display, struct text *detail,
                        struct text *position);
/* For a table without rows: why, and how to record the data. Lines end at '\n'. */
void table_describe_emptiness(struct table *table, struct text *out);
/* What stands over the columns of FAMILY_SUBJECT: the subject's name. */
struct slice table_subject_name(const struct table *table);

/* Passes on the failure of any call here that takes no diag: its cell was unknown, its text short or its row not
 * found. The table is then fit for another try. */
bool table_check(struct table *table, struct diag *diag);
/* Those of the profile, the baseline and the view itself. */
size_t table_warning_count(const struct table *table);
const struct warning *table_warning(const struct table *table, size_t index);

#endif
