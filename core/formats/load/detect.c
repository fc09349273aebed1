/* Which reader a file is for, and what to say when there is none. */
#include "core/formats/load/detect.h"

#include "core/formats/load/mistakes.h"

static bool append_format_names(struct text *out, struct diag *diag)
{
    for (const struct reader *const *reader = readers; *reader; reader++)
        text_format(out, "%s%s", reader == readers ? "" : ", ", (*reader)->name);
    return diag_allocated(diag, !out->failed);
}

const struct reader *reader_named(const char *name, struct diag *diag)
{
    for (const struct reader *const *reader = readers; *reader; reader++) {
        if (strcmp((*reader)->name, name) == 0)
            return *reader;
    }
    struct text names = {0};
    if (append_format_names(&names, diag))
        diag_usage(diag, "no format is called '%s'; there are: %s", name, text_string(&names));
    text_free(&names);
    return NULL;
}

const struct reader *detect_reader(const struct source_head *head, enum certainty *certainty)
{
    const struct reader *surest = NULL;
    *certainty = NOT_MINE;
    if (mistake_by_signature(head) || detect_is_empty(head))
        return NULL;
    const enum certainty enough = slice_find_byte(head->bytes, '\0') == SLICE_NOT_FOUND ? SIGNATURE : MAGIC_NUMBER;
    for (const struct reader *const *reader = readers; *reader && *certainty < enough; reader++) {
        const enum certainty claim = (*reader)->probe(head);
        if (claim > *certainty) {
            *certainty = claim;
            surest = *reader;
        }
    }
    return surest;
}

bool detect_is_empty(const struct source_head *head)
{
    return head->is_whole && slice_trim_start(head->text).length == 0;
}

bool detect_refuse_unknown(const struct source_head *head, struct diag *diag)
{
    const struct where file = {head->source->name, 0};
    const char *advice = mistake_by_signature(head);
    if (advice || (advice = mistake_by_words(head)))
        return diag_fail(diag, file, "%s", advice);
    struct text names = {0};
    if (append_format_names(&names, diag))
        diag_fail(diag, file, "not a profile in any known format: %s", text_string(&names));
    text_free(&names);
    return false;
}
