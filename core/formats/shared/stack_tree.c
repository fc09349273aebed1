/* A tree of frames that is indexed by whole stacks, so that adding one costs a search only for each new frame. */
#include "core/formats/shared/stack_tree.h"

#include "core/base/limits.h"

enum { LIKELY_NEW_FRAMES = 4 };

static inline uint64_t extend_hash(uint64_t hash, uint64_t frame)
{
    return hash_fold(hash ^ frame, UINT64_C(0x9e3779b97f4a7c15)) + hash_seed();
}

static inline bool make_room(struct stack_tree *tree, size_t new_stacks)
{
    return vector_extend(&tree->frames, 1, 0) && vector_extend(&tree->parents, 1, 0) &&
           tree->parents.count + new_stacks <= LIMIT_IDS && vector_reserve(&tree->frames, new_stacks) &&
           vector_reserve(&tree->parents, new_stacks) &&
           id_map_reserve(&tree->by_hash, tree->parents.count + new_stacks);
}

/* NO_ID when memory runs out. */
static inline uint32_t append(struct stack_tree *tree, uint32_t parent, uint64_t frame, uint64_t hash)
{
    const uint32_t id = (uint32_t)tree->parents.count;
    tree->frames.items[tree->frames.count++] = frame;
    tree->parents.items[tree->parents.count++] = parent;
    return id_map_put(&tree->by_hash, hash, id) ? id : NO_ID;
}

uint32_t stack_tree_add(struct stack_tree *tree, const uint64_t *leaf_first, size_t depth)
{
    if (!make_room(tree, depth) || !vector_reserve(&tree->hashes, depth))
        return NO_ID;

    uint64_t *hashes = tree->hashes.items; /* of the stack that is left when the first i frames are taken away */
    uint64_t state = hash_seed();
    for (size_t i = depth; i-- > 0;)
        state = hashes[i] = extend_hash(state, leaf_first[i]);

    for (size_t i = 0; i < depth && i < LIKELY_NEW_FRAMES; i++)
        __builtin_prefetch(&tree->by_hash.slots[hash_u64(hashes[i]) & (tree->by_hash.capacity - 1)]);

    size_t new_frames = 0;
    uint32_t id = NO_ID;
    for (; new_frames < depth; new_frames++) {
        id = id_map_get(&tree->by_hash, hashes[new_frames]);
        if (id != NO_ID)
            break;
    }
    if (id == NO_ID)
        id = EMPTY_STACK;
    while (id != NO_ID && new_frames-- > 0)
        id = append(tree, id, leaf_first[new_frames], hashes[new_frames]);
    return id;
}

uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint64_t frame)
{
    const uint64_t hash = extend_hash(hash_u64(parent), frame);
    const uint32_t id = id_map_get(&tree->by_hash, hash);
    return id == NO_ID && make_room(tree, 1) ? append(tree, parent, frame, hash) : id;
}

bool stack_tree_has_root(const struct stack_tree *tree, uint64_t frame)
{
    return id_map_get(&tree->by_hash, extend_hash(hash_seed(), frame)) != NO_ID;
}

void stack_tree_finish(struct stack_tree *tree)
{
    id_map_free(&tree->by_hash);
    vector_free(&tree->hashes);
}

void stack_tree_free(struct stack_tree *tree)
{
    stack_tree_finish(tree);
    vector_free(&tree->frames);
    vector_free(&tree->parents);
}
