/* Sorts the rows and regions of each dump into a policy's components. */
#include "core/formats/dmprof/components.h"

#include "core/formats/dmprof/formulas.h"
#include "core/formats/load/pieces.h"

enum { ITEMS_PER_PIECE = 2048 };

#define ALLOCATOR_COMPONENT "mmap-tcmalloc"

struct component {
    struct slice name;
    const struct formula *formula; /* NULL if rules fill it */
    bool is_marker;
    bool adds_up;
    struct footprint size; /* in the dump in hand */
    bool has_items;
};

/* Where a malloc bucket's figures go. Only resident bytes are known by type, so the rest of a stack whose types fall
 * in different components belongs to none of them. */
struct placement {
    uint32_t component, shared_component;
    node_id node, shared_node;
};

struct components {
    const struct policy *policy;
    const struct buckets *buckets;
    const struct bucket_names *names;
    struct builder *builder;
    struct diag *diag;

    struct strings ids; /* the policy's components, with the same ids, and then those that only the dumps need */
    VECTOR(struct component) list;
    struct placement *placements;   /* by bucket */
    clue_set (*clues)[PLACE_TEXTS]; /* by place in the code */

    struct policy_matcher *matcher;
    struct strings mapped_items; /* so that each is matched once */
    id_vector component_of_mapped_item;
    struct text item_key, stack_texts[PLACE_TEXTS];
    struct matched_sums sums; /* of the dump in hand */
};

static const enum policy_field stack_fields[PLACE_TEXTS] = {
    [PLACE_NAME] = FIELD_FUNCTIONS, [PLACE_FILE] = FIELD_SOURCE_FILES};

static bool is_profiler(struct slice name)
{
    return slice_is(name, "mmap-profiler") || slice_is(name, "mmap-type-profiler");
}

/* A component that no markers place adds up, unless it is the profiler or holds other components. */
static uint32_t component_named(struct components *components, struct slice name)
{
    const uint32_t id = strings_intern(&components->ids, name);
    if (id < components->list.count)
        return id;
    const struct formula *formula = dmprof_formula_named(name);
    const struct component component = {
        .name = id == NO_ID ? name : strings_get(&components->ids, id),
        .formula = formula,
        .is_marker = slice_is(name, "FROM_HERE_FOR_TOTAL") || slice_is(name, "UNTIL_HERE_FOR_TOTAL"),
        .adds_up =
            formula ? dmprof_formula_is_part(formula) : !is_profiler(name) && !slice_is(name, ALLOCATOR_COMPONENT),
    };
    return diag_allocated(components->diag, id == components->list.count && vector_push(&components->list, component))
               ? id
               : NO_ID;
}

static bool list_components(struct components *components)
{
    const struct policy *policy = components->policy;
    for (uint32_t i = 0; i < strings_count(&policy->components); i++)
        if (component_named(components, strings_get(&policy->components, i)) == NO_ID)
            return false;
    const uint32_t from = strings_find(&policy->components, SLICE("FROM_HERE_FOR_TOTAL"));
    const uint32_t until = strings_find(&policy->components, SLICE("UNTIL_HERE_FOR_TOTAL"));
    for (uint32_t i = 0; from < until && until < policy->declared_count && i < components->list.count; i++) {
        struct component *component = &components->list.items[i];
        if (i < policy->declared_count)
            component->adds_up = from < i && i < until && (!component->formula || component->adds_up);
    }
    return true;
}

static node_id labelled(const struct components *components, node_id stack, uint32_t component)
{
    if (component == NO_ID)
        return NO_ID;
    return builder_label(components->builder, stack, SLICE("component"), components->list.items[component].name);
}

