/* Names the frames of each stack, and drops those that belong to the allocator or to the profiler. */
#include "core/formats/gperftools/stacks.h"

#include "core/formats/shared/address_frames.h"
#include "core/formats/shared/allocator_frames.h"
#include "core/formats/shared/pprof_names.h"
#include "core/formats/shared/site_span.h"

struct trimmed_stack {
    node_id node;
    node_id without_allocator;
    bool is_in_allocator; /* for good: nothing that it calls is kept */
};

struct gperftools_namer {
    const struct gperftools_recording *recording;
    struct address_frames *binaries;
    struct allocator_frames allocator;
    bool drops_second_frame;

    struct id_map span_of_address[2]; /* for callers, and for the first frames of stacks */
    VECTOR(struct site_span) spans;
    id_vector sites;
    VECTOR(struct trimmed_stack) callers; /* by stack, for those that call another */
};

/* Removes the first of the frames that "--" joins. */
static struct slice take_frame_name(struct slice *names)
{
    for (size_t at = 0; at + 1 < names->length; at++) {
        if (names->data[at] != '-' || names->data[at + 1] != '-')
            continue;
        const struct slice name = slice_head(*names, at);
        if (!slice_ends(name, "operator")) {
            *names = slice_from(*names, at + 2);
            return name;
        }
        at++;
    }
    const struct slice name = *names;
    names->length = 0;
    return name;
}

/* Without "<ADDRESS>" and "@@VERSION". Empty if it is no name. */
static struct slice plain_name(struct slice name)
{
    name = pprof_name_without_address(name);
    name = slice_head(name, slice_find(name, "@@"));
    return slice_is(name, "??") || slice_starts(name, "0x") ? (struct slice){0} : name;
}

/* The symbols list callers less 1, which a CPU profile that has symbols has already taken off. */
static struct slice listed_names(const struct gperftools_recording *recording, uint64_t address, bool is_first)
{
    uint32_t text = NO_ID;
    if (!is_first && recording->writer != WRITER_CPU_PROFILER)
        text = id_map_get(&recording->symbol_of_address, address - 1);
    if (text == NO_ID)
        text = id_map_get(&recording->symbol_of_address, address);
    return text == NO_ID ? (struct slice){0} : strings_get(&recording->symbols, text);
}

static bool add_listed_sites(struct gperftools_namer *namer, uint64_t address, struct slice names)
{
    struct builder *builder = namer->recording->builder;
    const struct mapping *mapping = mappings_find(&namer->recording->mappings, address);
    struct function_spec function = {.module = mapping ? mapping->path : (struct slice){0}, .identity = SAME_MODULE};
    struct site_spec site = {.address = address, .has_address = true};
    while (names.length) {
        function.name = plain_name(take_frame_name(&names));
        if (function.name.length == 0)
            continue;
        site.function = builder_function(builder, &function);
        if (!vector_push(&namer->sites, builder_site(builder, &site)))
            return false;
        site.is_inlined = true;
    }
    return true;
}

static bool add_sites_from_binary(struct gperftools_namer *namer, uint64_t address, bool is_first)
{
    const struct gperftools_recording *recording = namer->recording;
    const bool is_instruction = recording->writer == WRITER_CPU_PROFILER && (is_first || recording->has_symbols);
    const struct frame_chain chain =
        address_frames_get(namer->binaries, address, is_instruction ? ADDRESS_OF_INSTRUCTION : ADDRESS_OF_RETURN);
    return frame_chain_append_sites(chain, &namer->sites);
}

/* Empty on failure. */
static struct site_span sites_of(struct gperftools_namer *namer, uint64_t address, bool is_first)
{
    const uint32_t id = id_map_intern(&namer->span_of_address[is_first], address, (uint32_t)namer->spans.count);
    if (id < namer->spans.count)
        return namer->spans.items[id];
    const size_t first = namer->sites.count;
    bool ok = id == namer->spans.count &&
              add_listed_sites(namer, address, listed_names(namer->recording, address, is_first)) &&
              (namer->sites.count > first || add_sites_from_binary(namer, address, is_first));
    const struct site_span span = site_span_from(&namer->sites, first);
    ok = ok && vector_push(&namer->spans, span);
    return diag_allocated(namer->recording->diag, ok) ? span : (struct site_span){0};
}

