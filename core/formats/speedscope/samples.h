/* The "samples" of a speedscope profile. They are most of a file, and mostly repeats, so each is looked up by its text
 * before it is parsed. */
#ifndef NCPROF_FORMATS_SPEEDSCOPE_SAMPLES_H
#define NCPROF_FORMATS_SPEEDSCOPE_SAMPLES_H

#include "core/base/id_index.h"
#include "core/formats/shared/stack_tree.h"
#include "core/input/json.h"

/* No frame has this number, which stands for any that cannot be one. */
#define SPEEDSCOPE_BAD_FRAME NO_ID
#define SPEEDSCOPE_TOO_DEEP "a stack passes the limit of 1,000,000 frames"

/* The samples seen so far. A zeroed one is empty and ready. */
struct sample_memo {
    struct id_index index; /* of offsets in `records` */
    struct text records;   /* each a stack, a length and that much text */
};

/* Reads the next value, and appends each sample's stack to `samples`. A failure stops the parser. */
void speedscope_read_samples(struct json *json, struct sample_memo *memo, struct stack_tree *stacks,
                             id_vector *samples);
void speedscope_memo_free(struct sample_memo *memo);

#endif
