/* pprof's profile.proto, which Go and many continuous profilers write. */
#include <inttypes.h>

#include "core/base/find_or_add.h"
#include "core/formats/pprof/locations.h"
#include "core/formats/pprof/metrics.h"
#include "core/formats/shared/allocator_frames.h"
#include "core/formats/shared/stack_depth.h"
#include "core/formats/shared/stack_tree.h"

enum { FEWEST_MESSAGES_OF_A_PART = 3, SAMPLES_PER_STEP = 4096, MOST_NUMBERS_OF_A_LABEL = 1000 };

static bool is_message_field(uint64_t number)
{
    return (number >= PROFILE_SAMPLE_TYPE && number <= PROFILE_STRING) || number == PROFILE_PERIOD_TYPE;
}

/* Whether a top-level field is as profile.proto has it. */
static bool fits(const struct wire_field *field, bool is_first_string)
{
    if (!is_message_field(field->number))
        return field->number < PROFILE_FIELD_END && (field->type == WIRE_VARINT || field->number == PROFILE_COMMENT);
    if (field->type != WIRE_BYTES)
        return false;
    if (field->number == PROFILE_STRING)
        return !is_first_string || field->content.length == 0;
    /* Each message starts with a low field, whose key is a byte that text does not have. */
    return field->content.length == 0 || ((uint8_t)field->content.data[0] <= '"' && field->content.data[0] != ' ' &&
                                          !wire_numbers(field->content).is_damaged);
}

/* There is no signature. A whole file must parse to its end; of a part, every field must be a known one. */
static enum certainty probe(const struct source_head *head)
{
    struct bytes profile = {.rest = head->bytes};
    size_t messages = 0;
    bool has_type = false, has_string = false, has_unknown_field = false;
    for (struct wire_field field; wire_next(&profile, &field);) {
        if (field.number < PROFILE_FIELD_END && !fits(&field, !has_string))
            return NOT_MINE;
        has_unknown_field |= field.number >= PROFILE_FIELD_END;
        messages += !has_unknown_field && is_message_field(field.number) && field.content.length;
        has_type |= field.number == PROFILE_SAMPLE_TYPE;
        has_string |= field.number == PROFILE_STRING;
    }
    const bool is_whole = head->is_whole && !profile.overrun && has_type && has_string;
    return is_whole || (messages >= FEWEST_MESSAGES_OF_A_PART && profile.rest.length == 0) ? STRUCTURE_FITS : NOT_MINE;
}

struct built_stack {
    node_id node;
    uint32_t depth; /* in frames */
};

struct sample_reader {
    const struct pprof_tables *tables;
    struct builder *builder;
    struct diag *diag;
    struct pprof_locations locations;
    struct pprof_metrics metrics;
    struct allocator_frames allocator;
    struct stack_tree stacks;         /* of locations */
    VECTOR(struct built_stack) built; /* by stack */
    size_t kept;
    struct id_map numeric_keys; /* to positions in numbers_of_key */
    VECTOR(struct id_map) numbers_of_key;

    /* Of the sample in hand. */
    frame_vector stack; /* positions of locations, leaf first */
    id_vector sites;    /* what they stand for, likewise */
    double_vector values;
    VECTOR(struct slice) labels;
    struct text label_text;
};

/* These are false if the sample is damaged, and on failure. */

static bool add_locations(struct sample_reader *reader, struct slice packed)
{
    if (!diag_allocated(reader->diag, vector_reserve(&reader->stack, packed.length)))
        return false;
    struct bytes ids = {.rest = packed};
    while (ids.rest.length) {
        const uint32_t position = pprof_find(&reader->tables->locations, wire_padded_varint(&ids));
        if (position == NO_ID)
            return false;
        reader->stack.items[reader->stack.count++] = position;
    }
    return !ids.overrun;
}

static bool add_values(struct sample_reader *reader, struct slice packed)
{
    struct bytes values = {.rest = packed};
    while (values.rest.length && reader->values.count <= reader->metrics.series.count)
        if (!diag_allocated(reader->diag, vector_push(&reader->values, (double)(int64_t)bytes_varint(&values))))
            return false;
    return !values.overrun;
}

