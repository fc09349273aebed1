/* Taking the lines of opreport's tables apart. */
#include "core/formats/opreport/lines.h"

#include "core/base/number.h"

enum { SHORTEST_RULE = 10 };

size_t opreport_indent(struct slice line)
{
    size_t column = 0;
    for (size_t at = 0; at < line.length && is_blank(line.data[at]); at++)
        column += line.data[at] == '\t' ? OPREPORT_TAB_WIDTH - column % OPREPORT_TAB_WIDTH : 1;
    return column;
}

bool opreport_is_rule(struct slice line)
{
    line = slice_trim(line);
    return line.length >= SHORTEST_RULE && slice_count_byte(line, '-') == line.length;
}

/* Takes the words of `phrase`, however many blanks part them. */
static bool take_phrase(struct slice *text, const char *phrase)
{
    struct slice rest = *text;
    for (struct slice wanted = slice_of(phrase); wanted.length;)
        if (!slice_equal(slice_take_word(&wanted), slice_take_word(&rest)))
            return false;
    *text = rest;
    return true;
}

bool opreport_parse_heading(struct slice line, struct opreport_layout *layout)
{
    *layout = (struct opreport_layout){0};
    while (take_phrase(&line, "samples| %|") || take_phrase(&line, "samples|%|"))
        layout->group_count++;
    if (layout->group_count > 0) {
        layout->is_summary = true;
        layout->is_differential = slice_has(line, "diff");
        return layout->is_differential || slice_trim(line).length == 0;
    }

    layout->has_address = take_phrase(&line, "vma");
    while (take_phrase(&line, "samples")) {
        layout->is_cumulative = take_phrase(&line, "cum. samples");
        if (!take_phrase(&line, layout->is_cumulative ? "% cum. %" : "%"))
            return false;
        layout->is_differential |= take_phrase(&line, "diff %");
        layout->group_count++;
    }
    if (layout->group_count == 0)
        return false;
    layout->has_location = take_phrase(&line, "linenr info");
    layout->has_image = take_phrase(&line, "image name");
    layout->has_application = take_phrase(&line, "app name");
    return take_phrase(&line, "symbol name");
}

/* Only 0 is printed without a fraction, which tells a row from a sentence that starts with two numbers. */
static bool take_percent(struct slice *text, double *percent)
{
    const struct slice word = slice_take_word(text);
    return number_parse_decimal(word, percent) && *percent >= 0 && *percent <= 100.5 &&
           (*percent == 0 || slice_has(word, ".") || slice_has(word, ","));
}

static bool take_group(struct slice *text, bool is_cumulative, struct opreport_figure *figure)
{
    uint64_t samples, running_samples;
    double running_percent;
    if (!number_parse_u64(slice_take_word(text), &samples))
        return false;
    figure->samples = (double)samples;
    if (!is_cumulative)
        return take_percent(text, &figure->percent);
    return number_parse_u64(slice_take_word(text), &running_samples) && take_percent(text, &figure->percent) &&
           number_parse_decimal(slice_take_word(text), &running_percent);
}

static void take_location(struct slice *text, struct opreport_row *row)
{
    if (take_phrase(text, "(no location information)"))
        return;
    const struct slice word = slice_take_word(text);
    const size_t colon = slice_find_last_byte(word, ':');
    uint64_t line;
    row->file = slice_head(word, colon);
    if (colon != SLICE_NOT_FOUND && number_parse_u64(slice_from(word, colon + 1), &line) && line <= UINT32_MAX)
        row->line = (uint32_t)line;
}

/* Drops the "(tgid:2619 range:0xb50e8000-0xb5ae8000)" that follows a mapping without a file. */
static void skip_mapping(struct slice *text)
{
    if (slice_starts(slice_trim_start(*text), "(tgid:"))
        slice_take_field(text, ')');
}

static struct slice take_image(struct slice *text)
{
    const struct slice image = slice_take_word(text);
    skip_mapping(text);
    return image;
}

static struct slice without_mapping(struct slice text)
{
    return slice_trim(slice_head(text, slice_find(text, " (tgid:")));
}

bool opreport_starts_as_row(struct slice line, const struct opreport_layout *layout)
{
    uint64_t number;
    const struct slice first = slice_take_word(&line), second = slice_take_word(&line);
    return (layout->has_address ? number_parse_hex(first, &number) : number_parse_u64(first, &number)) &&
           (second.length == 0 || is_digit(*second.data));
}

bool opreport_parse_row(struct slice line, const struct opreport_layout *layout, struct opreport_row *row)
{
    *row = (struct opreport_row){.figures = row->figures, .indent = opreport_indent(line)};
    struct slice rest = line;
    row->figure_end = row->indent + slice_take_word(&rest).length;
    if (layout->has_address && !number_parse_hex(slice_take_word(&line), &row->address))
        return false;
    for (size_t group = 0; group < layout->group_count; group++)
        if (!take_group(&line, layout->is_cumulative, &row->figures[group]))
            return false;
    if (layout->is_summary) {
        row->image = without_mapping(line);
        return row->image.length > 0;
    }

    if (layout->has_location)
        take_location(&line, row);
    if (layout->has_image)
        row->image = take_image(&line);
    if (layout->has_application) {
        const struct slice application = take_image(&line);
        if (!layout->has_image)
            row->image = application;
    }
    row->symbol = slice_trim(line);
    return row->symbol.length > 0 || layout->has_address;
}
