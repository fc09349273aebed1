/* A wrong binary gives wrong names that look right, so a file is used only on evidence. A build id settles it.
 * Without one, the sizes of the mappings can rule a file out, but builds that differ a little have the same sizes:
 * it must also be the user's choice, lie beside the profile, or be the very file that was mapped. */
#include "core/symbols/locate.h"

enum origin { CHOSEN_BY_USER, BESIDE_PROFILE, AT_SAME_PATH };

static void widen(struct extent *extent, uint64_t start, uint64_t end)
{
    if (extent->end == 0 || start < extent->start)
        extent->start = start;
    if (end > extent->end)
        extent->end = end;
}

void module_add_mapping(struct module *module, const struct mapping *mapping)
{
    const uint64_t end = mapping->offset + (mapping->end - mapping->start);
    module->has_permissions |= mapping->permissions.length > 0;
    if (mapping->permissions.length == 0 || slice_has(mapping->permissions, "x"))
        widen(&module->code, mapping->offset, end);
    if (slice_has(mapping->permissions, "w") && end > module->writable_end)
        module->writable_end = end;
    if (mapping->inode)
        module->inode = mapping->inode;
}

/* perf pads a short build id with zeros. */
bool module_has_build_id_of(const struct module *module, const struct binary *binary)
{
    const struct slice own = slice_of(binary->build_id), padding = slice_from(module->build_id, own.length);
    return own.length > 0 && slice_equal_ignoring_case(slice_head(module->build_id, own.length), own) &&
           slice_count_byte(padding, '0') == padding.length;
}

/* Whether loading the binary would map what the profile saw, with any size of page in use. */
static bool has_layout_of(const struct module *module, const struct binary *binary)
{
    static const uint64_t PAGE_SIZES[] = {4 << 10, 8 << 10, 16 << 10, 64 << 10};
    struct extent code = {0}, all = {0};
    for (size_t i = 0; i < binary->segments.count; i++) {
        const struct segment *segment = &binary->segments.items[i];
        if (segment->file_size > 0)
            widen(&all, segment->offset, segment->offset + segment->file_size);
        if (segment->is_executable)
            widen(&code, segment->offset, segment->offset + segment->file_size);
    }
    for (size_t i = 0; i < COUNT_OF(PAGE_SIZES); i++) {
        const uint64_t within = PAGE_SIZES[i] - 1;
        if (module->code.start == (code.start & ~within) && module->code.end == ((code.end + within) & ~within) &&
            module->writable_end <= ((all.end + within) & ~within))
            return true;
    }
    return false;
}

static enum verdict judge(const struct module *module, const struct binary *binary, enum origin origin,
                          int64_t profile_time)
{
    if (module->build_id.length > 0)
        return module_has_build_id_of(module, binary) ? VERDICT_SAME : VERDICT_OTHER_BUILD_ID;
    const bool fits = has_layout_of(module, binary);
    const bool is_newer = profile_time != 0 && binary->modified > profile_time;
    /* A writer that gives no permissions may also have merged its mappings, or made them up. */
    if (!fits && (module->has_permissions || origin != CHOSEN_BY_USER))
        return VERDICT_OTHER_LAYOUT;
    if (origin == CHOSEN_BY_USER)
        return is_newer ? VERDICT_CHOSEN_BUT_NEWER : fits ? VERDICT_SAME : VERDICT_LIKELY;
    if (is_newer)
        return VERDICT_CHANGED;
    if (module->inode == binary->inode && profile_time != 0)
        return VERDICT_SAME;
    return origin == BESIDE_PROFILE || module->is_program ? VERDICT_LIKELY : VERDICT_UNPROVEN;
}

struct attempt {
    const struct module *module;
    int64_t profile_time;
    struct binary_cache *cache;
    struct diag *diag;
    struct text path;
    struct located best;
    bool user_has_chosen;
};

/* Judges the file at `attempt->path`, and clears that. */
static void try_path(struct attempt *attempt, enum origin origin)
{
    static const enum verdict OF_PROBLEM[] = {
        [BINARY_ABSENT] = VERDICT_ABSENT, [BINARY_UNREADABLE] = VERDICT_UNREADABLE, [BINARY_NOT_ELF] = VERDICT_NOT_ELF};
    const bool is_settled =
        attempt->best.verdict == VERDICT_SAME || (attempt->user_has_chosen && origin != CHOSEN_BY_USER);
    if (diag_allocated(attempt->diag, !attempt->path.failed) && !is_settled) {
        enum binary_problem problem;
        struct binary *binary = binary_cache_open(attempt->cache, text_string(&attempt->path), &problem, attempt->diag);
        const enum verdict verdict =
            binary ? judge(attempt->module, binary, origin, attempt->profile_time) : OF_PROBLEM[problem];
        attempt->user_has_chosen |= binary && origin == CHOSEN_BY_USER;
        if (verdict > attempt->best.verdict) {
            const struct located worse = attempt->best;
            attempt->best = (struct located){verdict, binary, attempt->path};
            attempt->path = worse.path;
        }
    }
    text_truncate(&attempt->path, 0);
}

static void try_in_folder(struct attempt *attempt, struct slice folder, struct slice name, enum origin origin)
{
    text_append(&attempt->path, folder);
    if (folder.length > 0 && !slice_ends(folder, "/"))
        text_append_byte(&attempt->path, '/');
    slice_take(&name, "/");
    text_append(&attempt->path, name);
    try_path(attempt, origin);
}

struct located module_locate(const struct module *module, const struct symbol_search *search, const char *folder,
                             struct binary_cache *cache, struct diag *diag)
{
    struct attempt attempt = {.module = module, .profile_time = search->profile_time, .cache = cache, .diag = diag};
    const struct slice name = slice_base_name(module->path);
    if (module->takes_binary_option) {
        text_append_string(&attempt.path, search->binary);
        try_path(&attempt, CHOSEN_BY_USER);
    }
    if (name.length > 0) {
        if (folder) {
            try_in_folder(&attempt, slice_of(folder), module->path, CHOSEN_BY_USER);
            try_in_folder(&attempt, slice_of(folder), name, CHOSEN_BY_USER);
        }
        if (remap_path(search->remaps, module->path, &attempt.path))
            try_path(&attempt, CHOSEN_BY_USER);
        text_append(&attempt.path, module->path);
        try_path(&attempt, AT_SAME_PATH);
        const struct slice profile = slice_of(search->profile_path);
        if (profile.length > 0)
            try_in_folder(&attempt, slice_head(profile, profile.length - slice_base_name(profile).length), name,
                          BESIDE_PROFILE);
    }
    text_free(&attempt.path);
    if (attempt.best.verdict < VERDICT_CHOSEN_BUT_NEWER)
        attempt.best.binary = NULL;
    return attempt.best;
}
