/* The first stage of reading a callgrind file: text to tokens. What a line means depends on all lines before it, since
 * names are ids and positions are differences. How it is spelt does not, so blocks are scanned side by side. */
#ifndef NCPROF_FORMATS_CALLGRIND_SCAN_H
#define NCPROF_FORMATS_CALLGRIND_SCAN_H

#include "core/base/text.h"
#include "core/base/vector.h"

enum line_kind {
    LINE_COST,  /* then `count` numbers: positions and costs */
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
        uint32_t line;    /* within the block */
        uint8_t kind;     /* enum line_kind */
        uint8_t count;    /* of the tokens that follow */
        uint8_t relative; /* a bit for each of the first numbers that is written as a difference */
        bool has_id : 1, has_text : 1;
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

/* The tokens point into `text`. False when memory runs out. */
bool callgrind_scan(struct slice text, struct scanned_block *block);
void scanned_block_free(struct scanned_block *block);

#endif
