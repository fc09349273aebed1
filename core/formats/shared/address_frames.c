/* Raw addresses as sites of a builder. */
#include "core/formats/shared/address_frames.h"

#include "core/symbols/symbolizer.h"

/* All that tells one question from another. It has no padding, since its bytes are the key. */
struct address_question {
    uint64_t address;
    uint32_t mapping, kind;
};

struct address_frames {
    struct builder *builder;
    struct diag *diag;
    const char *profile_name;
    const struct mappings *mappings;
    struct symbolizer *symbolizer;

    struct strings questions;
    VECTOR(struct frame_chain) answers; /* by question */
    struct id_map by_address[2];        /* a short cut to the answers, for each kind of address */
    struct arena arena;
};

struct address_frames *address_frames_new(const struct reading *reading, const struct mappings *mappings,
                                          const struct source *profile)
{
    struct address_frames *frames = memory_zeroed(1, sizeof *frames);
    if (!diag_allocated(reading->diag, frames != NULL))
        return NULL;
    const struct symbol_search search = {
        .binary = reading->options->binary,
        .remaps = reading->options->remaps,
        .profile_path = source_disk_path(profile),
        .profile_time = source_status(profile).modified,
    };
    frames->builder = reading->builder;
    frames->diag = reading->diag;
    frames->profile_name = profile->name;
    frames->mappings = mappings;
    frames->symbolizer = symbolizer_new(mappings, &search, reading->diag);
    if (!frames->symbolizer) {
        address_frames_free(frames);
        return NULL;
    }
    return frames;
}

static struct site_spec named_site(struct builder *builder, const struct symbol_frame *symbol, struct slice module)
{
    const struct function_spec function = {
        .name = symbol->name,
        .module = module,
        .file = symbol->function_file,
        .line = symbol->function_line,
        .identity = SAME_MODULE | SAME_FILE,
    };
    return (struct site_spec){
        .function = builder_function(builder, &function),
        .file = slice_equal(symbol->file, symbol->function_file) ? (struct slice){0} : symbol->file,
        .line = symbol->line,
    };
}

/* The texts are the builder's, which never move. */
static bool add_frame(struct builder *builder, const struct site_spec *spec, struct address_frame *frame)
{
    frame->site = builder_site(builder, spec);
    if (frame->site == NO_ID)
        return false;
    const struct profile *profile = builder_so_far(builder);
    const struct function *function = &profile->functions.items[spec->function];
    const string_id file = profile->sites.items[frame->site].file;
    frame->name = profile_slice(profile, function->name);
    frame->file = profile_slice(profile, file == EMPTY_STRING ? function->file : file);
    return true;
}

static struct frame_chain make_chain(struct address_frames *frames, const struct mapping *mapping, uint64_t address,
                                     enum address_kind kind)
{
    const struct symbol_frames symbols =
        symbolizer_find(frames->symbolizer, mapping, address - (kind == ADDRESS_OF_RETURN && address > 0));
    const struct slice module = mapping ? mapping->path : (struct slice){0};
    const size_t count = symbols.count ? symbols.count : 1;
    struct address_frame *items = arena_alloc(&frames->arena, count * sizeof *items);
    if (!diag_allocated(frames->diag, items != NULL))
        return (struct frame_chain){0};

    for (size_t i = 0; i < count; i++) {
        struct site_spec spec = {0};
        if (symbols.count)
            spec = named_site(frames->builder, &symbols.items[i], module);
        else
            spec.function = builder_address_function(frames->builder, address, module);
        spec.address = address;
        spec.has_address = true;
        spec.is_inlined = i > 0;
        if (!add_frame(frames->builder, &spec, &items[i]))
            return (struct frame_chain){0};
    }
    return (struct frame_chain){.items = items, .count = count, .module = module, .is_named = symbols.count > 0};
}

/* The index in `answers`, or NO_ID on failure. */
static uint32_t answer(struct address_frames *frames, const struct mapping *mapping, uint64_t address,
                       enum address_kind kind)
{
    if (!diag_ok(frames->diag))
        return NO_ID;
    const struct address_question question = {
        .address = address,
        .mapping = mapping ? (uint32_t)(mapping - frames->mappings->list.items) : NO_ID,
        .kind = kind,
    };
    const uint32_t id = strings_intern(&frames->questions, (struct slice){(const char *)&question, sizeof question});
    if (!diag_allocated(frames->diag, id != NO_ID))
        return NO_ID;
    if (id == frames->answers.count) {
        const struct frame_chain chain = make_chain(frames, mapping, address, kind);
        if (!diag_allocated(frames->diag, vector_push(&frames->answers, chain)))
            return NO_ID;
    }
    return id;
}

static struct frame_chain chain_of(const struct address_frames *frames, uint32_t id)
{
    return id == NO_ID ? (struct frame_chain){0} : frames->answers.items[id];
}

struct frame_chain address_frames_get(struct address_frames *frames, uint64_t address, enum address_kind kind)
{
    uint32_t id = id_map_get(&frames->by_address[kind], address);
    if (id == NO_ID) {
        id = answer(frames, mappings_find(frames->mappings, address), address, kind);
        if (id != NO_ID)
            diag_allocated(frames->diag, id_map_put(&frames->by_address[kind], address, id));
    }
    return chain_of(frames, id);
}

struct frame_chain address_frames_get_in(struct address_frames *frames, const struct mapping *mapping, uint64_t address,
                                         enum address_kind kind)
{
    return chain_of(frames, answer(frames, mapping, address, kind));
}

bool frame_chain_append_sites(struct frame_chain chain, id_vector *sites)
{
    for (size_t i = 0; i < chain.count; i++)
        if (!vector_push(sites, chain.items[i].site))
            return false;
    return true;
}

void address_frames_report(struct address_frames *frames, const char *remedy)
{
    struct text gaps = {0};
    symbolizer_describe_gaps(frames->symbolizer, &gaps);
    if (diag_allocated(frames->diag, !gaps.failed) && gaps.length)
        diag_warn(frames->diag, (struct where){frames->profile_name, 0}, "%s%s%s", text_string(&gaps),
                  remedy ? " " : "", remedy ? remedy : "");
    text_free(&gaps);
}

void address_frames_free(struct address_frames *frames)
{
    if (!frames)
        return;
    symbolizer_free(frames->symbolizer);
    strings_free(&frames->questions);
    vector_free(&frames->answers);
    id_map_free(&frames->by_address[ADDRESS_OF_INSTRUCTION]);
    id_map_free(&frames->by_address[ADDRESS_OF_RETURN]);
    arena_free(&frames->arena);
    memory_free(frames);
}
