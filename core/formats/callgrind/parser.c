/* Follows the current function, file and position through a file, and books each cost line. */
#include "core/formats/callgrind/parser.h"

#include "core/formats/callgrind/parts.h"

bool callgrind_parser_init(struct callgrind_parser *parser, const char *file_name)
{
    *parser = (struct callgrind_parser){.file_name = file_name,
                                        .positions = {.count = 1, .address = MOST_POSITIONS, .line = 0},
                                        .current.callee = {.module = NO_ID, .file = NO_ID},
                                        .stepping_kind = LINE_COST_AFTER_STEP,
                                        .entry = NO_ID,
                                        .place = NO_ID};
    return callgrind_names_init(&parser->names);
}

static struct where where_of(const struct callgrind_parser *parser, const union token *line)
{
    return (struct where){parser->file_name, line->head.line};
}

static struct slice text_of(const union token *line)
{
    return (struct slice){line[1].text, line[2].number};
}

/* Costs */

static void close_call(struct callgrind_parser *parser)
{
    parser->call_is_open = false;
    parser->current.callee.module = parser->current.callee.file = NO_ID;
}

static entry_id entry_of(struct callgrind_parser *parser, struct function_key key)
{
    if (parser->writer == WRITER_YAPPI)
        key.name = callgrind_names_drop_location(&parser->names, key.name, key.file);
    return key.name == NO_ID ? NO_ID : callgrind_graph_entry(&parser->graph, key);
}

/* A function is added only at its first cost line, because some writers use `fn=` just to define ids. */
static bool start_function(struct callgrind_parser *parser)
{
    parser->entry = entry_of(parser, parser->current.function);
    if (parser->entry == NO_ID)
        return diag_out_of_memory(parser->diag);
    parser->graph.functions.items[entry_function(parser->entry)].has_block = true;
    parser->awaits_totals = true;
    return true;
}

static uint32_t *guess_of_place(struct callgrind_parser *parser)
{
    struct callgrind_graph *graph = &parser->graph;
    return parser->place == NO_ID ? &graph->functions.items[entry_function(parser->entry)].first_place
                                  : &graph->places.items[parser->place].next_place;
}

static inline bool move_to_place(struct callgrind_parser *parser)
{
    const uint64_t line = parser->position[parser->positions.line];
    const struct place_key key = {.address = parser->position[parser->positions.address],
                                  .entry = parser->entry,
                                  .file = parser->current.file,
                                  .line = line <= UINT32_MAX ? (uint32_t)line : 0};
    const struct cost_place *places = parser->graph.places.items;
    uint32_t place = *guess_of_place(parser);
    if (place == NO_ID || !place_is(&places[place], &key)) {
        if (parser->place != NO_ID && place_is(&places[parser->place], &key))
            return true;
        place = callgrind_graph_place(&parser->graph, &key);
        if (place == NO_ID)
            return diag_out_of_memory(parser->diag);
        *guess_of_place(parser) = place;
    }
    parser->place = place;
    return true;
}

/* The costs of the call that is open, or NULL on failure. */
static double *book_call(struct callgrind_parser *parser)
{
    struct function_key callee = parser->current.callee;
    if (callee.module == NO_ID)
        callee.module = parser->current.module;
    if (callee.file == NO_ID)
        callee.file = parser->current.file;
    close_call(parser);
    const entry_id entry = entry_of(parser, callee);
    const uint32_t call = entry == NO_ID ? NO_ID : callgrind_graph_call(&parser->graph, parser->place, entry);
    if (!diag_allocated(parser->diag, call != NO_ID))
        return NULL;
    parser->has_calls = true;
    parser->graph.calls.items[call].count += parser->call_count;
    return &parser->graph.call_costs.items[call * parser->graph.event_count];
}

/* Whether a line whose number of columns is unusual can still be read. */
static bool tolerates_columns(struct callgrind_parser *parser, const union token *line)
{
    if (parser->events.count == 0)
        return false; /* prose before the header */
    if (line->head.count < parser->positions.count) {
        diag_warn_partial(parser->diag, where_of(parser, line), "skipped a cost line that lacks a position");
        close_call(parser);
        return false;
    }
    diag_warn(parser->diag, where_of(parser, line), "a cost line has more columns than 'events:' names");
    return true;
}

static void read_cost_line(struct callgrind_parser *parser, const union token *line)
{
    const struct line_head head = line->head;
    const size_t position_count = parser->positions.count, event_count = parser->graph.event_count;
    size_t cost_count = head.count - position_count;
    if (cost_count > event_count || event_count == 0) {
        if (!tolerates_columns(parser, line))
            return;
        cost_count = event_count;
    }
    for (size_t i = 0; i < position_count; i++) {
        const uint64_t kept_bits = -(uint64_t)(head.relative >> i & 1);
        parser->position[i] = (parser->position[i] & kept_bits) + line[1 + i].number;
    }
    parser->awaits_cost = false;
    if (parser->entry == NO_ID && !start_function(parser))
        return;
    if (cost_count == 0 && !parser->call_is_open)
        return; /* the source of a jump */
    if (!move_to_place(parser))
        return;

    const union token *costs = line + 1 + position_count;
    double *sums = &parser->graph.place_costs.items[parser->place * event_count];
    if (!parser->call_is_open)
        parser->part_total += costs[0].number;
    else if (!(sums = book_call(parser)))
        return;
    for (size_t i = 0; i < cost_count; i++)
        sums[i] += (double)(int64_t)costs[i].number;
}