static struct trimmed_stack extend(struct gperftools_namer *namer, struct trimmed_stack stack, uint64_t address,
                                   bool is_first)
{
    struct builder *builder = namer->recording->builder;
    const struct site_span span = stack.is_in_allocator ? (struct site_span){0} : sites_of(namer, address, is_first);
    for (uint32_t i = 0; i < span.count && !stack.is_in_allocator; i++) {
        const site_id site = namer->sites.items[span.first + i];
        const enum frame_role role = namer->recording->writer == WRITER_CPU_PROFILER
                                         ? ROLE_PROGRAM
                                         : allocator_frames_role(&namer->allocator, builder, site);
        stack.node = builder_node(builder, stack.node, site);
        stack.is_in_allocator = role == ROLE_ENTRY_POINT;
        if (role == ROLE_PROGRAM)
            stack.without_allocator = stack.node;
    }
    return stack;
}

/* An address is looked up differently as a caller and as the first of a stack, so callers are named apart. */
static bool name_callers(struct gperftools_namer *namer)
{
    const struct stack_tree *tree = &namer->recording->stacks;
    if (!vector_extend(&namer->callers, stack_tree_count(tree), 0))
        return false;
    struct trimmed_stack *callers = namer->callers.items;
    for (size_t i = EMPTY_STACK + 1; i < stack_tree_count(tree); i++)
        callers[tree->parents.items[i]].node = NO_ID; /* marks it as wanted */
    callers[EMPTY_STACK] = (struct trimmed_stack){ROOT_NODE, ROOT_NODE, false};
    for (size_t i = EMPTY_STACK + 1; i < stack_tree_count(tree) && diag_step(namer->recording->diag, 0); i++)
        if (callers[i].node == NO_ID)
            callers[i] = extend(namer, callers[tree->parents.items[i]], tree->frames.items[i], false);
    return true;
}

static node_id name_stack(struct gperftools_namer *namer, uint32_t stack)
{
    const struct stack_tree *tree = &namer->recording->stacks;
    node_id node = ROOT_NODE;
    if (stack != EMPTY_STACK) {
        uint32_t caller = tree->parents.items[stack];
        if (namer->drops_second_frame)
            caller = tree->parents.items[caller];
        node = extend(namer, namer->callers.items[caller], tree->frames.items[stack], true).without_allocator;
    }
    return node == ROOT_NODE ? builder_stack(namer->recording->builder, NULL, 0) : node;
}

/* Old CPU profilers put their signal handler's frame second in every stack. A true caller may be there too. */
static bool has_signal_frames(const struct gperftools_recording *recording)
{
    const struct stack_tree *tree = &recording->stacks;
    const stack_costs *costs = &recording->dumps.items[0];
    uint64_t second = 0;
    for (size_t i = 0; i < costs->count; i++) {
        const uint32_t caller = tree->parents.items[costs->items[i].stack];
        if (caller == EMPTY_STACK || (i > 0 && tree->frames.items[caller] != second))
            return false;
        second = tree->frames.items[caller];
    }
    const struct mapping *mapping = mappings_find(&recording->mappings, second);
    return mapping && slice_starts(slice_base_name(mapping->path), "libpthread");
}

bool gperftools_name_stacks(struct gperftools_recording *recording, const struct reading *reading,
                            id_vector *node_of_stack)
{
    struct diag *diag = recording->diag;
    if (!diag_allocated(diag, mappings_index(&recording->mappings) &&
                                  vector_extend(node_of_stack, stack_tree_count(&recording->stacks), 0xff)))
        return false;
    struct gperftools_namer namer = {
        .recording = recording,
        .binaries = address_frames_new(reading, &recording->mappings, reading->files[0]),
        .drops_second_frame = recording->writer == WRITER_CPU_PROFILER && has_signal_frames(recording),
    };
    diag_allocated(diag, name_callers(&namer));
    for (size_t dump = 0; dump < recording->dumps.count; dump++) {
        const stack_costs *costs = &recording->dumps.items[dump];
        for (size_t i = 0; i < costs->count && diag_step(diag, 0); i++)
            if (node_of_stack->items[costs->items[i].stack] == NO_ID)
                node_of_stack->items[costs->items[i].stack] = name_stack(&namer, costs->items[i].stack);
    }
    if (diag_ok(diag) && !recording->has_symbols)
        address_frames_report(namer.binaries, recording->writer == WRITER_JEMALLOC
                                                  ? NULL
                                                  : "Or add the names on the machine that has the binaries: "
                                                    "google-pprof --raw PROGRAM FILE > FILE.raw");
    address_frames_free(namer.binaries);
    allocator_frames_free(&namer.allocator);
    id_map_free(&namer.span_of_address[false]);
    id_map_free(&namer.span_of_address[true]);
    vector_free(&namer.spans);
    vector_free(&namer.sites);
    vector_free(&namer.callers);
    return diag_ok(diag);
}
