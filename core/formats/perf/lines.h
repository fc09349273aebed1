/* The grammar of single lines of `perf script`. */
#ifndef NCPROF_FORMATS_PERF_LINES_H
#define NCPROF_FORMATS_PERF_LINES_H

#include "core/base/slice.h"

/* COMM [PID/]TID [[CPU]] [TIME:] [PERIOD] [EVENT:] [REST] */
struct perf_header {
    struct slice command, event;
    struct slice frame; /* REST, if it looks like a frame */
    int64_t tid;
    uint64_t nanoseconds, period;
    bool has_tid, has_time, has_period;
    bool is_side_record; /* PERF_RECORD_MMAP and the like: no sample */
};

struct perf_frame {
    uint64_t address;
    struct slice symbol, module; /* empty if unknown */
    struct slice file;
    uint32_t line;
    bool is_inlined;
    bool names_module; /* even if as "[unknown]" */
};

bool perf_parse_header(struct slice line, struct perf_header *header);
/* For a file whose headers have neither a time nor a number before the event. Any line reads as one of those. */
void perf_parse_bare_header(struct slice line, struct perf_header *header);
/* Whether the line is a frame of a call chain, with exactly perf's indentation. */
bool perf_is_chain_frame(struct slice line);
/* Whether the line starts with an address. */
bool perf_is_frame(struct slice line);
/* What `-F +srcline` puts under a frame. */
bool perf_is_source_line(struct slice line);
/* What fields such as insn, uregs, brstack and srccode put under a call chain. */
bool perf_is_other_field(struct slice trimmed);
/* `text` is a frame's line and, after a newline, perhaps its source line. */
struct perf_frame perf_parse_frame(struct slice text);

static inline bool perf_is_comment(struct slice trimmed)
{
    return slice_starts(trimmed, "#") && (trimmed.length == 1 || is_blank(trimmed.data[1]));
}

/* A shell's prompt, pasted with the output. */
static inline bool perf_is_prompt(struct slice trimmed)
{
    return slice_ends(trimmed, "$") || slice_ends(trimmed, "#") || slice_has(trimmed, "$ ") || slice_has(trimmed, "# ");
}

#endif
