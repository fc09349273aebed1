/* A CRC is the remainder of a polynomial. So 16 bytes of it can be replaced by their product with a constant, added to
 * the bytes further on, and the remainder stays the same. That shrinks a long text to 64 bytes, which zlib finishes. */
#include "core/base/checksum.h"

#include <zlib.h>

uint32_t checksum_add_portably(uint32_t sum, struct slice bytes)
{
    for (struct slice run; (run = slice_head(bytes, 1 << 30)).length; bytes = slice_from(bytes, run.length))
        sum = (uint32_t)crc32(sum, (const Bytef *)run.data, (uInt)run.length);
    return sum;
}

#if defined(__x86_64__) && (__GNUC__ >= 6 || defined(__clang__))
#include <wmmintrin.h>

enum { LANES = 4, STRIDE = LANES * sizeof(__m128i) };

/* Takes all whole strides of `bytes`, of which there is at least one. */
__attribute__((target("pclmul"))) static uint32_t fold_strides(uint32_t sum, struct slice *bytes)
{
    /* x^(512 - 32) and x^(512 + 32), modulo the CRC's polynomial, with their bits reversed. */
    const __m128i factors = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
    __m128i lanes[LANES];
    memcpy(lanes, bytes->data, STRIDE);
    lanes[0] = _mm_xor_si128(lanes[0], _mm_cvtsi32_si128((int)~sum));
    const char *at = bytes->data + STRIDE, *const end = bytes->data + bytes->length;
    while (end - at >= STRIDE) {
        for (size_t i = 0; i < LANES; i++, at += sizeof(__m128i)) {
            __m128i next;
            memcpy(&next, at, sizeof next);
            const __m128i low = _mm_clmulepi64_si128(lanes[i], factors, 0x00);
            const __m128i high = _mm_clmulepi64_si128(lanes[i], factors, 0x11);
            lanes[i] = _mm_xor_si128(_mm_xor_si128(low, high), next);
        }
    }
    *bytes = slice_between(at, end);
    return checksum_add_portably(UINT32_MAX, (struct slice){(const char *)lanes, STRIDE}); /* zlib inverts its start */
}

uint32_t checksum_add(uint32_t sum, struct slice bytes)
{
    if (bytes.length >= STRIDE && __builtin_cpu_supports("pclmul"))
        sum = fold_strides(sum, &bytes);
    return checksum_add_portably(sum, bytes);
}
#else
uint32_t checksum_add(uint32_t sum, struct slice bytes)
{
    return checksum_add_portably(sum, bytes);
}
#endif
