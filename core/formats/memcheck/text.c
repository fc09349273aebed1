/* Memcheck's text log. The lines of several processes, and the program's own output, may be mixed in it. */
#include "core/base/number.h"
#include "core/formats/memcheck/report.h"

/* How the reports of errors start. Other things come with a stack too: signals, warnings, where a block was freed. */
static const char *const error_headings[] = {
    "Invalid read of size",
    "Invalid write of size",
    "Invalid free()",
    "Invalid alignment",
    "Invalid size",
    "Conditional jump or move depends",
    "Use of uninitialised value",
    "Syscall param ",
    "Mismatched ",
    "Source and destination overlap",
    "Argument '",
    "Jump to the invalid address",
    "Unaddressable byte(s) found",
    "Uninitialised byte(s) found",
    "Illegal memory pool address",
    "realloc() with size 0",
    "Unsafe allocation with size of zero",
};

/* What a process's next frames belong to. */
enum open_item { NOTHING_OPEN, RECORD_OPEN, ERROR_OPEN };

struct process_state {
    enum open_item open;
    struct loss_record record;
    struct memory_error error;
    size_t first_frame;
    bool has_reached_main; /* where valgrind ends a stack, so the open item is whole */
    bool summary_is_next;  /* "LEAK SUMMARY:" has come, and none of its figures */
    bool is_in_summary;
    bool awaits_end;       /* its banner or its list has come, and "ERROR SUMMARY:" has not */
    bool lists_errors;     /* -s is repeating the errors, with their counts */
    uint64_t listed_count; /* of the error that comes next */
};

struct memcheck_log {
    struct memcheck_report *report;
    struct stream *stream;
    VECTOR(struct process_state) states; /* by process */
    struct checked_process *process;     /* those of the line in hand */
    struct process_state *state;
};

/* Finds "==123==" or "==00:00:00:01.250 123==", and gives what follows it. */
static bool split_prefix(struct slice line, uint64_t *pid, struct slice *message)
{
    for (size_t at; (at = slice_starts(line, "==") ? 0 : slice_find(line, "==")) != SLICE_NOT_FOUND;) {
        struct slice rest = slice_from(line, at + 2);
        line = slice_from(line, at + 1);
        if (!number_take_u64(&rest, pid))
            continue;
        if (slice_starts(rest, ":")) {
            while (rest.length && (is_digit(*rest.data) || *rest.data == ':' || *rest.data == '.'))
                rest = slice_from(rest, 1);
            if (!slice_take(&rest, " ") || !number_take_u64(&rest, pid))
                continue;
        }
        if (slice_take(&rest, "==") && (rest.length == 0 || is_blank(*rest.data))) {
            *message = slice_trim(rest);
            return true;
        }
    }
    return false;
}

static bool is_error_heading(struct slice message)
{
    return slice_fits_any(message, slice_starts, error_headings, COUNT_OF(error_headings));
}

static bool is_banner(struct slice message)
{
    return slice_starts(message, "Memcheck, a memory error detector");
}

/* The tool's name, if this is its banner: "Massif, a heap profiler". */
static struct slice other_tool(struct slice message)
{
    static const char *const tools[] = {"Massif", "Callgrind", "Cachegrind", "DHAT",    "Helgrind",
                                        "drd",    "Lackey",    "Nulgrind",   "exp-bbv", "exp-sgcheck"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        struct slice rest = message;
        if (slice_take(&rest, tools[i]) && slice_starts(rest, ", "))
            return slice_of(tools[i]);
    }
    return (struct slice){0};
}

bool memcheck_is_own_line(struct slice line)
{
    uint64_t pid;
    struct slice message;
    struct loss_record record;
    return split_prefix(line, &pid, &message) &&
           (is_banner(message) || slice_is(message, "HEAP SUMMARY:") || slice_is(message, "LEAK SUMMARY:") ||
            memcheck_parse_record(message, &record) || is_error_heading(message));
}

bool memcheck_is_other_tools_line(struct slice line)
{
    uint64_t pid;
    struct slice message;
    return split_prefix(line, &pid, &message) && other_tool(message).length;
}

