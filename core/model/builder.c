/* A builder's life, and what it knows of the run: words, threads and snapshots. */
#include <math.h>

#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/model/builder_state.h"

struct builder *builder_new(struct diag *diag)
{
    struct builder *builder = memory_zeroed(1, sizeof *builder);
    if (!diag_allocated(diag, builder != NULL))
        return NULL;
    builder->diag = diag;
    struct profile *profile = &builder->profile;
    const struct column of_calls = {EMPTY_STRING, 1};
    if (diag_allocated(diag, strings_intern(&profile->strings, SLICE("")) == EMPTY_STRING &&
                                 vector_push(&profile->nodes, (struct node){NO_ID, NO_ID}) &&
                                 vector_reserve(&profile->columns, COLUMN_CHILD_CALLS + 1))) {
        while (profile->columns.count <= COLUMN_CHILD_CALLS)
            profile->columns.items[profile->columns.count++] = of_calls;
        return builder;
    }
    builder_free(builder);
    return NULL;
}

void builder_redirect(struct builder *builder, struct diag *diag)
{
    builder->diag = diag;
}

void builder_free_indexes(struct builder *builder)
{
    struct id_index *indexes[] = {&builder->function_index, &builder->site_index, &builder->series_index,
                                  &builder->tally_index};
    struct id_map *maps[] = {&builder->node_ids,     &builder->arc_ids,     &builder->thread_ids,
                             &builder->snapshot_ids, &builder->counter_ids, &builder->timeline_ids,
                             &builder->metadata_ids};
    for (size_t i = 0; i < COUNT_OF(indexes); i++)
        id_index_free(indexes[i]);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        id_map_free(maps[i]);
    builder_free_drafts(builder);
    vector_free(&builder->plain_sites);
    text_free(&builder->scratch);
    strings_drop_index(&builder->profile.strings);
    strings_drop_index(&builder->profile.key_lists);
}

void builder_free(struct builder *builder)
{
    if (!builder)
        return;
    builder_free_indexes(builder);
    profile_release(&builder->profile);
    memory_free(builder);
}

const struct profile *builder_so_far(const struct builder *builder)
{
    return &builder->profile;
}

/* Whether every byte is from 1 to 127, tried a word at a time. */
static bool is_plain_ascii(struct slice text)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t high_bits = 0, word;
    if (text.length < sizeof word) {
        for (size_t i = 0; i < text.length; i++)
            high_bits |= (uint8_t)text.data[i] | (uint8_t)(text.data[i] - 1);
        return !(high_bits & 0x80);
    }
    for (size_t at = 0; at < text.length; at += sizeof word) {
        memcpy(&word, text.data + (at + sizeof word <= text.length ? at : text.length - sizeof word), sizeof word);
        high_bits |= word | (word - ones);
    }
    return !(high_bits & ones << 7);
}

bool long_names_check(uint64_t bytes, struct diag *diag)
{
    if (bytes >> 30 >= LIMIT_LONG_NAMES_GIB)
        return diag_fail(diag, NOWHERE, "the uses of names over %d bytes add up to more than the limit of %d GiB",
                         LIMIT_LONG_NAME, LIMIT_LONG_NAMES_GIB);
    return diag_step(diag, 0);
}

string_id builder_string(struct builder *builder, struct slice text)
{
    if (!builder_ok(builder) ||
        (text.length > LIMIT_LONG_NAME && !long_names_check(builder->long_name_bytes += text.length, builder->diag)))
        return NO_ID;
    if (text.length == 0)
        return EMPTY_STRING;
    if (is_plain_ascii(text))
        return builder_checked(builder, strings_intern(&builder->profile.strings, text));
    struct text repaired = {0};
    utf8_append_repaired(&repaired, text);
    const string_id id = repaired.failed ? NO_ID : strings_intern(&builder->profile.strings, text_slice(&repaired));
    text_free(&repaired);
    return builder_checked(builder, id);
}

static void set_string(struct builder *builder, string_id *field, const char *text)
{
    const string_id id = builder_string(builder, slice_of(text));
    if (id != NO_ID)
        *field = id;
}

void builder_describe(struct builder *builder, const char *title, const char *format)
{
    set_string(builder, &builder->profile.title, title);
    set_string(builder, &builder->profile.format, format);
}

void builder_mark_shard(struct builder *builder, struct shard shard)
{
    builder->profile.shard = shard;
}

void builder_advise(struct builder *builder, enum advice topic, const char *text)
{
    set_string(builder, &builder->profile.advice[topic], text);
}

void builder_default_group_by(struct builder *builder, const char *group_by)
{
    set_string(builder, &builder->profile.default_group_by, group_by);
}

void builder_time_unit(struct builder *builder, const char *unit)
{
    set_string(builder, &builder->profile.time_unit, unit);
}

void builder_intern_metadata(struct builder *builder, struct pair pair)
{
    const uint32_t fresh = (uint32_t)builder->profile.metadata.count;
    if (builder_ok(builder) &&
        builder_checked(builder, id_map_intern(&builder->metadata_ids, id_pair(pair.key, pair.value), fresh)) == fresh)
        diag_allocated(builder->diag, vector_push(&builder->profile.metadata, pair));
}

