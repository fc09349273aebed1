/* A growable text buffer. */
#include "core/base/text.h"

#include <stdio.h>

#include "core/base/vector.h"

bool text_reserve(struct text *text, size_t extra)
{
    if (text->failed)
        return false;
    if (text->capacity - text->length > extra)
        return true;
    text->failed = extra == SIZE_MAX || !vector_grow(&text->data, &text->capacity, text->length, extra + 1, 1);
    if (!text->failed)
        text->data[text->length] = '\0';
    return !text->failed;
}

void text_append(struct text *text, struct slice more)
{
    if (more.length == 0 || !text_reserve(text, more.length))
        return;
    memcpy(text->data + text->length, more.data, more.length);
    text->length += more.length;
    text->data[text->length] = '\0';
}

void text_append_string(struct text *text, const char *more)
{
    text_append(text, slice_of(more));
}

void text_append_byte(struct text *text, char byte)
{
    text_append(text, (struct slice){&byte, 1});
}

void text_append_varint(struct text *text, uint64_t value)
{
    char bytes[10];
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[length++] = (char)(value | 0x80);
    bytes[length++] = (char)value;
    text_append(text, (struct slice){bytes, length});
}

void text_format_list(struct text *text, const char *format, va_list arguments)
{
    enum { LIKELY_LENGTH = 64 };
    for (size_t wanted = LIKELY_LENGTH; text_reserve(text, wanted);) {
        const size_t room = text->capacity - text->length;
        va_list copy;
        va_copy(copy, arguments);
        const int length = vsnprintf(text->data + text->length, room, format, copy);
        va_end(copy);
        if (length >= 0 && (size_t)length < room) {
            text->length += (size_t)length;
            return;
        }
        text->data[text->length] = '\0';
        text->failed = length < 0;
        wanted = (size_t)length;
    }
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

void text_truncate(struct text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->data[length] = '\0';
    }
}

void text_free(struct text *text)
{
    memory_free(text->data);
    *text = (struct text){0};
}
