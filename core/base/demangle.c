/* Readable names for C++ and Rust symbols. */
#include "core/base/demangle.h"

#include <stdlib.h>

#if defined HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

/* A name can expand exponentially. The demanglers refuse longer symbols, or run out of stack on them. */
enum { LONGEST_SYMBOL = 4096, LONGEST_NAME = 64 << 10 };

/* The demangler takes stack for each pair of a template and a reference to a parameter. In a conversion operator it
 * parses the arguments of a parameter twice, at every level. Letters of names count too, which errs on the safe side.
 */
static bool has_too_many_templates(const char *symbol)
{
    enum { MOST_PAIRS = 16 << 10, MOST_PARSED_TWICE = 10 };
    size_t templates = 0, references = 0, parameters_with_arguments = 0;
    for (const char *at = symbol; *at; at++) {
        templates += *at == 'I';
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
        if (*at == 'T')
            parameters_with_arguments += strncmp(at + 1 + strspn(at + 1, "0123456789"), "_I", 2) == 0;
    }
    return templates * references > MOST_PAIRS ||
           (parameters_with_arguments > MOST_PARSED_TWICE && strstr(symbol, "cv"));
}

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

/* Rust's demangler counts through the lifetimes that "FG<number>_" or "DG<number>_" binds, even where it prints
 * nothing. Names have such letters too. This copies a symbol with the G of each large number changed, so that it still
 * decodes only if all were in names. False if there is none. */
static bool spoil_large_binders(const char *symbol, char *spoilt)
{
    enum { MOST_DIGITS = 2 };
    bool has_any = false;
    memcpy(spoilt, symbol, strlen(symbol) + 1);
    for (size_t at = strlen(symbol), digits = 0; at > 0; at--) {
        if (symbol[at] == 'G' && (symbol[at - 1] == 'F' || symbol[at - 1] == 'D') && digits > MOST_DIGITS) {
            spoilt[at] = 'H';
            has_any = true;
        }
        digits = symbol[at] == '_' ? 0 : digits + 1;
    }
    return has_any;
}

static bool decode(const char *symbol, struct text *out)
{
    const size_t start = out->length;
    struct demangling demangling = {.out = out, .limit = start + LONGEST_NAME};
    if (setjmp(demangling.too_long))
        return false;
    char spoilt[LONGEST_SYMBOL];
    if (symbol[1] == 'R' && spoil_large_binders(symbol, spoilt) &&
        !rust_demangle_callback(spoilt, 0, collect, &demangling))
        return false;
    text_truncate(out, start);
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
    if (copy[1] == 'Z' && has_too_many_templates(copy))
        return false;

    const size_t start = out->length;
    if (!decode(copy, out)) {
        text_truncate(out, start);
        return false;
    }
    text_append(out, slice_from(symbol, encoded.length));
    return true;
}
