/* The binary form of a Python profile: one marshalled dictionary,
 *     (file, line, name) -> (primitive calls, calls, tottime, cumtime, callers)
 * whose callers map such keys to (calls, primitive calls, tottime, cumtime), or to a bare count. */
#include <math.h>

#include "core/formats/pstats/forms.h"
#include "core/formats/pstats/marshal.h"

enum { KEY_FILE, KEY_LINE, KEY_NAME, KEY_ITEMS };
enum { ENTRY_PRIMITIVE_CALLS, ENTRY_CALLS, ENTRY_SELF, ENTRY_TOTAL, ENTRY_CALLERS, ENTRY_ITEMS };
enum { CALLER_CALLS, CALLER_PRIMITIVE_CALLS, CALLER_SELF, CALLER_TOTAL, CALLER_ITEMS };

/* References let a small file repeat a long text at will, so the texts of keys have a bound. */
enum { LONGEST_KEY_TEXT = 8192 };

struct stats_file {
    struct marshal marshal;
    struct builder *builder;
    column_id time;
    struct text name;
    size_t entry_count;
};

static bool is_tuple_of(const struct marshal_object *object, size_t count)
{
    return object->kind == MARSHAL_TUPLE && object->item_count == count;
}

/* Sums of figures must stay finite too. */
static bool is_figure(const struct marshal_object *object)
{
    return object->kind == MARSHAL_NUMBER && fabs(object->number) < 1e30;
}

static bool starts_with_figures(const struct marshal *marshal, const struct marshal_object *tuple, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_figure(marshal_item(marshal, tuple, i)))
            return false;
    return true;
}

static bool is_key(const struct marshal *marshal, const struct marshal_object *key)
{
    if (!is_tuple_of(key, KEY_ITEMS))
        return false;
    const struct marshal_object *file = marshal_item(marshal, key, KEY_FILE);
    const enum marshal_kind name = marshal_item(marshal, key, KEY_NAME)->kind;
    return file->kind == MARSHAL_STRING && is_figure(marshal_item(marshal, key, KEY_LINE)) &&
           (name == MARSHAL_STRING || (name == MARSHAL_OTHER && slice_is(file->text, "profile")));
}

static bool is_entry(const struct marshal *marshal, const struct marshal_object *entry)
{
    if (!is_tuple_of(entry, ENTRY_ITEMS) || !starts_with_figures(marshal, entry, ENTRY_CALLERS))
        return false;
    struct marshal_object *callers = marshal_item(marshal, entry, ENTRY_CALLERS);
    /* No writer shares callers between entries, and sharing would square the work. */
    if (callers->kind != MARSHAL_DICTIONARY || (callers->item_count > 0 && callers->note != NO_ID))
        return false;
    callers->note = 0;
    for (size_t i = 0; i < callers->item_count; i += 2) {
        const struct marshal_object *arc = marshal_item(marshal, callers, i + 1);
        if (!is_key(marshal, marshal_item(marshal, callers, i)) ||
            !(is_figure(arc) || (is_tuple_of(arc, CALLER_ITEMS) && starts_with_figures(marshal, arc, CALLER_ITEMS))))
            return false;
    }
    return true;
}

static function_id function_of(struct stats_file *stats, struct marshal_object *key)
{
    if (key->note != NO_ID)
        return key->note;
    const struct marshal *marshal = &stats->marshal;
    const struct marshal_object *name_object = marshal_item(marshal, key, KEY_NAME);
    const double line = marshal_item(marshal, key, KEY_LINE)->number;
    struct slice file = slice_head(marshal_item(marshal, key, KEY_FILE)->text, LONGEST_KEY_TEXT);
    struct slice name =
        name_object->kind == MARSHAL_STRING ? slice_head(name_object->text, LONGEST_KEY_TEXT) : SLICE("");

    if (slice_is(file, "~") && line == 0) {
        file = SLICE("");
        if (slice_starts(name, "<") && slice_ends(name, ">")) {
            text_truncate(&stats->name, 0);
            text_append_byte(&stats->name, '{');
            text_append(&stats->name, (struct slice){name.data + 1, name.length - 2});
            text_append_byte(&stats->name, '}');
            diag_allocated(marshal->diag, !stats->name.failed);
            name = text_slice(&stats->name);
        }
    }
    return key->note = pstats_function(stats->builder, file, line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0, name);
}

/* pyinstrument counts no calls, and writes -1. */
static void add_calls(struct builder *builder, enum fact fact, uint32_t id, double calls)
{
    if (calls >= 0)
        builder_add(builder, WHOLE_RUN, COLUMN_CALLS, fact, id, calls);
}

