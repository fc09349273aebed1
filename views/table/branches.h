/* What the tree, the callers and the flame share. Their entries are the branches of a query's tree. */
#ifndef NCPROF_VIEWS_TABLE_BRANCHES_H
#define NCPROF_VIEWS_TABLE_BRANCHES_H

#include "core/query/tree.h"
#include "views/table/costs.h"

#define BRANCH_EXPORTS "depth " COST_COLUMNS " " MORE_COST_COLUMNS " estimated"

#define BRANCH_METHODS                                                                                                 \
    .sorts_by_change = true, .advice = ADVICE_STACKS, .why_no_data = costs_why_no_calls,                               \
    .data_size = sizeof(struct branches), .close = branches_close, .arrange = branches_arrange,                        \
    .costs = branches_costs, .look = branches_look, .home = branches_home, .enter = branches_enter,                    \
    .counterpart = branches_counterpart

/* Entries from here up are the frames above a zoom, which only the flame shows. */
#define FIRST_ANCESTOR UINT32_C(0x80000000)

struct branch_mark {
    const struct row_key *key; /* NULL until it is asked for */
    uint32_t row;              /* meaningful only if that row holds the branch */
    bool is_open, is_closed;   /* by the user; with neither, it is open just under a filter */
    bool is_expanded;          /* a full listing has its children */
    bool matches, has_match_below;
    bool is_first, is_last;
    bool is_revealed; /* in a flame: on the way to a frame that is too narrow to be drawn otherwise */
};

struct flame_span {
    uint32_t left, width;
    bool is_merged;
};

typedef VECTOR(struct flame_span) flame_spans;

struct branches {
    struct tree *tree;
    enum tree_direction direction;
    VECTOR(struct branch_mark) marks; /* by branch */
    bool is_expanded, is_cut;
    id_vector sorted_roots;         /* last first; kept, since the callers have one for each function */
    id_vector listing;              /* every branch that a search covers, in order; empty until one needs it */
    struct id_map counterparts;     /* from (companion, branch) to its branch there */
    VECTOR(struct slice) ancestors; /* the names above a zoom */
    flame_spans spans;              /* by row, in a flame */
    uint32_t flame_width;
    branch_id revealed; /* the end of that way, or TREE_TOP */
};

extern const struct table_column branch_columns[];

static inline struct branches *branches_of(const struct table *table)
{
    return table->data;
}

static inline bool branches_go_down(const struct table *table)
{
    return branches_of(table)->direction == TREE_CALLEES;
}

static inline bool table_is_flame(const struct table *table)
{
    return table->state.view->shape == SHAPE_FLAME && table->use == TABLE_TO_BROWSE;
}

/* The methods of a view. */
bool branches_open(struct table *table, enum tree_direction direction, struct diag *diag);
void branches_close(struct table *table);
bool branches_arrange(struct table *table, struct diag *diag);
struct costed branches_costs(const struct table *table, uint32_t entry);
struct row_look branches_look(const struct table *table, uint32_t entry);
size_t branches_home(struct table *table, struct text *message);
void branches_describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                       struct text *position);
bool branches_enter(struct table *table, uint32_t entry, struct view_state *state, struct text *message);
uint32_t branches_counterpart(const struct table *table, uint32_t entry, size_t companion);

/* Call it after the tree may have grown, before any use of the marks. */
bool branches_grow(struct table *table, struct diag *diag);
/* Marks the branches of a full listing, and under a filter the matches and their ancestors. */
bool branches_expand(struct table *table, struct diag *diag);
bool branch_is_shown(const struct table *table, branch_id branch);
bool branch_is_open(const struct table *table, branch_id branch);
/* NO_ROW if it is not among the rows. */
size_t branch_row(const struct table *table, branch_id branch);
/* Lists, depth first and sorted, what lies under open branches; or with `is_full` under expanded ones too. */
bool branches_list(struct table *table, bool is_full, id_vector *listing, struct diag *diag);
/* Makes them the rows, for the table to free. */
void branches_take_rows(struct table *table, id_vector rows);
bool branches_refresh_rows(struct table *table, struct diag *diag);

const struct row_key *branches_key(struct table *table, uint32_t entry);
size_t branches_find_key(struct table *table, const struct row_key *key);
/* Opens the branches above, and gives the row; in a flame, it draws the frame however narrow. */
size_t branches_reveal(struct table *table, branch_id branch, struct diag *diag);
/* Opens and closes what the state remembers. */
bool branches_replay(struct table *table, struct diag *diag);

/* What a frame's width follows; never below 0. */
double flame_weight(const struct table *table, branch_id branch);
/* Lays the flame out again if that gives the branch a frame, or takes away one that was revealed before. */
bool flame_reveal(struct table *table, branch_id branch, struct diag *diag);

#endif
