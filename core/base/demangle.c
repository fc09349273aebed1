/* Readable names for C++ and Rust symbols. */
#include "core/base/demangle.h"

#include <stdlib.h>

#if defined HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

/* A name can expand exponentially. The demanglers refuse longer symbols, or run out of stack on them. */
enum { LONGEST_SYMBOL = 4096, LONGEST_NAME = 64 << 10 };

#if defined HAVE_LIBIBERTY
#include <setjmp.h>

struct demangling {
    struct text *out;
    size_t limit;
    jmp_buf too_long;
};

/* The callback forms allocate nothing that matters, so leaving them by longjmp is the way to stop a runaway name. */
static void collect(const char *piece, size_t length, void *opaque)
{
    struct demangling *demangling = opaque;
    text_append(demangling->out, (struct slice){piece, length});
    if (demangling->out->length > demangling->limit || demangling->out->failed)
        longjmp(demangling->too_long, 1);
}

static bool decode(const char *symbol, struct text *out)
{
    const size_t start = out->length;
    struct demangling demangling = {.out = out, .limit = start + LONGEST_NAME};
    if (setjmp(demangling.too_long))
        return false;
    /* Rust's older scheme is also valid C++, so it goes first. */
    if (rust_demangle_callback(symbol, 0, collect, &demangling))
        return true;
    text_truncate(out, start);
    return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, collect, &demangling);
}

#elif defined HAVE_CXA_DEMANGLE
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status); /* NOLINT: the C++ ABI's name */

static bool decode(const char *symbol, struct text *out)
{
    int status;
    char *name = symbol[1] == 'Z' ? __cxa_demangle(symbol, NULL, NULL, &status) : NULL;
    const bool decoded = name && strlen(name) <= LONGEST_NAME;
    if (decoded)
        text_append_string(out, name);
    free(name);
    return decoded;
}

#else
static bool decode(const char *symbol, struct text *out)
{
    (void)symbol;
    (void)out;
    return false;
}
#endif

bool demangle(struct slice symbol, struct text *out)
{
    if (slice_starts(symbol, "__Z") || slice_starts(symbol, "__R")) /* Mach-O's extra underscore */
        symbol = slice_from(symbol, 1);
    if (!slice_starts(symbol, "_Z") && !slice_starts(symbol, "_R"))
        return false;
    const struct slice encoded = slice_head(symbol, slice_find_byte(symbol, '@')); /* before "@plt" or a version */
    char copy[LONGEST_SYMBOL];
    if (encoded.length >= sizeof copy)
        return false;
    memcpy(copy, encoded.data, encoded.length);
    copy[encoded.length] = '\0';

    const size_t start = out->length;
    if (!decode(copy, out)) {
        text_truncate(out, start);
        return false;
    }
    text_append(out, slice_from(symbol, encoded.length));
    return true;
}
