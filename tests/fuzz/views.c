/* What a user might do with a profile: choose a view and lenses, move about, export, convert and save. */
#include <cjson/cJSON.h>
#include <math.h>
#include <stdio.h>

#include "core/base/utf8.h"
#include "core/export/convert.h"
#include "core/export/save.h"
#include "tests/fuzz/fuzz.h"
#include "views/write/export.h"

enum { OUTPUT_SIZE = 64 << 10, ROWS_SHOWN = 3, WIDEST = 100, MOST_STEPS = 2 };

struct visit {
    const struct profile *profile;
    struct workspace *workspace;
    struct view_state state;
    struct display display;
    struct dice *dice;
    struct diag diag;
    struct text text;
};

/* Writing fails once this is full, which keeps a run short, and tries a full disk too. */
static char output[OUTPUT_SIZE];

static FILE *open_output(void)
{
    FILE *stream = fmemopen(output, sizeof output, "w");
    REQUIRE(stream != NULL);
    return stream;
}

/* What was written, or nothing if it did not fit. */
static struct slice close_output(FILE *stream)
{
    const bool is_whole = fflush(stream) == 0 && !ferror(stream);
    const size_t length = (size_t)ftell(stream);
    (void)fclose(stream);
    return (struct slice){output, is_whole && length < sizeof output ? length : 0};
}

static bool settle(struct visit *self, bool succeeded)
{
    check_outcome(&self->diag, succeeded);
    diag_free(&self->diag);
    return succeeded;
}

static struct text *fresh_text(struct visit *self)
{
    text_truncate(&self->text, 0);
    return &self->text;
}

static const char *keep_text(struct visit *self)
{
    return pool_keep(workspace_pool(self->workspace), text_slice(&self->text));
}

static const char *any_metric(struct visit *self)
{
    const struct profile *profile = self->profile;
    return profile_string(profile, profile->metrics.items[roll(self->dice, profile->metrics.count)].name);
}

static const char *any_thread(struct visit *self)
{
    const struct profile *profile = self->profile;
    return profile_string(profile, profile->threads.items[roll(self->dice, profile->threads.count)].id);
}

static const char *any_snapshot(struct visit *self)
{
    const snapshot_id snapshot = (snapshot_id)roll(self->dice, self->profile->snapshots.count);
    text_format(fresh_text(self), "%llu", (unsigned long long)profile_snapshot_number(self->profile, snapshot));
    return keep_text(self);
}

static const char *any_grouping(struct visit *self)
{
    struct query *query = workspace_query(self->workspace, &self->state, &self->diag);
    const char *grouping = query ? query_grouping_choice(query, roll(self->dice, 6), &self->diag) : NULL;
    settle(self, query != NULL);
    return grouping;
}

static void choose_state(struct visit *self)
{
    struct dice *dice = self->dice;
    struct view_state *state = &self->state;
    *state = state_default();
    state->view = view_at(roll(dice, view_count()));
    state->metric = one_in(dice, 2) ? any_metric(self) : NULL;
    state->also = one_in(dice, 8) ? any_metric(self) : NULL;
    state->threads = one_in(dice, 4) ? any_thread(self) : NULL;
    state->snapshot = self->profile->has_snapshots && one_in(dice, 3) ? any_snapshot(self) : NULL;
    state->group_by = one_in(dice, 3) ? any_grouping(self) : NULL;
    state->baseline_threads = one_in(dice, 8) ? any_thread(self) : NULL;
    state->baseline_snapshot = self->profile->has_snapshots && one_in(dice, 6) ? any_snapshot(self) : NULL;
    state->fold_recursion = one_in(dice, 4);
    state->invert = one_in(dice, 4);
    state->by_rank = one_in(dice, 16);
    self->display = (struct display){.ascii = one_in(dice, 4), .whole_names = one_in(dice, 4)};
}

static void show_row(struct visit *self, struct table *table, size_t row)
{
    for (size_t column = 0; column < table_column_count(table); column++) {
        const struct cell cell = table_cell(table, row, column);
        REQUIRE(!cell.is_known || isfinite(cell.number));
        const size_t width = 1 + roll(self->dice, WIDEST);
        REQUIRE(table_show_cell(table, row, column, self->display, width, fresh_text(self)) <= width);
        check_printable(text_slice(&self->text));
    }
    const double bar = table_bar(table, row);
    REQUIRE(bar >= -1 && bar <= 1);
    (void)table_row_look(table, row);
    table_describe_row(table, row, self->display, fresh_text(self), &self->text);
}

static void show_table(struct visit *self, struct table *table)
{
    table_describe_title(table, fresh_text(self));
    table_describe_lenses(table, fresh_text(self), &self->text);
    if (table_row_count(table) == 0) {
        table_describe_emptiness(table, fresh_text(self));
        return;
    }
    const size_t home = table_home_row(table, fresh_text(self));
    REQUIRE(home < table_row_count(table));
    for (size_t i = 0; i < ROWS_SHOWN; i++)
        show_row(self, table, roll(self->dice, table_row_count(table)));
    struct chart_column columns[WIDEST];
    struct chart chart;
    const size_t width = 1 + roll(self->dice, WIDEST);
    if (table_chart(table, home, width, columns, &chart)) {
        for (size_t i = 0; i < width; i++)
            REQUIRE(columns[i].height <= 1);
    }
}

static void add_lens(struct visit *self, struct table *table, size_t row)
{
    struct word_list *const lenses[] = {&self->state.focus, &self->state.ignore, &self->state.hide};
    if (!table_row_pattern(table, row, fresh_text(self)))
        return;
    if (one_in(self->dice, 4))
        state_set_filter(&self->state, keep_text(self));
    else
        pool_append_word(workspace_pool(self->workspace), lenses[roll(self->dice, COUNT_OF(lenses))],
                         text_slice(&self->text));
}

