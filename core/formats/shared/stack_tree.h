/* Distinct stacks of a reader's own frame numbers: for a format whose frames get their meaning only at the end, or
 * that repeats long stacks, which are found here several times faster than by a builder. A zeroed tree is ready. */
#ifndef NCPROF_FORMATS_SHARED_STACK_TREE_H
#define NCPROF_FORMATS_SHARED_STACK_TREE_H

#include "core/base/id_map.h"
#include "core/base/vector.h"

enum { EMPTY_STACK = 0 };

/* A stack is its parent, which has a lower id, and one more frame. */
struct stack_link {
    uint32_t parent, frame;
};

struct stack_tree {
    VECTOR(struct stack_link) links; /* of the stacks from 1 on */
    VECTOR(uint64_t) hashes;         /* likewise */
    struct stack_slot *slots;
    size_t slot_count;
};

/* Both give NO_ID when memory runs out. */
uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t frame);
uint32_t stack_tree_path(struct stack_tree *tree, const uint32_t *root_first, size_t depth);
void stack_tree_free(struct stack_tree *tree);

/* With EMPTY_STACK. */
static inline size_t stack_tree_count(const struct stack_tree *tree)
{
    return tree->links.count + 1;
}

static inline struct stack_link stack_tree_link(const struct stack_tree *tree, uint32_t stack)
{
    return tree->links.items[stack - 1];
}

#endif
