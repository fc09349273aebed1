/* Reading the nodes, samples and times of a V8 CPU profile. */
#include "core/formats/cpuprofile/parts.h"

#include <math.h>

#include "core/base/limits.h"

#define LARGEST_NUMBER 1e30 /* beyond any time or count, and far from overflowing */

static bool read_number(struct json *json, double *value)
{
    double number;
    if (!json_double(json, &number) || fabs(number) > LARGEST_NUMBER)
        return false;
    *value = number;
    return true;
}

static string_id read_text(struct v8_content *content)
{
    struct slice text;
    return json_string(&content->json, &text) ? builder_string(content->builder, text) : EMPTY_STRING;
}

/* V8 counts lines and columns from 0, and writes -1 for none. */
static uint32_t read_position(struct json *json)
{
    uint64_t position;
    return json_u64(json, &position) && position < UINT32_MAX ? (uint32_t)position + 1 : 0;
}

static void read_call_frame_member(struct v8_content *content, struct v8_node *node, struct slice key)
{
    if (slice_is(key, "functionName"))
        node->name = read_text(content);
    else if (slice_is(key, "url"))
        node->url = read_text(content);
    else if (slice_is(key, "lineNumber"))
        node->line = read_position(&content->json);
    else if (slice_is(key, "columnNumber"))
        node->column = read_position(&content->json);
}

/* Any member but "children". */
static void read_node_member(struct v8_content *content, struct v8_node *node, struct slice key)
{
    struct json *json = &content->json;
    if (slice_is(key, "id")) {
        json_i64(json, &node->id);
    } else if (slice_is(key, "parent")) {
        json_i64(json, &node->parent_id);
    } else if (slice_is(key, "hitCount")) {
        read_number(json, &node->hit_count);
    } else if (slice_is(key, "selfSize")) {
        content->is_heap_profile = true;
    } else if (!slice_is(key, "callFrame")) {
        read_call_frame_member(content, node, key);
    } else if (json_enter_object(json)) {
        while (json_next_member(json, &key))
            read_call_frame_member(content, node, key);
    }
}

/* NO_ID if the next value is no object. */
static uint32_t enter_node(struct v8_content *content, uint32_t parent)
{
    const struct v8_node node = {.id = NO_NODE_ID, .parent_id = NO_NODE_ID, .parent = parent};
    if (!json_enter_object(&content->json) ||
        !json_allocated(&content->json, content->nodes.count < LIMIT_IDS && vector_push(&content->nodes, node)))
        return NO_ID;
    return (uint32_t)content->nodes.count - 1;
}

/* Reads up to the node's list of children, and enters it. False at the node's end. */
static bool read_until_children(struct v8_content *content, uint32_t node)
{
    for (struct slice key; json_next_member(&content->json, &key);)
        if (!slice_is(key, "children"))
            read_node_member(content, &content->nodes.items[node], key);
        else if (json_enter_array(&content->json))
            return true;
    return false;
}

/* Notes the children that are given by id, and enters the next that is given in place. NO_ID at the list's end. */
static uint32_t enter_next_child(struct v8_content *content, uint32_t parent)
{
    struct json *json = &content->json;
    for (struct v8_child child = {.parent = parent}; json_next_item(json);) {
        if (json_peek(json) == JSON_OBJECT)
            return enter_node(content, parent);
        if (json_i64(json, &child.id))
            json_allocated(&content->json, vector_push(&content->children, child));
    }
    return NO_ID;
}

/* A node and, in the old layout, all that are nested in it. The nodes' parents are the way back out. */
static void read_tree(struct v8_content *content)
{
    bool is_among_children = false;
    for (uint32_t node = enter_node(content, NO_ID); node != NO_ID && json_ok(&content->json);) {
        if (is_among_children) {
            const uint32_t child = enter_next_child(content, node);
            node = child == NO_ID ? node : child;
            is_among_children = false;
        } else {
            if (!read_until_children(content, node))
                node = content->nodes.items[node].parent;
            is_among_children = true;
        }
    }
}

static void read_nodes(struct v8_content *content)
{
    const bool is_array = json_enter_array(&content->json);
    while (is_array && json_next_item(&content->json))
        read_tree(content);
}

static void read_samples(struct v8_content *content)
{
    struct json *json = &content->json;
    const bool is_array = json_enter_array(json);
    while (is_array && json_next_item(json)) {
        int64_t id = NO_NODE_ID;
        if (json_i64(json, &id) || json_ok(json))
            json_allocated(&content->json, vector_push(&content->samples, id));
    }
}

static void read_times(struct v8_content *content, bool are_deltas)
{
    struct json *json = &content->json;
    double before = 0, time;
    const bool is_array = json_enter_array(json);
    while (is_array && json_next_item(json))
        if (!read_number(json, &time))
            json_reject(json, "expected a time");
        else if (json_allocated(&content->json, vector_push(&content->deltas, time - before)) && !are_deltas)
            before = time;
}

void v8_read_member(struct v8_content *content, struct v8_part *part, struct slice key)
{
    if (slice_is(key, "nodes")) {
        read_nodes(content);
        part->has_all_nodes = json_ok(&content->json);
    } else if (slice_is(key, "head")) {
        read_tree(content);
        part->has_all_nodes = part->is_old_layout = json_ok(&content->json);
    } else if (slice_is(key, "samples")) {
        read_samples(content);
    } else if (slice_is(key, "timeDeltas") || slice_is(key, "timestamps")) {
        read_times(content, slice_is(key, "timeDeltas"));
    } else if (slice_is(key, "startTime")) {
        read_number(&content->json, &part->start_time);
    } else if (slice_is(key, "endTime")) {
        read_number(&content->json, &part->end_time);
    }
}

void v8_read_profile(struct v8_content *content, struct v8_part *part)
{
    struct slice key;
    const bool is_object = json_enter_object(&content->json);
    while (is_object && json_next_member(&content->json, &key))
        v8_read_member(content, part, key);
}

static struct v8_counts counts_of(const struct v8_content *content)
{
    return (struct v8_counts){content->nodes.count, content->children.count, content->samples.count,
                              content->deltas.count};
}

struct v8_part v8_begin_part(const struct v8_content *content)
{
    return (struct v8_part){.first = counts_of(content), .end = counts_of(content), .start_time = NAN, .end_time = NAN};
}

void v8_end_part(const struct v8_content *content, struct v8_part *part)
{
    part->end = counts_of(content);
}

void v8_drop_part(struct v8_content *content, const struct v8_part *part)
{
    content->nodes.count = part->first.nodes;
    content->children.count = part->first.children;
    content->samples.count = part->first.samples;
    content->deltas.count = part->first.deltas;
}

void v8_content_free(struct v8_content *content)
{
    vector_free(&content->nodes);
    vector_free(&content->children);
    vector_free(&content->samples);
    vector_free(&content->deltas);
}
