/* From an address in a process to its functions, files and lines, by the binaries on the local disk. A binary is used
 * only if the evidence says that it is the one that ran. Not for several threads at once. */
#ifndef NCPROF_SYMBOLS_SYMBOLIZER_H
#define NCPROF_SYMBOLS_SYMBOLIZER_H

#include "core/symbols/locate.h"

struct symbolizer;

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