/* Each piece writes only the clues of its own frames. */
static void find_clues(struct piece *piece)
{
    const struct components *components = piece->context;
    const struct dmprof_places *code = &components->names->code;
    struct policy_matcher *matcher = dmprof_new_matcher(components->policy, piece->diag);
    struct text text = {0};
    const size_t first = piece->index * ITEMS_PER_PIECE;
    for (size_t i = first; i < first + ITEMS_PER_PIECE && i < code->list.count && diag_step(piece->diag, 0); i++) {
        for (enum place_text which = PLACE_NAME; which < PLACE_TEXTS; which++) {
            text_truncate(&text, 0);
            dmprof_frame_text(&code->list.items[i], which, &text);
            if (diag_allocated(piece->diag, !text.failed))
                components->clues[i][which] = dmprof_find_clues(matcher, stack_fields[which], text_slice(&text));
        }
    }
    text_free(&text);
    dmprof_free_matcher(matcher);
}

enum { LONGEST_STACK_TEXT = 128 << 10 };

/* Appends the texts of a stack's frames, innermost first, with a blank between them. Returns the clues in them. */
static clue_set spell_stack(const struct components *components, uint32_t stack, enum place_text which,
                            struct text *out)
{
    const struct stack_tree *stacks = &components->buckets->stacks;
    const struct dmprof_places *code = &components->names->code;
    clue_set clues = stack == EMPTY_STACK ? ~(clue_set)0 : 0; /* a clue may match the empty text */
    while (stack != EMPTY_STACK && out->length <= LONGEST_STACK_TEXT) {
        const uint32_t place = id_map_get(&code->by_address, stacks->frames.items[stack]);
        dmprof_frame_text(&code->list.items[place], which, out);
        clues |= components->clues[place][which];
        stack = stacks->parents.items[stack];
        if (stack != EMPTY_STACK)
            text_append_byte(out, ' ');
    }
    return clues;
}

static bool describe_stack(const struct components *components, uint32_t bucket, struct text texts[PLACE_TEXTS],
                           struct policy_item *item, struct diag *diag)
{
    const uint32_t stack = components->buckets->list.items[bucket].stack;
    for (enum place_text which = PLACE_NAME; which < PLACE_TEXTS; which++) {
        const enum policy_field field = stack_fields[which];
        text_truncate(&texts[which], 0);
        if (components->policy->uses_field[field])
            item->absent_clues[field] = ~spell_stack(components, stack, which, &texts[which]);
        item->fields[field] = text_slice(&texts[which]);
        if (texts[which].length > LONGEST_STACK_TEXT)
            return diag_fail(diag, NOWHERE, "the names of a stack pass the limit of %d KiB that a policy can match",
                             LONGEST_STACK_TEXT >> 10);
    }
    return diag_allocated(diag, !texts[PLACE_NAME].failed && !texts[PLACE_FILE].failed);
}

/* Each piece writes only the placements of its own buckets. */
static void match_malloc_buckets(struct piece *piece)
{
    const struct components *components = piece->context;
    const struct buckets *buckets = components->buckets;
    struct policy_matcher *matcher = dmprof_new_matcher(components->policy, piece->diag);
    struct text texts[PLACE_TEXTS] = {0};
    const size_t first = piece->index * ITEMS_PER_PIECE;
    for (size_t i = first; i < first + ITEMS_PER_PIECE && i < buckets->list.count && diag_step(piece->diag, 0); i++) {
        struct policy_item item = {.allocator = ALLOCATOR_MALLOC};
        if (i == UNLISTED_BUCKET || buckets->list.items[i].kind == KIND_MMAP ||
            !describe_stack(components, (uint32_t)i, texts, &item, piece->diag))
            continue;
        item.fields[FIELD_TYPE] = dmprof_type_text(buckets, components->names, (uint32_t)i);
        components->placements[i].component = dmprof_match(matcher, &item);
    }
    text_free(&texts[PLACE_NAME]);
    text_free(&texts[PLACE_FILE]);
    dmprof_free_matcher(matcher);
}

static uint32_t or_unmatched(struct components *components, uint32_t component)
{
    return component == NO_ID ? component_named(components, SLICE("[unmatched]")) : component;
}

