/* Allocates known amounts in phases, for the tests of heap profilers. With an argument it burns CPU time instead. */
#include <stdlib.h>
#include <time.h>

static void *volatile kept[64];
static volatile unsigned long sink;

static void keep_large(void)
{
    for (int i = 0; i < 8; i++)
        kept[i] = malloc(1 << 20);
}

static void keep_small(int depth)
{
    if (depth > 0)
        keep_small(depth - 1);
    kept[8 + depth] = malloc(4096);
}

static void churn(void)
{
    for (int i = 0; i < 100; i++) {
        kept[63] = malloc(256);
        free(kept[63]);
    }
}

static void spike(void)
{
    kept[62] = malloc(16 << 20);
    kept[63] = malloc(64);
    free(kept[62]);
    free(kept[63]);
}

static void spin(clock_t ticks)
{
    for (const clock_t end = clock() + ticks; clock() < end;)
        for (unsigned long i = 0; i < 1000000; i++)
            sink += i;
}

static void long_phase(void)
{
    spin(CLOCKS_PER_SEC / 5);
}

static void short_phase(void)
{
    spin(CLOCKS_PER_SEC / 10);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        long_phase();
        short_phase();
        return 0;
    }
    keep_large();
    spike();
    keep_small(9);
    churn();
    return 0;
}
