/* The header is the magic, its own size, the size of an event, the sections of the events, of the records and of
 * nothing in use, and a bit for each feature. The features' sections are listed behind the records. */
#include "core/formats/perf/data_header.h"

#include <sys/stat.h>
#include <unistd.h>

#include "core/base/limits.h"

enum { HEADER_SIZE = 104, STREAMED_HEADER_SIZE = 16, RECORDS_SIZE_AT = 48, FEATURES_AT = 72, SECTION_SIZE = 16 };
enum { RECORD_HEAD_SIZE = 8, RECORD_SIZE_AT = 6, EVENT_TYPE_TRACEPOINT = 2 };

bool perf_is_data_file(struct slice bytes)
{
    return slice_starts(bytes, "PERFILE2") || slice_starts(bytes, "2ELIFREP");
}

struct bytes perf_data_read(const struct perf_data_header *header, struct perf_section section, char *buffer)
{
    const ssize_t length =
        section.offset <= INT64_MAX ? pread(header->file, buffer, section.size, (off_t)section.offset) : 0;
    return (struct bytes){.rest = {buffer, length > 0 ? (size_t)length : 0}, .big_endian = header->is_big_endian};
}

/* 0 beyond the file's end. */
static uint64_t number_at(const struct perf_data_header *header, uint64_t offset, size_t size)
{
    char buffer[sizeof(uint64_t)];
    struct bytes bytes = perf_data_read(header, (struct perf_section){offset, size}, buffer);
    return bytes_uint(&bytes, size);
}

static struct perf_section take_section(struct bytes *bytes)
{
    const uint64_t offset = bytes_uint(bytes, sizeof(uint64_t));
    return (struct perf_section){offset, bytes_uint(bytes, sizeof(uint64_t))};
}

struct perf_data_header perf_data_read_header(int file)
{
    char buffer[HEADER_SIZE];
    struct perf_data_header header = {.file = file};
    struct bytes bytes = perf_data_read(&header, (struct perf_section){0, HEADER_SIZE}, buffer);
    const bool is_all_there = bytes.rest.length == HEADER_SIZE;
    header.is_big_endian = bytes.big_endian = slice_starts(bytes_slice(&bytes, sizeof(uint64_t)), "2");
    const uint64_t size = bytes_uint(&bytes, sizeof(uint64_t));
    header.is_streamed = size == STREAMED_HEADER_SIZE;
    if (size != HEADER_SIZE || !is_all_there)
        return header;
    header.event_size = bytes_uint(&bytes, sizeof(uint64_t));
    header.events = take_section(&bytes);
    header.records = take_section(&bytes);
    take_section(&bytes);
    header.first_features = bytes_uint(&bytes, sizeof(uint64_t));
    header.feature_count = (unsigned)__builtin_popcountll(header.first_features);
    while (bytes.rest.length)
        header.feature_count += (unsigned)__builtin_popcountll(bytes_uint(&bytes, sizeof(uint64_t)));
    return header;
}

/* Of the features that the file has, in their order. Its offset is 0 if the list is cut off before it. */
static struct perf_section listed_section(const struct perf_data_header *header, unsigned position)
{
    char buffer[SECTION_SIZE];
    const uint64_t offset = header->records.offset + header->records.size + (uint64_t)position * SECTION_SIZE;
    struct bytes bytes = perf_data_read(header, (struct perf_section){offset, SECTION_SIZE}, buffer);
    return bytes.rest.length == SECTION_SIZE ? take_section(&bytes) : (struct perf_section){0};
}

struct perf_section perf_data_feature(const struct perf_data_header *header, enum perf_feature feature)
{
    const uint64_t bit = UINT64_C(1) << feature;
    if (!(header->first_features & bit))
        return (struct perf_section){0};
    return listed_section(header, (unsigned)__builtin_popcountll(header->first_features & (bit - 1)));
}

bool perf_data_has_tracepoints(const struct perf_data_header *header)
{
    const uint64_t count = header->event_size ? header->events.size / header->event_size : 0;
    for (uint64_t i = 0; i < count && i < LIMIT_METRICS; i++)
        if (number_at(header, header->events.offset + i * header->event_size, sizeof(uint32_t)) ==
            EVENT_TYPE_TRACEPOINT)
            return true;
    return false;
}

static uint64_t file_size(const struct perf_data_header *header)
{
    struct stat status;
    return fstat(header->file, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static bool is_inside(struct perf_section section, uint64_t size)
{
    return section.offset > 0 && section.offset <= size && section.size <= size - section.offset;
}

bool perf_data_is_cut(const struct perf_data_header *header)
{
    const uint64_t size = file_size(header);
    return header->records.offset >= HEADER_SIZE &&
           (header->records.size == 0 || !is_inside(header->records, size) ||
            (header->feature_count && !is_inside(listed_section(header, header->feature_count - 1), size)));
}

static uint64_t size_of_whole_records(const struct perf_data_header *header)
{
    const uint64_t size = file_size(header);
    if (header->records.size && is_inside(header->records, size))
        return header->records.size;
    struct perf_section record = {header->records.offset, 0};
    do {
        record.offset += record.size;
        record.size = number_at(header, record.offset + RECORD_SIZE_AT, sizeof(uint16_t));
    } while (record.size >= RECORD_HEAD_SIZE && is_inside(record, size));
    return record.offset - header->records.offset;
}

bool perf_data_mend(struct perf_data_header *header)
{
    static const char no_features[HEADER_SIZE - FEATURES_AT] = {0};
    header->records.size = size_of_whole_records(header);
    header->first_features = header->feature_count = 0;
    uint8_t size[sizeof(uint64_t)];
    for (size_t i = 0; i < sizeof size; i++)
        size[header->is_big_endian ? sizeof size - 1 - i : i] = (uint8_t)(header->records.size >> 8 * i);
    return pwrite(header->file, size, sizeof size, RECORDS_SIZE_AT) == sizeof size &&
           pwrite(header->file, no_features, sizeof no_features, FEATURES_AT) == sizeof no_features;
}
