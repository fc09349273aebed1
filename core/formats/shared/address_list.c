/* Hexadecimal addresses, read a word at a time where they have the usual form. */
#include "core/formats/shared/address_list.h"

#include "core/base/number.h"
#include "core/formats/shared/word_numbers.h"

/* The usual form: one space, "0x", and up to 16 lower-case digits. Returns its end, or NULL. */
static const char *read_plain_address(const char *text, const char *end, uint64_t *address)
{
    if (end - text < 4 || memcmp(text, " 0x", 3) != 0)
        return NULL;
    uint32_t digits = 0;
    unsigned count = word_hex(text + 3, &digits);
    *address = digits;
    /* Addresses mostly have one length, so a branch that fixes the count lets the next address start early. */
    if (count == 8) {
        if (text[11] == ' ')
            return text + 11 <= end ? text + 11 : NULL;
        const unsigned more = word_hex(text + 11, &digits);
        *address = *address << (4 * more) | digits;
        count += more;
    }
    text += 3 + count;
    return count > 0 && (text == end || (text < end && *text == ' ')) ? text : NULL;
}

bool address_list_take(struct slice *line, frame_vector *addresses)
{
    struct slice rest = *line;
    while (rest.length) {
        uint64_t address = 0;
        const char *end = rest.data + rest.length;
        const char *next = read_plain_address(rest.data, end, &address);
        if (!next) {
            struct slice after = rest;
            if (!number_parse_hex(slice_take_word(&after), &address))
                break;
            next = end - after.length;
        }
        if (!vector_push(addresses, address))
            return false;
        rest = slice_between(next, end);
    }
    *line = slice_trim_start(rest);
    return true;
}
