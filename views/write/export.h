/* Writing every row of a view, as sorted and narrowed, closed branches included. */
#ifndef NCPROF_VIEWS_WRITE_EXPORT_H
#define NCPROF_VIEWS_WRITE_EXPORT_H

#include "views/table/table.h"

enum export_format { EXPORT_TEXT, EXPORT_CSV, EXPORT_JSON, EXPORT_TSV };

struct export
{
    struct workspace *workspace;
    const struct view_state *state;
    enum export_format format;
    struct display display; /* for EXPORT_TEXT */

    /* Set by the calls below. The warnings of the profile and the view go to their diag. */
    size_t row_count;
};

/* By the extension: .json, .txt and .tsv; CSV for any other. */
enum export_format export_format_of_path(const char *path);

/* Replaces the file whole or not at all, without asking. Refuses a path that names an input. */
bool export_to_path(struct export *export, const char *path, struct diag *diag);
/* For a preview or the clipboard: stops writing rows once `out` is longer than `limit`, but counts them all. */
bool export_to_text(struct export *export, size_t limit, struct text *out, struct diag *diag);

/* Appends the command that writes the same bytes to `path`. */
void export_describe_command(const struct export *export, const char *path, struct text *out);
/* Appends a name to offer: "shop-flat.csv". */
void export_suggest_path(const struct export *export, struct text *out);

#endif
