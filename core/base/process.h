/* Running another program, never through a shell. SIGCHLD must not be ignored, or every status reads as 0. */
#ifndef NCPROF_BASE_PROCESS_H
#define NCPROF_BASE_PROCESS_H

#include <sys/types.h>

#include "core/base/text.h"

/* Where one of the program's standard descriptors leads. A zeroed one is inherited. */
struct process_channel {
    enum { CHANNEL_INHERITED, CHANNEL_NULL, CHANNEL_DESCRIPTOR, CHANNEL_PIPE } kind;
    int descriptor; /* for CHANNEL_DESCRIPTOR; it stays the caller's */
};

struct process_spec {
    const char *const *arguments;   /* ended by NULL; the first is looked for in PATH unless it has a '/' */
    const char *const *environment; /* optional, ended by NULL: "NAME=VALUE" sets, "NAME" unsets */
    struct process_channel input, output, errors;
};

struct process {
    pid_t pid;                 /* 0 once it has been waited for */
    int input, output, errors; /* our ends of the pipes, which the caller closes; else -1 */
    int error_number;          /* why it did not start */
    int exit_status;           /* once it has ended; 128 plus the signal if one ended it */
    int signal;                /* that ended it, or 0 */
};

enum process_outcome { PROCESS_STARTED, PROCESS_NOT_INSTALLED, PROCESS_NOT_STARTED };

/* The program starts with no signal blocked, and with SIGINT, SIGQUIT and SIGPIPE at their defaults. */
enum process_outcome process_start(struct process *process, const struct process_spec *spec);
/* Waits for the end, through any interrupting signals. True if the exit status is 0. */
bool process_wait(struct process *process);
/* Does not wait. */
bool process_has_ended(struct process *process);
/* Asks the program to end, kills it if it has not within a second, and waits. Does nothing if it has ended. */
void process_stop(struct process *process);

/* Appends the path that process_start() would run. False, with nothing appended, if there is none. */
bool process_find_program(const char *name, struct text *path);

#endif