void builder_metadata(struct builder *builder, struct slice key, struct slice value)
{
    const string_id key_id = builder_string(builder, key);
    builder_intern_metadata(builder, (struct pair){key_id, builder_string(builder, value)});
}

void builder_default_metadata(struct builder *builder, struct slice key, struct slice value)
{
    const string_id key_id = builder_string(builder, key);
    for (size_t i = 0; i < builder->profile.metadata.count; i++) {
        if (builder->profile.metadata.items[i].key == key_id)
            return;
    }
    builder_metadata(builder, key, value);
}

void builder_metadata_format(struct builder *builder, const char *key, const char *format, ...)
{
    struct text value = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&value, format, arguments);
    va_end(arguments);
    if (diag_allocated(builder->diag, !value.failed))
        builder_metadata(builder, slice_of(key), text_slice(&value));
    text_free(&value);
}

thread_id builder_intern_thread(struct builder *builder, string_id id, string_id name)
{
    struct profile *profile = &builder->profile;
    if (!builder_ok(builder) || !diag_allocated(builder->diag, vector_reserve(&profile->threads, 1)))
        return NO_ID;
    const thread_id fresh = (thread_id)profile->threads.count;
    const thread_id thread = builder_checked(builder, id_map_intern(&builder->thread_ids, id, fresh));
    profile->has_threads = true;
    if (thread == fresh)
        profile->threads.items[profile->threads.count++] = (struct thread){.id = id};
    if (thread != NO_ID && name != EMPTY_STRING)
        profile->threads.items[thread].name = name;
    return thread;
}

thread_id builder_thread(struct builder *builder, struct slice id, struct slice name)
{
    const string_id id_string = builder_string(builder, id);
    return builder_intern_thread(builder, id_string, builder_string(builder, name));
}

/* Differences go by key, so a key that comes twice must not differ. */
static bool can_share(const struct profile *profile, struct pair_range shared, const struct pair *pairs, size_t count)
{
    enum { MOST_DIFFERENCES = 32 };
    if (shared.count != count)
        return false;
    const struct pair *others = &profile->thread_pairs.items[shared.first];
    size_t differences = 0;
    for (size_t i = 0; i < count; i++) {
        if (others[i].key != pairs[i].key)
            return false;
        if (others[i].value == pairs[i].value)
            continue;
        if (++differences > MOST_DIFFERENCES)
            return false;
        for (size_t j = 0; j < count; j++) {
            if (j != i && pairs[j].key == pairs[i].key)
                return false;
        }
    }
    return true;
}

void builder_thread_metadata(struct builder *builder, thread_id thread, const struct pair *pairs, size_t count)
{
    struct profile *profile = &builder->profile;
    if (!builder_ok(builder) || thread == NO_ID || count == 0 || profile->threads.items[thread].shared_metadata.count ||
        !diag_allocated(builder->diag, vector_reserve(&profile->thread_pairs, count)))
        return;
    struct pair *stored = profile->thread_pairs.items;
    struct pair_range *shared = &builder->last_shared_metadata;
    if (!can_share(profile, *shared, pairs, count)) {
        *shared = (struct pair_range){(uint32_t)profile->thread_pairs.count, (uint32_t)count};
        memcpy(stored + shared->first, pairs, count * sizeof *pairs);
        profile->thread_pairs.count += count;
    }
    struct pair_range own = {(uint32_t)profile->thread_pairs.count, 0};
    for (size_t i = 0; i < count; i++) {
        if (pairs[i].value != stored[shared->first + i].value)
            stored[own.first + own.count++] = pairs[i];
    }
    profile->thread_pairs.count += own.count;
    profile->threads.items[thread].shared_metadata = *shared;
    profile->threads.items[thread].own_metadata = own;
}

snapshot_id builder_snapshot(struct builder *builder, const struct snapshot *snapshot)
{
    struct profile *profile = &builder->profile;
    if (!builder_ok(builder) || !diag_allocated(builder->diag, vector_reserve(&profile->snapshots, 1)))
        return NO_ID;
    const snapshot_id fresh = (snapshot_id)profile->snapshots.count;
    const snapshot_id id = builder_checked(builder, id_map_intern(&builder->snapshot_ids, snapshot->number, fresh));
    if (id == NO_ID)
        return NO_ID;
    profile->snapshots.count += id == fresh;
    profile->has_snapshots = true;
    struct snapshot *kept = &profile->snapshots.items[id];
    *kept = *snapshot;
    kept->has_time = kept->has_time && fabs(kept->time) <= LARGEST_MEASURE;
    if (!kept->has_time)
        kept->time = 0;
    if (!isfinite(kept->weight))
        kept->weight = 0;
    return id;
}

void builder_renumber_snapshots(struct builder *builder)
{
    builder->profile.renumbers_snapshots = true;
}
