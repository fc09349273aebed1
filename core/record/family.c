/* A process and all its descendants. Listing /proc on a login node costs milliseconds, so between thorough looks only
 * the process numbers given out since the last look are tried. */
#include "core/record/family.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/number.h"

enum { MOST_NUMBERS_TRIED = 512, LONGEST_ANCESTRY = 1024 };

void family_prepare(struct family *family)
{
    *family = (struct family){.newest_pid = proc_newest_pid()};
    family->newest_pid_before = family->newest_pid;
    prctl(PR_SET_CHILD_SUBREAPER, 1UL, 0UL, 0UL, 0UL);
}

static const struct family_member *find_member(const struct family *family, pid_t pid)
{
    for (size_t i = 0; i < family->members.count; i++) {
        if (family->members.items[i].pid == pid)
            return &family->members.items[i];
    }
    return NULL;
}

static void append_name(struct text *names, const char *name)
{
    text_append(names, (struct slice){name, strlen(name) + 1});
}

static void add_member(struct family *family, pid_t pid, const struct proc_status *status,
                       const struct family_member *parent)
{
    struct family_member member = {.pid = pid, .start_time = status->start_time};
    if (parent) {
        text_append(&member.ancestors, text_slice(&parent->ancestors));
        if (member.ancestors.length < LONGEST_ANCESTRY)
            append_name(&member.ancestors, parent->name);
    } else if (pid != family->first_pid) { /* an orphan whose parent was never seen */
        append_name(&member.ancestors, text_string(&family->first_name));
    }
    memcpy(member.name, status->name, sizeof member.name);
    if (member.ancestors.failed || !vector_push(&family->members, member)) {
        family->has_failed = true;
        text_free(&member.ancestors);
    }
}

void family_begin(struct family *family, pid_t first)
{
    struct proc_status status;
    family->first_pid = first;
    if (!proc_read_status(first, &status))
        return;
    family->first_start_time = status.start_time;
    add_member(family, first, &status, NULL);
}

/* False if the process is known to be none of the family. */
static bool try_process(struct family *family, pid_t pid)
{
    struct proc_status status;
    if (find_member(family, pid) || !proc_read_status(pid, &status))
        return true;
    if (status.is_thread || status.start_time < family->first_start_time || pid == family->first_pid)
        return false;
    const struct family_member *parent = find_member(family, status.parent);
    if (parent || status.parent == getpid())
        add_member(family, pid, &status, parent);
    /* After the numbers wrap, a child can be met before its parent. */
    return parent || status.parent == getpid() ||
           (status.parent > pid && id_map_get(&family->strangers, (uint64_t)status.parent) == NO_ID);
}

static void try_all_processes(struct family *family)
{
    DIR *listing = opendir("/proc");
    struct id_map strangers = {0};
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        uint64_t pid;
        if (number_parse_u64(slice_of(entry->d_name), &pid) &&
            (id_map_get(&family->strangers, pid) != NO_ID || !try_process(family, (pid_t)pid)))
            family->has_failed |= !id_map_put(&strangers, pid, 0);
    }
    if (listing)
        closedir(listing);
    id_map_free(&family->strangers);
    family->strangers = strangers;
}

/* To start a program, a process copies itself, and for a moment the copy seems to double its memory. So a copy counts
 * only from the second look; and never while it runs in its parent's own memory, as after vfork() or posix_spawn(). */
static bool only_mirrors_parent(const struct family *family, const struct family_member *member,
                                const struct proc_status *status)
{
    enum { MOST_FAULTS_BEFORE_EXEC = 100 };
    if (!status->is_copy || !member->was_measured)
        return status->is_copy;
    const struct family_member *parent =
        status->page_faults <= MOST_FAULTS_BEFORE_EXEC ? find_member(family, status->parent) : NULL;
    return parent && parent->space.pages == member->space.pages &&
           parent->space.resident_pages == member->space.resident_pages;
}

/* False if the process is gone. */
static bool measure(struct family *family, struct family_member *member)
{
    struct proc_status status;
    if (!proc_read_status(member->pid, &status) || status.start_time != member->start_time)
        return false;
    const bool is_first = member->pid == family->first_pid;
    if (status.is_zombie && status.parent == getpid() && !is_first)
        waitpid(member->pid, NULL, WNOHANG);
    member->space = proc_read_address_space(member->pid, &status);
    const uint64_t pages = only_mirrors_parent(family, member, &status) ? 0 : member->space.resident_pages;
    member->resident_bytes = pages * (uint64_t)sysconf(_SC_PAGESIZE);
    member->was_measured = true;
    memcpy(member->name, status.name, sizeof member->name);
    if (is_first) {
        text_truncate(&family->first_name, 0);
        text_append_string(&family->first_name, status.name);
    }
    return true;
}

static void measure_from(struct family *family, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < family->members.count; i++) {
        struct family_member *member = &family->members.items[i];
        if (measure(family, member))
            family->members.items[kept++] = *member;
        else
            text_free(&member->ancestors);
    }
    family->members.count = kept;
}

void family_look(struct family *family, bool is_thorough)
{
    measure_from(family, 0);
    const size_t known = family->members.count;
    /* A number is given out a moment before its process shows, so each is tried at two looks. */
    const uint64_t first = family->newest_pid_before + 1, last = proc_newest_pid();
    const bool are_few = last >= family->newest_pid && last + 1 >= first && last + 1 - first <= MOST_NUMBERS_TRIED;
    for (uint64_t pid = first; are_few && pid <= last; pid++)
        try_process(family, (pid_t)pid);
    if (is_thorough || !are_few)
        try_all_processes(family);
    family->newest_pid_before = family->newest_pid;
    family->newest_pid = last;
    measure_from(family, known);
}

void family_free(struct family *family)
{
    prctl(PR_SET_CHILD_SUBREAPER, 0UL, 0UL, 0UL, 0UL);
    for (size_t i = 0; i < family->members.count; i++)
        text_free(&family->members.items[i].ancestors);
    vector_free(&family->members);
    text_free(&family->first_name);
    id_map_free(&family->strangers);
}
