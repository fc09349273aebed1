/* The metrics of a dump. malloc's memory lies inside what tcmalloc has mapped, so the whole shows the malloc rows in
 * place of those mmap rows, and the difference as "[tcmalloc unused]". */
#include "core/formats/dmprof/ledger.h"

#include <math.h>

#include "core/formats/shared/metric_table.h"

static const size_t PREFETCH_DISTANCE = 16; /* in rows */

static const char *const column_names[DMPROF_COLUMNS] = {
    [MALLOC_RSS] = "malloc rss",
    [MALLOC_VSS] = "malloc vss",
    [MALLOC_BLOCKS] = "malloc blocks",
    [MALLOC_ALLOCATIONS] = "malloc allocations",
    [MMAP_RSS] = "mmap rss",
    [MMAP_VSS] = "mmap vss",
    [INNER_MMAP_RSS] = "inner mmap rss",
    [DOUBTFUL_RSS] = "doubtful rss",
    [PARTS_RSS] = "parts rss",
    [PARTS_VSS] = "parts vss",
};

static const struct metric_plan {
    struct metric_spec spec;
    unsigned column_count;
    enum dmprof_column columns[3];
} metric_plans[] = {
    {STACK_METRIC("rss", UNIT_BYTES, "Resident or swapped memory of the whole process.", .companion = "vss"),
     3,
     {PARTS_RSS, MALLOC_RSS, MMAP_RSS}},
    {STACK_METRIC("vss", UNIT_BYTES, "Address space of the whole process.", .companion = "rss"),
     3,
     {PARTS_VSS, MALLOC_VSS, MMAP_VSS}},
    {STACK_METRIC("malloc", UNIT_BYTES, "Resident or swapped bytes of the blocks from malloc."),
     2,
     {MALLOC_RSS, DOUBTFUL_RSS}},
    {STACK_METRIC("mmap", UNIT_BYTES, "Resident or swapped bytes from mmap, tcmalloc's own too."),
     2,
     {MMAP_RSS, INNER_MMAP_RSS}},
    {STACK_METRIC("heap", UNIT_BYTES, "Live bytes from malloc, resident or not."), 1, {MALLOC_VSS}},
    {STACK_METRIC("blocks", UNIT_COUNT, "Live blocks from malloc."), 1, {MALLOC_BLOCKS}},
    {STACK_METRIC("allocations", UNIT_COUNT, "Calls of malloc so far, but not by stacks that have freed everything."),
     1,
     {MALLOC_ALLOCATIONS}},
};

static void declare_metrics(struct ledger *ledger)
{
    struct account *account = &ledger->account;
    for (size_t i = 0; i < DMPROF_COLUMNS; i++)
        account->columns[i] = builder_column(account->builder, slice_of(column_names[i]), 1);
    for (const struct metric_plan *plan = metric_plans; plan < metric_plans + COUNT_OF(metric_plans); plan++) {
        const bool is_of_whole = plan->spec.companion != NULL;
        column_id columns[COUNT_OF(plan->columns)];
        for (size_t i = 0; i < plan->column_count; i++)
            columns[i] = account->columns[plan->columns[i]];
        if (is_of_whole || ledger->buckets)
            builder_metric_of_columns(account->builder, &plan->spec, columns,
                                      is_of_whole && ledger->components ? 1 : plan->column_count);
    }
}

/* Takes all the room that any dump may need. */
static bool make_room_for_rows(struct ledger *ledger)
{
    const struct buckets *buckets = ledger->buckets;
    if (buckets->types.count &&
        !vector_extend(&ledger->last_dump_of_stack, 2 * stack_tree_count(&buckets->stacks), 0xff))
        return false;
    for (size_t i = 0; i < MALLOC_COLUMNS; i++)
        if (!vector_reserve(&ledger->values[i], buckets->list.count))
            return false;
    return vector_reserve(&ledger->nodes, buckets->list.count) &&
           vector_extend(&ledger->position_of_node, builder_so_far(ledger->account.builder)->nodes.count, 0xff);
}

