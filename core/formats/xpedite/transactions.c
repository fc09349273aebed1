/* Bounding transactions by their probes, and adding up their steps. */
#include "core/formats/xpedite/transactions.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/compare.h"
#include "core/base/find_or_add.h"

/* The words of a packed sample. */
enum { PROBE, COUNTER_COUNT, TICKS, COUNTERS };

static const uint64_t *next_sample(const uint64_t *sample)
{
    return sample + COUNTERS + sample[COUNTER_COUNT];
}

/* Readings pass 2^53, so they are subtracted before they become doubles. */
static double difference(uint64_t later, uint64_t earlier)
{
    return later >= earlier ? (double)(later - earlier) : -(double)(earlier - later);
}

static uint32_t stack_series(struct xpedite_thread *thread, const struct metric_spec *metric)
{
    return builder_series(thread->builder, IN_THREAD(thread->thread), builder_metric(thread->builder, metric),
                          FACT_STACK);
}

static void declare_time(struct xpedite_thread *thread)
{
    thread->calls = builder_series(thread->builder, IN_THREAD(thread->thread), COLUMN_CALLS, FACT_STACK);
    thread->time = stack_series(thread, &(struct metric_spec){
                                            .name = SLICE("time"),
                                            .description = "Time from one probe to the next, inside transactions.",
                                            .unit = UNIT_SECONDS,
                                            .detail = DETAIL_STACKS,
                                            .divisor = thread->frequency,
                                            .priority = 1,
                                        });
}

static void declare_counters(struct xpedite_thread *thread, uint64_t count)
{
    for (; thread->counter_count < count; thread->counter_count++) {
        char numbered[sizeof "Pmc-4294967295"];
        snprintf(numbered, sizeof numbered, "Pmc-%u", (unsigned)thread->counter_count + 1);
        const struct slice name = thread->info->counter_names[thread->counter_count];
        thread->counters[thread->counter_count] =
            stack_series(thread, &(struct metric_spec){
                                     .name = name.length && !slice_is(name, "time") ? name : slice_of(numbered),
                                     .description = "A hardware counter's rise from one probe to the next.",
                                     .unit = UNIT_COUNT,
                                     .detail = DETAIL_STACKS,
                                 });
    }
}

/* "A -> B"; or, if `to` is NO_ID, "[txn A]". Probes of one name meet in one function. */
static struct xpedite_span declare_span(struct xpedite_thread *thread, uint32_t from, uint32_t to)
{
    const struct xpedite_probe *probes = thread->probes->list.items;
    struct text name = {0};
    text_append_string(&name, to == NO_ID ? "[txn " : "");
    text_append(&name, probes[from].name);
    text_append_string(&name, to == NO_ID ? "]" : " -> ");
    if (to != NO_ID)
        text_append(&name, probes[to].name);
    diag_allocated(thread->diag, !name.failed);
    enum { MOST_MEBIBYTES = 64 };
    thread->bytes_of_span_names += name.length;
    if (thread->bytes_of_span_names > MOST_MEBIBYTES << 20)
        diag_fail(thread->diag, NOWHERE, "the names of the steps between probes pass the limit of %d MiB",
                  MOST_MEBIBYTES);
    const struct function_spec spec = {.name = text_slice(&name), .file = probes[from].file, .line = probes[from].line};
    const struct site_spec site = {
        .function = builder_function(thread->builder, &spec), .file = spec.file, .line = spec.line};
    struct xpedite_span span = {.site = builder_site(thread->builder, &site)};
    span.latency = builder_counter(thread->builder, spec.name, UNIT_SECONDS, thread->frequency);
    text_free(&name);
    return span;
}

static struct xpedite_span span_of(struct xpedite_thread *thread, uint32_t from, uint32_t to)
{
    const uint32_t index = find_or_add_by_number(&thread->spans, &thread->span_of_probes, id_pair(from, to), 0xff);
    if (!diag_allocated(thread->diag, index != NO_ID))
        return (struct xpedite_span){NO_ID, NO_ID};
    if (thread->spans.items[index].site == NO_ID)
        thread->spans.items[index] = declare_span(thread, from, to);
    return thread->spans.items[index];
}

