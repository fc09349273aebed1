/* Looks addresses up in a symmap. A listing can be far larger than the profile, so it is streamed past the sorted
 * addresses and never kept. */
#include "core/formats/dmprof/symmap.h"

#include <cjson/cJSON.h>
#include <errno.h>

#include "core/base/compare.h"
#include "core/base/demangle.h"
#include "core/base/find_or_add.h"
#include "core/base/number.h"
#include "core/base/sort.h"

enum { INDEX_BYTES_LIMIT = 16 << 20 };

/* One address to look up in one binary. */
struct symbol_query {
    uint32_t place;
    uint64_t offset; /* in the binary's file */
    uint64_t value;  /* as the listings have it */
    uint64_t best_value;
    struct text best; /* the nearest row that lies between the query before this one and this one */
};

typedef VECTOR(struct symbol_query) query_vector;

struct section_header {
    uint64_t address, offset, size;
};

enum subject { OF_CODE, OF_TYPES };

struct lookup {
    struct source *folder;
    struct diag *diag;
    struct dmprof_places *places;
    enum subject subject;
    struct mappings mappings;
    bool has_cut_maps;            /* they lack a binary of the index, which was made from them */
    VECTOR(query_vector) by_path; /* indexed as the texts of the mappings are */
    struct strings listings;
    id_vector readings; /* of each */
};

bool dmprof_read_maps(struct source *file, struct mappings *mappings, struct diag *diag)
{
    struct stream *stream = file ? source_open(file, STREAM_TEXT, diag) : NULL;
    struct mapping mapping;
    for (struct slice line; dmprof_next_whole_line(stream, &line);)
        if (mapping_parse(line, &mapping))
            diag_allocated(diag, mappings_add(mappings, &mapping));
    stream_close(stream);
    return diag_ok(diag);
}

static struct source *file_in(struct source *folder, const char *name, struct diag *diag)
{
    struct source *file = name && !strchr(name, '/') ? source_child(folder, slice_of(name), diag) : NULL;
    return file && !file->is_folder ? file : NULL;
}

/* NULL if the binary's entry names no such listing. */
/* Each binary has listings of its own, which are read once for code and once for types. */
static bool count_reading(struct lookup *lookup, const struct source *listing)
{
    enum { MOST_READINGS = 32 };
    const uint32_t id = find_or_add_by_text(&lookup->readings, &lookup->listings, slice_of(listing->base), 0);
    return diag_allocated(lookup->diag, id != NO_ID) &&
           (++lookup->readings.items[id] <= MOST_READINGS ||
            diag_fail(lookup->diag, (struct where){listing->name, 0},
                      "files.json has this listing read more often than the limit of %d times", MOST_READINGS));
}

static struct stream *open_listing(struct lookup *lookup, const cJSON *entry, const char *tool)
{
    const char *name =
        cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(cJSON_GetObjectItemCaseSensitive(entry, tool), "file"));
    struct source *file = file_in(lookup->folder, name, lookup->diag);
    if (name && !file)
        diag_warn(lookup->diag, (struct where){lookup->folder->name, 0},
                  "the listing '%.*s' is missing, so some frames have no names", SLICE_SHOWN(slice_of(name)));
    return file && count_reading(lookup, file) ? source_open(file, STREAM_TEXT, lookup->diag) : NULL;
}

/* "[ N] NAME TYPE ADDRESS OFF SIZE ES FLAGS LINK INFO ALIGN" */
static bool parse_section_header(struct slice line, enum subject subject, struct section_header *section)
{
    struct slice number, rest;
    if (!slice_split(line, "]", &number, &rest))
        return false;
    slice_take_word(&rest);
    slice_take_word(&rest);
    if (!number_parse_hex(slice_take_word(&rest), &section->address) ||
        !number_parse_hex(slice_take_word(&rest), &section->offset) ||
        !number_parse_hex(slice_take_word(&rest), &section->size))
        return false;
    slice_take_word(&rest);
    return subject == OF_TYPES ? section->address != 0 : slice_has(slice_take_word(&rest), "X");
}

static int compare_values(const void *context, uint32_t a, uint32_t b)
{
    const struct symbol_query *queries = context;
    return THREE_WAY(queries[a].value, queries[b].value);
}

