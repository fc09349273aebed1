/* Functions get their self and inclusive cost, places become stacks of one frame, and calls arcs from their sites. */
#include "core/formats/callgrind/build.h"

#include "core/base/sort.h"
#include "core/formats/callgrind/inclusive.h"

/* The builder's ids for the graph's items. */
struct graph_ids {
    const struct callgrind_graph *graph;
    const struct callgrind_names *names;
    struct graph_target target;
    function_id *functions; /* NO_ID for one whose calls all went to a namesake */
    node_id *nodes;         /* by place */
    arc_id *arcs;           /* by call */
};

static void declare_function(struct graph_ids *ids, uint32_t id)
{
    const struct graph_function *function = &ids->graph->functions.items[id];
    if (ids->functions[id] != NO_ID)
        return;
    ids->functions[id] = builder_function(
        ids->target.builder,
        &(struct function_spec){.name = callgrind_names_text(ids->names, function->key.name),
                                .module = callgrind_names_text(ids->names, function->key.module),
                                .file = callgrind_names_text(ids->names, function->key.file),
                                .line = function->line,
                                .identity = ids->target.is_flat ? SAME_NAME : SAME_MODULE | SAME_FILE});
}

/* Cachegrind lists a function under each file that has code inlined into it. The first file to be declared is the one
 * that is shown, so the costliest goes first. */
static bool declare_costliest_first(struct graph_ids *ids, const struct inclusive_costs *costs)
{
    const size_t count = ids->graph->functions.count;
    uint32_t *order = memory_alloc(count, sizeof *order);
    uint64_t *keys = memory_alloc(count, sizeof *keys);
    for (uint32_t id = 0; order && keys && id < count; id++) {
        order[id] = id;
        keys[id] = sort_key_of_double(-costs->functions[id].self);
    }
    const bool is_sorted = order && keys && sort_ids_by_key(order, count, keys);
    for (size_t i = 0; is_sorted && i < count; i++)
        declare_function(ids, order[i]);
    memory_free(order);
    memory_free(keys);
    return is_sorted;
}

static site_id site_of_place(const struct graph_ids *ids, const struct cost_place *place)
{
    const uint32_t function = entry_function(place->entry);
    const struct function_key *key = &ids->graph->functions.items[function].key;
    struct site_spec site = {.function = ids->functions[function],
                             .line = place->line,
                             .address = place->address,
                             .has_address = ids->target.has_addresses};
    if (ids->target.is_flat)
        site.module = callgrind_names_text(ids->names, key->module);
    if (ids->target.is_flat || place->file != key->file) {
        site.file = callgrind_names_text(ids->names, place->file);
        if (site.file.length == 0)
            site.line = 0; /* or it would pass for a line of the function's file */
    }
    return builder_site(ids->target.builder, &site);
}

static void declare_all(struct graph_ids *ids)
{
    const struct callgrind_graph *graph = ids->graph;
    struct builder *builder = ids->target.builder;
    for (uint32_t id = 0; id < graph->functions.count; id++)
        if (graph->functions.items[id].has_block)
            declare_function(ids, id);
    for (size_t i = 0; i < graph->places.count; i++)
        ids->nodes[i] = builder_node(builder, ROOT_NODE, site_of_place(ids, &graph->places.items[i]));
    for (size_t i = 0; i < graph->calls.count && diag_ok(ids->target.diag); i++) {
        const struct call *call = &graph->calls.items[i];
        const site_id caller = builder_so_far(builder)->nodes.items[ids->nodes[call->place]].site;
        declare_function(ids, entry_function(call->callee));
        ids->arcs[i] = builder_arc(builder, caller, ids->functions[entry_function(call->callee)]);
    }
}

static void add_places(const struct graph_ids *ids, size_t event)
{
    const struct callgrind_graph *graph = ids->graph;
    const struct graph_target *target = &ids->target;
    const uint32_t series = builder_series(target->builder, target->scope, target->columns[event], FACT_STACK);
    for (size_t i = 0; i < graph->places.count; i++) {
        const double cost = graph->place_costs.items[i * graph->event_count + event];
        if (cost != 0)
            builder_add_to(target->builder, series, ids->nodes[i], cost);
    }
}

