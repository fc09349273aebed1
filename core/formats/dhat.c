/* The JSON of valgrind's DHAT and of Rust's dhat crate: figures for each distinct stack, then the frames' names. */
#include "core/base/number.h"
#include "core/formats/reader.h"
#include "core/formats/shared/metric_table.h"
#include "core/formats/shared/valgrind_frames.h"
#include "core/input/json.h"

/* A point's own maximum, "mb", is not among them: points reach theirs at different moments, so they do not add up. */
enum quantity { TOTAL_BYTES, TOTAL_BLOCKS, PEAK_BYTES, END_BYTES, READ_BYTES, WRITTEN_BYTES, QUANTITIES };

static const struct {
    const char *key;
    enum quantity quantity;
} point_keys[] = {
    {"tb", TOTAL_BYTES}, {"tbk", TOTAL_BLOCKS}, {"gb", PEAK_BYTES}, {"eb", END_BYTES},
    {"rb", READ_BYTES},  {"wb", WRITTEN_BYTES}, {"fb", END_BYTES}, /* in version 1 */
};

static const struct mode {
    const char *name;                       /* the crate puts "rust-" before it */
    struct metric_spec metrics[QUANTITIES]; /* without a name if the mode has no such quantity */
} modes[] = {
    {"heap",
     {STACK_METRIC("allocated", UNIT_BYTES, "All bytes ever allocated."),
      STACK_METRIC("allocations", UNIT_COUNT, "All blocks ever allocated."),
      STACK_METRIC("peak", UNIT_BYTES, "Bytes held at the moment when the whole heap was largest."),
      STACK_METRIC("at_exit", UNIT_BYTES, "Bytes still held at the end, whether lost or not."),
      STACK_METRIC("reads", UNIT_BYTES, "Bytes read from the blocks allocated here."),
      STACK_METRIC("writes", UNIT_BYTES, "Bytes written to the blocks allocated here.")}},
    {"copy",
     {STACK_METRIC("copied", UNIT_BYTES, "Bytes copied by memcpy, strcpy and the like."),
      STACK_METRIC("copies", UNIT_COUNT, "Calls of memcpy, strcpy and the like.")}},
    {"ad-hoc",
     {STACK_METRIC("units", UNIT_COUNT, "The weights that the program reported."),
      STACK_METRIC("events", UNIT_COUNT, "How often the program reported one.")}},
};

/* Members that are kept as they are written. Version 1 has other keys for the two times. */
static const struct {
    const char *key, *name;
} metadata_keys[] = {
    {"cmd", "command"},    {"pid", "pid"},         {"tu", "time unit"},    {"te", "time at end"},
    {"ei", "time at end"}, {"tg", "time of peak"}, {"mi", "time of peak"},
};

struct point {
    uint64_t quantities[QUANTITIES];
    size_t first_frame, depth; /* in `frame_numbers`, innermost first */
};

struct dhat {
    struct json json;
    struct builder *builder;
    struct diag *diag;
    const struct mode *mode;
    bool has_lifetimes, has_accesses; /* what the header says */
    bool has_quantity[QUANTITIES];    /* what the points have */
    bool has_points, has_table;

    VECTOR(struct point) points;
    id_vector frame_numbers; /* indexes into `table` */
    id_vector table;         /* ids in `frames` */
    struct valgrind_frames frames;
};

static enum certainty probe(const struct source_head *head)
{
    return json_head_has_key(head->text, 1, "dhatFileVersion") ? SIGNATURE : NOT_MINE;
}

static void read_frame_numbers(struct dhat *dhat)
{
    struct json *json = &dhat->json;
    if (!json_enter_array(json)) {
        json_reject(json, "expected a list of frames");
        return;
    }
    while (json_next_item(json)) {
        uint64_t number;
        if (!json_u64(json, &number))
            json_reject(json, "expected a frame's number");
        else if (!diag_allocated(dhat->diag,
                                 vector_push(&dhat->frame_numbers, number < NO_ID ? (uint32_t)number : NO_ID)))
            return;
    }
}

