/* Leaks and errors from valgrind's memcheck, as text or XML. The logs of valgrind's other tools are refused here. */
#include "core/formats/memcheck/report.h"
#include "core/formats/reader.h"

/* Tools that write their profile to a file apart from their log. */
static const struct {
    const char *tool, *file;
} profile_files[] = {
    {"Massif", "massif.out.PID"},
    {"Callgrind", "callgrind.out.PID"},
    {"Cachegrind", "cachegrind.out.PID"},
    {"DHAT", "dhat.out.PID"},
};

static bool is_xml(struct slice head)
{
    return slice_has(head, "<valgrindoutput>");
}

static enum certainty probe(const struct source_head *head)
{
    if (is_xml(head->text))
        return SIGNATURE;
    enum certainty certainty = NOT_MINE;
    struct slice text = slice_has(head->text, "==") ? head->text : SLICE("");
    for (struct slice line; slice_take_line(&text, &line);) {
        if (memcheck_is_own_line(line))
            return LINES_FIT;
        if (memcheck_is_other_tools_line(line))
            certainty = ONLY_TO_EXPLAIN;
    }
    return certainty;
}

static void refuse(const struct memcheck_report *report, struct diag *diag, struct where file)
{
    const struct slice tool = text_slice(&report->other_tool);
    for (size_t i = 0; i < COUNT_OF(profile_files); i++) {
        if (slice_equal_ignoring_case(tool, slice_of(profile_files[i].tool))) {
            diag_fail(diag, file, "this is the log of valgrind's %s, not its profile; open the file %s that it wrote",
                      profile_files[i].tool, profile_files[i].file);
            return;
        }
    }
    if (tool.length)
        diag_fail(diag, file,
                  "this is the output of valgrind's %.*s, which is no profile; "
                  "open that of memcheck, massif, callgrind, cachegrind or dhat",
                  SLICE_SHOWN(tool));
    else if (diag->partial)
        diag_fail(diag, file, "memcheck's report is cut off before its first whole record or summary");
    else
        diag_fail(diag, file, "memcheck made no leak check and found no error; run again with --leak-check=full");
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    struct memcheck_report report = {.frames = {.builder = reading->builder, .diag = reading->diag}};
    if (is_xml(slice_head(stream_peek(stream, SOURCE_HEAD_SIZE), SOURCE_HEAD_SIZE)))
        memcheck_read_xml(&report, stream);
    else
        memcheck_read_text(&report, stream);
    if (diag_allocated(reading->diag, !report.other_tool.failed) && diag_ok(reading->diag) &&
        !memcheck_build(&report, stream->name))
        refuse(&report, reading->diag, (struct where){stream->name, 0});
    memcheck_report_free(&report);
    return diag_ok(reading->diag);
}

const struct reader reader_memcheck = {
    .name = "memcheck",
    .summary = "leaks and errors from valgrind's memcheck, as text or XML",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] =
                "Memcheck reports only what was not freed by the end, and keeps 12 frames. For more:\n"
                "valgrind --leak-check=full --show-leak-kinds=all --num-callers=50 PROGRAM",
            [ADVICE_STACKS] = "Memcheck lists only the kinds of leak that it is asked for. To list all:\n"
                              "valgrind --leak-check=full --show-leak-kinds=all PROGRAM",
            [ADVICE_THREADS] = "Memcheck does not say which thread allocated. Each process is shown as a thread:\n"
                               "valgrind --leak-check=full --trace-children=yes PROGRAM",
            [ADVICE_TIMELINE] = "A leak check is of one moment. For memory over time:\nvalgrind --tool=massif PROGRAM",
            [ADVICE_SOURCE] = "Memcheck names files and lines where the program has debug data (-g). For whole paths:\n"
                              "valgrind --leak-check=full --fullpath-after= PROGRAM",
        },
};
