/* Which reader a file is for, and what to say when there is none. */
#include "core/formats/load/detect.h"

static void append_format_names(struct text *out)
{
    for (const struct reader *const *reader = readers; *reader; reader++)
        text_format(out, "%s%s", reader == readers ? "" : ", ", (*reader)->name);
}

const struct reader *reader_named(const char *name, struct diag *diag)
{
    for (const struct reader *const *reader = readers; *reader; reader++) {
        if (strcmp((*reader)->name, name) == 0)
            return *reader;
    }
    struct text names = {0};
    append_format_names(&names);
    diag_usage(diag, "no format is called '%s'; there are: %s", name, text_string(&names));
    text_free(&names);
    return NULL;
}

/* Files that are often taken for profiles, and that may hold a profile's words somewhere inside. */
static const char *mistaken_file(const struct source_head *head)
{
    static const struct {
        const char *start, *advice;
    } mistakes[] = {
        {"\177ELF", "is a program, not a profile; open the file that a profiler wrote of it, or make one with "
                    "`ncprof record --tool=perf -- PROGRAM`"},
        {"PK\3\4", "is a zip archive; unpack it first (tar archives open as they are)"},
        {"BZh91AY", "is compressed with bzip2; open it as `bzcat FILE | ncprof`"},
        {"\4\"M\30", "is compressed with lz4; open it as `lz4cat FILE | ncprof`"},
        {"\211PNG", "is a picture; open the profile that it was drawn from"},
        {"%PDF-", "is a PDF; open the profile that it was drawn from"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        if (slice_starts(head->bytes, mistakes[i].start))
            return mistakes[i].advice;
    }
    const struct slice start = slice_trim_start(slice_head(head->text, 1024));
    if (slice_starts(start, "<") && slice_has(start, "<svg"))
        return "is a picture; open the profile or the folded stacks that it was drawn from";
    return NULL;
}

const struct reader *detect_reader(const struct source_head *head, enum certainty *certainty)
{
    const struct reader *surest = NULL;
    *certainty = NOT_MINE;
    if (mistaken_file(head) || head_is_empty(head))
        return NULL;
    for (const struct reader *const *reader = readers; *reader && *certainty < SIGNATURE; reader++) {
        const enum certainty claim = (*reader)->probe(head);
        if (claim > *certainty) {
            *certainty = claim;
            surest = *reader;
        }
    }
    return surest;
}

bool head_is_empty(const struct source_head *head)
{
    return head->is_whole && slice_trim_start(head->text).length == 0;
}

bool refuse_unknown(const struct source_head *head, struct diag *diag)
{
    const struct where file = {head->source->name, 0};
    const char *advice = mistaken_file(head);
    if (advice)
        return diag_fail(diag, file, "%s", advice);
    struct text names = {0};
    append_format_names(&names);
    diag_fail(diag, file, "not a profile in any known format: %s", text_string(&names));
    text_free(&names);
    return false;
}