static void add_functions(const struct graph_ids *ids, column_id column, const struct function_cost *costs)
{
    struct builder *builder = ids->target.builder;
    const struct scope scope = ids->target.scope;
    for (size_t i = 0; i < ids->graph->functions.count; i++) {
        const function_id function = ids->functions[i];
        if (function == NO_ID)
            continue;
        builder_add(builder, scope, column, FACT_SELF, function, costs[i].self);
        if (!ids->target.is_flat)
            builder_add(builder, scope, column, FACT_TOTAL, function, costs[i].inclusive);
        if (costs[i].is_estimate)
            builder_add(builder, scope, column, FACT_TOTAL_IS_ESTIMATE, function, 1);
    }
}

static void add_arcs(const struct graph_ids *ids, column_id column, const struct call_cost *costs)
{
    struct builder *builder = ids->target.builder;
    for (size_t i = 0; i < ids->graph->calls.count; i++) {
        builder_add(builder, ids->target.scope, column, FACT_ARC, ids->arcs[i], costs[i].cost);
        if (costs[i].is_estimate)
            builder_add(builder, ids->target.scope, column, FACT_ARC_IS_ESTIMATE, ids->arcs[i], 1);
    }
}

/* Writers that do not count calls write 0 for every one; google-pprof and jeprof repeat each call's cost instead. */
static bool has_call_counts(const struct callgrind_graph *graph)
{
    enum { FEWEST_CALLS_TO_TELL = 3 };
    bool has_counts = false, differs_from_costs = graph->event_count != 1 || graph->calls.count < FEWEST_CALLS_TO_TELL;
    for (size_t i = 0; i < graph->calls.count; i++) {
        has_counts |= graph->calls.items[i].count > 0;
        differs_from_costs = differs_from_costs || graph->calls.items[i].count != graph->call_costs.items[i];
    }
    return has_counts && differs_from_costs;
}

static void add_call_counts(const struct graph_ids *ids)
{
    const struct callgrind_graph *graph = ids->graph;
    struct builder *builder = ids->target.builder;
    const struct scope scope = ids->target.scope;
    if (!has_call_counts(graph))
        return;
    for (size_t i = 0; i < graph->functions.count; i++)
        if (ids->functions[i] != NO_ID)
            builder_add(builder, scope, COLUMN_CALLS, FACT_SELF, ids->functions[i], 0);
    for (size_t i = 0; i < graph->calls.count; i++) {
        const struct call *call = &graph->calls.items[i];
        builder_add(builder, scope, COLUMN_CALLS, FACT_SELF, ids->functions[entry_function(call->callee)], call->count);
        builder_add(builder, scope, COLUMN_CALLS, FACT_ARC, ids->arcs[i], call->count);
    }
}

static void add_all(struct graph_ids *ids, struct inclusive_costs *costs)
{
    const struct graph_target *target = &ids->target;
    memset(ids->functions, 0xff, ids->graph->functions.count * sizeof *ids->functions);
    if (target->is_flat) {
        callgrind_inclusive_compute(costs, 0);
        if (!diag_allocated(target->diag, declare_costliest_first(ids, costs)))
            return;
    }
    declare_all(ids);
    for (size_t event = 0; event < ids->graph->event_count && diag_step(target->diag, 0); event++) {
        callgrind_inclusive_compute(costs, event);
        add_places(ids, event);
        add_functions(ids, target->columns[event], costs->functions);
        add_arcs(ids, target->columns[event], costs->calls);
        builder_pack(target->builder);
    }
    if (diag_ok(target->diag))
        add_call_counts(ids);
    builder_pack(target->builder);
}

void callgrind_build(const struct callgrind_graph *graph, const struct callgrind_names *names,
                     const struct graph_target *target)
{
    struct graph_ids ids = {.graph = graph,
                            .names = names,
                            .target = *target,
                            .functions = memory_alloc(graph->functions.count, sizeof(function_id)),
                            .nodes = memory_alloc(graph->places.count, sizeof(node_id)),
                            .arcs = memory_alloc(graph->calls.count, sizeof(arc_id))};
    struct inclusive_costs costs;
    if (diag_allocated(target->diag, callgrind_inclusive_init(&costs, graph) && ids.functions && ids.nodes && ids.arcs))
        add_all(&ids, &costs);
    callgrind_inclusive_free(&costs);
    memory_free(ids.functions);
    memory_free(ids.nodes);
    memory_free(ids.arcs);
}
