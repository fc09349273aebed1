/* Patterns, the names in a selection, groupings, and the lenses on stacks. */
#include "core/query/counters.h"
#include "core/query/pattern.h"
#include "core/query/places.h"
#include "core/query/threads.h"
#include "core/query/timeline.h"
#include "tests/unit/query_fixture.h"

static bool matches(const char *text, const char *name)
{
    struct diag diag = {0};
    struct pattern *pattern = pattern_new(text, NULL, &diag);
    assert_non_null(pattern);
    const bool result = pattern_matches(pattern, slice_of(name), &diag);
    assert_true(diag_ok(&diag));
    pattern_free(pattern);
    return result;
}

static void patterns_ignore_case_until_they_hold_a_capital(void **state)
{
    (void)state;
    assert_true(matches("parse", "ParseLine"));
    assert_false(matches("Parse", "parse_line"));
    assert_true(matches("\\Sarse", "PARSE"));
    assert_true(matches("é", "CAFÉ"));
    assert_false(matches("É", "café"));
    assert_true(matches("^a\\.b$", "A.b") && matches("^a.b$", "aéb") && matches("^a\\db$", "a1b"));
    assert_true(matches("^a|bc$", "a") && matches("^a\\$", "a$ b") && matches("^é$", "É"));
    assert_false(matches("^ab$", "abc") || matches("^ab$", "ac"));
    struct text quoted = {0};
    pattern_quote(SLICE("operator[](int*)\n"), &quoted);
    assert_true(matches(text_string(&quoted), "operator[](int*)\n"));
    assert_false(matches(text_string(&quoted), "my_operator[](int*)\n"));
    text_free(&quoted);
}

static void an_items_pattern_leaves_out_names_in_another_case(void **state)
{
    (void)state;
    static const struct {
        const char *name, *pattern;
        double kept;
    } cases[] = {{"main.run", "(?-i)^main\\.run$", 1}, {"été", "(?-i)^été$", 4}, {"walk", "^walk$", 16}};
    static const char *const names[] = {"main.run", "main.Run", "été", "Été", "walk"};
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_stack(&fixture, names[i], 1U << i);
    struct sums *all = SELECT(&fixture, .metric = NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text pattern = {0};
        items_append_pattern(sums_items(all), item_called(all, cases[i].name), &pattern);
        assert_string_equal(text_string(&pattern), cases[i].pattern);
        assert_near(sums_part(SELECT(&fixture, LENSES({LENS_FOCUS, pattern.data})))->kept.value, cases[i].kept, 0);
        text_free(&pattern);
    }
    fixture_free(&fixture);
}

static void a_long_name_does_not_make_a_plain_pattern_run_away(void **state)
{
    (void)state;
    struct text name = {0};
    while (name.length < 12000)
        text_append_string(&name, "std::vector<int, std::allocator<int> >, ");
    assert_false(matches("std.*vec.*[0-9]", text_string(&name)));
    text_free(&name);
}

static void broken_and_runaway_patterns_say_so(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    size_t offset = 0;
    assert_null(pattern_new("ab)c", &offset, &fixture.diag));
    assert_in_range(offset, 2, 3);
    assert_usage_error(&fixture, "parenthesis");
    start_profile(&fixture, DETAIL_STACKS);
    add_stack(&fixture, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!", 1);
    assert_refused(&fixture, &(struct selection){LENSES({LENS_FOCUS, "^(a+)+$"})}, "takes too long");
    fixture_free(&fixture);
}

static void threads_are_named_by_id_rank_or_range(void **state)
{
    (void)state;
    static const char *const ids[] = {"0.0.0", "0.0.1", "2.0.0", "2.0.1", "10.0.0"};
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        enter_thread(&fixture, ids[i]);
        add_stack(&fixture, "main", 1U << i);
    }
    assert_near(sums_part(SELECT(&fixture, .threads = "2.0.1"))->whole.value, 8, 0);
    assert_near(sums_part(SELECT(&fixture, .threads = "2"))->whole.value, 12, 0);
    assert_near(sums_part(SELECT(&fixture, .threads = "1-9, 10,2.0.0"))->whole.value, 28, 0);
    assert_true(sums_part(SELECT(&fixture, .threads = "all"))->has_all_threads);
    assert_refused(&fixture, &(struct selection){.threads = "0,1"}, "no thread '1'; choose from: 0.0.0, 0.0.1, 2.0.0");
    assert_refused(&fixture, &(struct selection){.metric = "time"}, "choose from: cost");
    assert_refused(&fixture, &(struct selection){.group_by = "colour"}, "choose from: function");

    struct thread_table ranks;
    assert_true(sums_threads(SELECT(&fixture, .threads = "2"), (struct item_set){0}, true, &ranks, &fixture.diag));
    assert_int_equal(ranks.count, 3);
    assert_true(slice_is(ranks.rows[1].id, "2") && ranks.rows[1].is_chosen && !ranks.rows[2].is_chosen);
    assert_near(ranks.now[1].total.value, 12, 0);
    thread_table_free(&ranks);
    fixture_free(&fixture);
}

