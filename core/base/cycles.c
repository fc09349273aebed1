/* Tarjan's algorithm, with a stack of its own so that a long chain cannot overflow the machine's. */
#include "core/base/cycles.h"

#include "core/base/id_map.h"
#include "core/base/memory.h"

struct vertex {
    uint32_t next_edge;   /* the first not yet followed, or NO_ID */
    uint32_t order;       /* of the visit, from 1; 0 before it */
    uint32_t lowest;      /* the lowest order that it reaches among vertices without a leader */
    uint32_t came_from;   /* on the path of the search */
    uint32_t waits_after; /* in the stack of vertices without a leader */
};

struct search {
    const struct edge *edges;
    uint32_t *sibling_edges; /* the next edge from the same vertex */
    struct vertex *vertices;
    uint32_t *leaders;
    uint32_t visits, last_waiting;
};

static void enter(struct search *search, uint32_t id, uint32_t came_from)
{
    struct vertex *vertex = &search->vertices[id];
    vertex->order = vertex->lowest = ++search->visits;
    vertex->came_from = came_from;
    vertex->waits_after = search->last_waiting;
    search->last_waiting = id;
}

static void leave(struct search *search, uint32_t id)
{
    const struct vertex *vertex = &search->vertices[id];
    if (vertex->lowest == vertex->order) {
        while (search->leaders[id] == NO_ID) {
            search->leaders[search->last_waiting] = id;
            search->last_waiting = search->vertices[search->last_waiting].waits_after;
        }
    } else if (vertex->lowest < search->vertices[vertex->came_from].lowest) {
        search->vertices[vertex->came_from].lowest = vertex->lowest;
    }
}

static void search_from(struct search *search, uint32_t id)
{
    enter(search, id, NO_ID);
    while (id != NO_ID) {
        struct vertex *vertex = &search->vertices[id];
        if (vertex->next_edge == NO_ID) {
            leave(search, id);
            id = vertex->came_from;
            continue;
        }
        const uint32_t target = search->edges[vertex->next_edge].to;
        const uint32_t target_order = search->vertices[target].order;
        vertex->next_edge = search->sibling_edges[vertex->next_edge];
        if (target_order == 0) {
            enter(search, target, id);
            id = target;
        } else if (search->leaders[target] == NO_ID && target_order < vertex->lowest) {
            vertex->lowest = target_order;
        }
    }
}

bool cycles_find(const struct edge *edges, size_t edge_count, uint32_t vertex_count, uint32_t *leaders)
{
    struct search search = {.edges = edges,
                            .sibling_edges = memory_alloc(edge_count, sizeof(uint32_t)),
                            .vertices = memory_alloc(vertex_count, sizeof(struct vertex)),
                            .leaders = leaders,
                            .last_waiting = NO_ID};
    const bool has_room = search.sibling_edges && search.vertices;
    if (has_room) {
        for (uint32_t id = 0; id < vertex_count; id++) {
            search.vertices[id] = (struct vertex){.next_edge = NO_ID};
            leaders[id] = NO_ID;
        }
        for (size_t i = 0; i < edge_count; i++) {
            search.sibling_edges[i] = search.vertices[edges[i].from].next_edge;
            search.vertices[edges[i].from].next_edge = (uint32_t)i;
        }
        for (uint32_t id = 0; id < vertex_count; id++)
            if (search.vertices[id].order == 0)
                search_from(&search, id);
    }
    memory_free(search.sibling_edges);
    memory_free(search.vertices);
    return has_room;
}
