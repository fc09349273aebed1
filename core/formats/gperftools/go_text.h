/* The text that Go prints of a profile with debug=1, and of its goroutines with debug=2. */
#ifndef NCPROF_FORMATS_GPERFTOOLS_GO_TEXT_H
#define NCPROF_FORMATS_GPERFTOOLS_GO_TEXT_H

#include "core/input/stream.h"
#include "core/model/builder.h"

/* `head` is the start of a file's text. */
bool go_text_fits(struct slice head);
/* False on failure, which is in the stream's diag. */
bool go_text_read(struct builder *builder, struct stream *stream);

#endif
