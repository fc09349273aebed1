/* Heap snapshots from valgrind's massif, and the files of heaptrack and --xtree-memory-file that share its grammar. */
#include <inttypes.h>

#include "core/base/limits.h"
#include "core/formats/massif/block.h"
#include "core/formats/shared/metric_table.h"

struct time_unit {
    const char *written, *name;
    double divisor;
};

static const struct time_unit time_units[] = {
    {"i", "instructions", 1},
    {"B", "bytes", 1},
    {"ms", "seconds", 1000},
    {"s", "seconds", 1},
};

static const struct {
    struct metric_spec metric;
    const char *only_row; /* the heap has a tree instead */
} memory_kinds[MASSIF_MEMORY_KINDS] = {
    [MASSIF_HEAP] = {STACK_METRIC("heap", UNIT_BYTES, "Bytes that the program asked for and still holds."), NULL},
    [MASSIF_HEAP_EXTRA] = {STACK_METRIC("heap_extra", UNIT_BYTES, "The allocator's bookkeeping and rounding."),
                           "[heap extra]"},
    [MASSIF_STACKS] = {STACK_METRIC("stacks", UNIT_BYTES,
                                    "Bytes on the threads' stacks; measured only with --stacks=yes."),
                       "[stacks]"},
};

static const struct metric_spec all_memory =
    STACK_METRIC("memory", UNIT_BYTES, "Heap, extra and stacks together: the height of ms_print's graph.");

/* What the blocks, in order, have shown of the file. */
struct massif {
    VECTOR(struct snapshot) snapshots; /* their times are still in the file's unit */
    const struct time_unit *time_unit; /* or NULL */
    bool has_bytes[MASSIF_MEMORY_KINDS];
    bool counts_pages;
    bool is_xtree; /* its "snapshots" are metrics, not moments */
    struct strings xtree_metrics;
};

static bool has_line_starting(struct slice text, const char *start)
{
    for (struct slice line; slice_take_line(&text, &line);)
        if (slice_starts(slice_trim_start(line), start))
            return true;
    return false;
}

static bool is_ms_print_report(struct slice head)
{
    return has_line_starting(head, "Massif arguments:") && has_line_starting(head, "ms_print arguments:");
}

static enum certainty probe(const struct source_head *head)
{
    const struct slice text = head->text;
    if (has_line_starting(text, "desc:") && has_line_starting(text, "time_unit:"))
        return SIGNATURE;
    if (has_line_starting(text, "snapshot=") && has_line_starting(text, "mem_heap_B="))
        return SIGNATURE;
    return is_ms_print_report(text) ? ONLY_TO_EXPLAIN : NOT_MINE;
}

/* Each file is a process, and the snapshots of two cannot be added. */
static enum membership membership(const struct source_head *head, struct text *key)
{
    if (has_line_starting(head->text, "desc: xtree.") || is_ms_print_report(head->text))
        return RUN_OF_ITS_OWN;
    text_append_string(key, head->source->name);
    return PART_OF_SERIES;
}

static void add_header(struct massif *massif, struct builder *builder, const struct massif_block *block)
{
    if (block->command.length)
        builder_metadata(builder, SLICE("command"), text_slice(&block->command));
    for (size_t i = 0; i < block->descriptions.count; i++) {
        const struct slice description = slice_of(block->descriptions.items[i]);
        if (slice_starts(description, "xtree."))
            massif->is_xtree = true;
        else
            builder_metadata(builder, SLICE("options"), description);
        if (slice_has(description, "--pages-as-heap=yes"))
            massif->counts_pages = true;
    }
    for (size_t i = 0; block->time_unit && i < COUNT_OF(time_units); i++)
        if (strcmp(block->time_unit, time_units[i].written) == 0)
            massif->time_unit = &time_units[i];
}

static void declare_metrics(const struct massif *massif, struct builder *builder, column_id *columns)
{
    for (size_t kind = 0; kind < MASSIF_MEMORY_KINDS; kind++) {
        struct metric_spec metric = memory_kinds[kind].metric;
        if (kind == MASSIF_HEAP && massif->counts_pages)
            metric.description = "All pages that the process has mapped, whether it uses them or not.";
        columns[kind] = builder_metric(builder, &metric);
    }
    builder_metric_of_columns(builder, &all_memory, columns, MASSIF_MEMORY_KINDS);
}

