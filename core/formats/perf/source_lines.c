/* Files and lines for the frames of a perf.data. */
#include "core/formats/perf/source_lines.h"

#include <stdio.h>

#include "core/base/demangle.h"
#include "core/base/number.h"

/* Of the table of build ids. */
enum {
    LONGEST_TABLE = 16 << 20,
    RECORD_HEAD_SIZE = 12,
    BUILD_ID_FIELD = 24,
    LONGEST_BUILD_ID = 20,
    STATES_ID_SIZE = 1 << 15
};

/* In a call chain an address is an offset in its file, so each binary is mapped from 0. */
static bool add_binary(struct perf_binaries *binaries, struct slice path, struct slice hex_id)
{
    if (!slice_starts(path, "/") || hex_id.length == 0)
        return true;
    const uint32_t number = strings_intern(&binaries->paths, path);
    const struct mapping mapping = {.end = INT64_MAX, .path = path, .build_id = hex_id};
    return number < binaries->mappings.list.count || (number != NO_ID && mappings_add(&binaries->mappings, &mapping));
}

static bool add_listed_binary(struct perf_binaries *binaries, struct slice path, struct slice id)
{
    char hex[2 * LONGEST_BUILD_ID + 1];
    for (size_t i = 0; i < id.length; i++)
        snprintf(hex + 2 * i, sizeof hex - 2 * i, "%02x", (uint8_t)id.data[i]);
    return add_binary(binaries, path, (struct slice){hex, 2 * id.length});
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
        if (!add_listed_binary(binaries, slice_head(path, slice_find_byte(path, '\0')),
                               flags & STATES_ID_SIZE ? slice_head(id, (uint8_t)field.data[LONGEST_BUILD_ID]) : id))
            return false;
    }
    return true;
}

bool perf_binaries_read(struct perf_binaries *binaries, const struct perf_data_header *header)
{
    const struct perf_section section = perf_data_feature(header, PERF_FEATURE_BUILD_IDS);
    if (section.size > LONGEST_TABLE)
        return true;
    char *table = memory_alloc(section.size, 1);
    const bool has_memory = table && add_binaries(binaries, perf_data_read(header, section, table));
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
    /* With --buildid-mmap the build id is here, in place of the device and inode, and the header has no table. */
    if (slice_take(&details, " <") && slice_take_end(&details, ">") && !add_binary(binaries, mapping.path, details))
        return false;
    return strings_find(&binaries->paths, mapping.path) == NO_ID || mappings_add(&binaries->loaded, &mapping);
}

bool perf_binaries_open(struct perf_binaries *binaries, const struct reading *reading)
{
    if (binaries->mappings.list.count == 0)
        return true;
    const struct symbol_search search = {.binary = reading->options->binary,
                                         .remaps = reading->options->remaps,
                                         .profile_path = source_disk_path(reading->files[0])};
    binaries->diag = reading->diag;
    if (diag_allocated(reading->diag, mappings_index(&binaries->mappings) && mappings_index(&binaries->loaded)))
        binaries->symbolizer = symbolizer_new(&binaries->mappings, &search, reading->diag);
    return binaries->symbolizer != NULL;
}

/* perf leaves out parameters, and adds the suffixes of clones and versions that debug information lacks. */
static bool is_named(const struct symbol_frame *found, struct slice symbol, struct diag *diag)
{
    struct text readable = {0};
    if (!demangle(found->name, &readable, diag))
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
        if (found.items[i].line && is_named(&found.items[i], frame->symbol, binaries->diag))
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