static void open_item(struct memcheck_log *log, enum open_item item)
{
    log->state->open = item;
    log->state->has_reached_main = false;
    log->state->first_frame = log->process->frames.count;
}

static void close_item(struct memcheck_log *log)
{
    struct process_state *state = log->state;
    const struct frame_range stack = {state->first_frame, log->process->frames.count - state->first_frame};
    state->record.stack = state->error.stack = stack;
    if (state->open == RECORD_OPEN)
        memcheck_add_record(log->report, log->process, &state->record);
    else if (state->open == ERROR_OPEN)
        diag_allocated(log->stream->diag, vector_push(&log->process->errors, state->error));
    state->open = NOTHING_OPEN;
}

static void set_fact(struct memcheck_log *log, enum process_fact fact, struct slice value)
{
    log->process->facts[fact] = builder_string(log->report->frames.builder, slice_trim(value));
}

/* "definitely lost: 1,200,040 bytes in 1,201 blocks". The figures of a check that shows changes do not parse. */
static void read_summary_line(struct memcheck_log *log, struct slice message)
{
    struct slice label, figures;
    struct leak_size size;
    if (!slice_split(message, ":", &label, &figures))
        return;
    struct slice rest = slice_trim(figures);
    if (!memcheck_take_figure(&rest, &size.bytes) || !slice_take(&rest, " bytes in ") ||
        !memcheck_take_figure(&rest, &size.blocks) || !slice_starts(rest, " blocks"))
        return;
    for (size_t kind = 0; kind < LEAK_KINDS; kind++) {
        if (!slice_is(label, memcheck_leak_kind_names[kind]))
            continue;
        if (log->state->summary_is_next)
            memcheck_start_summary(log->process);
        log->state->summary_is_next = false;
        log->process->summary[kind] = size;
    }
    if (slice_is(label, "suppressed") && !log->state->summary_is_next)
        set_fact(log, PROCESS_SUPPRESSED, figures);
}

/* "7 errors from 3 contexts". Each context was printed once, and a leak never repeats. */
static void read_error_summary(struct memcheck_log *log, struct slice summary)
{
    set_fact(log, PROCESS_ERRORS, summary);
    log->state->awaits_end = false;
    uint64_t errors, contexts;
    if (!log->state->lists_errors && memcheck_take_figure(&summary, &errors) && slice_take(&summary, " errors from ") &&
        memcheck_take_figure(&summary, &contexts) && errors >= contexts)
        log->process->repeated_errors = errors - contexts;
}

/* A line that starts with a figure: a loss record, or "5 errors in context 1 of 2:". */
static void read_figure_line(struct memcheck_log *log, struct slice message)
{
    struct process_state *state = log->state;
    uint64_t count;
    if (memcheck_parse_record(message, &state->record)) {
        open_item(log, RECORD_OPEN);
    } else if (slice_has(message, "loss record") && !memcheck_shows_changes(message)) {
        diag_warn_partial(log->stream->diag, stream_where(log->stream), "left out a damaged loss record: %.*s",
                          SLICE_SHOWN(message));
    } else if (memcheck_take_figure(&message, &count) && slice_starts(message, " errors in context ")) {
        if (!state->lists_errors) {
            log->process->errors.count = 0;
            log->process->repeated_errors = 0;
        }
        state->lists_errors = state->awaits_end = true;
        state->listed_count = count;
    }
}

static void open_error(struct memcheck_log *log, struct slice heading)
{
    struct process_state *state = log->state;
    state->error = (struct memory_error){.heading = builder_string(log->report->frames.builder, heading),
                                         .count = state->lists_errors ? state->listed_count : 1};
    open_item(log, ERROR_OPEN);
}

