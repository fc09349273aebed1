/* What the tests of core/query share: profiles typed as text, and figures looked up by name. */
#ifndef NCPROF_TESTS_QUERY_FIXTURE_H
#define NCPROF_TESTS_QUERY_FIXTURE_H

#include "core/base/number.h"
#include "core/model/builder.h"
#include "core/query/butterfly.h"
#include "core/query/flat.h"
#include "core/query/tree.h"
#include "tests/unit/suite.h"

enum { FIXTURE_PROFILES = 2, FIXTURE_SUMS = 64 };

/* The first profile built is the profile, and a second one its baseline. */
struct fixture {
    struct diag diag;
    struct builder *builder;
    column_id column;
    struct scope scope;
    struct profile *profiles[FIXTURE_PROFILES];
    struct remaps remaps;
    struct query *query;
    struct sums *sums[FIXTURE_SUMS];
    size_t sums_count;
};

#define LENSES(...) .lenses = {__VA_ARGS__}, .lens_count = sizeof((struct lens[]){__VA_ARGS__}) / sizeof(struct lens)
#define SELECT(fixture, ...) fixture_select(fixture, &(struct selection){__VA_ARGS__})
#define SUBJECT(...) ((struct item_set){(item_id[]){__VA_ARGS__}, sizeof((item_id[]){__VA_ARGS__}) / sizeof(item_id)})

#define assert_costs(costs, wanted_self, wanted_total)                                                                 \
    do {                                                                                                               \
        assert_near((costs).self, wanted_self, 1e-6);                                                                  \
        assert_near((costs).total, wanted_total, 1e-6);                                                                \
    } while (0)

static inline void fixture_finish_profile(struct fixture *fixture)
{
    if (!fixture->builder)
        return;
    struct profile **profile = &fixture->profiles[fixture->profiles[0] != NULL];
    *profile = builder_freeze(fixture->builder);
    fixture->builder = NULL;
    assert_non_null(*profile);
}

static inline void start_profile_of(struct fixture *fixture, struct metric_spec metric)
{
    fixture_finish_profile(fixture);
    fixture->builder = builder_new(&fixture->diag);
    fixture->column = builder_metric(fixture->builder, &metric);
    fixture->scope = WHOLE_RUN;
}

static inline void start_profile(struct fixture *fixture, enum detail detail)
{
    start_profile_of(fixture, (struct metric_spec){.name = SLICE("cost"), .detail = detail});
}

static inline void enter_thread(struct fixture *fixture, const char *id)
{
    fixture->scope.thread = builder_thread(fixture->builder, slice_of(id), SLICE(""));
}

static inline void enter_snapshot(struct fixture *fixture, uint64_t number, double weight, bool has_stacks)
{
    const struct snapshot snapshot = {number, (double)number, weight, .has_time = true, .has_stacks = has_stacks};
    fixture->scope.snapshot = builder_snapshot(fixture->builder, &snapshot);
}

/* A frame is NAME[@FILE][^FIRST_LINE][%MODULE][#LINE][*ADDRESS], or a label KEY=VALUE. */
static inline struct slice take_suffix(struct slice *frame, const char *mark)
{
    struct slice suffix = {0};
    slice_split(*frame, mark, frame, &suffix);
    return suffix;
}

static inline site_id site_of(struct fixture *fixture, struct slice frame)
{
    struct site_spec site = {0};
    struct function_spec function = {.identity = SAME_MODULE | SAME_FILE | SAME_LINE};
    uint64_t line = 0, first_line = 0;
    site.has_address = number_parse_hex(take_suffix(&frame, "*"), &site.address);
    number_parse_u64(take_suffix(&frame, "#"), &line);
    function.module = take_suffix(&frame, "%");
    number_parse_u64(take_suffix(&frame, "^"), &first_line);
    function.file = take_suffix(&frame, "@");
    function.name = frame;
    function.line = (uint32_t)first_line;
    site.line = (uint32_t)line;
    site.function = builder_function(fixture->builder, &function);
    return builder_site(fixture->builder, &site);
}

static inline function_id function_of(struct fixture *fixture, const char *frame)
{
    const site_id site = site_of(fixture, slice_of(frame));
    return builder_so_far(fixture->builder)->sites.items[site].function;
}

static inline node_id node_of(struct fixture *fixture, const char *frames)
{
    node_id node = ROOT_NODE;
    for (struct slice rest = slice_of(frames); rest.length;) {
        struct slice frame = slice_take_field(&rest, ';'), value = {0};
        node = slice_split(frame, "=", &frame, &value) ? builder_label(fixture->builder, node, frame, value)
                                                       : builder_node(fixture->builder, node, site_of(fixture, frame));
    }
    return node;
}

static inline void add_stack(struct fixture *fixture, const char *frames, double cost)
{
    builder_add(fixture->builder, fixture->scope, fixture->column, FACT_STACK, node_of(fixture, frames), cost);
}

/* NAN leaves a figure out. */
static inline void state_function(struct fixture *fixture, const char *frame, double self, double total, double calls)
{
    const function_id function = function_of(fixture, frame);
    if (!isnan(self))
        builder_add(fixture->builder, fixture->scope, fixture->column, FACT_SELF, function, self);
    if (!isnan(total))
        builder_add(fixture->builder, fixture->scope, fixture->column, FACT_TOTAL, function, total);
    if (!isnan(calls))
        builder_add(fixture->builder, fixture->scope, COLUMN_CALLS, FACT_SELF, function, calls);
}

