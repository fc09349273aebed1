/* The tables of a saved file, straight into a frozen profile. A checksum is no proof of good will, so everything that
 * a frozen profile promises of its ids and their order is checked. core/export/save.c is the mirror of this file. */
#include <math.h>

#include "core/base/bytes.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/formats/saved/layout.h"
#include "core/formats/shared/word_numbers.h"
#include "core/model/builder.h"

struct decoder {
    struct bytes in; /* `overrun` stands for any fault, and ends every loop */
    struct profile *profile;
    struct diag *diag;
    id_vector key_bounds; /* by key list: one more than its largest id */
    bool has_labels;      /* if not, stacks and arcs are checked without a visit to each one's site */
};

static void require(struct decoder *self, bool holds)
{
    if (!holds)
        self->in.overrun = true;
}

static bool is_sound(const struct decoder *self)
{
    return !self->in.overrun;
}

/* Most numbers are one byte. Ids have up to four, in no order, so those are read without a branch for each. */
static inline __attribute__((always_inline)) uint64_t take_varint(struct bytes *in)
{
    if (in->rest.length < sizeof(uint64_t))
        return bytes_varint(in);
    uint64_t word = word_at(in->rest.data), value = word & 0x7f;
    size_t length = 1;
    if (word & 0x80) {
        const uint32_t last_bytes = ~(uint32_t)word & 0x80808080;
        if (last_bytes == 0)
            return bytes_varint(in);
        length = (size_t)__builtin_ctz(last_bytes) / 8 + 1;
        word &= last_bytes ^ (last_bytes - 1);
        value |= (word >> 1 & 0x7f << 7) | (word >> 2 & 0x7f << 14) | (word >> 3 & 0x7f << 21);
    }
    in->rest.data += length;
    in->rest.length -= length;
    return value;
}

static inline __attribute__((always_inline)) uint32_t below(struct decoder *self, uint64_t bound)
{
    const uint64_t value = take_varint(&self->in);
    if (value < bound)
        return (uint32_t)value;
    require(self, false);
    return 0;
}

static inline uint32_t any_u32(struct decoder *self)
{
    return below(self, (uint64_t)UINT32_MAX + 1);
}

/* Stored as one more, so that NO_ID is 0. */
static uint32_t below_or_none(struct decoder *self, size_t bound)
{
    return below(self, bound + 1) - 1;
}

/* Stored as the signed step from the id before. */
static inline uint32_t step_below(struct decoder *self, uint32_t before, size_t bound)
{
    const uint32_t zigzag = any_u32(self), id = before + ((zigzag >> 1) ^ (0 - (zigzag & 1)));
    require(self, id < bound);
    return id < bound ? id : 0;
}

static inline string_id string(struct decoder *self)
{
    return below(self, strings_count(&self->profile->strings));
}

/* Many records may name one long text, and views read it for each. */
static void check_long_names(struct decoder *self)
{
    enum { MOST_WARNING_MEBIBYTES = 64 };
    const struct profile *profile = self->profile;
    uint64_t names = 0, warnings = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const size_t length = profile_slice(profile, profile->functions.items[i].name).length;
        names += length > LIMIT_LONG_NAME ? length : 0;
    }
    for (size_t i = 0; i < profile->diag.warnings.count && warnings >> 20 < MOST_WARNING_MEBIBYTES; i++)
        warnings +=
            strlen(profile->diag.warnings.items[i].text) + slice_of(profile->diag.warnings.items[i].where.file).length;
    if (warnings >> 20 >= MOST_WARNING_MEBIBYTES)
        diag_fail(self->diag, NOWHERE, "its warnings pass the limit of %d MiB", MOST_WARNING_MEBIBYTES);
    require(self, long_names_check(names, self->diag));
}

static double figure(struct decoder *self)
{
    const double value = bytes_double(&self->in);
    require(self, fabs(value) <= LARGEST_MEASURE * LARGEST_MEASURE);
    return value;
}

static double divisor(struct decoder *self)
{
    const double value = bytes_double(&self->in);
    require(self, value >= 1e-30 && value <= 1e30);
    return value;
}

/* Every record takes a byte at least, which bounds what a count can make us allocate. */
static size_t record_count(struct decoder *self)
{
    return below(self, self->in.rest.length < LIMIT_IDS ? self->in.rest.length + 1 : LIMIT_IDS);
}

static size_t with_room(struct decoder *self, size_t count, bool has_room)
{
    require(self, diag_allocated(self->diag, has_room));
    return is_sound(self) ? count : 0;
}

