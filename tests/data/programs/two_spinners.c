/* Two threads that burn CPU time in different functions, for a sampling profiler. */
#include <pthread.h>
#include <stddef.h>

static volatile unsigned long sink;

static void spin(unsigned long rounds)
{
    for (unsigned long i = 0; i < rounds; i++)
        sink += i;
}

static void *helper(void *unused)
{
    spin(10000000);
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, helper, NULL) != 0)
        return 1;
    spin(20000000);
    return pthread_join(thread, NULL);
}
