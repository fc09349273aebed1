/* A growable, NUL-ended buffer. A zeroed one is empty and ready. Running out of memory sets `failed` and drops what
 * is added from then on, so a writer checks once, at the end. */
#ifndef NCPROF_BASE_TEXT_H
#define NCPROF_BASE_TEXT_H

#include <stdarg.h>

#include "core/base/slice.h"

struct text {
    char *data;
    size_t length, capacity;
    bool failed;
};

bool text_reserve(struct text *text, size_t extra);
void text_append(struct text *text, struct slice more);
void text_append_string(struct text *text, const char *more);
void text_append_byte(struct text *text, char byte);
/* Seven bits a byte, low bits first, as bytes_varint() reads it. */
void text_append_varint(struct text *text, uint64_t value);
void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_format_list(struct text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
/* Shortens the text; 0 clears it. */
void text_truncate(struct text *text, size_t length);
void text_free(struct text *text);

static inline const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

static inline struct slice text_slice(const struct text *text)
{
    return (struct slice){text_string(text), text->length};
}

#endif