static void read_point(struct dhat *dhat)
{
    struct json *json = &dhat->json;
    struct point point = {.first_frame = dhat->frame_numbers.count};
    struct slice key;
    while (diag_ok(dhat->diag) && json_next_member(json, &key)) {
        if (slice_is(key, "fs")) {
            read_frame_numbers(dhat);
            continue;
        }
        for (size_t i = 0; i < COUNT_OF(point_keys); i++) {
            if (!slice_is(key, point_keys[i].key))
                continue;
            dhat->has_quantity[point_keys[i].quantity] = true;
            if (!json_u64(json, &point.quantities[point_keys[i].quantity]))
                json_reject(json, "expected a whole number that is not negative");
            break;
        }
    }
    point.depth = dhat->frame_numbers.count - point.first_frame;
    if (json_ok(json))
        diag_allocated(dhat->diag, vector_push(&dhat->points, point));
}

static void read_points(struct dhat *dhat)
{
    struct json *json = &dhat->json;
    dhat->has_points = json_enter_array(json);
    while (dhat->has_points && diag_ok(dhat->diag) && json_next_item(json)) {
        if (json_enter_object(json))
            read_point(dhat);
        else
            json_reject(json, "expected a program point");
    }
}

static void read_table(struct dhat *dhat)
{
    struct json *json = &dhat->json;
    dhat->has_table = json_enter_array(json);
    while (dhat->has_table && diag_ok(dhat->diag) && json_next_item(json)) {
        struct slice text;
        if (!json_string(json, &text)) {
            json_reject(json, "expected a frame's text");
            return;
        }
        const uint32_t frame = valgrind_frames_add_text(&dhat->frames, text);
        diag_allocated(dhat->diag, vector_push(&dhat->table, frame));
    }
}

static void read_version(struct dhat *dhat)
{
    struct slice version;
    double number;
    if (json_string_or_number(&dhat->json, &version) &&
        !(number_parse_double(version, &number) && (number == 1 || number == 2)))
        diag_fail(dhat->diag, json_where(&dhat->json), "this is version %.*s of DHAT's format; ncprof reads 1 and 2",
                  SLICE_SHOWN(version));
}

static void read_mode(struct dhat *dhat)
{
    struct slice name;
    if (!json_string(&dhat->json, &name))
        return;
    builder_metadata(dhat->builder, SLICE("mode"), name);
    slice_take(&name, "rust-");
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (slice_is(name, modes[i].name)) {
            dhat->mode = &modes[i];
            return;
        }
    }
    diag_fail(dhat->diag, json_where(&dhat->json), "DHAT's mode is '%.*s'; ncprof reads heap, copy and ad-hoc",
              SLICE_SHOWN(name));
}

static void read_metadata(struct dhat *dhat, struct slice key)
{
    for (size_t i = 0; i < COUNT_OF(metadata_keys); i++) {
        if (slice_is(key, metadata_keys[i].key)) {
            struct slice value;
            if (json_string_or_number(&dhat->json, &value))
                builder_metadata(dhat->builder, slice_of(metadata_keys[i].name), value);
            return;
        }
    }
}

static void read_member(struct dhat *dhat, struct slice key)
{
    if (slice_is(key, "dhatFileVersion"))
        read_version(dhat);
    else if (slice_is(key, "mode"))
        read_mode(dhat);
    else if (slice_is(key, "bklt"))
        json_boolean(&dhat->json, &dhat->has_lifetimes);
    else if (slice_is(key, "bkacc"))
        json_boolean(&dhat->json, &dhat->has_accesses);
    else if (slice_is(key, "pps") || slice_is(key, "aps"))
        read_points(dhat);
    else if (slice_is(key, "ftbl"))
        read_table(dhat);
    else
        read_metadata(dhat, key);
}

