/* A bounds-checked cursor over binary data. Reading past the end gives zeros and sets `overrun`. */
#ifndef NCPROF_BASE_BYTES_H
#define NCPROF_BASE_BYTES_H

#include "core/base/slice.h"

struct bytes {
    struct slice rest;
    bool big_endian;
    bool overrun;
};

static inline struct slice bytes_slice(struct bytes *bytes, uint64_t length)
{
    if (length > bytes->rest.length) {
        bytes->overrun = true;
        bytes->rest.length = 0;
        return (struct slice){0};
    }
    const struct slice taken = slice_head(bytes->rest, length);
    bytes->rest = slice_from(bytes->rest, length);
    return taken;
}

/* An unsigned number of 1 to 8 bytes. */
static inline uint64_t bytes_uint(struct bytes *bytes, size_t size)
{
    const struct slice taken = bytes_slice(bytes, size);
    uint64_t value = 0;
    for (size_t i = 0; i < taken.length; i++)
        value = value << 8 | (uint8_t)taken.data[bytes->big_endian ? i : taken.length - 1 - i];
    return value;
}

static inline double bytes_double(struct bytes *bytes)
{
    const uint64_t bits = bytes_uint(bytes, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Seven bits a byte, low bits first, as in protocol buffers. */
static inline uint64_t bytes_varint(struct bytes *bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < bytes->rest.length && i < 10; i++) {
        const uint8_t byte = (uint8_t)bytes->rest.data[i];
        value |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            bytes->rest.data += i + 1;
            bytes->rest.length -= i + 1;
            return value;
        }
    }
    bytes->overrun = true;
    bytes->rest.length = 0;
    return 0;
}

#endif
