/* What a gprof report has said so far. Functions go to the builder at once. Arcs and figures wait for the end,
 * because either table may come first, be missing, or lack functions that the other has. */
#ifndef NCPROF_FORMATS_GPROF_REPORT_H
#define NCPROF_FORMATS_GPROF_REPORT_H

#include "core/formats/gprof/lines.h"
#include "core/model/builder.h"

enum gprof_table { GPROF_FLAT_TABLE, GPROF_CALL_GRAPH, GPROF_TABLE_COUNT };

/* A row of the flat table. */
struct gprof_row {
    double self, total;
    double calls; /* from other functions; NaN, like the total, if blank */
};

/* A function, or with `gprof -l` one of its lines. */
struct gprof_symbol {
    struct gprof_row figures; /* the entry's, with the row's self time; or else the row's */
    double recursive_calls;
    site_id first_namesake;               /* itself, unless an earlier symbol has the same label */
    uint32_t mentions[GPROF_TABLE_COUNT]; /* in the first namesake: how many of them each table has */
    bool has_row, has_entry, is_in_cycle;
    bool is_promised_entry; /* by an index in brackets */
};

/* A row whose figures differ from those of the entry that it met, which may be a namesake's. */
struct gprof_loose_row {
    struct gprof_row row;
    site_id first_namesake;
    bool is_placed;
};

struct gprof_arc {
    site_id caller, callee;
    double cost; /* NaN if only its calls are printed */
    double calls;
};

typedef VECTOR(struct gprof_arc) gprof_arcs;

/* What an index of the call graph stands for. It is small, since every line of the graph looks one up. */
struct gprof_index {
    uint32_t is_known : 1, has_entry : 1;
    uint32_t site : 30;
};

struct gprof_flat_table {
    enum { GPROF_BEFORE_ROWS, GPROF_AT_HEADING, GPROF_IN_ROWS, GPROF_AFTER_ROWS } state;
    double per_call_scale;
    double first_self, first_percent, last_cumulative;
    size_t row_count;
    bool has_indexes;
};

struct gprof_report {
    struct builder *builder;
    struct diag *diag;
    struct where where;

    VECTOR(struct gprof_symbol) symbols; /* by site */
    struct id_map first_namesakes;       /* by the hash of a label */
    VECTOR(struct gprof_loose_row) loose_rows;
    VECTOR(struct gprof_index) small_indexes, large_indexes;
    struct id_map large_index_places;

    /* An arc is printed in the entries of both its ends. The caller's entry is the one to go by, if it has one. */
    gprof_arcs callee_lines, caller_lines;

    struct gprof_flat_table flat;
    bool counts_cycles;
    double cycles_per_figure;
    struct text sample_period;

    size_t entry_count;
    enum { GPROF_BETWEEN_ENTRIES, GPROF_IN_FUNCTION, GPROF_IN_CYCLE } entry;
    site_id entry_symbol;
    struct text cycle_key, cycle_description;
    size_t cycle_members;
    bool has_stray_arcs; /* since the last rule: arc lines that no primary line followed */
    double graph_total;  /* from the granularity line; 0 if there is none */

    bool has_source_lines;
    bool is_over; /* a second report has begun */
};

/* Takes the next lines, none of them blank. A run of arc lines comes in the same call as the line after it. */
void gprof_report_add(struct gprof_report *report, const struct gprof_line *lines, size_t count, uint64_t line_offset);
/* The input has ended. Warns if that was inside an entry, and frees what only reading needs. */
void gprof_report_end(struct gprof_report *report);
/* Gives a symbol a row. */
void gprof_symbol_take_row(struct gprof_symbol *symbol, const struct gprof_row *row);
/* Gives the builder the figures. False on failure. */
bool gprof_report_finish(struct gprof_report *report);
void gprof_report_free(struct gprof_report *report);

#endif
