/* Which files make up a TAU run, and which thread each holds. */
#ifndef NCPROF_FORMATS_TAU_FILES_H
#define NCPROF_FORMATS_TAU_FILES_H

#include "core/formats/reader.h"

struct tau_file {
    struct source *source;
    int64_t thread[3]; /* node, context and thread, from the end of its name; else zeros */
};

typedef VECTOR(struct tau_file) tau_file_list;

/* Lists the files by thread, keeping the order of each thread's own. */
bool tau_order_files(struct source *const *sources, size_t count, tau_file_list *files, struct diag *diag);

static inline bool tau_same_thread(const struct tau_file *a, const struct tau_file *b)
{
    return memcmp(a->thread, b->thread, sizeof a->thread) == 0;
}

/* As struct reader wants them. */
void tau_gather(struct source *folder, const source_list *entries, source_list *files, struct diag *diag);
enum membership tau_membership(const struct source_head *head, struct text *key);

#endif
