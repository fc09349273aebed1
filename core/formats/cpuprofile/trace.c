/* The CPU profiles inside a trace. An event's name may come after its data, so the data is read first and dropped if
 * the event turns out to be of another kind. */
#include "core/formats/cpuprofile/trace.h"

#include "core/base/compare.h"
#include "core/base/sort.h"
#include "core/formats/cpuprofile/figures.h"

enum trace_event_kind { EVENT_OTHER, EVENT_THREAD_NAME, EVENT_PROFILE_START, EVENT_PROFILE_CHUNK, EVENT_WHOLE_PROFILE };

struct trace_event {
    enum trace_event_kind kind;
    uint32_t pid, tid, id; /* in `words` */
    uint32_t profile;      /* once they are sorted out */
    double time;
    struct v8_part part;
};

struct trace_profile {
    uint32_t pid, tid;
    bool has_start;
};

typedef VECTOR(struct trace_profile) profile_list;

static enum trace_event_kind read_kind(struct json *json)
{
    static const char *const names[] = {
        [EVENT_THREAD_NAME] = "thread_name",
        [EVENT_PROFILE_START] = "Profile",
        [EVENT_PROFILE_CHUNK] = "ProfileChunk",
        [EVENT_WHOLE_PROFILE] = "CpuProfile",
    };
    struct slice name;
    if (json_string(json, &name))
        for (size_t kind = EVENT_THREAD_NAME; kind < COUNT_OF(names); kind++)
            if (slice_is(name, names[kind]))
                return (enum trace_event_kind)kind;
    return EVENT_OTHER;
}

static uint32_t intern_word(struct v8_content *content, struct v8_trace *trace, struct slice word)
{
    const uint32_t id = strings_intern(&trace->words, word);
    diag_allocated(content->diag, id != NO_ID);
    return id;
}

static void read_word(struct v8_content *content, struct v8_trace *trace, uint32_t *id)
{
    struct slice word;
    if (json_string_or_number(&content->json, &word))
        *id = intern_word(content, trace, word);
}

static void read_data(struct v8_content *content, struct v8_part *part)
{
    struct slice key;
    const bool is_object = json_enter_object(&content->json);
    while (is_object && json_next_member(&content->json, &key))
        if (slice_is(key, "cpuProfile"))
            v8_read_profile(content, part);
        else if (slice_is(key, "timeDeltas"))
            v8_read_member(content, part, key);
}

static void read_arguments(struct v8_content *content, struct v8_trace *trace, struct v8_part *part)
{
    struct slice key, name;
    const bool is_object = json_enter_object(&content->json);
    while (is_object && json_next_member(&content->json, &key))
        if (slice_is(key, "data"))
            read_data(content, part);
        else if (slice_is(key, "name") && json_string(&content->json, &name))
            text_append(&trace->name, name);
}

/* False when memory runs out. */
static bool keep_event(struct v8_content *content, struct v8_trace *trace, struct trace_event *event)
{
    if (event->kind >= EVENT_PROFILE_START) {
        v8_end_part(content, &event->part);
        return vector_push(&trace->events, *event);
    }
    v8_drop_part(content, &event->part);
    if (event->kind != EVENT_THREAD_NAME)
        return true;
    const uint32_t name = intern_word(content, trace, text_slice(&trace->name));
    return !trace->name.failed && name != NO_ID &&
           id_map_put(&trace->thread_names, id_pair(event->pid, event->tid), name);
}

static void read_event(struct v8_content *content, struct v8_trace *trace, uint32_t absent)
{
    struct json *json = &content->json;
    struct trace_event event = {.pid = absent, .tid = absent, .id = absent, .part = v8_begin_part(content)};
    struct slice key;
    text_truncate(&trace->name, 0);
    const bool is_object = json_enter_object(json);
    while (is_object && json_next_member(json, &key))
        if (slice_is(key, "name"))
            event.kind = read_kind(json);
        else if (slice_is(key, "args"))
            read_arguments(content, trace, &event.part);
        else if (slice_is(key, "ts"))
            json_double(json, &event.time);
        else if (slice_is(key, "pid"))
            read_word(content, trace, &event.pid);
        else if (slice_is(key, "tid"))
            read_word(content, trace, &event.tid);
        else if (slice_is(key, "id"))
            read_word(content, trace, &event.id);
    if (json_ok(json))
        diag_allocated(content->diag, keep_event(content, trace, &event));
}

void v8_read_trace(struct v8_content *content, struct v8_trace *trace)
{
    const uint32_t absent = intern_word(content, trace, SLICE("0"));
    const bool is_array = json_enter_array(&content->json);
    while (is_array && json_next_item(&content->json))
        read_event(content, trace, absent);
}

