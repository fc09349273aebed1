/* Interning and classing TAU's rows, and turning their frames into the builder's functions and sites. */
#include "core/formats/tau/dictionary.h"

#include "core/base/demangle.h"
#include "core/base/find_or_add.h"
#include "core/base/limits.h"
#include "core/base/number.h"

static uint32_t out_of_memory(struct tau_dictionary *dictionary)
{
    diag_out_of_memory(dictionary->diag);
    return NO_ID;
}

static bool has_storage(struct tau_dictionary *dictionary)
{
    return diag_allocated(dictionary->diag, !dictionary->storage.failed && !dictionary->key.failed);
}

/* Frames */

uint32_t tau_frame(struct tau_dictionary *dictionary, struct slice squeezed)
{
    if (!vector_reserve(&dictionary->frames, 1))
        return out_of_memory(dictionary);
    const uint32_t frame = strings_intern(&dictionary->frame_texts, squeezed);
    if (frame == NO_ID)
        return out_of_memory(dictionary);
    if (frame == dictionary->frames.count)
        dictionary->frames.items[dictionary->frames.count++] =
            (struct tau_frame){tau_take_tag(&squeezed), NO_ID, NO_ID, NO_ID, NO_ID};
    return frame;
}

static struct slice untagged_text(const struct tau_dictionary *dictionary, uint32_t frame)
{
    struct slice text = strings_get(&dictionary->frame_texts, frame);
    tau_take_tag(&text);
    return text;
}

/* TAU had no symbols for a frame that is called "0x…", but --binary may. */
static void name_address(struct tau_dictionary *dictionary, struct function_spec *spec, struct site_spec *site)
{
    uint64_t address;
    if (!dictionary->symbolizer || !slice_starts(spec->name, "0x") || !number_parse_hex(spec->name, &address))
        return;
    const struct symbol_frames found = symbolizer_find(dictionary->symbolizer, NULL, address);
    if (found.count == 0)
        return;
    spec->name = found.items->name;
    spec->file = found.items->function_file;
    spec->line = found.items->function_line;
    spec->identity |= SAME_FILE;
    site->file = found.items->file;
    site->line = found.items->line;
}

/* Both are good until the next call. */
static struct function_spec spec_of(struct tau_dictionary *dictionary, uint32_t frame, struct site_spec *site)
{
    const struct slice text = untagged_text(dictionary, frame);
    struct function_spec spec = tau_is_sampled(dictionary, frame) ? tau_sample_spec(text, site, &dictionary->storage)
                                                                  : tau_timer_spec(text, &dictionary->storage);
    name_address(dictionary, &spec, site);
    return spec;
}

static function_id declare_timer(struct tau_dictionary *dictionary, uint32_t frame, struct slice module)
{
    struct function_spec spec = spec_of(dictionary, frame, &(struct site_spec){0});
    spec.module = module;
    dictionary->frames.items[frame].function =
        has_storage(dictionary) ? builder_function(dictionary->builder, &spec) : NO_ID;
    return dictionary->frames.items[frame].function;
}

function_id tau_timer_function(struct tau_dictionary *dictionary, uint32_t frame)
{
    const function_id known = dictionary->frames.items[frame].function;
    return known != NO_ID ? known : declare_timer(dictionary, frame, (struct slice){0});
}

function_id tau_flat_function(struct tau_dictionary *dictionary, uint32_t row)
{
    struct tau_row *flat = &dictionary->rows.items[row];
    if (flat->function == NO_ID) {
        struct slice groups = flat->groups;
        flat->function = declare_timer(dictionary, flat->whole, slice_trim(slice_take_field(&groups, '|')));
    }
    return flat->function;
}

uint32_t tau_frame_name(struct tau_dictionary *dictionary, uint32_t frame)
{
    struct tau_frame *known = &dictionary->frames.items[frame];
    if (known->name != NO_ID)
        return known->name;
    struct slice name = spec_of(dictionary, frame, &(struct site_spec){0}).name;
    text_truncate(&dictionary->key, 0);
    if (demangle(name, &dictionary->key, dictionary->diag))
        name = text_slice(&dictionary->key);
    known->name = has_storage(dictionary) ? strings_intern(&dictionary->names, name) : NO_ID;
    return known->name != NO_ID ? known->name : out_of_memory(dictionary);
}

site_id tau_sample_site(struct tau_dictionary *dictionary, uint32_t frame, function_id timer)
{
    struct tau_frame *known = &dictionary->frames.items[frame];
    if (known->site != NO_ID && known->site_of == timer)
        return known->site;
    struct site_spec site = {0};
    const struct function_spec spec = spec_of(dictionary, frame, &site);
    if (!has_storage(dictionary))
        return NO_ID;
    site.function = timer != NO_ID ? timer : builder_function(dictionary->builder, &spec);
    known->site_of = timer;
    known->site = builder_site(dictionary->builder, &site);
    return known->site;
}

/* Rows */

static bool is_in_group(struct slice groups, const char *group)
{
    while (groups.length)
        if (slice_is(slice_trim(slice_take_field(&groups, '|')), group))
            return true;
    return false;
}

static bool is_repeat(struct slice name, struct slice groups)
{
    if (groups.length == 0) /* old files have none */
        return slice_has(name, "[CALLSITE] ") || (slice_ends(name, "> ]") && slice_has(name, "> = <"));
    return is_in_group(groups, "TAU_PARAM") || is_in_group(groups, "TAU_CALLSITE");
}

