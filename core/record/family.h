/* A process and all its descendants, as /proc shows them. Private to core/record. */
#ifndef NCPROF_RECORD_FAMILY_H
#define NCPROF_RECORD_FAMILY_H

#include "core/base/id_map.h"
#include "core/base/text.h"
#include "core/base/vector.h"
#include "core/record/proc.h"

struct family_member {
    pid_t pid;
    uint64_t start_time; /* tells it from a later process with the same number */
    struct proc_address_space space;
    uint64_t resident_bytes; /* that count as its own */
    bool was_measured;
    char name[PROC_NAME_SIZE];
    struct text ancestors; /* their names, eldest first, each ended by NUL */
};

struct family {
    VECTOR(struct family_member) members; /* those alive */
    pid_t first_pid;
    uint64_t first_start_time;
    struct text first_name;
    uint64_t newest_pid, newest_pid_before; /* on the whole machine, at the last two looks */
    struct id_map strangers;
    bool has_failed; /* memory ran out */
};

/* Until family_free(), orphans become children of this process, so that they are not lost. Call it before the first
 * process starts. */
void family_prepare(struct family *family);
void family_begin(struct family *family, pid_t first);
/* Finds the newborn, forgets the dead, and measures the rest. A thorough look also lists all processes. */
void family_look(struct family *family, bool is_thorough);
void family_free(struct family *family);

#endif
