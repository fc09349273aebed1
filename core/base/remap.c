/* Rewriting the start of paths. */
#include "core/base/remap.h"

/* Gives what follows the prefix and its slash. */
static bool take_folders(struct slice *path, struct slice prefix)
{
    if (prefix.length == 0)
        return path->length > 0 && !slice_starts(*path, "/");
    slice_take_end(&prefix, "/");
    struct slice rest = slice_from(*path, prefix.length);
    if (path->length == 0 || !slice_equal(slice_head(*path, prefix.length), prefix) ||
        (rest.length && !slice_take(&rest, "/")))
        return false;
    *path = rest;
    return true;
}

bool remap_path(struct remaps remaps, struct slice path, struct text *out)
{
    for (size_t i = 0; i < remaps.count; i++) {
        struct slice old_prefix, new_prefix;
        if (!slice_split(slice_of(remaps.rules[i]), "=", &old_prefix, &new_prefix) || !take_folders(&path, old_prefix))
            continue;
        text_append(out, new_prefix);
        if (new_prefix.length && path.length && !slice_ends(new_prefix, "/"))
            text_append_byte(out, '/');
        text_append(out, path);
        return true;
    }
    return false;
}