static void build_program(struct fixture *fixture)
{
    start_profile(fixture, DETAIL_STACKS);
    add_stack(fixture, "main@m.c%app#3*10;sort@s.c%libc#7*20;less@m.c%app#9*30", 5);
    add_stack(fixture, "main@m.c%app#3*10;sort@s.c%libc#8*21;sort@s.c%libc#8*21;sort@s.c%libc#7*20;kind=io", 20);
    add_stack(fixture, "main@m.c%app#4*11;kind=cpu", 100);
    add_stack(fixture, "[no stack]", 1000);
}

static void rows_can_be_modules_files_and_labels(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    build_program(&fixture);
    struct sums *modules = SELECT(&fixture, .group_by = "module");
    assert_costs(now_of(modules, "app"), 105, 125);
    assert_costs(now_of(modules, "[unknown]"), 1000, 1000);
    assert_costs(path_costs(&fixture, modules, TREE_CALLEES, "app;libc"), 20, 25);
    assert_costs(now_of(SELECT(&fixture, .group_by = "file", .zoom = "m.c;s.c"), "m.c"), 5, 5);
    struct sums *kinds = SELECT(&fixture, .group_by = "kind");
    assert_costs(now_of(kinds, "io"), 20, 20);
    assert_costs(now_of(kinds, "[no label]"), 1005, 1005);
    assert_costs(now_of(SELECT(&fixture, LENSES({LENS_ONLY, "label:kind=io"})), "main"), 0, 20);
    assert_costs(now_of(SELECT(&fixture, LENSES({LENS_ONLY, "label:kind=[no label]"})), "main"), 0, 5);
    assert_costs(now_of(SELECT(&fixture, LENSES({LENS_ONLY, "module=app"})), "sort"), 0, 5);
    assert_refused(&fixture, &(struct selection){LENSES({LENS_ONLY, "module=libm"})}, "choose from: app, libc");
    fixture_free(&fixture);
}

static void a_zoom_survives_hiding_and_folding(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    build_program(&fixture);
    struct sums *zoomed = SELECT(&fixture, .zoom = "main;sort");
    assert_false(has_row(zoomed, "main"));
    assert_near(sums_part(zoomed)->kept.value, 25, 0);
    assert_near(sums_part(zoomed)->whole.value, 1125, 0);
    struct tree *tree = sums_tree(zoomed, TREE_CALLEES, &fixture.diag);
    struct text path = {0};
    assert_true(tree_append_path(tree, tree_hot_path(tree, TREE_TOP, &fixture.diag), &path, &fixture.diag));
    assert_string_equal(text_string(&path), "main;sort;sort;sort");
    assert_near(sums_part(SELECT(&fixture, .zoom = text_string(&path)))->kept.value, 20, 0);
    assert_near(sums_part(SELECT(&fixture, .zoom = text_string(&path), .fold_recursion = true))->kept.value, 25, 0);
    assert_near(sums_part(SELECT(&fixture, .zoom = "main;sort;less", LENSES({LENS_HIDE, "sort"})))->kept.value, 5, 0);
    assert_refused(&fixture, &(struct selection){.zoom = "main;less"}, "choose from: sort");

    text_truncate(&path, 0);
    zoom_append(&path, SLICE("[u8; 4]\\"));
    zoom_append(&path, SLICE("b"));
    struct slice rest = text_slice(&path);
    struct text name = {0};
    assert_true(zoom_take(&rest, &name) && slice_is(text_slice(&name), "[u8; 4]\\") && slice_is(rest, "b"));
    text_free(&name);
    text_free(&path);
    fixture_free(&fixture);
}

