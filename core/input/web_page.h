/* The preformatted text of a saved web page, such as a bug report or a mailing list's archive. */
#ifndef NCPROF_INPUT_WEB_PAGE_H
#define NCPROF_INPUT_WEB_PAGE_H

#include "core/base/diag.h"
#include "core/base/text.h"

/* Whether this starts as HTML does, and has a <pre>. */
bool web_page_has_blocks(struct slice head);
/* Appends the text of each <pre>, with an empty line between them. STREAM_PADDING bytes must follow the page. */
void web_page_append_blocks(struct slice page, const char *name, struct text *out, struct diag *diag);

#endif
