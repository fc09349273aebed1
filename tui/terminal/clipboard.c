/* Writing OSC 52, for which curses has no call. */
#include "tui/terminal/clipboard.h"

#include <errno.h>
#include <stdio.h>

static void append_base64(struct text *out, struct slice content)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; content.length; content = slice_from(content, 3)) {
        const struct slice group = slice_head(content, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < group.length; i++)
            bits |= (uint32_t)(uint8_t)group.data[i] << (16 - 8 * i);
        for (size_t i = 0; i <= group.length; i++)
            text_append_byte(out, digits[bits >> (18 - 6 * i) & 0x3f]);
        text_append(out, slice_head(SLICE("=="), 3 - group.length));
    }
}

bool clipboard_send(struct slice content, struct diag *diag)
{
    struct text sequence = {0};
    text_append_string(&sequence, "\033]52;c;");
    append_base64(&sequence, content);
    text_append_byte(&sequence, '\a');
    if (diag_allocated(diag, !sequence.failed) && (fputs(sequence.data, stdout) == EOF || fflush(stdout) != 0))
        diag_fail(diag, NOWHERE, "Could not send it: %s", strerror(errno));
    text_free(&sequence);
    return diag_ok(diag);
}
