/* What a gprof report has said so far. Functions and arcs go to the builder at once. The figures wait for the end,
 * because either table may come first, be missing, or lack functions that the other has. */
#ifndef NCPROF_FORMATS_GPROF_REPORT_H
#define NCPROF_FORMATS_GPROF_REPORT_H

#include "core/formats/gprof/lines.h"
#include "core/model/builder.h"

enum gprof_table { GPROF_FLAT_TABLE, GPROF_CALL_GRAPH, GPROF_TABLE_COUNT };

/* What one table says of a symbol. */
struct gprof_figures {
    double self, children;
    uint64_t calls; /* from other functions */
};

/* A function, or with `gprof -l` one of its lines. */
struct gprof_symbol {
    struct gprof_figures figures[GPROF_TABLE_COUNT];
    uint64_t recursive_calls;
    function_id function;
    site_id first_namesake;               /* itself, unless an earlier symbol has the same label */
    uint32_t mentions[GPROF_TABLE_COUNT]; /* in the first namesake: how many of them each table has */
    bool is_in[GPROF_TABLE_COUNT], has_calls[GPROF_TABLE_COUNT];
    bool is_in_cycle;
};

struct gprof_arc {
    double cost; /* NaN if only its calls are printed */
    double calls;
};

struct gprof_flat_table {
    enum { GPROF_BEFORE_ROWS, GPROF_AT_HEADING, GPROF_IN_ROWS, GPROF_AFTER_ROWS } state;
    double per_call_scale;
    double first_self, first_percent, last_cumulative;
    size_t row_count;
};

struct gprof_report {
    struct builder *builder;
    struct diag *diag;
    struct where where;

    VECTOR(struct gprof_symbol) symbols; /* by site */
    VECTOR(struct gprof_arc) arcs;       /* by arc */
    id_vector by_small_index;
    struct id_map by_large_index;

    struct gprof_flat_table flat;
    bool counts_cycles;
    double cycles_per_figure;
    string_id sample_period;

    size_t entry_count;
    enum { GPROF_BETWEEN_ENTRIES, GPROF_IN_FUNCTION, GPROF_IN_CYCLE } entry;
    site_id entry_symbol;
    struct text cycle_key, cycle_description;
    size_t cycle_members;
    bool has_stray_arcs; /* since the last rule: arc lines that no primary line followed */
    double graph_total;  /* from the granularity line; 0 if there is none */

    bool has_source_lines;
    struct id_map line_arcs; /* pairs of symbols, since the builder's arcs end at whole functions */
    bool is_over;            /* a second report has begun */
};

/* Takes the next lines, none of them blank. A run of arc lines comes in the same call as the line after it. */
void gprof_report_add(struct gprof_report *report, const struct gprof_line *lines, size_t count, uint64_t line_offset);
/* The input has ended. Warns if that was inside an entry. */
void gprof_report_end(struct gprof_report *report);
/* Gives the builder the figures. False on failure. */
bool gprof_report_finish(struct gprof_report *report);
void gprof_report_free(struct gprof_report *report);

#endif
