/* Collecting figures in drafts, and packing them into series. */
#include <math.h>

#include "core/model/builder_state.h"

enum { SMALLEST_DRAFT = 8 };

static uint32_t series_hash(struct scope scope, column_id column, enum fact fact)
{
    return (uint32_t)hash_u64(id_pair(scope.thread, scope.snapshot) ^ hash_u64(id_pair(column, fact)));
}

static struct id_index_slot *probe_series(const struct builder *builder, struct scope scope, column_id column,
                                          enum fact fact, uint32_t hash)
{
    struct id_index_slot *slot = id_index_first(&builder->series_index, hash);
    for (; slot->id != NO_ID; slot = id_index_next(&builder->series_index, slot)) {
        const struct series *series = &builder->profile.series.items[slot->id];
        if (slot->hash == hash && series->thread == scope.thread && series->snapshot == scope.snapshot &&
            series->column == column && series->fact == fact)
            break;
    }
    return slot;
}

uint32_t builder_find_series(const struct builder *builder, struct scope scope, column_id column, enum fact fact)
{
    if (builder->series_index.count == 0)
        return NO_ID;
    return probe_series(builder, scope, column, fact, series_hash(scope, column, fact))->id;
}

uint32_t builder_series(struct builder *builder, struct scope scope, column_id column, enum fact fact)
{
    struct profile *profile = &builder->profile;
    struct id_index *index = &builder->series_index;
    if (!builder_ok(builder) || column == NO_ID ||
        !diag_allocated(builder->diag, id_index_reserve(index, index->count + 1) &&
                                           vector_reserve(&profile->series, 1) &&
                                           vector_reserve(&builder->draft_of_series, 1)))
        return NO_ID;
    const uint32_t hash = series_hash(scope, column, fact);
    struct id_index_slot *slot = probe_series(builder, scope, column, fact, hash);
    if (slot->id == NO_ID) {
        id_index_fill(index, slot, hash, (uint32_t)profile->series.count);
        profile->series.items[profile->series.count++] = (struct series){
            .thread = scope.thread, .snapshot = scope.snapshot, .column = column, .fact = (uint8_t)fact};
        builder->draft_of_series.items[builder->draft_of_series.count++] = NO_ID;
    }
    return slot->id;
}

static bool is_untouched(const struct builder *builder, uint32_t series)
{
    return builder->profile.series.items[series].count == 0 && builder->draft_of_series.items[series] == NO_ID;
}

static bool resize_draft(struct builder *builder, struct draft *draft, size_t capacity)
{
    uint32_t *ids = capacity < UINT32_MAX ? memory_resize(draft->ids, capacity, sizeof *ids) : NULL;
    if (ids)
        draft->ids = ids;
    double *values = ids ? memory_resize(draft->values, capacity, sizeof *values) : NULL;
    if (values) {
        draft->values = values;
        draft->capacity = (uint32_t)capacity;
    }
    return diag_allocated(builder->diag, values != NULL);
}

/* Adds each repeat of an id to its first entry. */
static bool compact(struct builder *builder, struct draft *draft)
{
    uint32_t largest = 0;
    bool is_rising = true;
    for (uint32_t i = 0; i < draft->count; i++) {
        is_rising &= i == 0 || draft->ids[i] > largest;
        if (draft->ids[i] > largest)
            largest = draft->ids[i];
    }
    if (is_rising)
        return true;
    if (!diag_allocated(builder->diag, vector_extend(&builder->position_of_id, (size_t)largest + 1, 0xff)))
        return false;
    uint32_t *position_of_id = builder->position_of_id.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; position_of_id && i < draft->count; i++) {
        uint32_t *position = &position_of_id[draft->ids[i]];
        if (*position != NO_ID) {
            draft->values[*position] += draft->values[i];
            continue;
        }
        draft->ids[kept] = draft->ids[i];
        draft->values[kept] = draft->values[i];
        *position = kept++;
    }
    draft->count = kept;
    for (uint32_t i = 0; i < kept; i++)
        position_of_id[draft->ids[i]] = NO_ID;
    return true;
}