/* Gives each query its value, and lists in rising order those that have one. */
static bool place_in_sections(struct lookup *lookup, const cJSON *entry, query_vector *queries, id_vector *order)
{
    enum { SECTIONS_LIMIT = 256 };
    struct section_header sections[SECTIONS_LIMIT];
    size_t count = 0;
    bool is_in_table = false;
    struct stream *stream = open_listing(lookup, entry, "readelf-e");
    for (struct slice line; count < SECTIONS_LIMIT && dmprof_next_whole_line(stream, &line);) {
        is_in_table |= slice_starts(line, "Section Headers:");
        if (is_in_table && parse_section_header(line, lookup->subject, &sections[count]))
            count++;
    }
    stream_close(stream);

    for (uint32_t i = 0; i < queries->count; i++) {
        struct symbol_query *query = &queries->items[i];
        const struct section_header *section = sections;
        while (section < sections + count && query->offset - section->offset >= section->size)
            section++;
        if (section == sections + count) {
            lookup->places->list.items[query->place].record = PLACE_PAST_LISTING;
            continue;
        }
        query->value = section->address + query->offset - section->offset;
        if (!vector_push(order, i))
            return false;
    }
    return sort_ids(order->items, order->count, compare_values, queries->items);
}

/* The position in `order` of the first query whose value is at least `value`. */
static size_t first_at_least(const query_vector *queries, const id_vector *order, uint64_t value)
{
    struct bisection search = {.high = order->count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, queries->items[order->items[search.middle]].value < value);
    return search.low;
}

/* Rows are "VALUE LETTER name" for names and "VALUE path" for files. A return address belongs to the row strictly
 * below it; of equal rows, the last that is code wins, and else the first. */
static void offer_row(const struct lookup *lookup, uint64_t value, struct slice line, enum place_text which,
                      query_vector *queries, const id_vector *order)
{
    const struct slice letter = which == PLACE_NAME ? slice_take_word(&line) : (struct slice){0};
    const bool is_code_symbol = slice_is(letter, "t") || slice_is(letter, "T");
    line = slice_trim(line);
    const size_t position = first_at_least(queries, order, value + (lookup->subject == OF_CODE));
    if (position == order->count || line.length == 0)
        return;
    struct symbol_query *query = &queries->items[order->items[position]];
    if (lookup->subject == OF_TYPES && (query->value != value || !slice_take(&line, "typeinfo for ")))
        return;
    if (query->best.length && (value < query->best_value || (value == query->best_value && !is_code_symbol)))
        return;
    query->best_value = value;
    text_truncate(&query->best, 0);
    text_append(&query->best, line);
    diag_allocated(lookup->diag, !query->best.failed);
}

static void append_function_name(struct slice symbol, struct text *out, struct diag *diag)
{
    struct text plain = {0};
    dmprof_shorten_name(demangle(symbol, &plain, diag) ? text_slice(&plain) : symbol, out);
    out->failed |= plain.failed;
    text_free(&plain);
}

static void search_listing(struct lookup *lookup, const cJSON *entry, enum place_text which, query_vector *queries,
                           const id_vector *order)
{
    struct stream *stream = open_listing(lookup, entry, which == PLACE_NAME ? "nm" : "readelf-debug-decodedline-file");
    uint64_t highest = 0;
    for (struct slice line; dmprof_next_whole_line(stream, &line);) {
        uint64_t value = 0;
        if (!number_take_hex(&line, &value))
            continue;
        highest = MAX(highest, value);
        offer_row(lookup, value, line, which, queries, order);
    }
    stream_close(stream);

    struct text answer = {0};
    struct slice kept = {0}; /* the answer, once a place has it */
    for (size_t i = 0; i < order->count; i++) {
        struct symbol_query *query = &queries->items[order->items[i]];
        /* With no row since the query before it, a return address has that query's answer. */
        if (query->best.length || lookup->subject == OF_TYPES) {
            text_truncate(&answer, 0);
            kept.length = 0;
        }
        const bool is_function = lookup->subject == OF_CODE && which == PLACE_NAME;
        if (is_function && query->best.length)
            append_function_name(text_slice(&query->best), &answer, lookup->diag);
        else
            text_append(&answer, text_slice(&query->best));
        text_free(&query->best);
        /* nm lists data after code, so a function has a row above it unless the listing is cut off. */
        struct dmprof_place *place = &lookup->places->list.items[query->place];
        if (is_function && query->value > highest)
            place->record = PLACE_PAST_LISTING;
        else if (kept.length && place->texts[which].length == 0)
            place->texts[which] = kept;
        else if (answer.length && place->texts[which].length == 0 &&
                 diag_allocated(lookup->diag,
                                dmprof_describe_place(lookup->places, query->place, which, text_slice(&answer))))
            kept = place->texts[which];
    }
    diag_allocated(lookup->diag, !answer.failed);
    text_free(&answer);
}

