/* What a format of export does with a table. Each call appends to `out`, which the caller drains. */
#ifndef NCPROF_VIEWS_WRITE_WRITER_H
#define NCPROF_VIEWS_WRITE_WRITER_H

#include "views/table/layout.h"

struct writing {
    struct table *table;
    struct text *out;
    struct display display;
    bool is_for_terminal;
    size_t rows_written;
    struct text scratch;
    struct layout layout; /* for aligned text */
};

struct table_writer {
    const char *name;      /* its option, without the dashes */
    const char *extension; /* with the dot */
    void (*begin)(struct writing *writing);
    void (*row)(struct writing *writing, size_t row);
    void (*end)(struct writing *writing); /* optional */
};

extern const struct table_writer text_writer, csv_writer, json_writer, tsv_writer;

/* Appends a known cell that is not a text at full precision, in base units. An address is "0x" and hex digits. */
void writer_append_figure(struct text *out, enum cell_type type, const struct cell *cell);

#endif
