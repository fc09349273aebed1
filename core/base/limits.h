/* Bounds on what an input may ask for, far above real files. A refusal names the limit that was passed. */
#ifndef NCPROF_BASE_LIMITS_H
#define NCPROF_BASE_LIMITS_H

enum {
    LIMIT_LINE_BYTES = 64 << 20,
    LIMIT_STACK_DEPTH = 1000000,
    LIMIT_NESTING = 1000000, /* of JSON, XML and marshalled data */
    LIMIT_METRICS = 1024,
    LIMIT_IDS = 0x7fffffff,           /* of each kind: names, functions, stacks, threads */
    LIMIT_EXPANSION = 500,            /* times a compressed file's size; --max-expansion raises it */
    LIMIT_FREE_EXPANSION = 256 << 20, /* bytes that any compressed file may expand to */
    LIMIT_WINDOW_BITS = 28,           /* log2 of what xz or zstd may hold; --max-expansion raises it */
    LIMIT_LONG_NAME = 4096,           /* bytes, past which each use of a name counts towards the next limit */
    LIMIT_LONG_NAMES_GIB = 4,
    LIMIT_INLINED_FRAMES = 1024, /* at one address */
    LIMIT_INLINED_SHARE = 64,    /* inlined frames in all stacks for each other frame, once they pass the next */
    LIMIT_FREE_INLINED = 4 << 20,
    LIMIT_JOBS = 16,
};

#endif
