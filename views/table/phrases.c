/* Figures and places in words. */
#include "views/table/phrases.h"

void phrase_figure(struct figure figure, enum cell_type type, enum unit unit, struct text *out)
{
    figure_cell(out, type, amount_cell(figure, unit));
    if (figure_is_known(figure) && (type == CELL_PERCENT || type == CELL_PERCENT_CHANGE))
        text_append_byte(out, '%');
}

void phrase_on_one_line(struct text *out, struct slice lines)
{
    for (struct slice line; slice_take_line(&lines, &line);) {
        text_append(out, slice_trim(line));
        text_append_string(out, lines.length ? " " : "");
    }
}

void phrase_cost(const struct table *table, const char *label, struct figure now, struct figure base, struct text *out)
{
    const struct figure share = figure_share(now, table->part->whole);
    if (!figure_is_known(now))
        return;
    text_format(out, "%s%s ", out->length ? SEPARATOR : "", label);
    phrase_figure(now, CELL_AMOUNT, table_unit(table), out);
    if (table->base && figure_is_known(base)) {
        text_append_string(out, ", was ");
        phrase_figure(base, CELL_AMOUNT, table_unit(table), out);
        text_append_string(out, ": ");
        phrase_figure(figure_change(now, base), CELL_CHANGE, table_unit(table), out);
    } else if (figure_is_known(share)) {
        text_append_string(out, ", ");
        phrase_figure(share, CELL_PERCENT, UNIT_COUNT, out);
    }
}

void phrase_place(const struct table *table, item_id item, struct text *out)
{
    const struct item place = items_get(table->items, item);
    const struct slice path = place.file.length ? place.file : place.module;
    if (path.length == 0 || slice_equal(path, place.name) || items_grouping(table->items) == GROUP_LINE)
        return;
    text_append_string(out, SEPARATOR);
    text_append(out, slice_base_name(path));
    if (place.file.length && place.line)
        text_format(out, ":%u", place.line);
}

void phrase_estimate(const struct costs *costs, struct text *out)
{
    const enum estimate estimate = estimate_either(
        costs_total(costs).estimate, estimate_either(costs_self(costs).estimate, costs_calls(costs).estimate));
    if (estimate != EXACT)
        text_format(out, SEPARATOR "~ %s", estimate_reason(estimate));
}
