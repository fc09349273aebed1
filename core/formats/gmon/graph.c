/* Samples go to the functions whose bytes they cover. Then, like gprof, each function's time is shared among its
 * callers by their counts of calls, with a cycle taken as one function. */
#include "core/formats/gmon/graph.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "core/base/bytes.h"
#include "core/base/compare.h"
#include "core/base/cycles.h"
#include "core/base/find_or_add.h"
#include "core/base/sort.h"

struct function_figures {
    double self, children, calls;
    bool is_listed;
};

/* A cycle, or a function that is in none. */
struct unit_figures {
    double time, calls_from_outside, calls_within;
};

struct gmon_process {
    struct gmon_program *program;
    struct scope scope;
    column_id column;
    uint32_t shares;

    VECTOR(struct function_figures) functions; /* by function */
    VECTOR(struct edge) arcs;                  /* between functions */
    double_vector arc_calls;
    struct id_map arc_indexes;
    struct cycles cycles;
    struct unit_figures *units; /* by component */
};

/* Addresses */

/* The index in the binary of the function that reaches over an address, or NO_ID; `next` is where that changes. */
static uint32_t symbol_over(const struct binary *binary, uint64_t address, uint64_t *next)
{
    const uint32_t index = binary_function_before(binary, address);
    if (index != NO_ID && address < binary->functions.items[index].reach) {
        *next = binary->functions.items[index].reach;
        return index;
    }
    const size_t following = index == NO_ID ? 0 : (size_t)index + 1;
    *next = following < binary->functions.count ? binary->functions.items[following].start : UINT64_MAX;
    return NO_ID;
}

/* Arcs join the functions that the linker saw, so inlined code counts as the function that it is in. */
static struct symbol_frame outer_frame(struct binary *binary, uint64_t address)
{
    const struct symbol_frames frames = binary_find(binary, address);
    return frames.count > 0 ? frames.items[0] : (struct symbol_frame){0};
}

/* Static functions may share a name and, without debug information, all else: later ones get a serial number. */
static function_id new_function(struct gmon_program *program, uint32_t index)
{
    struct function_spec spec = {.module = slice_of(program->binary->path), .identity = SAME_FILE | SAME_LINE};
    if (index != NO_ID) {
        const struct binary_function *symbol = &program->binary->functions.items[index];
        const struct symbol_frame frame = outer_frame(program->binary, symbol->start);
        spec.name = slice_of(symbol->name);
        spec.file = frame.function_file;
        spec.line = frame.function_line;
    }
    const size_t known = builder_so_far(program->builder)->functions.count;
    const function_id function = builder_function(program->builder, &spec);
    if (function >= known)
        return function;
    spec.serial = index + 1;
    return builder_function(program->builder, &spec);
}

/* NO_ID on failure. */
static function_id list_function(struct gmon_process *process, uint32_t index)
{
    struct gmon_program *program = process->program;
    function_id function = id_map_get(&program->function_ids, index);
    if (function == NO_ID)
        function = new_function(program, index);
    if (function == NO_ID ||
        !diag_allocated(program->diag, id_map_put(&program->function_ids, index, function) &&
                                           vector_extend(&process->functions, (size_t)function + 1, 0)))
        return NO_ID;
    process->functions.items[function].is_listed = true;
    return function;
}

static site_id site_at(struct gmon_program *program, function_id function, uint64_t address)
{
    site_id site = id_map_get(&program->site_ids, address);
    if (site != NO_ID)
        return site;
    const struct symbol_frame frame = outer_frame(program->binary, address);
    const struct site_spec spec = {
        .function = function, .file = frame.file, .line = frame.line, .address = address, .has_address = true};
    site = builder_site(program->builder, &spec);
    return site != NO_ID && diag_allocated(program->diag, id_map_put(&program->site_ids, address, site)) ? site : NO_ID;
}

/* Self time */

static void add_samples(struct gmon_process *process, uint32_t symbol, uint64_t address, double samples)
{
    struct builder *builder = process->program->builder;
    const function_id function = list_function(process, symbol);
    if (function == NO_ID)
        return;
    process->functions.items[function].self += samples;
    const node_id node = builder_node(builder, ROOT_NODE, site_at(process->program, function, address));
    builder_add(builder, process->scope, process->column, FACT_STACK, node, samples);
}

static bool is_in_program(const struct binary *binary, uint64_t address)
{
    for (size_t i = 0; i < binary->segments.count; i++) {
        if (address - binary->segments.items[i].address < binary->segments.items[i].file_size)
            return true;
    }
    return false;
}

