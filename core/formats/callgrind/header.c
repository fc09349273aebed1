/* Writers, position columns, and the metrics that events become. */
#include "core/formats/callgrind/header.h"

#include <stdio.h>

#include "core/base/find_or_add.h"

static const struct {
    const char *creator;
    enum callgrind_writer writer;
} writers[] = {
    {"callgrind", WRITER_CALLGRIND}, {"xtree", WRITER_XTREE},   {"xdebug", WRITER_XDEBUG},
    {"yappi", WRITER_YAPPI},         {"ncprof", WRITER_NCPROF},
};

/* Events that are the main clock. One of WRITER_OTHER is so in any file. */
static const struct {
    const char *name;
    enum callgrind_writer writer;
    double divisor;
} clocks[] = {
    {"Time_(10ns)", WRITER_OTHER, 1e8},  {"Time_(µs)", WRITER_OTHER, 1e6}, {"Time", WRITER_XDEBUG, 1e6},
    {"ns", WRITER_OTHER, 1e9},           {"Ticks", WRITER_YAPPI, 1e6},     {"wall_time", WRITER_OTHER, 1e6},
    {"process_time", WRITER_OTHER, 1e6},
};

/* As pprof writes them in "cpu(ms)", and callgrind at the end of an `event:` line. */
static const struct written_unit {
    const char *name;
    enum unit unit;
    double divisor;
} written_units[] = {
    {"ns", UNIT_SECONDS, 1e9},   {"us", UNIT_SECONDS, 1e6},         {"ms", UNIT_SECONDS, 1e3},
    {"s", UNIT_SECONDS, 1},      {"hrs", UNIT_SECONDS, 1.0 / 3600}, {"B", UNIT_BYTES, 1},
    {"bytes", UNIT_BYTES, 1},    {"kB", UNIT_BYTES, 0x1p-10},       {"MB", UNIT_BYTES, 0x1p-20},
    {"GB", UNIT_BYTES, 0x1p-30}, {"TB", UNIT_BYTES, 0x1p-40},
};

static const struct {
    const char *name, *description;
} valgrind_events[] = {
    {"Ir", "Instructions executed."},
    {"Dr", "Reads of data."},
    {"Dw", "Writes of data."},
    {"I1mr", "Instruction fetches that missed the simulated first-level cache."},
    {"D1mr", "Reads that missed the simulated first-level cache."},
    {"D1mw", "Writes that missed the simulated first-level cache."},
    {"ILmr", "Instruction fetches that missed the simulated last-level cache."},
    {"DLmr", "Reads that missed the simulated last-level cache."},
    {"DLmw", "Writes that missed the simulated last-level cache."},
    {"Bc", "Conditional branches executed."},
    {"Bcm", "Conditional branches that the simulated predictor got wrong."},
    {"Bi", "Indirect branches executed."},
    {"Bim", "Indirect branches that the simulated predictor got wrong."},
    {"Ge", "Atomic instructions, which lock the bus."},
    {"sysCount", "System calls."},
};

bool callgrind_split_header(struct slice line, struct slice *key, struct slice *value)
{
    size_t length = 0;
    while (length < line.length && (is_letter(line.data[length]) || line.data[length] == '_'))
        length++;
    if (length == 0 || !slice_starts(slice_from(line, length), ":"))
        return false;
    *key = slice_head(line, length);
    *value = slice_trim(slice_from(line, length + 1));
    return true;
}

enum callgrind_writer callgrind_writer_of(struct slice creator)
{
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (slice_starts(creator, writers[i].creator))
            return writers[i].writer;
    return WRITER_OTHER;
}

bool callgrind_parse_positions(struct slice value, struct positions *positions)
{
    struct positions found = {.address = MOST_POSITIONS, .line = MOST_POSITIONS};
    for (struct slice word; (word = slice_take_word(&value)).length; found.count++) {
        if (found.count == MOST_POSITIONS)
            return false;
        if (slice_is(word, "line"))
            found.line = found.count;
        else if (!slice_is(word, "instr") && !slice_is(word, "bb"))
            return false;
        else if (slice_is(word, "instr") || found.address == MOST_POSITIONS)
            found.address = found.count;
    }
    *positions = found;
    return found.count > 0;
}

bool callgrind_events_set(struct callgrind_events *events, struct slice names)
{
    text_truncate(&events->names, 0);
    events->count = 0;
    for (struct slice name; (name = slice_take_word(&names)).length;) {
        if (events->count++)
            text_append_byte(&events->names, ' ');
        text_append(&events->names, name);
    }
    return !events->names.failed;
}

