/* Recognises an allocator's frames by name and by library. */
#include "core/formats/shared/allocator_frames.h"

bool allocator_is_operator_new(struct slice name)
{
    return slice_take(&name, "operator new") && (name.length == 0 || *name.data == '(' || *name.data == '[');
}

/* Optimised builds of malloc jump to their slow paths and leave no frame, so those count too. */
static bool is_entry_point(struct slice name)
{
    static const char *const entry_points[] = {"malloc",        "calloc", "realloc", "memalign", "posix_memalign",
                                               "aligned_alloc", "valloc", "mallocx", "rallocx",  "malloc_default"};
    if (allocator_is_operator_new(name) || slice_starts(name, "tc_new"))
        return true;
    static const char *const slow_paths[] = {"tcmalloc::allocate_full_", "fallback_impl<false>", "fallback_impl<true>",
                                             "fallbackNewImpl<"};
    slice_take(&name, "void* ");
    if (slice_fits_any(name, slice_starts, slow_paths, COUNT_OF(slow_paths)))
        return true;
    slice_take(&name, "_rjem_");
    (void)(slice_take(&name, "tc_") || slice_take(&name, "je_"));
    return slice_fits_any(name, slice_is, entry_points, COUNT_OF(entry_points));
}

static enum frame_role find_role(const struct profile *profile, site_id id)
{
    const struct site *site = &profile->sites.items[id];
    const struct function *function = &profile->functions.items[site->function];
    if (is_entry_point(profile_slice(profile, function->name)))
        return ROLE_ENTRY_POINT;
    const struct slice library =
        slice_base_name(profile_slice(profile, site->module != EMPTY_STRING ? site->module : function->module));
    return slice_starts(library, "libtcmalloc") || slice_starts(library, "libjemalloc") ? ROLE_IN_LIBRARY
                                                                                        : ROLE_PROGRAM;
}

enum frame_role allocator_frames_role(struct allocator_frames *known, const struct builder *builder, site_id site)
{
    const struct profile *profile = builder_so_far(builder);
    if (site >= profile->sites.count)
        return ROLE_PROGRAM; /* the builder has failed */
    if (!vector_extend(&known->role_of_site, (size_t)site + 1, ROLE_NOT_YET_KNOWN))
        return find_role(profile, site);
    if (known->role_of_site.items[site] == ROLE_NOT_YET_KNOWN)
        known->role_of_site.items[site] = (uint8_t)find_role(profile, site);
    return (enum frame_role)known->role_of_site.items[site];
}

size_t allocator_frames_count(struct allocator_frames *known, const struct builder *builder, const site_id *leaf_first,
                              size_t depth)
{
    size_t count = 0;
    for (size_t i = 0; i < depth; i++) {
        const enum frame_role role = allocator_frames_role(known, builder, leaf_first[i]);
        if (role == ROLE_ENTRY_POINT || (role == ROLE_IN_LIBRARY && i == count))
            count = i + 1;
    }
    return count;
}

void allocator_frames_free(struct allocator_frames *known)
{
    vector_free(&known->role_of_site);
}
