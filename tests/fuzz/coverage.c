/* Makes a target's coverage that of its own code. A load also runs every reader's probe, and then views that are chosen
 * by luck. If those counted, each reader's campaign would spend its time on them. The sanitizers watch all the code. */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"

struct coverage_edge {
    const char *address;
    uintptr_t starts_function;
};

/* The linker's bounds of the table of edges, and of the counter that each has. */
extern const struct coverage_edge edges[] __asm__("__start___sancov_pcs");
extern uint8_t counters[] __asm__("__start___sancov_cntrs"), counters_end[] __asm__("__stop___sancov_cntrs");
void symbolize(const void *return_address, const char *format, char *out,
               size_t size) __asm__("__sanitizer_symbolize_pc");

struct counter_range {
    size_t first, end;
};

static VECTOR(struct counter_range) forgotten;

/* Appends parts of the paths of a target's code, with blanks between them. */
static void append_own_code(const char *target, struct text *parts)
{
    static const struct {
        const char *target, *parts;
    } scopes[] = {
        {"detection", "core/formats/load/ core/input/source"},
        {"envelope", "core/formats/load/envelope core/input/mail core/input/web_page"},
        {"probes", "core/formats/"},
        {"tar", "core/input/tar core/input/source"},
        {"views", "core/query/ core/export/ views/"},
        {"ncprof", "core/formats/saved"},
        {"perf-report", "core/formats/perf_report core/formats/shared/"},
        {"gmon", "core/formats/gmon core/formats/gprof/"},
    };
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        if (strcmp(scopes[i].target, target) == 0)
            text_append_string(parts, scopes[i].parts);
    for (const struct reader *const *reader = readers; *reader && !parts->length; reader++)
        if (strcmp((*reader)->name, target) == 0)
            text_format(parts, "core/formats/%s.c core/formats/%s/ core/formats/shared/", target, target);
}

static bool is_function_in(const struct coverage_edge *start, struct slice parts)
{
    char files[BUFSIZ] = ""; /* of whatever is inlined there, and last of the function; each ends in a NUL */
    symbolize(start->address + 1, "%s", files, sizeof files - 1);
    struct slice file = {0};
    for (const char *next = files; *next; next += file.length + 1)
        file = slice_of(next);
    for (struct slice part; (part = slice_take_word(&parts)).length;)
        if (file.length && memmem(file.data, file.length, part.data, part.length))
            return true;
    return false;
}

void coverage_choose(const char *target)
{
    struct text parts = {0};
    append_own_code(target, &parts);
    const size_t count = (uintptr_t)counters_end - (uintptr_t)counters;
    size_t own_count = parts.length ? 0 : count; /* the small parsers run nothing else */
    bool is_own = false;
    for (size_t edge = 0; parts.length && edge < count; edge++) {
        if (edges[edge].starts_function)
            is_own = is_function_in(&edges[edge], text_slice(&parts));
        if (is_own)
            own_count++;
        else if (forgotten.count && vector_last(&forgotten).end == edge)
            vector_last(&forgotten).end++;
        else
            REQUIRE(vector_push(&forgotten, (struct counter_range){edge, edge + 1}));
    }
    text_free(&parts);
    (void)fprintf(stderr, "%zu edges count as coverage\n", own_count);
    REQUIRE(own_count > 0 && "llvm-symbolizer is installed");
}

void coverage_forget_the_rest(void)
{
    for (size_t i = 0; i < forgotten.count; i++)
        memset(counters + forgotten.items[i].first, 0, forgotten.items[i].end - forgotten.items[i].first);
}
