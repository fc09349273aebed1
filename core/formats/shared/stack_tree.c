/* Distinct stacks of a reader's own frame numbers. */
#include "core/formats/shared/stack_tree.h"

#include "core/base/limits.h"

static inline uint32_t child(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
    const uint64_t key = id_pair(parent, frame);
    const uint32_t known = id_map_get(&tree->index, key);
    if (known != NO_ID)
        return known;
    if (tree->links.count >= LIMIT_IDS || !vector_push(&tree->links, (struct stack_link){parent, frame}))
        return NO_ID;
    return id_map_intern(&tree->index, key, (uint32_t)tree->links.count);
}

uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
    return child(tree, parent, frame);
}

uint32_t stack_tree_path(struct stack_tree *tree, const uint32_t *root_first, size_t depth)
{
    id_vector *path = &tree->last_path;
    size_t level = 0;
    while (level < depth && level < path->count && stack_tree_link(tree, path->items[level]).frame == root_first[level])
        level++;
    uint32_t stack = level ? path->items[level - 1] : EMPTY_STACK;
    path->count = level;
    for (; level < depth; level++) {
        stack = child(tree, stack, root_first[level]);
        if (stack == NO_ID || !vector_push(path, stack))
            return NO_ID;
    }
    return stack;
}

void stack_tree_free(struct stack_tree *tree)
{
    vector_free(&tree->links);
    id_map_free(&tree->index);
    vector_free(&tree->last_path);
}