static node_id count_span(struct xpedite_thread *thread, node_id parent, struct xpedite_span span, double ticks)
{
    const node_id node = builder_node(thread->builder, parent, span.site);
    builder_add_to(thread->builder, thread->calls, node, 1);
    builder_add_to(thread->builder, thread->time, node, parent == ROOT_NODE ? 0 : ticks);
    builder_observe(thread->builder, IN_THREAD(thread->thread), span.latency, ticks);
    return node;
}

static void count_step(struct xpedite_thread *thread, node_id transaction, const uint64_t *from, const uint64_t *to)
{
    const struct xpedite_span span = span_of(thread, (uint32_t)from[PROBE], (uint32_t)to[PROBE]);
    const node_id node = count_span(thread, transaction, span, difference(to[TICKS], from[TICKS]));
    if (to[TICKS] < from[TICKS])
        diag_warn(thread->diag, NOWHERE,
                  "the clock runs backwards between two probes, so some steps take negative time");
    const uint64_t shared = MIN(from[COUNTER_COUNT], to[COUNTER_COUNT]);
    declare_counters(thread, shared);
    for (size_t i = 0; i < shared; i++)
        builder_add_to(thread->builder, thread->counters[i], node, difference(to[COUNTERS + i], from[COUNTERS + i]));
}

/* Counts the first `length` words of the open transaction, and closes it. */
static void close_transaction(struct xpedite_thread *thread, size_t length)
{
    thread->open.count = thread->ended_at = 0;
    thread->has_stranger = false;
    if (length == 0)
        return;
    if (thread->transaction_count++ == 0)
        declare_time(thread);
    const uint64_t *first = thread->open.items;
    const uint64_t *last = first;
    while (next_sample(last) < first + length)
        last = next_sample(last);
    const node_id node = count_span(thread, ROOT_NODE, span_of(thread, (uint32_t)first[PROBE], NO_ID),
                                    difference(last[TICKS], first[TICKS]));
    for (const uint64_t *sample = first; sample < last; sample = next_sample(sample))
        count_step(thread, node, sample, next_sample(sample));
}

/* A transaction runs to the last end probe before the next one starts. One that begins before the open one has ended
 * is part of that. */
void xpedite_add_sample(struct xpedite_thread *thread, const struct xpedite_sample *sample)
{
    const struct xpedite_probe *probe = &thread->probes->list.items[sample->probe];
    const uint32_t flags = probe->flags;
    const bool starts = flags & (XPEDITE_BEGINS | XPEDITE_RESUMES);
    if ((starts || probe->may_resume) && (thread->ended_at || thread->has_stranger))
        close_transaction(thread, thread->ended_at);
    else if (flags & XPEDITE_RESUMES)
        close_transaction(thread, thread->open.count);
    if (!starts && thread->open.count == 0)
        return;

    if (!diag_allocated(thread->diag, vector_reserve(&thread->open, COUNTERS + sample->counter_count)))
        return;
    uint64_t *packed = thread->open.items + thread->open.count;
    packed[PROBE] = sample->probe;
    packed[COUNTER_COUNT] = sample->counter_count;
    packed[TICKS] = sample->ticks;
    memcpy(packed + COUNTERS, sample->counters, sample->counter_count * sizeof *packed);
    thread->open.count += COUNTERS + sample->counter_count;
    if (!starts && flags & (XPEDITE_ENDS | XPEDITE_SUSPENDS))
        thread->ended_at = thread->open.count;
}

void xpedite_lose_sample(struct xpedite_thread *thread)
{
    close_transaction(thread, thread->ended_at);
}

/* One unknown probe cannot part a transaction in two. But it may have ended it, if a start or another unknown probe
 * follows; and after an end it may have started the next. */
void xpedite_skip_stranger(struct xpedite_thread *thread, uint64_t return_site, struct where where, const char *list)
{
    diag_warn_partial(thread->diag, where,
                      "%s lists no probe at 0x%" PRIx64 ", so its samples are left out, and so is any transaction that "
                      "they leave in doubt",
                      list, return_site);
    if (thread->ended_at || (thread->has_stranger && thread->stranger_site != return_site))
        xpedite_lose_sample(thread);
    thread->has_stranger = thread->open.count > 0;
    thread->stranger_site = return_site;
}

void xpedite_end_thread(struct xpedite_thread *thread)
{
    close_transaction(thread, thread->ended_at);
    vector_free(&thread->open);
    vector_free(&thread->spans);
    id_map_free(&thread->span_of_probes);
}
