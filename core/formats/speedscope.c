/* speedscope's own JSON, which py-spy, rbspy, pyinstrument and dotnet-trace write. */
#include <math.h>
#include <stdio.h>

#include "core/base/number.h"
#include "core/formats/reader.h"
#include "core/formats/shared/py_spy.h"
#include "core/formats/speedscope/document.h"

/* Members come in any order, and either of the two large ones may fill the head. */
static enum certainty probe(const struct source_head *head)
{
    const struct slice text = head->text;
    const bool has_shared = json_head_has_key(text, 1, "shared");
    const bool fits = (json_head_has_key(text, 1, "$schema") && slice_has(text, "speedscope.app")) ||
                      (has_shared && json_head_has_key(text, 2, "frames")) ||
                      (json_head_has_key(text, 1, "profiles") &&
                       (has_shared || json_head_has_key(text, 3, "samples") || json_head_has_key(text, 3, "weights") ||
                        json_head_has_key(text, 3, "events")));
    return fits ? JSON_KEYS_FIT : NOT_MINE;
}

static void read_frame(struct speedscope_document *document)
{
    struct json *json = &document->json;
    struct speedscope_frame frame = {0};
    struct slice key, text;
    uint64_t line;
    const bool is_object = json_enter_object(json);
    while (is_object && json_next_member(json, &key))
        if (slice_is(key, "name"))
            frame.name = json_string(json, &text) ? builder_string(document->builder, text) : EMPTY_STRING;
        else if (slice_is(key, "file"))
            frame.file = json_string(json, &text) ? builder_string(document->builder, text) : EMPTY_STRING;
        else if (slice_is(key, "line") && json_u64(json, &line) && line <= UINT32_MAX)
            frame.line = (uint32_t)line;
    diag_allocated(document->diag, vector_push(&document->frames, frame));
}

static void read_shared(struct speedscope_document *document)
{
    struct json *json = &document->json;
    struct slice key;
    const bool is_object = json_enter_object(json);
    while (is_object && json_next_member(json, &key))
        if (slice_is(key, "frames") && json_enter_array(json)) {
            while (json_next_item(json))
                read_frame(document);
            document->has_all_frames = json_ok(json);
        }
}

static void read_document(struct speedscope_document *document)
{
    struct json *json = &document->json;
    struct slice key, text;
    if (!json_enter_object(json))
        return;
    while (json_next_member(json, &key)) {
        if (slice_is(key, "shared")) {
            read_shared(document);
        } else if (slice_is(key, "profiles")) {
            if (json_enter_array(json))
                while (json_next_item(json))
                    speedscope_read_profile(document);
        } else if (slice_is(key, "exporter")) {
            if (json_string(json, &text)) {
                document->has_frame_per_line = slice_starts(text, "py-spy") || slice_starts(text, "rbspy");
                builder_metadata(document->builder, SLICE("exporter"), text);
            }
        } else if (slice_is(key, "name") && json_string(json, &text)) {
            builder_metadata(document->builder, SLICE("name"), text);
        }
    }
}

static struct slice text_of(const struct speedscope_document *document, string_id id)
{
    return profile_slice(builder_so_far(document->builder), id);
}

static site_id site_of(const struct speedscope_document *document, const struct speedscope_frame *frame)
{
    const struct function_spec function = {
        .name = text_of(document, frame->name),
        .file = text_of(document, frame->file),
        .line = document->has_frame_per_line ? 0 : frame->line,
        .identity = SAME_FILE,
    };
    const struct site_spec site = {.function = builder_function(document->builder, &function), .line = frame->line};
    return builder_site(document->builder, &site);
}

/* pyinstrument's "[self]" is its caller's own time, and py-spy marks processes and threads at the root. */
static bool is_function(struct slice name, bool is_at_root)
{
    struct slice thread, thread_name;
    return !slice_is(name, "[self]") &&
           !(is_at_root && (py_spy_is_process(name) || py_spy_thread(name, &thread, &thread_name)));
}

