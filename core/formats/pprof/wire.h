/* The wire format of protocol buffers, and the field numbers of profile.proto. */
#ifndef NCPROF_FORMATS_PPROF_WIRE_H
#define NCPROF_FORMATS_PPROF_WIRE_H

#include "core/base/bytes.h"

enum wire_type { WIRE_VARINT = 0, WIRE_EIGHT_BYTES = 1, WIRE_BYTES = 2, WIRE_FOUR_BYTES = 5 };

enum profile_field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_DROP_FRAMES,
    PROFILE_KEEP_FRAMES,
    PROFILE_START,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_COMMENT,
    PROFILE_DEFAULT_TYPE,
    PROFILE_DOCUMENTATION,
    PROFILE_FIELD_END,
};
enum value_type_field { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT };
enum sample_field { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum label_field { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER, LABEL_UNIT };
enum mapping_field {
    MAPPING_ID = 1,
    MAPPING_START,
    MAPPING_LIMIT,
    MAPPING_OFFSET,
    MAPPING_FILE,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS
};
enum location_field { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum line_field { LINE_FUNCTION = 1, LINE_NUMBER };
enum function_field { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_LINKER_NAME, FUNCTION_FILE, FUNCTION_LINE };

struct wire_field {
    uint64_t number;
    enum wire_type type;
    uint64_t value;       /* of a varint; the stated length of bytes */
    struct slice content; /* the bytes; of a varint its own, so that a repeated number reads alike, packed or not */
};

/* bytes_varint() without a branch on the length of a number below 2^28, which cannot be predicted in a run of ids.
 * The bytes must be followed by a stream's padding. */
static inline uint64_t wire_padded_varint(struct bytes *bytes)
{
    const uint8_t *at = (const uint8_t *)bytes->rest.data;
    uint32_t word = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    const uint32_t ends = ~word & 0x80808080;
    const size_t length = ends ? (size_t)__builtin_ctz(ends) / 8 + 1 : SIZE_MAX;
    if (length > bytes->rest.length)
        return bytes_varint(bytes);
    bytes->rest = (struct slice){bytes->rest.data + length, bytes->rest.length - length};
    word &= ends ^ (ends - 1);
    return (word & 0x7f) | (word >> 1 & 0x7f << 7) | (word >> 2 & 0x7f << 14) | (word >> 3 & 0x7f << 21);
}

/* False at the end of the message, and at damage, which sets `overrun`. */
__attribute__((always_inline)) static inline bool wire_next(struct bytes *message, struct wire_field *field)
{
    if (message->rest.length == 0)
        return false;
    const uint64_t key = bytes_varint(message);
    const char *start = message->rest.data;
    *field = (struct wire_field){.number = key >> 3, .type = (enum wire_type)(key & 7)};
    if (field->type == WIRE_VARINT) {
        field->value = bytes_varint(message);
        field->content = slice_between(start, message->rest.data);
    } else if (field->type == WIRE_BYTES) {
        field->value = bytes_varint(message);
        field->content = bytes_slice(message, field->value);
    } else if (field->type == WIRE_EIGHT_BYTES || field->type == WIRE_FOUR_BYTES) {
        bytes_slice(message, field->type == WIRE_EIGHT_BYTES ? 8 : 4);
    } else {
        message->overrun = true;
    }
    message->overrun |= field->number == 0;
    return !message->overrun;
}

/* The varints of a small message, by field number. An absent one is 0. */
struct wire_numbers {
    uint64_t of[MAPPING_BUILD_ID + 1];
    bool is_damaged;
};

static inline struct wire_numbers wire_numbers(struct slice content)
{
    struct wire_numbers numbers = {0};
    struct bytes message = {.rest = content};
    for (struct wire_field field; wire_next(&message, &field);)
        if (field.type == WIRE_VARINT && field.number <= MAPPING_BUILD_ID)
            numbers.of[field.number] = field.value;
    numbers.is_damaged = message.overrun;
    return numbers;
}

#endif
