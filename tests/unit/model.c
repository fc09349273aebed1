/* Building, merging and freezing a profile. */
#include "core/model/builder.h"
#include "tests/unit/suite.h"

static column_id declare_time(struct builder *builder, double divisor)
{
    return builder_metric(
        builder, &(struct metric_spec){
                     .name = SLICE("time"), .unit = UNIT_SECONDS, .detail = DETAIL_STACKS, .divisor = divisor});
}

static void add_cost(struct builder *builder, struct scope scope, column_id column, const char *name, double cost)
{
    builder_add(builder, scope, column, FACT_STACK, builder_node(builder, ROOT_NODE, builder_named_site(builder, name)),
                cost);
}

static const struct series *series_of(const struct profile *profile, thread_id thread, enum fact fact)
{
    const column_id column = profile->metrics.items[0].terms.items[0].column;
    return series_range_find(profile_series(profile, profile->peak, column, fact), thread);
}

static double cost_of(const struct profile *profile, thread_id thread, const char *name)
{
    const struct series *series = series_of(profile, thread, FACT_STACK);
    for (size_t i = 0; i < series->count; i++) {
        const site_id site = profile->nodes.items[profile_series_keys(profile, series)[i]].site;
        if (strcmp(profile_string(profile, profile->functions.items[profile->sites.items[site].function].name), name) ==
            0)
            return series_value(series, i);
    }
    return -1;
}

static void repeats_add_up_in_the_narrowest_type(void **state)
{
    (void)state;
    struct diag diag = {0};
    struct builder *builder = builder_new(&diag);
    const column_id time = declare_time(builder, 1);
    for (int i = 0; i < 1000; i++) {
        add_cost(builder, WHOLE_RUN, time, i % 4 ? "a" : "b", 2);
        if (i % 100 == 0)
            builder_pack(builder);
    }
    struct profile *profile = builder_freeze(builder);
    assert_int_equal(series_of(profile, 0, FACT_STACK)->count, 2);
    assert_int_equal(series_of(profile, 0, FACT_STACK)->type, VALUE_U16);
    assert_near(cost_of(profile, 0, "a"), 1500, 0);
    assert_near(series_sum(series_of(profile, 0, FACT_WHOLE)), 2000, 0);
    profile_free(profile);
}

static void a_stated_total_leaves_no_detail_beyond_rounding(void **state)
{
    (void)state;
    for (int total = 11; total <= 12; total++) {
        struct diag diag = {0};
        struct builder *builder = builder_new(&diag);
        const column_id time = declare_time(builder, 1);
        add_cost(builder, WHOLE_RUN, time, "a", 10);
        builder_state_total(builder, WHOLE_RUN, time, total, 1);
        struct profile *profile = builder_freeze(builder);
        assert_near(cost_of(profile, 0, "[no detail]"), total == 12 ? 2 : -1, 0);
        assert_near(series_sum(series_of(profile, 0, FACT_WHOLE)), total, 0);
        profile_free(profile);
    }
}

static void parts_merge_by_name_and_threads_sort_by_number(void **state)
{
    (void)state;
    static const char *const thread_of_part[] = {"10", "2", "10"};
    struct diag diag = {0};
    struct builder *whole = builder_new(&diag);
    for (size_t i = 0; i < COUNT_OF(thread_of_part); i++) {
        struct builder *part = builder_new(&diag);
        const struct scope scope = IN_THREAD(builder_thread(part, slice_of(thread_of_part[i]), SLICE("")));
        add_cost(part, scope, declare_time(part, 1), i ? "b" : "a", 1);
        add_cost(part, scope, declare_time(part, 1), i ? "a" : "b", 100);
        builder_merge(whole, part, NULL);
    }
    struct profile *profile = builder_freeze(whole);
    assert_int_equal(profile->functions.count, 2);
    assert_string_equal(profile_string(profile, profile->threads.items[0].id), "2");
    assert_near(cost_of(profile, 0, "a"), 100, 0);
    assert_near(cost_of(profile, 1, "a"), 101, 0);
    profile_free(profile);
}

static void separate_runs_keep_their_own_scales(void **state)
{
    (void)state;
    struct diag diag = {0};
    struct builder *whole = builder_new(&diag);
    for (int i = 0; i < 2; i++) {
        struct builder *run = builder_new(&diag);
        add_cost(run, WHOLE_RUN, declare_time(run, i ? 1e6 : 1e3), "a", 5);
        builder_merge(whole, run, i ? "late" : "early");
    }
    struct profile *profile = builder_freeze(whole);
    const struct metric *time = &profile->metrics.items[0];
    assert_string_equal(profile_string(profile, profile->threads.items[1].id), "late");
    assert_near(time->divisor, 1e6, 0);
    assert_near(time->terms.items[0].factor, 1000, 0);
    assert_near(time->terms.items[1].factor, 1, 0);
    profile_free(profile);
}

static void the_peak_has_stacks_and_a_mark_breaks_a_tie(void **state)
{
    (void)state;
    static const struct snapshot snapshots[] = {{.number = 9, .weight = 5, .has_stacks = true, .is_marked = true},
                                                {.number = 3, .weight = 5, .has_stacks = true},
                                                {.number = 20, .weight = 99}};
    struct diag diag = {0};
    struct builder *builder = builder_new(&diag);
    for (size_t i = 0; i < COUNT_OF(snapshots); i++)
        add_cost(builder, IN_SNAPSHOT(builder_snapshot(builder, &snapshots[i])), declare_time(builder, 1), "a",
                 (double)i + 1);
    struct profile *profile = builder_freeze(builder);
    assert_int_equal(profile_snapshot_number(profile, profile->peak), 9);
    assert_near(cost_of(profile, 0, "a"), 1, 0);
    profile_free(profile);
}

static void thread_metadata_is_stored_as_differences(void **state)
{
    (void)state;
    struct diag diag = {0};
    struct builder *builder = builder_new(&diag);
    declare_time(builder, 1);
    for (const char *id = "012"; *id; id++) {
        const struct slice name = {id, 1};
        const struct pair pairs[] = {{builder_string(builder, SLICE("os")), builder_string(builder, SLICE("Linux"))},
                                     {builder_string(builder, SLICE("pid")), builder_string(builder, name)}};
        builder_thread_metadata(builder, builder_thread(builder, name, SLICE("")), pairs, COUNT_OF(pairs));
    }
    struct profile *profile = builder_freeze(builder);
    assert_int_equal(profile->thread_pairs.count, 4);
    assert_string_equal(profile_string(profile, profile_thread_metadata(profile, 2, 0).value), "Linux");
    assert_string_equal(profile_string(profile, profile_thread_metadata(profile, 2, 1).value), "2");
    profile_free(profile);
}

SUITE(model, cmocka_unit_test(repeats_add_up_in_the_narrowest_type),
      cmocka_unit_test(a_stated_total_leaves_no_detail_beyond_rounding),
      cmocka_unit_test(parts_merge_by_name_and_threads_sort_by_number),
      cmocka_unit_test(separate_runs_keep_their_own_scales),
      cmocka_unit_test(the_peak_has_stacks_and_a_mark_breaks_a_tie),
      cmocka_unit_test(thread_metadata_is_stored_as_differences));
