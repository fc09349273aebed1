/* ParaProf's packed files (.ppk): big-endian lists of names, then of threads. */
#include "core/formats/tau/part.h"

#include <math.h>

#include "core/base/bytes.h"
#include "core/base/find_or_add.h"
#include "core/base/limits.h"

#define MAGIC SLICE("\0P\0P\0K")
enum { NEWEST_VERSION = 2, SKIP_STEP = 1 << 16, LONGEST_GROUP_LIST = 1024 };

/* Reading past the end gives zeros, and a list ends at the first fault. */
struct packed_file {
    struct tau_part *part;
    struct stream *stream;
    bool is_damaged, has_thread;
    uint64_t offset;

    id_vector metrics, rows, event_names;
    VECTOR(struct slice) groups;
    struct arena arena;
    struct strings described_threads;
    VECTOR(pair_vector) thread_metadata;
    pair_vector run_metadata;
    struct text name, group_list;
};

bool tau_is_packed(struct slice head)
{
    return slice_equal(slice_head(head, MAGIC.length), MAGIC);
}

static bool is_sound(const struct packed_file *file)
{
    return !file->is_damaged && diag_ok(file->part->diag);
}

static bool allocated(const struct packed_file *file, bool succeeded)
{
    return diag_allocated(file->part->diag, succeeded);
}

/* Values */

static struct bytes take(struct packed_file *file, size_t size)
{
    const struct slice taken = is_sound(file) ? slice_head(stream_peek(file->stream, size), size) : (struct slice){0};
    stream_skip(file->stream, taken.length);
    file->offset += taken.length;
    file->is_damaged |= taken.length < size;
    return (struct bytes){.rest = taken, .big_endian = true};
}

static int32_t take_int(struct packed_file *file)
{
    struct bytes bytes = take(file, sizeof(int32_t));
    return (int32_t)(uint32_t)bytes_uint(&bytes, sizeof(int32_t));
}

static double take_double(struct packed_file *file)
{
    struct bytes bytes = take(file, sizeof(double));
    return bytes_double(&bytes);
}

/* Good until the next value is taken. */
static struct slice take_string(struct packed_file *file)
{
    struct bytes bytes = take(file, sizeof(uint16_t));
    return take(file, bytes_uint(&bytes, sizeof(uint16_t))).rest;
}

static uint32_t take_count(struct packed_file *file)
{
    const int32_t count = take_int(file);
    file->is_damaged |= count < 0;
    return is_sound(file) ? (uint32_t)count : 0;
}

/* Takes an index, and gives that item of the list. */
static uint32_t take_item(struct packed_file *file, const id_vector *list)
{
    const uint32_t index = take_count(file);
    file->is_damaged |= index >= list->count;
    return is_sound(file) ? list->items[index] : NO_ID;
}

static void skip(struct packed_file *file, uint64_t size)
{
    const uint64_t end = file->offset + size;
    while (file->offset < end && is_sound(file))
        take(file, end - file->offset < SKIP_STEP ? (size_t)(end - file->offset) : SKIP_STEP);
}

static struct slice take_thread_id(struct packed_file *file, char storage[TAU_THREAD_ID_SIZE])
{
    int64_t numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = take_int(file);
    return tau_thread_id(numbers, storage);
}

/* Takes a count, and then that many items. */
static void read_list(struct packed_file *file, void (*read_item)(struct packed_file *file))
{
    for (uint32_t count = take_count(file); count > 0 && is_sound(file); count--)
        read_item(file);
}

/* The header */

static void read_pairs(struct packed_file *file, pair_vector *pairs)
{
    for (uint32_t count = take_count(file); count > 0 && is_sound(file); count--) {
        struct pair pair;
        pair.key = builder_string(file->part->builder, take_string(file));
        pair.value = builder_string(file->part->builder, take_string(file));
        if (is_sound(file))
            allocated(file, vector_push(pairs, pair));
    }
}

static void read_thread_metadata(struct packed_file *file)
{
    char storage[TAU_THREAD_ID_SIZE];
    const uint32_t thread =
        find_or_add_by_text(&file->thread_metadata, &file->described_threads, take_thread_id(file, storage), 0);
    if (allocated(file, thread != NO_ID))
        read_pairs(file, &file->thread_metadata.items[thread]);
}

static void read_header(struct packed_file *file)
{
    skip(file, MAGIC.length);
    const int32_t version = take_int(file);
    const int32_t oldest_reader = take_int(file);
    const uint32_t size = take_count(file);
    if (oldest_reader > NEWEST_VERSION) {
        diag_fail(file->part->diag, (struct where){file->stream->name, 0},
                  "this packed profile needs a reader of version %d, and ncprof reads up to %d; unpack it with "
                  "'paraprof --dump'",
                  (int)oldest_reader, NEWEST_VERSION);
    } else if (version < NEWEST_VERSION) {
        skip(file, size);
    } else {
        skip(file, take_count(file));
        read_pairs(file, &file->run_metadata);
        read_list(file, read_thread_metadata);
    }
}

/* Names */

static void read_metric(struct packed_file *file)
{
    struct tau_part *part = file->part;
    const struct where where = {file->stream->name, 0};
    const uint32_t metric = tau_metric(&part->findings.metrics, take_string(file), where, part->diag);
    file->is_damaged |= file->metrics.count == LIMIT_METRICS;
    allocated(file, vector_push(&file->metrics, metric));
}

