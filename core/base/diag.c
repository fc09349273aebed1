/* Errors and warnings as values. */
#include "core/base/diag.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/utf8.h"

/* So many warnings of one kind are listed, if they are about different files, before the rest are only counted. */
enum { LISTED_OF_ONE_KIND = 10, LISTED_IN_ALL = 1000 };

void diag_set_error(struct diag *diag, enum failure failure, struct where where, const char *format, ...)
{
    if (!diag_ok(diag))
        return;
    diag->failure = failure;
    diag->error_line = where.line;
    snprintf(diag->error_file, sizeof diag->error_file, "%s", where.file ? where.file : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(diag->error, sizeof diag->error, format, arguments);
    va_end(arguments);
}

/* The listed warning that a new one only repeats, or NULL. */
static struct warning *find_repeated(struct diag *diag, const void *kind, const char *file)
{
    struct warning *last_of_kind = NULL;
    size_t of_kind = 0;
    for (size_t i = 0; kind && i < diag->warnings.count; i++) {
        struct warning *listed = &diag->warnings.items[i];
        if (listed->kind != kind)
            continue;
        if (slice_equal(slice_of(listed->where.file), slice_of(file)))
            return listed;
        last_of_kind = listed;
        of_kind++;
    }
    if (of_kind >= LISTED_OF_ONE_KIND)
        return last_of_kind;
    return diag->warnings.count >= LISTED_IN_ALL ? &vector_last(&diag->warnings) : NULL;
}

static const char *keep_repaired(struct diag *diag, const char *text)
{
    struct text repaired = {0};
    utf8_append_repaired(&repaired, slice_of(text));
    const char *copy = repaired.failed ? NULL : arena_copy(&diag->arena, text_slice(&repaired));
    text_free(&repaired);
    return copy;
}

void diag_add_warning(struct diag *diag, const struct warning *warning)
{
    struct warning *repeated = find_repeated(diag, warning->kind, warning->where.file);
    if (repeated) {
        repeated->count += warning->count;
        return;
    }
    struct warning copy = *warning;
    copy.text = keep_repaired(diag, warning->text);
    if (warning->where.file)
        copy.where.file = arena_copy(&diag->arena, slice_of(warning->where.file));
    diag_allocated(diag, copy.text && (copy.where.file || !warning->where.file) && vector_push(&diag->warnings, copy));
}

static void __attribute__((format(printf, 3, 0)))
warn_with(struct diag *diag, struct where where, const char *format, va_list arguments)
{
    /* A bare "%s" says nothing of what kind a warning is. */
    const char *kind = strcmp(format, "%s") == 0 ? NULL : format;
    struct warning *repeated = find_repeated(diag, kind, where.file);
    if (repeated) {
        repeated->count++;
        return;
    }
    char text[DIAG_ERROR_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    diag_add_warning(diag, &(struct warning){.where = where, .text = text, .count = 1, .kind = kind});
}

void diag_warn(struct diag *diag, struct where where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn_with(diag, where, format, arguments);
    va_end(arguments);
}

void diag_warn_partial(struct diag *diag, struct where where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn_with(diag, where, format, arguments);
    va_end(arguments);
    diag->partial = true;
}

void diag_absorb(struct diag *diag, const struct diag *from, uint64_t line_offset)
{
    for (size_t i = 0; i < from->warnings.count; i++) {
        struct warning warning = from->warnings.items[i];
        if (warning.where.line)
            warning.where.line += line_offset;
        diag_add_warning(diag, &warning);
    }
    diag->partial |= from->partial;
    if (!diag_ok(from)) {
        const struct where where = {from->error_file, from->error_line ? from->error_line + line_offset : 0};
        diag_set_error(diag, from->failure, where, "%s", from->error);
    }
}

void diag_locate(struct diag *diag, const char *file)
{
    if (diag->failure == FAILURE_INPUT && !*diag->error_file)
        snprintf(diag->error_file, sizeof diag->error_file, "%s", file);
    for (size_t i = 0; i < diag->warnings.count; i++) {
        struct where *where = &diag->warnings.items[i].where;
        if (!where->file)
            diag_allocated(diag, (where->file = arena_copy(&diag->arena, slice_of(file))) != NULL);
    }
}

bool diag_step(struct diag *diag, uint64_t amount)
{
    if (!progress_step(diag->progress, amount))
        diag_set_error(diag, FAILURE_CANCELLED, NOWHERE, "stopped");
    return diag_ok(diag);
}

static void describe(struct where where, const char *cause, struct text *out)
{
    if (where.file && *where.file) {
        utf8_append_printable(out, slice_of(where.file));
        if (where.line)
            text_format(out, ":%" PRIu64, where.line);
        text_append_string(out, ": ");
    }
    utf8_append_printable(out, slice_of(cause));
}

void diag_describe_error(const struct diag *diag, struct text *out)
{
    describe((struct where){diag->error_file, diag->error_line}, diag->error, out);
}

void diag_describe_warning(const struct warning *warning, struct text *out)
{
    describe(warning->where, warning->text, out);
    if (warning->count > 1)
        text_format(out, " (and %" PRIu64 " more like it)", warning->count - 1);
}

void diag_clear_error(struct diag *diag)
{
    diag->failure = FAILURE_NONE;
    diag->error_file[0] = diag->error[0] = '\0';
    diag->error_line = 0;
}

void diag_free(struct diag *diag)
{
    vector_free(&diag->warnings);
    arena_free(&diag->arena);
    diag->partial = false;
    diag_clear_error(diag);
}
