/* Comparing with a baseline: what matches across a rebuild, and what is refused. */
#include "core/query/places.h"
#include "core/query/threads.h"
#include "tests/unit/query_fixture.h"

static void functions_match_across_a_rebuild(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    add_stack(&fixture, "main@/new/m.c^12%/new/after#14*a0;find.isra.0@/new/m.c^40%/new/after", 1);
    add_stack(&fixture, "main@/new/m.c^12%/new/after#15;find@/new/m.c^40%/new/after;find.part.3@/new/m.c%/new/after",
              2);
    add_stack(&fixture, "main@/new/m.c^12%/new/after#15;fresh@/new/m.c%/new/after", 4);
    start_profile(&fixture, DETAIL_STACKS);
    add_stack(&fixture, "main@/old/m.c^10%/old/before#12*b0;find [clone .constprop.1]@/old/m.c^30%/old/before", 10);
    add_stack(&fixture, "main@/old/m.c^10%/old/before#13;stale@/old/m.c%/old/before", 20);
    struct sums *sums = SELECT(&fixture, 0);
    assert_int_equal(flat_of(sums)->count, 4);
    assert_costs(now_of(sums, "find"), 3, 3);
    assert_costs(base_of(sums, "find"), 10, 10);
    assert_true(!base_of(sums, "fresh").is_listed && base_of(sums, "fresh").self == 0);
    assert_true(!now_of(sums, "stale").is_listed && base_of(sums, "stale").self == 20);
    assert_costs(base_of(SELECT(&fixture, .group_by = "module"), "/new/after"), 30, 30);
    assert_costs(base_of(SELECT(&fixture, .group_by = "file"), "/new/m.c"), 30, 30);
    assert_costs(base_of(SELECT(&fixture, .zoom = "main;find"), "find"), 10, 10);
    assert_costs(base_of(SELECT(&fixture, LENSES({LENS_FOCUS, "^find$"})), "main"), 0, 10);

    struct tree *tree = sums_tree(sums, TREE_CALLEES, &fixture.diag);
    assert_costs(*tree_baseline(tree, branch_at(&fixture, tree, "main;stale")), 20, 20);
    assert_near(arc_of(&fixture, sums, "main", "stale").total, 0, 0);
    struct cost_table lines;
    assert_true(sums_lines(sums, SLICE("/new/m.c"), SUBJECT(item_called(sums, "main")), &lines, &fixture.diag));
    assert_costs(lines.base[cost_table_find(&lines, 14)], 0, 10);
    cost_table_free(&lines);
    fixture_free(&fixture);
}

static void functions_of_one_name_stay_apart(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_FLAT);
    state_function(&fixture, "init@/new/b/util.c", 1, NAN, NAN);
    state_function(&fixture, "init@/new/a/util.c", 2, NAN, NAN);
    state_function(&fixture, "open@/new/disk.c", 3, NAN, NAN);
    state_function(&fixture, "lambda@x.py^20", 4, NAN, NAN);
    state_function(&fixture, "lambda@x.py^30", 5, NAN, NAN);
    start_profile(&fixture, DETAIL_FLAT);
    state_function(&fixture, "init@/old/a/util.c", 20, NAN, NAN);
    state_function(&fixture, "init@/old/b/util.c", 10, NAN, NAN);
    state_function(&fixture, "open@/old/net.c", 30, NAN, NAN);
    state_function(&fixture, "lambda@x.py^20", 50, NAN, NAN);
    state_function(&fixture, "lambda@x.py^10", 40, NAN, NAN);
    struct sums *sums = SELECT(&fixture, 0);
    const struct cost_table *flat = flat_of(sums);
    assert_int_equal(flat->count, 6);
    for (size_t row = 0; row < flat->count; row++)
        if (!slice_is(items_name(sums_items(sums), flat->keys[row]), "open"))
            assert_near(flat->base[row].self, 10 * flat->now[row].self, 0);
    assert_false(base_of(sums, "open@/new/disk.c").is_listed);
    fixture_free(&fixture);
}

