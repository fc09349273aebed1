/* What a piece of work has to say: at most one error, and warnings. A zeroed diag is ready. It also carries the
 * progress token, so that whatever can fail can be stopped too. Texts hold untrusted bytes: clean them to show them. */
#ifndef NCPROF_BASE_DIAG_H
#define NCPROF_BASE_DIAG_H

#include "core/base/arena.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/base/vector.h"

enum failure {
    FAILURE_NONE,
    FAILURE_INPUT, /* an input or output failed: exit 1 */
    FAILURE_USAGE, /* a wrong option or name: exit 2 */
    FAILURE_MEMORY,
    FAILURE_CANCELLED,
};

struct where {
    const char *file; /* or NULL */
    uint64_t line;    /* from 1, or 0 */
};

#define NOWHERE ((struct where){0})

struct warning {
    struct where where; /* of the first occurrence */
    const char *text;
    uint64_t count;
    const void *kind; /* the format string: warnings that share it are repeats */
};

enum { DIAG_FILE_SIZE = 1024, DIAG_ERROR_SIZE = 2048 };

struct diag {
    enum failure failure; /* the first one stays */
    char error_file[DIAG_FILE_SIZE];
    uint64_t error_line;
    char error[DIAG_ERROR_SIZE]; /* fixed, so that running out of memory can be told too */
    VECTOR(struct warning) warnings;
    bool partial;              /* some of the input was cut off or unreadable, so figures may be too low */
    uint32_t demangling_ticks; /* the time that slow symbols have taken, which demangle() caps */
    struct arena arena;
    struct progress *progress; /* or NULL */
};

#define DIAG_FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

void diag_set_error(struct diag *diag, enum failure failure, struct where where, const char *format, ...)
    DIAG_FORMAT(4);

static inline bool diag_false(void)
{
    return false;
}

/* Each is false, for `return diag_fail(...)`, in a way that the compiler and the analyzer can see. */
#define diag_fail(diag, ...) (diag_set_error(diag, FAILURE_INPUT, __VA_ARGS__), diag_false())
#define diag_usage(diag, ...) (diag_set_error(diag, FAILURE_USAGE, NOWHERE, __VA_ARGS__), diag_false())
#define diag_out_of_memory(diag) (diag_set_error(diag, FAILURE_MEMORY, NOWHERE, "out of memory"), diag_false())

/* Say the cause, and what it does to the figures. Repeats are counted, not listed. */
void diag_warn(struct diag *diag, struct where where, const char *format, ...) DIAG_FORMAT(3);
/* A warning that data was lost, which also makes the profile partial. */
void diag_warn_partial(struct diag *diag, struct where where, const char *format, ...) DIAG_FORMAT(3);
/* Copies a warning. */
void diag_add_warning(struct diag *diag, const struct warning *warning);
/* Adds `from`'s warnings and failure, with `line_offset` added to their line numbers. */
void diag_absorb(struct diag *diag, const struct diag *from, uint64_t line_offset);

/* Names the file in an error or warning that names none, as those of the layers below do not. */
void diag_locate(struct diag *diag, const char *file);

/* Counts progress. False once the work has failed or been cancelled. */
bool diag_step(struct diag *diag, uint64_t amount);

static inline bool diag_ok(const struct diag *diag)
{
    return diag->failure == FAILURE_NONE;
}

/* Turns a failed allocation into the error: `if (!diag_allocated(diag, vector_push(...))) return false;` */
static inline bool diag_allocated(struct diag *diag, bool succeeded)
{
    if (!succeeded)
        diag_out_of_memory(diag);
    return succeeded;
}

/* Each appends one line, "file:line: cause", safe for a terminal and without a newline. */
void diag_describe_error(const struct diag *diag, struct text *out);
void diag_describe_warning(const struct warning *warning, struct text *out);

/* Forgets the error only. */
void diag_clear_error(struct diag *diag);
/* Leaves the diag empty and ready, with its progress token. */
void diag_free(struct diag *diag);

#endif
