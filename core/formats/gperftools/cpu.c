/* A CPU profile is words of the writer's size and byte order: the header "0 3 0 PERIOD 0", records
 * "COUNT DEPTH ADDRESS...", the trailer "0 1 0", and then maps as text. */
#include "core/formats/gperftools/cpu.h"

#include "core/base/bytes.h"
#include "core/base/limits.h"

enum { HEADER_WORDS = 5, VERSION_OF_JAVA = 1 };

struct cpu_header {
    size_t word_size;
    bool big_endian;
    uint64_t version, period;
};

static bool parse_header(struct slice head, struct cpu_header *header)
{
    static const struct cpu_header headers[] = {{8, false, 0, 0}, {8, true, 0, 0}, {4, false, 0, 0}, {4, true, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        *header = headers[i];
        struct bytes bytes = {.rest = head, .big_endian = header->big_endian};
        const uint64_t count = bytes_uint(&bytes, header->word_size), slots = bytes_uint(&bytes, header->word_size);
        header->version = bytes_uint(&bytes, header->word_size);
        if (bytes.overrun || count != 0 || slots != HEADER_WORDS - 2 || header->version > VERSION_OF_JAVA)
            continue;
        header->period = bytes_uint(&bytes, header->word_size);
        return true;
    }
    return false;
}

bool gperftools_is_cpu_profile(struct slice head)
{
    struct cpu_header header;
    return parse_header(head, &header);
}

enum record_end { AFTER_RECORD, AT_TRAILER, AT_END_OF_FILE, IN_BROKEN_RECORD };

static enum record_end read_record(struct gperftools_recording *recording, struct stream *stream,
                                   const struct cpu_header *header, frame_vector *addresses)
{
    const size_t word = header->word_size;
    struct bytes bytes = {.rest = stream_peek(stream, 2 * word), .big_endian = header->big_endian};
    if (bytes.rest.length == 0)
        return AT_END_OF_FILE;
    const uint64_t count = bytes_uint(&bytes, word), depth = bytes_uint(&bytes, word);
    if (bytes.overrun || (count == 0 && depth == 0) || depth > LIMIT_STACK_DEPTH)
        return IN_BROKEN_RECORD;
    const size_t size = (2 + depth) * word;
    bytes.rest = stream_peek(stream, size);
    if (bytes.rest.length < size || !diag_allocated(recording->diag, vector_reserve(addresses, depth)))
        return IN_BROKEN_RECORD;
    bytes_slice(&bytes, 2 * word);
    for (size_t i = 0; i < depth; i++)
        addresses->items[i] = bytes_uint(&bytes, word);
    stream_skip(stream, size);
    if (count == 0)
        return depth == 1 && addresses->items[0] == 0 ? AT_TRAILER : AFTER_RECORD;
    const struct stack_cost cost = {
        stack_tree_add(&recording->stacks, addresses->items, depth), NO_ID, {[CPU_SAMPLES] = (double)count}};
    return gperftools_add_cost(recording, &cost) ? AFTER_RECORD : IN_BROKEN_RECORD;
}

bool gperftools_read_cpu_profile(struct gperftools_recording *recording, struct stream *stream)
{
    const struct where where = {stream->name, 0};
    const struct slice head = stream_peek(stream, CPU_HEADER_BYTES);
    struct cpu_header header;
    if (!parse_header(head, &header) || head.length < HEADER_WORDS * header.word_size)
        return diag_fail(recording->diag, where, "the CPU profile is cut off in its header");
    if (header.version == VERSION_OF_JAVA)
        return diag_fail(recording->diag, where, "this is a Java CPU profile, which cannot be read");
    stream_skip(stream, HEADER_WORDS * header.word_size);
    recording->writer = WRITER_CPU_PROFILER;
    recording->period = header.period;

    frame_vector addresses = {0};
    enum record_end end = AFTER_RECORD;
    while (end == AFTER_RECORD)
        end = read_record(recording, stream, &header, &addresses);
    vector_free(&addresses);
    if (end == AT_TRAILER)
        return gperftools_read_maps(recording, stream);
    /* google-pprof --raw writes no trailer. */
    if (end == IN_BROKEN_RECORD || !recording->has_symbols)
        diag_warn_partial(recording->diag, where,
                          "the profile is cut off or damaged, so its last samples and its list of libraries are lost; "
                          "the profiler writes them when the program exits normally");
    return diag_ok(recording->diag);
}