static void an_address_or_a_line_counts_once_in_a_stack(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    build_program(&fixture);
    struct sums *sums = SELECT(&fixture, .fold_recursion = true);
    struct items *items = NULL;
    const struct cost_table *addresses = sums_addresses(sums, &items, &fixture.diag);
    assert_int_equal(addresses->count, 6);
    for (size_t row = 0; row < addresses->count; row++)
        if (items_get(items, addresses->keys[row]).address == 0x21)
            assert_costs(addresses->now[row], 0, 20);
    assert_false(items_get(items, addresses->keys[row_called(items, addresses, "[no stack]")]).has_address);

    struct cost_table lines;
    assert_true(sums_lines(sums, SLICE("m.c"), (struct item_set){0}, &lines, &fixture.diag));
    assert_int_equal(lines.count, 3);
    assert_costs(lines.now[cost_table_find(&lines, 3)], 0, 25);
    assert_costs(lines.now[cost_table_find(&lines, 4)], 100, 100);
    cost_table_free(&lines);
    assert_true(sums_lines(sums, SLICE("m.c"), SUBJECT(item_called(sums, "less")), &lines, &fixture.diag));
    assert_true(lines.count == 1 && lines.keys[0] == 9);
    cost_table_free(&lines);
    fixture_free(&fixture);
}

static void a_subject_is_every_function_of_a_name_or_the_hottest_match(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    add_stack(&fixture, "main;init@a.c;init@b.c", 3);
    add_stack(&fixture, "main;init@a.c", 1);
    add_stack(&fixture, "main;initialise", 50);
    struct sums *sums = SELECT(&fixture, 0);
    id_vector found = {0};
    assert_true(sums_find_subject(sums, "init", &found, &fixture.diag));
    assert_true(found.count == 2 && found.items[0] == item_called(sums, "init@b.c"));
    struct butterfly butterfly;
    assert_true(sums_butterfly(sums, (struct item_set){found.items, found.count}, &butterfly, &fixture.diag));
    assert_costs(butterfly.now, 4, 4);
    butterfly_free(&butterfly);
    assert_true(sums_find_subject(sums, "ini", &found, &fixture.diag));
    assert_true(found.count == 1 && found.items[0] == item_called(sums, "initialise"));
    assert_false(sums_find_subject(sums, "exit", &found, &fixture.diag));
    assert_usage_error(&fixture, "choose from: initialise, init");
    vector_free(&found);
    fixture_free(&fixture);
}

static void the_timeline_follows_lenses_where_there_are_stacks(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    enter_snapshot(&fixture, 3, 10, false);
    builder_state_total(fixture.builder, fixture.scope, fixture.column, 10, 0);
    enter_snapshot(&fixture, 4, 70, true);
    add_stack(&fixture, "main;load;xmalloc", 40);
    add_stack(&fixture, "main;draw;xmalloc", 30);
    enter_snapshot(&fixture, 9, 5, true);
    add_stack(&fixture, "main;draw;xmalloc", 5);
    assert_refused(&fixture, &(struct selection){.snapshot = "5"}, "peak, last, 3 to 4, 9");
    assert_near(sums_part(SELECT(&fixture, .snapshot = "last"))->whole.value, 5, 0);

    struct sums *hiding = SELECT(&fixture, LENSES({LENS_HIDE, "xmalloc"}));
    const struct moments *moments = sums_timeline(hiding, &fixture.diag);
    assert_true(moments->count == 3 && moments->peak == 1 && moments->items[2].number == 9);
    assert_near(moments->items[0].total.value, 10, 0);
    struct holder holder;
    assert_true(sums_largest_holder(hiding, 1, &holder, &fixture.diag));
    assert_true(holder.item == item_called(hiding, "load") && holder.self.value == 40);
    assert_true(sums_largest_holder(hiding, 0, &holder, &fixture.diag) && holder.item == NO_ID);

    moments = sums_timeline(SELECT(&fixture, LENSES({LENS_FOCUS, "draw"})), &fixture.diag);
    assert_false(figure_is_known(moments->items[0].total));
    assert_near(moments->items[1].total.value, 30, 0);
    assert_costs(base_of(SELECT(&fixture, .baseline_snapshot = "9"), "draw"), 0, 5);
    fixture_free(&fixture);
}