static void read_group(struct packed_file *file)
{
    const struct slice name = slice_head(take_string(file), LONGEST_GROUP_LIST);
    const struct slice copy = {arena_copy(&file->arena, name), name.length};
    allocated(file, copy.data && vector_push(&file->groups, copy));
}

static void read_timer_group(struct packed_file *file)
{
    const uint32_t group = take_count(file);
    file->is_damaged |= group >= file->groups.count;
    if (is_sound(file) && file->group_list.length < LONGEST_GROUP_LIST) {
        text_append_string(&file->group_list, file->group_list.length ? "|" : "");
        text_append(&file->group_list, file->groups.items[group]);
    }
}

static void read_timer(struct packed_file *file)
{
    text_truncate(&file->name, 0);
    text_truncate(&file->group_list, 0);
    text_append(&file->name, take_string(file));
    read_list(file, read_timer_group);
    const uint32_t row = tau_row(&file->part->dictionary, text_slice(&file->name), text_slice(&file->group_list));
    allocated(file, !file->name.failed && !file->group_list.failed && vector_push(&file->rows, row));
}

static void read_event_name(struct packed_file *file)
{
    const uint32_t name = tau_event_name(&file->part->dictionary, take_string(file));
    allocated(file, vector_push(&file->event_names, name));
}

/* Threads */

static void read_timer_row(struct packed_file *file)
{
    struct tau_table *table = &file->part->table;
    const uint32_t row = take_item(file, &file->rows);
    double *figures = tau_table_next_figures(table, file->part->diag);
    if (!figures)
        return;
    bool is_finite = true;
    for (size_t i = 0; i < tau_table_width(table); i++) {
        figures[i] = take_double(file);
        is_finite &= isfinite(figures[i]) != 0;
        if (!isfinite(figures[i]))
            figures[i] = 0;
    }
    if (!is_finite)
        diag_warn_partial(file->part->diag, (struct where){file->stream->name, 0},
                          "a timer has a figure that is not a number, which counts as 0");
    tau_table_keep_row(table, row);
}

static void read_event_row(struct packed_file *file)
{
    struct tau_event event;
    event.name = take_item(file, &file->event_names);
    event.count = take_int(file);
    event.min = take_double(file);
    event.max = take_double(file);
    event.mean = take_double(file);
    event.sum_of_squares = take_double(file);
    allocated(file, vector_push(&file->part->table.events, event));
}

static void read_thread(struct packed_file *file)
{
    struct tau_part *part = file->part;
    struct tau_table *table = &part->table;
    char storage[TAU_THREAD_ID_SIZE];
    const struct slice id = take_thread_id(file, storage);
    tau_table_clear(table);
    for (size_t i = 0; i < file->metrics.count; i++)
        allocated(file, vector_push(&table->metrics, file->metrics.items[i]));
    read_list(file, read_timer_row);
    read_list(file, read_event_row);
    if (!is_sound(file) || table->rows.count == 0)
        return;

    const uint32_t described = strings_find(&file->described_threads, id);
    if (described != NO_ID) {
        vector_free(&table->metadata);
        table->metadata = file->thread_metadata.items[described];
        file->thread_metadata.items[described] = (pair_vector){0};
    }
    tau_add_counts(part, tau_add_costs(part, id, table, (struct where){file->stream->name, 0}), table);
    file->has_thread = true;
}

/* ParaProf keeps once, for the run, the attributes in which all threads agree. */
static void add_run_metadata(struct packed_file *file)
{
    struct builder *builder = file->part->builder;
    tau_describe_run(builder, &file->run_metadata);
    for (size_t i = 0; i < file->run_metadata.count; i++) {
        const struct profile *profile = builder_so_far(builder);
        const struct pair pair = file->run_metadata.items[i];
        builder_metadata(builder, profile_slice(profile, pair.key), profile_slice(profile, pair.value));
    }
}

static void free_file(struct packed_file *file)
{
    for (size_t i = 0; i < file->thread_metadata.count; i++)
        vector_free(&file->thread_metadata.items[i]);
    vector_free(&file->thread_metadata);
    vector_free(&file->run_metadata);
    strings_free(&file->described_threads);
    vector_free(&file->metrics);
    vector_free(&file->rows);
    vector_free(&file->event_names);
    vector_free(&file->groups);
    arena_free(&file->arena);
    text_free(&file->name);
    text_free(&file->group_list);
}

void tau_read_packed(struct tau_part *part, struct stream *stream)
{
    struct packed_file file = {.part = part, .stream = stream};
    read_header(&file);
    add_run_metadata(&file);
    read_list(&file, read_metric);
    read_list(&file, read_group);
    read_list(&file, read_timer);
    read_list(&file, read_event_name);
    read_list(&file, read_thread);

    const struct where where = {stream->name, 0};
    if (!file.has_thread)
        tau_skip_file(part, where,
                      file.is_damaged
                          ? "this packed TAU profile is cut off or damaged before the end of its first thread"
                          : "this TAU profile has no timer that ran");
    else if (file.is_damaged)
        diag_warn_partial(part->diag, where, "the data is cut off or damaged at byte %llu; later threads are missing",
                          (unsigned long long)file.offset);
    free_file(&file);
}
