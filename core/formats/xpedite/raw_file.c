/* A thread's raw samples, as the program wrote them: a header, a table of probes, and segments. Little-endian. */
#include "core/formats/xpedite/transactions.h"

#include <stdio.h>

#include "core/base/bytes.h"
#include "core/base/limits.h"

#define FILE_MAGIC UINT64_C(0xc01dc01dc0ffeeee)
#define SEGMENT_MAGIC UINT64_C(0x5ca1ab1e887a57ef)
#define HAS_DATA (UINT64_C(1) << 62)
#define HAS_COUNTERS (UINT64_C(1) << 63)

enum { VERSION_WITH_IDS = 0x200, VERSION_WITH_NAMES = 0x210 };
enum {
    HEADER_SIZE = 48,
    SHORT_PROBE_SIZE = 16,
    SEGMENT_HEADER_SIZE = 32,
    TIME_SIZE = 16,
    DATA_SIZE = 16,
    LONGEST_SAMPLE = 8 + 8 + DATA_SIZE + 8 + 8 * XPEDITE_MOST_COUNTERS,
    COUNTER_COUNT_MASK = 0xf,
    LONGEST_CALL = 16, /* from a probe's call site to its return site */
};

struct raw_file {
    struct xpedite_thread *thread;
    struct stream *stream;
    struct where where;
    struct xpedite_probes probes;
    struct id_map by_call_site;
};

bool xpedite_is_raw(struct slice head)
{
    return bytes_uint(&(struct bytes){.rest = head}, 8) == FILE_MAGIC;
}

/* Fewer bytes only at the end of the file. */
static struct bytes take(struct raw_file *file, size_t size)
{
    const struct slice taken = slice_head(stream_peek(file->stream, size), size);
    stream_skip(file->stream, taken.length);
    return (struct bytes){.rest = taken};
}

/* Probes */

static struct slice string_at(struct slice strings, uint64_t offset)
{
    struct slice rest = slice_from(strings, offset);
    return slice_take_field(&rest, '\0');
}

static void take_names(struct bytes *table, struct xpedite_probe *probe)
{
    const uint64_t name = bytes_uint(table, 4);
    const uint64_t file = bytes_uint(table, 4);
    bytes_uint(table, 4); /* the function */
    probe->line = (uint32_t)bytes_uint(table, 4);
    const struct slice strings = bytes_slice(table, bytes_uint(table, 4));
    probe->name = string_at(strings, name);
    probe->file = string_at(strings, file);
}

static void read_probe(struct raw_file *file, struct bytes *table, uint64_t version)
{
    const struct xpedite_probes *listed = &file->thread->info->probes;
    const uint64_t call_site = bytes_uint(table, 8);
    const uint32_t flags = (uint32_t)bytes_uint(table, 4);
    const uint32_t id = (uint32_t)bytes_uint(table, 4);
    const uint32_t namesake = id_map_get(&listed->by_id, id);
    struct xpedite_probe probe = {0};
    if (version == VERSION_WITH_NAMES)
        take_names(table, &probe);
    else if (namesake != NO_ID)
        probe = listed->list.items[namesake];
    probe.flags = flags;

    char numbered[sizeof "probe 4294967295"];
    if (probe.name.length == 0) {
        snprintf(numbered, sizeof numbered, "probe %u", (unsigned)id);
        probe.name = slice_of(numbered);
        if (!table->overrun)
            diag_warn(file->thread->diag, file->where,
                      "probes are shown by number: their names are in the xpedite-appinfo.txt of this run");
    }
    const uint32_t index = xpedite_add_probe(&file->probes, probe, file->thread->diag);
    diag_allocated(file->thread->diag, index != NO_ID && id_map_put(&file->by_call_site, call_site, index));
}

