/* A tree of addresses that is indexed by whole stacks, so that adding one costs a search only for each new frame. */
#include "core/formats/shared/address_tree.h"

#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/formats/shared/word_numbers.h"

enum { LIKELY_NEW_FRAMES = 4 };

uint32_t address_tree_add(struct address_tree *tree, const uint64_t *leaf_first, size_t depth)
{
    if (!vector_extend(&tree->addresses, 1, 0) || !vector_extend(&tree->parents, 1, 0) ||
        tree->parents.count + depth > LIMIT_IDS || !vector_reserve(&tree->addresses, depth) ||
        !vector_reserve(&tree->parents, depth) || !vector_reserve(&tree->hashes, depth) ||
        !id_map_reserve(&tree->by_hash, tree->parents.count + depth))
        return NO_ID;

    uint64_t *hashes = tree->hashes.items; /* of the stack that is left when the first i frames are taken away */
    uint64_t state = hash_seed();
    for (size_t i = depth; i-- > 0;)
        state = hashes[i] = hash_fold(state ^ leaf_first[i], UINT64_C(0x9e3779b97f4a7c15)) + hash_seed();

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
    while (new_frames-- > 0) {
        tree->addresses.items[tree->addresses.count++] = leaf_first[new_frames];
        tree->parents.items[tree->parents.count] = id;
        id = (uint32_t)tree->parents.count++;
        if (!id_map_put(&tree->by_hash, hashes[new_frames], id))
            return NO_ID;
    }
    return id;
}

void address_tree_finish(struct address_tree *tree)
{
    id_map_free(&tree->by_hash);
    vector_free(&tree->hashes);
}

void address_tree_free(struct address_tree *tree)
{
    address_tree_finish(tree);
    vector_free(&tree->addresses);
    vector_free(&tree->parents);
}

/* The usual form: one space, "0x", and up to 16 lower-case digits. Returns its end, or NULL. */
static const char *read_plain_address(const char *text, const char *end, uint64_t *address)
{
    if (end - text < 4 || memcmp(text, " 0x", 3) != 0)
        return NULL;
    uint32_t digits = 0;
    unsigned count = word_hex(text + 3, &digits);
    *address = digits;
    /* Addresses mostly have one length, so a branch that fixes the count lets the next address start early. */
    if (count == 8) {
        if (text[11] == ' ')
            return text + 11 <= end ? text + 11 : NULL;
        const unsigned more = word_hex(text + 11, &digits);
        *address = *address << (4 * more) | digits;
        count += more;
    }
    text += 3 + count;
    return count > 0 && (text == end || (text < end && *text == ' ')) ? text : NULL;
}

bool address_list_take(struct slice *line, address_vector *addresses)
{
    struct slice rest = *line;
    while (rest.length) {
        uint64_t address = 0;
        const char *end = rest.data + rest.length;
        const char *next = read_plain_address(rest.data, end, &address);
        if (!next) {
            struct slice after = rest;
            if (!number_parse_hex(slice_take_word(&after), &address))
                break;
            next = end - after.length;
        }
        if (!vector_push(addresses, address))
            return false;
        rest = slice_between(next, end);
    }
    *line = slice_trim_start(rest);
    return true;
}
