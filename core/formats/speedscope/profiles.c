/* One profile of a speedscope file: weighted samples, or events that open and close frames. */
#include <math.h>

#include "core/base/find_or_add.h"
#include "core/base/limits.h"
#include "core/formats/speedscope/document.h"

#define LARGEST_NUMBER 1e100 /* far from overflowing, however many are added */

struct profile_reader {
    struct speedscope_document *document;
    struct json *json;
    id_vector touched; /* the stacks that have a sum */

    id_vector samples; /* the stack of each */
    double_vector weights;

    uint32_t stack;              /* that the events have opened */
    id_vector open_counters;     /* for each open frame, its place in `times_open` */
    id_vector times_open;        /* so that closing a frame that is not open needs no search */
    struct id_map counter_index; /* by frame */
    double now, end;
    bool has_events;
};

static inline bool add_cost(struct profile_reader *reader, uint32_t stack, double value)
{
    struct speedscope_document *document = reader->document;
    if (!json_allocated(reader->json, vector_extend(&document->sums, (size_t)stack + 1, 0xff)))
        return false;
    struct speedscope_sum *sum = &document->sums.items[stack];
    if (isnan(sum->value)) {
        *sum = (struct speedscope_sum){.value = value};
        return json_allocated(reader->json, vector_push(&reader->touched, stack));
    }
    const double corrected = value - sum->excess, total = sum->value + corrected;
    *sum = (struct speedscope_sum){total, (total - sum->value) - corrected};
    return true;
}

/* Moves the sums to the document's costs, and leaves them free for the next profile. */
static void keep_costs(struct profile_reader *reader)
{
    struct speedscope_document *document = reader->document;
    for (size_t i = 0; i < reader->touched.count; i++) {
        const uint32_t stack = reader->touched.items[i];
        const struct speedscope_cost cost = {stack, document->sums.items[stack].value};
        json_allocated(reader->json, vector_push(&document->costs, cost));
        document->sums.items[stack].value = NAN;
    }
}

static bool read_number(struct json *json, double *value)
{
    return json_double(json, value) && (fabs(*value) < LARGEST_NUMBER || json_reject(json, "a number is too large"));
}

/* Samples */

static void read_weights(struct profile_reader *reader)
{
    double weight;
    const bool is_array = json_enter_array(reader->json);
    while (is_array && json_next_item(reader->json))
        if (read_number(reader->json, &weight))
            json_allocated(reader->json, vector_push(&reader->weights, weight));
        else
            json_reject(reader->json, "expected a weight, which is a number");
}

static void weigh_samples(struct profile_reader *reader)
{
    const size_t samples = reader->samples.count, weights = reader->weights.count;
    if (samples != weights && json_ok(reader->json))
        diag_warn_partial(reader->document->diag, json_where(reader->json),
                          "a profile has %zu samples and %zu weights; only the pairs count", samples, weights);
    for (size_t i = 0; i < samples && i < weights; i++)
        if (!add_cost(reader, reader->samples.items[i], reader->weights.items[i]))
            return;
}

/* Events */

static void advance(struct profile_reader *reader, double time)
{
    if (reader->has_events && time < reader->now) {
        diag_warn(reader->document->diag, json_where(reader->json),
                  "an event is earlier than the one before, and takes no time");
        return;
    }
    if (reader->stack != EMPTY_STACK)
        add_cost(reader, reader->stack, time - reader->now);
    reader->now = time;
    reader->has_events = true;
}

static bool open_frame(struct profile_reader *reader, uint32_t frame)
{
    if (reader->open_counters.count == LIMIT_STACK_DEPTH)
        return json_reject(reader->json, SPEEDSCOPE_TOO_DEEP);
    const uint32_t counter = find_or_add_by_number(&reader->times_open, &reader->counter_index, frame, 0);
    const uint32_t stack = stack_tree_child(&reader->document->stacks, reader->stack, frame);
    if (!json_allocated(reader->json,
                        counter != NO_ID && stack != NO_ID && vector_push(&reader->open_counters, counter)))
        return false;
    reader->times_open.items[counter]++;
    reader->stack = stack;
    return true;
}

/* Returns the frame that was on top. */
static uint64_t close_top_frame(struct profile_reader *reader)
{
    const struct stack_tree *stacks = &reader->document->stacks;
    const uint64_t frame = stacks->frames.items[reader->stack];
    reader->times_open.items[reader->open_counters.items[--reader->open_counters.count]]--;
    reader->stack = stacks->parents.items[reader->stack];
    return frame;
}

