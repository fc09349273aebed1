/* Files and lines for the frames of a perf.data. */
#include "core/formats/perf/source_lines.h"

#include <stdio.h>
#include <unistd.h>

#include "core/base/bytes.h"
#include "core/base/demangle.h"
#include "core/base/number.h"

/* The header is the magic, its own size, and then among others the data section and a bit for each feature. The
 * features' sections, each an offset and a size, are listed behind the data. */
enum { HEADER_SIZE = 104, DATA_SECTION_AT = 40, FEATURES_AT = 72, SECTION_SIZE = 16, BUILD_ID_FEATURE = 2 };
enum {
    LONGEST_TABLE = 16 << 20,
    RECORD_HEAD_SIZE = 12,
    BUILD_ID_FIELD = 24,
    LONGEST_BUILD_ID = 20,
    STATES_ID_SIZE = 1 << 15
};

static struct bytes read_at(int file, uint64_t offset, char *buffer, size_t size, bool is_big_endian)
{
    const ssize_t length = offset <= INT64_MAX ? pread(file, buffer, size, (off_t)offset) : 0;
    return (struct bytes){.rest = {buffer, length > 0 ? (size_t)length : 0}, .big_endian = is_big_endian};
}

static uint64_t u64_at(struct bytes bytes, size_t offset)
{
    bytes_slice(&bytes, offset);
    return bytes_uint(&bytes, sizeof(uint64_t));
}

/* In a call chain an address is an offset in its file, so each binary is mapped from 0. */
static bool add_binary(struct perf_binaries *binaries, struct slice path, struct slice id)
{
    char hex[2 * LONGEST_BUILD_ID + 1];
    for (size_t i = 0; i < id.length; i++)
        snprintf(hex + 2 * i, sizeof hex - 2 * i, "%02x", (uint8_t)id.data[i]);
    if (!slice_starts(path, "/") || id.length == 0)
        return true;
    const uint32_t number = strings_intern(&binaries->paths, path);
    const struct mapping mapping = {.end = INT64_MAX, .path = path, .build_id = {hex, 2 * id.length}};
    return number < binaries->mappings.list.count || (number != NO_ID && mappings_add(&binaries->mappings, &mapping));
}

static bool add_binaries(struct perf_binaries *binaries, struct bytes table)
{
    while (table.rest.length) {
        bytes_uint(&table, sizeof(uint32_t)); /* the record's type */
        const uint64_t flags = bytes_uint(&table, sizeof(uint16_t)), size = bytes_uint(&table, sizeof(uint16_t));
        bytes_uint(&table, sizeof(uint32_t)); /* the process */
        const struct slice field = bytes_slice(&table, BUILD_ID_FIELD);
        const struct slice path = bytes_slice(&table, size - RECORD_HEAD_SIZE - BUILD_ID_FIELD);
        if (table.overrun)
            break;
        const struct slice id = slice_head(field, LONGEST_BUILD_ID);
        if (!add_binary(binaries, slice_head(path, slice_find_byte(path, '\0')),
                        flags & STATES_ID_SIZE ? slice_head(id, (uint8_t)field.data[LONGEST_BUILD_ID]) : id))
            return false;
    }
    return true;
}

bool perf_binaries_read(struct perf_binaries *binaries, int data_file)
{
    char header_bytes[HEADER_SIZE], section_bytes[SECTION_SIZE];
    struct bytes header = read_at(data_file, 0, header_bytes, HEADER_SIZE, false);
    header.big_endian = slice_starts(header.rest, "2");
    const uint64_t features = u64_at(header, FEATURES_AT);
    if (u64_at(header, sizeof(uint64_t)) != HEADER_SIZE || !(features >> BUILD_ID_FEATURE & 1))
        return true;
    const uint64_t sections_before = (uint64_t)__builtin_popcountll(features & ((1U << BUILD_ID_FEATURE) - 1));
    const uint64_t data_end = u64_at(header, DATA_SECTION_AT) + u64_at(header, DATA_SECTION_AT + sizeof(uint64_t));
    const struct bytes section =
        read_at(data_file, data_end + sections_before * SECTION_SIZE, section_bytes, SECTION_SIZE, header.big_endian);
    const uint64_t size = u64_at(section, sizeof(uint64_t));
    if (size > LONGEST_TABLE)
        return true;
    char *table = memory_alloc(size, 1);
    const bool has_memory =
        table && add_binaries(binaries, read_at(data_file, u64_at(section, 0), table, size, header.big_endian));
    memory_free(table);
    return has_memory;
}

