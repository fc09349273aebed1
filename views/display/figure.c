/* Rounding figures for people. */
#include "views/display/figure.h"

#include <inttypes.h>
#include <math.h>

struct scale {
    double size;
    const char *suffix; /* NULL ends a list */
};

static const struct scale second_scales[] = {{1e-9, " ns"}, {1e-6, " µs"}, {1e-3, " ms"},
                                             {1, " s"},     {3600, " h"},  {0, NULL}};
static const struct scale byte_scales[] = {{1, " B"},        {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"},
                                           {0x1p40, " TiB"}, {0x1p50, " PiB"}, {0x1p60, " EiB"}, {0, NULL}};
static const struct scale count_scales[] = {{1, ""},     {1e3, "k"},  {1e6, "M"},  {1e9, "G"},
                                            {1e12, "T"}, {1e15, "P"}, {1e18, "E"}, {0, NULL}};

static const double LARGEST_WHOLE_COUNT = 99999.5, LARGEST_THREE_DIGITS = 999.5;

static void append_three_digits(struct text *out, double value)
{
    const double size = fabs(value);
    if (size >= LARGEST_WHOLE_COUNT || size < 0.000995)
        text_format(out, "%.1e", value);
    else
        text_format(out, "%.*f", size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.0995 ? 2 : 3, value);
}

/* Seconds and plain counts run on to five digits, which people read faster than "0.28 h" or "96.0k". */
static const struct scale *scale_for(double size, enum unit unit)
{
    const struct scale *scale = unit == UNIT_SECONDS ? second_scales : unit == UNIT_BYTES ? byte_scales : count_scales;
    while (scale[1].suffix) {
        const bool runs_on = scale->size == 1 && unit != UNIT_BYTES;
        if (size / scale->size < (runs_on ? LARGEST_WHOLE_COUNT : LARGEST_THREE_DIGITS))
            break;
        scale++;
    }
    return scale;
}

void figure_amount(struct text *out, double value, enum unit unit)
{
    if (value == 0) {
        text_append_byte(out, '0');
        return;
    }
    const struct scale *scale = scale_for(fabs(value), unit);
    if (scale->size == 1 && unit != UNIT_SECONDS && value == floor(value))
        text_format(out, "%.0f", value);
    else
        append_three_digits(out, value / scale->size);
    text_append_string(out, scale->suffix);
}

/* "10.3", with no percent sign. A tiny share is "<0.1"; after a sign that would puzzle, so there it rounds to "0.0". */
static void append_percent(struct text *out, double percent, bool is_signed)
{
    const double size = fabs(percent);
    if (size == 0)
        text_append_byte(out, '0');
    else if (size < 0.05 && percent > 0 && !is_signed)
        text_append_string(out, "<0.1");
    else if (size < 999.95)
        text_format(out, "%.1f", percent);
    else
        figure_amount(out, round(percent), UNIT_COUNT);
}

void figure_grouped(struct text *out, double count)
{
    if (count != floor(count) || count < 0 || count >= 0x1p63) {
        figure_amount(out, count, UNIT_COUNT);
        return;
    }
    const uint64_t whole = (uint64_t)count;
    uint64_t group = 1;
    while (whole / group >= 1000)
        group *= 1000;
    text_format(out, "%" PRIu64, whole / group);
    while (group /= 1000)
        text_format(out, ",%03" PRIu64, whole / group % 1000);
}

void figure_count(struct text *out, size_t count, const char *noun)
{
    figure_grouped(out, (double)count);
    text_format(out, " %s%s", noun, count == 1 ? "" : "s");
}

void figure_cell(struct text *out, enum cell_type type, struct cell cell)
{
    if (cell.word && type != CELL_INTEGER) {
        text_append_string(out, cell.word);
        return;
    }
    if (!cell.is_known)
        return;
    if (cell.is_estimate)
        text_append_byte(out, '~');
    if ((type == CELL_CHANGE || type == CELL_PERCENT_CHANGE) && cell.number > 0)
        text_append_byte(out, '+');
    switch (type) {
    case CELL_AMOUNT:
    case CELL_CHANGE:
        figure_amount(out, cell.number, cell.unit);
        break;
    case CELL_PERCENT:
    case CELL_PERCENT_CHANGE:
        append_percent(out, cell.number, type == CELL_PERCENT_CHANGE);
        break;
    case CELL_RATIO:
        text_format(out, fabs(cell.number) < 99.995 ? "%.2f" : "%.0f", cell.number);
        break;
    case CELL_INTEGER:
        text_format(out, "%s%s%.0f", cell.word ? cell.word : "", cell.word ? " " : "", cell.number);
        break;
    case CELL_ADDRESS:
        text_format(out, "0x%" PRIx64, cell.address);
        break;
    case CELL_FLAG:
        text_append_string(out, cell.number != 0 ? "yes" : "no");
        break;
    case CELL_TEXT:
    case CELL_PATH:
    case CELL_NAME:
        break;
    }
}
