/* A CPU profile is words of the writer's size and byte order: the header "0 3 0 PERIOD 0", records
 * "COUNT DEPTH ADDRESS...", the trailer "0 1 0", and then maps as text. */
#include "core/formats/gperftools/cpu.h"

#include "core/base/bytes.h"
#include "core/base/limits.h"

enum { HEADER_WORDS = 5, VERSION_OF_JAVA = 1 };

struct layout {
    size_t word_size;
    bool big_endian;
    uint64_t version, period;
};

static bool find_layout(struct slice head, struct layout *layout)
{
    static const struct layout layouts[] = {{8, false, 0, 0}, {8, true, 0, 0}, {4, false, 0, 0}, {4, true, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        *layout = layouts[i];
        struct bytes bytes = {.rest = head, .big_endian = layout->big_endian};
        const uint64_t count = bytes_uint(&bytes, layout->word_size), slots = bytes_uint(&bytes, layout->word_size);
        layout->version = bytes_uint(&bytes, layout->word_size);
        if (bytes.overrun || count != 0 || slots != HEADER_WORDS - 2 || layout->version > VERSION_OF_JAVA)
            continue;
        layout->period = bytes_uint(&bytes, layout->word_size);
        return true;
    }
    return false;
}

bool gperftools_is_cpu_profile(struct slice head)
{
    struct layout layout;
    return find_layout(head, &layout);
}

enum record_end { AFTER_RECORD, AT_TRAILER, AT_END_OF_FILE, IN_BROKEN_RECORD };

static enum record_end read_record(struct recording *recording, struct stream *stream, const struct layout *layout,
                                   address_vector *addresses)
{
    const size_t word = layout->word_size;
    struct bytes bytes = {.rest = stream_peek(stream, 2 * word), .big_endian = layout->big_endian};
    if (bytes.rest.length == 0)
        return AT_END_OF_FILE;
    const uint64_t count = bytes_uint(&bytes, word), depth = bytes_uint(&bytes, word);
    if (bytes.overrun || depth > LIMIT_STACK_DEPTH)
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
        address_tree_add(&recording->stacks, addresses->items, depth), NO_ID, {[CPU_SAMPLES] = (double)count}};
    return recording_add(recording, &cost) ? AFTER_RECORD : IN_BROKEN_RECORD;
}

bool gperftools_read_cpu_profile(struct recording *recording, struct stream *stream)
{
    const struct where where = {stream->name, 0};
    const struct slice head = stream_peek(stream, CPU_HEADER_BYTES);
    struct layout layout;
    if (!find_layout(head, &layout) || head.length < HEADER_WORDS * layout.word_size)
        return diag_fail(recording->diag, where, "the CPU profile is cut off in its header");
    if (layout.version == VERSION_OF_JAVA)
        return diag_fail(recording->diag, where, "this is a Java CPU profile, which cannot be read");
    stream_skip(stream, HEADER_WORDS * layout.word_size);
    recording->writer = WRITER_CPU_PROFILER;
    recording->period = layout.period;

    address_vector addresses = {0};
    enum record_end end = AFTER_RECORD;
    while (end == AFTER_RECORD)
        end = read_record(recording, stream, &layout, &addresses);
    vector_free(&addresses);
    if (end == AT_TRAILER)
        return recording_read_maps(recording, stream);
    /* google-pprof --raw writes no trailer. */
    if (end == IN_BROKEN_RECORD || !recording->has_symbols)
        diag_warn_partial(recording->diag, where,
                          "the profile is cut off or damaged, so its last samples and its list of libraries are lost; "
                          "the profiler writes them when the program exits normally");
    return diag_ok(recording->diag);
}
