/* Distinct stacks of a reader's own frames, be they addresses or numbers: for a format whose frames get their meaning
 * only at the end, or that repeats long stacks, which are found here several times faster than by a builder.
 * A zeroed tree is empty and ready. */
#ifndef NCPROF_FORMATS_SHARED_STACK_TREE_H
#define NCPROF_FORMATS_SHARED_STACK_TREE_H

#include "core/base/id_map.h"
#include "core/base/vector.h"

typedef VECTOR(uint64_t) frame_vector;

enum { EMPTY_STACK = 0 };

/* A stack is its innermost frame and its parent, whose id is lower. The two are kept apart, so that a walk to the
 * root follows an array that is small enough to stay in the cache. */
struct stack_tree {
    frame_vector frames;
    id_vector parents;
    struct id_map by_hash;   /* two stacks with one 64-bit hash are too unlikely to be worth comparing */
    VECTOR(uint64_t) hashes; /* working space */
};

/* Both give the stack's id, or NO_ID when memory runs out. A stack that is added in both ways may have two ids. */
uint32_t stack_tree_add(struct stack_tree *tree, const uint64_t *leaf_first, size_t depth);
uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint64_t frame);
/* Whether stack_tree_add() was given a stack whose outermost frame is this one. */
bool stack_tree_has_root(const struct stack_tree *tree, uint64_t frame);
/* Frees what only adding needs. Nothing may be added afterwards. */
void stack_tree_finish(struct stack_tree *tree);
void stack_tree_free(struct stack_tree *tree);

/* With EMPTY_STACK. */
static inline size_t stack_tree_count(const struct stack_tree *tree)
{
    return tree->parents.count ? tree->parents.count : 1;
}

#endif
