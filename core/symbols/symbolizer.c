/* Groups mappings by their file, and looks for each file when one of its addresses is first asked for. */
#include "core/symbols/symbolizer.h"

#include <sys/stat.h>

enum { GAPS_LISTED = 3 };

struct mapped_file {
    struct module module;
    struct located located;
    bool was_sought;
    size_t unnamed; /* addresses */
};

struct symbolizer {
    const struct mappings *mappings;
    struct symbol_search search;
    const char *folder; /* --binary, if that is one */
    struct diag *diag;

    VECTOR(struct mapped_file) files;
    id_vector file_of_mapping; /* NO_ID where no file was mapped */
    struct binary_cache binaries;
};

/* Setting up */

/* The program's mapping may lack a name; others without one are anonymous memory. */
static bool maps_file(const struct mapping *mapping, bool is_first)
{
    if (mapping->path.length == 0)
        return mapping->build_id.length > 0 || (is_first && mapping->permissions.length == 0);
    return !slice_starts(mapping->path, "[");
}

static bool group_mappings(struct symbolizer *symbolizer)
{
    const struct mappings *mappings = symbolizer->mappings;
    struct id_map file_ids = {0};
    bool ok = vector_extend(&symbolizer->file_of_mapping, mappings->list.count, 0xff);
    for (size_t i = 0; ok && i < mappings->list.count; i++) {
        const struct mapping *mapping = &mappings->list.items[i];
        if (!maps_file(mapping, i == 0))
            continue;
        const uint64_t key =
            id_pair(strings_find(&mappings->texts, mapping->path), strings_find(&mappings->texts, mapping->build_id));
        const uint32_t id = id_map_intern(&file_ids, key, (uint32_t)symbolizer->files.count);
        ok = id != NO_ID && vector_extend(&symbolizer->files, (size_t)id + 1, 0);
        if (ok) {
            struct module *module = &symbolizer->files.items[id].module;
            module->path = mapping->path;
            slice_take_end(&module->path, " (deleted)");
            module->build_id = mapping->build_id;
            module_add_mapping(module, mapping);
            symbolizer->file_of_mapping.items[i] = id;
        }
    }
    id_map_free(&file_ids);
    /* With no map at all, any address may be the program's. */
    return ok && (mappings->list.count > 0 || vector_extend(&symbolizer->files, 1, 0));
}

static bool is_library(struct slice path)
{
    const struct slice name = slice_base_name(path);
    return slice_ends(name, ".so") || slice_has(name, ".so.");
}

static struct module *mark_program(struct symbolizer *symbolizer)
{
    for (size_t i = 0; i < symbolizer->files.count; i++) {
        struct module *module = &symbolizer->files.items[i].module;
        if (!is_library(module->path) && (module->code.end > 0 || !module->has_permissions)) {
            module->is_program = true;
            return module;
        }
    }
    return NULL;
}

/* A file given as --binary stands for the module with its build id or its name, or else for the program. */
static void assign_binary_option(struct symbolizer *symbolizer, struct module *program)
{
    const char *path = symbolizer->search.binary;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        symbolizer->folder = path;
        return;
    }
    enum binary_problem problem;
    struct binary *binary = binary_cache_open(&symbolizer->binaries, path, &problem, symbolizer->diag);
    if (!binary) {
        if (binaries_are_supported())
            diag_warn(symbolizer->diag, (struct where){path, 0}, "--binary is not used: %s", binary_explain(problem));
        return;
    }
    bool is_assigned = false;
    for (size_t i = 0; i < symbolizer->files.count; i++) {
        struct module *module = &symbolizer->files.items[i].module;
        module->takes_binary_option = module_has_build_id_of(module, binary) ||
                                      slice_equal(slice_base_name(module->path), slice_base_name(slice_of(path)));
        is_assigned |= module->takes_binary_option;
    }
    if (!is_assigned && program)
        program->takes_binary_option = true;
}

struct symbolizer *symbolizer_new(const struct mappings *mappings, const struct symbol_search *search,
                                  struct diag *diag)
{
    struct symbolizer *symbolizer = memory_alloc(1, sizeof *symbolizer);
    if (symbolizer)
        *symbolizer = (struct symbolizer){.mappings = mappings, .search = *search, .diag = diag};
    if (!diag_allocated(diag, symbolizer && group_mappings(symbolizer))) {
        symbolizer_free(symbolizer);
        return NULL;
    }
    struct module *program = mark_program(symbolizer);
    if (search->binary)
        assign_binary_option(symbolizer, program);
    return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    for (size_t i = 0; i < symbolizer->files.count; i++)
        text_free(&symbolizer->files.items[i].located.path);
    binary_cache_free(&symbolizer->binaries);
    vector_free(&symbolizer->files);
    vector_free(&symbolizer->file_of_mapping);
    memory_free(symbolizer);
}

/* Finding */

