/* Numbers read eight characters at a time, for files that are little else. A loop over the characters mispredicts a
 * branch at the end of every number and of its padding. The text must come from a stream, which pads it. */
#ifndef NCPROF_FORMATS_SHARED_WORD_NUMBERS_H
#define NCPROF_FORMATS_SHARED_WORD_NUMBERS_H

#include "core/base/slice.h"

#define IN_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* The first character is the lowest byte. */
static inline uint64_t word_at(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* How many bytes come before the first that is not 0. */
static inline unsigned word_leading_zero_bytes(uint64_t word)
{
    return word ? (unsigned)__builtin_ctzll(word) / 8 : 8;
}

/* The top bit of each byte from `low` to `high`. It is right up to the first byte that is not ASCII. */
static inline uint64_t word_bytes_between(uint64_t word, unsigned low, unsigned high)
{
    return (word + IN_EACH_BYTE(0x80 - low)) & ~(word + IN_EACH_BYTE(0x7f - high)) & ~word & IN_EACH_BYTE(0x80);
}

/* Of eight digits, where a space or a NUL counts as 0. */
static inline uint32_t word_decimal_value(uint64_t word)
{
    word &= IN_EACH_BYTE(0x0f);
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(word * 10000 + (word >> 32));
}

/* Reads up to eight decimal digits, and returns how many. */
static inline unsigned word_decimal(const char *text, uint32_t *value)
{
    const uint64_t word = word_at(text);
    const unsigned count = word_leading_zero_bytes(word_bytes_between(word, '0', '9') ^ IN_EACH_BYTE(0x80));
    *value = count ? word_decimal_value(word << (64 - 8 * count)) : 0;
    return count;
}

/* Whether the word is any spaces and then at least one digit, as "%8u" prints. */
static inline bool word_is_padded_decimal(uint64_t word)
{
    const uint64_t digits = (word_bytes_between(word, '0', '9') >> 7) * 0xff;
    return (((word ^ IN_EACH_BYTE(' ')) | digits << 8) & ~digits) == 0 && digits != 0;
}

/* Reads up to eight lower-case hexadecimal digits, and returns how many. */
static inline unsigned word_hex(const char *text, uint32_t *value)
{
    const uint64_t word = word_at(text);
    const uint64_t letters = word_bytes_between(word, 'a', 'f');
    const unsigned count = word_leading_zero_bytes((word_bytes_between(word, '0', '9') | letters) ^ IN_EACH_BYTE(0x80));
    uint64_t digits = count ? ((word & IN_EACH_BYTE(0x0f)) + (letters >> 7) * 9) << (64 - 8 * count) : 0;
    digits = (digits << 4 | digits >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits << 8 | digits >> 16) & UINT64_C(0x0000ffff0000ffff);
    *value = (uint32_t)(digits << 16 | digits >> 32);
    return count;
}

#endif
