/* Distinct stacks of a reader's own frame numbers. A stack's slot follows from a hash of all its frames, and not from
 * its parent's id. So the slots along a path can be fetched from memory together, and not one after another. */
#include "core/formats/shared/stack_tree.h"

#include "core/base/limits.h"

enum { FIRST_SLOT_COUNT = 256, FRAMES_AT_ONCE = 32 };

struct stack_slot {
    struct stack_link link;
    uint32_t stack; /* EMPTY_STACK when free */
};

static inline uint64_t extend_hash(uint64_t hash, uint32_t frame)
{
    return hash_fold(hash ^ frame, UINT64_C(0x9e3779b97f4a7c15)) + hash_seed();
}

static uint64_t hash_of(const struct stack_tree *tree, uint32_t stack)
{
    return stack == EMPTY_STACK ? hash_seed() : tree->hashes.items[stack - 1];
}

static inline struct stack_slot *find_slot(const struct stack_tree *tree, struct stack_link link, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        struct stack_slot *slot = &tree->slots[at & (tree->slot_count - 1)];
        if ((slot->link.parent == link.parent && slot->link.frame == link.frame) || slot->stack == EMPTY_STACK)
            return slot;
    }
}

static bool grow(struct stack_tree *tree)
{
    const size_t slot_count = tree->slot_count ? 2 * tree->slot_count : FIRST_SLOT_COUNT;
    struct stack_slot *slots = memory_zeroed(slot_count, sizeof *slots);
    if (!slots)
        return false;
    memory_free(tree->slots);
    tree->slots = slots;
    tree->slot_count = slot_count;
    for (uint32_t i = 0; i < tree->links.count; i++)
        *find_slot(tree, tree->links.items[i], tree->hashes.items[i]) =
            (struct stack_slot){tree->links.items[i], i + 1};
    return true;
}

/* For up to FRAMES_AT_ONCE new stacks. */
static inline bool make_room(struct stack_tree *tree)
{
    return tree->links.count < LIMIT_IDS && vector_reserve(&tree->links, FRAMES_AT_ONCE) &&
           vector_reserve(&tree->hashes, FRAMES_AT_ONCE) &&
           (tree->links.count + FRAMES_AT_ONCE <= tree->slot_count / 4 * 3 || grow(tree));
}

static inline uint32_t intern(struct stack_tree *tree, struct stack_link link, uint64_t hash)
{
    struct stack_slot *slot = find_slot(tree, link, hash);
    if (slot->stack == EMPTY_STACK) {
        tree->hashes.items[tree->hashes.count++] = hash;
        tree->links.items[tree->links.count++] = link;
        *slot = (struct stack_slot){link, (uint32_t)tree->links.count};
    }
    return slot->stack;
}

uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
    if (!make_room(tree))
        return NO_ID;
    return intern(tree, (struct stack_link){parent, frame}, extend_hash(hash_of(tree, parent), frame));
}

uint32_t stack_tree_path(struct stack_tree *tree, const uint32_t *root_first, size_t depth)
{
    uint32_t stack = EMPTY_STACK;
    uint64_t hash = hash_of(tree, stack), hashes[FRAMES_AT_ONCE];
    for (size_t done = 0; done < depth; done += FRAMES_AT_ONCE) {
        const size_t count = depth - done < FRAMES_AT_ONCE ? depth - done : FRAMES_AT_ONCE;
        if (!make_room(tree))
            return NO_ID;
        for (size_t i = 0; i < count; i++) {
            hash = hashes[i] = extend_hash(hash, root_first[done + i]);
            __builtin_prefetch(&tree->slots[hash & (tree->slot_count - 1)]);
        }
        for (size_t i = 0; i < count; i++)
            stack = intern(tree, (struct stack_link){stack, root_first[done + i]}, hashes[i]);
    }
    return stack;
}

void stack_tree_free(struct stack_tree *tree)
{
    vector_free(&tree->links);
    vector_free(&tree->hashes);
    memory_free(tree->slots);
    *tree = (struct stack_tree){0};
}
