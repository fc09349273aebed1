/* Names each return address once, and builds the stacks of the buckets from those frames. */
#include "core/formats/dmprof/names.h"

#include <inttypes.h>

#include "core/formats/dmprof/dump.h"
#include "core/formats/dmprof/symmap.h"
#include "core/formats/shared/address_frames.h"
#include "core/formats/shared/site_span.h"

/* What one return address stands for. */
struct place_sites {
    struct site_span span;
    enum mmap_owner owner;
};

struct owned_stack {
    node_id node;
    enum mmap_owner owner;
};

struct bucket_namer {
    struct reading *reading;
    struct dmprof_places *code;
    struct mappings mappings;
    struct address_frames *binaries;
    VECTOR(struct place_sites) frames; /* by place */
    id_vector sites;
    bool has_cache; /* of functions, which lists every address that the buckets had when it was made */
    size_t lost_name_count;
};

static enum mmap_owner owner_of(struct slice name)
{
    static const char *const allocator_marks[] = {"DoAllocWithArena", "SbrkSysAllocator::Alloc",
                                                  "MmapSysAllocator::Alloc", "LowLevelAlloc::Alloc"};
    if (slice_has(name, "ProfilerMalloc") || slice_has(name, "MemoryRegionMap::"))
        return OWNER_PROFILER;
    return slice_fits_any(name, slice_has, allocator_marks, COUNT_OF(allocator_marks)) ? OWNER_ALLOCATOR
                                                                                       : OWNER_PROGRAM;
}

static bool list_places(struct bucket_names *names, const struct buckets *buckets)
{
    for (size_t i = EMPTY_STACK + 1; i < stack_tree_count(&buckets->stacks); i++)
        if (dmprof_add_place(&names->code, buckets->stacks.frames.items[i]) == NO_ID)
            return false;
    for (size_t i = 0; i < buckets->types.count; i++)
        if (dmprof_add_place(&names->types, buckets->types.items[i].address) == NO_ID)
            return false;
    return true;
}

static bool read_recorded_names(struct bucket_names *names, struct source *const *companions, struct diag *diag)
{
    return dmprof_read_cache(&names->code, PLACE_NAME, companions[COMPANION_FUNCTION_CACHE], diag) &&
           dmprof_read_cache(&names->code, PLACE_NAME, companions[COMPANION_OLD_FUNCTION_CACHE], diag) &&
           dmprof_read_cache(&names->code, PLACE_NAME, companions[COMPANION_OLDEST_FUNCTION_CACHE], diag) &&
           dmprof_read_cache(&names->code, PLACE_FILE, companions[COMPANION_SOURCE_CACHE], diag) &&
           dmprof_read_cache(&names->types, PLACE_NAME, companions[COMPANION_TYPE_CACHE], diag) &&
           dmprof_read_cache(&names->types, PLACE_NAME, companions[COMPANION_OLD_TYPE_CACHE], diag) &&
           dmprof_read_symmap(companions[COMPANION_SYMMAP], &names->code, &names->types, diag);
}

/* Adds a whole table if it holds any address of `unmapped`, and takes those off the list. */
static bool adopt_mappings(struct bucket_namer *namer, struct mappings *table, id_vector *unmapped)
{
    if (!mappings_index(table))
        return false;
    size_t left = 0;
    for (size_t i = 0; i < unmapped->count; i++)
        if (!mappings_find(table, namer->code->list.items[unmapped->items[i]].address))
            unmapped->items[left++] = unmapped->items[i];
    for (size_t i = 0; left < unmapped->count && i < table->list.count; i++)
        if (!mappings_add(&namer->mappings, &table->list.items[i]))
            return false;
    unmapped->count = left;
    return true;
}