/* Real bins are a few bytes wide. Many wide ones would each visit every function. */
static bool count_share(struct gmon_process *process)
{
    enum { MOST_SHARES = 20000000 };
    struct diag *diag = process->program->diag;
    return ++process->shares <= MOST_SHARES
               ? diag_ok(diag)
               : diag_fail(diag, NOWHERE, "the histogram passes the limit of %d shares of a bin in a function",
                           MOST_SHARES);
}

/* A bin is no whole number of bytes wide, and is shared by bytes. Its edges are offsets from `low`. */
static void share_bin(struct gmon_process *process, uint64_t low, double start, double end, double samples)
{
    const double width = end - start;
    uint64_t address = low + (uint64_t)start;
    double left = samples;
    while (left > 0 && count_share(process)) {
        uint64_t next;
        const uint32_t symbol = symbol_over(process->program->binary, address, &next);
        const double edge = (double)(next - low);
        const bool is_last = edge >= end || next <= address;
        const double share = is_last ? left : fmin(left, samples * (edge - start) / width);
        if (share > 0)
            add_samples(process, symbol,
                        symbol == NO_ID && !is_in_program(process->program->binary, address) ? 0 : address, share);
        left -= share;
        start = edge;
        address = next;
    }
}

/* Returns the number of samples. */
static double add_histogram(struct gmon_process *process, const struct gmon_histogram *histogram, bool big_endian)
{
    const double width = fmin((double)(histogram->high - histogram->low), 0x1p63) / histogram->bin_count;
    struct bytes bins = {.rest = histogram->bins, .big_endian = big_endian};
    double total = 0;
    for (uint32_t bin = 0; bins.rest.length >= GMON_BIN_SIZE; bin++) {
        const double samples = (double)bytes_uint(&bins, GMON_BIN_SIZE);
        if (samples > 0 && diag_step(process->program->diag, 0))
            share_bin(process, histogram->low, bin * width, (bin + 1.0) * width, samples);
        total += samples;
    }
    return total;
}

/* Calls */

static void add_arc(struct gmon_process *process, const struct gmon_arc *record)
{
    const struct binary *binary = process->program->binary;
    uint64_t next;
    const function_id callee = list_function(process, symbol_over(binary, record->to, &next));
    const function_id caller = list_function(process, symbol_over(binary, record->from, &next));
    if (caller == NO_ID || callee == NO_ID)
        return;
    const uint32_t index = find_or_add_by_number(&process->arcs, &process->arc_indexes, id_pair(caller, callee), 0);
    if (!diag_allocated(process->program->diag,
                        index != NO_ID && vector_extend(&process->arc_calls, process->arcs.count, 0)))
        return;
    process->arcs.items[index] = (struct edge){caller, callee};
    process->arc_calls.items[index] += record->count;
    process->functions.items[callee].calls += record->count;
}

/* Propagation */

static int compare_callers(const void *context, uint32_t a, uint32_t b)
{
    const struct gmon_process *process = context;
    const uint32_t *unit_of = process->cycles.of_vertex;
    const uint32_t first = unit_of[process->arcs.items[a].from], second = unit_of[process->arcs.items[b].from];
    return THREE_WAY(first, second);
}

static void sum_units(struct gmon_process *process)
{
    const uint32_t *unit_of = process->cycles.of_vertex;
    for (function_id function = 0; function < process->functions.count; function++)
        process->units[unit_of[function]].time += process->functions.items[function].self;
    for (size_t i = 0; i < process->arcs.count; i++) {
        const struct edge arc = process->arcs.items[i];
        struct unit_figures *unit = &process->units[unit_of[arc.to]];
        if (unit_of[arc.from] != unit_of[arc.to])
            unit->calls_from_outside += process->arc_calls.items[i];
        else if (arc.from != arc.to)
            unit->calls_within += process->arc_calls.items[i];
    }
}

/* The callee's unit must have all its time by now. Where calls are missing, the others would get their share. */
static void propagate_arc(struct gmon_process *process, uint32_t index, bool has_all_calls)
{
    struct builder *builder = process->program->builder;
    const struct edge ends = process->arcs.items[index];
    const double calls = process->arc_calls.items[index];
    const arc_id arc = builder_arc(builder, builder_plain_site(builder, ends.from), ends.to);
    builder_add(builder, process->scope, COLUMN_CALLS, FACT_ARC, arc, calls);

    struct unit_figures *caller = &process->units[process->cycles.of_vertex[ends.from]];
    const struct unit_figures *callee = &process->units[process->cycles.of_vertex[ends.to]];
    if (caller == callee || !has_all_calls)
        return;
    const double cost = callee->calls_from_outside > 0 ? callee->time * (calls / callee->calls_from_outside) : 0;
    caller->time += cost;
    process->functions.items[ends.from].children += cost;
    builder_add(builder, process->scope, process->column, FACT_ARC, arc, cost);
}

