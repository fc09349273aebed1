/* Signal handlers, and the only mutable globals of the browser, which they need. */
#include "tui/terminal/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RESCUE_MILLISECONDS = 500, RESCUE_SEQUENCE_SIZE = 256, HANDLER_STACK_SIZE = 64 << 10 };

static struct sigaction previous[NSIG];
static sigset_t handled;
static int wake_pipe[2] = {-1, -1};
static atomic_uint notices;
static struct progress *interruptible;
static _Atomic pid_t guest;

static struct {
    atomic_bool is_armed;
    int terminal;
    struct termios modes;
    char sequence[RESCUE_SEQUENCE_SIZE];
    size_t length;
} rescue;

static unsigned notice_of(int number)
{
    return number == SIGWINCH  ? NOTICE_RESIZE
           : number == SIGINT  ? NOTICE_INTERRUPT
           : number == SIGTSTP ? NOTICE_SUSPEND
           : number == SIGCONT ? NOTICE_CONTINUE
                               : 0;
}

static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL || number == SIGABRT;
}

/* A signal that is ignored or has a handler, as SIGPIPE has from main(), ends nothing. A fault ends it in any case. */
static bool would_end_program(int number, const struct sigaction *action)
{
    const bool is_harmless = number == SIGCHLD || number == SIGURG || number == SIGTTIN || number == SIGTTOU;
    return !is_harmless && (action->sa_handler == SIG_DFL || (is_fault(number) && action->sa_handler != SIG_IGN));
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
    atomic_fetch_or(&notices, notice_of(number));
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

/* It puts the terminal back itself, which must happen before the shell has it again. */
static void end_guest(void)
{
    enum { LOOKS = 100, MILLISECONDS_BETWEEN_LOOKS = 10 };
    const pid_t process = atomic_exchange(&guest, 0);
    if (process == 0 || waitpid(process, NULL, WNOHANG) != 0)
        return;
    kill(process, SIGTERM);
    for (int look = 0; look < LOOKS && waitpid(process, NULL, WNOHANG) == 0; look++)
        poll(NULL, 0, MILLISECONDS_BETWEEN_LOOKS);
    tcsetattr(rescue.terminal, TCSANOW, &rescue.modes);
}

static void on_fatal(int number, siginfo_t *details, void *context)
{
    (void)context;
    end_guest();
    restore_terminal();
    sigaction(number, &previous[number], NULL);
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
    sigemptyset(&handled);
    for (int number = 1; number < NSIG; number++) {
        if (sigaction(number, NULL, &previous[number]) != 0 ||
            !(notice_of(number) || would_end_program(number, &previous[number])))
            continue;
        struct sigaction action = {.sa_sigaction = on_fatal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
        /* SIGINT has to break off a read from a silent pipe. */
        if (notice_of(number))
            action = (struct sigaction){.sa_handler = on_notice, .sa_flags = number == SIGINT ? 0 : SA_RESTART};
        sigemptyset(&action.sa_mask);
        if (sigaction(number, &action, NULL) == 0)
            sigaddset(&handled, number);
    }
    return wake_pipe[0];
}

void signals_remove(void)
{
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&handled, number) == 1)
            sigaction(number, &previous[number], NULL);
    }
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

void signals_wait_for_guest(struct process *process)
{
    /* ^Z there has to stop this program too, or the shell would never get the terminal. ^\ is meant for it alone. */
    struct sigaction on_stop, on_quit;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &on_stop);
    sigaction(SIGQUIT, &(struct sigaction){.sa_handler = SIG_IGN}, &on_quit);
    guest = process->pid;
    process_wait(process);
    guest = 0;
    sigaction(SIGQUIT, &on_quit, NULL);
    sigaction(SIGTSTP, &on_stop, NULL);
}

void signals_stop_job(void)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    /* The whole group, as the terminal would do it: a shell takes over only when all of a pipeline has stopped. */
    kill(0, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