static void a_remap_shows_and_decides_a_match(void **state)
{
    (void)state;
    struct fixture fixture = {.remaps = {(const char *[]){"/build/a=/src/two", "/build/b=/src/one"}, 2}};
    start_profile(&fixture, DETAIL_STACKS);
    add_stack(&fixture, "f@/build/a/x.c", 1);
    add_stack(&fixture, "f@/build/b/x.c", 2);
    start_profile(&fixture, DETAIL_STACKS);
    add_stack(&fixture, "f@/src/one/x.c", 20);
    add_stack(&fixture, "f@/src/two/x.c", 10);
    assert_near(now_of(SELECT(&fixture, 0), "f@/src/two/x.c").self, 1, 0);
    assert_near(base_of(SELECT(&fixture, 0), "f@/src/two/x.c").self, 10, 0);
    fixture_free(&fixture);
}

static void units_must_agree_but_scales_and_details_need_not(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile_of(
        &fixture, (struct metric_spec){SLICE("time"), .unit = UNIT_SECONDS, .detail = DETAIL_STACKS, .divisor = 1000});
    add_stack(&fixture, "main;work", 500);
    builder_metric(fixture.builder, &(struct metric_spec){SLICE("heap"), .unit = UNIT_BYTES, .detail = DETAIL_STACKS});
    start_profile_of(&fixture, (struct metric_spec){SLICE("time"), .unit = UNIT_SECONDS, .detail = DETAIL_ARCS});
    state_function(&fixture, "main", 0, 2, NAN);
    state_function(&fixture, "work", 2, 2, NAN);
    add_arc(&fixture, "main", "work", 2, 1);
    struct sums *sums = SELECT(&fixture, 0);
    assert_near(figure_change(sums_part(sums)->kept, sums_baseline_part(sums)->kept).value, -1.5, 0);
    struct tree *tree = sums_tree(sums, TREE_CALLEES, &fixture.diag);
    assert_costs(*tree_baseline(tree, branch_at(&fixture, tree, "main;work")), 2, 2);
    assert_refused(&fixture, &(struct selection){.metric = "heap"},
                   "heap (bytes) with a baseline that has only time (seconds)");
    fixture_free(&fixture);
}

static void threads_match_by_id_unless_the_baseline_names_some(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    for (int run = 0; run < 2; run++) {
        start_profile(&fixture, DETAIL_STACKS);
        enter_thread(&fixture, "1");
        add_stack(&fixture, "main", run ? 10 : 1);
        enter_thread(&fixture, run ? "3" : "2");
        add_stack(&fixture, "main", run ? 30 : 2);
    }
    struct thread_table table;
    struct sums *sums = SELECT(&fixture, 0);
    assert_true(sums_threads(sums, (struct item_set){0}, false, &table, &fixture.diag));
    assert_true(table.count == 3 && table.base[0].total.value == 10 && !table.base[1].is_listed);
    assert_true(!table.now[2].is_listed && table.base[2].total.value == 30);
    thread_table_free(&table);
    assert_near(base_of(fixture_keep(&fixture, sums_of_thread(sums, 0, &fixture.diag)), "main").self, 10, 0);
    assert_false(base_of(fixture_keep(&fixture, sums_of_thread(sums, 1, &fixture.diag)), "main").is_listed);
    assert_near(base_of(SELECT(&fixture, .threads = "2", .baseline_threads = "3"), "main").self, 30, 0);
    assert_refused(&fixture, &(struct selection){.threads = "2"}, "in the baseline: no thread '2'");
    fixture_free(&fixture);
}

SUITE(query_baseline, cmocka_unit_test(functions_match_across_a_rebuild),
      cmocka_unit_test(functions_of_one_name_stay_apart), cmocka_unit_test(a_remap_shows_and_decides_a_match),
      cmocka_unit_test(units_must_agree_but_scales_and_details_need_not),
      cmocka_unit_test(threads_match_by_id_unless_the_baseline_names_some));