bool callgrind_events_are(const struct callgrind_events *events, struct slice names)
{
    struct slice current = text_slice(&events->names);
    for (size_t i = 0; i <= events->count; i++)
        if (!slice_equal(slice_take_word(&current), slice_take_word(&names)))
            return false;
    return true;
}

bool callgrind_events_describe(struct callgrind_events *events, struct slice definition)
{
    struct slice name, description;
    if (!slice_split(definition, ":", &name, &description) || slice_has(name, "="))
        return true; /* a derived event, which has no column */
    const uint32_t id = find_or_add_by_text(&events->descriptions, &events->described, slice_trim(name), 0);
    const char *copy = arena_copy(&events->arena, slice_trim(description));
    if (id == NO_ID || !copy)
        return false;
    events->descriptions.items[id] = copy;
    return true;
}

static const char *description_of(const struct callgrind_events *events, struct slice name)
{
    const uint32_t id = strings_find(&events->described, name);
    if (id < events->descriptions.count)
        return events->descriptions.items[id];
    for (size_t i = 0; i < COUNT_OF(valgrind_events); i++)
        if (slice_is(name, valgrind_events[i].name))
            return valgrind_events[i].description;
    return NULL;
}

/* The unit that stands between the last `opener` and a closing parenthesis at the end, or NULL. */
static const struct written_unit *unit_at_end(struct slice text, char opener)
{
    const size_t start = slice_find_last_byte(text, opener);
    if (start == SLICE_NOT_FOUND || !slice_take_end(&text, ")"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(written_units); i++)
        if (slice_is(slice_from(text, start + 1), written_units[i].name))
            return &written_units[i];
    return NULL;
}

static struct metric_spec metric_of_event(struct slice name, const char *description, enum callgrind_writer writer)
{
    struct metric_spec metric = {.name = name, .description = description, .unit = UNIT_SECONDS};
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        if (slice_is(name, clocks[i].name) && (clocks[i].writer == WRITER_OTHER || clocks[i].writer == writer)) {
            metric.name = SLICE("time");
            metric.divisor = clocks[i].divisor;
            return metric;
        }
    }
    const struct written_unit *written = unit_at_end(name, '(');
    if (written) {
        metric.unit = written->unit;
        metric.divisor = written->divisor;
        if (written->unit == UNIT_SECONDS)
            metric.name = SLICE("time");
    } else if (slice_is(name, "sysTime") || slice_is(name, "sysCpuTime")) {
        written = unit_at_end(slice_of(description), ' ');
        metric.divisor = written ? written->divisor : 1e3;
    } else {
        const bool is_bytes =
            (writer == WRITER_XTREE && slice_ends(name, "B")) || (writer == WRITER_XDEBUG && slice_is(name, "Memory"));
        metric.unit = is_bytes ? UNIT_BYTES : UNIT_COUNT;
    }
    return metric;
}

static bool is_among(struct slice name, const struct slice *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slice_equal(name, names[i]))
            return true;
    return false;
}

void callgrind_events_declare(const struct callgrind_events *events, enum callgrind_writer writer, enum detail detail,
                              struct builder *builder, column_id *columns)
{
    struct slice rest = text_slice(&events->names);
    struct slice taken[MOST_EVENTS];
    for (size_t event = 0; event < events->count; event++) {
        const struct slice name = slice_take_word(&rest);
        struct metric_spec metric = metric_of_event(name, description_of(events, name), writer);
        if (events->are_bytes)
            metric = (struct metric_spec){.name = name, .description = metric.description, .unit = UNIT_BYTES};
        metric.detail = detail;
        /* Two columns under one name would be added up. No event's own name has a blank. */
        if (is_among(metric.name, taken, event))
            metric.name = name;
        taken[event] = metric.name;
        char numbered[256];
        if (is_among(metric.name, taken, event)) {
            snprintf(numbered, sizeof numbered, "%.*s (column %zu)", SLICE_SHOWN(name), event + 1);
            metric.name = slice_of(numbered);
        }
        columns[event] = builder_metric(builder, &metric);
    }
}

void callgrind_events_free(struct callgrind_events *events)
{
    text_free(&events->names);
    strings_free(&events->described);
    vector_free(&events->descriptions);
    arena_free(&events->arena);
}
