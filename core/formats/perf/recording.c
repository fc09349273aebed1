/* Adding up the samples of `perf script`, and making metrics and threads of them. */
#include "core/formats/perf/recording.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/find_or_add.h"
#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/formats/perf/frames.h"
#include "core/formats/shared/perf_words.h"

/* A block's ids as the recording's. */
struct translation {
    id_vector frames, words;
    frame_vector path;
};

static bool adopt_strings(struct strings *all, const struct strings *some, id_vector *ids)
{
    for (uint32_t i = 0; i < strings_count(some); i++) {
        const uint32_t id = strings_intern(all, strings_get(some, i));
        if (id > LIMIT_IDS || (ids && !vector_push(ids, id)))
            return false;
    }
    return true;
}

static uint32_t stack_of(struct perf_recording *recording, struct translation *translation, const uint32_t *leaf_first,
                         size_t depth)
{
    if (!vector_extend(&translation->path, depth, 0))
        return NO_ID;
    for (size_t i = 0; i < depth; i++)
        translation->path.items[i] = perf_frame_number(translation->frames.items[leaf_first[i]], i == 0);
    return stack_tree_add(&recording->stacks, translation->path.items, depth);
}

static uint32_t track_of(struct perf_recording *recording, const struct perf_sample *sample, const uint32_t *words)
{
    const uint32_t name = words[sample->event];
    const uint32_t event =
        find_or_add_by_number(&recording->events, &recording->event_index, id_pair(name, sample->has_period), 0);
    const uint32_t thread = find_or_add_by_number(&recording->threads, &recording->thread_index,
                                                  (uint64_t)(sample->has_tid ? sample->tid : INT64_MIN), 0);
    if (event == NO_ID || thread == NO_ID)
        return NO_ID;
    recording->events.items[event].name = name;
    recording->events.items[event].has_period = sample->has_period;
    recording->threads.items[thread] = (struct perf_thread){sample->tid, words[sample->command], sample->has_tid};
    const uint32_t track =
        find_or_add_by_number(&recording->tracks, &recording->track_index, id_pair(event, thread), 0);
    if (track != NO_ID)
        recording->tracks.items[track] = (struct perf_track){event, thread};
    return track;
}

static bool add_time(struct perf_recording *recording, uint32_t event, const struct perf_sample *sample)
{
    if (recording->time_count++ == 0 || sample->nanoseconds < recording->span.first)
        recording->span.first = sample->nanoseconds;
    if (sample->nanoseconds > recording->span.last)
        recording->span.last = sample->nanoseconds;
    recording->falling_time_count += sample->nanoseconds < recording->latest_time;
    recording->latest_time = sample->nanoseconds;
    /* So many events are refused in the end. */
    return event >= LIMIT_METRICS ||
           perf_timeline_add(&recording->events.items[event].timeline, sample->nanoseconds, (double)sample->period);
}

static bool add_sample(struct perf_recording *recording, const struct perf_sample *sample, uint32_t stack,
                       const uint32_t *words)
{
    const uint32_t track = track_of(recording, sample, words);
    if (stack == NO_ID || track == NO_ID)
        return false;
    const uint32_t id = find_or_add_by_number(&recording->costs, &recording->cost_index, id_pair(track, stack), 0);
    if (id == NO_ID)
        return false;
    struct perf_cost *cost = &recording->costs.items[id];
    *cost = (struct perf_cost){track, stack, cost->period + (double)sample->period, cost->samples + 1};
    return !sample->has_time || add_time(recording, recording->tracks.items[track].event, sample);
}

bool perf_recording_add(struct perf_recording *recording, const struct perf_block *block)
{
    struct translation translation = {0};
    bool has_memory = adopt_strings(&recording->frame_texts, &block->frame_texts, &translation.frames) &&
                      adopt_strings(&recording->words, &block->words, &translation.words) &&
                      adopt_strings(&recording->comments, &block->comments, NULL);
    for (uint32_t i = 0; has_memory && i < strings_count(&block->mappings); i++)
        has_memory = perf_binaries_map(recording->binaries, strings_get(&block->mappings, i));
    const uint32_t *words = translation.words.items; /* NULL only in a block without samples */
    for (size_t i = 0, first_frame = 0; has_memory && words && i < block->samples.count; i++) {
        const struct perf_sample *sample = &block->samples.items[i];
        const uint32_t stack = sample->depth
                                   ? stack_of(recording, &translation, &block->frames.items[first_frame], sample->depth)
                                   : EMPTY_STACK;
        has_memory = add_sample(recording, sample, stack, words);
        first_frame += sample->depth;
    }
    recording->has_call_chains |= block->has_call_chains;
    recording->has_one_line_samples |= block->has_one_line_samples;
    vector_free(&translation.frames);
    vector_free(&translation.words);
    vector_free(&translation.path);
    return has_memory;
}

/* The recording's ids as the builder's. */
struct built {
    id_vector columns, threads, nodes;
    uint32_t counted_event; /* whose samples the metric "samples" counts, or NO_ID */
    column_id samples;
};

