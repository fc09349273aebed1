/* The words around a table's rows: title, lens line, detail rule, and why there are no rows. */
#include <inttypes.h>

#include "views/table/phrases.h"

static void describe_total(const struct table *table, struct text *out)
{
    const struct part *part = table->part;
    const enum unit unit = table_unit(table);
    text_format(out, SEPARATOR "%s ", profile_string(part->profile, part->metric->name));
    if (figure_is_known(part->whole))
        phrase_figure(part->whole, CELL_AMOUNT, unit, out);
    else
        text_append_string(out, "unknown");
    if (part->profile->diag.partial)
        text_append_string(out, " partial");
    if (!table->base || !figure_is_known(table->base->whole))
        return;
    const struct figure base = table->base->whole, change = figure_change(part->whole, base);
    text_append_string(out, ", was ");
    phrase_figure(base, CELL_AMOUNT, unit, out);
    if (table->base->profile->diag.partial)
        text_append_string(out, " partial");
    if (!figure_is_known(change))
        return;
    text_append_string(out, ": ");
    phrase_figure(change, CELL_CHANGE, unit, out);
    if (base.value == 0)
        return;
    text_append_string(out, " (");
    phrase_figure((struct figure){change.value * 100 / fabs(base.value), change.estimate}, CELL_PERCENT_CHANGE, unit,
                  out);
    text_append_byte(out, ')');
}

static void describe_threads(const struct table *table, struct text *out)
{
    const struct part *part = table->part;
    const struct profile *profile = part->profile;
    if (profile->threads.count == 1 || (part->has_all_threads && table->base))
        return;
    text_append_string(out, SEPARATOR);
    if (part->has_all_threads) {
        figure_count(out, part->thread_count, "thread");
    } else if (part->thread_count == 1) {
        const struct thread *thread = &profile->threads.items[part->threads[0]];
        text_format(out, "thread %s", profile_string(profile, thread->id));
        if (thread->name != EMPTY_STRING && thread->name != thread->id && !table->base)
            text_format(out, " %s", profile_string(profile, thread->name));
    } else {
        text_format(out, "threads %s (%zu of %zu)", table->state.threads, part->thread_count, profile->threads.count);
    }
}

static void describe_baseline(const struct table *table, struct text *out)
{
    const struct view_state *state = &table->state;
    text_append_string(out, SEPARATOR "baseline");
    if (state->baseline)
        text_format(out, " %s", state->baseline);
    if (state->baseline_threads)
        text_format(out, " thread %s", state->baseline_threads);
    if (state->baseline_snapshot)
        text_format(out, " snapshot %s", state->baseline_snapshot);
}

static void describe_title(const struct table *table, bool with_format, struct text *out)
{
    const struct profile *profile = table->part->profile;
    struct slice title = profile_slice(profile, profile->title);
    while (title.length > 1 && slice_take_end(&title, "/"))
        continue;
    text_append(out, slice_base_name(title).length ? slice_base_name(title) : title);
    if (with_format)
        text_format(out, SEPARATOR "%s", profile_string(profile, profile->format));
    describe_total(table, out);
    describe_threads(table, out);
    if (profile->snapshots.count > 1)
        text_format(out, SEPARATOR "snapshot %" PRIu64 "%s", profile_snapshot_number(profile, table->part->snapshot),
                    table->part->snapshot == profile->peak ? ", the peak" : "");
    if (items_grouping(sums_items(table->sums)) != GROUP_FUNCTION)
        text_format(out, SEPARATOR "by %s", items_grouping_name(sums_items(table->sums)));
    if (table->base)
        describe_baseline(table, out);
}

void table_describe_title(struct table *table, struct text *out)
{
    describe_title(table, true, out);
}

void table_describe_short_title(struct table *table, struct text *out)
{
    describe_title(table, false, out);
}

static void describe_lens(const char *label, const char *text, size_t start, struct text *out)
{
    if (text)
        text_format(out, "%s%s%s%s", out->length > start ? SEPARATOR : "", label, *text ? " " : "", text);
}

static void describe_each_lens(enum lens_kind kind, struct word_list texts, size_t start, struct text *out)
{
    for (size_t i = 0; i < texts.count; i++)
        describe_lens(lens_kind_name(kind), texts.items[i], start, out);
}

void table_describe_lenses(struct table *table, struct text *lenses, struct text *kept)
{
    const struct view_state *state = &table->state;
    const size_t start = lenses->length;
    if (!state_has_lens(state))
        return;
    describe_lens("filter", state_filter(state), start, lenses);
    describe_each_lens(LENS_FOCUS, state->focus, start, lenses);
    describe_each_lens(LENS_IGNORE, state->ignore, start, lenses);
    describe_each_lens(LENS_HIDE, state->hide, start, lenses);
    describe_each_lens(LENS_ONLY, state->only, start, lenses);
    describe_lens("zoom", state->zoom, start, lenses);
    describe_lens("recursion folded", state->fold_recursion ? "" : NULL, start, lenses);
    describe_lens("leaves first", state->invert && state->view->shape == SHAPE_FLAME ? "" : NULL, start, lenses);
    const struct figure share = figure_share(table->part->kept, table->part->whole);
    if (!figure_is_known(share))
        return;
    text_append_string(kept, "keeps ");
    if (share.value == 100 && share.estimate == EXACT)
        text_append_string(kept, "100%");
    else
        phrase_figure(share, CELL_PERCENT, UNIT_COUNT, kept);
}

void table_describe_row(struct table *table, size_t row, struct display display, struct text *detail,
                        struct text *position)
{
    const size_t start = position->length;
    if (row >= table->rows.count)
        return;
    if (table->methods->describe)
        table->methods->describe(table, table->rows.items[row], display, detail, position);
    if (position->length == start)
        text_format(position, "%zu/%zu", row + 1, table->rows.count);
}

static void describe_lack_of_data(const struct table *table, struct text *out)
{
    const struct profile *profile = table->part->profile;
    struct slice why = slice_of(table->why_no_data);
    const struct slice advice = profile_slice(profile, profile->advice[table->methods->advice]);
    slice_take_end(&why, ".");
    text_format(out, "No %s: ", table->state.view->name);
    text_append(out, why);
    text_append_byte(out, '.');
    if (advice.length)
        text_append_byte(out, '\n');
    text_append(out, advice);
}

void table_describe_emptiness(struct table *table, struct text *out)
{
    const struct view_state *state = &table->state;
    if (table->why_no_data)
        describe_lack_of_data(table, out);
    else if (table->filter)
        text_format(out, "No rows match & %s. Esc goes back.", state_filter(state));
    else if (state_has_lens(state))
        text_append_string(out, "The lenses leave nothing. Esc goes back; c clears them.");
    else if (state->threads || state->snapshot || state->metric)
        text_append_string(out, "Nothing was recorded for this metric, thread and snapshot. Esc goes back.");
    else
        text_append_string(out, "The profile holds no cost. Press i for what it does hold.");
}
