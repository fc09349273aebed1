/* For gprof: a shared callee, a function that calls itself, and a cycle with two ways in. */
#include <time.h>

static volatile unsigned long harvest;

#define WORK(rounds)                                                                                                   \
    for (unsigned long round = 0; round < (rounds); round++)                                                           \
    (harvest += harvest * round)

void weigh(void)
{
    WORK(300000);
}

void climb(int height) /* NOLINT(misc-no-recursion) */
{
    WORK(500000);
    if (height > 0)
        climb(height - 1);
}

void graft(int depth);

void prune(int depth) /* NOLINT(misc-no-recursion) */
{
    WORK(600000);
    weigh();
    if (depth > 0)
        graft(depth - 1);
}

void graft(int depth) /* NOLINT(misc-no-recursion) */
{
    WORK(300000);
    if (depth > 0)
        prune(depth - 1);
}

static void tend(void)
{
    prune(7);
    weigh();
}

int main(void)
{
    for (int tree = 0; tree < 15; tree++)
        tend();
    for (int tree = 0; tree < 5; tree++)
        graft(3);
    climb(39);
    while (clock() < CLOCKS_PER_SEC / 4) /* enough samples, however fast the machine */
        WORK(5000000);
    return 0;
}
