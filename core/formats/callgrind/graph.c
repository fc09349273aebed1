/* The tables of functions, places and calls. */
#include "core/formats/callgrind/graph.h"

#include "core/base/limits.h"

static uint32_t hash_of(uint64_t first, uint64_t second)
{
    return (uint32_t)hash_u64(hash_u64(first) ^ second);
}

static bool has_room(struct id_index *index)
{
    return index->count < LIMIT_IDS && id_index_reserve(index, index->count + 1);
}

static bool add_row(double_vector *costs, size_t event_count)
{
    if (!vector_reserve(costs, event_count))
        return false;
    for (size_t event = 0; event < event_count; event++)
        costs->items[costs->count++] = 0;
    return true;
}

entry_id callgrind_graph_entry(struct callgrind_graph *graph, struct function_key key)
{
    struct id_index *index = &graph->function_index;
    if (!has_room(index))
        return NO_ID;
    const bool has_level = name_has_level(key.name);
    key.name -= has_level;
    const uint32_t hash = hash_of(id_pair(key.module, key.file), key.name);
    struct id_index_slot *slot = id_index_first(index, hash);
    for (; slot->id != NO_ID; slot = id_index_next(index, slot))
        if (slot->hash == hash && memcmp(&graph->functions.items[slot->id].key, &key, sizeof key) == 0)
            return slot->id << 1 | has_level;
    if (!vector_push(&graph->functions, (struct graph_function){.key = key, .first_place = NO_ID}))
        return NO_ID;
    id_index_fill(index, slot, hash, (uint32_t)graph->functions.count - 1);
    return slot->id << 1 | has_level;
}

uint32_t callgrind_graph_place(struct callgrind_graph *graph, const struct place_key *key)
{
    struct id_index *index = &graph->place_index;
    if (!has_room(index))
        return NO_ID;
    const uint32_t hash = hash_of(id_pair(key->entry, key->line), key->address ^ id_pair(key->file, 0));
    struct id_index_slot *slot = id_index_first(index, hash);
    for (; slot->id != NO_ID; slot = id_index_next(index, slot))
        if (slot->hash == hash && place_is(&graph->places.items[slot->id], key))
            return slot->id;
    if (!add_row(&graph->place_costs, graph->event_count) ||
        !vector_push(&graph->places,
                     (struct cost_place){key->address, key->entry, key->file, key->line, NO_ID, NO_ID, {0}}))
        return NO_ID;
    id_index_fill(index, slot, hash, (uint32_t)graph->places.count - 1);

    struct graph_function *function = &graph->functions.items[entry_function(key->entry)];
    if (function->line == 0 && function->key.file == key->file)
        function->line = key->line;
    return slot->id;
}

uint32_t callgrind_graph_call(struct callgrind_graph *graph, uint32_t place, entry_id callee)
{
    struct id_index *index = &graph->call_index;
    if (!has_room(index))
        return NO_ID;
    const uint32_t hash = (uint32_t)hash_u64(id_pair(place, callee));
    struct id_index_slot *slot = id_index_first(index, hash);
    for (; slot->id != NO_ID; slot = id_index_next(index, slot))
        if (slot->hash == hash && graph->calls.items[slot->id].place == place &&
            graph->calls.items[slot->id].callee == callee)
            return slot->id;
    if (!add_row(&graph->call_costs, graph->event_count) ||
        !vector_push(&graph->calls, (struct call){place, callee, 0}))
        return NO_ID;
    id_index_fill(index, slot, hash, (uint32_t)graph->calls.count - 1);
    return slot->id;
}

bool callgrind_graph_match_callees_by_name(struct callgrind_graph *graph)
{
    const uint32_t ambiguous = NO_ID - 1;
    struct id_map by_name = {0};
    for (uint32_t id = 0; id < graph->functions.count; id++) {
        const struct graph_function *function = &graph->functions.items[id];
        if (function->has_block && !id_map_put(&by_name, function->key.name,
                                               id_map_get(&by_name, function->key.name) == NO_ID ? id : ambiguous)) {
            id_map_free(&by_name);
            return false;
        }
    }
    for (size_t i = 0; i < graph->calls.count; i++) {
        struct call *call = &graph->calls.items[i];
        const struct graph_function *callee = &graph->functions.items[entry_function(call->callee)];
        const uint32_t match = callee->has_block ? NO_ID : id_map_get(&by_name, callee->key.name);
        if (match < ambiguous)
            call->callee = match << 1 | entry_has_level(call->callee);
    }
    id_map_free(&by_name);
    return true;
}

void callgrind_graph_drop_indexes(struct callgrind_graph *graph)
{
    id_index_free(&graph->function_index);
    id_index_free(&graph->place_index);
    id_index_free(&graph->call_index);
}

void callgrind_graph_free(struct callgrind_graph *graph)
{
    callgrind_graph_drop_indexes(graph);
    vector_free(&graph->functions);
    vector_free(&graph->places);
    vector_free(&graph->calls);
    vector_free(&graph->place_costs);
    vector_free(&graph->call_costs);
    *graph = (struct callgrind_graph){0};
}
