/* Tables that were copied from a web page or a mail, where no-break spaces keep the columns in line. */
#ifndef NCPROF_FORMATS_SHARED_PASTED_TEXT_H
#define NCPROF_FORMATS_SHARED_PASTED_TEXT_H

#include "core/input/stream.h"

/* `text`, or a copy in `scratch` whose no-break spaces are plain ones, padded as a stream's slices are.
 * If memory runs out it is `text`, and scratch->failed is set. */
struct slice with_plain_spaces(struct slice text, struct text *scratch);
/* The next line that is not blank, with plain spaces. */
bool next_pasted_line(struct stream *stream, struct text *scratch, struct slice *line);
/* Whether `test` holds for some line of the text, once that has plain spaces. */
bool some_pasted_line(struct slice text, bool (*test)(struct slice line));

#endif
