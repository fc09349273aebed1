/* The sums of a run, and the parts that every kind of file may have: symbols before the stacks and maps after them. */
#include "core/formats/gperftools/recording.h"

#include "core/base/find_or_add.h"
#include "core/base/number.h"

enum { LONGEST_PATH = 4096 };

bool gperftools_add_cost(struct gperftools_recording *recording, const struct stack_cost *cost)
{
    stack_costs *costs = &vector_last(&recording->dumps);
    const uint32_t position =
        id_map_intern(&recording->cost_of_key, id_pair(cost->stack, cost->thread), (uint32_t)costs->count);
    if (cost->stack == NO_ID || position == NO_ID)
        return diag_out_of_memory(recording->diag);
    if (position == costs->count)
        return diag_allocated(recording->diag, vector_push(costs, *cost));
    for (size_t i = 0; i < AMOUNT_COUNT; i++)
        costs->items[position].amounts[i] += cost->amounts[i];
    return true;
}

bool gperftools_read_symbols(struct gperftools_recording *recording, struct stream *stream)
{
    recording->has_symbols = true;
    for (struct slice line; stream_line(stream, &line);) {
        uint64_t address = 0;
        line = slice_trim(line);
        if (slice_is(line, "--- profile") || slice_is(line, "--- heap") || slice_is(line, "--- growth"))
            return true;
        if (slice_starts(line, "--- contention"))
            return diag_fail(recording->diag, stream_where(stream), "contention profiles cannot be read");
        if (slice_take(&line, "binary=")) {
            builder_metadata(recording->builder, SLICE("program"), line);
        } else if (number_parse_hex(slice_take_word(&line), &address)) {
            const uint32_t text = strings_intern(&recording->symbols, slice_trim(line));
            diag_allocated(recording->diag, text != NO_ID && id_map_put(&recording->symbol_of_address, address, text));
        }
    }
    return diag_fail(recording->diag, stream_where(stream), "the file is cut off among its symbols, before any stack");
}

/* Lines "name=value" define what "$name" stands for in later paths. */
struct variables {
    struct strings names, texts;
    id_vector text_of_name;
};

static bool define_variable(struct variables *variables, struct slice name, struct slice value)
{
    const uint32_t id = find_or_add_by_text(&variables->text_of_name, &variables->names, slice_trim(name), 0);
    const uint32_t text = strings_intern(&variables->texts, slice_trim(value));
    if (id == NO_ID || text == NO_ID)
        return false;
    variables->text_of_name.items[id] = text;
    return true;
}

static void expand_variables(const struct variables *variables, struct slice path, struct text *out)
{
    struct slice before, after;
    while (out->length < LONGEST_PATH && slice_split(path, "$", &before, &after)) {
        size_t length = 0;
        while (length < after.length &&
               (is_letter(after.data[length]) || is_digit(after.data[length]) || after.data[length] == '_'))
            length++;
        const uint32_t id = strings_find(&variables->names, slice_head(after, length));
        text_append(out, before);
        text_append(out,
                    id >= variables->text_of_name.count
                        ? slice_between(after.data - 1, after.data + length)
                        : slice_head(strings_get(&variables->texts, variables->text_of_name.items[id]), LONGEST_PATH));
        path = slice_from(after, length);
    }
    text_append(out, path);
}

/* "START-END: PATH", as old writers have it. */
static bool parse_brief_mapping(struct slice line, struct mapping *mapping)
{
    *mapping = (struct mapping){0};
    if (!number_take_hex(&line, &mapping->start) || !slice_take(&line, "-") || !number_take_hex(&line, &mapping->end) ||
        !slice_take(&line, ":"))
        return false;
    mapping->path = slice_trim(line);
    return mapping->start <= mapping->end;
}

static bool read_map_line(struct gperftools_recording *recording, struct variables *variables, struct slice line)
{
    struct mapping mapping;
    struct slice name, value;
    if (!mapping_parse(line, &mapping) && !parse_brief_mapping(line, &mapping))
        return !slice_split(line, "=", &name, &value) || define_variable(variables, name, value);

    const uint32_t known_count = strings_count(&recording->map_lines);
    const uint32_t id = strings_intern(&recording->map_lines, line);
    if (id != known_count)
        return id != NO_ID;
    struct text path = {0};
    expand_variables(variables, mapping.path, &path);
    mapping.path = text_slice(&path);
    const bool ok = !path.failed && mappings_add(&recording->mappings, &mapping);
    text_free(&path);
    return ok;
}

bool gperftools_read_maps(struct gperftools_recording *recording, struct stream *stream)
{
    struct variables variables = {0};
    for (struct slice line; diag_ok(recording->diag) && stream_line(stream, &line);) {
        line = slice_trim(line);
        diag_allocated(recording->diag, read_map_line(recording, &variables, line));
        if (stream->line_is_unfinished && line.length && !slice_ends(line, "]")) /* "[vsyscall]" is whole */
            diag_warn(recording->diag, (struct where){stream->name, 0},
                      "the last line has no newline: if the list of libraries is cut off, some frames lack their "
                      "module and name");
    }
    strings_free(&variables.names);
    strings_free(&variables.texts);
    vector_free(&variables.text_of_name);
    return diag_ok(recording->diag);
}

void gperftools_free_recording(struct gperftools_recording *recording)
{
    stack_tree_free(&recording->stacks);
    for (size_t i = 0; i < recording->dumps.count; i++)
        vector_free(&recording->dumps.items[i]);
    vector_free(&recording->dumps);
    id_map_free(&recording->cost_of_key);
    mappings_free(&recording->mappings);
    strings_free(&recording->map_lines);
    id_map_free(&recording->symbol_of_address);
    strings_free(&recording->symbols);
}
