/* The progress and cancelling token. */
#include "core/base/progress.h"

void progress_init(struct progress *progress, void (*report)(struct progress *), void *context)
{
    *progress = (struct progress){.report = report, .context = context, .owner = pthread_self()};
}

void progress_begin(struct progress *progress, uint64_t total)
{
    if (!progress)
        return;
    progress->done = 0;
    progress->total = total;
    progress->files_done = 0;
    progress->files_total = 0;
    progress->subject = NULL;
}

bool progress_step(struct progress *progress, uint64_t amount)
{
    if (!progress)
        return true;
    if (amount)
        atomic_fetch_add_explicit(&progress->done, amount, memory_order_relaxed);
    if (progress->report && pthread_equal(progress->owner, pthread_self()))
        progress->report(progress);
    return !progress->cancelled;
}