/* Opens a draft, which starts with whatever the series has packed. */
static struct draft *open_draft(struct builder *builder, uint32_t id)
{
    struct series *series = &builder->profile.series.items[id];
    if (!diag_allocated(builder->diag,
                        vector_push(&builder->drafts, (struct draft){.series = id, .was_packed = series->count > 0})))
        return NULL;
    struct draft *draft = &vector_last(&builder->drafts);
    builder->draft_of_series.items[id] = (uint32_t)builder->drafts.count - 1;
    if (!resize_draft(builder, draft, (size_t)series->count + SMALLEST_DRAFT))
        return NULL;
    for (uint32_t i = 0; series->values && i < series->count; i++) {
        draft->ids[i] = profile_series_keys(&builder->profile, series)[i];
        draft->values[i] = series_value(series, i);
    }
    draft->count = series->count;
    series->count = 0;
    return draft;
}

/* The series' draft, with room for `extra` entries. It grows only when compacting leaves it over half full. */
static struct draft *draft_with_room(struct builder *builder, uint32_t series, size_t extra)
{
    const uint32_t index = builder->draft_of_series.items[series];
    struct draft *draft = index == NO_ID ? open_draft(builder, series) : &builder->drafts.items[index];
    if (!draft || draft->capacity - draft->count >= extra)
        return draft;
    if (!compact(builder, draft))
        return NULL;
    const size_t wanted = 2 * (size_t)draft->count + extra;
    return wanted <= draft->capacity || resize_draft(builder, draft, wanted) ? draft : NULL;
}

void builder_add_to(struct builder *builder, uint32_t series, uint32_t id, double value)
{
    if (!builder_ok(builder) || series == NO_ID || id == NO_ID)
        return;
    const uint32_t index = builder->draft_of_series.items[series];
    const bool has_room = index != NO_ID && builder->drafts.items[index].count < builder->drafts.items[index].capacity;
    struct draft *draft = has_room ? &builder->drafts.items[index] : draft_with_room(builder, series, 1);
    if (draft) {
        draft->ids[draft->count] = id;
        draft->values[draft->count++] = value;
    }
}

void builder_add(struct builder *builder, struct scope scope, column_id column, enum fact fact, uint32_t id,
                 double value)
{
    builder_add_to(builder, builder_series(builder, scope, column, fact), id, value);
}

/* Adding 2^52 to a whole number from 0 up to that leaves the number in the low bits of the sum, and 2^52's own bits
 * above them. So large series are checked with no conversion and no branch for each value. */
static enum value_type narrowest_type(const double *values, size_t count)
{
    const uint64_t offset_bits = UINT64_C(0x433) << 52;
    const double offset = 0x1p52;
    uint64_t bits = 0;
    bool has_fraction = false;
    for (size_t i = 0; i < count; i++) {
        const double shifted = values[i] + offset;
        uint64_t shifted_bits;
        memcpy(&shifted_bits, &shifted, sizeof shifted_bits);
        bits |= shifted_bits ^ offset_bits;
        has_fraction |= islessgreater(shifted - offset, values[i]);
    }
    if (has_fraction || bits > UINT32_MAX)
        return VALUE_F64;
    if (bits <= UINT8_MAX)
        return VALUE_U8;
    return bits <= UINT16_MAX ? VALUE_U16 : VALUE_U32;
}

static void store_doubles(struct builder *builder, double *out, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        /* So small a figure is no measurement either, and dividing by it could overflow. */
        out[i] = fabs(values[i]) < 1 / LARGEST_MEASURE ? 0 : values[i];
        if (!(fabs(values[i]) <= LARGEST_MEASURE)) {
            out[i] = 0;
            diag_warn_partial(builder->diag, NOWHERE, "left out a figure that is too large or no number");
        }
    }
}

