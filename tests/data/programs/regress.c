/* Holds three blocks; -DINDEX_BYTES=N changes the size of one. */
#include <stdlib.h>

#ifndef INDEX_BYTES
#define INDEX_BYTES 100000
#endif

static void *load_rows(void)
{
    return malloc(800000);
}

static void *build_index(void)
{
    return malloc(INDEX_BYTES);
}

static void *make_report(void)
{
    return malloc(100000);
}

int main(void)
{
    void *blocks[] = {load_rows(), build_index(), make_report()};
    for (int i = 0; i < 3; i++)
        free(blocks[i]);
    return 0;
}