static void read_heading(struct memcheck_log *log, struct slice message)
{
    struct process_state *state = log->state;
    if (is_error_heading(message)) {
        open_error(log, message);
    } else if (slice_is(message, "LEAK SUMMARY:")) {
        state->summary_is_next = state->is_in_summary = true;
    } else if (slice_is(message, "HEAP SUMMARY:")) {
        log->process->check_is_over = true;
    } else if (slice_ends(message, "no leaks are possible") || slice_ends(message, "no leaks are possible.")) {
        log->process->check_is_over = true;
        memcheck_start_summary(log->process);
    } else if (slice_take(&message, "ERROR SUMMARY: ")) {
        read_error_summary(log, message);
    } else if (slice_take(&message, "Command:")) {
        set_fact(log, PROCESS_COMMAND, message);
    } else if (slice_take(&message, "in use at exit:")) {
        set_fact(log, PROCESS_IN_USE, message);
    } else if (slice_take(&message, "total heap usage:")) {
        set_fact(log, PROCESS_HEAP_USAGE, message);
    } else if (is_banner(message)) {
        state->awaits_end = true;
        state->lists_errors = false;
    } else if (log->report->other_tool.length == 0) {
        text_append(&log->report->other_tool, other_tool(message));
    }
    memcheck_note_version(log->report, message);
}

static bool is_frame_of_main(struct slice message)
{
    return (slice_starts(message, "by 0x") || slice_starts(message, "at 0x")) && slice_ends(message, ")") &&
           slice_starts(slice_from(message, slice_find_byte(message, ':')), ": main (");
}

static void read_message(struct memcheck_log *log, struct slice message)
{
    log->state->has_reached_main |= is_frame_of_main(message);
    if (slice_take(&message, "by ") || slice_take(&message, "at ")) {
        if (log->state->open != NOTHING_OPEN) {
            const uint32_t frame = valgrind_frames_add_text(&log->report->frames, message);
            diag_allocated(log->stream->diag, vector_push(&log->process->frames, frame));
        }
        return;
    }
    close_item(log);
    if (message.length == 0) {
        log->state->is_in_summary = false;
    } else if (is_digit(*message.data)) {
        read_figure_line(log, message);
    } else {
        if (log->state->is_in_summary)
            read_summary_line(log, message);
        read_heading(log, message);
    }
}

static bool select_process(struct memcheck_log *log, uint64_t pid)
{
    const uint32_t index = memcheck_process(log->report, pid);
    if (index == NO_ID || !diag_allocated(log->stream->diag, vector_extend(&log->states, (size_t)index + 1, 0)))
        return false;
    log->process = &log->report->processes.items[index];
    log->state = &log->states.items[index];
    return true;
}

/* Whether a last line without a newline can be trusted. A bare prefix ends a stack, or is what is left of a frame. */
static bool is_surely_whole(const struct memcheck_log *log, struct slice line, struct slice message)
{
    if (is_frame_of_main(message))
        return true;
    if (message.length == 0)
        return !slice_ends(line, "  ") && log->process->frames.count > log->state->first_frame + 1;
    return log->state->open == NOTHING_OPEN && !is_digit(*message.data) &&
           (slice_ends(message, ")") || slice_ends(message, " blocks") || slice_ends(message, "are possible"));
}

/* A record that was pasted lacks the empty line that ends it. */
static void end_processes(struct memcheck_log *log)
{
    const struct where file = {log->stream->name, 0};
    for (size_t i = 0; i < log->states.count; i++) {
        log->process = &log->report->processes.items[i];
        log->state = &log->states.items[i];
        if (log->state->has_reached_main)
            close_item(log);
        if (log->state->open != NOTHING_OPEN)
            diag_warn_partial(log->stream->diag, file, "the log ends inside a record, which is left out");
        else if (log->state->awaits_end)
            diag_warn_partial(
                log->stream->diag, file,
                "a process has no ERROR SUMMARY: it was killed or the log is cut off, so leaks may be missing");
    }
}

void memcheck_read_text(struct memcheck_report *report, struct stream *stream)
{
    struct memcheck_log log = {.report = report, .stream = stream};
    struct slice line, message;
    uint64_t pid;
    while (diag_ok(stream->diag) && stream_line(stream, &line)) {
        if (!split_prefix(line, &pid, &message) || !select_process(&log, pid))
            continue;
        if (!stream->line_is_unfinished || is_surely_whole(&log, line, message))
            read_message(&log, message);
        else if (message.length && is_digit(*message.data) && log.state->open == NOTHING_OPEN)
            open_item(&log, RECORD_OPEN);
    }
    end_processes(&log);
    vector_free(&log.states);
}