static bool place_malloc_buckets(struct components *components)
{
    const struct buckets *buckets = components->buckets;
    id_vector component_of_stack = {0}; /* of its typed buckets */
    diag_allocated(components->diag, vector_extend(&component_of_stack, stack_tree_count(&buckets->stacks), 0xff));
    components->placements[UNLISTED_BUCKET].component = component_named(components, SLICE("no-bucket"));
    for (size_t i = 0; i < buckets->list.count && diag_ok(components->diag); i++) {
        const struct bucket *bucket = &buckets->list.items[i];
        struct placement *placement = &components->placements[i];
        if (bucket->kind == KIND_MMAP)
            continue;
        placement->component = or_unmatched(components, placement->component);
        uint32_t *shared = &component_of_stack.items[bucket->stack];
        if (bucket->type != NO_ID && *shared != placement->component)
            *shared = *shared == NO_ID ? placement->component : component_named(components, SLICE("[several types]"));
    }
    for (size_t i = 0; i < buckets->list.count && diag_ok(components->diag); i++) {
        const struct bucket *bucket = &buckets->list.items[i];
        struct placement *placement = &components->placements[i];
        if (bucket->kind == KIND_MMAP)
            continue;
        placement->shared_component =
            bucket->type == NO_ID ? placement->component : component_of_stack.items[bucket->stack];
        placement->node = labelled(components, bucket->node, placement->component);
        placement->shared_node = labelled(components, bucket->node, placement->shared_component);
    }
    vector_free(&component_of_stack);
    return diag_ok(components->diag);
}

static bool share_out(struct components *components, struct reading *reading, size_t count,
                      void (*work)(struct piece *))
{
    const struct piece_plan plan = {.read = work, .context = components};
    return read_pieces(reading, (count + ITEMS_PER_PIECE - 1) / ITEMS_PER_PIECE, &plan);
}

struct components *dmprof_new_components(const struct policy *policy, const struct buckets *buckets,
                                         const struct bucket_names *names, struct reading *reading)
{
    struct components *components = memory_alloc(1, sizeof *components);
    if (!diag_allocated(reading->diag, components != NULL))
        return NULL;
    *components = (struct components){
        .policy = policy,
        .buckets = buckets,
        .names = names,
        .builder = reading->builder,
        .diag = reading->diag,
        .placements = memory_zeroed(buckets->list.count, sizeof *components->placements),
        .clues = memory_zeroed(names->code.list.count, sizeof *components->clues),
        .matcher = dmprof_new_matcher(policy, reading->diag),
    };
    builder_default_group_by(reading->builder, "label:component");
    builder_metadata(reading->builder, SLICE("policy"), slice_of(policy->name));
    if (components->matcher && diag_allocated(reading->diag, components->placements && components->clues) &&
        list_components(components) && share_out(components, reading, names->code.list.count, find_clues) &&
        share_out(components, reading, buckets->list.count, match_malloc_buckets) && place_malloc_buckets(components))
        return components;
    dmprof_free_components(components);
    return NULL;
}

/* `node` has the component's label. */
static void credit(struct components *components, struct account *account, uint32_t id, node_id node,
                   struct footprint size)
{
    if (id == NO_ID)
        return;
    struct component *component = &components->list.items[id];
    footprint_add(&component->size, size);
    component->has_items |= size.rss != 0;
    if (component->adds_up)
        dmprof_account_add_part(account, node, size);
}

