/* Prints its own stack and memory map as a gperftools heap profile. It compiles as C and as C++. The tests look for
 * the marks at the ends of lines. */
#include <execinfo.h>
#include <stdio.h>

#ifdef __cplusplus
namespace shop
{
#endif

volatile int depth;

__attribute__((noinline)) void print_stack(void)
{
    void *stack[16];
    depth = backtrace(stack, 16); /* in print_stack */
    printf("heap profile: 1: 64 [1: 64] @ heapprofile\n1: 64 [1: 64] @");
    for (int i = 0; i < depth; i++)
        printf(" %p", stack[i]);
    printf("\n\nMAPPED_LIBRARIES:\n");
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int byte; maps && (byte = getc(maps)) != EOF;)
        putchar(byte);
}

__attribute__((always_inline)) inline void inner(void)
{
    print_stack(); /* in inner */
    depth = 1;
}

__attribute__((always_inline)) inline void middle(void)
{
    inner(); /* in middle */
    depth = 2;
}

__attribute__((noinline)) static void outer(int mark)
{
    middle(); /* in outer */
    depth = mark;
}

#ifdef __cplusplus
}
using shop::outer;
#endif

#ifdef PADDING
void padding(void)
{
    __asm__(".fill 20000, 1, 0");
}
#endif

int main(void)
{
    outer(3); /* in main */
    return 0;
}
