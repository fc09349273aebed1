/* Naming addresses. No binary is read yet, so every address stays unnamed. */
#include "core/symbols/symbolizer.h"

struct symbolizer {
    bool was_asked;
};

struct symbolizer *symbolizer_new(const struct mappings *mappings, const struct symbol_search *search,
                                  struct diag *diag)
{
    (void)mappings;
    (void)search;
    struct symbolizer *symbolizer = memory_zeroed(1, sizeof *symbolizer);
    diag_allocated(diag, symbolizer != NULL);
    return symbolizer;
}

struct symbol_frames symbolizer_find(struct symbolizer *symbolizer, const struct mapping *mapping, uint64_t address)
{
    (void)mapping;
    (void)address;
    symbolizer->was_asked = true;
    return (struct symbol_frames){0};
}

void symbolizer_describe_gaps(const struct symbolizer *symbolizer, struct text *out)
{
    if (symbolizer->was_asked)
        text_append_string(out, "frames are named by address: this ncprof reads no binaries.");
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    memory_free(symbolizer);
}