/* `mapping` is NULL for a row, which does not say where it lies. `bucket` is NO_ID for unhooked memory. */
static uint32_t match_mapped(struct components *components, uint32_t bucket, const struct mapping *mapping)
{
    if (bucket == UNLISTED_BUCKET)
        return components->placements[UNLISTED_BUCKET].component;
    struct policy_item item = {.allocator = bucket == NO_ID ? ALLOCATOR_UNHOOKED : ALLOCATOR_MMAP};
    if (mapping) {
        item.fields[FIELD_PERMISSIONS] = mapping->permissions;
        item.fields[FIELD_PATH] = mapping->path;
    }
    struct text *key = &components->item_key;
    text_truncate(key, 0);
    text_append(key, (struct slice){(const char *)&bucket, sizeof bucket});
    text_append(key, item.fields[FIELD_PERMISSIONS]);
    text_append(key, item.fields[FIELD_PATH]);
    const uint32_t known = key->failed ? NO_ID : strings_intern(&components->mapped_items, text_slice(key));
    if (known < components->component_of_mapped_item.count)
        return components->component_of_mapped_item.items[known];
    if (!diag_allocated(components->diag, known != NO_ID) ||
        (bucket != NO_ID && !describe_stack(components, bucket, components->stack_texts, &item, components->diag)))
        return NO_ID;
    const uint32_t component = or_unmatched(components, dmprof_match(components->matcher, &item));
    diag_allocated(components->diag, vector_push(&components->component_of_mapped_item, component));
    return component;
}

static void enter_hooked(struct components *components, struct account *account, uint32_t bucket,
                         const struct mapping *mapping, struct footprint size)
{
    const uint32_t id = match_mapped(components, bucket, mapping);
    if (id == NO_ID)
        return;
    const struct slice name = components->list.items[id].name;
    const node_id node = labelled(components, components->buckets->list.items[bucket].node, id);
    struct matched_sums *sums = &components->sums;
    account_add(account, MMAP_RSS, node, size.rss);
    if (components->buckets->list.items[bucket].owner == OWNER_UNKNOWN)
        return;
    credit(components, account, id, node, size);
    footprint_add(slice_starts(name, "mmap-") ? &sums->mmap : &sums->other, size);
    if (is_profiler(name))
        footprint_add(&sums->profiler, size);
    if (slice_is(name, ALLOCATOR_COMPONENT))
        footprint_add(&sums->allocator, size);
}

void dmprof_enter_component_row(struct components *components, struct account *account, const struct entry *entry,
                                bool is_mmap)
{
    if (is_mmap || components->buckets->list.items[entry->bucket].kind == KIND_MMAP) {
        if (account->dump->regions.count == 0)
            enter_hooked(components, account, entry->bucket, NULL, entry->size);
        return;
    }
    const struct placement *placement = &components->placements[entry->bucket];
    account_add(account, MALLOC_RSS, placement->node, entry->size.rss);
    account_add(account, MALLOC_VSS, placement->shared_node, entry->size.vss);
    account_add(account, MALLOC_BLOCKS, placement->shared_node, entry->blocks);
    account_add(account, MALLOC_ALLOCATIONS, placement->shared_node, entry->allocations);
    credit(components, account, placement->component, placement->node, (struct footprint){.rss = entry->size.rss});
    credit(components, account, placement->shared_component, placement->shared_node,
           (struct footprint){.vss = entry->size.vss});
    const bool is_tcmalloc = slice_starts(components->list.items[placement->component].name, "tc-");
    footprint_add(is_tcmalloc ? &components->sums.tcmalloc : &components->sums.other, entry->size);
}

/* As the writer divides GLOBAL_STATS. */
static struct slice kind_of_mapping(const struct mapping *mapping)
{
    if (slice_starts(mapping->path, "/"))
        return slice_has(mapping->permissions, "x") ? SLICE("file-exec") : SLICE("file-nonexec");
    if (mapping->path.length == 0)
        return SLICE("anonymous");
    return slice_is(mapping->path, "[stack]") ? SLICE("stack") : SLICE("other");
}

static void enter_regions(struct components *components, struct account *account)
{
    const struct dump *dump = account->dump;
    for (size_t i = 0; i < dump->regions.count && diag_step(account->diag, 0); i++) {
        const struct region *region = &dump->regions.items[i];
        const struct mapping *mapping = &dump->mappings.list.items[region->mapping];
        if (region->bucket != NO_ID) {
            enter_hooked(components, account, region->bucket, mapping, region->size);
            continue;
        }
        const uint32_t id = match_mapped(components, NO_ID, mapping);
        const node_id stack = dmprof_account_part_node(account, "unhooked ", kind_of_mapping(mapping), mapping->path);
        credit(components, account, id, labelled(components, stack, id), region->size);
    }
}

