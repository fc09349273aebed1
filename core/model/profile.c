/* Looking things up in a frozen profile, and freeing it. */
#include "core/model/profile.h"

#include "core/base/compare.h"
#include "core/model/builder_state.h"

static bool precedes(const struct series *series, snapshot_id snapshot, column_id column, unsigned fact)
{
    if (series->snapshot != snapshot)
        return series->snapshot < snapshot;
    return series->column != column ? series->column < column : series->fact < fact;
}

static size_t first_series_from(const struct profile *profile, snapshot_id snapshot, column_id column, unsigned fact)
{
    struct bisection search = {.high = profile->series.count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, precedes(&profile->series.items[search.middle], snapshot, column, fact));
    return search.low;
}

struct series_range profile_series(const struct profile *profile, snapshot_id snapshot, column_id column,
                                   enum fact fact)
{
    const size_t first = first_series_from(profile, snapshot, column, fact);
    const size_t count = first_series_from(profile, snapshot, column, fact + 1U) - first;
    return (struct series_range){count ? &profile->series.items[first] : NULL, count};
}

const struct series *series_range_find(struct series_range range, thread_id thread)
{
    if (thread < range.count && range.items[thread].thread == thread) /* mostly every thread has one */
        return &range.items[thread];
    struct bisection search = {.high = range.count};
    while (bisection_goes_on(&search))
        bisection_narrow(&search, range.items[search.middle].thread < thread);
    return search.low < range.count && range.items[search.low].thread == thread ? &range.items[search.low] : NULL;
}

uint64_t profile_snapshot_number(const struct profile *profile, snapshot_id snapshot)
{
    return profile->renumbers_snapshots ? snapshot : profile->snapshots.items[snapshot].number;
}

struct pair profile_thread_metadata(const struct profile *profile, thread_id thread, uint32_t index)
{
    const struct pair_range own = profile->threads.items[thread].own_metadata;
    const struct pair *pairs = profile->thread_pairs.items;
    const struct pair shared = pairs[profile->threads.items[thread].shared_metadata.first + index];
    for (uint32_t i = own.first; i < own.first + own.count; i++) {
        if (pairs[i].key == shared.key)
            return pairs[i];
    }
    return shared;
}

const char *unit_name(enum unit unit)
{
    static const char *const names[] = {[UNIT_COUNT] = "count", [UNIT_SECONDS] = "seconds", [UNIT_BYTES] = "bytes"};
    return names[unit];
}

void profile_release(struct profile *profile)
{
    for (size_t i = 0; i < profile->metrics.count; i++)
        vector_free(&profile->metrics.items[i].terms);
    for (size_t i = 0; i < profile->tallies.count; i++)
        vector_free(&profile->tallies.items[i].observations);
    for (size_t i = 0; i < profile->timelines.count; i++)
        vector_free(&profile->timelines.items[i].points);
    strings_free(&profile->strings);
    vector_free(&profile->functions);
    vector_free(&profile->sites);
    vector_free(&profile->nodes);
    vector_free(&profile->arcs);
    vector_free(&profile->columns);
    vector_free(&profile->metrics);
    vector_free(&profile->threads);
    vector_free(&profile->snapshots);
    vector_free(&profile->series);
    strings_free(&profile->key_lists);
    arena_free(&profile->values);
    memory_free(profile->stored_text);
    memory_free(profile->stored_values);
    vector_free(&profile->counters);
    vector_free(&profile->tallies);
    vector_free(&profile->timelines);
    vector_free(&profile->metadata);
    vector_free(&profile->thread_pairs);
    diag_free(&profile->diag);
}

void profile_free(struct profile *profile)
{
    if (profile)
        profile_release(profile);
    memory_free(profile);
}
