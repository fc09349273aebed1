/* The token through which long work shows how far it is, and is stopped. */
#ifndef NCPROF_BASE_PROGRESS_H
#define NCPROF_BASE_PROGRESS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
    atomic_bool cancelled;        /* may be set from any thread, or from a signal handler */
    _Atomic uint64_t done, total; /* in any one unit; total is 0 when unknown (a pipe, in bytes) */
    _Atomic uint64_t files_done, files_total;
    _Atomic(const char *) subject;         /* the file in hand, or NULL; valid only during `report` */
    void (*report)(struct progress *self); /* optional; called often, and only on the thread of progress_init() */
    void *context;
    pthread_t owner;
};

void progress_init(struct progress *progress, void (*report)(struct progress *), void *context);
/* Starts a new stretch of work of `total` units. All of these accept a NULL token. */
void progress_begin(struct progress *progress, uint64_t total);
/* Counts `amount` more units. False once the work is cancelled. */
bool progress_step(struct progress *progress, uint64_t amount);

#endif
