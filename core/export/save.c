/* Writing ncprof's own file. core/formats/saved/decode.c is the mirror of this file. */
#include "core/export/save.h"

#include <math.h>

#include "core/base/utf8.h"
#include "core/formats/saved/layout.h"

struct encoder {
    const struct profile *profile;
    struct remaps remaps;
    struct text tables, scratch;
    /* Strings and key lists are numbered in the order of their first use, so that unused ones stay behind. */
    struct strings strings;
    id_vector id_of_string, id_of_path, id_of_key_list;
    bool has_failed;
};

static void put(struct encoder *self, uint64_t value)
{
    text_append_varint(&self->tables, value);
}

static void put_or_none(struct encoder *self, uint32_t id)
{
    put(self, (uint32_t)(id + 1));
}

static void put_step(struct encoder *self, uint32_t *before, uint32_t id)
{
    const uint32_t step = id - *before;
    put(self, (uint32_t)(step << 1 ^ (0 - (step >> 31))));
    *before = id;
}

static void append_little_endian(struct text *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text_append_byte(out, (char)(value >> 8 * i));
}

static void put_double(struct encoder *self, double value)
{
    uint64_t bits = UINT64_C(0x7ff8000000000000); /* one NaN for all */
    if (!isnan(value))
        memcpy(&bits, &value, sizeof bits);
    append_little_endian(&self->tables, bits, sizeof bits);
}

static uint32_t intern(struct encoder *self, struct slice text)
{
    const uint32_t id = strings_intern(&self->strings, text);
    self->has_failed |= id == NO_ID;
    return id;
}

/* For text that is not one of the profile's strings, and so may not be UTF-8. */
static uint32_t intern_repaired(struct encoder *self, struct slice text)
{
    struct text repaired = {0};
    utf8_append_repaired(&repaired, text);
    const uint32_t id = intern(self, text_slice(&repaired));
    self->has_failed |= repaired.failed;
    text_free(&repaired);
    return id;
}

static uint32_t string_number(struct encoder *self, string_id string)
{
    uint32_t *id = &self->id_of_string.items[string];
    if (*id == NO_ID)
        *id = intern(self, profile_slice(self->profile, string));
    return *id;
}

static void put_string(struct encoder *self, string_id string)
{
    put(self, string_number(self, string));
}

static void put_path(struct encoder *self, string_id path)
{
    uint32_t *id = &self->id_of_path.items[path];
    if (*id == NO_ID) {
        text_truncate(&self->scratch, 0);
        const bool is_remapped = remap_path(self->remaps, profile_slice(self->profile, path), &self->scratch);
        *id = is_remapped ? intern_repaired(self, text_slice(&self->scratch)) : string_number(self, path);
    }
    put(self, *id);
}

/* Writes a vector's count, and loops over its records as `record`. */
#define FOR_EACH_RECORD(self, type, vector)                                                                            \
    put(self, (vector)->count);                                                                                        \
    for (const type *record = (vector)->items; record && record < (vector)->items + (vector)->count; record++)

static void put_pair(struct encoder *self, struct pair pair)
{
    put_string(self, pair.key);
    put_string(self, pair.value);
}

static void encode_words(struct encoder *self)
{
    const struct profile *profile = self->profile;
    put(self, SAVED_HAS_THREADS * profile->has_threads | SAVED_HAS_SNAPSHOTS * profile->has_snapshots |
                  SAVED_RENUMBERS * profile->renumbers_snapshots | SAVED_IS_PARTIAL * profile->diag.partial);
    put_string(self, profile->title);
    put_string(self, profile->format);
    put_string(self, profile->time_unit);
    put_string(self, profile->default_group_by);
    for (size_t topic = 0; topic < SAVED_ADVICE_COUNT; topic++)
        put_string(self, profile->advice[topic]);
    FOR_EACH_RECORD (self, struct pair, &profile->metadata)
        put_pair(self, *record);
    FOR_EACH_RECORD (self, struct warning, &profile->diag.warnings) {
        put(self, intern_repaired(self, slice_of(record->where.file)));
        put(self, record->where.line);
        put(self, intern_repaired(self, slice_of(record->text)));
        put(self, record->count);
    }
}

static void encode_functions(struct encoder *self)
{
    uint32_t name = EMPTY_STRING;
    FOR_EACH_RECORD (self, struct function, &self->profile->functions) {
        put_step(self, &name, string_number(self, record->name));
        put_path(self, record->module);
        put_path(self, record->file);
        put_string(self, record->type);
        put(self, record->line);
        put(self, record->serial);
        put(self, record->identity);
    }
}