bool dmprof_open_ledger(struct ledger *ledger, struct reading *reading, const struct buckets *buckets,
                        struct components *components)
{
    ledger->account = (struct account){.builder = reading->builder, .diag = reading->diag};
    ledger->buckets = buckets;
    ledger->components = components;
    declare_metrics(ledger);
    builder_renumber_snapshots(reading->builder);
    return (!buckets || diag_allocated(reading->diag, make_room_for_rows(ledger))) && diag_ok(reading->diag);
}

static void enter_malloc(struct ledger *ledger, node_id node, const struct entry *entry)
{
    const double values[MALLOC_COLUMNS] = {
        [MALLOC_RSS] = entry->size.rss,
        [MALLOC_VSS] = entry->size.vss,
        [MALLOC_BLOCKS] = entry->blocks,
        [MALLOC_ALLOCATIONS] = entry->allocations,
    };
    uint32_t position = ledger->position_of_node.items[node];
    if (position != NO_ID) {
        for (size_t i = 0; i < MALLOC_COLUMNS; i++)
            ledger->values[i].items[position] += values[i];
    } else {
        position = ledger->position_of_node.items[node] = (uint32_t)ledger->nodes.count++;
        ledger->nodes.items[position] = node;
        for (size_t i = 0; i < MALLOC_COLUMNS; i++)
            ledger->values[i].items[position] = values[i];
    }
    footprint_add(&ledger->account.whole, entry->size);
}

static void enter_mmap(struct ledger *ledger, const struct bucket *bucket, struct footprint size)
{
    struct account *account = &ledger->account;
    if (bucket->owner == OWNER_PROGRAM) {
        account_add(account, MMAP_RSS, bucket->node, size.rss);
        account_add(account, MMAP_VSS, bucket->node, size.vss);
        footprint_add(&account->whole, size);
    } else {
        account_add(account, INNER_MMAP_RSS, bucket->node, size.rss);
        if (bucket->owner != OWNER_UNKNOWN)
            footprint_add(bucket->owner == OWNER_PROFILER ? &ledger->profiler : &ledger->allocator, size);
    }
}

static inline void enter_entry(struct ledger *ledger, const struct entry *entry, bool is_mmap)
{
    const struct bucket *bucket = &ledger->buckets->list.items[entry->bucket];
    footprint_add(is_mmap ? &ledger->mmap_rows : &ledger->malloc_rows, entry->size);
    if (ledger->components)
        dmprof_enter_component_row(ledger->components, &ledger->account, entry, is_mmap);
    else if (is_mmap)
        enter_mmap(ledger, bucket, entry->size);
    else
        enter_malloc(ledger, bucket->node, entry);
}

/* Only as much as malloc's other rows leave of its stated sum adds to the whole process: the rest was mapped, maybe for
 * malloc itself. The metric malloc has every row that is not known to be of mmap. */
static void enter_rows_of_lost_buckets(struct ledger *ledger)
{
    struct entry *entry = &ledger->of_lost_buckets;
    const struct footprint *handed_out = dmprof_statistic(ledger->account.dump, "profiled-malloc");
    const struct footprint room = handed_out ? footprint_excess(*handed_out, ledger->malloc_rows) : entry->size;
    if (entry->size.rss > room.rss) {
        account_add(&ledger->account, DOUBTFUL_RSS, ledger->buckets->list.items[UNLISTED_BUCKET].node,
                    entry->size.rss - room.rss);
        diag_warn(ledger->account.diag, (struct where){ledger->account.dump->name, 0},
                  "in the metric malloc, [no bucket] has all rows without a bucket, and %.0f bytes of them are mmap's",
                  entry->size.rss - room.rss);
    }
    if (entry->size.vss > room.vss || entry->size.rss > room.rss)
        *entry = (struct entry){.size = {fmin(entry->size.vss, room.vss), fmin(entry->size.rss, room.rss)}};
    if (entry->size.vss > 0)
        enter_entry(ledger, entry, false);
    *entry = (struct entry){.bucket = UNLISTED_BUCKET};
}

