/* The two forms of a Python profile, and what they share. */
#ifndef NCPROF_FORMATS_PSTATS_FORMS_H
#define NCPROF_FORMATS_PSTATS_FORMS_H

#include "core/formats/reader.h"

/* Both are false on failure. */
bool pstats_read_binary(struct reading *reading, struct stream *stream);
bool pstats_read_text(struct reading *reading, struct stream *stream);

bool pstats_is_heading(struct slice line);

/* A function from its key. A built-in has no file, and the braces that pstats prints. */
function_id pstats_function(struct builder *builder, struct slice file, uint32_t line, struct slice name);
column_id pstats_time_metric(struct builder *builder, enum detail detail, double divisor);

#endif
