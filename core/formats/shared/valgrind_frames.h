/* The frames that massif, memcheck and DHAT write, such as "0x1093D0: xmalloc (store.c:7)", and stacks of them. */
#ifndef NCPROF_FORMATS_SHARED_VALGRIND_FRAMES_H
#define NCPROF_FORMATS_SHARED_VALGRIND_FRAMES_H

#include "core/model/builder.h"

struct valgrind_frame {
    struct slice name, module, file; /* each empty if unknown */
    uint64_t address;
    uint32_t line;
    bool has_address;
};

/* The result borrows from `text`. A text that does not start with an address is just a name. */
struct valgrind_frame valgrind_frame_parse(struct slice text);

/* Distinct frames, each parsed once. A frame reaches the builder only when a stack uses it.
 * Set `builder` and `diag`, and zero the rest. */
struct valgrind_frames {
    struct builder *builder;
    struct diag *diag;
    struct strings texts;
    VECTOR(struct known_frame) known; /* by the id of the text */
    id_vector sites;                  /* of the stack in hand */
    struct text key;
};

/* Both give the frame's id, or NO_ID on failure. One table takes either texts or parts. */
uint32_t valgrind_frames_add_text(struct valgrind_frames *frames, struct slice text);
uint32_t valgrind_frames_add_parts(struct valgrind_frames *frames, const struct valgrind_frame *frame);

/* The stack of those frames, innermost first. NO_ID on failure. */
node_id valgrind_frames_stack(struct valgrind_frames *frames, const uint32_t *ids, size_t depth);
/* The same without the innermost frames that are the profiler's own allocator, unless there are no others. */
node_id valgrind_frames_program_stack(struct valgrind_frames *frames, const uint32_t *ids, size_t depth);
void valgrind_frames_free(struct valgrind_frames *frames);

#endif
