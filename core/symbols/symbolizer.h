/* From an address in a process to its functions, files and lines, by the binaries on the local disk. A binary is used
 * only if the evidence says that it is the one that ran. Not for several threads at once. */
#ifndef NCPROF_SYMBOLS_SYMBOLIZER_H
#define NCPROF_SYMBOLS_SYMBOLIZER_H

#include "core/base/diag.h"
#include "core/base/remap.h"
#include "core/symbols/mappings.h"

struct symbolizer;

/* The texts must outlive the symbolizer. */
struct symbol_search {
    const char *binary; /* --binary: the program, a library, or a folder of them; or NULL */
    struct remaps remaps;
    const char *profile_path; /* or NULL; binaries are also looked for beside it */
    int64_t profile_time;     /* when the profile was written, in Unix seconds; 0 if unknown */
};

struct symbol_frame {
    struct slice name;          /* as the linker has it, so perhaps mangled */
    struct slice function_file; /* where the function is defined */
    uint32_t function_line;
    struct slice file; /* where the address is; in all but the innermost frame, where the inlined call is */
    uint32_t line;
};

struct symbol_frames {
    const struct symbol_frame *items; /* outermost first: each later one is inlined into the one before */
    size_t count;                     /* 0 if the address has no name */
};

/* `mappings` is indexed, outlives the symbolizer and does not change meanwhile. NULL when memory runs out. */
struct symbolizer *symbolizer_new(const struct mappings *mappings, const struct symbol_search *search,
                                  struct diag *diag);
/* `mapping` is an item of the table, or NULL if none holds the address. Give a return address less 1.
 * The result lasts until the next call. */
struct symbol_frames symbolizer_find(struct symbolizer *symbolizer, const struct mapping *mapping, uint64_t address);
/* Appends why addresses stayed unnamed and what to do; nothing if no binary was lacking. */
void symbolizer_describe_gaps(const struct symbolizer *symbolizer, struct text *out);
/* Accepts NULL. */
void symbolizer_free(struct symbolizer *symbolizer);

#endif
