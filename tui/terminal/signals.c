/* Signal handlers, and the only mutable globals of the browser, which they need. */
#include "tui/terminal/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/memory.h"

enum { FATAL = 0, RESCUE_MILLISECONDS = 500, RESCUE_SEQUENCE_SIZE = 256, HANDLER_STACK_SIZE = 64 << 10 };

/* SIGPIPE and SIGXFSZ are not here: main() makes them fail the write instead. */
static const struct {
    int number;
    unsigned notice;
} handled[] = {
    {SIGWINCH, NOTICE_RESIZE}, {SIGINT, NOTICE_INTERRUPT},
    {SIGTSTP, NOTICE_SUSPEND}, {SIGCONT, NOTICE_CONTINUE},
    {SIGHUP, FATAL},           {SIGTERM, FATAL},
    {SIGQUIT, FATAL},          {SIGABRT, FATAL},
    {SIGSEGV, FATAL},          {SIGBUS, FATAL},
    {SIGFPE, FATAL},           {SIGILL, FATAL},
    {SIGTRAP, FATAL},          {SIGSYS, FATAL},
    {SIGALRM, FATAL},          {SIGUSR1, FATAL},
    {SIGUSR2, FATAL},          {SIGXCPU, FATAL},
    {SIGVTALRM, FATAL},
};

static struct sigaction previous[COUNT_OF(handled)];
static int wake_pipe[2] = {-1, -1};
static atomic_uint notices;
static struct progress *interruptible;

static struct {
    atomic_bool is_armed;
    int terminal;
    struct termios modes;
    char sequence[RESCUE_SEQUENCE_SIZE];
    size_t length;
} rescue;

static size_t index_of(int number)
{
    size_t index = 0;
    while (handled[index].number != number)
        index++;
    return index;
}

/* A handler can do nothing about a write that fails. */
static void write_regardless(int descriptor, const char *bytes, size_t length)
{
    const ssize_t written = write(descriptor, bytes, length);
    (void)written;
}

static void on_notice(int number)
{
    const int saved_errno = errno;
    atomic_fetch_or(&notices, handled[index_of(number)].notice);
    if (number == SIGINT)
        atomic_store(&interruptible->cancelled, true);
    write_regardless(wake_pipe[1], "", 1);
    errno = saved_errno;
}

static void restore_terminal(void)
{
    if (!atomic_exchange(&rescue.is_armed, false))
        return;
    tcsetattr(rescue.terminal, TCSANOW, &rescue.modes);
    /* A stalled link must not keep the program alive. */
    if (poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, RESCUE_MILLISECONDS) > 0)
        write_regardless(STDOUT_FILENO, rescue.sequence, rescue.length);
}

static void on_fatal(int number, siginfo_t *details, void *context)
{
    (void)context;
    restore_terminal();
    sigaction(number, &previous[index_of(number)], NULL);
    /* A real fault comes again by itself, with the address that a debugger or sanitizer wants. */
    const bool repeats = (number == SIGSEGV || number == SIGBUS) && details->si_code > 0;
    if (!repeats)
        raise(number);
}

/* Without a stack of its own, the handler could not run after a stack overflow. */
static void provide_handler_stack(void)
{
    static char memory[HANDLER_STACK_SIZE];
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
}

int signals_install(struct progress *work)
{
    /* ncurses and libdw call exit() when they run out of memory. */
    if (atexit(restore_terminal) != 0 || pipe2(wake_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return -1;
    interruptible = work;
    provide_handler_stack();
    for (size_t i = 0; i < COUNT_OF(handled); i++) {
        const int number = handled[i].number;
        sigaction(number, NULL, &previous[i]);
        if (handled[i].notice == FATAL && previous[i].sa_handler == SIG_IGN)
            continue;
        struct sigaction action = {.sa_sigaction = on_fatal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
        /* SIGINT has to break off a read from a silent pipe. */
        if (handled[i].notice != FATAL)
            action = (struct sigaction){.sa_handler = on_notice, .sa_flags = number == SIGINT ? 0 : SA_RESTART};
        sigemptyset(&action.sa_mask);
        sigaction(number, &action, NULL);
    }
    return wake_pipe[0];
}

void signals_remove(void)
{
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaction(handled[i].number, &previous[i], NULL);
    close(wake_pipe[0]);
    close(wake_pipe[1]);
}

unsigned signals_take_notices(void)
{
    char drained[64];
    while (read(wake_pipe[0], drained, sizeof drained) > 0)
        continue;
    return atomic_exchange(&notices, 0);
}

void signals_arm_rescue(int terminal, const struct termios *modes, struct slice sequence)
{
    signals_disarm_rescue();
    rescue.terminal = terminal;
    rescue.modes = *modes;
    rescue.length = slice_head(sequence, sizeof rescue.sequence).length;
    memcpy(rescue.sequence, sequence.data, rescue.length);
    atomic_store(&rescue.is_armed, true);
}

void signals_disarm_rescue(void)
{
    atomic_store(&rescue.is_armed, false);
}

void signals_stop_job(void)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    /* The whole group, as the terminal would do it: a shell takes over only when all of a pipeline has stopped. */
    kill(0, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
