/* Parsing a run of whole snapshots from a massif file. Blocks know nothing of each other, so they parse side by side.
 */
#ifndef NCPROF_FORMATS_MASSIF_BLOCK_H
#define NCPROF_FORMATS_MASSIF_BLOCK_H

#include "core/formats/load/pieces.h"

enum massif_memory { MASSIF_HEAP, MASSIF_HEAP_EXTRA, MASSIF_STACKS, MASSIF_MEMORY_KINDS };

struct massif_snapshot {
    uint64_t number;
    uint64_t line; /* within the block */
    double time;   /* in the file's own unit */
    uint64_t bytes[MASSIF_MEMORY_KINDS];
    const char *root_label;          /* NULL if there is no tree */
    size_t first_share, share_count; /* in the block's shares */
    bool has_time, is_marked;
};

/* The bytes that one stack holds. */
struct massif_share {
    node_id stack; /* in the piece's builder */
    uint64_t bytes;
};

struct massif_block {
    VECTOR(struct massif_snapshot) snapshots; /* only those whose figures are all there */
    VECTOR(struct massif_share) shares;
    VECTOR(const char *) descriptions;
    struct text command;
    const char *time_unit; /* or NULL */
    struct arena arena;
};

/* A piece_plan's `cut`. */
size_t massif_block_cut(struct slice data);
/* A piece_plan's `read`. Leaves a struct massif_block in the result, or NULL on failure. */
void massif_block_read(struct piece *piece);
/* Accepts NULL. */
void massif_block_free(struct massif_block *block);

#endif
