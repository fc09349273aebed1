/* Files and lines for the frames of a perf.data. `perf script -F +srcline` takes minutes where libdw takes a moment,
 * and the file's build ids show which binaries may be asked. */
#ifndef NCPROF_FORMATS_PERF_SOURCE_LINES_H
#define NCPROF_FORMATS_PERF_SOURCE_LINES_H

#include "core/formats/perf/data_header.h"
#include "core/formats/perf/lines.h"
#include "core/formats/reader.h"
#include "core/symbols/symbolizer.h"

/* A zeroed one knows no binary, and is ready. */
struct perf_binaries {
    struct strings paths; /* numbered as the mappings are */
    struct mappings mappings;
    struct mappings loaded; /* where processes had them, for the absolute addresses of samples without call chains */
    bool has_absolute_addresses;
    struct symbolizer *symbolizer;
    struct diag *diag; /* that of the symbolizer */
};

/* Takes the build ids from the file's header; a file that has none, or a damaged table, gives fewer or none.
 * False when memory runs out. */
bool perf_binaries_read(struct perf_binaries *binaries, const struct perf_data_header *header);
/* Takes "[0xSTART(0xSIZE) @ OFFSET ...]: PERMISSIONS PATH" from a PERF_RECORD_MMAP. False when memory runs out. */
bool perf_binaries_map(struct perf_binaries *binaries, struct slice record);
/* False on failure, which is in the diag. */
bool perf_binaries_open(struct perf_binaries *binaries, const struct reading *reading);
/* What the binary says of a named frame, or NULL. It lasts until the next call. */
const struct symbol_frame *perf_binaries_find(struct perf_binaries *binaries, const struct perf_frame *frame,
                                              bool is_leaf);
void perf_binaries_free(struct perf_binaries *binaries);

#endif
