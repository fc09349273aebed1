/* Splits valgrind's frame text into address, name and location, and turns runs of frames into stacks. */
#include "core/formats/shared/valgrind_frames.h"

#include "core/base/number.h"

struct known_frame {
    struct valgrind_frame frame;
    site_id sites[2]; /* as called, and as inlined; NO_ID until needed */
};

/* Where the group in parentheses that ends `text` opens. Names hold parentheses too, and so may paths. */
static size_t find_last_group(struct slice text)
{
    if (!slice_ends(text, ")"))
        return SLICE_NOT_FOUND;
    size_t open_groups = 0;
    for (size_t at = text.length; at-- > 0;) {
        if (text.data[at] == ')')
            open_groups++;
        else if (text.data[at] == '(' && --open_groups == 0)
            return at;
    }
    return SLICE_NOT_FOUND;
}

static bool parse_location(struct slice location, struct valgrind_frame *frame)
{
    if (slice_take(&location, "in ") || slice_take(&location, "within ")) {
        frame->module = location;
        return true;
    }
    uint64_t line;
    if (!number_take_suffix(&location, ':', &line))
        return false;
    number_take_suffix(&location, ':', &line); /* Rust's dhat crate puts a column after the line */
    frame->line = line <= UINT32_MAX ? (uint32_t)line : 0;
    if (!slice_is(location, "???"))
        frame->file = location;
    return true;
}

struct valgrind_frame valgrind_frame_parse(struct slice text)
{
    struct valgrind_frame frame = {0};
    struct slice rest = slice_trim(text);
    if (!slice_starts(rest, "0x") || !number_take_hex(&rest, &frame.address) || !slice_take(&rest, ":"))
        return (struct valgrind_frame){.name = slice_trim(text)};
    frame.has_address = true;

    const size_t group = find_last_group(rest);
    if (group != SLICE_NOT_FOUND && group > 0 && is_blank(rest.data[group - 1]) &&
        parse_location(slice_between(rest.data + group + 1, rest.data + rest.length - 1), &frame))
        rest.length = group;
    rest = slice_trim(rest);
    if (!slice_is(rest, "???"))
        frame.name = rest;
    return frame;
}

static uint32_t remember(struct valgrind_frames *frames, struct valgrind_frame frame)
{
    if (!diag_allocated(frames->diag, vector_push(&frames->known, (struct known_frame){frame, {NO_ID, NO_ID}})))
        return NO_ID;
    return (uint32_t)frames->known.count - 1;
}

uint32_t valgrind_frames_add_text(struct valgrind_frames *frames, struct slice text)
{
    const uint32_t id = strings_intern(&frames->texts, text);
    if (id < frames->known.count)
        return id;
    if (!diag_allocated(frames->diag, id == frames->known.count))
        return NO_ID;
    return remember(frames, valgrind_frame_parse(strings_get(&frames->texts, id)));
}

uint32_t valgrind_frames_add_parts(struct valgrind_frames *frames, const struct valgrind_frame *frame)
{
    const uint64_t numbers[] = {frame->has_address, frame->address, frame->line, frame->name.length,
                                frame->module.length};
    struct text *key = &frames->key;
    text_truncate(key, 0);
    text_append(key, (struct slice){(const char *)numbers, sizeof numbers});
    text_append(key, frame->name);
    text_append(key, frame->module);
    text_append(key, frame->file);
    const uint32_t id = key->failed ? NO_ID : strings_intern(&frames->texts, text_slice(key));
    if (id < frames->known.count)
        return id;
    if (!diag_allocated(frames->diag, id == frames->known.count))
        return NO_ID;

    const struct slice kept = slice_from(strings_get(&frames->texts, id), sizeof numbers);
    struct valgrind_frame copy = *frame;
    copy.name = slice_head(kept, frame->name.length);
    copy.module = slice_head(slice_from(kept, frame->name.length), frame->module.length);
    copy.file = slice_from(kept, frame->name.length + frame->module.length);
    return remember(frames, copy);
}

/* A function is its name alone: a frame's file may be that of code inlined into it. */
static site_id make_site(struct builder *builder, const struct valgrind_frame *frame, bool is_inlined)
{
    struct function_spec named = {.name = frame->name, .module = frame->module, .file = frame->file};
    uint64_t offset; /* with --sym-offsets=yes */
    if (frame->has_address)
        number_take_suffix(&named.name, '+', &offset);
    const function_id function = frame->name.length == 0 && frame->has_address
                                     ? builder_address_function(builder, frame->address, frame->module)
                                     : builder_function(builder, &named);
    return builder_site(builder, &(struct site_spec){.function = function,
                                                     .module = frame->module,
                                                     .file = frame->file,
                                                     .line = frame->line,
                                                     .address = frame->address,
                                                     .has_address = frame->has_address,
                                                     .is_inlined = is_inlined});
}

static bool share_address(const struct valgrind_frame *a, const struct valgrind_frame *b)
{
    return a->address == b->address && a->has_address && b->has_address;
}

node_id valgrind_frames_stack(struct valgrind_frames *frames, const uint32_t *ids, size_t depth)
{
    if (!diag_allocated(frames->diag, vector_extend(&frames->sites, depth, 0)))
        return NO_ID;
    /* Frames of one address are inlined, each into the next. If the first of them comes again, that is recursion. */
    size_t first_at_address = 0;
    for (size_t i = 0; i < depth; i++) {
        struct known_frame *known = &frames->known.items[ids[i]];
        const bool is_inlined = i + 1 < depth && share_address(&known->frame, &frames->known.items[ids[i + 1]].frame) &&
                                ids[i + 1] != ids[first_at_address];
        if (!is_inlined)
            first_at_address = i + 1;
        if (known->sites[is_inlined] == NO_ID)
            known->sites[is_inlined] = make_site(frames->builder, &known->frame, is_inlined);
        frames->sites.items[i] = known->sites[is_inlined];
    }
    return builder_stack_from_leaf(frames->builder, frames->sites.items, depth);
}

static bool is_profilers_own(const struct valgrind_frame *frame)
{
    return slice_has(slice_base_name(frame->module), "vgpreload_") ||
           slice_starts(slice_base_name(frame->file), "vg_replace_") || slice_starts(frame->name, "<dhat::Alloc as ");
}

node_id valgrind_frames_program_stack(struct valgrind_frames *frames, const uint32_t *ids, size_t depth)
{
    for (size_t own = 0; own < depth; own++)
        if (!is_profilers_own(&frames->known.items[ids[own]].frame))
            return valgrind_frames_stack(frames, ids + own, depth - own);
    return valgrind_frames_stack(frames, ids, depth);
}

void valgrind_frames_free(struct valgrind_frames *frames)
{
    strings_free(&frames->texts);
    vector_free(&frames->known);
    vector_free(&frames->sites);
    text_free(&frames->key);
}
