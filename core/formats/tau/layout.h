/* What each row of a thread's table stands for. That depends on the table's other rows but not on its figures, so
 * threads with the same rows share one layout. */
#ifndef NCPROF_FORMATS_TAU_LAYOUT_H
#define NCPROF_FORMATS_TAU_LAYOUT_H

#include "core/formats/tau/dictionary.h"

struct tau_use {
    uint32_t row;  /* an index in the table */
    uint32_t slot; /* an index in the ids */
};

/* Distinct ids of the builder, and the rows whose figures add up in each. */
struct tau_targets {
    id_vector ids;
    VECTOR(struct tau_use) uses;
};

struct tau_path {
    uint32_t row;
    uint32_t first, depth; /* in path_functions */
    uint32_t head, leaf;   /* slots among the timers; the head is NO_ID if it has no flat row */
    bool repeats_arc;      /* its last two frames also occur earlier in it */
};

struct tau_layout {
    id_vector rows;
    struct tau_targets timers;  /* functions */
    struct tau_targets samples; /* nodes */
    VECTOR(struct tau_path) paths;
    id_vector path_functions;
    bool has_phases;
    size_t stray_paths;    /* left out, because their last frame has no flat row */
    function_id throttled; /* one such timer, or NO_ID */

    /* Made on demand, with one use for each path, in order. */
    struct tau_targets nodes, arcs;
};

/* What the thread in hand holds, by frame or name. An entry counts only if it bears the current stamp. */
struct tau_mark {
    uint32_t stamp, value;
};
typedef VECTOR(struct tau_mark) tau_marks;

enum { TAU_KEPT_LAYOUTS = 8 };

struct tau_layouts {
    struct tau_dictionary *dictionary;
    struct tau_layout kept[TAU_KEPT_LAYOUTS];
    size_t next_to_replace;

    uint32_t stamp;
    tau_marks timer_of_frame, throttled_of_frame, timer_of_name;
    id_vector slot_of_id;
    uint32_t longest_arrow_name; /* in frames, among the flat rows */
    id_vector frames;
    struct text joined;
};

/* `rows` is not empty. The layout is good until the next call. NULL on failure. */
struct tau_layout *tau_layout_of(struct tau_layouts *layouts, const id_vector *rows);
bool tau_layout_nodes(struct tau_layouts *layouts, struct tau_layout *layout);
bool tau_layout_arcs(struct tau_layouts *layouts, struct tau_layout *layout);
void tau_layouts_free(struct tau_layouts *layouts);

#endif
