/* A timer of the thread's own, whose signal jumps out of the work. */
#include "core/base/watchdog.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifndef sigev_notify_thread_id /* older C libraries have the field, but not its documented name */
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum { TICK_NANOSECONDS = 2 * 1000 * 1000 };

struct watch {
    volatile uint32_t ticks;
    uint32_t most_ticks;
    sigjmp_buf exit;
};

/* The signal could carry this, but it may be delivered after its timer is gone. */
static _Thread_local struct watch *volatile current_watch;

static void on_tick(int number)
{
    (void)number;
    struct watch *watch = current_watch;
    if (watch && ++watch->ticks == watch->most_ticks)
        siglongjmp(watch->exit, 1);
}

static void run_until_stopped(struct watch *watch, void (*work)(void *), void *context)
{
    if (sigsetjmp(watch->exit, 0) == 0) {
        current_watch = watch;
        work(context);
    }
    current_watch = NULL;
}

uint32_t watchdog_run(void (*work)(void *), void *context, uint32_t most_ticks)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    timer_t timer;
    if (sigaction(SIGRTMIN, &(const struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL) != 0 ||
        timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) {
        work(context);
        return 0;
    }
    sigset_t ticks, mask_before;
    sigemptyset(&ticks);
    sigaddset(&ticks, SIGRTMIN);
    pthread_sigmask(SIG_UNBLOCK, &ticks, &mask_before);
    const struct timespec tick = {.tv_nsec = TICK_NANOSECONDS};
    timer_settime(timer, 0, &(const struct itimerspec){.it_value = tick, .it_interval = tick}, NULL);

    struct watch watch = {.most_ticks = most_ticks};
    run_until_stopped(&watch, work, context);

    timer_delete(timer);
    pthread_sigmask(SIG_SETMASK, &mask_before, NULL);
    return watch.ticks;
}
