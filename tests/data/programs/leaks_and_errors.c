/* Allocates known amounts and leaks some in each of memcheck's ways. With "errors" it also reads past a block. */
#include <stdlib.h>
#include <string.h>

struct link {
    struct link *next;
    char payload[24];
};

static char *kept, *kept_by_its_middle;

static void *allocate(size_t size)
{
    return calloc(1, size);
}

static struct link *make_list(int length)
{
    if (length == 0)
        return NULL;
    struct link *head = allocate(sizeof *head);
    head->next = make_list(length - 1);
    return head;
}

static void lose_list(void)
{
    make_list(3);
}

static void lose_blocks(void)
{
    for (int i = 0; i < 4; i++)
        allocate(3000);
}

static void borrow(void)
{
    free(malloc(50000));
}

static int read_past(const volatile char *block, int times)
{
    int sum = 0;
    for (int i = 0; i < times; i++)
        sum += block[5000];
    return sum;
}

int main(int argc, char **argv)
{
    kept = malloc(5000);
    kept_by_its_middle = (char *)malloc(700) + 100;
    lose_list();
    lose_blocks();
    borrow();
    if (argc > 1 && strcmp(argv[1], "errors") == 0) {
        read_past(kept, 5);
        read_past(kept, 2);
    }
    return 0;
}
