/* Measuring how long things take. */
#ifndef NCPROF_BASE_CLOCK_H
#define NCPROF_BASE_CLOCK_H

#include <time.h>

/* From some fixed moment; it never goes back. */
static inline double clock_seconds(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
