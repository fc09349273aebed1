/* Direct and mutual recursion with known numbers of calls. With an argument it also works in a second thread. */
#include <pthread.h>
#include <stddef.h>

static int is_odd(int n);

static int is_even(int n)
{
    return n == 0 ? 1 : is_odd(n - 1);
}

static int is_odd(int n)
{
    return n == 0 ? 0 : is_even(n - 1);
}

static int fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void *work(void *result)
{
    *(int *)result = fib(10);
    *(int *)result += is_even(20);
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argv;
    int result;
    pthread_t thread;
    if (argc > 1 && pthread_create(&thread, NULL, work, &result) == 0)
        pthread_join(thread, NULL);
    work(&result);
    return 0;
}
