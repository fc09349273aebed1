/* The first stage of reading a callgrind file: text to tokens. What a line means depends on all lines before it, since
 * names are ids and positions are differences. How it is spelt does not, so blocks are scanned side by side. */
#ifndef NCPROF_FORMATS_CALLGRIND_SCAN_H
#define NCPROF_FORMATS_CALLGRIND_SCAN_H

#include "core/base/text.h"
#include "core/base/vector.h"

enum { MOST_STEPS = 2, MOST_NUMBERS = UINT8_MAX - MOST_STEPS };

enum line_kind {
    LINE_COST, /* then `count` numbers: positions and costs */
    /* The same, where the first one or two numbers are small differences, and are the head's `steps` */
    LINE_COST_AFTER_STEP,
    LINE_COST_AFTER_STEPS,

    LINE_CALLS, /* then one number, the count of calls */

    /* Then the name's id if `has_id`, and its text if `has_text` */
    LINE_MODULE,
    LINE_FILE,
    LINE_FUNCTION,
    LINE_CALLEE_MODULE,
    LINE_CALLEE_FILE,
    LINE_CALLEE,
    LINE_JUMP_FILE,
    LINE_JUMP_FUNCTION,

    /* Then the whole line as text */
    LINE_OTHER,
    LINE_DAMAGED,
};

/* A line is a head and the tokens that its kind announces. A text is two: `text`, and its length as a `number`. */
union token {
    struct line_head {
        uint32_t line; /* within the block */
        uint8_t kind;  /* enum line_kind */
        uint8_t count; /* of the tokens that follow */
        union {
            int8_t steps[MOST_STEPS];
            uint8_t relative; /* of LINE_COST: a bit for each of the first numbers that is a difference */
            struct {
                bool has_id, has_text;
            };
        };
    } head;
    uint64_t number; /* a negative one in two's complement */
    const char *text;
};

struct scanned_block {
    VECTOR(union token) tokens;
    size_t whole_tokens;    /* the rest are those of a last line that has no newline */
    struct text unfinished; /* that line */
    uint32_t line_count;
};

/* Refills a zeroed or used block. `text` comes from a stream, and the tokens point into it.
 * False when memory runs out. */
bool callgrind_scan(struct slice text, struct scanned_block *block);
/* Accepts NULL. */
void callgrind_block_free(struct scanned_block *block);

#endif
