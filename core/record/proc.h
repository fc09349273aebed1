/* What Linux's /proc says of a process, and of the machine. Private to core/record. */
#ifndef NCPROF_RECORD_PROC_H
#define NCPROF_RECORD_PROC_H

#include <sys/types.h>

#include "core/base/slice.h"

enum { PROC_NAME_SIZE = 64 };

struct proc_status {
    char name[PROC_NAME_SIZE];
    pid_t parent;
    uint64_t start_time, page_faults;
    bool is_zombie, is_thread;
    bool outlives_first_thread;
    bool is_copy; /* forked, and has not run another program since */
};

struct proc_address_space {
    uint64_t pages, resident_pages;
};

/* False if it is not mounted, or is that of another namespace. */
bool proc_shows_this_process(void);
/* False if there is no such process. */
bool proc_read_status(pid_t pid, struct proc_status *status);
/* Zeros once the process has ended. */
struct proc_address_space proc_read_address_space(pid_t pid, const struct proc_status *status);
/* The number that was given out last, or 0. */
uint64_t proc_newest_pid(void);
/* It lies in `buffer`. Empty if unknown. */
struct slice proc_cpu_name(char *buffer, size_t size);

#endif
