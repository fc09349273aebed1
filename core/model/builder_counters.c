/* Counters and timelines: the figures that have no stacks. */
#include <math.h>

#include "core/model/builder_state.h"

counter_id builder_counter(struct builder *builder, struct slice name, enum unit unit, double divisor)
{
    struct profile *profile = &builder->profile;
    const struct counter counter = {builder_string(builder, name), unit, builder_checked_divisor(builder, divisor)};
    if (!builder_ok(builder) || !diag_allocated(builder->diag, vector_reserve(&profile->counters, 1)))
        return NO_ID;
    const counter_id fresh = (counter_id)profile->counters.count;
    const counter_id id =
        builder_checked(builder, id_map_intern(&builder->counter_ids, id_pair(counter.name, unit), fresh));
    if (id == fresh)
        profile->counters.items[profile->counters.count++] = counter;
    return id;
}

static struct tally *tally_of(struct builder *builder, const struct tally *key)
{
    struct profile *profile = &builder->profile;
    struct id_index *index = &builder->tally_index;
    if (!builder_ok(builder) || key->counter == NO_ID ||
        !diag_allocated(builder->diag,
                        id_index_reserve(index, index->count + 1) && vector_reserve(&profile->tallies, 1)))
        return NULL;
    const uint32_t hash = (uint32_t)hash_u64(id_pair(key->thread, key->snapshot) ^ hash_u64(key->counter));
    struct id_index_slot *slot = id_index_first(index, hash);
    for (; slot->id != NO_ID; slot = id_index_next(index, slot)) {
        struct tally *tally = &profile->tallies.items[slot->id];
        if (slot->hash == hash && tally->counter == key->counter && tally->thread == key->thread &&
            tally->snapshot == key->snapshot)
            return tally;
    }
    id_index_fill(index, slot, hash, (uint32_t)profile->tallies.count++);
    vector_last(&profile->tallies) = (struct tally){
        .counter = key->counter, .thread = key->thread, .snapshot = key->snapshot, .min = key->min, .max = key->max};
    return &vector_last(&profile->tallies);
}

static bool is_figure(double value)
{
    return fabs(value) <= LARGEST_MEASURE;
}

void builder_add_tally(struct builder *builder, const struct tally *news)
{
    if (!is_figure(news->count) || !is_figure(news->min) || !is_figure(news->max) || !is_figure(news->sum)) {
        diag_warn_partial(builder->diag, NOWHERE, "left out a counter's figure that is too large or no number");
        return;
    }
    struct tally *tally = news->count >= 1 / LARGEST_MEASURE ? tally_of(builder, news) : NULL;
    if (!tally || !diag_allocated(builder->diag, vector_reserve(&tally->observations, news->observations.count)))
        return;
    tally->count += news->count;
    tally->min = fmin(tally->min, news->min);
    tally->max = fmax(tally->max, news->max);
    tally->sum += news->sum;
    tally->sum_of_squares +=
        fabs(news->sum_of_squares) <= LARGEST_MEASURE * LARGEST_MEASURE ? news->sum_of_squares : NAN;
    for (size_t i = 0; i < news->observations.count; i++)
        tally->observations.items[tally->observations.count++] = news->observations.items[i];
}

void builder_observe(struct builder *builder, struct scope scope, counter_id counter, double value)
{
    builder_add_tally(builder,
                      &(struct tally){counter, scope.thread, scope.snapshot, .count = 1, .min = value, .max = value,
                                      .sum = value, .sum_of_squares = value * value, .observations = {&value, 1, 1}});
}

void builder_observe_many(struct builder *builder, struct scope scope, counter_id counter,
                          const struct observations *observations)
{
    builder_add_tally(builder,
                      &(struct tally){counter, scope.thread, scope.snapshot, .count = observations->count,
                                      .min = observations->min, .max = observations->max, .sum = observations->sum,
                                      .sum_of_squares = observations->sum_of_squares});
}

uint32_t builder_timeline(struct builder *builder, struct slice name, enum unit unit)
{
    struct profile *profile = &builder->profile;
    const struct timeline timeline = {.name = builder_string(builder, name), .unit = unit};
    if (!builder_ok(builder) || !diag_allocated(builder->diag, vector_reserve(&profile->timelines, 1)))
        return NO_ID;
    const uint32_t fresh = (uint32_t)profile->timelines.count;
    const uint32_t id =
        builder_checked(builder, id_map_intern(&builder->timeline_ids, id_pair(timeline.name, unit), fresh));
    if (id == fresh)
        profile->timelines.items[profile->timelines.count++] = timeline;
    return id;
}

void builder_point(struct builder *builder, uint32_t timeline, double time, double value)
{
    if (builder_ok(builder) && timeline != NO_ID && is_figure(time) && is_figure(value))
        diag_allocated(builder->diag, vector_push(&builder->profile.timelines.items[timeline].points,
                                                  (struct timeline_point){time, value}));
}
