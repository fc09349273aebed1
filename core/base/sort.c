/* Sorting ids. qsort is not stable, takes no context in C11, and allocates behind our back. */
#include "core/base/sort.h"

#include <string.h>

#include "core/base/compare.h"
#include "core/base/memory.h"

struct order {
    id_comparison compare;
    const void *context;
};

static void insertion_sort(uint32_t *ids, size_t count, struct order order)
{
    for (size_t i = 1; i < count; i++) {
        const uint32_t id = ids[i];
        size_t at = i;
        for (; at > 0 && order.compare(order.context, ids[at - 1], id) > 0; at--)
            ids[at] = ids[at - 1];
        ids[at] = id;
    }
}

/* Merges ids[0, middle) and ids[middle, count) in place. */
static void merge_runs(uint32_t *ids, size_t middle, size_t count, uint32_t *spare, struct order order)
{
    if (order.compare(order.context, ids[middle - 1], ids[middle]) <= 0)
        return;
    memcpy(spare, ids, middle * sizeof *ids);
    size_t left = 0, right = middle, out = 0;
    while (left < middle && right < count)
        ids[out++] = order.compare(order.context, spare[left], ids[right]) <= 0 ? spare[left++] : ids[right++];
    memcpy(ids + out, spare + left, (middle - left) * sizeof *ids);
}

bool sort_ids(uint32_t *ids, size_t count, id_comparison compare, const void *context)
{
    enum { RUN = 8 };
    const struct order order = {compare, context};
    uint32_t *spare = count > RUN ? memory_alloc(count, sizeof *spare) : NULL;
    if (count > RUN && !spare)
        return false;
    for (size_t start = 0; start < count; start += RUN)
        insertion_sort(ids + start, count - start < RUN ? count - start : RUN, order);
    for (size_t width = RUN; width < count; width *= 2) {
        for (size_t start = 0; start + width < count; start += 2 * width)
            merge_runs(ids + start, width, count - start < 2 * width ? count - start : 2 * width, spare, order);
    }
    memory_free(spare);
    return true;
}

static int compare_keys(const void *context, uint32_t a, uint32_t b)
{
    const uint64_t *keys = context;
    return THREE_WAY(keys[a], keys[b]);
}

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS };

struct keyed_ids {
    uint64_t *keys;
    uint32_t *ids;
};

static void scatter_by_digit(struct keyed_ids from, struct keyed_ids to, size_t count, unsigned shift)
{
    uint32_t starts[DIGIT_VALUES] = {0};
    for (size_t i = 0; i < count; i++)
        starts[from.keys[i] >> shift & (DIGIT_VALUES - 1)]++;
    for (uint32_t digit = 0, next = 0; digit < DIGIT_VALUES; digit++) {
        next += starts[digit];
        starts[digit] = next - starts[digit];
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t at = starts[from.keys[i] >> shift & (DIGIT_VALUES - 1)]++;
        to.keys[at] = from.keys[i];
        to.ids[at] = from.ids[i];
    }
}

/* By those bits of the keys alone. The result is in `items`. */
static void sort_by_bits(struct keyed_ids items, struct keyed_ids spare, size_t count, uint64_t bits)
{
    struct keyed_ids from = items, to = spare;
    while (bits) {
        const unsigned shift = (unsigned)__builtin_ctzll(bits);
        scatter_by_digit(from, to, count, shift);
        bits &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
        const struct keyed_ids sorted = to;
        to = from;
        from = sorted;
    }
    if (from.ids != items.ids) {
        memcpy(items.ids, from.ids, count * sizeof *items.ids);
        memcpy(items.keys, from.keys, count * sizeof *items.keys);
    }
}

/* Sorts each run of keys that differ only in `low_bits`. */
static void settle_ties(struct keyed_ids items, struct keyed_ids spare, size_t count, uint64_t low_bits,
                        const uint64_t *key_of_id)
{
    enum { LONGEST_INSERTED = 64 };
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint64_t varying_bits = 0;
        for (; end < count && (items.keys[end] ^ items.keys[start]) <= low_bits; end++)
            varying_bits |= items.keys[end] ^ items.keys[start];
        if (varying_bits && end - start <= LONGEST_INSERTED)
            insertion_sort(items.ids + start, end - start, (struct order){compare_keys, key_of_id});
        else if (varying_bits)
            sort_by_bits((struct keyed_ids){items.keys + start, items.ids + start}, spare, end - start, varying_bits);
    }
}

bool sort_ids_by_key(uint32_t *ids, size_t count, const uint64_t *keys)
{
    enum { WORTH_A_RADIX_SORT = 512, LEADING_BITS = 3 * DIGIT_BITS };
    if (count < WORTH_A_RADIX_SORT)
        return sort_ids(ids, count, compare_keys, keys);
    uint64_t *room = memory_alloc(count, 2 * sizeof(uint64_t) + sizeof(uint32_t));
    if (!room)
        return false;
    const struct keyed_ids items = {room, ids}, spare = {room + count, (uint32_t *)(room + 2 * count)};
    uint64_t varying_bits = 0;
    for (size_t i = 0; i < count; i++) {
        items.keys[i] = keys[ids[i]];
        varying_bits |= items.keys[i] ^ items.keys[0];
    }
    /* The leading bits of doubles leave few ties, so that half of the passes are spared. */
    const uint64_t low_bits = UINT64_MAX >> __builtin_clzll(varying_bits | 1) >> LEADING_BITS;
    sort_by_bits(items, spare, count, varying_bits & ~low_bits);
    if (varying_bits & low_bits)
        settle_ties(items, spare, count, low_bits, keys);
    memory_free(room);
    return true;
}

uint64_t sort_key_of_double(double value)
{
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t bits;
    value += 0.0; /* -0 becomes 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}

void reverse_ids(uint32_t *ids, size_t count)
{
    for (size_t low = 0, high = count; low + 1 < high; low++, high--) {
        const uint32_t id = ids[low];
        ids[low] = ids[high - 1];
        ids[high - 1] = id;
    }
}

uint32_t *ids_in_order(size_t count)
{
    uint32_t *ids = memory_alloc(count, sizeof *ids);
    for (size_t i = 0; ids && i < count; i++)
        ids[i] = (uint32_t)i;
    return ids;
}

uint32_t *sorted_ids(size_t count, id_comparison compare, const void *context)
{
    uint32_t *ids = ids_in_order(count);
    if (ids && sort_ids(ids, count, compare, context))
        return ids;
    memory_free(ids);
    return NULL;
}

bool permute(void *items, size_t size, uint32_t *order, size_t count)
{
    char *bytes = items;
    uint32_t *new_place = memory_alloc(count, sizeof *new_place);
    char *held = memory_alloc(1, size);
    const bool has_memory = new_place && held;
    for (size_t i = 0; has_memory && i < count; i++)
        new_place[order[i]] = (uint32_t)i;
    for (uint32_t start = 0; has_memory && start < count; start++) {
        if (order[start] == start)
            continue;
        memcpy(held, bytes + start * size, size);
        for (uint32_t at = start, from; order[at] != at; at = from) {
            from = order[at];
            memcpy(bytes + at * size, from == start ? held : bytes + from * size, size);
            order[at] = at;
        }
    }
    if (has_memory && count)
        memcpy(order, new_place, count * sizeof *order);
    memory_free(new_place);
    memory_free(held);
    return has_memory;
}

bool sort_items(void *items, size_t size, size_t count, id_comparison compare)
{
    uint32_t *order = sorted_ids(count, compare, items);
    const bool is_sorted = order && permute(items, size, order, count);
    memory_free(order);
    return is_sorted;
}
