/* V8's CPU profiles, from Node, Deno and Chrome: alone, or inside a trace. */
#include "core/formats/cpuprofile/figures.h"
#include "core/formats/cpuprofile/trace.h"
#include "core/formats/reader.h"
#include "core/formats/shared/dump_names.h"

static enum certainty probe(const struct source_head *head)
{
    const struct slice text = json_head_document(head->text);
    if (slice_starts(text, "[")) {
        if (!slice_starts(slice_trim_start(slice_from(text, 1)), "{"))
            return NOT_MINE;
        return json_head_has_key(text, 2, "ph") ? JSON_KEYS_FIT : ONLY_TO_EXPLAIN;
    }
    if (json_head_has_key(text, 1, "head") && json_head_has_key(text, 2, "selfSize"))
        return ONLY_TO_EXPLAIN;
    const bool has_tree = json_head_has_key(text, 1, "nodes") || json_head_has_key(text, 1, "head") ||
                          json_head_has_key(text, 1, "profile");
    if ((has_tree && (json_head_has_key(text, JSON_ANY_DEPTH, "callFrame") ||
                      json_head_has_key(text, JSON_ANY_DEPTH, "functionName"))) ||
        json_head_has_key(text, 1, "traceEvents") || json_head_has_key(text, JSON_ANY_DEPTH, "timeDeltas"))
        return JSON_KEYS_FIT;
    /* Members come in any order, and these can fill the head. */
    if (!head->is_whole && (json_head_has_key(text, 1, "samples") || json_head_has_key(text, 1, "metadata") ||
                            (has_tree && json_head_has_key(text, 2, "samples"))))
        return LINES_FIT;
    return NOT_MINE;
}

/* Node writes a file for each thread: "CPU.DATE.TIME.PID.THREAD.SEQUENCE.cpuprofile". */
struct node_file_name {
    uint64_t pid, thread; /* the main thread is 0 */
};

static bool parse_node_file_name(const char *path, struct node_file_name *parts)
{
    struct slice name = name_without_compression(slice_base_name(slice_of(path)));
    uint64_t sequence, time, date;
    return slice_take_end(&name, ".cpuprofile") && name_take_number(&name, 1, &sequence) &&
           name_take_number(&name, 1, &parts->thread) && name_take_number(&name, 1, &parts->pid) &&
           name_take_number(&name, 1, &time) && name_take_number(&name, 1, &date) && slice_is(name, "CPU");
}

/* In a container every run has the same pid. The main thread starts first, so its name sorts before its workers'. */
static enum membership membership(const struct source_head *head, struct text *key)
{
    struct node_file_name parts;
    if (!parse_node_file_name(head->source->name, &parts))
        return RUN_OF_ITS_OWN;
    text_append(key, slice_through_last(slice_of(head->source->name), '/'));
    text_append_varint(key, parts.pid);
    return parts.thread == 0 ? FIRST_OF_RUN : PART_OF_RUN;
}

/* NO_ID for a file that is a whole run. */
static thread_id thread_of_file(const struct reading *reading, const char *path)
{
    struct node_file_name parts;
    if (reading->file_count == 1 || !parse_node_file_name(path, &parts))
        return NO_ID;
    return builder_thread(reading->builder, slice_base_name(slice_of(path)),
                          parts.thread ? SLICE("worker") : SLICE("main"));
}

struct v8_document {
    struct v8_content content;
    struct v8_part profile;
    struct v8_trace trace;
    bool is_trace;
};

static void read_document(struct v8_document *document)
{
    struct v8_content *content = &document->content;
    struct json *json = &content->json;
    document->profile = v8_begin_part(content);
    document->is_trace = json_peek(json) == JSON_ARRAY;
    struct slice key;
    if (document->is_trace)
        v8_read_trace(content, &document->trace);
    const bool is_object = json_enter_object(json);
    while (is_object && json_next_member(json, &key))
        if (slice_is(key, "traceEvents")) {
            document->is_trace = true;
            v8_read_trace(content, &document->trace);
        } else if (slice_is(key, "profile")) {
            v8_read_profile(content, &document->profile);
        } else {
            v8_read_member(content, &document->profile, key);
        }
    v8_end_part(content, &document->profile);
}

static bool refuse(const struct json *json, const char *if_whole, const char *if_not)
{
    if (json_ok(json))
        return diag_fail(json->stream->diag, (struct where){json->stream->name, 0}, "%s", if_whole);
    return json_refuse(json, if_not);
}

static bool build(struct v8_document *document, thread_id thread)
{
    struct v8_content *content = &document->content;
    const struct json *json = &content->json;
    if (content->is_heap_profile)
        return diag_fail(content->diag, (struct where){json->stream->name, 0},
                         "this is a .heapprofile, which ncprof does not read. `node --cpu-prof` makes a CPU profile");
    if (document->is_trace && document->trace.events.count == 0)
        return refuse(json,
                      "this JSON is no trace with a CPU profile in it. Record one in Chrome's Performance panel, with "
                      "JavaScript samples on",
                      "no CPU profile comes before");
    if (!document->is_trace && !document->profile.has_all_nodes)
        return refuse(json, "this JSON is no CPU profile: it has no nodes", "its call tree is incomplete");
    if (!(document->is_trace ? v8_build_trace(content, &document->trace)
                             : v8_build_profile(content, &document->profile, 1, thread)))
        return refuse(json, "the profile is empty: it has no samples", "no sample has its time");
    if (!json_ok(json))
        json_warn_partial(json, "only the samples before are counted");
    return diag_ok(content->diag);
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    struct diag *diag = reading->diag;
    struct v8_document document = {.content = {.builder = reading->builder, .diag = diag}};
    json_begin(&document.content.json, stream);
    read_document(&document);
    json_end(&document.content.json);
    if (diag_ok(diag))
        build(&document, thread_of_file(reading, stream->name));
    v8_trace_free(&document.trace);
    v8_content_free(&document.content);
    if (diag->failure == FAILURE_INPUT && reading->file_count > 1) { /* one thread's file costs only itself */
        diag_warn_partial(diag, (struct where){stream->name, 0}, "skipped: %s", diag->error);
        diag_clear_error(diag);
    }
    return diag_ok(diag);
}

const struct reader reader_cpuprofile = {
    .name = "cpuprofile",
    .summary = "CPU profiles from Node, Deno and Chrome, alone or in a trace",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .membership = membership,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] =
                "V8 samples JavaScript only: native code counts for its caller or for [program], and "
                "waiting for [idle]. There are no call counts.",
            [ADVICE_THREADS] = "Node writes one file for each worker. Open them together:\nncprof CPU.*.cpuprofile",
        },
};
