/* "[CHILDREN%] SELF% [COUNT]... [[COMMAND] MODULE] [.] SYMBOL", with two blanks or more between the cells. */
#include "core/formats/perf_report/bare_rows.h"

#include "core/base/number.h"

enum { SELF_WIDTH = 10 }; /* the events of a group stand closer together than Children and Self */

static bool take_share(struct slice *line, struct slice *cell, double *percent)
{
    struct slice rest = *line, number = slice_take_word(&rest);
    const struct slice word = number;
    if (!slice_take_end(&number, "%") || number.length == 0 || !is_digit(*number.data) ||
        !number_parse_decimal(number, percent))
        return false;
    *cell = word;
    *line = slice_between(word.data + word.length, line->data + line->length);
    return true;
}

static bool take_shares(struct slice *line, struct bare_row *row)
{
    struct slice *of = row->cells.of, second;
    double percent;
    if (!take_share(line, &of[REPORT_SELF], &row->first_share))
        return false;
    const size_t length = line->length;
    if (!take_share(line, &second, &percent))
        return true;
    of[REPORT_CHILDREN] = of[REPORT_SELF];
    of[REPORT_SELF] = second;
    return length - line->length == SELF_WIDTH && !take_share(line, &second, &percent);
}

bool perf_report_cut_bare_row(struct slice line, struct bare_row *row)
{
    *row = (struct bare_row){0};
    struct slice *of = row->cells.of;
    line = slice_trim(line);
    (void)(slice_take(&line, "+ ") || slice_take(&line, "- ")); /* a row that the screen can open */
    if (!take_shares(&line, row))
        return false;
    for (line = slice_trim_start(line); line.length; line = slice_trim_start(line)) {
        if (slice_starts(line, "[.] ") || slice_starts(line, "[k] ")) {
            of[REPORT_SYMBOL] = slice_head(line, slice_find(line, "  "));
            return true;
        }
        const struct slice cell = slice_head(line, slice_find(line, "  "));
        uint64_t count;
        line = slice_from(line, cell.length);
        if (slice_ends(cell, "%")) /* a change, in a comparison */
            return false;
        if (!number_parse_u64(cell, &count)) {
            of[REPORT_COMMAND] = of[REPORT_MODULE];
            of[REPORT_MODULE] = cell;
        }
    }
    return false;
}
