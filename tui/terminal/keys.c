/* Decoding keys: characters, and the escape sequences of ECMA-48. */
#include "tui/terminal/keys.h"

#include "core/base/memory.h"
#include "core/base/number.h"
#include "core/base/utf8.h"

enum { INTRODUCER_LENGTH = 2, OLD_MOUSE_REPORT_LENGTH = 6, CONSOLE_FUNCTION_KEY_LENGTH = 4 };

static key_code key_of_final_byte(char final)
{
    static const char finals[] = "ABDCHF";
    static const key_code keys[] = {PRESS_UP, PRESS_DOWN, PRESS_LEFT, PRESS_RIGHT, PRESS_HOME, PRESS_END};
    const size_t found = slice_find_byte(slice_of(finals), final);
    return found == SLICE_NOT_FOUND ? PRESS_NOTHING : keys[found];
}

static key_code key_of_number(struct slice parameters)
{
    static const key_code keys[] = {
        [1] = PRESS_HOME,      [3] = PRESS_DELETE, [4] = PRESS_END, [5] = PRESS_PAGE_UP,
        [6] = PRESS_PAGE_DOWN, [7] = PRESS_HOME,   [8] = PRESS_END,
    };
    uint64_t number;
    return number_take_u64(&parameters, &number) && number < COUNT_OF(keys) ? keys[number] : PRESS_NOTHING;
}

/* "ESC [" or "ESC O", parameters, and a final byte. */
static size_t decode_sequence(struct slice input, key_code *key)
{
    if (slice_starts(input, "\033[M"))
        return input.length >= OLD_MOUSE_REPORT_LENGTH ? OLD_MOUSE_REPORT_LENGTH : 0;
    if (slice_starts(input, "\033[["))
        return input.length >= CONSOLE_FUNCTION_KEY_LENGTH ? CONSOLE_FUNCTION_KEY_LENGTH : 0;

    size_t end = INTRODUCER_LENGTH;
    while (end < input.length && input.data[end] >= ' ' && input.data[end] < '@')
        end++;
    if (end == input.length)
        return 0;
    const char final = input.data[end];
    if (final < '@' || final > '~')
        return end;
    if (final == '~')
        *key = key_of_number(slice_from(input, INTRODUCER_LENGTH));
    else if (input.data[1] == 'O' && final == 'M')
        *key = PRESS_ENTER;
    else
        *key = key_of_final_byte(final);
    return end + 1;
}

/* A terminal's reply, which ends with BEL or "ESC \". */
static size_t skip_string(struct slice input)
{
    for (size_t at = INTRODUCER_LENGTH; at < input.length; at++) {
        if (input.data[at] == '\a')
            return at + 1;
        if (input.data[at] == PRESS_ESCAPE && at + 1 < input.length)
            return input.data[at + 1] == '\\' ? at + 2 : at;
    }
    return 0;
}

static size_t decode_escape(struct slice input, key_code *key)
{
    if (input.length == 1)
        return 0;
    const char introducer = input.data[1];
    if (introducer == '[' || introducer == 'O')
        return decode_sequence(input, key);
    const bool is_command = introducer == ']' && input.length > INTRODUCER_LENGTH && is_digit(input.data[2]);
    if (is_command || introducer == 'P' || introducer == '_' || introducer == '^')
        return skip_string(input);
    /* A slow link delivers Esc together with the key typed after it. */
    *key = PRESS_ESCAPE;
    return 1;
}

static size_t decode_character(struct slice input, key_code *key)
{
    const size_t length = utf8_decode(input, key);
    if (length)
        return length;
    *key = PRESS_NOTHING;
    const uint8_t lead = (uint8_t)input.data[0];
    const size_t expected = lead < 0xc2 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t at = 1; at < expected; at++) {
        if (at == input.length)
            return 0;
        if (((uint8_t)input.data[at] & 0xc0) != 0x80)
            break;
    }
    return 1;
}

size_t key_decode(struct slice input, key_code *key)
{
    *key = PRESS_NOTHING;
    switch (input.data[0]) {
    case PRESS_ESCAPE:
        return decode_escape(input, key);
    case '\n':
        *key = PRESS_ENTER;
        return 1;
    case '\b':
        *key = PRESS_BACKSPACE;
        return 1;
    default:
        return decode_character(input, key);
    }
}
