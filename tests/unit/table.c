/* Tables as the browser uses them. */
#include "tests/unit/suite.h"
#include "views/table/layout.h"
#include "views/write/export.h"

static const char SHOP[] = "main 5\nmain;load 10\nmain;load;parse 20\nmain;join 4\nmain;join;find 11\n"
                           "main;join;find;hash 30\nmain;join;parse 5\nmain;walk 3\nmain;walk;walk 12\n";

struct fixture {
    struct state_pool pool;
    struct load_options options;
    struct workspace *workspace;
    struct view_state state;
    struct table *table;
    struct diag diag;
    struct text text;
};

static int set_up(void **state)
{
    struct fixture *it = *state = memory_zeroed(1, sizeof *it);
    struct profile *profile = load_profile_from_memory(slice_of(SHOP), "shop", &it->options, &it->diag);
    it->workspace = workspace_adopt(profile, (struct word_list){0}, &it->options, &it->pool, &it->diag);
    it->state = state_default();
    return !profile || !it->workspace;
}

static int tear_down(void **state)
{
    struct fixture *it = *state;
    table_close(it->table);
    workspace_free(it->workspace);
    pool_free(&it->pool);
    diag_free(&it->diag);
    text_free(&it->text);
    memory_free(it);
    return 0;
}

static struct table *open_view(struct fixture *it, const char *view)
{
    it->state.view = view_named(view);
    table_close(it->table);
    it->table = table_open(it->workspace, &it->state, TABLE_TO_BROWSE, &it->diag);
    assert_non_null(it->table);
    assert_true(table_flame_layout(it->table, 100, &it->diag));
    return it->table;
}

static void expect_text(struct fixture *it, const char *wanted)
{
    assert_string_equal(text_string(&it->text), wanted);
    text_truncate(&it->text, 0);
}

static void expect_rows(struct fixture *it, const char *wanted)
{
    for (size_t row = 0; row < table_row_count(it->table); row++)
        text_format(&it->text, "%s%.*s", row ? " " : "", SLICE_SHOWN(table_row_name(it->table, row)));
    expect_text(it, wanted);
}

static void a_key_finds_its_row_in_another_order(void **state)
{
    struct fixture *it = *state;
    const struct row_key *parse = table_row_key(open_view(it, "flat"), 1);
    state_memory(&it->state)->sort = "total";
    assert_int_equal(table_find_key(open_view(it, "flat"), parse), 5);
    expect_rows(it, "main join find hash load parse walk");
}

static void the_subject_travels_and_its_absence_is_told(void **state)
{
    struct fixture *it = *state;
    assert_true(table_enter(open_view(it, "flat"), 1, &it->state, &it->text));
    assert_ptr_equal(it->state.view, view_named("butterfly"));
    assert_int_equal(table_home_row(open_view(it, "butterfly"), &it->text), 2);
    expect_rows(it, "join load parse");
    assert_int_equal(table_home_row(open_view(it, "tree"), &it->text), 6);
    expect_rows(it, "main join find hash parse load parse walk");
    assert_true(pool_append_word(&it->pool, &it->state.hide, SLICE("^parse$")));
    assert_int_equal(table_home_row(open_view(it, "flat"), &it->text), 0);
    expect_text(it, "parse is hidden");
}

static void open_branches_are_part_of_the_state(void **state)
{
    struct fixture *it = *state;
    size_t join = 1, walk = 3;
    open_view(it, "tree");
    expect_rows(it, "main join find hash parse load walk");
    const struct view_state before = it->state;
    assert_true(table_change_branch(it->table, &join, CLOSE_BRANCH, &it->diag));
    assert_true(table_change_branch(it->table, &walk, OPEN_BRANCH, &it->diag));
    table_keep_branches(it->table, &it->state);
    open_view(it, "tree");
    expect_rows(it, "main join load walk walk");
    it->state = before;
    open_view(it, "tree");
    expect_rows(it, "main join find hash parse load walk");
}