/* perf prints samples in order of time, give or take a few. The gaps that --deltatime prints rise and fall. */
static bool has_delta_times(const struct perf_recording *recording)
{
    enum { TIMES_PER_FALL = 16 };
    return recording->falling_time_count > 1 && recording->falling_time_count > recording->time_count / TIMES_PER_FALL;
}

static struct metric_spec metric_without_periods(struct slice event)
{
    const struct metric_spec counted = {.name = event, .description = "Samples of the event: the text has no periods."};
    return event.length ? counted : PERF_SAMPLES_METRIC;
}

static bool build_metrics(const struct perf_recording *recording, struct builder *builder, struct built *built)
{
    bool has_time = false, has_samples = false;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct perf_event *event = &recording->events.items[i];
        const struct slice name = strings_get(&recording->words, event->name);
        struct metric_spec metric =
            event->has_period ? perf_event_metric(name, &has_time) : metric_without_periods(name);
        metric.detail = DETAIL_STACKS;
        if (metric.priority > 0)
            built->counted_event = i;
        has_samples |= slice_is(metric.name, "samples");
        if (!vector_push(&built->columns, builder_metric(builder, &metric)))
            return false;
        if (!has_delta_times(recording))
            perf_timeline_build(&event->timeline, recording->span, &metric, builder);
        if (name.length)
            builder_metadata(builder, SLICE("event"), name);
    }
    if (has_samples) {
        built->counted_event = NO_ID;
        return true;
    }
    struct metric_spec samples = PERF_SAMPLES_METRIC;
    samples.detail = DETAIL_STACKS;
    built->samples = builder_metric(builder, &samples);
    return true;
}

static bool build_threads(const struct perf_recording *recording, struct builder *builder, struct built *built)
{
    for (size_t i = 0; i < recording->threads.count; i++) {
        const struct perf_thread *thread = &recording->threads.items[i];
        char tid[NUMBER_TEXT_SIZE];
        (void)snprintf(tid, sizeof tid, "%" PRId64, thread->tid);
        const struct slice command = strings_get(&recording->words, thread->command);
        if (!vector_push(&built->threads, thread->has_tid ? builder_thread(builder, slice_of(tid), command) : NO_ID))
            return false;
    }
    return true;
}

static void build_costs(const struct perf_recording *recording, struct builder *builder, const struct built *built)
{
    for (size_t i = 0; i < recording->costs.count; i++) {
        const struct perf_cost *cost = &recording->costs.items[i];
        const struct perf_track track = recording->tracks.items[cost->track];
        const struct scope scope = IN_THREAD(built->threads.items[track.thread]);
        const node_id node =
            cost->stack == EMPTY_STACK ? builder_stack(builder, NULL, 0) : built->nodes.items[cost->stack];
        builder_add(builder, scope, built->columns.items[track.event], FACT_STACK, node, cost->period);
        if (track.event == built->counted_event)
            builder_add(builder, scope, built->samples, FACT_STACK, node, cost->samples);
    }
}

/* On Intel's hybrid processors one event becomes two, and each alone looks like the whole run. */
static void tell_of_hybrid_cores(const struct perf_recording *recording, struct reading *reading)
{
    struct slice large = {0}, small = {0};
    for (size_t i = recording->events.count; i-- > 0;) {
        const struct slice name = strings_get(&recording->words, recording->events.items[i].name);
        large = slice_starts(name, "cpu_core/") ? name : large;
        small = slice_starts(name, "cpu_atom/") ? name : small;
    }
    if (large.length && small.length)
        diag_warn(reading->diag, (struct where){reading->files[0]->name, 0},
                  "the program ran on two kinds of core, and each metric has only one: see both '%.*s' and '%.*s'",
                  SLICE_SHOWN(large), SLICE_SHOWN(small));
}

bool perf_recording_build(const struct perf_recording *recording, struct reading *reading)
{
    struct builder *builder = reading->builder;
    for (uint32_t i = 0; i < strings_count(&recording->comments); i++)
        perf_note_comment(builder, strings_get(&recording->comments, i));
    tell_of_hybrid_cores(recording, reading);
    if (has_delta_times(recording))
        builder_advise(builder, ADVICE_TIMELINE,
                       "These times go up and down, as with --deltatime. Print them without it:\nperf script");
    struct built built = {0};
    if (diag_allocated(reading->diag,
                       build_metrics(recording, builder, &built) && build_threads(recording, builder, &built)) &&
        perf_build_nodes(recording, reading, &built.nodes))
        build_costs(recording, builder, &built);
    vector_free(&built.columns);
    vector_free(&built.threads);
    vector_free(&built.nodes);
    return diag_ok(reading->diag);
}

void perf_recording_free(struct perf_recording *recording)
{
    strings_free(&recording->frame_texts);
    strings_free(&recording->words);
    strings_free(&recording->comments);
    stack_tree_free(&recording->stacks);
    for (size_t i = 0; i < recording->events.count; i++)
        perf_timeline_free(&recording->events.items[i].timeline);
    vector_free(&recording->events);
    vector_free(&recording->threads);
    vector_free(&recording->tracks);
    vector_free(&recording->costs);
    id_map_free(&recording->event_index);
    id_map_free(&recording->thread_index);
    id_map_free(&recording->track_index);
    id_map_free(&recording->cost_index);
}
