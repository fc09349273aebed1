/* From the bytes that a terminal sends to keys. It needs no terminfo: every common spelling of a key is known. */
#ifndef NCPROF_TUI_TERMINAL_KEYS_H
#define NCPROF_TUI_TERMINAL_KEYS_H

#include "core/base/slice.h"

/* A Unicode character, a control, or one of the names below. */
typedef uint32_t key_code;

#define CONTROL(letter) ((letter) - '@')

enum {
    PRESS_NOTHING = 0, /* a sequence that means nothing here */
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
};

/* Decodes the first key of a non-empty input and returns its length, or 0 if the input ends inside it. */
size_t key_decode(struct slice input, key_code *key);

static inline bool key_is_text(key_code key)
{
    return key >= ' ' && key < PRESS_UP && !(key >= PRESS_BACKSPACE && key < 0xa0);
}

#endif
