/* Inclusive costs from opreport's counts of caller and callee pairs. */
#include "core/formats/opreport/graph.h"

#include <math.h>

double opreport_group_whole(const struct opreport_group *group)
{
    static const double LAST_PLACE_OF_PERCENT = 0.0001;
    if (group->greatest.percent < LAST_PLACE_OF_PERCENT)
        return group->sum;
    const double implied = round(group->greatest.samples * 100 / group->greatest.percent);
    return implied - group->sum > implied * LAST_PLACE_OF_PERCENT / group->greatest.percent ? implied : group->sum;
}

static bool add_figures(const struct opreport_graph *graph, double_vector *sums, uint32_t id,
                        const struct opreport_figure *figures)
{
    if (!diag_allocated(graph->diag, vector_extend(sums, ((size_t)id + 1) * graph->group_count, 0)))
        return false;
    for (size_t group = 0; group < graph->group_count; group++)
        sums->items[id * graph->group_count + group] += figures[group].samples;
    return true;
}

static double figure_of(const struct opreport_graph *graph, const double_vector *sums, uint32_t id, size_t group)
{
    const size_t at = id * graph->group_count + group;
    return at < sums->count ? sums->items[at] : 0;
}

void opreport_graph_add_self(struct opreport_graph *graph, function_id function, const struct opreport_figure *figures)
{
    if (function != NO_ID && add_figures(graph, &graph->self, function, figures) &&
        diag_allocated(graph->diag, vector_extend(&graph->has_block, (size_t)function + 1, 0)))
        graph->has_block.items[function] = true;
}

void opreport_graph_add_arc(struct opreport_graph *graph, struct edge arc, enum opreport_side side,
                            const struct opreport_figure *figures)
{
    const arc_id id = builder_arc(graph->builder, builder_plain_site(graph->builder, arc.from), arc.to);
    if (id != NO_ID && add_figures(graph, &graph->arc_samples[side], id, figures) &&
        diag_allocated(graph->diag, vector_extend(&graph->arcs, (size_t)id + 1, 0)))
        graph->arcs.items[id] = arc;
}

/* The callee line is the one to go by. The caller line stands in where the caller's block is missing. */
static double arc_samples(const struct opreport_graph *graph, arc_id arc, size_t group)
{
    const double as_callee = figure_of(graph, &graph->arc_samples[OPREPORT_AS_CALLEE], arc, group);
    return as_callee > 0 ? as_callee : figure_of(graph, &graph->arc_samples[OPREPORT_AS_CALLER], arc, group);
}

struct sample_flow {
    double in, out;
};

/* A root has no callers, and a sample in the kernel shows only in the arcs above it, so neither side is enough. */
static double inclusive_of(const struct sample_flow *flow, double whole)
{
    return fmin(fmax(flow->in, flow->out), whole);
}

static void write_group(const struct opreport_graph *graph, const struct opreport_group *group, size_t index,
                        const struct cycles *cycles, struct sample_flow *flows)
{
    struct builder *builder = graph->builder;
    const double whole = opreport_group_whole(group);
    for (function_id function = 0; function < graph->has_block.count; function++)
        flows[function] = (struct sample_flow){.out = figure_of(graph, &graph->self, function, index)};
    for (arc_id arc = 0; arc < graph->arcs.count; arc++) {
        const struct edge ends = graph->arcs.items[arc];
        const double samples = ends.from == ends.to ? 0 : arc_samples(graph, arc, index);
        flows[ends.from].out += samples;
        flows[ends.to].in += samples;
    }

    for (function_id function = 0; function < graph->has_block.count; function++) {
        const double inclusive = inclusive_of(&flows[function], whole);
        builder_add(builder, group->scope, group->column, FACT_TOTAL, function, inclusive);
        if (inclusive > 0 && (cycles_contain(cycles, function) || !graph->has_block.items[function]))
            builder_add(builder, group->scope, group->column, FACT_TOTAL_IS_ESTIMATE, function, 1);
    }
    /* Under recursion a pair counts once for every time that a stack holds it. */
    for (arc_id arc = 0; arc < graph->arcs.count; arc++) {
        const struct edge ends = graph->arcs.items[arc];
        const double samples = arc_samples(graph, arc, index), most = inclusive_of(&flows[ends.to], whole);
        if (samples == 0)
            continue;
        builder_add(builder, group->scope, group->column, FACT_ARC, arc, fmin(samples, most));
        if (samples > most || cycles->of_vertex[ends.from] == cycles->of_vertex[ends.to])
            builder_add(builder, group->scope, group->column, FACT_ARC_IS_ESTIMATE, arc, 1);
    }
}

void opreport_graph_write(struct opreport_graph *graph, const struct opreport_group *groups)
{
    const size_t function_count = builder_so_far(graph->builder)->functions.count;
    struct cycles cycles = {0};
    struct sample_flow *flows = memory_alloc(function_count, sizeof *flows);
    const bool ok = flows && vector_extend(&graph->has_block, function_count, 0) &&
                    cycles_find(&cycles, (uint32_t)function_count, graph->arcs.items, graph->arcs.count);
    diag_allocated(graph->diag, ok);
    for (size_t index = 0; ok && index < graph->group_count && diag_step(graph->diag, 0); index++)
        write_group(graph, &groups[index], index, &cycles, flows);
    memory_free(flows);
    cycles_free(&cycles);
}

void opreport_graph_free(struct opreport_graph *graph)
{
    vector_free(&graph->arcs);
    vector_free(&graph->arc_samples[OPREPORT_AS_CALLEE]);
    vector_free(&graph->arc_samples[OPREPORT_AS_CALLER]);
    vector_free(&graph->self);
    vector_free(&graph->has_block);
}