static inline void enter_row(struct ledger *ledger, const struct row *row, enum bucket_kind section)
{
    const struct bucket *bucket = &ledger->buckets->list.items[row->bucket];
    const bool is_mmap = (section == KIND_UNSTATED ? bucket->kind : section) == KIND_MMAP;
    struct entry entry = {
        .bucket = row->bucket,
        .size = {row->figures[ROW_VIRTUAL], row->figures[ROW_COMMITTED]},
        .blocks = row->figures[ROW_ALLOCS] - row->figures[ROW_FREES],
        .allocations = row->figures[ROW_ALLOCS],
    };
    /* Type profiling splits a stack's resident bytes among its buckets, but repeats the other figures in each. */
    if (bucket->type != NO_ID) {
        uint32_t *last_dump = &ledger->last_dump_of_stack.items[2 * (size_t)bucket->stack + is_mmap];
        if (*last_dump == ledger->dump_count)
            entry.size.vss = entry.blocks = entry.allocations = 0;
        *last_dump = ledger->dump_count;
    }
    const bool is_lost = row->bucket == UNLISTED_BUCKET && entry.size.vss > LARGEST_UNLISTED_BUCKET;
    if (is_lost)
        diag_warn_partial(
            ledger->account.diag, (struct where){ledger->account.dump->name, 0},
            "a .buckets file is missing or cut off, so memory whose stack it held is under [no bucket] or [no detail]");
    if (is_lost && section == KIND_UNSTATED) {
        footprint_add(&ledger->of_lost_buckets.size, entry.size);
        ledger->of_lost_buckets.blocks += entry.blocks;
        ledger->of_lost_buckets.allocations += entry.allocations;
    } else {
        enter_entry(ledger, &entry, is_mmap);
    }
}

static void enter_section(struct ledger *ledger, enum bucket_kind section)
{
    const struct rows *rows = &ledger->account.dump->rows[section];
    const struct bucket *buckets = ledger->buckets->list.items;
    for (size_t i = 0; i < rows->narrow.count; i++) {
        const struct narrow_row *narrow = &rows->narrow.items[i];
        /* Rows come in no order, so without this each would wait for memory twice. */
        if (i + 2 * PREFETCH_DISTANCE < rows->narrow.count) {
            __builtin_prefetch(&buckets[narrow[2 * PREFETCH_DISTANCE].bucket]);
            __builtin_prefetch(&ledger->position_of_node.items[buckets[narrow[PREFETCH_DISTANCE].bucket].node]);
        }
        const uint32_t *figures = narrow->figures;
        enter_row(ledger, &(struct row){narrow->bucket, {figures[0], figures[1], figures[2], figures[3]}}, section);
    }
    for (size_t i = 0; i < rows->wide.count; i++)
        enter_row(ledger, &rows->wide.items[i], section);
}

static void enter_rows(struct ledger *ledger)
{
    struct account *account = &ledger->account;
    for (enum bucket_kind section = KIND_UNSTATED; section <= KIND_MMAP; section++)
        enter_section(ledger, section);
    enter_rows_of_lost_buckets(ledger);
    for (size_t i = 0; ledger->nodes.count && i < MALLOC_COLUMNS; i++)
        builder_add_all(account->builder, account->scope, account->columns[i], FACT_STACK, ledger->nodes.items,
                        ledger->values[i].items, ledger->nodes.count);
    for (size_t i = 0; i < ledger->nodes.count; i++)
        ledger->position_of_node.items[ledger->nodes.items[i]] = NO_ID;
    ledger->nodes.count = 0;
}

static void enter_part(struct account *account, const char *prefix, struct slice name, struct footprint size)
{
    if (size.rss != 0 || size.vss != 0)
        dmprof_account_add_part(account, dmprof_account_part_node(account, prefix, name, (struct slice){0}), size);
}

static void enter_parts(struct ledger *ledger)
{
    struct account *account = &ledger->account;
    const struct dump *dump = account->dump;
    enter_part(account, "", SLICE("profiler"), ledger->profiler);
    enter_part(account, "", SLICE("tcmalloc unused"), dmprof_account_unused(account, ledger->allocator));
    struct slice kind = {0};
    for (size_t i = 0; i < dump->statistics.count; i++)
        if (dmprof_is_unhooked_statistic(&dump->statistics.items[i], &kind))
            enter_part(account, "unhooked ", kind, dump->statistics.items[i].size);
    enter_part(
        account, "", SLICE("no detail"),
        dmprof_account_settle(account, *dmprof_statistic(dump, "total"), ledger->allocator,
                              "without names, tcmalloc's own mmap calls cannot be told from the program's. Run dmprof "
                              "once beside the binaries, which leaves the names in files"));
}