static void pack(struct builder *builder, struct series *series, const uint32_t *ids, const double *values,
                 size_t count)
{
    struct profile *profile = &builder->profile;
    const enum value_type type = narrowest_type(values, count);
    const uint32_t key_list =
        strings_intern(&profile->key_lists, (struct slice){(const char *)ids, count * sizeof *ids});
    void *out = key_list == NO_ID ? NULL : arena_alloc(&profile->values, count * value_type_size(type));
    if (!diag_allocated(builder->diag, out != NULL))
        return;
    for (size_t i = 0; type == VALUE_U8 && i < count; i++)
        ((uint8_t *)out)[i] = (uint8_t)values[i];
    for (size_t i = 0; type == VALUE_U16 && i < count; i++)
        ((uint16_t *)out)[i] = (uint16_t)values[i];
    for (size_t i = 0; type == VALUE_U32 && i < count; i++)
        ((uint32_t *)out)[i] = (uint32_t)values[i];
    if (type == VALUE_F64)
        store_doubles(builder, out, values, count);
    series->key_list = key_list;
    series->count = (uint32_t)count;
    series->type = (uint8_t)type;
    series->values = out;
}

void builder_add_all(struct builder *builder, struct scope scope, column_id column, enum fact fact, const uint32_t *ids,
                     const double *values, size_t count)
{
    const uint32_t series = count ? builder_series(builder, scope, column, fact) : NO_ID;
    if (series != NO_ID && is_untouched(builder, series)) {
        pack(builder, &builder->profile.series.items[series], ids, values, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        builder_add_to(builder, series, ids[i], values[i]);
}

void builder_add_packed(struct builder *builder, const struct series *series)
{
    struct profile *profile = &builder->profile;
    const uint32_t id =
        builder_series(builder, (struct scope){series->thread, series->snapshot}, series->column, series->fact);
    const size_t size = series->count * value_type_size(series->type);
    void *copy = id == NO_ID ? NULL : arena_alloc(&profile->values, size);
    if (!diag_allocated(builder->diag, copy != NULL))
        return;
    profile->series.items[id] = *series;
    profile->series.items[id].values = memcpy(copy, series->values, size);
}

void builder_name_rest_thread(struct builder *builder, struct slice id, struct slice name)
{
    struct profile *profile = &builder->profile;
    builder_pack_all(builder);
    for (size_t i = 0, count = profile->threads.count ? profile->series.count : 0; i < count && builder_ok(builder);
         i++) {
        const struct series series = profile->series.items[i];
        if (series.thread != NO_ID || series.count == 0)
            continue;
        const struct scope scope = {builder_thread(builder, id, name), series.snapshot};
        const uint32_t moved = builder_series(builder, scope, series.column, series.fact);
        for (size_t at = 0; at < series.count; at++)
            builder_add_to(builder, moved, profile_series_keys(profile, &series)[at], series_value(&series, at));
        profile->series.items[i].count = 0;
    }
}

void builder_state_total(struct builder *builder, struct scope scope, column_id column, double total, double rounding)
{
    builder_add_all(builder, scope, column, FACT_WHOLE, &(uint32_t){0}, &total, 1);
    builder_add_all(builder, scope, column, FACT_ROUNDING, &(uint32_t){0}, &rounding, 1);
}

static void pack_drafts(struct builder *builder, bool packs_all)
{
    size_t kept = 0;
    for (size_t i = 0; i < builder->drafts.count; i++) {
        struct draft draft = builder->drafts.items[i];
        const bool stays = draft.was_packed && !packs_all;
        builder->draft_of_series.items[draft.series] = stays ? (uint32_t)kept : NO_ID;
        if (stays) {
            builder->drafts.items[kept++] = draft;
            continue;
        }
        if (builder_ok(builder) && compact(builder, &draft))
            pack(builder, &builder->profile.series.items[draft.series], draft.ids, draft.values, draft.count);
        memory_free(draft.ids);
        memory_free(draft.values);
    }
    builder->drafts.count = kept;
}

void builder_pack(struct builder *builder)
{
    pack_drafts(builder, false);
}

void builder_pack_all(struct builder *builder)
{
    pack_drafts(builder, true);
}

void builder_free_drafts(struct builder *builder)
{
    for (size_t i = 0; i < builder->drafts.count; i++) {
        memory_free(builder->drafts.items[i].ids);
        memory_free(builder->drafts.items[i].values);
    }
    vector_free(&builder->drafts);
    vector_free(&builder->draft_of_series);
    vector_free(&builder->position_of_id);
}
