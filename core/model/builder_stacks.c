/* Interning functions, sites, stacks and arcs. */
#include <inttypes.h>
#include <stdio.h>

#include "core/base/demangle.h"
#include "core/base/limits.h"
#include "core/model/builder_state.h"

/* The function with every field that is no part of its identity left out. */
static struct function identity_of(const struct function *function)
{
    return (struct function){
        .name = function->name,
        .module = function->identity & SAME_MODULE ? function->module : EMPTY_STRING,
        .file = function->identity & SAME_FILE ? function->file : EMPTY_STRING,
        .line = function->identity & SAME_LINE ? function->line : 0,
        .serial = function->serial,
    };
}

static bool is_same_function(const struct function *stored, const struct function *identity)
{
    const struct function other = identity_of(stored);
    return other.name == identity->name && other.module == identity->module && other.file == identity->file &&
           other.line == identity->line && other.serial == identity->serial;
}

static void fill_if_empty(uint32_t *field, uint32_t value)
{
    if (*field == 0)
        *field = value;
}

/* Fills gaps, but never in a field that the stored function is known by. */
static void complete_function(struct function *stored, const struct function *news)
{
    if (!(stored->identity & SAME_MODULE))
        fill_if_empty(&stored->module, news->module);
    if (!(stored->identity & SAME_FILE))
        fill_if_empty(&stored->file, news->file);
    if (!(stored->identity & SAME_LINE) && stored->file == news->file)
        fill_if_empty(&stored->line, news->line);
    fill_if_empty(&stored->type, news->type);
}

static uint32_t hash_identity(const struct function *identity)
{
    const uint64_t place = hash_u64(id_pair(identity->module, identity->file) ^ hash_u64(identity->line));
    return (uint32_t)hash_u64(id_pair(identity->serial, identity->name) ^ place);
}

function_id builder_intern_function(struct builder *builder, const struct function *function)
{
    struct profile *profile = &builder->profile;
    struct id_index *index = &builder->function_index;
    if (!builder_ok(builder) || !diag_allocated(builder->diag, id_index_reserve(index, profile->functions.count + 1) &&
                                                                   vector_reserve(&profile->functions, 1)))
        return NO_ID;
    /* Functions with new names were added without a search. */
    while (index->count < profile->functions.count) {
        const struct function skipped = identity_of(&profile->functions.items[index->count]);
        id_index_add(index, hash_identity(&skipped), (function_id)index->count);
    }
    const struct function identity = identity_of(function);
    const uint32_t hash = hash_identity(&identity);
    struct id_index_slot *slot = id_index_first(index, hash);
    for (; slot->id != NO_ID; slot = id_index_next(index, slot)) {
        if (slot->hash == hash && is_same_function(&profile->functions.items[slot->id], &identity)) {
            complete_function(&profile->functions.items[slot->id], function);
            return slot->id;
        }
    }
    id_index_fill(index, slot, hash, (function_id)profile->functions.count);
    profile->functions.items[profile->functions.count++] = *function;
    return slot->id;
}

static string_id readable_name(struct builder *builder, struct slice name)
{
    if (name.length == 0)
        name = SLICE("[unknown]");
    if (*name.data == '_') {
        text_truncate(&builder->scratch, 0);
        if (demangle(name, &builder->scratch, builder->diag))
            name = text_slice(&builder->scratch);
        diag_allocated(builder->diag, !builder->scratch.failed);
    }
    return builder_string(builder, name);
}

function_id builder_function(struct builder *builder, const struct function_spec *spec)
{
    struct function function = {.line = spec->line, .serial = spec->serial, .identity = (uint8_t)spec->identity};
    const string_id first_new_name = strings_count(&builder->profile.strings);
    function.name = readable_name(builder, spec->name);
    function.module = builder_string(builder, spec->module);
    function.file = builder_string(builder, spec->file);
    function.type = builder_string(builder, spec->type);
    if (function.name < first_new_name || !builder_ok(builder))
        return builder_intern_function(builder, &function);
    return diag_allocated(builder->diag, vector_push(&builder->profile.functions, function))
               ? (function_id)builder->profile.functions.count - 1
               : NO_ID;
}

function_id builder_address_function(struct builder *builder, uint64_t address, struct slice module)
{
    char name[sizeof "0xffffffffffffffff"];
    snprintf(name, sizeof name, "0x%" PRIx64, address);
    return builder_function(builder,
                            &(struct function_spec){.name = slice_of(name), .module = module, .identity = SAME_MODULE});
}

site_id builder_plain_site(struct builder *builder, function_id function)
{
    struct profile *profile = &builder->profile;
    if (!builder_ok(builder) || function == NO_ID ||
        !diag_allocated(builder->diag, vector_extend(&builder->plain_sites, (size_t)function + 1, 0xff)))
        return NO_ID;
    site_id *site = &builder->plain_sites.items[function];
    if (*site == NO_ID &&
        diag_allocated(builder->diag, vector_push(&profile->sites, (struct site){.function = function})))
        *site = (site_id)profile->sites.count - 1;
    return *site;
}

static bool is_same_site(const struct site *a, const struct site *b)
{
    return a->address == b->address && a->function == b->function && a->module == b->module && a->file == b->file &&
           a->line == b->line && a->has_address == b->has_address && a->is_inlined == b->is_inlined;
}