static void enter_statistics(const struct account *account)
{
    struct text name = {0};
    for (size_t i = 0; i < 2 * account->dump->statistics.count; i++) {
        const struct dump_statistic *statistic = &account->dump->statistics.items[i / 2];
        const bool is_rss = i % 2 == 0;
        text_truncate(&name, 0);
        text_append(&name, statistic->name);
        text_append_string(&name, is_rss ? " rss" : " vss");
        builder_observe(account->builder, account->scope,
                        builder_counter(account->builder, text_slice(&name), UNIT_BYTES, 1),
                        is_rss ? statistic->size.rss : statistic->size.vss);
    }
    diag_allocated(account->diag, !name.failed);
    text_free(&name);
}

/* The time and reason of later dumps are in their snapshots. */
static void enter_metadata(const struct ledger *ledger)
{
    const struct dump *dump = ledger->account.dump;
    for (size_t i = 0; i < dump->meta.count; i++) {
        const struct meta_line *meta = &dump->meta.items[i];
        if (ledger->dump_count == 0 || !(slice_is(meta->key, "Time") || slice_is(meta->key, "Reason")))
            builder_metadata(ledger->account.builder, slice_is(meta->key, "CommandLine") ? SLICE("command") : meta->key,
                             meta->value);
    }
    builder_metadata_format(ledger->account.builder, "dump version", "%u", (unsigned)dump->version);
}

/* A dump has no end mark, so a cut between two rows shows only in their sum. */
static void check_completeness(const struct ledger *ledger)
{
    const struct dump *dump = ledger->account.dump;
    const struct footprint *mapped = dmprof_statistic(dump, "profiled-mmap");
    const struct footprint *handed_out = dmprof_statistic(dump, "profiled-malloc");
    const struct where where = {dump->name, 0};
    if (dump->is_cut)
        diag_warn_partial(ledger->account.diag, where, "the dump is cut off: what it lost is under [no detail]");
    else if (ledger->buckets &&
             ((mapped && ledger->mmap_rows.rss < 0.99 * mapped->rss) ||
              (handed_out && (ledger->malloc_rows.rss < handed_out->rss || ledger->malloc_rows.vss < handed_out->vss))))
        diag_warn_partial(ledger->account.diag, where,
                          "the rows hold less than the dump states, so some rows or buckets are lost");
}

void dmprof_enter_dump(struct ledger *ledger, const struct dump *dump)
{
    struct account *account = &ledger->account;
    if (dump->has_time && !ledger->has_time) {
        ledger->has_time = true;
        ledger->first_milliseconds = dump->milliseconds;
        builder_time_unit(account->builder, "seconds");
    }
    struct snapshot snapshot = {
        .number = ledger->dump_count,
        .time = dump->has_time ? (dump->milliseconds - ledger->first_milliseconds) / 1000 : 0,
        .label = builder_string(account->builder, dump->reason),
        .has_time = dump->has_time,
        .has_stacks = true,
    };
    account->dump = dump;
    account->scope = IN_SNAPSHOT(builder_snapshot(account->builder, &snapshot));
    for (size_t i = 0; i < DMPROF_COLUMNS; i++)
        account->series[i] = builder_series(account->builder, account->scope, account->columns[i], FACT_STACK);
    account->seconds = dump->has_time ? snapshot.time : NAN;
    account->whole = ledger->profiler = ledger->allocator = ledger->mmap_rows = ledger->malloc_rows =
        (struct footprint){0};

    enter_metadata(ledger);
    enter_statistics(account);
    if (ledger->buckets && diag_ok(account->diag))
        enter_rows(ledger);
    check_completeness(ledger);
    if (ledger->components)
        dmprof_finish_components(ledger->components, account);
    else
        enter_parts(ledger);

    snapshot.weight = account->whole.rss;
    builder_snapshot(account->builder, &snapshot);
    builder_pack(account->builder);
    ledger->dump_count++;
}

void dmprof_free_ledger(struct ledger *ledger)
{
    vector_free(&ledger->last_dump_of_stack);
    vector_free(&ledger->nodes);
    for (size_t i = 0; i < MALLOC_COLUMNS; i++)
        vector_free(&ledger->values[i]);
    vector_free(&ledger->position_of_node);
}
