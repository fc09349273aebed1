/* Reading the files of /proc that proc(5) describes. */
#include "core/record/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/number.h"

enum { PATH_SIZE = sizeof "/proc/-2147483648/statm" };

/* As much as one read gives, which is all of a small file. Empty if it cannot be read. */
static struct slice read_file(const char *path, char *buffer, size_t size)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = descriptor < 0 ? 0 : read(descriptor, buffer, size);
    if (descriptor >= 0)
        close(descriptor);
    return (struct slice){buffer, length > 0 ? (size_t)length : 0};
}

static const char *path_of(pid_t pid, const char *name, char path[PATH_SIZE])
{
    snprintf(path, PATH_SIZE, "/proc/%d/%s", (int)pid, name);
    return path;
}

bool proc_read_status(pid_t pid, struct proc_status *status)
{
    /* The fields, as proc(5) numbers them. The name is the second, and may hold anything. */
    enum { STATE = 3, PARENT = 4, FLAGS = 9, MINOR_FAULTS = 10, THREADS = 20, START_TIME = 22, EXIT_SIGNAL = 38 };
    enum { FORKED_WITHOUT_EXEC = 0x40 }; /* the kernel's PF_FORKNOEXEC */
    char path[PATH_SIZE], buffer[2048];
    struct slice rest = read_file(path_of(pid, "stat", path), buffer, sizeof buffer);
    const size_t opening = slice_find_byte(rest, '('), closing = slice_find_last_byte(rest, ')');
    if (closing == SLICE_NOT_FOUND || opening > closing)
        return false;
    snprintf(status->name, sizeof status->name, "%.*s", (int)(closing - opening - 1), rest.data + opening + 1);
    rest = slice_from(rest, closing + 1);
    const bool first_thread_has_ended = slice_is(slice_take_word(&rest), "Z");
    int64_t fields[EXIT_SIGNAL + 1] = {0};
    for (size_t field = STATE + 1; field <= EXIT_SIGNAL; field++)
        number_parse_i64(slice_take_word(&rest), &fields[field]);
    status->is_zombie = first_thread_has_ended && fields[THREADS] <= 1;
    status->outlives_first_thread = first_thread_has_ended && !status->is_zombie;
    status->parent = (pid_t)fields[PARENT];
    status->start_time = (uint64_t)fields[START_TIME];
    status->page_faults = (uint64_t)fields[MINOR_FAULTS];
    status->is_thread = fields[EXIT_SIGNAL] == -1;
    status->is_copy = (fields[FLAGS] & FORKED_WITHOUT_EXEC) != 0;
    return true;
}

bool proc_shows_this_process(void)
{
    struct proc_status status;
    return proc_read_status(getpid(), &status) && status.parent == getppid();
}

/* "stat" has these too, but a recent kernel gives only a rough count there. */
static struct proc_address_space address_space_of(pid_t thread)
{
    char path[PATH_SIZE], buffer[256];
    struct slice rest = read_file(path_of(thread, "statm", path), buffer, sizeof buffer);
    struct proc_address_space space = {0};
    number_parse_u64(slice_take_word(&rest), &space.pages);
    number_parse_u64(slice_take_word(&rest), &space.resident_pages);
    return space;
}

struct proc_address_space proc_read_address_space(pid_t pid, const struct proc_status *status)
{
    struct proc_address_space space = address_space_of(pid);
    char path[PATH_SIZE];
    /* A thread that has ended shows no memory, and the first one stands for the process. */
    DIR *threads = status->outlives_first_thread ? opendir(path_of(pid, "task", path)) : NULL;
    for (const struct dirent *entry; threads && space.pages == 0 && (entry = readdir(threads));) {
        uint64_t thread;
        if (number_parse_u64(slice_of(entry->d_name), &thread))
            space = address_space_of((pid_t)thread);
    }
    if (threads)
        closedir(threads);
    return space;
}

uint64_t proc_newest_pid(void)
{
    char buffer[128];
    struct slice line = read_file("/proc/loadavg", buffer, sizeof buffer);
    uint64_t pid = 0;
    number_parse_u64(slice_take_last_word(&line), &pid);
    return pid;
}

struct slice proc_cpu_name(char *buffer, size_t size)
{
    struct slice key, value;
    for (struct slice rest = read_file("/proc/cpuinfo", buffer, size), line; slice_take_line(&rest, &line);) {
        if (slice_split(line, ":", &key, &value) &&
            (slice_is(slice_trim(key), "model name") || slice_is(slice_trim(key), "cpu")))
            return slice_trim(value);
    }
    return SLICE("");
}
