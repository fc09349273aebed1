/* Untrusted text made safe for a terminal, and fitted to a width in cells. Widths follow the LC_CTYPE locale. */
#ifndef NCPROF_VIEWS_DISPLAY_FIT_H
#define NCPROF_VIEWS_DISPLAY_FIT_H

#include "core/base/text.h"

#define ANY_WIDTH SIZE_MAX

struct display {
    bool ascii;       /* the marks of ncprof's own texts get stand-ins, and other characters are spelt \u00e9 */
    bool whole_names; /* functions' names are cut at the right, not shortened */
};

/* ASCII, unless the locale is UTF-8. */
struct display display_of_locale(void);

/* The cells that fit_text() would take at ANY_WIDTH. */
size_t text_cells(struct slice text, struct display display);

/* Each appends at most `width` cells, with "…" where it cuts, and returns the cells taken. */
size_t fit_text(struct slice text, struct display display, size_t width, struct text *out);
/* Cuts at the left. */
size_t fit_path(struct slice path, struct display display, size_t width, struct text *out);
/* For a short name: drops scopes from the left, and then the middle of the last part. */
size_t fit_name(struct slice name, struct display display, size_t width, struct text *out);

/* Whether all of it takes at most `width` cells. It looks no further than those. */
bool fit_is_whole(struct slice text, struct display display, size_t width);
/* The longest start of `text` that takes at most `width` cells, for wrapping and for scrolling sideways. */
struct slice fit_head(struct slice text, struct display display, size_t width);

#endif
