/* Readable names for C++ and Rust symbols. A symbol can be built to take the demanglers exponential time, with or
 * without output, so both the output and the time are capped. */
#include "core/base/demangle.h"

#include <setjmp.h>
#include <stdlib.h>

#include "core/base/watchdog.h"

#if defined HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

enum {
    LONGEST_SYMBOL = 4096, /* the demanglers refuse longer ones, or run out of stack on them */
    LONGEST_NAME = 64 << 10,
    TICKS_FOR_ALL = 100, /* a real symbol ends long before its first tick */
};

#ifdef HAVE_CXA_DEMANGLE
#define TICKS_FOR_A_SYMBOL WATCHDOG_ONLY_COUNT /* it allocates as it goes */
#else
#define TICKS_FOR_A_SYMBOL 10
#endif

struct decoding {
    char symbol[LONGEST_SYMBOL];
    char name[LONGEST_NAME];
    size_t length;
    bool is_done;
    jmp_buf too_long;
};

/* The demangler takes stack for each pair of a template and a reference to a parameter. Letters of names count too,
 * which errs on the safe side. */
static bool has_too_many_templates(const char *symbol)
{
    enum { MOST_PAIRS = 16 << 10 };
    size_t templates = 0, references = 0;
    for (const char *at = symbol; *at; at++) {
        templates += *at == 'I';
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
    }
    return templates * references > MOST_PAIRS;
}

/* Watching takes as long as demangling, so most symbols go without. Work multiplies only where a symbol refers back to
 * its own parts, as in "S3_", "T_" and Rust's "B5_". */
static bool could_run_away(const char *symbol)
{
    enum { MOST_REFERENCES = 2, LONGEST_HARMLESS = 200 };
    size_t references = 0, length = 0;
    for (bool is_open = false; symbol[length]; length++) {
        const char letter = symbol[length];
        references += is_open && letter == '_';
        is_open = letter == 'S' || letter == 'T' || letter == 'B' || (is_open && letter != '_');
    }
    return references > MOST_REFERENCES || length > LONGEST_HARMLESS;
}

/* The callback forms allocate nothing that matters, so leaving them by longjmp is the way to stop a runaway name. */
__attribute__((unused)) static void collect(const char *piece, size_t length, void *opaque)
{
    struct decoding *decoding = opaque;
    if (length > sizeof decoding->name - decoding->length)
        longjmp(decoding->too_long, 1);
    if (length)
        memcpy(decoding->name + decoding->length, piece, length);
    decoding->length += length;
}

#if defined HAVE_LIBIBERTY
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

static void decode_rust(void *opaque)
{
    struct decoding *decoding = opaque;
    if (setjmp(decoding->too_long))
        return;
    char spoilt[LONGEST_SYMBOL];
    if (decoding->symbol[1] == 'R' && spoil_large_binders(decoding->symbol, spoilt) &&
        !rust_demangle_callback(spoilt, 0, collect, decoding))
        return;
    decoding->length = 0;
    decoding->is_done = rust_demangle_callback(decoding->symbol, 0, collect, decoding);
}

static bool call_cxx_demangler(struct decoding *decoding)
{
    return cplus_demangle_v3_callback(decoding->symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, collect,
                                      decoding);
}

#else
static void decode_rust(void *opaque)
{
    (void)opaque;
}

#if defined HAVE_GCC_DEMANGLER
/* NOLINTNEXTLINE: the name in GCC's static runtime */
int __gcclibcxx_demangle_callback(const char *symbol, void (*take)(const char *, size_t, void *), void *opaque);

static bool call_cxx_demangler(struct decoding *decoding)
{
    return __gcclibcxx_demangle_callback(decoding->symbol, collect, decoding) == 0;
}
#elif defined HAVE_CXA_DEMANGLE
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status); /* NOLINT: the C++ ABI's name */

static bool call_cxx_demangler(struct decoding *decoding)
{
    int status;
    char *name = __cxa_demangle(decoding->symbol, NULL, NULL, &status);
    const bool is_done = name && strlen(name) <= sizeof decoding->name;
    if (is_done)
        collect(name, strlen(name), decoding);
    free(name);
    return is_done;
}
#else
static bool call_cxx_demangler(struct decoding *decoding)
{
    (void)decoding;
    return false;
}
#endif
#endif

static void decode_cxx(void *opaque)
{
    struct decoding *decoding = opaque;
    if (!setjmp(decoding->too_long))
        decoding->is_done = call_cxx_demangler(decoding);
}

static void spend_ticks(uint32_t ticks, struct diag *diag)
{
    diag->demangling_ticks += ticks;
    if (diag->demangling_ticks >= TICKS_FOR_ALL)
        diag_warn(diag, NOWHERE, "many symbols took too long to demangle, so later ones stay as they are");
}

static bool decode(struct decoding *decoding, struct diag *diag)
{
    const bool is_rust = decoding->symbol[1] == 'R';
    const bool is_watched = could_run_away(decoding->symbol);
    if (is_watched && diag->demangling_ticks >= TICKS_FOR_ALL)
        return false;
    decoding->length = 0;
    decoding->is_done = false;
    /* Rust's older scheme is also valid C++, so it goes first. Its demangler allocates, and must not be interrupted. */
    if (is_rust && is_watched)
        spend_ticks(watchdog_run(decode_rust, decoding, WATCHDOG_ONLY_COUNT), diag);
    else
        decode_rust(decoding);
    if (decoding->is_done || is_rust || has_too_many_templates(decoding->symbol))
        return decoding->is_done;

    decoding->length = 0;
    if (is_watched)
        spend_ticks(watchdog_run(decode_cxx, decoding, TICKS_FOR_A_SYMBOL), diag);
    else
        decode_cxx(decoding);
    return decoding->is_done;
}

bool demangle(struct slice symbol, struct text *out, struct diag *diag)
{
    if (slice_starts(symbol, "__Z") || slice_starts(symbol, "__R")) /* Mach-O's extra underscore */
        symbol = slice_from(symbol, 1);
    if (!slice_starts(symbol, "_Z") && !slice_starts(symbol, "_R"))
        return false;
    const struct slice encoded = slice_head(symbol, slice_find_byte(symbol, '@')); /* before "@plt" or a version */
    struct decoding decoding;
    if (encoded.length >= sizeof decoding.symbol)
        return false;
    memcpy(decoding.symbol, encoded.data, encoded.length);
    decoding.symbol[encoded.length] = '\0';
    if (!decode(&decoding, diag))
        return false;
    text_append(out, (struct slice){decoding.name, decoding.length});
    text_append(out, slice_from(symbol, encoded.length));
    return true;
}