static inline void add_arc(struct fixture *fixture, const char *caller, const char *callee, double cost, double calls)
{
    const site_id site = site_of(fixture, slice_of(caller));
    const arc_id arc = builder_arc(fixture->builder, site, function_of(fixture, callee));
    if (!isnan(cost))
        builder_add(fixture->builder, fixture->scope, fixture->column, FACT_ARC, arc, cost);
    if (!isnan(calls))
        builder_add(fixture->builder, fixture->scope, COLUMN_CALLS, FACT_ARC, arc, calls);
}

static inline struct query *fixture_query(struct fixture *fixture)
{
    fixture_finish_profile(fixture);
    if (!fixture->query)
        fixture->query = query_new(fixture->profiles[0], fixture->profiles[1], fixture->remaps, &fixture->diag);
    assert_non_null(fixture->query);
    return fixture->query;
}

/* The sums last until the fixture is freed. */
static inline struct sums *fixture_keep(struct fixture *fixture, struct sums *sums)
{
    assert_string_equal(sums ? "" : fixture->diag.error, "");
    assert_in_range(fixture->sums_count, 0, FIXTURE_SUMS - 1);
    return fixture->sums[fixture->sums_count++] = sums;
}

static inline struct sums *fixture_select(struct fixture *fixture, const struct selection *selection)
{
    return fixture_keep(fixture, query_select(fixture_query(fixture), selection, &fixture->diag));
}

static inline void assert_usage_error(struct fixture *fixture, const char *words)
{
    assert_int_equal(fixture->diag.failure, FAILURE_USAGE);
    if (!strstr(fixture->diag.error, words))
        fail_msg("\"%s\" does not say \"%s\"", fixture->diag.error, words);
    diag_clear_error(&fixture->diag);
}

static inline void assert_refused(struct fixture *fixture, const struct selection *selection, const char *words)
{
    assert_null(query_select(fixture_query(fixture), selection, &fixture->diag));
    assert_usage_error(fixture, words);
}

static inline void fixture_free(struct fixture *fixture)
{
    assert_string_equal(diag_ok(&fixture->diag) ? "" : fixture->diag.error, "");
    while (fixture->sums_count)
        sums_release(fixture->sums[--fixture->sums_count]);
    query_free(fixture->query);
    for (size_t i = 0; i < FIXTURE_PROFILES; i++)
        profile_free(fixture->profiles[i]);
    diag_free(&fixture->diag);
}

/* NAME or NAME@FILE. NO_ID if the table has no such row. */
static inline uint32_t row_called(const struct items *items, const struct cost_table *table, const char *name)
{
    struct slice wanted = slice_of(name);
    const struct slice file = take_suffix(&wanted, "@");
    for (uint32_t row = 0; row < table->count; row++) {
        const struct item item = items_get(items, table->keys[row]);
        if (slice_equal(item.name, wanted) && (!file.length || slice_equal(item.file, file)))
            return row;
    }
    return NO_ID;
}

static inline const struct cost_table *flat_of(struct sums *sums)
{
    struct diag diag = {0};
    const struct cost_table *flat = sums_flat(sums, &diag);
    assert_non_null(flat);
    diag_free(&diag);
    return flat;
}

static inline bool has_row(struct sums *sums, const char *name)
{
    return row_called(sums_items(sums), flat_of(sums), name) != NO_ID;
}

static inline uint32_t row_in(struct sums *sums, const struct cost_table *table, const char *name)
{
    const uint32_t row = row_called(sums_items(sums), table, name);
    if (row == NO_ID)
        fail_msg("no row is called %s", name);
    return row;
}

static inline item_id item_called(struct sums *sums, const char *name)
{
    return flat_of(sums)->keys[row_in(sums, flat_of(sums), name)];
}

static inline struct costs now_of(struct sums *sums, const char *name)
{
    return flat_of(sums)->now[row_in(sums, flat_of(sums), name)];
}

static inline struct costs base_of(struct sums *sums, const char *name)
{
    return flat_of(sums)->base[row_in(sums, flat_of(sums), name)];
}

static inline struct costs arc_of(struct fixture *fixture, struct sums *sums, const char *caller, const char *callee)
{
    struct butterfly butterfly;
    assert_true(sums_butterfly(sums, SUBJECT(item_called(sums, caller)), &butterfly, &fixture->diag));
    const struct costs costs = butterfly.callees.now[row_in(sums, &butterfly.callees, callee)];
    butterfly_free(&butterfly);
    return costs;
}

static inline bool is_called(struct fixture *fixture, struct tree *tree, branch_id branch, struct slice name)
{
    struct text path = {0};
    assert_true(tree_append_path(tree, branch, &path, &fixture->diag));
    struct slice frames = text_slice(&path);
    const bool fits = slice_equal(slice_take_last_field(&frames, ';'), name);
    text_free(&path);
    return fits;
}

static inline branch_id branch_at(struct fixture *fixture, struct tree *tree, const char *path)
{
    branch_id branch = TREE_TOP;
    for (struct slice rest = slice_of(path); rest.length;) {
        const struct slice name = slice_take_field(&rest, ';');
        assert_true(tree_open(tree, branch, &fixture->diag));
        const struct branch parent = *tree_branch(tree, branch);
        const branch_id end = parent.first_child + parent.child_count;
        for (branch = parent.first_child; branch < end && !is_called(fixture, tree, branch, name);)
            branch++;
        if (branch == end)
            fail_msg("the tree has no path %s", path);
    }
    return branch;
}

static inline struct costs path_costs(struct fixture *fixture, struct sums *sums, enum tree_direction direction,
                                      const char *path)
{
    struct tree *tree = sums_tree(sums, direction, &fixture->diag);
    assert_non_null(tree);
    return tree_branch(tree, branch_at(fixture, tree, path))->now;
}

#endif
