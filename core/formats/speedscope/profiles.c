/* One profile of a speedscope file: weighted samples, or events that open and close frames. */
#include <math.h>

#include "core/base/limits.h"
#include "core/base/number.h"
#include "core/formats/speedscope/document.h"

enum { MOST_SAMPLE_TEXT_BYTES = 16 << 20, OVERHEAD_OF_TEXT = 40 };

/* No frame has this number, which stands for any that is not one. */
#define BAD_FRAME NO_ID

struct profile_reader {
    struct speedscope_document *document;
    struct json *json;
    size_t first_cost;

    id_vector samples, sample_frames; /* the stack of each sample; the frames of one */
    double_vector weights;

    uint32_t stack;              /* that the events have opened */
    id_vector open_counters;     /* for each open frame, its place in `times_open` */
    id_vector times_open;        /* so that closing a frame that is not open needs no search */
    struct id_map counter_index; /* by frame */
    double now, end;
    bool has_events;
};

static bool allocated(struct profile_reader *reader, bool succeeded)
{
    return diag_allocated(reader->document->diag, succeeded) || json_reject(reader->json, "out of memory");
}

static bool add_cost(struct profile_reader *reader, uint32_t stack, double value)
{
    struct speedscope_document *document = reader->document;
    if (!allocated(reader, stack != NO_ID && vector_extend(&document->cost_of_stack, (size_t)stack + 1, 0xff)))
        return false;
    uint32_t *cost = &document->cost_of_stack.items[stack];
    if (*cost == NO_ID || *cost < reader->first_cost) {
        if (!allocated(reader, vector_push(&document->costs, (struct speedscope_cost){.stack = stack})))
            return false;
        *cost = (uint32_t)document->costs.count - 1;
    }
    document->costs.items[*cost].sum += value;
    return true;
}

static bool reject_depth(struct profile_reader *reader)
{
    return json_reject(reader->json, "a stack passes the limit of 1,000,000 frames");
}

/* Samples */

static bool take_frame_number(struct slice *text, uint32_t *frame)
{
    struct slice after = *text;
    uint64_t whole;
    double real;
    if (number_take_u64(&after, &whole) && (after.length == 0 || after.data[0] == ',')) {
        *frame = whole < LIMIT_IDS ? (uint32_t)whole : BAD_FRAME;
        *text = slice_from(after, 1);
        return true;
    }
    const struct slice word = slice_trim(slice_take_field(text, ','));
    const bool is_number = number_parse_double(word, &real);
    *frame = is_number && real >= 0 && real < LIMIT_IDS && real == floor(real) ? (uint32_t)real : BAD_FRAME;
    return is_number || slice_is(word, "null");
}

static bool parse_sample(struct profile_reader *reader, struct slice text, uint32_t *stack)
{
    id_vector *frames = &reader->sample_frames;
    frames->count = 0;
    for (uint32_t frame; (text = slice_trim_start(text)).length;) {
        if (!take_frame_number(&text, &frame))
            return json_reject(reader->json, "expected the number of a frame");
        if (frames->count == LIMIT_STACK_DEPTH)
            return reject_depth(reader);
        if (!allocated(reader, vector_push(frames, frame)))
            return false;
    }
    *stack = stack_tree_path(&reader->document->stacks, frames->items, frames->count);
    return allocated(reader, *stack != NO_ID);
}

static bool stack_of_sample(struct profile_reader *reader, struct slice text, uint32_t *stack)
{
    struct speedscope_document *document = reader->document;
    const uint32_t known = strings_find(&document->sample_texts, text);
    if (known != NO_ID) {
        *stack = document->stack_of_text.items[known];
        return true;
    }
    if (!parse_sample(reader, text, stack))
        return false;
    /* Starting afresh bounds the memory, and follows a program from one phase to the next. */
    document->sample_text_bytes += text.length + OVERHEAD_OF_TEXT;
    if (document->sample_text_bytes > MOST_SAMPLE_TEXT_BYTES) {
        strings_free(&document->sample_texts);
        document->stack_of_text.count = document->sample_text_bytes = 0;
        return true;
    }
    return allocated(reader, vector_push(&document->stack_of_text, *stack) &&
                                 strings_intern(&document->sample_texts, text) != NO_ID);
}

