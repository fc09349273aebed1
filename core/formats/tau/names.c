/* Taking TAU's frame texts apart. */
#include "core/formats/tau/names.h"

#include <inttypes.h>

#include "core/base/number.h"

enum { LONGEST_LOCATION = 4200 };

struct tau_location {
    struct slice file;
    uint32_t line, column;
};

/* Blanks that follow a blank, or start the text, are left out. */
static void append_squeezed(struct text *out, struct slice text)
{
    if (!text_reserve(out, text.length + 1))
        return;
    char *const data = out->data;
    size_t length = out->length;
    bool follows_blank = length == 0 || data[length - 1] == ' ';
    for (size_t i = 0; i < text.length; i++) {
        const bool blank = is_blank(text.data[i]);
        data[length] = (char)(blank ? ' ' : text.data[i]);
        length += !(blank && follows_blank);
        follows_blank = blank;
    }
    data[length] = '\0';
    out->length = length;
}

void tau_squeeze(struct slice text, struct text *out)
{
    text_truncate(out, 0);
    append_squeezed(out, slice_trim_end(text));
}

enum tau_tag tau_take_tag(struct slice *frame)
{
    static const struct {
        const char *text;
        enum tau_tag tag;
    } tags[] = {
        {"[CONTEXT]", TAU_CONTEXT}, {"[SUMMARY]", TAU_SUMMARY},      {"[UNWIND]", TAU_UNWIND},
        {"[SAMPLE]", TAU_SAMPLE},   {"[INTERMEDIATE]", TAU_CONTEXT}, /* its name in early versions */
    };
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (slice_take(frame, tags[i].text)) {
            *frame = slice_trim_start(*frame);
            return tags[i].tag;
        }
    }
    return TAU_UNTAGGED;
}

/* Locations */

/* Takes the next number, whatever stands before it. 0 if there is none. */
static uint32_t take_position(struct slice *text)
{
    while (text->length && !is_digit(*text->data))
        *text = slice_from(*text, 1);
    uint64_t number = 0;
    return number_take_u64(text, &number) && number <= UINT32_MAX ? (uint32_t)number : 0;
}

/* "[{file} {line,column}-{line,column}]" and its shorter forms, or the address range "[{0x…}-{0x…}]". */
static size_t scan_braces(struct slice text, struct tau_location *location)
{
    struct slice rest = text;
    struct slice file;
    if (!slice_take(&rest, "[{") || !slice_split(rest, "}", &file, &rest))
        return 0;
    const size_t end = slice_find_byte(rest, ']');
    if (end == SLICE_NOT_FOUND)
        return 0;
    struct slice positions = slice_trim(slice_head(rest, end));
    if (positions.length && !slice_ends(positions, "}"))
        return 0;
    if (!slice_starts(positions, "-")) {
        struct slice first = slice_take_field(&positions, '}');
        location->file = slice_is(file, "(unknown)") ? (struct slice){0} : file;
        location->line = take_position(&first);
        location->column = take_position(&first);
    }
    return (size_t)(rest.data - text.data) + end + 1;
}

/* "[OpenMP location: file:F <line, line>]" */
static size_t scan_openmp(struct slice text, struct tau_location *location)
{
    struct slice rest = text;
    struct slice inside;
    if (!slice_take(&rest, "[OpenMP location: file:") || !slice_split(rest, ">]", &inside, &rest))
        return 0;
    const size_t lines_at = slice_find_last_byte(inside, '<');
    struct slice lines = slice_from(inside, lines_at);
    location->file = slice_trim(slice_head(inside, lines_at));
    location->line = take_position(&lines);
    return text.length - rest.length;
}

/* Sets `out` to the frame without its locations, and gives the first that names a file. */
static struct tau_location remove_locations(struct slice frame, struct text *out)
{
    struct tau_location first = {0};
    text_truncate(out, 0);
    for (size_t at; (at = slice_find_byte(frame, '[')) != SLICE_NOT_FOUND;) {
        const struct slice candidate = slice_head(slice_from(frame, at), LONGEST_LOCATION);
        struct tau_location location = {0};
        size_t length = scan_braces(candidate, &location);
        if (length == 0)
            length = scan_openmp(candidate, &location);
        if (first.file.length == 0 && location.file.length)
            first = location;
        append_squeezed(out, slice_head(frame, length ? at : at + 1));
        frame = slice_from(frame, at + (length ? length : 1));
    }
    append_squeezed(out, frame);
    text_truncate(out, slice_trim_end(text_slice(out)).length);
    return first;
}

struct slice tau_without_locations(struct slice frame, struct text *storage)
{
    remove_locations(frame, storage);
    return text_slice(storage);
}

/* Functions */

/* Appended, because other slices of the storage may be in use; the caller has reserved the room. */
static struct slice append_address(struct text *storage, uint64_t address)
{
    const size_t start = storage->length;
    text_format(storage, "0x%" PRIx64, address);
    return slice_from(text_slice(storage), start);
}

static bool parse_bare_address(struct slice name, uint64_t *address)
{
    return slice_take(&name, "addr=<") && slice_take_end(&name, ">") && number_parse_hex(name, address);
}

/* The WORD of a leading "[WORD] ". */
static struct slice type_of(struct slice name)
{
    struct slice word = slice_take_word(&name);
    return name.length && slice_take(&word, "[") && slice_take_end(&word, "]") ? word : (struct slice){0};
}

struct function_spec tau_timer_spec(struct slice frame, struct text *storage)
{
    const struct tau_location location = remove_locations(frame, storage);
    text_reserve(storage, NUMBER_TEXT_SIZE);
    struct slice name = text_slice(storage);
    slice_take_end(&name, TAU_THROTTLED);
    uint64_t address;
    if (parse_bare_address(name, &address))
        name = append_address(storage, address);
    return (struct function_spec){
        .name = name,
        .type = type_of(name),
        .file = location.file,
        .line = location.line,
        .serial = location.column > 1 ? location.column : 0, /* two loops may start on one line */
        .identity = location.file.length ? SAME_FILE | SAME_LINE : SAME_NAME,
    };
}

struct function_spec tau_sample_spec(struct slice frame, struct site_spec *site, struct text *storage)
{
    const size_t caller_end = slice_find_last(frame, "[@]");
    if (caller_end != SLICE_NOT_FOUND)
        frame = slice_from(frame, caller_end + strlen("[@]"));
    const struct tau_location location = remove_locations(frame, storage);
    text_reserve(storage, NUMBER_TEXT_SIZE);
    *site = (struct site_spec){.file = location.file, .line = location.line};
    struct function_spec spec = {.name = text_slice(storage), .file = location.file, .type = SLICE("SAMPLE")};

    if (slice_is(spec.name, "UNRESOLVED") || slice_starts(spec.name, "UNRESOLVED ")) {
        struct slice module = slice_from(spec.name, strlen("UNRESOLVED"));
        struct slice address = {0};
        slice_split(module, " ADDR ", &module, &address);
        site->has_address = number_take_hex(&address, &site->address);
        spec.module = slice_trim(module);
        spec.name = (struct slice){0};
    } else {
        site->has_address = parse_bare_address(spec.name, &site->address);
    }
    if (site->has_address)
        spec.name = append_address(storage, site->address);
    if (site->has_address || spec.name.length == 0) {
        spec.identity = SAME_MODULE;
        spec.file = (struct slice){0};
    }
    return spec;
}