static void search_binary(struct lookup *lookup, const cJSON *entry, query_vector *queries)
{
    id_vector order = {0};
    if (diag_allocated(lookup->diag, place_in_sections(lookup, entry, queries, &order)) && order.count) {
        search_listing(lookup, entry, PLACE_NAME, queries, &order);
        if (lookup->subject == OF_CODE)
            search_listing(lookup, entry, PLACE_FILE, queries, &order);
    }
    vector_free(&order);
}

static bool gather_queries(struct lookup *lookup)
{
    if (!vector_extend(&lookup->by_path, strings_count(&lookup->mappings.texts), 0))
        return false;
    for (uint32_t i = 0; i < lookup->places->list.count; i++) {
        struct dmprof_place *place = &lookup->places->list.items[i];
        if (place->texts[PLACE_NAME].length && (lookup->subject == OF_TYPES || place->texts[PLACE_FILE].length))
            continue;
        const struct mapping *mapping = mappings_find(&lookup->mappings, place->address);
        if (!mapping && lookup->has_cut_maps)
            place->record = PLACE_PAST_LISTING;
        if (!mapping)
            continue;
        place->record = PLACE_ON_RECORD;
        query_vector *queries = &lookup->by_path.items[strings_find(&lookup->mappings.texts, mapping->path)];
        if (!vector_push(queries, (struct symbol_query){.place = i,
                                                        .offset = place->address - mapping->start + mapping->offset}))
            return false;
    }
    return true;
}

static void look_up(struct lookup *lookup, const cJSON *index, struct dmprof_places *places, enum subject subject)
{
    lookup->places = places;
    lookup->subject = subject;
    diag_allocated(lookup->diag, gather_queries(lookup));
    for (const cJSON *entry = index->child; entry && diag_ok(lookup->diag); entry = entry->next) {
        const uint32_t path = strings_find(&lookup->mappings.texts, slice_of(entry->string));
        if (path != NO_ID && lookup->by_path.items[path].count) {
            search_binary(lookup, entry, &lookup->by_path.items[path]);
            vector_free(&lookup->by_path.items[path]);
        }
    }
    for (size_t i = 0; i < lookup->by_path.count; i++)
        vector_free(&lookup->by_path.items[i]);
    vector_free(&lookup->by_path);
}

static cJSON *read_index(struct source *folder, struct diag *diag)
{
    struct source *file = file_in(folder, "files.json", diag);
    struct stream *stream = file ? source_open(file, STREAM_TEXT, diag) : NULL;
    const struct slice text = stream ? stream_peek(stream, INDEX_BYTES_LIMIT) : (struct slice){0};
    errno = 0; /* cJSON has no other way to tell that memory ran out */
    cJSON *index = cJSON_ParseWithLength(text.data, text.length);
    diag_allocated(diag, index || errno != ENOMEM);
    stream_close(stream);
    if (!cJSON_IsObject(index))
        diag_warn(diag, (struct where){folder->name, 0}, "files.json is missing or broken, so no names come from here");
    return index;
}

bool dmprof_read_symmap(struct source *folder, struct dmprof_places *code, struct dmprof_places *types,
                        struct diag *diag)
{
    if (!folder)
        return true;
    struct lookup lookup = {.folder = folder, .diag = diag};
    cJSON *index = read_index(folder, diag);
    if (cJSON_IsObject(index) && dmprof_read_maps(file_in(folder, "maps", diag), &lookup.mappings, diag) &&
        diag_allocated(diag, mappings_index(&lookup.mappings))) {
        for (const cJSON *entry = index->child; entry; entry = entry->next)
            lookup.has_cut_maps |= strings_find(&lookup.mappings.texts, slice_of(entry->string)) == NO_ID;
        look_up(&lookup, index, code, OF_CODE);
        look_up(&lookup, index, types, OF_TYPES);
    }
    cJSON_Delete(index);
    mappings_free(&lookup.mappings);
    strings_free(&lookup.listings);
    vector_free(&lookup.readings);
    return diag_ok(diag);
}
