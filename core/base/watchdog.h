/* Stopping library code that has run away, and that has no way to be cancelled. */
#ifndef NCPROF_BASE_WATCHDOG_H
#define NCPROF_BASE_WATCHDOG_H

#include <stdint.h>

#define WATCHDOG_ONLY_COUNT UINT32_MAX

/* Calls `work`, and says for how many ticks it ran. A tick is 2 to 10 ms of this thread's CPU time, as the kernel's
 * clock allows, and a pause of the whole machine counts as one at most. At `most_ticks` the work is abandoned wherever
 * it stands, so it must take no lock and no heap memory. If the kernel gives no timer, the work runs unwatched. */
uint32_t watchdog_run(void (*work)(void *), void *context, uint32_t most_ticks);

#endif