static void search(struct visit *self, struct table *table, size_t row)
{
    struct search_result result;
    settle(self, table_set_search(table, "[a-e]", &self->diag) &&
                     table_search(table, row, (int)roll(self->dice, 3) - 1, &result, &self->diag));
}

/* Does what one key would, at some row. */
static void take_step(struct visit *self, struct table *table)
{
    struct dice *dice = self->dice;
    struct view_state *state = &self->state;
    size_t row = roll(dice, table_row_count(table));
    const size_t step = roll(dice, 8);
    if (step == 0) {
        table_enter(table, row, state, fresh_text(self));
    } else if (step == 1) {
        table_pin(table, row, state, fresh_text(self));
    } else if (step == 2) {
        table_follow(table, row, state);
        state->view = view_at(roll(dice, view_count()));
    } else if (step == 3 && state->view->shape == SHAPE_TREE) {
        const enum branch_change change = (enum branch_change)roll(dice, OPEN_HOT_PATH + 1);
        if (settle(self, table_change_branch(table, &row, change, &self->diag)))
            table_keep_branches(table, state);
    } else if (step == 4 && table_sortable_count(table)) {
        const size_t column = table_sortable_column(table, roll(dice, table_sortable_count(table)));
        text_append_string(fresh_text(self), table_column(table, column)->id);
        state_memory(state)->sort = keep_text(self);
    } else if (step == 5) {
        search(self, table, row);
    } else {
        add_lens(self, table, row);
    }
}

static void browse(struct visit *self)
{
    const struct view_state opened = self->state;
    struct table *table = table_open(self->workspace, &opened, TABLE_TO_BROWSE, &self->diag);
    const uint32_t width = 1 + (uint32_t)roll(self->dice, WIDEST);
    if (settle(self, table && (opened.view->shape != SHAPE_FLAME || table_flame_layout(table, width, &self->diag)))) {
        show_table(self, table);
        if (table_row_count(table))
            take_step(self, table);
        settle(self, table_check(table, &self->diag));
    }
    table_close(table);
}

static void check_json(struct slice written)
{
    cJSON *document = cJSON_ParseWithLength(written.data, written.length);
    REQUIRE(document != NULL || written.length == 0);
    cJSON_Delete(document);
}

static void export_view(struct visit *self)
{
    self->state.per_thread = one_in(self->dice, 8);
    struct export export = {.workspace = self->workspace,
                            .state = &self->state,
                            .format = (enum export_format)roll(self->dice, EXPORT_TSV + 1),
                            .display = self->display};
    if (!settle(self, export_to_text(&export, OUTPUT_SIZE, fresh_text(self), &self->diag)))
        return;
    const struct slice written = text_slice(&self->text);
    REQUIRE(utf8_is_valid(written));
    if (export.format == EXPORT_TEXT)
        check_printable(written);
    if (export.format == EXPORT_JSON && written.length <= OUTPUT_SIZE)
        check_json(written);
}

static void convert_view(struct visit *self)
{
    static const char *const names[] = {"folded", "pprof", "callgrind", "speedscope", "svg"};
    const char *name = names[roll(self->dice, COUNT_OF(names))];
    self->state.baseline_threads = self->state.baseline_snapshot = NULL;
    struct sums *sums = workspace_select(self->workspace, &self->state, &self->diag);
    struct output_file file = output_borrow(open_output(), "output");
    struct conversion conversion = {
        .sums = sums, .is_inverted = self->state.invert, .file = &file, .diag = &self->diag};
    const bool is_written = settle(self, sums && convert(converter_named(name, &self->diag), &conversion));
    const struct slice written = close_output(file.stream);
    sums_release(sums);
    if (is_written && strcmp(name, "speedscope") == 0)
        check_json(written);
}

/* Whatever loads can be saved, and opens again. */
static void save_and_reopen(struct visit *self)
{
    FILE *stream = open_output();
    REQUIRE(settle(self, save_profile(self->profile, (struct remaps){0}, stream, &self->diag)));
    const struct slice written = close_output(stream);
    if (written.length == 0 || self->profile->shard.count)
        return;
    struct profile *reopened = load_input(written, 0, &self->diag);
    if (!reopened)
        (void)fprintf(stderr, "%s\n", self->diag.error);
    REQUIRE(reopened != NULL);
    profile_free(reopened);
}

static void visit_once(struct visit *self)
{
    choose_state(self);
    for (size_t steps = 1 + roll(self->dice, MOST_STEPS); steps > 0; steps--)
        browse(self);
    const size_t ending = roll(self->dice, 8);
    if (ending < 2)
        export_view(self);
    else if (ending < 4)
        convert_view(self);
    else if (ending < 5)
        save_and_reopen(self);
}

void exercise_views(struct profile *profile, struct trial *trial)
{
    static const char *const inputs[] = {"input"};
    static const struct load_options options = {.read.jobs = 1};
    struct state_pool pool = {0};
    struct visit self = {.profile = profile, .dice = &trial->dice};
    self.workspace = workspace_adopt(profile, (struct word_list){inputs, 1}, &options, &pool, &self.diag);
    REQUIRE(self.workspace != NULL);
    for (unsigned round = 0; round < trial->rounds && profile->metrics.count; round++)
        visit_once(&self);
    workspace_free(self.workspace);
    pool_free(&pool);
    text_free(&self.text);
}