/* For dumps whose regions have no sizes. */
static void enter_unhooked_statistics(struct components *components, struct account *account)
{
    struct text name = {0};
    struct slice kind = {0};
    for (size_t i = 0; i < account->dump->statistics.count; i++) {
        const struct dump_statistic *statistic = &account->dump->statistics.items[i];
        if (!dmprof_is_unhooked_statistic(statistic, &kind) || (statistic->size.vss == 0 && statistic->size.rss == 0))
            continue;
        text_truncate(&name, 0);
        text_format(&name, "unhooked-%.*s", SLICE_SHOWN(kind));
        const uint32_t id = component_named(components, text_slice(&name));
        if (id != NO_ID && !components->list.items[id].formula)
            credit(components, account, id,
                   labelled(components, dmprof_account_part_node(account, "unhooked ", kind, (struct slice){0}), id),
                   statistic->size);
    }
    diag_allocated(account->diag, !name.failed);
    text_free(&name);
}

static node_id stack_of_its_own(const struct components *components, const struct account *account, uint32_t id)
{
    return labelled(components,
                    dmprof_account_part_node(account, "", components->list.items[id].name, (struct slice){0}), id);
}

static void close_component(struct components *components, struct account *account, uint32_t id)
{
    struct component *component = &components->list.items[id];
    struct footprint value = component->size;
    if (component->is_marker ||
        (component->formula && !dmprof_evaluate(component->formula, account, &components->sums, &value)))
        return;
    if (component->formula && component->adds_up)
        dmprof_account_add_part(account, stack_of_its_own(components, account, id), value);
    if (component->adds_up && !component->has_items && id < components->policy->declared_count)
        account_add(account, PARTS_RSS, stack_of_its_own(components, account, id), 0);
    if (component->formula || !component->adds_up) {
        const enum unit unit = component->formula ? dmprof_formula_unit(component->formula) : UNIT_BYTES;
        builder_observe(account->builder, account->scope, builder_counter(account->builder, component->name, unit, 1),
                        value.rss);
    }
}

void dmprof_finish_components(struct components *components, struct account *account)
{
    if (account->dump->regions.count)
        enter_regions(components, account);
    else
        enter_unhooked_statistics(components, account);

    struct footprint expected = *dmprof_statistic(account->dump, "total");
    for (uint32_t i = 0; i < components->list.count; i++) {
        struct component *component = &components->list.items[i];
        close_component(components, account, i);
        /* The allocator's memory is in the whole already, as the malloc rows and tc-unused. */
        if (!component->adds_up && !slice_is(component->name, ALLOCATOR_COMPONENT))
            expected = footprint_minus(expected, component->size);
        component->size = (struct footprint){0};
        component->has_items = false;
    }
    const struct footprint missing = dmprof_account_settle(account, expected, components->sums.allocator,
                                                           "the policy's component " ALLOCATOR_COMPONENT
                                                           " does not hold all that tcmalloc has mapped, for "
                                                           "want of a rule or of the frames' names");
    if (missing.rss > 0 || missing.vss > 0) {
        const node_id stack = dmprof_account_part_node(account, "", SLICE("no detail"), (struct slice){0});
        dmprof_account_add_part(
            account, builder_label(account->builder, stack, SLICE("component"), SLICE("[no detail]")), missing);
    }
    components->sums = (struct matched_sums){0};
}

void dmprof_free_components(struct components *components)
{
    if (!components)
        return;
    strings_free(&components->ids);
    vector_free(&components->list);
    memory_free(components->placements);
    memory_free(components->clues);
    dmprof_free_matcher(components->matcher);
    strings_free(&components->mapped_items);
    vector_free(&components->component_of_mapped_item);
    text_free(&components->item_key);
    text_free(&components->stack_texts[PLACE_NAME]);
    text_free(&components->stack_texts[PLACE_FILE]);
    memory_free(components);
}