static void search_reaches_into_closed_branches(void **state)
{
    struct fixture *it = *state;
    struct search_result found;
    assert_true(table_set_search(open_view(it, "tree"), "parse", &it->diag));
    assert_true(table_search(it->table, 4, 1, &found, &it->diag));
    assert_true(found.row == 6 && found.ordinal == 2 && found.count == 2 && !found.wrapped);
    assert_int_equal(table_row_look(it->table, 6).parent, 5);
    assert_true(table_search(it->table, 6, 1, &found, &it->diag));
    assert_true(found.row == 4 && found.wrapped);
    assert_false(table_set_search(it->table, "(", &it->diag));
    assert_true(table_row_matches(it->table, 4));
}

static void flame_frames_are_as_wide_as_their_totals(void **state)
{
    static const uint32_t spans[][2] = {{0, 100}, {0, 50},  {0, 41},  {0, 30}, {41, 5},
                                        {50, 30}, {50, 20}, {80, 15}, {80, 12}};
    struct fixture *it = *state;
    assert_int_equal(table_row_count(open_view(it, "flame")), COUNT_OF(spans));
    for (size_t row = 0; row < COUNT_OF(spans); row++) {
        assert_int_equal(table_flame_frame(it->table, row).left, spans[row][0]);
        assert_int_equal(table_flame_frame(it->table, row).width, spans[row][1]);
    }
    assert_true(table_enter(it->table, 2, &it->state, &it->text));
    assert_int_equal(table_home_row(open_view(it, "flame"), &it->text), 2);
    expect_rows(it, "main join find hash");
    assert_true(table_row_look(it->table, 1).is_dim && table_flame_frame(it->table, 2).width == 100);
    assert_true(table_enter(it->table, 1, &it->state, &it->text));
    assert_string_equal(it->state.zoom, "main;join");
}

static void expect_layout(struct fixture *it, size_t width, const char *wanted)
{
    struct layout layout;
    table_layout(it->table, width, &layout);
    for (const struct slot *slot = layout.slots; slot < layout.slots + layout.count; slot++)
        text_format(&it->text, "%s ", slot->kind == SLOT_BAR ? "|" : table_column(it->table, slot->column)->id);
    expect_text(it, wanted);
    assert_int_equal(layout.slots[layout.count - 1].left + layout.slots[layout.count - 1].width, width);
}

static void columns_make_room_for_the_name(void **state)
{
    struct fixture *it = *state;
    open_view(it, "flat");
    expect_layout(it, 80, "self self_pct | total total_pct function ");
    expect_layout(it, 60, "self self_pct total total_pct function ");
    expect_layout(it, 40, "self self_pct function ");
    state_memory(&it->state)->sort = "total";
    open_view(it, "flat");
    expect_layout(it, 80, "self self_pct total total_pct | function ");
    expect_layout(it, 40, "total total_pct function ");
}

static void a_preview_counts_every_row(void **state)
{
    struct fixture *it = *state;
    it->state.view = view_named("tree");
    it->state.zoom = "main;join";
    *state_memory(&it->state) = (struct view_memory){.sort = "self", .direction = DIRECTION_ASCENDING};
    struct export export = {.workspace = it->workspace, .state = &it->state, .format = EXPORT_CSV};
    assert_true(export_to_text(&export, 100, &it->text, &it->diag));
    assert_true(export.row_count == 4 && slice_count_byte(text_slice(&it->text), '\n') == 2);
    text_truncate(&it->text, 0);
    export_describe_command(&export, "a b.csv", &it->text);
    expect_text(it, "ncprof --view=tree --zoom='main;join' --sort=self:asc --csv --output='a b.csv'");
}

static void every_view_and_column_is_described(void **state)
{
    struct fixture *it = *state;
    for (size_t i = 0; i < view_count(); i++) {
        const struct view *view = view_at(i);
        assert_true(view && view->order == i && i < VIEW_LIMIT && view->key && *view->summary && *view->help);
        open_view(it, view->name);
        for (size_t column = 0; column < table_column_count(it->table); column++)
            assert_true(slice_ends(slice_of(table_column(it->table, column)->help), "."));
        assert_int_equal(table_offers_view(it->table, view), table_row_count(it->table) > 0);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

SUITE(table, TEST(a_key_finds_its_row_in_another_order), TEST(the_subject_travels_and_its_absence_is_told),
      TEST(open_branches_are_part_of_the_state), TEST(search_reaches_into_closed_branches),
      TEST(flame_frames_are_as_wide_as_their_totals), TEST(columns_make_room_for_the_name),
      TEST(a_preview_counts_every_row), TEST(every_view_and_column_is_described));
