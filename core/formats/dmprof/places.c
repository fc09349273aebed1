/* The table of addresses, the symbol caches that fill it, and the form of the names in them. */
#include "core/formats/dmprof/places.h"

#include "core/base/number.h"

uint32_t dmprof_add_place(struct dmprof_places *places, uint64_t address)
{
    const uint32_t id = id_map_intern(&places->by_address, address, (uint32_t)places->list.count);
    return id != places->list.count || vector_push(&places->list, (struct dmprof_place){.address = address}) ? id
                                                                                                             : NO_ID;
}

bool dmprof_describe_place(struct dmprof_places *places, uint32_t place, enum place_text which, struct slice text)
{
    const uint32_t id = strings_intern(&places->texts, text);
    if (id != NO_ID)
        places->list.items[place].texts[which] = strings_get(&places->texts, id);
    return id != NO_ID;
}

static bool means_unknown(struct slice text)
{
    return text.length == 0 || slice_is(text, "?") || slice_is(text, "??") || slice_starts(text, "0x");
}

bool dmprof_next_whole_line(struct stream *stream, struct slice *line)
{
    if (!stream || !stream_line(stream, line))
        return false;
    if (stream->line_is_unfinished && slice_trim(*line).length)
        diag_warn(stream->diag, stream_where(stream),
                  "the last line has no newline and may be cut off, so it is left out: some frames may have no names");
    return !stream->line_is_unfinished;
}

bool dmprof_read_cache(struct dmprof_places *places, enum place_text which, struct source *file, struct diag *diag)
{
    struct stream *stream = file && places->list.count ? source_open(file, STREAM_TEXT, diag) : NULL;
    for (struct slice line; dmprof_next_whole_line(stream, &line);) {
        uint64_t address = 0;
        if (!number_parse_hex(slice_take_word(&line), &address))
            continue;
        const uint32_t place = id_map_get(&places->by_address, address);
        line = slice_trim(line);
        if (place == NO_ID)
            continue;
        if (which == PLACE_NAME)
            places->list.items[place].record = PLACE_ON_RECORD;
        if (places->list.items[place].texts[which].length == 0 && !means_unknown(line))
            diag_allocated(diag, dmprof_describe_place(places, place, which, line));
    }
    stream_close(stream);
    return diag_ok(diag);
}

void dmprof_free_places(struct dmprof_places *places)
{
    vector_free(&places->list);
    id_map_free(&places->by_address);
    strings_free(&places->texts);
}

/* Removes each bracketed part of the text from `start` on, and `trailer` where it follows one. */
static void remove_brackets(struct text *text, size_t start, const char brackets[2], const char *trailer)
{
    size_t kept = start, open_count = 0;
    struct slice rest = slice_from(text_slice(text), start);
    while (rest.length) {
        const char c = *rest.data;
        rest = slice_from(rest, 1);
        if (c == brackets[1] && open_count > 0) {
            while (text->data[--kept] != brackets[0])
                continue;
            open_count--;
            slice_take(&rest, trailer);
        } else {
            open_count += c == brackets[0];
            text->data[kept++] = c;
        }
    }
    text_truncate(text, kept);
}

static bool starts_with_scope(struct slice text)
{
    size_t length = 0;
    while (length < text.length &&
           (is_letter(text.data[length]) || is_digit(text.data[length]) || text.data[length] == '_'))
        length++;
    return length > 0 && slice_starts(slice_from(text, length), "::");
}

void dmprof_shorten_name(struct slice name, struct text *out)
{
    const size_t start = out->length;
    text_append(out, name);
    remove_brackets(out, start, "()", " const");
    remove_brackets(out, start, "<>", "");
    for (size_t at = out->length; at > start; at--) {
        const struct slice rest = slice_from(text_slice(out), at);
        if (is_blank(out->data[at - 1]) && starts_with_scope(rest)) {
            memmove(out->data + start, rest.data, rest.length);
            text_truncate(out, start + rest.length);
            return;
        }
    }
}
