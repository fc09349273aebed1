/* pprof's profile.proto, gzipped. Samples are written as they come, and the tables that they refer to afterwards. */
#include "core/base/zlib_memory.h"
#include "core/export/converters.h"
#include "core/formats/pprof/wire.h"
#include "core/query/walk.h"

struct encoding {
    struct conversion *conversion;
    z_stream gzip;
    struct text plain, message, inner;
    struct strings strings, modules;
    struct used_items functions;
    struct id_map location_ids; /* by function number and line, from 1 */
};

static void append_number(struct text *out, unsigned field, uint64_t value)
{
    text_append_varint(out, field << 3 | WIRE_VARINT);
    text_append_varint(out, value);
}

static void append_bytes(struct text *out, unsigned field, struct slice bytes)
{
    text_append_varint(out, field << 3 | WIRE_BYTES);
    text_append_varint(out, bytes.length);
    text_append(out, bytes);
}

/* Moves a finished message into its parent. */
static void append_message(struct text *out, unsigned field, struct text *message)
{
    append_bytes(out, field, text_slice(message));
    out->failed |= message->failed;
    text_truncate(message, 0);
}

static bool compress_plain(struct encoding *self, int flush)
{
    enum { STEP = 64 << 10 };
    struct text *out = &self->conversion->pending;
    if (!diag_allocated(self->conversion->diag, !self->plain.failed) ||
        (self->plain.length < STEP && flush == Z_NO_FLUSH))
        return diag_ok(self->conversion->diag);
    self->gzip.next_in = (const Bytef *)text_string(&self->plain);
    self->gzip.avail_in = (uInt)self->plain.length;
    for (bool is_full = true; is_full && text_reserve(out, STEP); is_full = self->gzip.avail_out == 0) {
        self->gzip.next_out = (Bytef *)out->data + out->length;
        self->gzip.avail_out = STEP;
        deflate(&self->gzip, flush);
        out->length += STEP - self->gzip.avail_out;
    }
    text_truncate(&self->plain, 0);
    return conversion_drain(self->conversion);
}

static uint32_t intern(struct encoding *self, struct strings *table, struct slice text)
{
    const uint32_t id = strings_intern(table, text);
    diag_allocated(self->conversion->diag, id != NO_ID);
    return id;
}

/* A line counts only if it is in the function's own file, since pprof has no file for it. */
static uint32_t line_of(const struct profile *profile, site_id id, const struct item *item)
{
    const struct site *site = id == NO_ID ? NULL : &profile->sites.items[id];
    if (!site || site->line == 0)
        return item->line;
    return site->file == EMPTY_STRING || site->file == profile->functions.items[site->function].file ? site->line : 0;
}

static uint32_t location_of(struct encoding *self, item_id id, site_id site)
{
    struct conversion *conversion = self->conversion;
    const struct item item = items_get(sums_items(conversion->sums), id);
    const uint32_t function = used_items_number(&self->functions, id, conversion->diag);
    const uint32_t line = item.file.length ? line_of(conversion_part(conversion)->profile, site, &item) : 0;
    const uint32_t fresh = (uint32_t)self->location_ids.count + 1;
    const uint32_t location = id_map_intern(&self->location_ids, id_pair(function, line), fresh);
    if (diag_allocated(conversion->diag, location != NO_ID) && location == fresh) {
        struct text line_message = {0};
        append_number(&line_message, LINE_FUNCTION, (uint64_t)function + 1);
        append_number(&line_message, LINE_NUMBER, line);
        append_number(&self->message, LOCATION_ID, location);
        append_number(&self->message, LOCATION_MAPPING, (uint64_t)intern(self, &self->modules, item.module) + 1);
        append_message(&self->message, LOCATION_LINE, &line_message);
        append_message(&self->plain, PROFILE_LOCATION, &self->message);
        text_free(&line_message);
    }
    return location;
}

