/* Profiles without whole stacks: stated figures, unknowns and estimates. */
#include "core/query/places.h"
#include "core/query/threads.h"
#include "tests/unit/query_fixture.h"

static void stated_figures_win_thread_by_thread(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile_of(&fixture,
                     (struct metric_spec){SLICE("time"), .unit = UNIT_SECONDS, .detail = DETAIL_STACKS, .divisor = 10});
    enter_thread(&fixture, "0");
    add_stack(&fixture, "main;work", 1);
    state_function(&fixture, "main", 0, 3, 1);
    state_function(&fixture, "work", 1, 2, 7);
    enter_thread(&fixture, "1");
    add_stack(&fixture, "main;work", 2);
    struct sums *sums = SELECT(&fixture, 0);
    assert_near(now_of(sums, "work").self, 0.3, 0);
    assert_costs(now_of(sums, "main"), 0, 0.5);
    assert_near(now_of(sums, "work").calls, 7, 0);
    struct thread_table threads;
    assert_true(sums_threads(sums, SUBJECT(item_called(sums, "main")), false, &threads, &fixture.diag));
    assert_costs(threads.now[0].subject, 0, 0.3);
    assert_costs(threads.now[1].subject, 0, 0.2);
    thread_table_free(&threads);
    fixture_free(&fixture);
}

static void a_flat_table_leaves_blanks_and_refuses_lenses(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_FLAT);
    builder_advise(fixture.builder, ADVICE_STACKS, "Record with\n  -g.");
    enter_thread(&fixture, "0");
    state_function(&fixture, "a%app", 5, 9, NAN);
    state_function(&fixture, "idle%lib", 0, NAN, NAN);
    enter_thread(&fixture, "1");
    state_function(&fixture, "a%app", 2, NAN, NAN);
    state_function(&fixture, "b%lib", 4, NAN, NAN);
    struct sums *sums = SELECT(&fixture, 0);
    assert_true(isnan(now_of(sums, "b").total) && isnan(now_of(sums, "b").calls) && now_of(sums, "idle").self == 0);
    assert_costs(now_of(sums, "a"), 7, 11);
    assert_int_equal(now_of(sums, "a").total_estimate, ESTIMATE_PARTIAL);
    const struct spread b = sums_spread(sums, &fixture.diag)[row_in(sums, flat_of(sums), "b")];
    assert_true(b.min == 0 && b.mean == 2 && b.max == 4 && b.imbalance == 2);
    assert_non_null(sums_why_no_calls(sums));
    assert_near(now_of(SELECT(&fixture, .group_by = "module"), "lib").self, 4, 0);
    assert_near(sums_part(SELECT(&fixture, LENSES({LENS_ONLY, "module=lib"})))->kept.value, 4, 0);
    assert_refused(&fixture, &(struct selection){LENSES({LENS_FOCUS, "a"})}, "who called whom. Record with -g.");
    fixture_free(&fixture);
}

static void build_diamond(struct fixture *fixture)
{
    start_profile(fixture, DETAIL_ARCS);
    state_function(fixture, "main@m.c", 0, 100, 1);
    state_function(fixture, "left@m.c", 10, 30, 1);
    state_function(fixture, "right@m.c", 10, 70, 1);
    state_function(fixture, "find@t.c", 40, 80, 10);
    state_function(fixture, "hash@t.c", 40, 40, 20);
    add_arc(fixture, "main@m.c#2", "left@m.c", 30, 1);
    add_arc(fixture, "main@m.c#3", "right@m.c", 70, 1);
    add_arc(fixture, "left@m.c#7", "find@t.c", 20, 5);
    add_arc(fixture, "right@m.c#9", "find@t.c", 45, 3);
    add_arc(fixture, "right@m.c#10", "find@t.c", 15, 2);
    add_arc(fixture, "find@t.c#5", "hash@t.c", 40, 20);
}

