/* Stacks of raw addresses, each kept once, for formats whose names become known only after their stacks.
 * A zeroed tree is empty and ready. */
#ifndef NCPROF_FORMATS_SHARED_ADDRESS_TREE_H
#define NCPROF_FORMATS_SHARED_ADDRESS_TREE_H

#include "core/base/id_map.h"
#include "core/base/vector.h"

typedef VECTOR(uint64_t) address_vector;

enum { EMPTY_STACK = 0 };

/* A stack is its innermost address and its parent, whose id is lower. The two are kept apart, so that a walk to the
 * root follows an array that is small enough to stay in the cache. */
struct address_tree {
    address_vector addresses;
    id_vector parents;
    struct id_map by_hash;   /* two stacks with one 64-bit hash are too unlikely to be worth comparing */
    VECTOR(uint64_t) hashes; /* working space */
};

/* The stack's id, or NO_ID when memory runs out. */
uint32_t address_tree_add(struct address_tree *tree, const uint64_t *leaf_first, size_t depth);
/* Frees what only adding needs. Nothing may be added afterwards. */
void address_tree_finish(struct address_tree *tree);
void address_tree_free(struct address_tree *tree);

/* Moves the blank-separated hexadecimal numbers at the front of a stream's `line` to the end of `addresses`.
 * The line is empty afterwards if it held nothing else. False when memory runs out. */
bool address_list_take(struct slice *line, address_vector *addresses);

#endif
