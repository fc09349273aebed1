/* From the parts of one V8 CPU profile to stacks, time and sample counts. */
#include "core/formats/cpuprofile/figures.h"

#include <math.h>

#include "core/formats/shared/metric_table.h"

#define MICROSECONDS_PER_SECOND 1e6
#define ON_THE_WAY (NO_ID - 1) /* in place of a stack: the node waits for its parent's */

/* One of the profile's nodes. The first stands for every id that is unknown. */
struct v8_call {
    const struct v8_node *node;
    uint32_t parent; /* among the calls, or NO_ID */
    node_id stack;   /* NO_ID until it is needed */
    double time, samples;
};

enum { UNKNOWN_CALL = 0 };

struct call_tree {
    struct v8_content *content;
    struct where where;
    VECTOR(struct v8_call) calls;
    struct id_map by_id;
    id_vector waiting;
};

static bool index_nodes(struct call_tree *tree, const struct v8_part *part)
{
    const size_t first_call = tree->calls.count;
    for (size_t i = part->first.nodes; i < part->end.nodes; i++) {
        const struct v8_node *node = &tree->content->nodes.items[i];
        const uint32_t parent =
            node->parent == NO_ID ? NO_ID : (uint32_t)(first_call + node->parent - part->first.nodes);
        if ((node->id != NO_NODE_ID &&
             id_map_intern(&tree->by_id, (uint64_t)node->id, (uint32_t)tree->calls.count) == NO_ID) ||
            !vector_push(&tree->calls, (struct v8_call){.node = node, .parent = parent, .stack = NO_ID}))
            return false;
    }
    return true;
}

/* NO_ID, with a warning, if there is no such node. */
static uint32_t call_with_id(struct call_tree *tree, int64_t id)
{
    const uint32_t call = id_map_get(&tree->by_id, (uint64_t)id);
    if (call == NO_ID)
        diag_warn(tree->content->diag, tree->where, "a node is used but not defined, so some stacks are incomplete");
    return call;
}

static void link_nodes(struct call_tree *tree, const struct v8_part *parts, size_t count)
{
    for (size_t first_call = 1, i = 0; i < count; first_call += parts[i].end.nodes - parts[i].first.nodes, i++)
        for (size_t at = parts[i].first.children; at < parts[i].end.children; at++) {
            const struct v8_child *child = &tree->content->children.items[at];
            const uint32_t call = call_with_id(tree, child->id);
            if (call != NO_ID)
                tree->calls.items[call].parent = (uint32_t)(first_call + child->parent - parts[i].first.nodes);
        }
    for (size_t i = 1; i < tree->calls.count; i++) {
        struct v8_call *call = &tree->calls.items[i];
        if (call->parent == NO_ID && call->node->parent_id != NO_NODE_ID)
            call->parent = call_with_id(tree, call->node->parent_id);
    }
}

static node_id stack_below(struct builder *builder, node_id parent, const struct v8_node *node)
{
    static const struct {
        const char *theirs, *ours;
    } names[] = {
        {"", "(anonymous)"},
        {"(program)", "[program]"},
        {"(idle)", "[idle]"},
        {"(garbage collector)", "[garbage collector]"},
    };
    struct function_spec function = {
        .name = profile_slice(builder_so_far(builder), node->name),
        .file = profile_slice(builder_so_far(builder), node->url),
        .line = node->line,
        .serial = node->column,
        .identity = SAME_FILE | SAME_LINE,
    };
    if (parent == ROOT_NODE && slice_is(function.name, "(root)"))
        return ROOT_NODE;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (slice_is(function.name, names[i].theirs))
            function.name = slice_of(names[i].ours);
    return builder_node(builder, parent, builder_plain_site(builder, builder_function(builder, &function)));
}

/* Climbs to a node whose stack is known, and builds down from there. NO_ID on failure. */
static node_id stack_of(struct call_tree *tree, uint32_t leaf)
{
    struct v8_call *calls = tree->calls.items;
    uint32_t at = leaf;
    for (; at != NO_ID && calls[at].stack == NO_ID; at = calls[at].parent) {
        if (!diag_allocated(tree->content->diag, vector_push(&tree->waiting, at)))
            return NO_ID;
        calls[at].stack = ON_THE_WAY;
    }
    node_id stack = at == NO_ID ? ROOT_NODE : calls[at].stack;
    if (stack == ON_THE_WAY) {
        diag_warn(tree->content->diag, tree->where, "a node is its own caller, so some stacks are incomplete");
        stack = ROOT_NODE;
    }
    while (tree->waiting.count) {
        struct v8_call *call = &calls[tree->waiting.items[--tree->waiting.count]];
        stack = call->stack = stack_below(tree->content->builder, stack, call->node);
    }
    return stack;
}