/* Reads a count, gives the vector that many zeroed records, and loops over them as `record`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type */
#define FOR_EACH_RECORD(self, type, vector)                                                                            \
    for (size_t count_ = record_count(self), end_ = with_room(self, count_, vector_extend(vector, count_, 0)), i = 0;  \
         i < end_ && is_sound(self); i++)                                                                              \
        for (type *record = &(vector)->items[i]; record; record = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

static void decode_strings(struct decoder *self, struct slice text)
{
    struct strings *strings = &self->profile->strings;
    const size_t count = slice_count_byte(text, '\0');
    require(self, count > 0 && count < LIMIT_IDS && text.data[0] == '\0' && text.data[text.length - 1] == '\0' &&
                      utf8_is_valid(text));
    for (size_t left = with_room(self, count, vector_reserve(&strings->list, count)); left > 0; left--)
        strings->list.items[strings->list.count++] = slice_take_field(&text, '\0');
}

static struct pair decode_pair(struct decoder *self)
{
    const string_id key = string(self);
    return (struct pair){key, string(self)};
}

static void decode_words(struct decoder *self)
{
    struct profile *profile = self->profile;
    const uint32_t flags = below(self, 2 * SAVED_IS_PARTIAL);
    profile->has_threads = flags & SAVED_HAS_THREADS;
    profile->has_snapshots = flags & SAVED_HAS_SNAPSHOTS;
    profile->renumbers_snapshots = flags & SAVED_RENUMBERS;
    profile->diag.partial = flags & SAVED_IS_PARTIAL;
    profile->title = string(self);
    profile->format = string(self);
    profile->time_unit = string(self);
    profile->default_group_by = string(self);
    for (size_t topic = 0; topic < SAVED_ADVICE_COUNT; topic++)
        profile->advice[topic] = string(self);
    FOR_EACH_RECORD (self, struct pair, &profile->metadata)
        *record = decode_pair(self);
    FOR_EACH_RECORD (self, struct warning, &profile->diag.warnings) {
        const string_id file = string(self);
        record->where.file = file == EMPTY_STRING ? NULL : profile_string(profile, file);
        record->where.line = bytes_varint(&self->in);
        record->text = profile_string(profile, string(self));
        record->count = bytes_varint(&self->in);
    }
}

static void decode_functions(struct decoder *self)
{
    const size_t string_count = strings_count(&self->profile->strings);
    string_id name = EMPTY_STRING;
    FOR_EACH_RECORD (self, struct function, &self->profile->functions) {
        record->name = name = step_below(self, name, string_count);
        record->module = string(self);
        record->file = string(self);
        record->type = string(self);
        record->line = any_u32(self);
        record->serial = any_u32(self);
        record->identity = (uint8_t)below(self, 2 * SAME_LINE);
    }
}

static void decode_sites(struct decoder *self)
{
    function_id function = 0;
    FOR_EACH_RECORD (self, struct site, &self->profile->sites) {
        const uint32_t flags = below(self, 2 * SITE_IS_LABEL);
        record->function = NO_ID;
        self->has_labels |= (flags & SITE_IS_LABEL) != 0;
        if (!(flags & SITE_IS_LABEL))
            record->function = function = step_below(self, function, self->profile->functions.count);
        record->has_address = flags & SITE_HAS_ADDRESS;
        record->is_inlined = flags & SITE_IS_INLINED;
        if (record->has_address)
            record->address = bytes_varint(&self->in);
        if (flags & SITE_HAS_PLACE) {
            record->module = string(self);
            record->file = string(self);
            record->line = any_u32(self);
        }
    }
}

static bool ends_in_label(const struct profile *profile, node_id node)
{
    return node != ROOT_NODE && site_is_label(&profile->sites.items[profile->nodes.items[node].site]);
}

static void decode_stacks(struct decoder *self)
{
    struct profile *profile = self->profile;
    FOR_EACH_RECORD (self, struct node, &profile->nodes) {
        if (i == ROOT_NODE) {
            *record = (struct node){NO_ID, NO_ID};
            continue;
        }
        record->parent = (node_id)i - 1 - below(self, i);
        record->site = below(self, profile->sites.count);
        if (self->has_labels && is_sound(self))
            require(self, ends_in_label(profile, (node_id)i) ? record->parent != ROOT_NODE
                                                             : !ends_in_label(profile, record->parent));
    }
    require(self, profile->nodes.count > ROOT_NODE);
    FOR_EACH_RECORD (self, struct arc, &profile->arcs) {
        record->caller = below(self, profile->sites.count);
        record->callee = below(self, profile->functions.count);
        if (self->has_labels && is_sound(self))
            require(self, !site_is_label(&profile->sites.items[record->caller]));
    }
}

static void decode_terms(struct decoder *self, struct metric *metric)
{
    FOR_EACH_RECORD (self, struct metric_term, &metric->terms) {
        record->column = below(self, self->profile->columns.count);
        require(self, record->column > COLUMN_CHILD_CALLS && i < LIMIT_METRICS);
    }
}

static void decode_metrics(struct decoder *self)
{
    struct profile *profile = self->profile;
    FOR_EACH_RECORD (self, struct column, &profile->columns) {
        record->name = string(self);
        record->divisor = divisor(self);
    }
    FOR_EACH_RECORD (self, struct metric, &profile->metrics) {
        record->name = string(self);
        record->description = string(self);
        record->companion = string(self);
        record->unit = (enum unit)below(self, UNIT_BYTES + 1);
        record->detail = (enum detail)below(self, DETAIL_STACKS + 1);
        record->priority = (int32_t)any_u32(self);
        decode_terms(self, record);
    }
    require(self, profile->columns.count > COLUMN_CHILD_CALLS &&
                      profile->columns.count <= COLUMN_CHILD_CALLS + 1 + LIMIT_METRICS &&
                      profile->metrics.count <= LIMIT_METRICS &&
                      (profile->metrics.count > 0 || profile->shard.count > 0));
}

static struct pair_range decode_range(struct decoder *self)
{
    const size_t count = self->profile->thread_pairs.count;
    const uint32_t first = below(self, count + 1);
    return (struct pair_range){first, below(self, count - first + 1)};
}

static void decode_scopes(struct decoder *self)
{
    struct profile *profile = self->profile;
    FOR_EACH_RECORD (self, struct pair, &profile->thread_pairs)
        *record = decode_pair(self);
    FOR_EACH_RECORD (self, struct thread, &profile->threads) {
        record->id = string(self);
        record->name = string(self);
        record->shared_metadata = decode_range(self);
        record->own_metadata = decode_range(self);
        require(self, i == 0 || slice_compare_natural(profile_slice(profile, record[-1].id),
                                                      profile_slice(profile, record->id)) < 0);
    }
    FOR_EACH_RECORD (self, struct snapshot, &profile->snapshots) {
        const uint32_t flags = below(self, 2 * SNAPSHOT_IS_MARKED);
        record->has_time = flags & SNAPSHOT_HAS_TIME;
        record->has_stacks = flags & SNAPSHOT_HAS_STACKS;
        record->is_marked = flags & SNAPSHOT_IS_MARKED;
        record->number = bytes_varint(&self->in);
        record->time = figure(self);
        record->weight = bytes_double(&self->in);
        record->label = string(self);
        require(self, isfinite(record->weight) && (i == 0 || record[-1].number < record->number));
    }
    require(self, (profile->has_threads ? profile->threads.count > 0 : profile->threads.count == 1) &&
                      (profile->has_snapshots ? profile->snapshots.count > 0 : profile->snapshots.count == 1));
}

static size_t id_count(const struct profile *profile, enum fact fact)
{
    const size_t counts[FACT_COUNT] = {
        [FACT_STACK] = profile->nodes.count,
        [FACT_SELF] = profile->functions.count,
        [FACT_TOTAL] = profile->functions.count,
        [FACT_TOTAL_IS_ESTIMATE] = profile->functions.count,
        [FACT_ARC] = profile->arcs.count,
        [FACT_ARC_IS_ESTIMATE] = profile->arcs.count,
        [FACT_WHOLE] = 1,
        [FACT_ROUNDING] = 1,
    };
    return counts[fact];
}

static void decode_key_lists(struct decoder *self)
{
    struct profile *profile = self->profile;
    const size_t most_ids = profile->nodes.count + profile->functions.count + profile->arcs.count;
    id_vector last_list_of_id = {0};
    with_room(self, 0, vector_extend(&last_list_of_id, most_ids, 0xff));
    FOR_EACH_RECORD (self, struct slice, &profile->key_lists.list) {
        const size_t count = record_count(self);
        uint32_t *keys = arena_alloc(&profile->key_lists.arena, count * sizeof *keys), bound = 0, key = 0;
        for (size_t at = 0, end = with_room(self, count, keys && vector_reserve(&self->key_bounds, 1)); at < end;
             at++) {
            keys[at] = key = step_below(self, key, most_ids);
            require(self, last_list_of_id.items[key] != i);
            last_list_of_id.items[key] = (uint32_t)i;
            bound = key < bound ? bound : key + 1;
        }
        *record = (struct slice){(const char *)keys, count * sizeof *keys};
        require(self, is_sound(self) && count > 0 && vector_push(&self->key_bounds, bound));
    }
    vector_free(&last_list_of_id);
}

static bool is_before(const struct series *a, const struct series *b)
{
    const uint64_t of_a = id_pair(a->snapshot, a->column * FACT_COUNT + a->fact),
                   of_b = id_pair(b->snapshot, b->column * FACT_COUNT + b->fact);
    return of_a != of_b ? of_a < of_b : a->thread < b->thread;
}

static void decode_series(struct decoder *self)
{
    struct profile *profile = self->profile;
    FOR_EACH_RECORD (self, struct series, &profile->series) {
        record->snapshot = below(self, profile->snapshots.count);
        record->column = below(self, profile->columns.count);
        record->fact = (uint8_t)below(self, FACT_COUNT);
        record->thread = below_or_none(self, profile->threads.count);
        record->type = (uint8_t)below(self, VALUE_F64 + 1);
        record->key_list = below(self, self->key_bounds.count);
        if (!is_sound(self))
            break;
        record->count = (uint32_t)(strings_get(&profile->key_lists, record->key_list).length / sizeof(uint32_t));
        require(self, self->key_bounds.items[record->key_list] <= id_count(profile, record->fact) &&
                          (i == 0 || is_before(record - 1, record)));
    }
}

/* As in the builder, a figure that is too small to divide by is zero. */
static void check_doubles(struct decoder *self, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        require(self, fabs(values[i]) <= LARGEST_MEASURE);
        if (values[i] != 0 && fabs(values[i]) < 1 / LARGEST_MEASURE)
            values[i] = 0;
    }
}

