/* What memcheck reported, whether as text or as XML: for each process its last leak check and its errors. */
#ifndef NCPROF_FORMATS_MEMCHECK_REPORT_H
#define NCPROF_FORMATS_MEMCHECK_REPORT_H

#include "core/formats/shared/valgrind_frames.h"
#include "core/input/stream.h"

enum leak_kind { LEAK_DEFINITE, LEAK_INDIRECT, LEAK_POSSIBLE, LEAK_REACHABLE, LEAK_KINDS };

/* A run of a process's `frames`, innermost first. */
struct frame_range {
    size_t first, depth;
};

struct leak_size {
    uint64_t bytes, blocks;
};

struct loss_record {
    enum leak_kind kind;
    struct leak_size size; /* with the bytes that only these blocks point to */
    uint64_t direct_bytes;
    uint64_t number, last_number; /* "loss record 8 of 11" */
    struct frame_range stack;
};

struct memory_error {
    string_id heading;
    uint64_t count;
    struct frame_range stack;
};

enum process_fact {
    PROCESS_PID,
    PROCESS_COMMAND,
    PROCESS_IN_USE,
    PROCESS_HEAP_USAGE,
    PROCESS_SUPPRESSED,
    PROCESS_ERRORS,
    PROCESS_FACTS,
};

struct checked_process {
    string_id facts[PROCESS_FACTS];
    id_vector frames;

    VECTOR(struct loss_record) records;
    struct leak_size summary[LEAK_KINDS];
    bool has_check, has_summary;
    bool check_is_over; /* the next record or summary belongs to a new one */

    VECTOR(struct memory_error) errors;
    uint64_t repeated_errors; /* repeats that the log counts without saying of which error */
};

/* Set the builder and diag of `frames`, and zero the rest. */
struct memcheck_report {
    struct valgrind_frames frames;
    VECTOR(struct checked_process) processes;
    struct id_map process_of_pid;
    struct text other_tool; /* the name of a valgrind tool that is not memcheck, if the file is its output */
};

/* "definitely lost" and so on. */
extern const char *const memcheck_leak_kind_names[LEAK_KINDS];

/* Removes a number that may have commas in it. */
bool memcheck_take_figure(struct slice *text, uint64_t *value);
/* "200 (40 direct, 160 indirect) bytes in 1 blocks are definitely lost in loss record 8 of 11". False for any other
 * text, and for a record of changes since the last check. */
bool memcheck_parse_record(struct slice text, struct loss_record *record);

/* Whether a text is a record of changes, such as "77 (+77) bytes in 1 (+1) blocks are ...". */
bool memcheck_shows_changes(struct slice text);

/* The index of a process, which is added if it is new. NO_ID on failure. */
uint32_t memcheck_process(struct memcheck_report *report, uint64_t pid);
/* Forgets the process's earlier check. */
void memcheck_start_check(struct checked_process *process);
void memcheck_add_record(struct memcheck_report *report, struct checked_process *process,
                         const struct loss_record *record);
/* Call it before the first figure of a summary. */
void memcheck_start_summary(struct checked_process *process);
/* Keeps the version, if this is the banner's line that has it. */
void memcheck_note_version(struct memcheck_report *report, struct slice line);

void memcheck_read_text(struct memcheck_report *report, struct stream *stream);
void memcheck_read_xml(struct memcheck_report *report, struct stream *stream);
/* Whether a line is one that only memcheck writes, and whether it is the banner of another valgrind tool. */
bool memcheck_is_own_line(struct slice line);
bool memcheck_is_other_tools_line(struct slice line);

/* Gives the builder all figures. False, with nothing built, if there is neither a leak check nor an error. */
bool memcheck_build(struct memcheck_report *report, const char *file_name);
void memcheck_report_free(struct memcheck_report *report);

#endif
