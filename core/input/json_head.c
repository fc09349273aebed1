/* Looking at the start of a file for a JSON document and its keys. */
#include "core/input/json.h"

enum { MOST_LINES_BEFORE_DOCUMENT = 8 };

/* "[user@host ~]$" and "[main] 3" open no array. */
static bool opens_document(struct slice text)
{
    if (!slice_starts(text, "{") && !slice_starts(text, "["))
        return false;
    const struct slice inside = slice_trim_start(slice_from(text, 1));
    return inside.length == 0 || !is_letter(inside.data[0]) || slice_starts(inside, "null") ||
           slice_starts(inside, "true") || slice_starts(inside, "false");
}

struct slice json_head_document(struct slice head)
{
    for (int skipped = 0; skipped <= MOST_LINES_BEFORE_DOCUMENT; skipped++) {
        head = slice_trim_start(head);
        if (opens_document(head))
            return head;
        head = slice_from(head, slice_find_byte(head, '\n'));
    }
    return (struct slice){0};
}

/* Takes a string's raw content and its closing quote. */
static struct slice take_quoted(struct slice *rest)
{
    size_t length = 0;
    while (length < rest->length && rest->data[length] != '"')
        length += rest->data[length] == '\\' ? 2 : 1;
    const struct slice content = slice_head(*rest, length);
    *rest = slice_from(*rest, length + 1);
    return content;
}

bool json_head_has_key(struct slice head, uint32_t depth, const char *key)
{
    struct slice rest = json_head_document(head);
    if (!slice_has(rest, key))
        return false;
    uint32_t open = 0;
    do {
        const char byte = rest.data[0];
        rest = slice_from(rest, 1);
        open += byte == '{' || byte == '[';
        open -= byte == '}' || byte == ']';
        if (byte == '"' && slice_is(take_quoted(&rest), key) && (depth == JSON_ANY_DEPTH || depth == open) &&
            slice_starts(slice_trim_start(rest), ":"))
            return true;
    } while (open && rest.length);
    return false;
}