/* Fills `nodes` with the builder's node for each stack. False when memory runs out. */
static bool build_nodes(const struct speedscope_document *document, id_vector *nodes)
{
    const size_t count = stack_tree_count(&document->stacks);
    id_vector sites = {0};
    const bool has_memory = vector_extend(&sites, document->frames.count, 0xff) && vector_extend(nodes, count, 0);
    for (uint32_t stack = 1; has_memory && stack < count; stack++) {
        const uint64_t number = document->stacks.frames.items[stack];
        const node_id parent = nodes->items[stack] = nodes->items[document->stacks.parents.items[stack]];
        if (number >= sites.count) {
            diag_warn(document->diag, (struct where){document->json.stream->name, 0},
                      "a stack names a frame that the file does not have; its cost goes to the caller");
            continue;
        }
        const struct speedscope_frame *frame = &document->frames.items[number];
        if (!is_function(text_of(document, frame->name), parent == ROOT_NODE))
            continue;
        if (sites.items[number] == NO_ID)
            sites.items[number] = site_of(document, frame);
        nodes->items[stack] = builder_node(document->builder, parent, sites.items[number]);
    }
    vector_free(&sites);
    return has_memory;
}

/* Weights such as 0.005 are not exact in binary. Where that alone keeps a figure from being whole, it is made so. */
static double raw_value(double sum, const struct speedscope_unit *unit)
{
    const double value = sum * unit->factor, whole = round(value);
    return fabs(value - whole) <= fabs(value) * 1e-12 ? whole : value;
}

static void build_profile(const struct speedscope_document *document, size_t position, const node_id *nodes)
{
    struct builder *builder = document->builder;
    const struct speedscope_profile *profile = &document->profiles.items[position];
    const struct metric_spec metric = {
        .name = slice_of(profile->unit->metric),
        .unit = profile->unit->unit,
        .detail = DETAIL_STACKS,
        .divisor = profile->unit->unit == UNIT_SECONDS ? 1e9 : 1,
    };
    char id[NUMBER_TEXT_SIZE];
    (void)snprintf(id, sizeof id, "%zu", position);
    const thread_id thread = builder_thread(builder, slice_of(id), text_of(document, profile->name));
    const uint32_t series = builder_series(builder, IN_THREAD(thread), builder_metric(builder, &metric), FACT_STACK);
    for (size_t i = 0; i < profile->cost_count; i++) {
        const struct speedscope_cost *cost = &document->costs.items[profile->first_cost + i];
        const node_id node = nodes[cost->stack];
        const double value = raw_value(cost->sum, profile->unit);
        builder_add_to(builder, series, node == ROOT_NODE ? builder_stack(builder, NULL, 0) : node, value);
    }
    builder_pack(builder);
}

static bool has_figures(const struct speedscope_document *document)
{
    for (size_t i = 0; i < document->profiles.count; i++)
        if (document->profiles.items[i].unit && document->profiles.items[i].cost_count)
            return true;
    return false;
}

static bool check_document(const struct speedscope_document *document)
{
    const struct json *json = &document->json;
    const struct where where = {json->stream->name, 0};
    if (!document->has_all_frames)
        return json_ok(json) ? diag_fail(document->diag, where, "it has no table of frames (shared.frames)")
                             : json_refuse(json, "the names of its frames are missing");
    if (!has_figures(document))
        return json_ok(json) ? diag_fail(document->diag, where, "the profile is empty: it has no samples")
                             : json_refuse(json, "no sample is whole");
    if (!json_ok(json))
        json_warn_partial(json, "only what comes before is counted");
    return true;
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    struct speedscope_document document = {.builder = reading->builder, .diag = reading->diag};
    json_begin(&document.json, stream);
    read_document(&document);
    json_end(&document.json);
    speedscope_memo_free(&document.memo);
    vector_free(&document.sums);

    id_vector nodes = {0};
    if (diag_ok(reading->diag) && check_document(&document) &&
        diag_allocated(reading->diag, build_nodes(&document, &nodes)))
        for (size_t i = 0; i < document.profiles.count && diag_step(reading->diag, 0); i++)
            if (document.profiles.items[i].unit)
                build_profile(&document, i, nodes.items);
    vector_free(&nodes);
    vector_free(&document.frames);
    vector_free(&document.profiles);
    vector_free(&document.costs);
    stack_tree_free(&document.stacks);
    return diag_ok(reading->diag);
}

const struct reader reader_speedscope = {
    .name = "speedscope",
    .summary = "speedscope's JSON, from py-spy, rbspy, pyinstrument and dotnet-trace",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = "There are no call counts. Whether waiting counts depends on the profiler: py-spy "
                                   "leaves it out unless it is given --idle.",
        },
};
