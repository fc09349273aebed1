/* Starting, awaiting and stopping other programs. It forks, since posix_spawn() in an old glibc hides a failed exec. */
#include "core/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/base/compare.h"
#include "core/base/vector.h"

enum { CHANNEL_COUNT = 3, STATUS_NOT_RUN = 127, STATUS_OF_SIGNALS = 128 };

/* All that the child needs, made beforehand: between fork and exec it may not allocate. */
struct launch {
    struct text path;
    VECTOR(const char *) environment;
    int theirs[CHANNEL_COUNT], ours[CHANNEL_COUNT];
};

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool process_find_program(const char *name, struct text *path)
{
    if (strchr(name, '/')) {
        if (access(name, F_OK) != 0 && errno == ENOENT)
            return false;
        text_append_string(path, name);
        return !path->failed;
    }
    const size_t start = path->length;
    const char *folders = getenv("PATH");
    for (struct slice rest = slice_of(folders ? folders : "/usr/bin:/bin"); rest.length;) {
        /* An empty entry would mean the current folder, which may be a stranger's, unpacked with a profile. */
        const struct slice folder = slice_take_field(&rest, ':');
        text_append(path, folder);
        text_format(path, "/%s", name);
        if (folder.length && !path->failed && is_program(path->data + start))
            return true;
        text_truncate(path, start);
    }
    return false;
}

static struct slice variable_name(const char *entry)
{
    return (struct slice){entry, strcspn(entry, "=")};
}

static bool is_changed(const char *entry, const char *const *changes)
{
    for (; changes && *changes; changes++)
        if (slice_equal(variable_name(entry), variable_name(*changes)))
            return true;
    return false;
}

static bool make_environment(struct launch *launch, const char *const *changes)
{
    for (char **entry = environ; entry && *entry; entry++)
        if (!is_changed(*entry, changes) && !vector_push(&launch->environment, *entry))
            return false;
    for (; changes && *changes; changes++)
        if (strchr(*changes, '=') && !vector_push(&launch->environment, *changes))
            return false;
    return vector_push(&launch->environment, NULL);
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

/* A copy above the standard descriptors, so that putting one in its place cannot overwrite another. */
static int high_copy(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, CHANNEL_COUNT);
}

/* Returns 0 or an errno. */
static int open_channel(struct launch *launch, int number, struct process_channel channel)
{
    int ends[2] = {-1, -1}, opened = -1;
    if (channel.kind == CHANNEL_INHERITED)
        return 0;
    if (channel.kind == CHANNEL_NULL && (opened = open("/dev/null", O_RDWR | O_CLOEXEC)) < 0)
        return errno;
    if (channel.kind == CHANNEL_PIPE) {
        if (pipe2(ends, O_CLOEXEC) != 0)
            return errno;
        opened = ends[number != STDIN_FILENO];
        launch->ours[number] = ends[number == STDIN_FILENO];
    }
    launch->theirs[number] = high_copy(opened >= 0 ? opened : channel.descriptor);
    const int error = launch->theirs[number] < 0 ? errno : 0;
    close_if_open(opened);
    return error;
}

/* In the child. Writes errno to `report` if the program does not start. */
static _Noreturn void become_program(const struct launch *launch, const char *const *arguments, int report)
{
    static const int restored[] = {SIGINT, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(restored); i++)
        (void)signal(restored[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    bool is_ready = true;
    for (int number = 0; is_ready && number < CHANNEL_COUNT; number++)
        is_ready = launch->theirs[number] < 0 || dup2(launch->theirs[number], number) >= 0;
    if (is_ready) /* execve() changes neither list, though its types say that it may */
        execve(text_string(&launch->path), (char *const *)arguments, (char *const *)launch->environment.items);
    const int error = errno;
    while (write(report, &error, sizeof error) < 0 && errno == EINTR)
        continue;
    _exit(STATUS_NOT_RUN);
}

/* Returns 0 or an errno. A successful exec closes the report pipe with nothing written. */
static int fork_and_exec(struct process *process, const struct launch *launch, const char *const *arguments)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    const pid_t pid = fork();
    if (pid == 0)
        become_program(launch, arguments, report[1]);
    int error = pid < 0 ? errno : 0;
    close(report[1]);
    while (read(report[0], &error, sizeof error) < 0 && errno == EINTR)
        continue;
    close(report[0]);
    process->pid = MAX(0, pid);
    if (error)
        process_wait(process);
    return error;
}

enum process_outcome process_start(struct process *process, const struct process_spec *spec)
{
    *process = (struct process){.input = -1, .output = -1, .errors = -1, .exit_status = STATUS_NOT_RUN};
    struct launch launch = {.theirs = {-1, -1, -1}, .ours = {-1, -1, -1}};
    const bool is_installed = process_find_program(spec->arguments[0], &launch.path) || launch.path.failed;
    int error = is_installed ? 0 : ENOENT;
    if (!error && (launch.path.failed || !make_environment(&launch, spec->environment)))
        error = ENOMEM;
    const struct process_channel channels[CHANNEL_COUNT] = {spec->input, spec->output, spec->errors};
    for (int number = 0; !error && number < CHANNEL_COUNT; number++)
        error = open_channel(&launch, number, channels[number]);
    if (!error)
        error = fork_and_exec(process, &launch, spec->arguments);

    for (int number = 0; number < CHANNEL_COUNT; number++) {
        close_if_open(launch.theirs[number]);
        if (error)
            close_if_open(launch.ours[number]);
    }
    text_free(&launch.path);
    vector_free(&launch.environment);
    process->error_number = error;
    if (error)
        return is_installed ? PROCESS_NOT_STARTED : PROCESS_NOT_INSTALLED;
    process->input = launch.ours[STDIN_FILENO];
    process->output = launch.ours[STDOUT_FILENO];
    process->errors = launch.ours[STDERR_FILENO];
    return PROCESS_STARTED;
}

/* Whether the process has ended. */
static bool collect(struct process *process, int options)
{
    if (process->pid == 0)
        return true;
    int status = 0;
    pid_t ended;
    do
        ended = waitpid(process->pid, &status, options);
    while (ended < 0 && errno == EINTR);
    if (ended == 0)
        return false;
    process->pid = 0;
    process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->exit_status = process->signal ? STATUS_OF_SIGNALS + process->signal : WEXITSTATUS(status);
    return true;
}

bool process_wait(struct process *process)
{
    collect(process, 0);
    return process->exit_status == 0;
}

bool process_has_ended(struct process *process)
{
    return collect(process, WNOHANG);
}

void process_stop(struct process *process)
{
    enum { LOOKS = 100, NANOSECONDS_BETWEEN_LOOKS = 10000000 };
    if (process_has_ended(process))
        return;
    kill(process->pid, SIGTERM);
    for (int look = 0; look < LOOKS; look++) {
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_LOOKS}, NULL);
        if (process_has_ended(process))
            return;
    }
    kill(process->pid, SIGKILL);
    process_wait(process);
}
