/* What the files of one run hold, kept as raw addresses until the maps at their ends have been read. */
#ifndef NCPROF_FORMATS_GPERFTOOLS_RECORDING_H
#define NCPROF_FORMATS_GPERFTOOLS_RECORDING_H

#include "core/formats/reader.h"
#include "core/formats/shared/stack_tree.h"
#include "core/symbols/mappings.h"

/* In the order of a heap profile's row. A CPU profile has only the first, for its samples. */
enum amount { LIVE_BLOCKS, LIVE_BYTES, ALL_BLOCKS, ALL_BYTES, AMOUNT_COUNT, CPU_SAMPLES = 0 };

struct stack_cost {
    uint32_t stack;   /* in the stack tree */
    thread_id thread; /* or NO_ID */
    double amounts[AMOUNT_COUNT];
};

typedef VECTOR(struct stack_cost) stack_costs;

enum gperftools_writer { WRITER_TCMALLOC, WRITER_TCMALLOC_GROWTH, WRITER_JEMALLOC, WRITER_CPU_PROFILER };

struct gperftools_recording {
    struct builder *builder;
    struct diag *diag;
    enum gperftools_writer writer;
    uint64_t period;      /* between samples, in bytes or microseconds; 0 if the heap was not sampled */
    bool has_allocations; /* ALL_BLOCKS and ALL_BYTES were recorded */

    struct stack_tree stacks;
    VECTOR(stack_costs) dumps; /* the last is the one in hand */
    struct id_map cost_of_key; /* in the dump in hand, by stack and thread */

    struct mappings mappings;
    struct strings map_lines; /* the dumps of a series repeat them */

    bool has_symbols;
    struct id_map symbol_of_address; /* the text in `symbols` */
    struct strings symbols;
};

/* Each of these is false on failure, which is in the diag. */

/* Adds to the dump in hand. */
bool gperftools_add_cost(struct gperftools_recording *recording, const struct stack_cost *cost);
/* Reads lines "ADDRESS NAME" up to and including the line that announces the profile. */
bool gperftools_read_symbols(struct gperftools_recording *recording, struct stream *stream);
/* Reads the rest of the stream as maps. */
bool gperftools_read_maps(struct gperftools_recording *recording, struct stream *stream);
void gperftools_free_recording(struct gperftools_recording *recording);

#endif
