/* UTF-8, and making untrusted text harmless. */
#ifndef NCPROF_BASE_UTF8_H
#define NCPROF_BASE_UTF8_H

#include "core/base/text.h"

/* Decodes the first character of a non-empty text. Returns its length, or 0 if the bytes are not valid UTF-8. */
size_t utf8_decode(struct slice text, uint32_t *code_point);
/* A surrogate, or a number past U+10FFFF, is written as U+FFFD. */
void utf8_append(struct text *out, uint32_t code_point);
bool utf8_is_valid(struct slice text);
/* Appends valid UTF-8: a stray byte is read as Latin-1, and a NUL becomes U+FFFD. */
void utf8_append_repaired(struct text *out, struct slice text);
/* C0, DEL, C1, line and paragraph separators, and the controls that reorder text. */
bool utf8_is_control(uint32_t code_point);
/* Appends text that is safe on a terminal: repaired, with controls spelt out as \x1b or \u202e. */
void utf8_append_printable(struct text *out, struct slice text);
/* Appends a JSON string in its quotes: repaired, and with every control escaped, so it is safe on a terminal too. */
void utf8_append_json_string(struct text *out, struct slice text);

#endif