static void add_tree(struct piece *piece, const struct massif_snapshot *snapshot, struct scope scope, column_id column)
{
    const struct massif_block *block = piece->result;
    const uint32_t series = builder_series(piece->builder, scope, column, FACT_STACK);
    for (size_t i = 0; i < snapshot->share_count; i++) {
        const struct massif_share *share = &block->shares.items[snapshot->first_share + i];
        builder_add_to(piece->builder, series, share->stack, (double)share->bytes);
    }
    builder_state_total(piece->builder, scope, column, (double)snapshot->bytes[MASSIF_HEAP], 0);
}

static void add_snapshot(struct piece *piece, const struct massif_snapshot *parsed, const column_id *columns)
{
    struct massif *massif = piece->context;
    struct builder *builder = piece->builder;
    struct snapshot snapshot = {.number = parsed->number,
                                .time = parsed->time,
                                .has_time = parsed->has_time,
                                .has_stacks = parsed->root_label != NULL,
                                .is_marked = parsed->is_marked};
    if (massif->snapshots.count && snapshot.number <= vector_last(&massif->snapshots).number) {
        const struct where where = {piece->stream->name, parsed->line};
        snapshot.number = vector_last(&massif->snapshots).number + 1;
        if (snapshot.number == 0) {
            diag_fail(piece->diag, where, "the snapshots' numbers pass 64 bits");
            return;
        }
        diag_warn(piece->diag, where, "snapshot %" PRIu64 " is out of order, and is shown as number %" PRIu64,
                  parsed->number, snapshot.number);
    }
    for (size_t kind = 0; kind < MASSIF_MEMORY_KINDS; kind++) {
        snapshot.weight += (double)parsed->bytes[kind];
        massif->has_bytes[kind] |= parsed->bytes[kind] > 0;
    }
    diag_allocated(piece->diag, vector_push(&massif->snapshots, snapshot));

    const struct scope scope = IN_SNAPSHOT(builder_snapshot(builder, &snapshot));
    add_tree(piece, parsed, scope, columns[MASSIF_HEAP]);
    for (size_t kind = MASSIF_HEAP_EXTRA; kind < MASSIF_MEMORY_KINDS; kind++) {
        if (parsed->bytes[kind]) {
            const node_id row =
                builder_node(builder, ROOT_NODE, builder_named_site(builder, memory_kinds[kind].only_row));
            builder_add(builder, scope, columns[kind], FACT_STACK, row, (double)parsed->bytes[kind]);
        }
        builder_state_total(builder, scope, columns[kind], (double)parsed->bytes[kind], 0);
    }
}

/* The root's label names the metric: "totB : total allocated Bytes". */
static void add_xtree_metric(struct piece *piece, const struct massif_snapshot *snapshot)
{
    struct massif *massif = piece->context;
    struct slice label = slice_of(snapshot->root_label);
    const struct slice name = slice_take_word(&label);
    if (name.length == 0)
        return;
    if (strings_find(&massif->xtree_metrics, name) != NO_ID || strings_count(&massif->xtree_metrics) == LIMIT_METRICS) {
        diag_warn_partial(piece->diag, (struct where){piece->stream->name, snapshot->line},
                          "left out the tree of '%.*s', which is a repeat or one too many", SLICE_SHOWN(name));
        return;
    }
    diag_allocated(piece->diag, strings_intern(&massif->xtree_metrics, name) != NO_ID);
    label = slice_trim_start(label);
    const struct metric_spec metric = {.name = name,
                                       .description = slice_take(&label, ": ") ? label.data : NULL,
                                       .unit = slice_ends(name, "B") ? UNIT_BYTES : UNIT_COUNT,
                                       .detail = DETAIL_STACKS};
    add_tree(piece, snapshot, WHOLE_RUN, builder_metric(piece->builder, &metric));
}

static void add_block(struct piece *piece)
{
    struct massif *massif = piece->context;
    const struct massif_block *block = piece->result;
    add_header(massif, piece->builder, block);
    column_id columns[MASSIF_MEMORY_KINDS] = {0};
    if (!massif->is_xtree)
        declare_metrics(massif, piece->builder, columns);
    for (size_t i = 0; i < block->snapshots.count && diag_ok(piece->diag); i++) {
        if (massif->is_xtree)
            add_xtree_metric(piece, &block->snapshots.items[i]);
        else
            add_snapshot(piece, &block->snapshots.items[i], columns);
        builder_pack(piece->builder);
    }
}

static void join_block(struct piece *piece)
{
    if (piece->result && diag_ok(piece->diag))
        add_block(piece);
    massif_block_free(piece->result);
}

