/* Parsing gmon.out, which is packed in the byte order of the machine that wrote it. */
#include "core/formats/gmon/records.h"

#include "core/base/bytes.h"
#include "core/base/compare.h"

enum { KNOWN_VERSION = 1, LIBRARY_PROFILE_VERSION = 0x1ffff };
enum { TAG_HISTOGRAM, TAG_ARC, TAG_BLOCK_COUNTS };
enum { UNIT_NAME_SIZE = 15 };

static uint64_t version_of(struct slice bytes, bool big_endian)
{
    return bytes_uint(&(struct bytes){.rest = slice_from(bytes, strlen("gmon")), .big_endian = big_endian}, 4);
}

static struct bytes after_header(struct slice bytes)
{
    return (struct bytes){.rest = slice_from(bytes, GMON_HEADER_SIZE),
                          .big_endian = version_of(bytes, true) == KNOWN_VERSION};
}

bool gmon_check_header(struct slice bytes, struct where where, struct diag *diag)
{
    if (!slice_starts(bytes, "gmon"))
        return diag_fail(diag, where, "not a gmon.out: it does not start with \"gmon\"");
    if (bytes.length <= GMON_HEADER_SIZE)
        return diag_fail(diag, where, "this gmon.out ends before its first record");
    const uint64_t little = version_of(bytes, false), big = version_of(bytes, true);
    if (little == LIBRARY_PROFILE_VERSION || big == LIBRARY_PROFILE_VERSION)
        return diag_fail(diag, where, "this is glibc's LD_PROFILE data, which only sprof reads");
    return little == KNOWN_VERSION || big == KNOWN_VERSION ||
           diag_fail(diag, where, "this gmon.out is of an unknown version");
}

static struct gmon_histogram take_histogram_head(struct bytes *input, size_t address_size)
{
    struct gmon_histogram histogram = {0};
    histogram.low = bytes_uint(input, address_size);
    histogram.high = bytes_uint(input, address_size);
    histogram.bin_count = (uint32_t)bytes_uint(input, 4);
    histogram.rate = (uint32_t)bytes_uint(input, 4);
    const struct slice unit = bytes_slice(input, UNIT_NAME_SIZE);
    histogram.unit = slice_head(unit, slice_find_byte(unit, '\0'));
    bytes_uint(input, 1); /* the unit's letter */
    return histogram;
}

bool gmon_covers(struct slice bytes, size_t address_size, uint64_t text_end)
{
    enum { ROUNDED_TO = 4 };
    struct bytes input = after_header(bytes);
    if (bytes_uint(&input, 1) != TAG_HISTOGRAM)
        return false;
    const struct gmon_histogram histogram = take_histogram_head(&input, address_size);
    return !input.overrun && histogram.high - text_end < ROUNDED_TO;
}

/* Each gives what is wrong with its record, or NULL. */

static const char *take_histogram(struct bytes *input, size_t address_size, struct gmon_records *records,
                                  struct diag *diag)
{
    struct gmon_histogram histogram = take_histogram_head(input, address_size);
    if (input->overrun)
        return "is cut off";
    if (histogram.high <= histogram.low || histogram.rate == 0)
        return "is a histogram with no range or no rate";
    const struct gmon_histogram *first = records->histograms.items;
    if (records->histograms.count > 0 && (histogram.rate != first->rate || !slice_equal(histogram.unit, first->unit)))
        return "is a histogram of another rate";
    const uint64_t size = (uint64_t)histogram.bin_count * GMON_BIN_SIZE;
    histogram.bins = bytes_slice(input, MIN(size, input->rest.length));
    diag_allocated(diag, vector_push(&records->histograms, histogram));
    return histogram.bins.length < size ? "is cut off" : NULL;
}

static const char *take_arc(struct bytes *input, size_t address_size, struct gmon_records *records, struct diag *diag)
{
    struct gmon_arc arc;
    arc.from = bytes_uint(input, address_size);
    arc.to = bytes_uint(input, address_size);
    arc.count = (uint32_t)bytes_uint(input, 4);
    if (input->overrun)
        return "is cut off";
    diag_allocated(diag, vector_push(&records->arcs, arc));
    return NULL;
}

bool gmon_read_records(struct slice bytes, size_t address_size, struct gmon_records *records, struct where where,
                       struct diag *diag)
{
    struct bytes input = after_header(bytes);
    records->is_big_endian = input.big_endian;
    const char *fault = NULL;
    size_t offset = 0;
    while (input.rest.length > 0 && !fault && diag_ok(diag)) {
        offset = bytes.length - input.rest.length;
        const uint64_t tag = bytes_uint(&input, 1);
        if (tag == TAG_HISTOGRAM)
            fault = take_histogram(&input, address_size, records, diag);
        else if (tag == TAG_ARC)
            fault = take_arc(&input, address_size, records, diag);
        else
            fault =
                tag == TAG_BLOCK_COUNTS ? "holds counts of basic blocks, which are not read" : "is of an unknown kind";
    }
    if (fault && records->histograms.count + records->arcs.count == 0)
        return diag_fail(diag, where, "the record at byte %zu %s", offset, fault);
    if (fault)
        diag_warn_partial(diag, where, "the record at byte %zu %s; the samples and calls from there on are missing",
                          offset, fault);
    records->is_partial = fault != NULL;
    return diag_ok(diag);
}

void gmon_records_free(struct gmon_records *records)
{
    vector_free(&records->histograms);
    vector_free(&records->arcs);
}
