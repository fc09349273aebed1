/* The lines of a gprof report, told apart by their shape alone, since every word in it may be translated. */
#ifndef NCPROF_FORMATS_GPROF_LINES_H
#define NCPROF_FORMATS_GPROF_LINES_H

#include "core/base/slice.h"

enum gprof_line_kind {
    GPROF_BLANK,
    GPROF_PROSE,
    GPROF_UNIT_HEADING, /* the last heading of the flat table */
    GPROF_ROW,          /* of the flat table */
    GPROF_PRIMARY,      /* the line of a call graph's entry that says whose it is */
    GPROF_ARC,          /* a caller above the primary line, or a callee below */
    GPROF_RULE,         /* the end of an entry */
};

/* Costs are in hundredths, which keeps the printed figures whole. */
struct gprof_line {
    struct slice label; /* the name with its tags, less the index; for prose, the whole line */
    double self;
    union {
        struct {
            double percent, cumulative;
            double children_per_call;
        } row;
        struct {
            double children;
            uint64_t recursive_calls;
        } graph;
        struct {
            double per_call_scale;
            bool counts_cycles;
        } heading;
    };
    uint64_t calls;
    uint64_t label_hash; /* for the caller to fill in, like `number` */
    uint32_t index;
    uint32_t number;
    enum gprof_line_kind kind;
    bool has_cost, has_calls, has_index;
    bool index_has_brackets; /* in parentheses, it is of a function whose entry gprof was told to leave out */
};

struct gprof_label {
    struct slice name, file;
    uint32_t line;
    uint64_t address;
    bool is_source_line; /* `gprof -l`: one line of a function, with an address */
};

void gprof_parse_line(struct slice text, struct gprof_line *line);
/* Removes " <cycle 3>" from the end of a label. */
bool gprof_take_cycle_tag(struct slice *label);
/* Takes apart a label that has no cycle tag. */
struct gprof_label gprof_parse_label(struct slice text);
/* Whether a label is "<cycle N as a whole>", in any language. */
bool gprof_label_is_cycle(struct slice label, uint64_t *number);
/* "granularity: ... for 2.22% of 0.45 seconds" gives 45. */
bool gprof_parse_granularity(struct slice text, double *total);
/* "Each sample counts as 0.01 seconds." gives "0.01 seconds". */
bool gprof_parse_sample_period(struct slice text, struct slice *period);

#endif