static bool propagate(struct gmon_process *process, bool has_all_calls)
{
    const size_t count = process->arcs.count;
    if (!cycles_find(&process->cycles, (uint32_t)process->functions.count, process->arcs.items, count))
        return false;
    process->units = memory_zeroed(process->cycles.count, sizeof *process->units);
    uint32_t *order = sorted_ids(count, compare_callers, process);
    const bool ok = process->units && order;
    if (ok)
        sum_units(process);
    for (size_t i = 0; ok && i < count; i++)
        propagate_arc(process, order[i], has_all_calls);
    memory_free(order);
    return ok;
}

/* A function that nothing calls was called from outside the program, an unknown number of times. */
static void write_functions(const struct gmon_process *process, bool has_all_calls)
{
    struct builder *builder = process->program->builder;
    for (function_id id = 0; id < process->functions.count; id++) {
        const struct function_figures *function = &process->functions.items[id];
        if (!function->is_listed)
            continue;
        builder_add(builder, process->scope, process->column, FACT_SELF, id, function->self);
        if (function->calls > 0)
            builder_add(builder, process->scope, COLUMN_CALLS, FACT_SELF, id, function->calls);
        if (has_all_calls)
            builder_add(builder, process->scope, process->column, FACT_TOTAL, id, function->self + function->children);
        if (has_all_calls && cycles_contain(&process->cycles, id))
            builder_add(builder, process->scope, process->column, FACT_TOTAL_IS_ESTIMATE, id, 1);
    }
}

/* The cycles are numbered from the callers down. */
static bool describe_cycles(const struct gmon_process *process, double rate)
{
    const struct cycles *cycles = &process->cycles;
    struct builder *builder = process->program->builder;
    const struct profile *profile = builder_so_far(builder);
    struct text *members = memory_zeroed(cycles->count, sizeof *members);
    if (!members)
        return false;
    for (function_id id = 0; id < process->functions.count; id++) {
        struct text *list = &members[cycles->of_vertex[id]];
        if (cycles_contain(cycles, id))
            text_format(list, "%s%s", list->length ? ", " : "",
                        profile_string(profile, profile->functions.items[id].name));
    }
    bool ok = true;
    for (uint32_t id = cycles->count, number = 0; id-- > 0;) {
        const struct unit_figures *unit = &process->units[id];
        if (cycles->sizes[id] > 1) {
            char key[32];
            snprintf(key, sizeof key, "cycle %" PRIu32, ++number);
            builder_metadata_format(builder, key, "%.2f seconds, %.0f calls from outside and %.0f within; members: %s",
                                    unit->time / rate, unit->calls_from_outside, unit->calls_within,
                                    text_string(&members[id]));
        }
        ok = ok && !members[id].failed;
        text_free(&members[id]);
    }
    memory_free(members);
    return ok;
}

bool gmon_add_process(struct gmon_program *program, const struct gmon_records *records, struct scope scope,
                      column_id column)
{
    struct gmon_process process = {.program = program, .scope = scope, .column = column};
    struct diag *diag = program->diag;
    double samples = 0;
    for (size_t i = 0; i < records->histograms.count; i++)
        samples += add_histogram(&process, &records->histograms.items[i], records->is_big_endian);
    for (size_t i = 0; i < records->arcs.count && diag_step(diag, 0); i++)
        add_arc(&process, &records->arcs.items[i]);

    const bool has_all_calls = !records->is_partial;
    if (diag_ok(diag) && diag_allocated(diag, propagate(&process, has_all_calls))) {
        write_functions(&process, has_all_calls);
        builder_state_total(program->builder, scope, column, samples, 0.5);
        if (scope.thread == NO_ID && has_all_calls && diag_ok(diag))
            diag_allocated(diag,
                           describe_cycles(&process, builder_so_far(program->builder)->columns.items[column].divisor));
    }
    vector_free(&process.functions);
    vector_free(&process.arcs);
    vector_free(&process.arc_calls);
    id_map_free(&process.arc_indexes);
    cycles_free(&process.cycles);
    memory_free(process.units);
    return diag_ok(diag);
}

void gmon_program_free(struct gmon_program *program)
{
    binary_close(program->binary);
    id_map_free(&program->function_ids);
    id_map_free(&program->site_ids);
}
