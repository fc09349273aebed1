/* Hashing for tables in memory. The seed differs from run to run, so that a file cannot be built to collide;
 * no output may depend on a hash. */
#ifndef NCPROF_BASE_HASH_H
#define NCPROF_BASE_HASH_H

#include "core/base/slice.h"

extern const char hash_seed_anchor;

/* The two halves of the 128-bit product, folded. */
static inline uint64_t hash_fold(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    const __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    const uint64_t crossed = (a >> 32) * (uint32_t)b + (b >> 32) * (uint32_t)a;
    return (a * b) ^ ((a >> 32) * (b >> 32) + (crossed >> 32));
#endif
}

/* Address-space randomisation is the source, which needs no mutable global. */
static inline uint64_t hash_seed(void)
{
    return (uint64_t)(uintptr_t)&hash_seed_anchor * UINT64_C(0xd6e8feb86659fd93);
}

static inline uint64_t hash_u64(uint64_t value)
{
    return hash_fold(hash_fold(value ^ hash_seed(), UINT64_C(0x9e3779b97f4a7c15)), UINT64_C(0xbf58476d1ce4e5b9));
}

static inline uint64_t hash_word(const char *data, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, data, size);
    return word;
}

/* Sixteen bytes a multiplication; the last step overlaps the one before, so there is no loop over a tail. */
static inline uint64_t hash_slice(struct slice text)
{
    const uint64_t seed = hash_seed();
    const char *data = text.data;
    const size_t length = text.length;
    uint64_t state = seed ^ UINT64_C(0x94d049bb133111eb), low = 0, high = 0;
    if (length > 16) {
        for (size_t at = 0; at + 16 < length; at += 16)
            state = hash_fold(hash_word(data + at, 8) ^ seed, hash_word(data + at + 8, 8) ^ state);
        low = hash_word(data + length - 16, 8);
        high = hash_word(data + length - 8, 8);
    } else if (length >= 8) {
        low = hash_word(data, 8);
        high = hash_word(data + length - 8, 8);
    } else if (length >= 4) {
        low = hash_word(data, 4);
        high = hash_word(data + length - 4, 4);
    } else if (length > 0) {
        low = hash_word(data, 1) | hash_word(data + length / 2, 1) << 8;
        high = hash_word(data + length - 1, 1);
    }
    return hash_fold(hash_fold(low ^ seed, high ^ state) ^ length, UINT64_C(0x9e3779b97f4a7c15));
}

#endif