static void drop_open_call(struct callgrind_parser *parser, struct where where)
{
    if (!parser->call_is_open)
        return;
    diag_warn_partial(parser->diag, where, "left out a call that has no cost line");
    close_call(parser);
}

static void read_name_line(struct callgrind_parser *parser, const union token *line)
{
    static const enum name_kind tables[] = {
        [LINE_MODULE] = NAME_OF_MODULE,    [LINE_CALLEE_MODULE] = NAME_OF_MODULE,   [LINE_FILE] = NAME_OF_FILE,
        [LINE_CALLEE_FILE] = NAME_OF_FILE, [LINE_JUMP_FILE] = NAME_OF_FILE,         [LINE_FUNCTION] = NAME_OF_FUNCTION,
        [LINE_CALLEE] = NAME_OF_FUNCTION,  [LINE_JUMP_FUNCTION] = NAME_OF_FUNCTION,
    };
    const name_id name = callgrind_names_read(&parser->names, tables[line->head.kind], line);
    if (!diag_allocated(parser->diag, name != NO_ID))
        return;
    struct current_names *current = &parser->current;
    parser->awaits_cost = true;
    switch ((enum line_kind)line->head.kind) {
    case LINE_MODULE:
        current->module = name;
        break;
    case LINE_FILE:
        current->file = name;
        break;
    case LINE_FUNCTION:
        drop_open_call(parser, where_of(parser, line));
        current->function = (struct function_key){current->module, current->file, name};
        parser->entry = parser->place = NO_ID;
        break;
    case LINE_CALLEE_MODULE:
        current->callee.module = name;
        break;
    case LINE_CALLEE_FILE:
        current->callee.file = name;
        break;
    case LINE_CALLEE:
        current->callee.name = name;
        break;
    default: /* a jump's target matters only for the id that it may define */
        break;
    }
}

static void skip_damaged_line(struct callgrind_parser *parser, const union token *line)
{
    if (parser->events.count == 0)
        return;
    const struct slice text = text_of(line);
    diag_warn_partial(parser->diag, where_of(parser, line), "skipped a damaged line: %.*s", SLICE_SHOWN(text));
    if (slice_starts(text, "calls=")) {
        /* The cost line that follows is still a call's, and must not pass for self cost. */
        parser->call_is_open = true;
        parser->call_count = 0;
    } else {
        close_call(parser);
    }
}

/* Neither a comment nor a key that a later version may add. */
static bool is_stray(struct slice text)
{
    return text.length && *text.data != '#' && !slice_has(slice_take_word(&text), "=");
}

static void read_other_line(struct callgrind_parser *parser, const union token *line)
{
    struct slice key, value;
    if (line->head.kind == LINE_CALLS) {
        parser->call_is_open = true;
        parser->call_count = parser->ignores_call_counts ? 0 : (double)line[1].number;
    } else if (line->head.kind == LINE_DAMAGED) {
        skip_damaged_line(parser, line);
    } else if (line->head.kind != LINE_OTHER) {
        read_name_line(parser, line);
    } else if (callgrind_split_header(text_of(line), &key, &value)) {
        callgrind_read_header(parser, key, value, where_of(parser, line));
        parser->awaits_cost = false;
    } else if (parser->awaits_cost && is_stray(slice_trim(text_of(line)))) {
        diag_warn(parser->diag, where_of(parser, line),
                  "skipped a stray line; if lines were wrapped, the name above it is cut short");
    }
}

/* Whether the latest place is all that there is to know about the position. */
static inline bool is_at_place(const struct callgrind_parser *parser)
{
    if (parser->place == NO_ID)
        return false;
    const struct cost_place *place = &parser->graph.places.items[parser->place];
    return place->file == parser->current.file && place->line == parser->position[parser->positions.line] &&
           place->address == parser->position[parser->positions.address];
}

/* Whether a line is self cost, with a step for each position. */
static inline bool is_stepping_line(const struct callgrind_parser *parser, const union token *line)
{
    return line->head.kind == parser->stepping_kind && line->head.count <= parser->graph.event_count &&
           !parser->call_is_open;
}

/* Books lines for as long as they take steps that were taken from the same places before, which in a large file is
 * nearly always. This needs no positions at all. Returns the first line that it left. */