bool perf_binaries_map(struct perf_binaries *binaries, struct slice record)
{
    struct mapping mapping = {0};
    struct slice details;
    uint64_t size;
    if (!slice_take(&record, "[") || !number_take_hex(&record, &mapping.start) || !slice_take(&record, "(") ||
        !number_take_hex(&record, &size) || !slice_take(&record, ") @ ") ||
        !number_take_hex(&record, &mapping.offset) || !slice_split(record, "]: ", &details, &record) ||
        size > UINT64_MAX - mapping.start)
        return true;
    slice_take_word(&record);
    mapping.end = mapping.start + size;
    mapping.path = slice_trim(record);
    return strings_find(&binaries->paths, mapping.path) == NO_ID || mappings_add(&binaries->loaded, &mapping);
}

bool perf_binaries_open(struct perf_binaries *binaries, const struct reading *reading)
{
    if (binaries->mappings.list.count == 0)
        return true;
    const struct symbol_search search = {.binary = reading->options->binary,
                                         .remaps = reading->options->remaps,
                                         .profile_path = source_disk_path(reading->files[0])};
    if (diag_allocated(reading->diag, mappings_index(&binaries->mappings) && mappings_index(&binaries->loaded)))
        binaries->symbolizer = symbolizer_new(&binaries->mappings, &search, reading->diag);
    return binaries->symbolizer != NULL;
}

/* perf leaves out parameters, and adds the suffixes of clones and versions that debug information lacks. */
static bool is_named(const struct symbol_frame *found, struct slice symbol)
{
    struct text readable = {0};
    if (!demangle(found->name, &readable))
        text_append(&readable, found->name);
    struct slice stem = slice_head(symbol, slice_find_byte(symbol, '@'));
    stem = slice_head(stem, slice_find_byte(stem, '.'));
    const bool is_same = stem.length && memmem(text_string(&readable), readable.length, stem.data, stem.length);
    text_free(&readable);
    return is_same;
}

const struct symbol_frame *perf_binaries_find(struct perf_binaries *binaries, const struct perf_frame *frame,
                                              bool is_leaf)
{
    const uint32_t module =
        binaries->symbolizer && frame->address <= INT64_MAX ? strings_find(&binaries->paths, frame->module) : NO_ID;
    if (module == NO_ID)
        return NULL;
    uint64_t offset = frame->address;
    const struct mapping *loaded = binaries->has_absolute_addresses ? mappings_find(&binaries->loaded, offset) : NULL;
    if (loaded && slice_equal(loaded->path, frame->module))
        offset += loaded->offset - loaded->start;
    else if (binaries->has_absolute_addresses)
        return NULL;
    const struct symbol_frames found = symbolizer_find(binaries->symbolizer, &binaries->mappings.list.items[module],
                                                       offset - (!is_leaf && offset > 0));
    /* The name must agree, which also rules out the versions of perf whose addresses are not offsets. */
    for (size_t i = frame->is_inlined; i < found.count && (i == 0 || frame->is_inlined); i++) {
        if (found.items[i].line && is_named(&found.items[i], frame->symbol))
            return &found.items[i];
    }
    return NULL;
}

void perf_binaries_free(struct perf_binaries *binaries)
{
    symbolizer_free(binaries->symbolizer);
    mappings_free(&binaries->mappings);
    mappings_free(&binaries->loaded);
    strings_free(&binaries->paths);
}
