/* Events, threads and CPUs, as opreport lists them above a table. */
#include "core/formats/opreport/preamble.h"

#include <stdio.h>

struct opreport_thread {
    const char *id, *kind;
};

/* "NAME events (DESCRIPTION) with a unit mask of 0x00 (TEXT) count 100000" */
static bool add_event(struct opreport_preamble *preamble, struct slice text)
{
    const struct slice name = slice_take_word(&text);
    struct slice description = text, mask = {0}, rest = text;
    if (!slice_is(slice_take_word(&description), "events"))
        return true;
    slice_split(description, " with a unit mask of ", &description, &mask);
    description = slice_trim(description);
    if (slice_take(&description, "("))
        description = slice_head(description, slice_find_last_byte(description, ')'));
    const struct slice count = slice_take_last_word(&rest);
    const bool has_count = slice_is(slice_take_last_word(&rest), "count");

    /* One event can be counted under several masks. */
    const uint32_t known = strings_count(&preamble->event_names);
    const uint32_t id = strings_intern(&preamble->event_names, name);
    mask = slice_take_word(&mask);
    struct arena *arena = &preamble->arena;
    const struct opreport_event event = {
        .name = id == known ? arena_copy(arena, name)
                            : arena_format(arena, "%.*s:%.*s", SLICE_SHOWN(name), SLICE_SHOWN(mask)),
        .description = arena_format(arena, "Samples of the event: %.*s.", SLICE_SHOWN(description)),
        .period = arena_copy(arena, has_count ? count : SLICE("")),
    };
    return id != NO_ID && event.name && event.description && event.period && vector_push(&preamble->events, event);
}

bool opreport_preamble_add(struct opreport_preamble *preamble, struct slice line)
{
    static const struct {
        const char *start, *kind;
    } thread_lines[] = {
        {"Processes with a thread ID of ", ""},
        {"Processes with a thread group ID of ", "process"},
        {"Samples on CPU ", "CPU"},
    };
    line = slice_trim(line);
    if (slice_take(&line, "CPU: ")) {
        /* It is the first line of a report, so whatever came before it belongs to another. */
        opreport_preamble_free(preamble);
        preamble->cpu = arena_copy(&preamble->arena, line);
        return preamble->cpu != NULL;
    }
    if (slice_take(&line, "Counted "))
        return add_event(preamble, line);
    for (size_t i = 0; i < COUNT_OF(thread_lines); i++) {
        if (slice_take(&line, thread_lines[i].start)) {
            const struct opreport_thread thread = {arena_copy(&preamble->arena, slice_trim(line)),
                                                   thread_lines[i].kind};
            return thread.id && vector_push(&preamble->threads, thread);
        }
    }
    return true;
}

static column_id declare_event(struct builder *builder, const struct opreport_event *event, enum detail detail)
{
    if (event->period && *event->period)
        builder_metadata_format(builder, "events per sample", "%s of %s", event->period, event->name);
    const struct metric_spec spec = {
        .name = slice_of(event->name), .description = event->description, .unit = UNIT_COUNT, .detail = detail};
    return builder_metric(builder, &spec);
}

static struct scope declare_thread(struct builder *builder, const struct opreport_thread *thread)
{
    char name[64] = "";
    if (*thread->kind)
        snprintf(name, sizeof name, "%s %.40s", thread->kind, thread->id);
    return IN_THREAD(builder_thread(builder, slice_of(thread->id), slice_of(name)));
}

void opreport_preamble_declare(const struct opreport_preamble *preamble, struct opreport_graph *graph,
                               enum detail detail, struct opreport_group *groups, struct where where)
{
    struct builder *builder = graph->builder;
    const size_t count = graph->group_count;
    const bool are_threads = preamble->threads.count == count;
    const bool are_events = !are_threads && preamble->events.count == count;
    if (preamble->cpu)
        builder_metadata(builder, SLICE("cpu"), slice_of(preamble->cpu));
    if (!are_threads && !are_events && count > 1)
        diag_warn(graph->diag, where,
                  "the lines above the table do not say what its %zu groups of columns are, so "
                  "each is shown as a metric",
                  count);

    for (size_t i = 0; i < count; i++) {
        char numbered[32];
        struct opreport_event event = {.name = "samples"};
        if (are_events || (are_threads && preamble->events.count == 1)) {
            event = preamble->events.items[are_events ? i : 0];
        } else if (!are_threads && i > 0) {
            snprintf(numbered, sizeof numbered, "samples_%zu", i + 1);
            event.name = numbered;
        }
        groups[i].column = declare_event(builder, &event, detail);
        groups[i].scope = are_threads ? declare_thread(builder, &preamble->threads.items[i]) : WHOLE_RUN;
    }
}

void opreport_preamble_free(struct opreport_preamble *preamble)
{
    vector_free(&preamble->events);
    vector_free(&preamble->threads);
    strings_free(&preamble->event_names);
    arena_free(&preamble->arena);
    preamble->cpu = NULL;
}