static void read_samples(struct profile_reader *reader)
{
    struct slice text;
    uint32_t stack = EMPTY_STACK;
    const bool is_array = json_enter_array(reader->json);
    while (is_array && json_next_item(reader->json))
        if (!json_flat_array(reader->json, &text))
            json_reject(reader->json, "expected a sample, which is an array");
        else if (stack_of_sample(reader, text, &stack))
            allocated(reader, vector_push(&reader->samples, stack));
}

static void read_weights(struct profile_reader *reader)
{
    double weight;
    const bool is_array = json_enter_array(reader->json);
    while (is_array && json_next_item(reader->json))
        if (json_double(reader->json, &weight))
            allocated(reader, vector_push(&reader->weights, weight));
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
        return reject_depth(reader);
    const uint32_t counter = id_map_intern(&reader->counter_index, frame, (uint32_t)reader->times_open.count);
    const uint32_t stack = stack_tree_child(&reader->document->stacks, reader->stack, frame);
    if (!allocated(reader, counter != NO_ID && stack != NO_ID && vector_extend(&reader->times_open, counter + 1, 0) &&
                               vector_push(&reader->open_counters, counter)))
        return false;
    reader->times_open.items[counter]++;
    reader->stack = stack;
    return true;
}

/* Returns the frame that was on top. */
static uint32_t close_top_frame(struct profile_reader *reader)
{
    const struct stack_link link = stack_tree_link(&reader->document->stacks, reader->stack);
    reader->times_open.items[reader->open_counters.items[--reader->open_counters.count]]--;
    reader->stack = link.parent;
    return link.frame;
}

static void close_frame(struct profile_reader *reader, uint32_t frame)
{
    struct diag *diag = reader->document->diag;
    if (reader->stack == EMPTY_STACK || stack_tree_link(&reader->document->stacks, reader->stack).frame != frame) {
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
    uint64_t number = BAD_FRAME;
    double time = NAN;
    char type = 0;
    const bool is_object = json_enter_object(json);
    while (is_object && json_next_member(json, &key))
        if (slice_is(key, "at"))
            json_double(json, &time);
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
    const uint32_t frame = number < LIMIT_IDS ? (uint32_t)number : BAD_FRAME;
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
    struct profile_reader reader = {
        .document = document, .json = json, .first_cost = document->costs.count, .end = NAN};
    struct speedscope_profile profile = {.first_cost = reader.first_cost};
    struct slice key, text;
    const bool is_object = json_enter_object(json);
    while (is_object && json_next_member(json, &key))
        if (slice_is(key, "samples"))
            read_samples(&reader);
        else if (slice_is(key, "weights"))
            read_weights(&reader);
        else if (slice_is(key, "events"))
            read_events(&reader);
        else if (slice_is(key, "endValue"))
            json_double(json, &reader.end);
        else if (slice_is(key, "unit"))
            profile.unit = json_string(json, &text) ? unit_named(&reader, text) : NULL;
        else if (slice_is(key, "name") && json_string(json, &text))
            profile.name = builder_string(document->builder, text);
    if (!profile.unit && json_ok(json))
        profile.unit = unit_named(&reader, SLICE(""));
    weigh_samples(&reader);
    close_open_frames(&reader);
    profile.cost_count = document->costs.count - profile.first_cost;
    allocated(&reader, vector_push(&document->profiles, profile));

    vector_free(&reader.samples);
    vector_free(&reader.sample_frames);
    vector_free(&reader.weights);
    vector_free(&reader.open_counters);
    vector_free(&reader.times_open);
    id_map_free(&reader.counter_index);
}
