/* Tarjan's algorithm, with the search's path kept in the vertices in place of recursion. */
#include "core/base/cycles.h"

#include "core/base/id_map.h"
#include "core/base/memory.h"

struct vertex {
    uint32_t next_edge;       /* the first that is not yet followed */
    uint32_t order, lowest;   /* when it was reached, from 1; and the earliest open vertex that it leads to */
    uint32_t parent, beneath; /* on the path, and on the stack of open vertices */
};

struct search {
    struct cycles *cycles;
    const struct edge *edges;
    uint32_t *next_edges; /* by edge: the next of the same vertex */
    struct vertex *vertices;
    uint32_t reached, top;
};

static void enter(struct search *search, uint32_t id, uint32_t parent)
{
    struct vertex *vertex = &search->vertices[id];
    vertex->order = vertex->lowest = ++search->reached;
    vertex->parent = parent;
    vertex->beneath = search->top;
    search->top = id;
}

static void close_component(struct search *search, uint32_t root)
{
    struct cycles *cycles = search->cycles;
    uint32_t member;
    do {
        member = search->top;
        search->top = search->vertices[member].beneath;
        cycles->of_vertex[member] = cycles->count;
        cycles->sizes[cycles->count]++;
    } while (member != root);
    cycles->count++;
}

static void lower(struct vertex *vertex, uint32_t order)
{
    if (order < vertex->lowest)
        vertex->lowest = order;
}

static void search_from(struct search *search, uint32_t id)
{
    enter(search, id, NO_ID);
    while (id != NO_ID) {
        struct vertex *vertex = &search->vertices[id];
        if (vertex->next_edge == NO_ID) {
            if (vertex->lowest == vertex->order)
                close_component(search, id);
            id = vertex->parent;
            if (id != NO_ID)
                lower(&search->vertices[id], vertex->lowest);
            continue;
        }
        const uint32_t target = search->edges[vertex->next_edge].to;
        vertex->next_edge = search->next_edges[vertex->next_edge];
        if (search->vertices[target].order == 0) {
            enter(search, target, id);
            id = target;
        } else if (search->cycles->of_vertex[target] == NO_ID) {
            lower(vertex, search->vertices[target].order);
        }
    }
}

bool cycles_find(struct cycles *cycles, uint32_t vertex_count, const struct edge *edges, size_t edge_count)
{
    *cycles = (struct cycles){
        .of_vertex = memory_alloc(vertex_count, sizeof(uint32_t)),
        .sizes = memory_zeroed(vertex_count, sizeof(uint32_t)),
    };
    struct search search = {
        .cycles = cycles,
        .edges = edges,
        .next_edges = memory_alloc(edge_count, sizeof(uint32_t)),
        .vertices = memory_alloc(vertex_count, sizeof(struct vertex)),
        .top = NO_ID,
    };
    const bool ok = cycles->of_vertex && cycles->sizes && search.next_edges && search.vertices;
    if (ok) {
        for (uint32_t id = 0; id < vertex_count; id++) {
            search.vertices[id] = (struct vertex){.next_edge = NO_ID};
            cycles->of_vertex[id] = NO_ID;
        }
        for (size_t edge = edge_count; edge-- > 0;) {
            search.next_edges[edge] = search.vertices[edges[edge].from].next_edge;
            search.vertices[edges[edge].from].next_edge = (uint32_t)edge;
        }
        for (uint32_t id = 0; id < vertex_count; id++)
            if (search.vertices[id].order == 0)
                search_from(&search, id);
    }
    memory_free(search.next_edges);
    memory_free(search.vertices);
    return ok;
}

void cycles_free(struct cycles *cycles)
{
    memory_free(cycles->of_vertex);
    memory_free(cycles->sizes);
    *cycles = (struct cycles){0};
}
