/* From perf's frames to functions and sites: inlined frames, the names of JIT code, and bare addresses. */
#include "core/formats/perf/frames.h"

#include "core/base/number.h"
#include "core/formats/perf/lines.h"
#include "core/formats/shared/address_frames.h"
#include "core/formats/shared/perf_words.h"
#include "core/formats/shared/site_span.h"

struct resolver {
    struct builder *builder;
    VECTOR(struct perf_frame) frames; /* by text */
    id_vector hosts;                  /* by stack: the text of the frame whose module its leaf has */
    struct id_map span_index;         /* by frame number and host */
    VECTOR(struct site_span) spans;
    id_vector sites;

    struct strings modules; /* numbered as the mappings are */
    struct mappings mappings;
    struct address_frames *lookup; /* or NULL */
    struct perf_binaries *binaries;
};

static bool is_jit_map(struct slice module)
{
    struct slice name = slice_base_name(module);
    uint64_t pid;
    return slice_take(&name, "perf-") && number_take_u64(&name, &pid) && slice_is(name, ".map");
}

/* Both the name and the file may hold blanks, so the file is known by how it starts, or else is the last word. */
static size_t find_blank_before_script(struct slice text)
{
    static const char *const starts[] = {" file://", " node:", " /"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (slice_has(text, starts[i]))
            return slice_find(text, starts[i]);
    return slice_find_last_byte(text, ' ');
}

/* Node's "KIND:[TIER]NAME FILE:LINE[:COLUMN]". All tiers are one function. */
static void parse_node_name(struct function_spec *function)
{
    static const char *const kinds[] = {"JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
    struct slice text = function->name;
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !slice_take(&text, kinds[kind]))
        kind++;
    if (kind == COUNT_OF(kinds))
        return;
    if (text.length && slice_find_byte(SLICE("*~^+"), text.data[0]) != SLICE_NOT_FOUND)
        text = slice_from(text, 1);
    const size_t blank = find_blank_before_script(text);
    if (blank != SLICE_NOT_FOUND) {
        const struct slice place = slice_from(text, blank + 1);
        if (perf_parse_source_line(place, &function->file, &function->line)) {
            perf_parse_source_line(function->file, &function->file, &function->line); /* that was the column */
            text = slice_head(text, blank);
        }
    }
    function->name = text.length ? text : SLICE("(anonymous)");
    function->identity |= SAME_FILE | SAME_LINE;
}

static bool add_site(struct resolver *resolver, const struct perf_frame *frame, function_id function, bool is_inlined)
{
    const struct site_spec site = {.function = function,
                                   .file = frame->file,
                                   .line = frame->line,
                                   .address = frame->address,
                                   .has_address = true,
                                   .is_inlined = is_inlined};
    return vector_push(&resolver->sites, builder_site(resolver->builder, &site));
}

static bool add_named_sites(struct resolver *resolver, struct perf_frame *frame, bool is_leaf)
{
    const struct symbol_frame *found = perf_binaries_find(resolver->binaries, frame, is_leaf);
    const struct slice function_file = found ? found->function_file : frame->file;
    if (found) {
        frame->file = found->file;
        frame->line = found->line;
    }
    const bool is_jit = is_jit_map(frame->module);
    bool is_inlined = frame->is_inlined;
    for (struct slice rest = frame->symbol; rest.length; is_inlined = true) {
        /* perf-map-agent writes a Java method with those inlined into it: "La/B;::f->Lc/D;::g". */
        const struct slice name = is_jit ? slice_head(rest, slice_find(rest, "->L")) : rest;
        rest = slice_from(rest, name.length + strlen("->"));
        struct function_spec function = {.name = name,
                                         .module = frame->module,
                                         .file = function_file,
                                         .line = found ? found->function_line : 0,
                                         .identity = SAME_MODULE};
        if (is_jit)
            parse_node_name(&function);
        if (!add_site(resolver, frame, builder_function(resolver->builder, &function), is_inlined))
            return false;
    }
    return true;
}

static bool add_unnamed_sites(struct resolver *resolver, const struct perf_frame *frame, bool is_leaf)
{
    const uint32_t module = resolver->lookup ? strings_find(&resolver->modules, frame->module) : NO_ID;
    if (module == NO_ID)
        return add_site(resolver, frame, builder_address_function(resolver->builder, frame->address, frame->module),
                        frame->is_inlined);
    const struct frame_chain chain =
        address_frames_get_in(resolver->lookup, &resolver->mappings.list.items[module], frame->address,
                              is_leaf ? ADDRESS_OF_INSTRUCTION : ADDRESS_OF_RETURN);
    return frame_chain_append_sites(chain, &resolver->sites);
}

/* NULL when memory runs out. */
static const struct site_span *span_of(struct resolver *resolver, uint32_t frame_number, uint32_t host)
{
    const uint32_t id =
        id_map_intern(&resolver->span_index, id_pair(frame_number, host), (uint32_t)resolver->spans.count);
    if (id == resolver->spans.count) {
        const uint32_t text = frame_number >> 1, first = (uint32_t)resolver->sites.count;
        struct perf_frame frame = resolver->frames.items[text];
        frame.module = resolver->frames.items[host].module;
        frame.is_inlined = host != text;
        if (!(frame.symbol.length ? add_named_sites(resolver, &frame, frame_number & 1)
                                  : add_unnamed_sites(resolver, &frame, frame_number & 1)) ||
            !vector_push(&resolver->spans, site_span_from(&resolver->sites, first)))
            return NULL;
    }
    return id == NO_ID ? NULL : &resolver->spans.items[id];
}

static bool add_node(struct resolver *resolver, uint32_t parent, uint32_t frame_number, id_vector *nodes)
{
    /* An inlined frame has no module of its own, but that of the caller at its address. */
    uint32_t host = frame_number >> 1;
    const struct perf_frame *frame = &resolver->frames.items[host];
    if (frame->is_inlined && parent != EMPTY_STACK &&
        resolver->frames.items[resolver->hosts.items[parent]].address == frame->address)
        host = resolver->hosts.items[parent];
    const struct site_span *span = span_of(resolver, frame_number, host);
    return span && vector_push(&resolver->hosts, host) &&
           vector_push(nodes, site_span_below(resolver->builder, nodes->items[parent], &resolver->sites, *span));
}

/* Maps each module that has bare addresses from 0, since in a call chain they are offsets in its file. */
static bool map_modules(struct resolver *resolver, bool libraries)
{
    for (size_t i = 0; i < resolver->frames.count; i++) {
        const struct perf_frame *frame = &resolver->frames.items[i];
        if (frame->symbol.length || !slice_starts(frame->module, "/") || is_jit_map(frame->module) ||
            frame->address > INT64_MAX || slice_has(slice_base_name(frame->module), ".so") != libraries)
            continue;
        const uint32_t module = strings_intern(&resolver->modules, frame->module);
        if (module == NO_ID ||
            (module == resolver->mappings.list.count &&
             !mappings_add(&resolver->mappings, &(struct mapping){.end = INT64_MAX, .path = frame->module})))
            return false;
    }
    return true;
}

/* perf has tried the files that the frames name, and nothing shows whether those here are the same. So addresses are
 * looked up only where the user says to look. Without call chains they are absolute, and cannot be. */
static bool prepare_lookup(struct resolver *resolver, const struct perf_recording *recording, struct reading *reading)
{
    if ((!reading->options->binary && !reading->options->remaps.count) || recording->has_one_line_samples)
        return true;
    if (!map_modules(resolver, false) || !map_modules(resolver, true) || !mappings_index(&resolver->mappings))
        return false;
    resolver->lookup = address_frames_new(reading, &resolver->mappings, reading->files[0]);
    return resolver->lookup != NULL;
}

bool perf_build_nodes(const struct perf_recording *recording, struct reading *reading, id_vector *nodes)
{
    struct resolver resolver = {.builder = reading->builder, .binaries = recording->binaries};
    bool has_memory = vector_push(nodes, ROOT_NODE) && vector_push(&resolver.hosts, NO_ID);
    for (uint32_t i = 0; has_memory && i < strings_count(&recording->frame_texts); i++)
        has_memory = vector_push(&resolver.frames, perf_parse_frame(strings_get(&recording->frame_texts, i)));
    has_memory = has_memory && prepare_lookup(&resolver, recording, reading);
    for (uint32_t stack = 1; has_memory && stack < stack_tree_count(&recording->stacks); stack++)
        has_memory = add_node(&resolver, recording->stacks.parents.items[stack],
                              (uint32_t)recording->stacks.frames.items[stack], nodes);
    if (resolver.lookup)
        address_frames_report(resolver.lookup, NULL);

    address_frames_free(resolver.lookup);
    mappings_free(&resolver.mappings);
    strings_free(&resolver.modules);
    vector_free(&resolver.frames);
    vector_free(&resolver.hosts);
    id_map_free(&resolver.span_index);
    vector_free(&resolver.spans);
    vector_free(&resolver.sites);
    return diag_allocated(reading->diag, has_memory) && diag_ok(reading->diag);
}
