/* Files that are often taken for profiles, and what to open instead. */
#include "core/formats/load/mistakes.h"

#define ELF_MAGIC "\177ELF"
#define USE_CPU_PROF "; record with `node --cpu-prof`, and open the .cpuprofile"
#define USE_PERF_RECORD "; open the perf.data of `perf record -g COMMAND`"
#define MEMRAY "is memray's capture, which ncprof does not read; record with heaptrack or massif"

enum { BYTES_SEARCHED = 4096 };

bool mistake_is_program(const struct source_head *head)
{
    return slice_starts(head->bytes, ELF_MAGIC);
}

const char *mistake_by_signature(const struct source_head *head)
{
    static const struct {
        const char *start, *advice;
    } mistakes[] = {
        {ELF_MAGIC, "is a program, not a profile; open the file that a profiler wrote of it, or make one with "
                    "`ncprof record --tool=perf -- PROGRAM`"},
        {"PK\3\4", "is a zip archive; unpack it first (tar archives open as they are)"},
        {"BZh91AY", "is compressed with bzip2; open it as `bzcat FILE | ncprof`"},
        {"\4\"M\30", "is compressed with lz4; open it as `lz4cat FILE | ncprof`"},
        {"\211PNG", "is a picture; open the profile that it was drawn from"},
        {"%PDF-", "is a PDF; open the profile that it was drawn from"},
    };
    if (slice_starts(head->bytes, "\4\"M\30") && slice_has(slice_head(head->bytes, 32), "memray"))
        return MEMRAY;
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        if (slice_starts(head->bytes, mistakes[i].start))
            return mistakes[i].advice;
    }
    const struct slice start = slice_trim_start(slice_head(head->text, 1024));
    if (slice_starts(start, "<") && slice_has(start, "<svg"))
        return "is a picture; open the profile or the folded stacks that it was drawn from";
    return NULL;
}

/* A file starts with `start`, and has `words` near it. Either may be empty. */
static const struct {
    const char *start, *words, *advice;
} known_files[] = {
    {"", "Performance counter stats for", "is from `perf stat`, which counts the whole run only" USE_PERF_RECORD},
    {"", "Source code & Disassembly of", "is from `perf annotate`" USE_PERF_RECORD ", and see its source view"},
    {"", "\n# Baseline  ", "is from `perf diff`; compare the recordings with `ncprof --baseline=OLD.data NEW.data`"},
    {"", "  [.] ",
     "looks like `perf report` in a layout that cannot be read; keep its headings and its Overhead, or open perf.data"},
    {"", "Debuggee command was:", "is heaptrack_print's report; open the heaptrack file that it was made from"},
    {"", "flat  flat%   sum%", "is pprof's report; open the profile that it was made from"},
    {"", "PeriodType: ", "is pprof's listing; open the profile that it was made from"},
    {"Total: ", "% ", "is the report of google-pprof or jeprof; open the profile that it was made from"},
    {"", "%Time    Exclusive    Inclusive", "is the report of TAU's pprof; open the folder with the profile.* files"},
    {"go 1.", " trace", "is Go's execution trace; `go tool trace -pprof=sched FILE | ncprof` shows its waits"},
    {"v8-version,", "", "is the log of `node --prof`" USE_CPU_PROF},
    {"", "Statistical profiling result from", "is the report of `node --prof-process`" USE_CPU_PROF},
    {"{", "\"node_fields\"", "is a V8 heap snapshot, which holds objects and no stacks; open it in Chrome's DevTools"},
    {"{", "\"start_call_stack\"",
     "is pyinstrument's session; open it as `pyinstrument --load FILE -r speedscope | ncprof`"},
    {"{", "\"root_frame\"", "is pyinstrument's own JSON; record with `pyinstrument -r speedscope -o FILE`"},
    {"", "/_//_/// /_\\", "is pyinstrument's report; record with `pyinstrument -r speedscope -o FILE`"},
    {"\200", "YFuncStats", "is yappi's own file; save the statistics with type=\"pstat\""},
    {"", "Clock type: ", "is yappi's report; save the statistics with type=\"pstat\""},
    {"memray", "", MEMRAY},
    {"FLR", "", "is a Java Flight Recording; turn it into stacks with async-profiler's `jfrconv -o collapsed`"},
    {"{", "\"stackwalk\"",
     "is a profile of the Firefox Profiler or samply, which ncprof does not read" USE_PERF_RECORD},
    {"{", "\"missed_samples\"",
     "is stackprof's JSON, which ncprof does not read; record with `rbspy record --format speedscope`"},
    {"", "\n@[\n", "is bpftrace's output; fold it first, as with FlameGraph's stackcollapse-bpftrace.pl"},
    {"CPU ", "FUNCTION:NAME", "is DTrace's output; fold it first, as with FlameGraph's stackcollapse.pl"},
    {"adcg", "", "holds gcov's counts; open the gmon.out of a program built with -pg"},
    {"digraph ", "", "is a graph for Graphviz; open the profile that it was drawn from"},
    {"<", "<html", "is a web page; open the profile that it was made from"},
};

const char *mistake_by_words(const struct source_head *head)
{
    const struct slice text = slice_trim_start(slice_head(head->text, BYTES_SEARCHED));
    for (size_t i = 0; i < COUNT_OF(known_files); i++) {
        const char *words = known_files[i].words;
        if (slice_starts(text, known_files[i].start) && (!*words || slice_has(text, words)))
            return known_files[i].advice;
    }
    return NULL;
}