static bool write_sample(void *context, const struct walked_stack *stack)
{
    struct encoding *self = context;
    for (size_t i = stack->depth; i-- > 0;)
        text_append_varint(&self->inner, location_of(self, stack->items[i], stack->sites ? stack->sites[i] : NO_ID));
    append_message(&self->message, SAMPLE_LOCATION, &self->inner);
    append_number(&self->message, SAMPLE_VALUE, (uint64_t)conversion_whole(self->conversion, stack->self.value));
    append_message(&self->plain, PROFILE_SAMPLE, &self->message);
    return compress_plain(self, Z_NO_FLUSH);
}

static void write_sample_type(struct encoding *self)
{
    static const char *const units[] = {[UNIT_COUNT] = "count", [UNIT_SECONDS] = "nanoseconds", [UNIT_BYTES] = "bytes"};
    intern(self, &self->strings, SLICE(""));
    append_number(&self->message, VALUE_TYPE_NAME,
                  intern(self, &self->strings, conversion_metric_name(self->conversion)));
    append_number(&self->message, VALUE_TYPE_UNIT,
                  intern(self, &self->strings, slice_of(units[conversion_part(self->conversion)->metric->unit])));
    append_message(&self->plain, PROFILE_SAMPLE_TYPE, &self->message);
}

static void write_tables(struct encoding *self)
{
    for (size_t i = 0; i < self->functions.items.count && compress_plain(self, Z_NO_FLUSH); i++) {
        const struct item item = items_get(sums_items(self->conversion->sums), self->functions.items.items[i]);
        append_number(&self->message, FUNCTION_ID, i + 1);
        append_number(&self->message, FUNCTION_NAME, intern(self, &self->strings, item.name));
        append_number(&self->message, FUNCTION_FILE, intern(self, &self->strings, item.file));
        append_number(&self->message, FUNCTION_LINE, item.line);
        append_message(&self->plain, PROFILE_FUNCTION, &self->message);
    }
    /* pprof joins mappings that touch, and looks for the binary of one that does not claim to have its names. */
    for (uint64_t i = 0; i < strings_count(&self->modules) && compress_plain(self, Z_NO_FLUSH); i++) {
        append_number(&self->message, MAPPING_ID, i + 1);
        append_number(&self->message, MAPPING_START, (2 * i + 1) << 16);
        append_number(&self->message, MAPPING_LIMIT, (2 * i + 2) << 16);
        append_number(&self->message, MAPPING_FILE,
                      intern(self, &self->strings, strings_get(&self->modules, (uint32_t)i)));
        append_number(&self->message, MAPPING_HAS_FUNCTIONS, true);
        append_message(&self->plain, PROFILE_MAPPING, &self->message);
    }
    for (uint32_t i = 0; i < strings_count(&self->strings) && compress_plain(self, Z_NO_FLUSH); i++)
        append_bytes(&self->plain, PROFILE_STRING, strings_get(&self->strings, i));
}

static void write_pprof(struct conversion *conversion)
{
    enum { USUAL_MEMORY_LEVEL = 8 };
    struct encoding self = {.conversion = conversion, .gzip = zlib_new_stream()};
    if (!diag_allocated(conversion->diag, deflateInit2(&self.gzip, Z_BEST_SPEED, Z_DEFLATED, ZLIB_GZIP_WINDOW,
                                                       USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK))
        return;
    write_sample_type(&self);
    if (sums_walk_stacks(conversion->sums, STACKS_OF_SITES, write_sample, &self, conversion->diag)) {
        write_tables(&self);
        compress_plain(&self, Z_FINISH);
    }
    deflateEnd(&self.gzip);
    text_free(&self.plain);
    text_free(&self.message);
    text_free(&self.inner);
    strings_free(&self.strings);
    strings_free(&self.modules);
    used_items_free(&self.functions);
    id_map_free(&self.location_ids);
}

const struct converter converter_pprof = {
    .name = "pprof", .is_binary = true, .writes_stacks = true, .write = write_pprof};