static void seek_file(struct symbolizer *symbolizer, struct mapped_file *file)
{
    file->was_sought = true;
    if (!binaries_are_supported() || !diag_step(symbolizer->diag, 0))
        return;
    file->located =
        module_locate(&file->module, &symbolizer->search, symbolizer->folder, &symbolizer->binaries, symbolizer->diag);
    struct binary *binary = file->located.binary;
    if (!binary)
        return;
    if (!binary_read_symbols(binary, symbolizer->folder)) {
        file->located = (struct located){VERDICT_UNREADABLE, NULL, file->located.path};
        return;
    }
    const struct where where = {binary->path, 0};
    if (file->located.verdict == VERDICT_CHOSEN_BUT_NEWER)
        diag_warn(symbolizer->diag, where,
                  "this file is newer than the profile, which has no build id: if it was rebuilt, its names are wrong");
    else if (file->located.verdict == VERDICT_LIKELY)
        diag_warn(symbolizer->diag, where,
                  "names come from this file, but the profile has no build id to prove that it is the one that ran");
}

/* False if the binary has no code there. */
static bool find_link_address(const struct binary *binary, const struct mapping *mapping, uint64_t address,
                              uint64_t *linked)
{
    for (size_t i = 0; i < binary->segments.count; i++) {
        const struct segment *segment = &binary->segments.items[i];
        *linked = address;
        if (!binary->is_fixed && mapping)
            *linked = address - mapping->start + mapping->offset - segment->offset + segment->address;
        if (segment->is_executable && *linked - segment->address < segment->file_size)
            return binary->is_fixed || mapping;
    }
    return false;
}

struct symbol_frames symbolizer_find(struct symbolizer *symbolizer, const struct mapping *mapping, uint64_t address)
{
    const struct mappings *mappings = symbolizer->mappings;
    uint32_t id = mappings->list.count == 0 ? 0 : NO_ID;
    if (mapping)
        id = symbolizer->file_of_mapping.items[mapping - mappings->list.items];
    if (id == NO_ID)
        return (struct symbol_frames){0};
    struct mapped_file *file = &symbolizer->files.items[id];
    if (!file->was_sought)
        seek_file(symbolizer, file);

    struct binary *binary = file->located.binary;
    struct symbol_frames frames = {0};
    uint64_t linked;
    if (binary && diag_ok(symbolizer->diag) && find_link_address(binary, mapping, address, &linked))
        frames = binary_find(binary, linked);
    file->unnamed += frames.count == 0;
    return frames;
}

/* Telling what is missing */

/* Most systems strip their libraries, and users can do little about that. */
static bool is_gap(const struct mapped_file *file)
{
    const struct binary *binary = file->located.binary;
    return file->unnamed > 0 && (!binary || (binary->is_stripped && file->module.is_program));
}

static void describe_gap(const struct mapped_file *file, struct text *out)
{
    static const char *const REASONS[] = {
        [VERDICT_ABSENT] = "is not on this machine",
        [VERDICT_NOT_ELF] = "is not an ELF binary",
        [VERDICT_UNREADABLE] = "cannot be read",
        [VERDICT_OTHER_LAYOUT] = "is another build (its size differs)",
        [VERDICT_OTHER_BUILD_ID] = "is another build (its build id differs)",
        [VERDICT_CHANGED] = "is newer than the profile",
        [VERDICT_UNPROVEN] = "may be another machine's build",
    };
    const struct slice path = file->located.path.length ? text_slice(&file->located.path) : file->module.path;
    if (path.length == 0)
        text_append_string(out, "the profile does not say which program ran");
    else
        text_format(out, "%.*s %s", SLICE_SHOWN(path),
                    file->located.binary ? "is stripped" : REASONS[file->located.verdict]);
}

void symbolizer_describe_gaps(const struct symbolizer *symbolizer, struct text *out)
{
    size_t gaps = 0;
    bool some_are_unproven = false;
    for (size_t i = 0; i < symbolizer->files.count; i++) {
        const struct mapped_file *file = &symbolizer->files.items[i];
        if (!is_gap(file))
            continue;
        if (!binaries_are_supported()) {
            text_append_string(out, "frames are shown as addresses, because this ncprof was built without libdw. "
                                    "Install libdw (elfutils) and build it again.");
            return;
        }
        some_are_unproven |= file->located.verdict == VERDICT_UNPROVEN;
        if (gaps++ < GAPS_LISTED) {
            text_append_string(out, gaps == 1 ? "some frames are shown as addresses: " : "; ");
            describe_gap(file, out);
        }
    }
    if (gaps > GAPS_LISTED)
        text_format(out, "; and %zu more", gaps - GAPS_LISTED);
    if (gaps > 0)
        text_format(out, ". Name the files that ran with --binary=FILE, --binary=FOLDER or --remap=OLD=NEW%s.",
                    some_are_unproven ? "; --binary=/ trusts this machine's" : "");
}