static struct v8_call *call_of_sample(struct call_tree *tree, size_t sample)
{
    const uint32_t call = call_with_id(tree, tree->content->samples.items[sample]);
    return &tree->calls.items[call == NO_ID ? UNKNOWN_CALL : call];
}

/* A sample lasts until the next one. Times can run backwards, so each is first raised to the latest so far. */
static void weigh_by_times(struct call_tree *tree, const struct v8_part *parts, size_t count)
{
    const struct v8_content *content = tree->content;
    struct v8_call *before = NULL;
    double ahead = 0; /* of the latest time; never above 0 between samples */
    for (const struct v8_part *part = parts; part < parts + count; part++) {
        const size_t samples = part->end.samples - part->first.samples, deltas = part->end.deltas - part->first.deltas;
        if (samples > deltas && json_ok(&content->json))
            diag_warn_partial(content->diag, tree->where, "%zu samples have no time, and are left out",
                              samples - deltas);
        for (size_t i = 0; i < samples && i < deltas; i++) {
            ahead += before ? content->deltas.items[part->first.deltas + i] : 0;
            if (before && ahead > 0) {
                before->time += ahead;
                ahead = 0;
            }
            before = call_of_sample(tree, part->first.samples + i);
            before->samples++;
        }
    }
}

/* Without sample times, the length of the profile is shared out. Returns whether that length is known. */
static bool weigh_by_counts(struct call_tree *tree, const struct v8_part *part)
{
    for (size_t i = part->first.samples; i < part->end.samples; i++)
        call_of_sample(tree, i)->samples++;
    double samples = (double)(part->end.samples - part->first.samples);
    for (size_t i = 1; part->first.samples == part->end.samples && i < tree->calls.count; i++)
        samples += tree->calls.items[i].samples = fmax(tree->calls.items[i].node->hit_count, 0);

    const double length = (part->end_time - part->start_time) * (part->is_old_layout ? MICROSECONDS_PER_SECOND : 1);
    if (!(length > 0 && samples > 0))
        return false;
    for (size_t i = 0; i < tree->calls.count; i++)
        tree->calls.items[i].time = length * tree->calls.items[i].samples / samples;
    diag_warn(tree->content->diag, tree->where,
              "the samples have no times, so time is an estimate: the profile's length, shared out evenly");
    return true;
}

static bool add_figures(struct call_tree *tree, thread_id thread, bool has_time)
{
    struct builder *builder = tree->content->builder;
    static const struct metric_spec time_metric =
        STACK_METRIC("time", UNIT_SECONDS, "Time by the clock, from each sample until the next.",
                     .divisor = MICROSECONDS_PER_SECOND, .priority = 1);
    static const struct metric_spec samples_metric = STACK_METRIC("samples", UNIT_COUNT, "How many samples fell here.");
    const column_id time = has_time ? builder_metric(builder, &time_metric) : NO_ID;
    const column_id samples = builder_metric(builder, &samples_metric);
    bool has_samples = false;
    for (uint32_t i = 0; i < tree->calls.count && diag_ok(tree->content->diag); i++) {
        const struct v8_call *call = &tree->calls.items[i];
        /* What a cut trace does not define may have come later. */
        if (call->samples == 0 || (i == UNKNOWN_CALL && !json_ok(&tree->content->json)))
            continue;
        has_samples = true;
        node_id stack = stack_of(tree, i);
        stack = stack == ROOT_NODE ? builder_stack(builder, NULL, 0) : stack;
        builder_add(builder, IN_THREAD(thread), samples, FACT_STACK, stack, call->samples);
        if (has_time)
            builder_add(builder, IN_THREAD(thread), time, FACT_STACK, stack, call->time);
    }
    return has_samples;
}

bool v8_build_profile(struct v8_content *content, const struct v8_part *parts, size_t count, thread_id thread)
{
    struct call_tree tree = {.content = content, .where = {content->json.stream->name, 0}};
    bool has_memory = vector_push(&tree.calls, (struct v8_call){.parent = NO_ID, .stack = ROOT_NODE});
    for (size_t i = 0; has_memory && i < count; i++)
        has_memory = index_nodes(&tree, &parts[i]);

    bool has_samples = false, has_time = true;
    if (diag_allocated(content->diag, has_memory) && diag_ok(content->diag)) {
        link_nodes(&tree, parts, count);
        /* In a cut file the times may only be missing, and the counts would then overstate what is left. */
        if (count == 1 && parts->first.deltas == parts->end.deltas && json_ok(&content->json))
            has_time = weigh_by_counts(&tree, parts);
        else
            weigh_by_times(&tree, parts, count);
        has_samples = add_figures(&tree, thread, has_time);
    }
    vector_free(&tree.calls);
    vector_free(&tree.waiting);
    id_map_free(&tree.by_id);
    return has_samples;
}
