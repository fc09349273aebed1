/* Shapes on which a quadratic or recursive query would never finish. */
#include <stdio.h>

#include "core/query/threads.h"
#include "core/query/timeline.h"
#include "tests/unit/query_fixture.h"

enum { MANY = 100000, NAME_SIZE = 48 };

static const char *numbered(char name[NAME_SIZE], const char *prefix, int number)
{
    snprintf(name, NAME_SIZE, "%s%d", prefix, number);
    return name;
}

/* Gives the number of branches of a full listing. */
static uint32_t expand(struct fixture *fixture, struct sums *sums, enum tree_direction direction, bool is_cut)
{
    bool was_cut = !is_cut;
    struct tree *tree = sums_tree(sums, direction, &fixture->diag);
    assert_true(tree && tree_expand(tree, TREE_TOP, NULL, &was_cut, &fixture->diag));
    assert_int_equal(was_cut, is_cut);
    const uint32_t count = tree_count(tree) - 1;
    assert_int_not_equal(tree_hot_path(tree, TREE_TOP, &fixture->diag), NO_ID);
    return count;
}

static void a_very_deep_recursion(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    const site_id site = site_of(&fixture, SLICE("f"));
    for (node_id node = ROOT_NODE, depth = 0; depth < MANY; depth++) {
        node = builder_node(fixture.builder, node, site);
        builder_add(fixture.builder, WHOLE_RUN, fixture.column, FACT_STACK, node, 1);
    }
    struct sums *sums = SELECT(&fixture, 0);
    assert_costs(now_of(sums, "f"), MANY, MANY);
    assert_costs(arc_of(&fixture, sums, "f", "f"), MANY - 1, MANY - 1);
    assert_int_equal(expand(&fixture, sums, TREE_CALLEES, false), MANY);
    assert_in_range(expand(&fixture, sums, TREE_CALLERS, true), 50, MANY);
    assert_int_equal(expand(&fixture, SELECT(&fixture, .fold_recursion = true), TREE_CALLEES, false), 1);
    fixture_free(&fixture);
}

static void very_many_callees_ranked_by_name(void **state)
{
    (void)state;
    char name[NAME_SIZE];
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    for (int i = 0; i < 2 * MANY; i++)
        add_stack(&fixture, numbered(name, i % 2 ? "main;a_long_shared_start::f" : "main;same@", i), 1);
    struct sums *sums = SELECT(&fixture, 0);
    assert_int_equal(expand(&fixture, sums, TREE_CALLEES, false), 2 * MANY + 1);
    struct items *items = sums_items(sums);
    const uint32_t *ranks = items_ranks(items, &fixture.diag);
    item_id *order = memory_alloc(items_count(items), sizeof *order);
    for (item_id item = 0; item < items_count(items); item++)
        order[ranks[item]] = item;
    for (uint32_t rank = 1; rank < items_count(items); rank++)
        assert_true(items_compare(items, order[rank - 1], order[rank]) < 0);
    memory_free(order);
    fixture_free(&fixture);
}

static void one_dense_cycle(void **state)
{
    (void)state;
    enum { SIZE = 300 };
    char caller[NAME_SIZE], callee[NAME_SIZE];
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_ARCS);
    for (int from = 0; from < SIZE; from++) {
        state_function(&fixture, numbered(caller, "f", from), 1, SIZE, NAN);
        for (int to = 0; to < SIZE; to++)
            add_arc(&fixture, caller, numbered(callee, "f", to), 5, 1);
    }
    assert_in_range(expand(&fixture, SELECT(&fixture, 0), TREE_CALLEES, true), SIZE, MANY + 2 * SIZE);
    assert_in_range(expand(&fixture, SELECT(&fixture, 0), TREE_CALLERS, true), SIZE, MANY + 4 * SIZE * SIZE);
    const struct cost_table *flat = flat_of(SELECT(&fixture, LENSES({LENS_HIDE, "f1"})));
    double self = 0;
    for (size_t row = 0; row < flat->count; row++)
        self += flat->now[row].self;
    assert_near(self, SIZE, 1e-6);
    fixture_free(&fixture);
}

static void one_long_cycle(void **state)
{
    (void)state;
    char caller[NAME_SIZE], callee[NAME_SIZE];
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_ARCS);
    for (int i = 0; i < MANY / 2; i++) {
        state_function(&fixture, numbered(caller, "f", i), i == MANY / 2 - 1, 1, NAN);
        add_arc(&fixture, caller, numbered(callee, "f", (i + 1) % (MANY / 2)), 1, 1);
    }
    assert_int_equal(expand(&fixture, SELECT(&fixture, 0), TREE_CALLEES, false), MANY / 2 + 1);
    assert_near(sums_part(SELECT(&fixture, LENSES({LENS_FOCUS, "^f77$"})))->kept.value, 1, 1e-9);
    fixture_free(&fixture);
}

static void very_many_threads_each_with_its_own_function(void **state)
{
    (void)state;
    char name[NAME_SIZE];
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    for (int i = 0; i < MANY; i++) {
        enter_thread(&fixture, numbered(name, "", i));
        add_stack(&fixture, numbered(name, "main;wrap;f", i), i);
    }
    struct sums *sums = SELECT(&fixture, LENSES({LENS_HIDE, "wrap"}));
    for (thread_id thread = 0; thread < MANY; thread++) {
        struct sums *one = sums_of_thread(sums, thread, &fixture.diag);
        assert_costs(now_of(one, "main"), 0, thread);
        sums_release(one);
    }
    assert_near(sums_spread(sums, &fixture.diag)[row_in(sums, flat_of(sums), "f7")].max, 7, 0);
    struct thread_table table;
    assert_true(sums_threads(sums, SUBJECT(item_called(sums, "main")), false, &table, &fixture.diag));
    assert_costs(table.now[MANY - 1].subject, 0, MANY - 1);
    thread_table_free(&table);
    fixture_free(&fixture);
}

static void very_many_snapshots(void **state)
{
    (void)state;
    char name[NAME_SIZE];
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    for (int i = 1; i <= MANY / 2; i++) {
        enter_snapshot(&fixture, (uint64_t)i, i, true);
        add_stack(&fixture, numbered(name, "main;f", i), i);
    }
    struct sums *sums = SELECT(&fixture, LENSES({LENS_FOCUS, "main"}));
    const struct moments *moments = sums_timeline(sums, &fixture.diag);
    for (size_t i = 0; i < moments->count; i++) {
        struct holder holder;
        assert_true(sums_largest_holder(sums, i, &holder, &fixture.diag));
        assert_true(holder.self.value == (double)i + 1 && moments->items[i].total.value == (double)i + 1);
    }
    fixture_free(&fixture);
}

SUITE(query_shapes, cmocka_unit_test(a_very_deep_recursion), cmocka_unit_test(very_many_callees_ranked_by_name),
      cmocka_unit_test(one_dense_cycle), cmocka_unit_test(one_long_cycle),
      cmocka_unit_test(very_many_threads_each_with_its_own_function), cmocka_unit_test(very_many_snapshots));