static const union token *follow_known_steps(struct callgrind_parser *parser, const union token *line,
                                             const union token *end)
{
    const struct cost_place *places = parser->graph.places.items, *place = &places[parser->place];
    double *all_sums = parser->graph.place_costs.items;
    const size_t event_count = parser->graph.event_count;
    const uint8_t kind = line->head.kind;
    uint64_t total = 0;
    while (place->stepped_place != NO_ID && memcmp(place->steps, line->head.steps, sizeof place->steps) == 0) {
        const size_t count = line->head.count;
        double *sums = all_sums + place->stepped_place * event_count;
        total += line[1].number;
        sums[0] += (double)(int64_t)line[1].number;
        for (size_t i = 1; i < count; i++)
            sums[i] += (double)(int64_t)line[1 + i].number;
        place = &places[place->stepped_place];
        line += 1 + count;
        if (line == end || line->head.kind != kind || line->head.count > event_count)
            break;
    }
    parser->position[parser->positions.address] = place->address;
    parser->position[parser->positions.line] = place->line;
    parser->place = (uint32_t)(place - places);
    parser->part_total += total;
    parser->awaits_cost = false;
    return line;
}

/* Spells out the steps as the numbers that they stand for. */
static const union token *as_plain_cost_line(const union token *line, union token *plain)
{
    if (line->head.kind == LINE_COST)
        return line;
    const size_t step_count = line->head.kind == LINE_COST_AFTER_STEP ? 1 : 2;
    plain->head = (struct line_head){.line = line->head.line,
                                     .kind = LINE_COST,
                                     .count = (uint8_t)(step_count + line->head.count),
                                     .relative = (uint8_t)((1U << step_count) - 1)};
    for (size_t i = 0; i < plain->head.count; i++)
        plain[1 + i].number = i < step_count ? (uint64_t)line->head.steps[i] : line[1 + i - step_count].number;
    return plain;
}

/* Reads at least one line that is_stepping_line(), and returns the next. */
static const union token *read_stepping_lines(struct callgrind_parser *parser, const union token *line,
                                              const union token *end, union token *plain)
{
    line = follow_known_steps(parser, line, end);
    if (line == end || !is_stepping_line(parser, line))
        return line;
    const uint32_t from = parser->place;
    read_cost_line(parser, as_plain_cost_line(line, plain));
    if (is_at_place(parser)) {
        struct cost_place *place = &parser->graph.places.items[from];
        place->stepped_place = parser->place;
        memcpy(place->steps, line->head.steps, sizeof place->steps);
    }
    return line + 1 + line->head.count;
}

static void read_lines(struct callgrind_parser *parser, const union token *line, const union token *end)
{
    union token plain[1 + MOST_STEPS + MOST_NUMBERS];
    while (line < end && diag_ok(parser->diag)) {
        if (is_stepping_line(parser, line) && is_at_place(parser)) {
            line = read_stepping_lines(parser, line, end, plain);
            continue;
        }
        if (line->head.kind <= LINE_COST_AFTER_STEPS)
            read_cost_line(parser, as_plain_cost_line(line, plain));
        else
            read_other_line(parser, line);
        line += 1 + line->head.count;
    }
}

/* The end of the file */

/* Whether a last line without a newline is only the start of a cost line, or of a key such as "cfn=". */
static bool is_stump(const struct callgrind_parser *parser, const union token *line)
{
    static const char *const keys[] = {"calls", "cfi", "cfl", "cfn", "cob", "fe", "fi", "fl", "fn", "ob"};
    if (line->head.kind == LINE_COST)
        return line->head.count <= parser->positions.count;
    for (size_t i = 0; line->head.kind == LINE_OTHER && i < COUNT_OF(keys); i++)
        if (slice_equal(text_of(line), slice_head(slice_of(keys[i]), text_of(line).length)))
            return true;
    return false;
}

void callgrind_parser_read(struct callgrind_parser *parser, const struct scanned_block *block)
{
    if (block->tokens.count == 0)
        return;
    const union token *unfinished = block->tokens.items + block->whole_tokens;
    read_lines(parser, block->tokens.items, unfinished);
    if (block->whole_tokens == block->tokens.count || !diag_ok(parser->diag))
        return;
    const char *end_mark = callgrind_missing_end_mark(parser);
    if (is_stump(parser, unfinished))
        parser->awaits_cost = true;
    else if (!end_mark || (unfinished->head.kind == LINE_OTHER && slice_starts(text_of(unfinished), end_mark)))
        read_lines(parser, unfinished, block->tokens.items + block->tokens.count);
}

void callgrind_parser_finish(struct callgrind_parser *parser)
{
    const struct where file = {parser->file_name, 0};
    const char *end_mark = callgrind_missing_end_mark(parser);
    if (end_mark)
        diag_warn_partial(parser->diag, file, "the file is cut off before its '%s' line, so figures are too low",
                          end_mark);
    else if (parser->awaits_cost || parser->call_is_open)
        diag_warn_partial(parser->diag, file, "the file is cut off before a cost line, so figures are too low");
    callgrind_flush_graph(parser);
}

void callgrind_parser_free(struct callgrind_parser *parser)
{
    callgrind_events_free(&parser->events);
    text_free(&parser->thread);
    callgrind_names_free(&parser->names);
    callgrind_graph_free(&parser->graph);
}