static void counters_combine_over_threads_and_snapshots(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    start_profile(&fixture, DETAIL_STACKS);
    const counter_id latency = builder_counter(fixture.builder, SLICE("latency"), UNIT_SECONDS, 1000);
    const counter_id size = builder_counter(fixture.builder, SLICE("size"), UNIT_BYTES, 1);
    for (int i = 1; i <= 100; i++) {
        enter_thread(&fixture, i % 2 ? "odd" : "even");
        enter_snapshot(&fixture, i > 10, 1, true);
        add_stack(&fixture, "main", 1);
        builder_observe(fixture.builder, fixture.scope, latency, i);
    }
    builder_observe_many(fixture.builder, fixture.scope, size, &(struct observations){2, 1, 3, 4, 10});
    enter_thread(&fixture, "odd");
    builder_observe_many(fixture.builder, fixture.scope, size, &(struct observations){2, 5, 7, 12, 74});

    const struct counter_table *all = sums_counters(SELECT(&fixture, 0), &fixture.diag);
    static const double wanted[STATISTIC_KINDS] = {100, 0.001, 0.1, 0.0505, 5.05, 0.02886607, 0.05, 0.095, 0.099};
    for (size_t i = 0; i < STATISTIC_KINDS; i++)
        assert_near(all->rows[0].now.values[i], wanted[i], 1e-8);
    assert_near(all->rows[1].now.values[STATISTIC_STDDEV], sqrt(5), 1e-12);
    assert_true(isnan(all->rows[1].now.values[STATISTIC_P50]));

    const struct counter_table *part =
        sums_counters(SELECT(&fixture, .threads = "odd", .snapshot = "0", .baseline_threads = "even"), &fixture.diag);
    assert_int_equal(part->count, 1);
    assert_near(part->rows[0].now.values[STATISTIC_TOTAL], 0.025, 0);
    assert_near(part->rows[0].base.values[STATISTIC_TOTAL], 0.030, 0);
    fixture_free(&fixture);
}

static void cancelled_work_can_be_asked_for_again(void **state)
{
    (void)state;
    struct progress progress;
    struct fixture fixture = {0};
    build_program(&fixture);
    struct sums *sums = SELECT(&fixture, 0);
    progress_init(&progress, NULL, NULL);
    progress.cancelled = true;
    struct diag diag = {.progress = &progress};
    assert_null(sums_flat(sums, &diag));
    assert_int_equal(diag.failure, FAILURE_CANCELLED);
    assert_costs(now_of(sums, "main"), 100, 125);
    assert_ptr_equal(SELECT(&fixture, 0), sums);
    diag_free(&diag);
    fixture_free(&fixture);
}

SUITE(query_selection, cmocka_unit_test(patterns_ignore_case_until_they_hold_a_capital),
      cmocka_unit_test(an_items_pattern_leaves_out_names_in_another_case),
      cmocka_unit_test(a_long_name_does_not_make_a_plain_pattern_run_away),
      cmocka_unit_test(broken_and_runaway_patterns_say_so), cmocka_unit_test(threads_are_named_by_id_rank_or_range),
      cmocka_unit_test(rows_can_be_modules_files_and_labels), cmocka_unit_test(a_zoom_survives_hiding_and_folding),
      cmocka_unit_test(an_address_or_a_line_counts_once_in_a_stack),
      cmocka_unit_test(a_subject_is_every_function_of_a_name_or_the_hottest_match),
      cmocka_unit_test(the_timeline_follows_lenses_where_there_are_stacks),
      cmocka_unit_test(counters_combine_over_threads_and_snapshots),
      cmocka_unit_test(cancelled_work_can_be_asked_for_again));
