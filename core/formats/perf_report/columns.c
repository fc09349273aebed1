/* The columns of `perf report --stdio`. Cells hold blanks, so they are cut by position, as the line of dots shows. */
#include "core/formats/perf_report/columns.h"

#include "core/base/memory.h"

static enum report_column kind_of(struct slice title)
{
    static const struct {
        const char *title;
        enum report_column kind;
    } kinds[] = {
        {"Overhead", REPORT_SELF},      {"Self", REPORT_SELF},
        {"Children", REPORT_CHILDREN},  {"Period", REPORT_PERIOD},
        {"Samples", REPORT_SAMPLES},    {"Command", REPORT_COMMAND},
        {"Pid:Command", REPORT_THREAD}, {"Shared Object", REPORT_MODULE},
        {"Symbol", REPORT_SYMBOL},      {"Source:Line", REPORT_SOURCE},
    };
    slice_take(&title, "#");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (slice_is(slice_trim(title), kinds[i].title))
            return kinds[i].kind;
    return REPORT_OTHER;
}

bool perf_report_may_be_heading(struct slice line)
{
    return slice_starts(slice_trim_start(line), "#") && (slice_has(line, "Overhead") || slice_has(line, "Self"));
}

/* Takes column `index` from `rest`, which starts with it. */
static struct slice take_cell(const struct report_layout *layout, size_t index, struct slice *rest)
{
    if (index + 1 == layout->count)
        return slice_trim(*rest);
    if (layout->separator)
        return slice_trim(slice_take_field(rest, layout->separator));
    const struct slice cell = slice_head(*rest, layout->columns[index + 1].start - layout->columns[index].start);
    *rest = slice_from(*rest, cell.length);
    return slice_trim(cell);
}

/* Positions count from the '#'. */
static bool place_by_dots(struct slice dots, struct report_layout *layout)
{
    if (!slice_starts(dots, "#") || !slice_starts(slice_trim_start(slice_from(dots, 1)), ".."))
        return false;
    for (size_t at = 1; at < dots.length; at++) {
        if (dots.data[at] != '.' && dots.data[at] != ' ')
            return false;
        if (dots.data[at] == '.' && dots.data[at - 1] != '.' && layout->count < MOST_REPORT_COLUMNS) {
            layout->columns[layout->count].start = layout->count ? at : 0;
            layout->count++;
        }
    }
    return true;
}

static bool place_by_separator(struct slice heading, struct report_layout *layout)
{
    struct slice rest = slice_trim_start(slice_from(heading, 1));
    if (!slice_take(&rest, "Pid:"))
        slice_take(&rest, "Source:");
    while (rest.length && (is_letter(*rest.data) || *rest.data == ' '))
        rest = slice_from(rest, 1);
    if (rest.length == 0 || is_digit(*rest.data) || *rest.data == '\0')
        return false;
    layout->separator = *rest.data;
    layout->count = slice_count_byte(heading, layout->separator) + 1;
    return layout->count <= MOST_REPORT_COLUMNS;
}

bool perf_report_parse_layout(struct slice heading, struct slice next_line, struct report_layout *layout)
{
    struct report_layout found = {.is_hierarchy = slice_has(heading, " / ")};
    heading = slice_trim(heading);
    if (!place_by_dots(slice_trim(next_line), &found)) {
        found.count = 0;
        if (!place_by_separator(heading, &found))
            return false;
    }
    size_t known = 0;
    for (size_t i = 0; i < found.count; i++) {
        const enum report_column kind = kind_of(take_cell(&found, i, &heading));
        found.columns[i].kind = found.has[kind] ? REPORT_OTHER : kind;
        found.has[kind] = true;
        known += kind != REPORT_OTHER;
    }
    if (!found.has[REPORT_SELF] || (found.separator && known < 2))
        return false;
    const size_t indent = next_line.length - slice_trim_start(next_line).length;
    for (size_t i = 1; i < found.count; i++)
        found.columns[i].start += indent;
    *layout = found;
    return true;
}

struct report_cells perf_report_cut_row(const struct report_layout *layout, struct slice line)
{
    struct report_cells cells = {0};
    for (size_t i = 0; i < layout->count; i++)
        cells.of[layout->columns[i].kind] = take_cell(layout, i, &line);
    return cells;
}