static void close_frame(struct profile_reader *reader, uint32_t frame)
{
    struct diag *diag = reader->document->diag;
    if (reader->stack == EMPTY_STACK || reader->document->stacks.frames.items[reader->stack] != frame) {
        const uint32_t counter = id_map_get(&reader->counter_index, frame);
        if (counter == NO_ID || reader->times_open.items[counter] == 0) {
            diag_warn(diag, json_where(reader->json), "an event closes a frame that is not open, and is ignored");
            return;
        }
        diag_warn(diag, json_where(reader->json), "an event closes a frame under others, which are closed with it");
    }
    while (close_top_frame(reader) != frame)
        continue;
}

static void read_event(struct profile_reader *reader)
{
    struct json *json = reader->json;
    struct slice key, text;
    uint64_t number = SPEEDSCOPE_BAD_FRAME;
    double time = NAN;
    char type = 0;
    const bool is_object = json_enter_object(json);
    while (is_object && json_next_member(json, &key))
        if (slice_is(key, "at"))
            read_number(json, &time);
        else if (slice_is(key, "frame"))
            json_u64(json, &number);
        else if (slice_is(key, "type") && json_string(json, &text) && text.length == 1)
            type = text.data[0];
    if (!json_ok(json))
        return;
    if (isnan(time) || (type != 'O' && type != 'C')) {
        diag_warn_partial(reader->document->diag, json_where(json),
                          "skipped an event that has no time or no known type");
        return;
    }
    advance(reader, time);
    const uint32_t frame = number < LIMIT_IDS ? (uint32_t)number : SPEEDSCOPE_BAD_FRAME;
    if (type == 'O')
        open_frame(reader, frame);
    else
        close_frame(reader, frame);
}

static void read_events(struct profile_reader *reader)
{
    const bool is_array = json_enter_array(reader->json);
    while (is_array && json_next_item(reader->json))
        read_event(reader);
}

static void close_open_frames(struct profile_reader *reader)
{
    if (reader->stack == EMPTY_STACK || !json_ok(reader->json))
        return;
    diag_warn(reader->document->diag, json_where(reader->json),
              "%zu frames are never closed, and count until the profile ends", reader->open_counters.count);
    advance(reader, fmax(reader->now, reader->end));
}

/* The profile */

static const struct speedscope_unit *unit_named(struct profile_reader *reader, struct slice name)
{
    static const struct speedscope_unit units[] = {
        {"none", "samples", UNIT_COUNT, 1},          {"bytes", "bytes", UNIT_BYTES, 1},
        {"seconds", "time", UNIT_SECONDS, 1e9},      {"milliseconds", "time", UNIT_SECONDS, 1e6},
        {"microseconds", "time", UNIT_SECONDS, 1e3}, {"nanoseconds", "time", UNIT_SECONDS, 1},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (slice_is(name, units[i].name))
            return &units[i];
    diag_warn(reader->document->diag, json_where(reader->json),
              "a profile has the unknown unit '%.*s', so its figures are shown as samples", SLICE_SHOWN(name));
    return &units[0];
}

void speedscope_read_profile(struct speedscope_document *document)
{
    struct json *json = &document->json;
    struct profile_reader reader = {.document = document, .json = json, .end = NAN};
    struct speedscope_profile profile = {.first_cost = document->costs.count};
    struct slice key, text;
    const bool is_object = json_enter_object(json);
    while (is_object && json_next_member(json, &key))
        if (slice_is(key, "samples"))
            speedscope_read_samples(json, &document->memo, &document->stacks, &reader.samples);
        else if (slice_is(key, "weights"))
            read_weights(&reader);
        else if (slice_is(key, "events"))
            read_events(&reader);
        else if (slice_is(key, "endValue"))
            read_number(json, &reader.end);
        else if (slice_is(key, "unit"))
            profile.unit = json_string(json, &text) ? unit_named(&reader, text) : NULL;
        else if (slice_is(key, "name") && json_string(json, &text))
            profile.name = builder_string(document->builder, text);
    if (!profile.unit && json_ok(json))
        profile.unit = unit_named(&reader, SLICE(""));
    weigh_samples(&reader);
    close_open_frames(&reader);
    keep_costs(&reader);
    profile.cost_count = document->costs.count - profile.first_cost;
    json_allocated(json, vector_push(&document->profiles, profile));

    vector_free(&reader.samples);
    vector_free(&reader.touched);
    vector_free(&reader.weights);
    vector_free(&reader.open_counters);
    vector_free(&reader.times_open);
    id_map_free(&reader.counter_index);
}