/* Libraries are loaded as a process runs, so the latest dump knows most of them. */
static bool read_mappings(struct bucket_namer *namer, const struct process_files *files)
{
    struct diag *diag = namer->reading->diag;
    id_vector unmapped = {0};
    for (uint32_t i = 0; i < namer->code->list.count; i++)
        diag_allocated(diag, vector_push(&unmapped, i));
    for (size_t i = files->dumps.count; i-- > 0 && unmapped.count && diag_ok(diag);) {
        struct dump dump = {0};
        struct diag quiet = {0}; /* what is wrong with a dump is told when it is read in full */
        if (!files->dumps.items[i]->is_pipe &&
            dmprof_parse_dump(&dump, files->dumps.items[i], DUMP_MAPPINGS, NULL, &quiet))
            diag_allocated(diag, adopt_mappings(namer, &dump.mappings, &unmapped));
        diag_allocated(diag, quiet.failure != FAILURE_MEMORY);
        diag_step(diag, 0);
        diag_free(&quiet);
        dmprof_free_dump(&dump);
    }
    struct mappings at_start = {0};
    if (unmapped.count && dmprof_read_maps(files->companions[COMPANION_MAPS], &at_start, diag))
        diag_allocated(diag, adopt_mappings(namer, &at_start, &unmapped));
    mappings_free(&at_start);
    vector_free(&unmapped);
    return diag_ok(diag) && diag_allocated(diag, mappings_index(&namer->mappings));
}

/* The site of an address that has a name or a source file on record. */
static site_id recorded_site(struct bucket_namer *namer, const struct dmprof_place *place)
{
    struct builder *builder = namer->reading->builder;
    const struct mapping *mapping = mappings_find(&namer->mappings, place->address);
    const struct function_spec function = {
        .name = place->texts[PLACE_NAME],
        .module = mapping ? mapping->path : (struct slice){0},
        .file = place->texts[PLACE_FILE],
        .identity = SAME_MODULE,
    };
    const struct site_spec site = {
        .function = function.name.length ? builder_function(builder, &function)
                                         : builder_address_function(builder, place->address, function.module),
        .file = function.file,
        .address = place->address,
        .has_address = true,
    };
    return builder_site(builder, &site);
}

/* Puts what a binary says on record, in the form that policies expect. */
static bool record_chain(struct bucket_namer *namer, uint32_t place, struct frame_chain chain)
{
    struct text names = {0};
    for (size_t i = chain.count; i-- > 0;) {
        dmprof_shorten_name(chain.items[i].name, &names);
        text_append_string(&names, i ? " " : "");
    }
    const bool ok = !names.failed && frame_chain_append_sites(chain, &namer->sites) &&
                    dmprof_describe_place(namer->code, place, PLACE_NAME, text_slice(&names)) &&
                    dmprof_describe_place(namer->code, place, PLACE_FILE, chain.items[chain.count - 1].file);
    text_free(&names);
    return ok;
}

static bool make_frames(struct bucket_namer *namer, uint32_t id)
{
    const struct dmprof_place *place = &namer->code->list.items[id];
    struct frame_chain chain = {0};
    if (place->texts[PLACE_NAME].length == 0)
        chain = address_frames_get(namer->binaries, place->address, ADDRESS_OF_RETURN);
    const size_t first = namer->sites.count;
    if (chain.is_named ? !record_chain(namer, id, chain) : !vector_push(&namer->sites, recorded_site(namer, place)))
        return false;
    const bool is_lost =
        place->texts[PLACE_NAME].length == 0 &&
        (place->record == PLACE_PAST_LISTING || (namer->has_cache && place->record == PLACE_NOT_ON_RECORD));
    namer->lost_name_count += is_lost;
    const struct place_sites frames = {site_span_from(&namer->sites, first),
                                       is_lost ? OWNER_UNKNOWN : owner_of(place->texts[PLACE_NAME])};
    return vector_push(&namer->frames, frames);
}