static int compare_times(const void *context, uint32_t a, uint32_t b)
{
    const struct trace_event *events = context;
    return THREE_WAY(events[a].time, events[b].time);
}

static int compare_profiles(const void *context, uint32_t a, uint32_t b)
{
    const struct trace_event *events = context;
    return THREE_WAY(events[a].profile, events[b].profile);
}

/* A chunk continues the latest profile of its pid and id. Its own tid is the sampler's, and serves only until the
 * event that starts the profile is found. */
static bool assign_event(struct trace_event *event, profile_list *profiles, struct id_map *latest)
{
    const uint64_t key = id_pair(event->pid, event->id);
    const bool is_whole = event->kind == EVENT_WHOLE_PROFILE, is_start = event->kind == EVENT_PROFILE_START;
    event->profile = is_whole ? NO_ID : id_map_get(latest, key);
    if (event->profile == NO_ID || (is_start && profiles->items[event->profile].has_start)) {
        event->profile = (uint32_t)profiles->count;
        if (!vector_push(profiles, (struct trace_profile){.pid = event->pid, .tid = event->tid}) ||
            (!is_whole && !id_map_put(latest, key, event->profile)))
            return false;
    }
    if (is_start)
        profiles->items[event->profile] = (struct trace_profile){event->pid, event->tid, true};
    return true;
}

/* Fills `order` with the events by profile, and within one by time. False when memory runs out. */
static bool sort_events(struct v8_trace *trace, id_vector *order, profile_list *profiles)
{
    struct trace_event *events = trace->events.items;
    struct id_map latest = {0};
    bool has_memory = true;
    for (uint32_t i = 0; has_memory && i < trace->events.count; i++)
        has_memory = vector_push(order, i);
    has_memory = has_memory && sort_ids(order->items, order->count, compare_times, events);
    for (size_t i = 0; has_memory && i < order->count; i++)
        has_memory = assign_event(&events[order->items[i]], profiles, &latest);
    id_map_free(&latest);
    return has_memory && sort_ids(order->items, order->count, compare_profiles, events);
}

#define SEVERAL_PROCESSES (NO_ID - 1)

/* Notes for each tid the process that has it. False when memory runs out. */
static bool find_owners(const profile_list *profiles, struct id_map *owners)
{
    for (size_t i = 0; i < profiles->count; i++) {
        const struct trace_profile *profile = &profiles->items[i];
        const uint32_t owner = id_map_intern(owners, profile->tid, profile->pid);
        if (owner == NO_ID || (owner != profile->pid && !id_map_put(owners, profile->tid, SEVERAL_PROCESSES)))
            return false;
    }
    return true;
}

static thread_id thread_of(struct v8_content *content, const struct v8_trace *trace,
                           const struct trace_profile *profile, const struct id_map *owners)
{
    struct text id = {0};
    if (id_map_get(owners, profile->tid) == SEVERAL_PROCESSES) {
        text_append(&id, strings_get(&trace->words, profile->pid));
        text_append_byte(&id, '/');
    }
    text_append(&id, strings_get(&trace->words, profile->tid));
    const uint32_t name = id_map_get(&trace->thread_names, id_pair(profile->pid, profile->tid));
    diag_allocated(content->diag, !id.failed);
    const thread_id thread =
        builder_thread(content->builder, text_slice(&id), name == NO_ID ? SLICE("") : strings_get(&trace->words, name));
    text_free(&id);
    return thread;
}

bool v8_build_trace(struct v8_content *content, struct v8_trace *trace)
{
    id_vector order = {0};
    profile_list profiles = {0};
    struct id_map owners = {0};
    VECTOR(struct v8_part) parts = {0};
    bool has_samples = false;
    diag_allocated(content->diag, sort_events(trace, &order, &profiles) && find_owners(&profiles, &owners) &&
                                      vector_reserve(&parts, order.count));
    for (uint32_t profile = 0, next = 0; profile < profiles.count && diag_step(content->diag, 0); profile++) {
        for (parts.count = 0; next < order.count && trace->events.items[order.items[next]].profile == profile; next++)
            parts.items[parts.count++] = trace->events.items[order.items[next]].part;
        const thread_id thread = thread_of(content, trace, &profiles.items[profile], &owners);
        has_samples |= v8_build_profile(content, parts.items, parts.count, thread);
    }
    vector_free(&order);
    vector_free(&profiles);
    id_map_free(&owners);
    vector_free(&parts);
    return has_samples;
}

void v8_trace_free(struct v8_trace *trace)
{
    vector_free(&trace->events);
    strings_free(&trace->words);
    id_map_free(&trace->thread_names);
    text_free(&trace->name);
}