static enum tau_row_kind classify(const struct tau_dictionary *dictionary, const struct tau_row *row, struct slice name)
{
    const uint32_t *frames = tau_row_frames(dictionary, row);
    if (row->frame_count > 1 && dictionary->frames.items[frames[row->frame_count - 1]].tag == TAU_SAMPLE)
        return TAU_ROW_SAMPLE;
    for (uint32_t i = 0; i < row->frame_count; i++)
        if (dictionary->frames.items[frames[i]].tag != TAU_UNTAGGED)
            return TAU_ROW_REPEAT;
    if (is_repeat(name, row->groups))
        return TAU_ROW_REPEAT;
    if (row->frame_count == 1)
        return TAU_ROW_FLAT;
    return is_in_group(row->groups, "TAU_CALLPATH") ? TAU_ROW_PATH : TAU_ROW_PATH_OR_FLAT;
}

/* Looks for the '>', which is rare in names, rather than for the blank, which is not. */
static size_t find_arrow(struct slice name)
{
    for (size_t at = 2, step; (step = slice_find_byte(slice_from(name, at), '>')) != SLICE_NOT_FOUND; at += step + 1)
        if (slice_starts(slice_from(name, at + step - 2), TAU_ARROW))
            return at + step - 2;
    return SLICE_NOT_FOUND;
}

static bool split_frames(struct tau_dictionary *dictionary, struct tau_row *row, struct slice name)
{
    row->first_frame = (uint32_t)dictionary->row_frames.count;
    for (;;) {
        if (row->frame_count == LIMIT_STACK_DEPTH || dictionary->row_frames.count == LIMIT_IDS)
            return diag_fail(dictionary->diag, NOWHERE, "a TAU call path passes the limit of %d frames",
                             LIMIT_STACK_DEPTH);
        const size_t end = find_arrow(name);
        const uint32_t frame = tau_frame(dictionary, slice_head(name, end));
        if (!diag_allocated(dictionary->diag, frame != NO_ID && vector_push(&dictionary->row_frames, frame)))
            return false;
        row->frame_count++;
        if (end == SLICE_NOT_FOUND)
            return true;
        name = slice_from(name, end + strlen(TAU_ARROW));
    }
}

static bool add_row(struct tau_dictionary *dictionary, struct slice name, struct slice groups)
{
    struct tau_row row = {.name = name, .groups = groups, .whole = NO_ID, .function = NO_ID, .successor = NO_ID};
    tau_squeeze(name, &dictionary->storage);
    const struct slice squeezed = text_slice(&dictionary->storage);
    if (!has_storage(dictionary) || !split_frames(dictionary, &row, squeezed))
        return false;
    row.kind = classify(dictionary, &row, squeezed);
    row.is_phase = is_in_group(groups, "TAU_PHASE");
    if (row.kind == TAU_ROW_FLAT || row.kind == TAU_ROW_PATH_OR_FLAT)
        row.whole = tau_frame(dictionary, squeezed);
    return diag_ok(dictionary->diag) && diag_allocated(dictionary->diag, vector_push(&dictionary->rows, row));
}

uint32_t tau_row(struct tau_dictionary *dictionary, struct slice name, struct slice groups)
{
    struct text *key = &dictionary->key;
    text_truncate(key, 0);
    text_append(key, name);
    text_append(key, groups);
    text_append(key, (struct slice){(const char *)&name.length, sizeof name.length});
    if (!has_storage(dictionary) || !diag_ok(dictionary->diag))
        return NO_ID;
    const uint32_t row = strings_intern(&dictionary->row_keys, text_slice(key));
    if (row == NO_ID)
        return out_of_memory(dictionary);
    if (row < dictionary->rows.count)
        return row;
    const struct slice kept = strings_get(&dictionary->row_keys, row);
    return add_row(dictionary, slice_head(kept, name.length), slice_head(slice_from(kept, name.length), groups.length))
               ? row
               : NO_ID;
}

/* Counters */

/* Events carry no unit, but those that TAU itself triggers with a size are known by name. */
static enum unit unit_of_event(struct slice name)
{
    static const char *const sizes[] = {"Heap Allocate", "Heap Free", "MEMORY LEAK!",  "Message size",
                                        "malloc size",   "free size", "Bytes Written", "Bytes Read"};
    return slice_fits_any(name, slice_starts, sizes, COUNT_OF(sizes)) ? UNIT_BYTES : UNIT_COUNT;
}

uint32_t tau_event_name(struct tau_dictionary *dictionary, struct slice name)
{
    const uint32_t event = find_or_add_by_text(&dictionary->event_counters, &dictionary->event_texts, name, 0xff);
    return event != NO_ID ? event : out_of_memory(dictionary);
}

counter_id tau_counter(struct tau_dictionary *dictionary, uint32_t event_name)
{
    counter_id *counter = &dictionary->event_counters.items[event_name];
    if (*counter == NO_ID) {
        const struct slice written = strings_get(&dictionary->event_texts, event_name);
        const struct slice name = tau_without_locations(written, &dictionary->storage);
        if (has_storage(dictionary))
            *counter = builder_counter(dictionary->builder, name, unit_of_event(name), 1);
    }
    return *counter;
}

void tau_dictionary_free(struct tau_dictionary *dictionary)
{
    strings_free(&dictionary->row_keys);
    vector_free(&dictionary->rows);
    vector_free(&dictionary->row_frames);
    strings_free(&dictionary->frame_texts);
    vector_free(&dictionary->frames);
    strings_free(&dictionary->names);
    strings_free(&dictionary->event_texts);
    vector_free(&dictionary->event_counters);
    text_free(&dictionary->key);
    text_free(&dictionary->storage);
}
