/* usage: family MIB. After a while a grandchild, whose parent has ended, holds that much memory for a moment. */
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char *volatile held;

int main(int argc, char **argv)
{
    int done[2];
    if (argc != 2 || pipe(done) != 0)
        return 2;
    usleep(100000);
    if (fork() == 0) {
        if (fork() == 0) {
            const size_t size = strtoul(argv[1], NULL, 10) << 20;
            prctl(PR_SET_NAME, "late child");
            usleep(50000);
            held = malloc(size);
            memset(held, 1, size);
            usleep(400000);
        }
        return 0;
    }
    close(done[1]);
    wait(NULL);
    char byte;
    return (int)read(done[0], &byte, 1);
}
