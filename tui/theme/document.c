/* Parsing with cJSON, and finding the lines that it forgets. */
#include "tui/theme/document.h"

#include <errno.h>

static struct where place_of(const struct document *document, size_t offset)
{
    return (struct where){document->file, 1 + slice_count_byte(slice_head(document->text, offset), '\n')};
}

bool document_parse(struct document *document)
{
    slice_take(&document->text, "\xef\xbb\xbf");
    const struct slice text = document->text;
    if (slice_trim(text).length == 0)
        return diag_fail(document->diag, place_of(document, 0), "the file is empty");
    const char *end = text.data;
    errno = 0;
    document->root = cJSON_ParseWithLengthOpts(text.data, text.length, &end, false);
    const size_t offset = (size_t)(end - text.data);
    if (!document->root && errno == ENOMEM)
        return diag_out_of_memory(document->diag);
    if (!document->root)
        return diag_fail(document->diag, place_of(document, offset), "not valid JSON");
    const struct slice rest = slice_trim_start(slice_from(text, offset));
    if (rest.length)
        return diag_fail(document->diag, place_of(document, text.length - rest.length), "text after the end");
    return cJSON_IsObject(document->root) || diag_fail(document->diag, place_of(document, 0), "expected an object");
}

/* How many members of any object come before this one in the text. */
static size_t members_before(const cJSON *root, const cJSON *member)
{
    const cJSON *pending[CJSON_NESTING_LIMIT + 1];
    size_t depth = 0, count = 0;
    for (const cJSON *item = root; item != member;) {
        if (!item) {
            if (depth == 0)
                break;
            item = pending[--depth];
            continue;
        }
        count += item->string != NULL;
        if (item->child && depth < COUNT_OF(pending)) {
            pending[depth++] = item->next;
            item = item->child;
        } else {
            item = item->next;
        }
    }
    return count;
}

/* Each member has one colon outside strings. */
static size_t offset_of_member(struct slice text, size_t index)
{
    bool in_string = false;
    for (size_t at = 0; at < text.length; at++) {
        if (in_string && text.data[at] == '\\')
            at++;
        else if (text.data[at] == '"')
            in_string = !in_string;
        else if (!in_string && text.data[at] == ':' && index-- == 0)
            return at;
    }
    return 0;
}

bool document_fail(const struct document *document, const cJSON *member, const char *problem)
{
    const size_t offset = offset_of_member(document->text, members_before(document->root, member));
    return diag_fail(document->diag, place_of(document, offset), "\"%.*s\" %s", SLICE_SHOWN(slice_of(member->string)),
                     problem);
}

int document_find_name(const char *const *names, const char *name)
{
    for (int i = 0; name && names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

bool document_fail_choice(const struct document *document, const cJSON *member, const char *problem,
                          const char *const *names)
{
    struct text message = {0};
    text_append_string(&message, problem);
    for (size_t i = 0; names[i]; i++)
        text_format(&message, "%s %s", i ? "," : "", names[i]);
    document_fail(document, member, text_string(&message));
    text_free(&message);
    return false;
}