static bool parse_sample(struct sample_reader *reader, struct slice sample)
{
    reader->stack.count = reader->values.count = reader->labels.count = 0;
    struct bytes message = {.rest = sample};
    for (struct wire_field field; wire_next(&message, &field);)
        if ((field.number == SAMPLE_LOCATION && !add_locations(reader, field.content)) ||
            (field.number == SAMPLE_VALUE && !add_values(reader, field.content)) ||
            (field.number == SAMPLE_LABEL &&
             !diag_allocated(reader->diag, vector_push(&reader->labels, field.content))))
            return false;
    return !message.overrun && reader->values.count == reader->metrics.series.count;
}

static bool check_depth(const struct sample_reader *reader, size_t depth)
{
    return stack_depth_check(depth, reader->diag, reader->tables->where);
}

/* Without the allocator's frames. NO_ID on failure. */
static node_id node_of_heap_sample(struct sample_reader *reader)
{
    id_vector *sites = &reader->sites;
    sites->count = 0;
    for (size_t i = 0; i < reader->stack.count; i++) {
        const struct site_span span = pprof_location_sites(&reader->locations, (uint32_t)reader->stack.items[i]);
        if (!check_depth(reader, sites->count + span.count) ||
            !diag_allocated(reader->diag, vector_reserve(sites, span.count)))
            return NO_ID;
        for (uint32_t at = span.first + span.count; at-- > span.first;)
            sites->items[sites->count++] = reader->locations.sites.items[at];
    }
    const size_t dropped = allocator_frames_count(&reader->allocator, reader->builder, sites->items, sites->count);
    return builder_stack_from_leaf(reader->builder, dropped ? &sites->items[dropped] : sites->items,
                                   sites->count - dropped);
}

static bool build_next_stack(struct sample_reader *reader)
{
    const size_t stack = reader->built.count;
    const struct site_span span =
        pprof_location_sites(&reader->locations, (uint32_t)reader->stacks.frames.items[stack]);
    struct built_stack built = reader->built.items[reader->stacks.parents.items[stack]];
    if (!check_depth(reader, (size_t)built.depth + span.count))
        return false;
    built.depth += span.count;
    built.node = site_span_below(reader->builder, built.node, &reader->locations.sites, span);
    return diag_allocated(reader->diag, vector_push(&reader->built, built));
}

/* Only what is new of the stack is built. NO_ID on failure. */
static node_id node_of_sample(struct sample_reader *reader)
{
    const size_t depth = reader->stack.count;
    if (depth == 0)
        return builder_stack(reader->builder, NULL, 0);
    if (!check_depth(reader, depth))
        return NO_ID;
    const uint32_t stack = stack_tree_add(&reader->stacks, reader->stack.items, depth);
    if (!diag_allocated(reader->diag, stack != NO_ID && vector_extend(&reader->built, 1, 0)))
        return NO_ID;
    while (reader->built.count <= stack)
        if (!build_next_stack(reader))
            return NO_ID;
    return reader->built.items[stack].node;
}

/* Numbers that differ from sample to sample, such as times and ids of spans, would make every stack a new one. */
static bool admits_number(struct sample_reader *reader, const struct wire_numbers *label)
{
    const uint32_t key = find_or_add_by_number(&reader->numbers_of_key, &reader->numeric_keys, label->of[LABEL_KEY], 0);
    if (!diag_allocated(reader->diag, key != NO_ID))
        return false;
    struct id_map *numbers = &reader->numbers_of_key.items[key];
    return id_map_get(numbers, label->of[LABEL_NUMBER]) != NO_ID ||
           (numbers->count < MOST_NUMBERS_OF_A_LABEL &&
            diag_allocated(reader->diag, id_map_put(numbers, label->of[LABEL_NUMBER], 0)));
}

