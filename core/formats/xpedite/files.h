/* Which files make up an Xpedite run, and what their names say. */
#ifndef NCPROF_FORMATS_XPEDITE_FILES_H
#define NCPROF_FORMATS_XPEDITE_FILES_H

#include "core/formats/reader.h"

/* Slices of "xpedite-APP-RUNID-TID-TLS.data", or of "[RUNID/]TID-TLS/samples-NNNN.csv". */
struct xpedite_name {
    struct slice run;     /* all up to the TID: equal for the files of one run */
    struct slice samples; /* equal for the files that continue one another */
    struct slice thread;  /* the TID, or "0" */
    uint64_t run_id;      /* the start time, or 0 */
};

struct xpedite_name xpedite_name_of(const struct source *file);
/* A file called `name` beside `file`, or at most `levels` folders further up; or NULL. */
struct source *xpedite_find_above(struct source *file, const char *name, int levels, struct diag *diag);

/* As struct reader wants them. */
void xpedite_gather(struct source *folder, const source_list *entries, source_list *files, struct diag *diag);
enum membership xpedite_membership(const struct source_head *head, struct text *key);

#endif