static void add_entry(struct stats_file *stats, struct marshal_object *key, const struct marshal_object *entry)
{
    const struct marshal *marshal = &stats->marshal;
    struct builder *builder = stats->builder;
    const function_id function = function_of(stats, key);
    /* yappi writes the two counts the other way round, and the count of all calls is never the lower. */
    add_calls(builder, FACT_SELF, function,
              fmax(marshal_item(marshal, entry, ENTRY_CALLS)->number,
                   marshal_item(marshal, entry, ENTRY_PRIMITIVE_CALLS)->number));
    builder_add(builder, WHOLE_RUN, stats->time, FACT_SELF, function, marshal_item(marshal, entry, ENTRY_SELF)->number);
    builder_add(builder, WHOLE_RUN, stats->time, FACT_TOTAL, function,
                marshal_item(marshal, entry, ENTRY_TOTAL)->number);

    const struct marshal_object *callers = marshal_item(marshal, entry, ENTRY_CALLERS);
    for (size_t i = 0; i < callers->item_count; i += 2) {
        const function_id caller = function_of(stats, marshal_item(marshal, callers, i));
        const arc_id arc = builder_arc(builder, builder_plain_site(builder, caller), function);
        const struct marshal_object *figures = marshal_item(marshal, callers, i + 1);
        const bool is_bare = figures->kind == MARSHAL_NUMBER;
        add_calls(builder, FACT_ARC, arc, (is_bare ? figures : marshal_item(marshal, figures, CALLER_CALLS))->number);
        if (!is_bare)
            builder_add(builder, WHOLE_RUN, stats->time, FACT_ARC, arc,
                        marshal_item(marshal, figures, CALLER_TOTAL)->number);
    }
    stats->entry_count++;
}

/* Python's sampling profiler writes the same table, with one more key to say so. */
static bool is_sampling_mark(const struct marshal *marshal, const struct marshal_object *key)
{
    return is_tuple_of(key, 1) && marshal_item(marshal, key, 0)->kind == MARSHAL_STRING &&
           slice_is(marshal_item(marshal, key, 0)->text, "__sampled__");
}

/* False if the entries end early, with the cause in `marshal`. */
static bool read_entries(struct stats_file *stats, struct where where)
{
    struct marshal *marshal = &stats->marshal;
    uint32_t key_id, entry_id;
    enum marshal_step step = marshal_enter_dictionary(marshal) ? MARSHAL_ENTRY : MARSHAL_FAILED;
    while (step == MARSHAL_ENTRY && diag_step(marshal->diag, 0) &&
           (step = marshal_next_entry(marshal, &key_id, &entry_id)) == MARSHAL_ENTRY) {
        struct marshal_object *key = &marshal->objects.items[key_id];
        const struct marshal_object *entry = &marshal->objects.items[entry_id];
        if (is_sampling_mark(marshal, key)) {
            diag_warn(marshal->diag, where, "this profile was sampled, so its calls are counts of samples");
        } else if (is_key(marshal, key) && is_entry(marshal, entry)) {
            add_entry(stats, key, entry);
        } else {
            marshal->damage = "an entry that is not a function with its calls, times and callers";
            return false;
        }
    }
    return step == MARSHAL_END;
}

static void report_ending(const struct stats_file *stats, bool is_whole, struct where where, size_t size)
{
    const struct marshal *marshal = &stats->marshal;
    struct diag *diag = marshal->diag;
    const size_t offset = size - marshal->input.rest.length;
    if (stats->entry_count == 0 && marshal->damage)
        diag_fail(diag, where, "not a Python profile: before byte %zu is %s", offset, marshal->damage);
    else if (stats->entry_count == 0)
        diag_fail(diag, where, is_whole ? "this Python profile lists no function" : "the file ends in its first entry");
    else if (marshal->damage)
        diag_warn_partial(diag, where, "before byte %zu is %s; only the %zu functions ahead of it are shown", offset,
                          marshal->damage, stats->entry_count);
    else if (!is_whole)
        diag_warn_partial(diag, where, "the file is cut off; only its first %zu functions are shown",
                          stats->entry_count);
    else if (slice_trim(marshal->input.rest).length > 0)
        diag_warn(diag, where, "more data follows the profile at byte %zu, and is not read", offset);
}

bool pstats_read_binary(struct reading *reading, struct stream *stream)
{
    /* Any object may refer back to any earlier one, so the file is held whole. */
    const struct slice bytes = stream_rest(stream);
    const struct where where = {stream->name, 0};
    struct stats_file stats = {
        .marshal = {.input = {.rest = bytes}, .diag = reading->diag},
        .builder = reading->builder,
        .time = pstats_time_metric(reading->builder, DETAIL_ARCS, 1),
    };
    const bool is_whole = read_entries(&stats, where);
    if (diag_ok(reading->diag))
        report_ending(&stats, is_whole, where, bytes.length);
    marshal_free(&stats.marshal);
    text_free(&stats.name);
    return diag_ok(reading->diag);
}
