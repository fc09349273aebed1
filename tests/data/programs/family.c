/* Holds memory in several ways, each until the recorder, which is its parent, has had many looks.
 * usage: family orphan|spike|thread|vfork|fork MIB [EXIT-STATUS] */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FEW_POLLS = 20, MANY_POLLS = 1200 };

static pid_t recorder;
static size_t size;

/* The recorder sleeps once between two polls. */
static long count_polls(void)
{
    char line[256];
    long count = -1;
    snprintf(line, sizeof line, "/proc/%d/status", (int)recorder);
    FILE *status = fopen(line, "r");
    while (status && fgets(line, sizeof line, status))
        sscanf(line, "voluntary_ctxt_switches: %ld", &count);
    if (count < 0)
        _exit(99);
    fclose(status);
    return count;
}

static void await_polls(long count)
{
    for (const long enough = count_polls() + count; count_polls() < enough;)
        usleep(10000);
}

static char *hold(void)
{
    return memset(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size);
}

/* After a while a grandchild, whose parent has ended, holds the memory. */
static void hold_in_orphan(void)
{
    int done[2];
    char byte;
    if (pipe(done) != 0)
        exit(2);
    await_polls(FEW_POLLS);
    if (fork() == 0) {
        if (fork() == 0) {
            prctl(PR_SET_NAME, "late child");
            hold();
            await_polls(FEW_POLLS);
        }
        _exit(0);
    }
    close(done[1]);
    wait(NULL);
    if (read(done[0], &byte, 1) != 0)
        exit(2);
}

static void hold_with_child(int shares_memory)
{
    char *held = hold();
    await_polls(FEW_POLLS);
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): as shells do */
    if ((shares_memory ? vfork() : fork()) == 0) {
        memset(held, 2, size);
        await_polls(FEW_POLLS);
        _exit(0);
    }
    wait(NULL);
}

/* Then it says so, and runs long enough for the snapshots to be thinned. */
static void hold_for_a_moment(void)
{
    char *held = hold();
    await_polls(FEW_POLLS);
    munmap(held, size);
    puts("freed");
    fflush(stdout);
    await_polls(MANY_POLLS);
}

static void *hold_in_thread(void *unused)
{
    await_polls(FEW_POLLS);
    hold();
    await_polls(FEW_POLLS);
    return unused;
}

/* The first thread ends before the memory is taken. */
static void hold_after_first_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, hold_in_thread, NULL);
    pthread_exit(NULL);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    recorder = getppid();
    size = strtoul(argv[2], NULL, 10) << 20;
    if (strcmp(argv[1], "orphan") == 0)
        hold_in_orphan();
    else if (strcmp(argv[1], "spike") == 0)
        hold_for_a_moment();
    else if (strcmp(argv[1], "thread") == 0)
        hold_after_first_thread();
    else
        hold_with_child(strcmp(argv[1], "vfork") == 0);
    return argc > 3 ? atoi(argv[3]) : 0;
}