/* Turns the points' numbers into ids of frames. */
static void name_frames(struct dhat *dhat)
{
    const uint32_t unknown = valgrind_frames_add_text(&dhat->frames, SLICE("[unknown]"));
    bool lacks_names = false;
    for (size_t i = 0; i < dhat->frame_numbers.count; i++) {
        uint32_t *frame = &dhat->frame_numbers.items[i];
        const bool has_name = *frame > 0 && *frame < dhat->table.count; /* the first entry, "[root]", is no frame */
        *frame = has_name ? dhat->table.items[*frame] : unknown;
        lacks_names |= !has_name;
    }
    if (!json_ok(&dhat->json))
        json_warn_partial(&dhat->json, "frames whose names are missing are shown as [unknown]");
    else if (lacks_names)
        diag_warn_partial(dhat->diag, (struct where){dhat->json.stream->name, 0},
                          "stacks use frames that the table of %zu lacks; they are shown as [unknown]",
                          dhat->table.count);
}

static bool offers(const struct dhat *dhat, enum quantity quantity)
{
    if (dhat->mode->metrics[quantity].name.length == 0)
        return false;
    if (quantity <= TOTAL_BLOCKS)
        return true;
    if (dhat->points.count)
        return dhat->has_quantity[quantity];
    return dhat->has_lifetimes && (quantity < READ_BYTES || dhat->has_accesses);
}

static void build(struct dhat *dhat)
{
    column_id columns[QUANTITIES];
    for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
        columns[quantity] =
            offers(dhat, quantity) ? builder_metric(dhat->builder, &dhat->mode->metrics[quantity]) : NO_ID;
        if (columns[quantity] != NO_ID && dhat->points.count == 0)
            builder_state_total(dhat->builder, WHOLE_RUN, columns[quantity], 0, 0);
    }
    for (size_t i = 0; i < dhat->points.count && diag_step(dhat->diag, 0); i++) {
        const struct point *point = &dhat->points.items[i];
        const uint32_t *frames = point->depth ? dhat->frame_numbers.items + point->first_frame : NULL;
        const node_id stack = valgrind_frames_program_stack(&dhat->frames, frames, point->depth);
        for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
            if (columns[quantity] != NO_ID)
                builder_add(dhat->builder, WHOLE_RUN, columns[quantity], FACT_STACK, stack,
                            (double)point->quantities[quantity]);
    }
}

static void finish(struct dhat *dhat)
{
    if (dhat->has_points && dhat->has_table) {
        name_frames(dhat);
        build(dhat);
    } else if (!json_ok(&dhat->json)) {
        json_refuse(&dhat->json, "the names of the frames, which come last, are missing");
    } else {
        diag_fail(dhat->diag, (struct where){dhat->json.stream->name, 0}, "DHAT's list '%s' is missing",
                  dhat->has_points ? "ftbl" : "pps");
    }
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    struct dhat dhat = {.builder = reading->builder,
                        .diag = reading->diag,
                        .mode = &modes[0],
                        .has_lifetimes = true,
                        .has_accesses = true,
                        .frames = {.builder = reading->builder, .diag = reading->diag}};
    json_begin(&dhat.json, stream);
    struct slice key;
    if (json_enter_object(&dhat.json))
        while (diag_ok(dhat.diag) && json_next_member(&dhat.json, &key))
            read_member(&dhat, key);
    if (diag_ok(dhat.diag))
        finish(&dhat);
    json_end(&dhat.json);
    vector_free(&dhat.points);
    vector_free(&dhat.frame_numbers);
    vector_free(&dhat.table);
    valgrind_frames_free(&dhat.frames);
    return diag_ok(reading->diag);
}

const struct reader reader_dhat = {
    .name = "dhat",
    .summary = "allocations from valgrind's DHAT and from Rust's dhat crate",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = "DHAT charges a realloc to the first allocation, and keeps 12 frames. For more:\n"
                                   "valgrind --tool=dhat --num-callers=50 PROGRAM",
            [ADVICE_THREADS] = "DHAT does not record which thread allocated.",
            [ADVICE_TIMELINE] = "DHAT keeps only the peak and the end. For memory over time:\n"
                                "valgrind --tool=massif PROGRAM",
            [ADVICE_SOURCE] = "DHAT names files and lines where the program has debug data (-g). For whole paths:\n"
                              "valgrind --tool=dhat --fullpath-after= PROGRAM",
        },
};
