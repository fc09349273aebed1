/* Naming TAU's metrics, and choosing the default. */
#include "core/formats/tau/metrics.h"

#include <stdio.h>

#include "core/base/find_or_add.h"
#include "core/base/limits.h"
#include "core/base/sort.h"

#define MICROSECONDS 1e6
enum { LONGEST_NAME = 200, NAME_SIZE = LONGEST_NAME + sizeof "samples:" };

/* In order of preference. */
static const char *const clocks[] = {
    "TIME",        "GET_TIME_OF_DAY", "CLOCK_GET_TIME", "LINUX_TIMERS",      "P_WALL_CLOCK_TIME",
    "PAPI_TIME",   "BGL_TIMERS",      "BGP_TIMERS",     "BGQ_TIMERS",        "CRAY_TIMERS",
    "TAUGPU_TIME", "CPU_TIME",        "P_VIRTUAL_TIME", "PAPI_VIRTUAL_TIME",
};

/* What is no clock ranks last. */
static size_t clock_rank(struct slice name)
{
    size_t rank = 0;
    while (rank < COUNT_OF(clocks) && !slice_equal_ignoring_case(name, slice_of(clocks[rank])))
        rank++;
    return rank;
}

static enum unit unit_of(struct slice name)
{
    if (clock_rank(name) < COUNT_OF(clocks))
        return UNIT_SECONDS;
    return slice_is(name, "TAU_MPI_MESSAGE_SIZE") ? UNIT_BYTES : UNIT_COUNT;
}

uint32_t tau_metric(struct tau_metrics *metrics, struct slice name, struct where where, struct diag *diag)
{
    name = slice_head(slice_trim(name), LONGEST_NAME);
    const uint32_t metric = find_or_add_by_text(&metrics->list, &metrics->names, name.length ? name : SLICE("TIME"), 0);
    if (!diag_allocated(diag, metric != NO_ID))
        return NO_ID;
    if (metric >= LIMIT_METRICS / 2) { /* each may bring one of samples */
        diag_fail(diag, where, "the profile passes the limit of %d metrics", LIMIT_METRICS / 2);
        return NO_ID;
    }
    return metric;
}

static struct slice samples_name(struct slice name, char storage[NAME_SIZE])
{
    snprintf(storage, NAME_SIZE, "samples:%.*s", (int)name.length, name.data);
    return slice_of(storage);
}

column_id tau_metric_column(const struct tau_metrics *metrics, uint32_t metric, bool of_samples,
                            struct builder *builder)
{
    char storage[NAME_SIZE];
    const struct slice name = strings_get(&metrics->names, metric);
    return builder_column(builder, of_samples ? samples_name(name, storage) : name,
                          unit_of(name) == UNIT_SECONDS ? MICROSECONDS : 1);
}

void tau_metrics_merge(struct tau_metrics *metrics, const struct tau_metrics *more, struct diag *diag)
{
    for (uint32_t i = 0; i < more->list.count; i++) {
        const uint32_t metric = tau_metric(metrics, strings_get(&more->names, i), NOWHERE, diag);
        if (metric == NO_ID)
            return;
        metrics->list.items[metric].content |= more->list.items[i].content;
        metrics->list.items[metric].thread_count += more->list.items[i].thread_count;
    }
}

static enum detail detail_of(uint32_t content)
{
    if (!(content & (TAU_HAS_ARCS | TAU_HAS_STACKS)))
        return DETAIL_FLAT;
    return content & (TAU_HAS_ARCS | TAU_HAS_FLAT_THREAD) ? DETAIL_ARCS : DETAIL_STACKS;
}

static int compare_preference(const void *context, uint32_t a, uint32_t b)
{
    const struct slice first = strings_get(context, a);
    const struct slice second = strings_get(context, b);
    if (clock_rank(first) != clock_rank(second))
        return clock_rank(first) < clock_rank(second) ? -1 : 1;
    return slice_compare(first, second);
}

static void declare(const struct tau_metrics *metrics, uint32_t metric, bool of_samples, bool is_default,
                    struct builder *builder)
{
    char storage[NAME_SIZE];
    char description[2 * NAME_SIZE];
    const struct slice name = strings_get(&metrics->names, metric);
    snprintf(description, sizeof description, "TAU's %.*s, as %s.", (int)name.length, name.data,
             of_samples ? "sampling found it: the same cost as the timers hold, in finer parts"
                        : "its timers measured it");
    const struct metric_spec spec = {
        .name = of_samples ? samples_name(name, storage) : name,
        .description = description,
        .unit = unit_of(name),
        .detail = of_samples ? DETAIL_STACKS : detail_of(metrics->list.items[metric].content),
        .priority = is_default && !of_samples,
    };
    const column_id column = tau_metric_column(metrics, metric, of_samples, builder);
    builder_metric_of_columns(builder, &spec, &column, 1);
    if (is_default && (of_samples || spec.unit == UNIT_SECONDS))
        builder_rename_metric(builder, spec.name, of_samples ? SLICE("samples") : SLICE("time"));
}

static void warn_of_gaps(const struct tau_metrics *metrics, uint32_t metric, size_t thread_count, struct diag *diag)
{
    const size_t missing = thread_count - metrics->list.items[metric].thread_count;
    if (thread_count > metrics->list.items[metric].thread_count)
        diag_warn(diag, NOWHERE, "%.*s is missing for %zu of the %zu threads, so its sums leave them out",
                  SLICE_SHOWN(strings_get(&metrics->names, metric)), missing, thread_count);
}

void tau_metrics_declare(const struct tau_metrics *metrics, struct builder *builder, struct diag *diag)
{
    uint32_t order[LIMIT_METRICS];
    size_t count = 0;
    for (uint32_t metric = 0; metric < metrics->list.count; metric++)
        if (metrics->list.items[metric].content)
            order[count++] = metric;
    if (!diag_allocated(diag, sort_ids(order, count, compare_preference, &metrics->names)))
        return;
    for (size_t i = 0; i < count; i++) {
        warn_of_gaps(metrics, order[i], builder_so_far(builder)->threads.count, diag);
        if (metrics->list.items[order[i]].content & TAU_HAS_TIMERS)
            declare(metrics, order[i], false, i == 0, builder);
    }
    for (size_t i = 0; i < count; i++)
        if (metrics->list.items[order[i]].content & TAU_HAS_SAMPLES)
            declare(metrics, order[i], true, i == 0, builder);
}

void tau_metrics_free(struct tau_metrics *metrics)
{
    strings_free(&metrics->names);
    vector_free(&metrics->list);
}