site_id builder_intern_site(struct builder *builder, const struct site *site)
{
    if (!site_is_label(site) && is_same_site(site, &(struct site){.function = site->function}))
        return builder_plain_site(builder, site->function);
    struct profile *profile = &builder->profile;
    struct id_index *index = &builder->site_index;
    if (!builder_ok(builder) ||
        !diag_allocated(builder->diag, id_index_reserve(index, index->count + 1) && vector_reserve(&profile->sites, 1)))
        return NO_ID;
    const uint64_t place = hash_u64(id_pair(site->module, site->file) ^ hash_u64(site->address));
    const uint32_t hash = (uint32_t)hash_u64(id_pair(site->function, site->line) ^ place);
    struct id_index_slot *slot = id_index_first(index, hash);
    for (; slot->id != NO_ID; slot = id_index_next(index, slot)) {
        if (slot->hash == hash && is_same_site(&profile->sites.items[slot->id], site))
            return slot->id;
    }
    id_index_fill(index, slot, hash, (site_id)profile->sites.count);
    profile->sites.items[profile->sites.count++] = *site;
    return slot->id;
}

site_id builder_site(struct builder *builder, const struct site_spec *spec)
{
    if (spec->function == NO_ID)
        return NO_ID;
    struct site site = {
        .address = spec->has_address ? spec->address : 0,
        .function = spec->function,
        .line = spec->line,
        .has_address = spec->has_address,
        .is_inlined = spec->is_inlined,
    };
    site.module = builder_string(builder, spec->module);
    site.file = builder_string(builder, spec->file);
    return builder_intern_site(builder, &site);
}

site_id builder_named_site(struct builder *builder, const char *name)
{
    return builder_plain_site(builder, builder_function(builder, &(struct function_spec){.name = slice_of(name)}));
}

enum { NODES_BETWEEN_CHECKS = 4096 };

/* One address may stand for many inlined frames, so that a small file can ask for endless nodes. */
static void check_latest_nodes(struct builder *builder)
{
    const struct profile *profile = &builder->profile;
    for (size_t i = profile->nodes.count - NODES_BETWEEN_CHECKS + 1; i < profile->nodes.count; i++)
        builder->inlined_nodes += profile->sites.items[profile->nodes.items[i].site].is_inlined;
    const uint64_t inlined = builder->inlined_nodes;
    if (inlined > LIMIT_FREE_INLINED && inlined / LIMIT_INLINED_SHARE > profile->nodes.count - inlined)
        diag_fail(builder->diag, NOWHERE, "the stacks pass the limit of %d inlined frames for each other frame",
                  LIMIT_INLINED_SHARE);
    diag_step(builder->diag, 0);
}

node_id builder_node(struct builder *builder, node_id parent, site_id site)
{
    struct profile *profile = &builder->profile;
    if (!builder_ok(builder) || parent == NO_ID || site == NO_ID ||
        !diag_allocated(builder->diag, profile->nodes.count < LIMIT_IDS && vector_reserve(&profile->nodes, 1)))
        return NO_ID;
    const node_id fresh = (node_id)profile->nodes.count;
    const node_id node = builder_checked(builder, id_map_intern(&builder->node_ids, id_pair(parent, site), fresh));
    if (node != fresh)
        return node;
    profile->nodes.items[profile->nodes.count++] = (struct node){parent, site};
    if (profile->nodes.count % NODES_BETWEEN_CHECKS == 0)
        check_latest_nodes(builder);
    return node;
}

static node_id add_stack(struct builder *builder, const site_id *sites, size_t depth, bool is_leaf_first)
{
    if (depth == 0)
        return builder_node(builder, ROOT_NODE, builder_named_site(builder, "[no stack]"));
    if (depth > LIMIT_STACK_DEPTH)
        diag_fail(builder->diag, NOWHERE, "a stack is deeper than the limit of %d frames", LIMIT_STACK_DEPTH);
    node_id node = ROOT_NODE;
    for (size_t i = 0; i < depth && node != NO_ID; i++)
        node = builder_node(builder, node, sites[is_leaf_first ? depth - 1 - i : i]);
    return node;
}

node_id builder_stack(struct builder *builder, const site_id *root_first, size_t depth)
{
    return add_stack(builder, root_first, depth, false);
}

node_id builder_stack_from_leaf(struct builder *builder, const site_id *leaf_first, size_t depth)
{
    return add_stack(builder, leaf_first, depth, true);
}

node_id builder_label(struct builder *builder, node_id stack, struct slice key, struct slice value)
{
    struct site label = {.function = NO_ID};
    label.label_key = builder_string(builder, key);
    label.label_value = builder_string(builder, value);
    if (stack == ROOT_NODE)
        stack = builder_stack(builder, NULL, 0);
    return builder_node(builder, stack, builder_intern_site(builder, &label));
}

arc_id builder_new_arc(struct builder *builder, site_id caller, function_id callee)
{
    struct profile *profile = &builder->profile;
    if (!builder_ok(builder) || caller == NO_ID || callee == NO_ID ||
        !diag_allocated(builder->diag,
                        profile->arcs.count < LIMIT_IDS && vector_push(&profile->arcs, (struct arc){caller, callee})))
        return NO_ID;
    return (arc_id)profile->arcs.count - 1;
}

arc_id builder_arc(struct builder *builder, site_id caller, function_id callee)
{
    const struct profile *profile = &builder->profile;
    for (arc_id id = builder->indexed_arcs; id < profile->arcs.count && builder_ok(builder); id++) {
        const struct arc skipped = profile->arcs.items[id];
        builder_checked(builder, id_map_intern(&builder->arc_ids, id_pair(skipped.caller, skipped.callee), id));
    }
    if (!builder_ok(builder) || caller == NO_ID || callee == NO_ID)
        return NO_ID;
    const arc_id fresh = (arc_id)profile->arcs.count;
    arc_id arc = builder_checked(builder, id_map_intern(&builder->arc_ids, id_pair(caller, callee), fresh));
    if (arc == fresh)
        arc = builder_new_arc(builder, caller, callee);
    builder->indexed_arcs = (uint32_t)profile->arcs.count;
    return arc;
}