static void encode_sites(struct encoder *self)
{
    function_id function = 0;
    FOR_EACH_RECORD (self, struct site, &self->profile->sites) {
        const bool is_label = site_is_label(record), has_place = record->module || record->file || record->line;
        put(self, SITE_HAS_ADDRESS * record->has_address | SITE_IS_INLINED * record->is_inlined |
                      SITE_HAS_PLACE * has_place | SITE_IS_LABEL * is_label);
        if (!is_label)
            put_step(self, &function, record->function);
        if (record->has_address)
            put(self, record->address);
        if (has_place) {
            (is_label ? put_string : put_path)(self, record->module);
            (is_label ? put_string : put_path)(self, record->file);
            put(self, record->line);
        }
    }
}

static void encode_stacks(struct encoder *self)
{
    const struct profile *profile = self->profile;
    put(self, profile->nodes.count);
    for (node_id id = ROOT_NODE + 1; id < profile->nodes.count; id++) {
        put(self, id - 1 - profile->nodes.items[id].parent);
        put(self, profile->nodes.items[id].site);
    }
    FOR_EACH_RECORD (self, struct arc, &profile->arcs) {
        put(self, record->caller);
        put(self, record->callee);
    }
}

static void encode_metrics(struct encoder *self)
{
    FOR_EACH_RECORD (self, struct column, &self->profile->columns) {
        put_string(self, record->name);
        put_double(self, record->divisor);
    }
    FOR_EACH_RECORD (self, struct metric, &self->profile->metrics) {
        put_string(self, record->name);
        put_string(self, record->description);
        put_string(self, record->companion);
        put(self, record->unit);
        put(self, record->detail);
        put(self, (uint32_t)record->priority);
        put(self, record->terms.count);
        for (size_t i = 0; i < record->terms.count; i++)
            put(self, record->terms.items[i].column);
    }
}

static void encode_scopes(struct encoder *self)
{
    FOR_EACH_RECORD (self, struct pair, &self->profile->thread_pairs)
        put_pair(self, *record);
    FOR_EACH_RECORD (self, struct thread, &self->profile->threads) {
        put_string(self, record->id);
        put_string(self, record->name);
        put(self, record->shared_metadata.first);
        put(self, record->shared_metadata.count);
        put(self, record->own_metadata.first);
        put(self, record->own_metadata.count);
    }
    FOR_EACH_RECORD (self, struct snapshot, &self->profile->snapshots) {
        put(self, SNAPSHOT_HAS_TIME * record->has_time | SNAPSHOT_HAS_STACKS * record->has_stacks |
                      SNAPSHOT_IS_MARKED * record->is_marked);
        put(self, record->number);
        put_double(self, record->time);
        put_double(self, record->weight);
        put_string(self, record->label);
    }
}

static void encode_series(struct encoder *self)
{
    const struct profile *profile = self->profile;
    uint32_t *id_of_key_list = self->id_of_key_list.items, used = 0;
    for (size_t i = 0; i < profile->series.count; i++) {
        if (id_of_key_list[profile->series.items[i].key_list] == NO_ID)
            id_of_key_list[profile->series.items[i].key_list] = used++;
    }
    put(self, used);
    for (size_t i = 0, written = 0; i < profile->series.count; i++) {
        const struct series *series = &profile->series.items[i];
        if (id_of_key_list[series->key_list] != written)
            continue;
        written++;
        put(self, series->count);
        for (uint32_t at = 0, before = 0; at < series->count; at++)
            put_step(self, &before, profile_series_keys(profile, series)[at]);
    }
    FOR_EACH_RECORD (self, struct series, &profile->series) {
        put(self, record->snapshot);
        put(self, record->column);
        put(self, record->fact);
        put_or_none(self, record->thread);
        put(self, record->type);
        put(self, id_of_key_list[record->key_list]);
    }
}

static void encode_counters(struct encoder *self)
{
    FOR_EACH_RECORD (self, struct counter, &self->profile->counters) {
        put_string(self, record->name);
        put(self, record->unit);
        put_double(self, record->divisor);
    }
    FOR_EACH_RECORD (self, struct tally, &self->profile->tallies) {
        put(self, record->counter);
        put_or_none(self, record->thread);
        put_or_none(self, record->snapshot);
        const double figures[] = {record->count, record->min, record->max, record->sum, record->sum_of_squares};
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            put_double(self, figures[i]);
        put(self, record->observations.count);
        for (size_t i = 0; i < record->observations.count; i++)
            put_double(self, record->observations.items[i]);
    }
    FOR_EACH_RECORD (self, struct timeline, &self->profile->timelines) {
        put_string(self, record->name);
        put(self, record->unit);
        put(self, record->points.count);
        for (size_t i = 0; i < record->points.count; i++) {
            put_double(self, record->points.items[i].time);
            put_double(self, record->points.items[i].value);
        }
    }
}