/* The peak is the largest snapshot that has a tree. One that has none may be far larger, which the user must know. */
static void tell_of_larger_snapshot(const struct massif *massif, struct reading *reading, const char *file)
{
    const struct snapshot *largest = massif->snapshots.items, *peak = NULL;
    for (size_t i = 0; i < massif->snapshots.count; i++) {
        const struct snapshot *snapshot = &massif->snapshots.items[i];
        if (snapshot->weight > largest->weight)
            largest = snapshot;
        if (snapshot->has_stacks && (!peak || snapshot->weight > peak->weight))
            peak = snapshot;
    }
    if (!peak || largest->weight <= peak->weight)
        return;
    builder_metadata_format(reading->builder, "larger than the peak",
                            "snapshot %" PRIu64 ", %.0f bytes, without a tree", largest->number, largest->weight);
    const double usual_peak_inaccuracy = 0.01;
    if (largest->weight > peak->weight * (1 + usual_peak_inaccuracy))
        diag_warn(reading->diag, (struct where){file, 0},
                  "snapshot %" PRIu64 " (%.0f bytes) is larger than the peak shown (%.0f bytes) but has no tree; "
                  "record with --detailed-freq=1 to see what holds it",
                  largest->number, largest->weight, peak->weight);
}

/* Times get their unit only now, since heaptrack writes the header last. */
static void finish_timeline(const struct massif *massif, struct reading *reading, const char *file)
{
    if (massif->time_unit) {
        builder_time_unit(reading->builder, massif->time_unit->name);
        builder_metadata(reading->builder, SLICE("time unit"), slice_of(massif->time_unit->name));
        for (size_t i = 0; i < massif->snapshots.count; i++) {
            struct snapshot snapshot = massif->snapshots.items[i];
            snapshot.time /= massif->time_unit->divisor;
            builder_snapshot(reading->builder, &snapshot);
        }
    }
    if (!massif->has_bytes[MASSIF_HEAP] && massif->has_bytes[MASSIF_STACKS])
        builder_prefer_metric(reading->builder, SLICE("stacks"));
    if (massif->counts_pages)
        builder_advise(reading->builder, ADVICE_BLIND_SPOTS,
                       "These are mapped pages, used or not; malloc shows only where it grows its pool.");
    tell_of_larger_snapshot(massif, reading, file);
}

static bool read_stream(struct reading *reading, struct stream *stream)
{
    const struct where file = {stream->name, 0};
    const struct slice head = slice_head(stream_peek(stream, SOURCE_HEAD_SIZE), SOURCE_HEAD_SIZE);
    if (is_ms_print_report(head) && !has_line_starting(head, "snapshot="))
        return diag_fail(reading->diag, file,
                         "this is ms_print's report, not the profile; open the massif.out file that it was made from");

    struct massif massif = {0};
    const struct piece_plan plan = {
        .read = massif_block_read, .join = join_block, .cut = massif_block_cut, .context = &massif};
    if (read_blocks(reading, stream, &plan)) {
        if (massif.snapshots.count)
            finish_timeline(&massif, reading, stream->name);
        else if (strings_count(&massif.xtree_metrics) == 0)
            diag_fail(reading->diag, file, "the massif file holds no whole snapshot");
    }
    vector_free(&massif.snapshots);
    strings_free(&massif.xtree_metrics);
    return diag_ok(reading->diag);
}

const struct reader reader_massif = {
    .name = "massif",
    .summary = "heap snapshots from valgrind's massif",
    .probe = probe,
    .read_stream = read_stream,
    .mode = STREAM_TEXT,
    .membership = membership,
    .advice =
        {
            [ADVICE_BLIND_SPOTS] = "Massif sees malloc and new, but not mmap, static data or stacks. To count every "
                                   "page:\nvalgrind --tool=massif --pages-as-heap=yes PROGRAM",
            [ADVICE_STACKS] = "Massif keeps a tree for only one snapshot in ten. To keep all:\n"
                              "valgrind --tool=massif --detailed-freq=1 PROGRAM",
            [ADVICE_THREADS] = "Massif does not record which thread allocated.",
            [ADVICE_TIMELINE] = "An xtree file holds one moment. For memory over time:\nvalgrind --tool=massif PROGRAM",
            [ADVICE_SOURCE] = "Massif names files and lines where the program has debug data (-g). For whole paths:\n"
                              "valgrind --tool=massif --fullpath-after= PROGRAM",
        },
};
