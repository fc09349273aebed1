/* The parts of a callgrind file: each has one thread and one set of columns, which its header lines announce. */
#ifndef NCPROF_FORMATS_CALLGRIND_PARTS_H
#define NCPROF_FORMATS_CALLGRIND_PARTS_H

#include "core/formats/callgrind/parser.h"

/* Takes a "key: value" line, which may end the part. */
void callgrind_read_header(struct callgrind_parser *parser, struct slice key, struct slice value, struct where where);
/* Hands over the costs read so far. */
void callgrind_flush_graph(struct callgrind_parser *parser);
/* The line that this writer ends with, if the file has not had it yet. Other writers have none. */
const char *callgrind_missing_end_mark(const struct callgrind_parser *parser);

#endif