static bool build_stacks(const struct bucket_namer *namer, struct buckets *buckets)
{
    struct builder *builder = namer->reading->builder;
    const struct stack_tree *tree = &buckets->stacks;
    struct owned_stack *stacks = memory_alloc(stack_tree_count(tree), sizeof *stacks);
    if (!stacks)
        return false;
    stacks[EMPTY_STACK] = (struct owned_stack){ROOT_NODE, OWNER_PROGRAM};
    for (size_t i = EMPTY_STACK + 1; i < stack_tree_count(tree); i++) {
        const struct place_sites *frames =
            &namer->frames.items[id_map_get(&namer->code->by_address, tree->frames.items[i])];
        stacks[i] = stacks[tree->parents.items[i]];
        stacks[i].node = site_span_below(builder, stacks[i].node, &namer->sites, frames->span);
        if (frames->owner > stacks[i].owner)
            stacks[i].owner = frames->owner;
    }
    for (size_t i = UNLISTED_BUCKET + 1; i < buckets->list.count; i++) {
        struct bucket *bucket = &buckets->list.items[i];
        bucket->node = bucket->stack == EMPTY_STACK ? builder_stack(builder, NULL, 0) : stacks[bucket->stack].node;
        bucket->owner = (uint8_t)stacks[bucket->stack].owner;
    }
    buckets->list.items[UNLISTED_BUCKET].node =
        builder_node(builder, ROOT_NODE, builder_named_site(builder, "[no bucket]"));
    memory_free(stacks);
    return true;
}

bool dmprof_name_buckets(struct buckets *buckets, struct bucket_names *names, const struct process_files *files,
                         struct reading *reading)
{
    struct diag *diag = reading->diag;
    struct bucket_namer namer = {.reading = reading, .code = &names->code};
    for (size_t i = COMPANION_FUNCTION_CACHE; i <= COMPANION_OLDEST_FUNCTION_CACHE; i++)
        namer.has_cache |= files->companions[i] != NULL;
    if (diag_allocated(diag, list_places(names, buckets)) && read_recorded_names(names, files->companions, diag) &&
        read_mappings(&namer, files))
        namer.binaries = address_frames_new(reading, &namer.mappings, files->dumps.items[0]);
    const bool has_recorded_names = strings_count(&names->code.texts) > 0;
    for (uint32_t i = 0; i < names->code.list.count && diag_step(diag, 0); i++)
        diag_allocated(diag, make_frames(&namer, i));
    /* The dmprof script leaves system libraries unnamed, which is no cause for a warning. */
    if (diag_ok(diag) && diag_allocated(diag, build_stacks(&namer, buckets)) && !has_recorded_names)
        address_frames_report(namer.binaries, "Running dmprof once beside the binaries leaves their names in files.");
    if (namer.lost_name_count)
        diag_warn(diag, (struct where){files->dumps.items[0]->name, 0},
                  "the files of names are cut off or older than the dumps, and lack %zu of the addresses. In rss and "
                  "vss, what those mapped is under [no detail]. Run dmprof again beside the binaries",
                  namer.lost_name_count);
    address_frames_free(namer.binaries);
    mappings_free(&namer.mappings);
    vector_free(&namer.frames);
    vector_free(&namer.sites);
    return diag_ok(diag);
}

void dmprof_free_names(struct bucket_names *names)
{
    dmprof_free_places(&names->code);
    dmprof_free_places(&names->types);
}

void dmprof_frame_text(const struct dmprof_place *place, enum place_text which, struct text *out)
{
    if (place->texts[which].length)
        text_append(out, place->texts[which]);
    else if (which == PLACE_NAME)
        text_format(out, "0x%016" PRIx64, place->address);
    else
        text_append_byte(out, '?');
}

struct slice dmprof_type_text(const struct buckets *buckets, const struct bucket_names *names, uint32_t bucket)
{
    const uint32_t id = buckets->list.items[bucket].type;
    if (id == NO_ID || buckets->types.items[id].address == 0)
        return SLICE("no typeinfo");
    const struct bucket_type *type = &buckets->types.items[id];
    const struct slice name =
        names->types.list.items[id_map_get(&names->types.by_address, type->address)].texts[PLACE_NAME];
    return name.length ? name : type->mangled;
}