/* False if the file ends first, or on failure. */
static bool read_header(struct raw_file *file)
{
    struct diag *diag = file->thread->diag;
    struct bytes header = take(file, HEADER_SIZE);
    bytes_uint(&header, 8);
    const uint64_t version = bytes_uint(&header, 8);
    bytes_slice(&header, TIME_SIZE);
    file->thread->frequency = (double)bytes_uint(&header, 8);
    bytes_uint(&header, 4); /* each sample says how many counters it has */
    const uint64_t probe_count = bytes_uint(&header, 4);
    if (header.overrun)
        return false;
    if (version != VERSION_WITH_IDS && version != VERSION_WITH_NAMES)
        return diag_fail(diag, file->where, "Xpedite's file version 0x%llx is not known; 0x%x and 0x%x are",
                         (unsigned long long)version, VERSION_WITH_IDS, VERSION_WITH_NAMES);
    if (file->thread->frequency == 0)
        return diag_fail(diag, file->where, "the header gives no clock frequency, so ticks cannot become seconds");

    uint64_t size = probe_count * SHORT_PROBE_SIZE;
    if (version == VERSION_WITH_NAMES) {
        header = take(file, 4);
        size = bytes_uint(&header, 4);
    }
    if (header.overrun || size > LIMIT_LINE_BYTES)
        return false;
    struct bytes table = take(file, size);
    for (uint64_t i = 0; i < probe_count && !table.overrun && diag_ok(diag); i++)
        read_probe(file, &table, version);
    return !table.overrun && diag_ok(diag);
}

/* The probe whose call site is nearest below, or NO_ID. */
static uint32_t probe_returning_to(struct raw_file *file, uint64_t return_site)
{
    uint32_t probe = id_map_get(&file->probes.by_return_site, return_site);
    for (uint64_t length = 1; probe == NO_ID && length <= LONGEST_CALL; length++) {
        probe = id_map_get(&file->by_call_site, return_site - length);
        if (probe != NO_ID)
            diag_allocated(file->thread->diag, id_map_put(&file->probes.by_return_site, return_site, probe));
    }
    return probe;
}

/* Samples */

static void read_sample(struct raw_file *file, struct bytes *bytes)
{
    struct xpedite_sample sample;
    const uint64_t word = bytes_uint(bytes, 8);
    const uint64_t return_site = bytes_uint(bytes, 8);
    sample.ticks = word & ~(HAS_DATA | HAS_COUNTERS);
    if (word & HAS_DATA)
        bytes_slice(bytes, DATA_SIZE);
    sample.counter_count = word & HAS_COUNTERS ? (uint32_t)bytes_uint(bytes, 8) & COUNTER_COUNT_MASK : 0;
    for (uint32_t i = 0; i < sample.counter_count; i++)
        sample.counters[i] = bytes_uint(bytes, 8);
    if (bytes->overrun)
        return;
    sample.probe = probe_returning_to(file, return_site);
    if (sample.probe != NO_ID)
        xpedite_add_sample(file->thread, &sample);
    else
        xpedite_skip_stranger(file->thread, return_site, file->where, "the file");
}

static bool read_segment(struct raw_file *file)
{
    struct bytes header = take(file, SEGMENT_HEADER_SIZE);
    const uint64_t magic = bytes_uint(&header, 8);
    bytes_slice(&header, TIME_SIZE);
    size_t left = bytes_uint(&header, 4);
    bytes_uint(&header, 4); /* its number */
    if (header.overrun || magic != SEGMENT_MAGIC)
        return false;
    while (left > 0) {
        const struct slice buffered = slice_head(stream_peek(file->stream, LONGEST_SAMPLE), left);
        struct bytes bytes = {.rest = buffered};
        read_sample(file, &bytes);
        if (bytes.overrun || !diag_ok(file->thread->diag))
            return false;
        stream_skip(file->stream, buffered.length - bytes.rest.length);
        left -= buffered.length - bytes.rest.length;
    }
    return true;
}

void xpedite_read_raw(struct xpedite_thread *thread, struct stream *stream)
{
    struct raw_file file = {.thread = thread, .stream = stream, .where = {stream->name, 0}};
    thread->probes = &file.probes;
    bool is_sound = read_header(&file);
    while (is_sound && stream_peek(stream, 1).length)
        is_sound = read_segment(&file);
    if (!is_sound)
        diag_warn_partial(thread->diag, file.where, "the file is cut off or damaged; its later samples are missing");
    xpedite_end_thread(thread);
    thread->probes = NULL;
    xpedite_probes_free(&file.probes);
    id_map_free(&file.by_call_site);
}