/* Takes a block's bytes: once for the size and checksum in the header, and once more to write them. */
struct sink {
    FILE *out;
    uint64_t size;
    uint32_t checksum;
};

static void pour(struct sink *sink, struct slice bytes)
{
    if (sink->out) {
        fwrite(bytes.data, 1, bytes.length, sink->out);
    } else {
        sink->size += bytes.length;
        sink->checksum = checksum_add(sink->checksum, bytes);
    }
}

static void pour_values(struct encoder *self, struct sink *sink)
{
    for (int type = VALUE_F64; type >= VALUE_U8; type--) {
        for (size_t i = 0; i < self->profile->series.count; i++) {
            const struct series *series = &self->profile->series.items[i];
            if (series->type != type)
                continue;
            text_truncate(&self->scratch, 0);
            text_append(&self->scratch, (struct slice){series->values, series->count * value_type_size(series->type)});
            if (self->scratch.failed)
                return;
            saved_swap_values(self->scratch.data, series->count, value_type_size(series->type));
            pour(sink, text_slice(&self->scratch));
        }
    }
}

static void pour_blocks(struct encoder *self, struct sink sinks[BLOCK_COUNT])
{
    for (uint32_t id = 0; id < strings_count(&self->strings); id++) {
        const struct slice string = strings_get(&self->strings, id);
        pour(&sinks[BLOCK_TEXT], (struct slice){string.data, string.length + 1});
    }
    pour(&sinks[BLOCK_TABLES], text_slice(&self->tables));
    pour_values(self, &sinks[BLOCK_VALUES]);
}

static bool write_file(struct encoder *self, FILE *out)
{
    struct sink sinks[BLOCK_COUNT] = {0};
    pour_blocks(self, sinks);
    struct text header = {0};
    text_append_string(&header, SAVED_MAGIC);
    append_little_endian(&header, SAVED_VERSION, 4);
    append_little_endian(&header, self->profile->shard.index, 4);
    append_little_endian(&header, self->profile->shard.count, 4);
    append_little_endian(&header, self->profile->shard.run_id, 8);
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        append_little_endian(&header, sinks[i].size, 8);
        append_little_endian(&header, sinks[i].checksum, SAVED_CHECKSUM_SIZE);
        sinks[i].out = out;
    }
    append_little_endian(&header, checksum_add(0, text_slice(&header)), SAVED_CHECKSUM_SIZE);
    const bool has_memory = !self->has_failed && !self->tables.failed && !self->scratch.failed && !header.failed;
    if (has_memory) {
        pour(&sinks[0], text_slice(&header));
        pour_blocks(self, sinks);
    }
    text_free(&header);
    return has_memory;
}

bool save_profile(const struct profile *profile, struct remaps remaps, FILE *out, struct diag *diag)
{
    static void (*const steps[])(struct encoder *) = {encode_words,   encode_functions, encode_sites,  encode_stacks,
                                                      encode_metrics, encode_scopes,    encode_series, encode_counters};
    struct encoder self = {.profile = profile, .remaps = remaps};
    const size_t string_count = strings_count(&profile->strings);
    diag_allocated(diag, vector_extend(&self.id_of_string, string_count, 0xff) &&
                             vector_extend(&self.id_of_path, string_count, 0xff) &&
                             vector_extend(&self.id_of_key_list, strings_count(&profile->key_lists), 0xff) &&
                             strings_intern(&self.strings, SLICE("")) == EMPTY_STRING);
    for (size_t i = 0; i < COUNT_OF(steps) && diag_step(diag, 0); i++)
        steps[i](&self);
    if (diag_ok(diag))
        diag_allocated(diag, write_file(&self, out));
    text_free(&self.tables);
    text_free(&self.scratch);
    strings_free(&self.strings);
    vector_free(&self.id_of_string);
    vector_free(&self.id_of_path);
    vector_free(&self.id_of_key_list);
    return diag_ok(diag);
}

void save_name_part(struct shard shard, struct text *name)
{
    text_format(name, SAVED_PART_NAME, (unsigned)shard.index, (unsigned)shard.count);
}
