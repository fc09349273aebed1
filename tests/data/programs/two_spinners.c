/* Two threads that burn CPU time in different functions, for a sampling profiler. */
#include <pthread.h>
#include <stddef.h>
#include <time.h>

static volatile unsigned long sink;

/* By the thread's own clock, so that neither a fast machine nor a busy one takes fewer samples. */
static void spin(long nanoseconds)
{
    struct timespec used = {0};
    while (used.tv_sec == 0 && used.tv_nsec < nanoseconds) {
        for (unsigned long i = 0; i < 2000000; i++)
            sink += i;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
}

static void *helper(void *unused)
{
    spin(100000000);
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, helper, NULL) != 0)
        return 1;
    spin(200000000);
    return pthread_join(thread, NULL);
}