static void only_split_paths_are_estimates(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    build_diamond(&fixture);
    struct sums *sums = SELECT(&fixture, 0);
    const struct costs arc = arc_of(&fixture, sums, "right", "find");
    assert_true(arc.total == 60 && arc.calls == 5 && isnan(arc.self));
    const struct costs find = path_costs(&fixture, sums, TREE_CALLEES, "main;left;find");
    assert_costs(find, 10, 20);
    assert_true(find.total_estimate == EXACT && find.self_estimate == ESTIMATE_SPLIT && find.calls == 5);
    const struct costs hash = path_costs(&fixture, sums, TREE_CALLEES, "main;left;find;hash");
    assert_costs(hash, 10, 10);
    assert_true(hash.total_estimate == ESTIMATE_SPLIT && hash.calls == 5 && hash.calls_estimate == ESTIMATE_SPLIT);
    assert_int_equal(path_costs(&fixture, sums, TREE_CALLERS, "hash;find").total_estimate, EXACT);
    assert_costs(path_costs(&fixture, sums, TREE_CALLERS, "hash;find;right"), 30, 30);
    struct tree *tree = sums_tree(sums, TREE_CALLEES, &fixture.diag);
    const branch_id heaviest = tree_find_item(tree, item_called(sums, "hash"), &fixture.diag);
    assert_int_equal(heaviest, branch_at(&fixture, tree, "main;right;find;hash"));
    fixture_free(&fixture);
}

static void lenses_groups_and_lines_work_on_arcs(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    build_diamond(&fixture);
    struct sums *zoomed = SELECT(&fixture, .zoom = "main;left;find");
    assert_costs(now_of(zoomed, "hash"), 10, 10);
    assert_true(!has_row(zoomed, "left") && sums_part(zoomed)->kept.estimate == ESTIMATE_LENS);
    assert_refused(&fixture, &(struct selection){.zoom = "main;lift"}, "no function 'lift'");
    struct sums *hiding = SELECT(&fixture, LENSES({LENS_HIDE, "find"}));
    assert_costs(now_of(hiding, "left"), 20, 30);
    assert_near(arc_of(&fixture, hiding, "right", "hash").total, 30, 1e-9);
    struct sums *files = SELECT(&fixture, .group_by = "file");
    assert_costs(now_of(files, "m.c"), 20, 100);
    assert_costs(now_of(files, "t.c"), 80, 80);
    assert_near(arc_of(&fixture, files, "m.c", "t.c").total, 80, 0);
    struct cost_table lines;
    assert_true(sums_lines(SELECT(&fixture, 0), SLICE("m.c"), (struct item_set){0}, &lines, &fixture.diag));
    assert_costs(lines.now[cost_table_find(&lines, 9)], 0, 45);
    assert_near(lines.now[cost_table_find(&lines, 9)].calls, 3, 0);
    assert_near(lines.now[cost_table_find(&lines, 0)].self, 20, 0);
    cost_table_free(&lines);
    fixture_free(&fixture);
}

static void a_cycle_through_the_root_keeps_its_cost_and_ends(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_ARCS);
    state_function(&fixture, "import", 60, 90, 5);
    state_function(&fixture, "exec", 40, 100, 6);
    add_arc(&fixture, "exec", "import", 90, 5);
    add_arc(&fixture, "import", "exec", 80, 5);
    struct tree *tree = sums_tree(SELECT(&fixture, 0), TREE_CALLEES, &fixture.diag);
    bool is_cut = true;
    assert_true(tree_expand(tree, TREE_TOP, NULL, &is_cut, &fixture.diag) && !is_cut);
    assert_int_equal(tree_count(tree), 4);
    assert_costs(tree_branch(tree, branch_at(&fixture, tree, "exec"))->now, 40, 100);
    assert_near(tree_branch(tree, branch_at(&fixture, tree, "exec;import"))->now.total, 60, 1e-9);
    assert_true(tree_branch(tree, branch_at(&fixture, tree, "exec;import;exec"))->ends_cycle);
    fixture_free(&fixture);
}

SUITE(query_arcs, cmocka_unit_test(stated_figures_win_thread_by_thread),
      cmocka_unit_test(a_flat_table_leaves_blanks_and_refuses_lenses), cmocka_unit_test(only_split_paths_are_estimates),
      cmocka_unit_test(lenses_groups_and_lines_work_on_arcs),
      cmocka_unit_test(a_cycle_through_the_root_keeps_its_cost_and_ends));
