/* The costs of one thread, added up by place and by call, as a callgrind file states them. */
#ifndef NCPROF_FORMATS_CALLGRIND_GRAPH_H
#define NCPROF_FORMATS_CALLGRIND_GRAPH_H

#include "core/base/id_index.h"
#include "core/formats/callgrind/names.h"

/* A function at its outermost level, or at all deeper ones: twice its index, plus one for the deeper. The contexts of
 * --separate-callers share their function's entries. */
typedef uint32_t entry_id;

static inline uint32_t entry_function(entry_id entry)
{
    return entry >> 1;
}

static inline bool entry_has_level(entry_id entry)
{
    return entry & 1;
}

struct function_key {
    name_id module, file, name;
};

struct graph_function {
    struct function_key key; /* without a level */
    uint32_t line;           /* the first that has a cost in its own file */
    uint32_t first_place;    /* a guess, as `next_place` is */
    bool has_block;          /* if not, it is only ever called */
};

struct place_key {
    uint64_t address;
    entry_id entry;
    name_id file;
    uint32_t line;
};

/* A line or an instruction. A function that comes again mostly lists the same places in the same order, so each
 * remembers what followed it, and few need the hash index. */
struct cost_place {
    uint64_t address;
    entry_id entry;
    name_id file;
    uint32_t line;
    uint32_t next_place;
    uint32_t stepped_place; /* where `steps` lead from here, within the same file; or NO_ID */
    int8_t steps[MOST_STEPS];
};

struct call {
    uint32_t place;
    entry_id callee;
    double count;
};

/* A zeroed graph is empty, and ready once it has its event count. */
struct callgrind_graph {
    size_t event_count;
    VECTOR(struct graph_function) functions;
    VECTOR(struct cost_place) places;
    VECTOR(struct call) calls;
    double_vector place_costs, call_costs; /* one for each event, by place and by call */
    struct id_index function_index, place_index, call_index;
};

static inline bool place_is(const struct cost_place *place, const struct place_key *key)
{
    return place->address == key->address && place->line == key->line && place->entry == key->entry &&
           place->file == key->file;
}

/* Each finds or adds. NO_ID when memory runs out. */
entry_id callgrind_graph_entry(struct callgrind_graph *graph, struct function_key key);
uint32_t callgrind_graph_place(struct callgrind_graph *graph, const struct place_key *key);
uint32_t callgrind_graph_call(struct callgrind_graph *graph, uint32_t place, entry_id callee);

/* Some writers leave out a callee's file or module. Sends the calls of a function that has no block to the only
 * function of that name that has one. False when memory runs out. */
bool callgrind_graph_match_callees_by_name(struct callgrind_graph *graph);
/* Frees what only adding needs. */
void callgrind_graph_drop_indexes(struct callgrind_graph *graph);
/* Leaves it zeroed. */
void callgrind_graph_free(struct callgrind_graph *graph);

#endif
