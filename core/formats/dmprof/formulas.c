/* The table of computed components. */
#include "core/formats/dmprof/formulas.h"

#include <math.h>

enum operand {
    NOTHING,
    STATISTIC,
    VIRTUAL_STATISTIC,
    MATCHED_TCMALLOC,
    MATCHED_MMAP,
    MATCHED_OTHER,
    MATCHED_ALLOCATOR,
    MATCHED_PROFILER,
    UNUSED_BY_ALLOCATOR,
    MAPPED_AND_UNHOOKED,
    ELAPSED_TIME,
};

struct formula {
    const char *name;
    const char *statistic;
    enum operand first, subtracted;
    bool is_part;
};

static const struct formula formulas[] = {
    {"tc-total-log", NULL, MATCHED_TCMALLOC, NOTHING, false},
    {"mmap-total-log", NULL, MATCHED_MMAP, NOTHING, false},
    {"other-total-log", NULL, MATCHED_OTHER, NOTHING, false},
    {"tc-total-record", "profiled-malloc", STATISTIC, NOTHING, false},
    {"mmap-total-record", "profiled-mmap", STATISTIC, NOTHING, false},
    {"mmap-total-record-vm", "profiled-mmap", VIRTUAL_STATISTIC, NOTHING, false},
    {"tc-no-log", "profiled-malloc", STATISTIC, MATCHED_TCMALLOC, false},
    {"mmap-no-log", "profiled-mmap", STATISTIC, MATCHED_MMAP, false},
    {"tc-total", NULL, MATCHED_ALLOCATOR, NOTHING, false},
    {"tc-unused", "profiled-malloc", UNUSED_BY_ALLOCATOR, NOTHING, true},
    {"total", "total", STATISTIC, NOTHING, false},
    {"absent", "absent", STATISTIC, NOTHING, false},
    {"file-exec", "file-exec", STATISTIC, NOTHING, false},
    {"file-nonexec", "file-nonexec", STATISTIC, NOTHING, false},
    {"anonymous", "anonymous", STATISTIC, NOTHING, false},
    {"stack", "stack", STATISTIC, NOTHING, false},
    {"other", "other", STATISTIC, NOTHING, false},
    {"total-vm", "total", VIRTUAL_STATISTIC, NOTHING, false},
    {"anonymous-vm", "anonymous", VIRTUAL_STATISTIC, NOTHING, false},
    {"other-vm", "other", VIRTUAL_STATISTIC, NOTHING, false},
    {"unhooked-absent", "nonprofiled-absent", STATISTIC, NOTHING, true},
    {"mustbezero", "total", STATISTIC, MAPPED_AND_UNHOOKED, true},
    {"total-exclude-profiler", "total", STATISTIC, MATCHED_PROFILER, false},
    /* Counters are in base units, so all three are in seconds. */
    {"second", NULL, ELAPSED_TIME, NOTHING, false},
    {"minute", NULL, ELAPSED_TIME, NOTHING, false},
    {"hour", NULL, ELAPSED_TIME, NOTHING, false},
};

const struct formula *dmprof_formula_named(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(formulas); i++)
        if (slice_is(name, formulas[i].name))
            return &formulas[i];
    return NULL;
}

bool dmprof_formula_is_part(const struct formula *formula)
{
    return formula->is_part;
}

enum unit dmprof_formula_unit(const struct formula *formula)
{
    return formula->first == ELAPSED_TIME ? UNIT_SECONDS : UNIT_BYTES;
}

/* NAN for version 3, which does not state unhooked memory. */
static struct footprint mapped_and_unhooked(const struct dump *dump)
{
    const struct footprint *mapped = dmprof_statistic(dump, "profiled-mmap");
    if (!mapped || !dmprof_statistic(dump, "nonprofiled-total"))
        return (struct footprint){NAN, NAN};
    struct footprint sum = *mapped;
    struct slice kind = {0};
    for (size_t i = 0; i < dump->statistics.count; i++)
        if (dmprof_is_unhooked_statistic(&dump->statistics.items[i], &kind))
            footprint_add(&sum, dump->statistics.items[i].size);
    return sum;
}

bool dmprof_evaluate(const struct formula *formula, const struct account *account, const struct matched_sums *sums,
                     struct footprint *value)
{
    const struct footprint none = {0};
    const struct footprint *statistic =
        formula->statistic ? dmprof_statistic(account->dump, formula->statistic) : &none;
    if (!statistic)
        return false;
    const struct footprint operands[] = {
        [NOTHING] = none,
        [STATISTIC] = *statistic,
        [VIRTUAL_STATISTIC] = {.rss = statistic->vss},
        [MATCHED_TCMALLOC] = sums->tcmalloc,
        [MATCHED_MMAP] = sums->mmap,
        [MATCHED_OTHER] = sums->other,
        [MATCHED_ALLOCATOR] = sums->allocator,
        [MATCHED_PROFILER] = sums->profiler,
        [UNUSED_BY_ALLOCATOR] = dmprof_account_unused(account, sums->allocator),
        [MAPPED_AND_UNHOOKED] = mapped_and_unhooked(account->dump),
        [ELAPSED_TIME] = {.rss = account->seconds},
    };
    *value = footprint_minus(operands[formula->first], operands[formula->subtracted]);
    return !isnan(value->rss);
}
