/* Profiles that were copied from a terminal, a web page or a mail: other lines may come first, and no-break spaces
 * may keep the columns in line. */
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

/* For a profile that its first line tells. Takes the lines of `head` up to the first for which `opens` holds, and gives
 * that one. Lines are trimmed. False if over `most_strays` others, blank ones apart, come before it. */
bool take_opening_line(struct slice *head, size_t most_strays, bool (*opens)(struct slice line), struct slice *line);
/* A prompt that STREAM_TEXT did not know for one, with a command of a few lines. */
enum { FEW_STRAY_LINES = 3 };

#endif