/* The widest type comes first, so that every array is aligned where it lies. */
static void attach_values(struct decoder *self, size_t values_size)
{
    struct profile *profile = self->profile;
    size_t offset = 0;
    for (int type = VALUE_F64; type >= VALUE_U8; type--) {
        for (size_t i = 0; i < profile->series.count && is_sound(self); i++) {
            struct series *series = &profile->series.items[i];
            if (series->type != type)
                continue;
            const size_t size = value_type_size(series->type);
            require(self, series->count * size <= values_size - offset);
            if (!is_sound(self))
                return;
            void *values = profile->stored_values + offset;
            saved_swap_values(values, series->count, size);
            series->values = values;
            offset += series->count * size;
            if (type == VALUE_F64)
                check_doubles(self, values, series->count);
        }
    }
    require(self, offset == values_size);
}

static void decode_observations(struct decoder *self, struct tally *tally)
{
    FOR_EACH_RECORD (self, double, &tally->observations)
        *record = figure(self);
}

static void decode_points(struct decoder *self, struct timeline *timeline)
{
    FOR_EACH_RECORD (self, struct timeline_point, &timeline->points) {
        record->time = figure(self);
        record->value = figure(self);
        require(self, i == 0 || record[-1].time < record->time);
    }
}

static void decode_counters(struct decoder *self)
{
    struct profile *profile = self->profile;
    FOR_EACH_RECORD (self, struct counter, &profile->counters) {
        record->name = string(self);
        record->unit = (enum unit)below(self, UNIT_BYTES + 1);
        record->divisor = divisor(self);
    }
    FOR_EACH_RECORD (self, struct tally, &profile->tallies) {
        record->counter = below(self, profile->counters.count);
        record->thread = below_or_none(self, profile->threads.count);
        record->snapshot = below_or_none(self, profile->snapshots.count);
        record->count = figure(self);
        record->min = figure(self);
        record->max = figure(self);
        record->sum = figure(self);
        record->sum_of_squares = bytes_double(&self->in);
        require(self, record->count >= 1 / LARGEST_MEASURE && !isinf(record->sum_of_squares));
        decode_observations(self, record);
    }
    FOR_EACH_RECORD (self, struct timeline, &profile->timelines) {
        record->name = string(self);
        record->unit = (enum unit)below(self, UNIT_BYTES + 1);
        decode_points(self, record);
    }
}

bool saved_decode(struct profile *profile, struct slice tables, size_t text_size, size_t values_size, struct diag *diag)
{
    static void (*const steps[])(struct decoder *) = {
        decode_words,   decode_functions, check_long_names, decode_sites,  decode_stacks,
        decode_metrics, decode_scopes,    decode_key_lists, decode_series, decode_counters};
    struct decoder self = {.in = {.rest = tables}, .profile = profile, .diag = diag};
    decode_strings(&self, (struct slice){profile->stored_text, text_size});
    for (size_t i = 0; i < COUNT_OF(steps) && is_sound(&self); i++)
        steps[i](&self);
    attach_values(&self, values_size);
    vector_free(&self.key_bounds);
    if (!is_sound(&self) || self.in.rest.length)
        return false;
    profile->is_frozen = true;
    profile_settle_defaults(profile);
    return true;
}