static node_id with_label(struct sample_reader *reader, node_id node, struct wire_numbers label)
{
    const struct slice key = pprof_string(reader->tables, label.of[LABEL_KEY]);
    if (label.of[LABEL_TEXT])
        return builder_label(reader->builder, node, key, pprof_string(reader->tables, label.of[LABEL_TEXT]));
    if (!label.of[LABEL_NUMBER] && !label.of[LABEL_UNIT])
        return node;
    if (!admits_number(reader, &label))
        return builder_label(reader->builder, node, key, SLICE("[other numbers]"));
    const struct slice unit = pprof_string(reader->tables, label.of[LABEL_UNIT]);
    text_truncate(&reader->label_text, 0);
    text_format(&reader->label_text, "%" PRId64 "%s%.*s", (int64_t)label.of[LABEL_NUMBER], unit.length ? " " : "",
                SLICE_SHOWN(unit));
    diag_allocated(reader->diag, !reader->label_text.failed);
    return builder_label(reader->builder, node, key, text_slice(&reader->label_text));
}

static void add_sample(struct sample_reader *reader)
{
    struct builder *builder = reader->builder;
    node_id node = reader->metrics.default_unit == UNIT_BYTES ? node_of_heap_sample(reader) : node_of_sample(reader);
    for (size_t i = 0; i < reader->labels.count; i++)
        node = with_label(reader, node, wire_numbers(reader->labels.items[i]));
    for (size_t i = 0; i < reader->values.count; i++)
        builder_add_to(builder, reader->metrics.series.items[i], node, reader->values.items[i]);
    reader->kept++;
}

static void read_samples(struct sample_reader *reader, struct slice data)
{
    struct bytes profile = {.rest = data};
    size_t number = 0;
    for (struct wire_field field; wire_next(&profile, &field);) {
        if (field.number != PROFILE_SAMPLE || field.type != WIRE_BYTES)
            continue;
        if (!diag_ok(reader->diag) || (++number % SAMPLES_PER_STEP == 0 && !diag_step(reader->diag, 0)))
            return;
        if (parse_sample(reader, field.content))
            add_sample(reader);
        else
            diag_warn_partial(reader->diag, reader->tables->where,
                              "skipped sample %zu, which has an unknown location or the wrong number of values",
                              number);
    }
    if (reader->kept == 0)
        diag_fail(reader->diag, reader->tables->where,
                  "the profile is cut off or damaged: none of its samples is whole");
}

static void build(struct reading *reading, const struct pprof_tables *tables, struct slice data)
{
    struct sample_reader reader = {.tables = tables, .builder = reading->builder, .diag = reading->diag};
    if (pprof_locations_begin(&reader.locations, tables, reading) &&
        pprof_declare_metrics(tables, reading->builder, &reader.metrics))
        read_samples(&reader, data);
    pprof_add_metadata(tables, reading->builder);
    pprof_locations_end(&reader.locations);
    allocator_frames_free(&reader.allocator);
    vector_free(&reader.metrics.series);
    stack_tree_free(&reader.stacks);
    vector_free(&reader.built);
    vector_free(&reader.sites);
    vector_free(&reader.stack);
    vector_free(&reader.values);
    vector_free(&reader.labels);
    text_free(&reader.label_text);
    id_map_free(&reader.numeric_keys);
    for (size_t i = 0; i < reader.numbers_of_key.count; i++)
        id_map_free(&reader.numbers_of_key.items[i]);
    vector_free(&reader.numbers_of_key);
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    const struct slice data = stream_rest(stream);
    const struct where where = {stream->name, 0};
    struct pprof_tables tables = {0};
    if (diag_ok(reading->diag) && pprof_index(&tables, data, where, reading->diag)) {
        if (tables.sample_count == 0)
            diag_fail(reading->diag, where, "the profile is empty: it has no samples");
        else
            build(reading, &tables, data);
    }
    pprof_tables_free(&tables);
    return diag_ok(reading->diag);
}

const struct reader reader_pprof = {
    .name = "pprof",
    .summary = "profile.proto, from Go, pprof and continuous profilers",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_BINARY,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] =
                "The figures come from samples, and there are no call counts. A CPU profile does not "
                "see time spent waiting.",
            [ADVICE_THREADS] = "pprof keeps no threads, but a program can label its samples. To see the labels:\n"
                               "ncprof --group-by=label:KEY FILE",
            [ADVICE_TIMELINE] = "pprof keeps no sample times. To compare two moments:\n"
                                "ncprof --baseline=EARLIER LATER",
        },
};
