/* The chart above a table: the timeline's, or the histogram of many threads. */
#include <math.h>

#include "tui/draw/frame.h"
#include "views/display/figure.h"

enum { EIGHTHS = 8, LEAST_LINES = 2, HISTOGRAM_LINES = 5, HISTOGRAM_FROM_LINES = 14 };

struct plot {
    struct chart chart;
    struct chart_column *columns;
    struct area area; /* of the columns, without the axes */
    bool is_histogram;
};

static void draw_columns(struct canvas *canvas, const struct plot *plot)
{
    for (int line = 0; line < plot->area.height; line++) {
        struct pen pen = pen_in(canvas, plot->area, line);
        const int below = (plot->area.height - 1 - line) * EIGHTHS;
        for (int column = 0; column < plot->area.width; column++) {
            /* Whatever is not zero shows. */
            const double height = fmin(plot->columns[column].height, 1);
            const int eighths = height > 0 ? (int)fmax(1, round(height * plot->area.height * EIGHTHS)) : 0;
            pen_level(&pen, (size_t)column == plot->chart.cursor_column ? STYLE_PLAIN : STYLE_BAR, eighths - below);
        }
    }
}

static void draw_axes(struct canvas *canvas, const struct plot *plot, struct slice top)
{
    const struct area area = {plot->area.top, 0, plot->area.height + 1, plot->area.left + plot->area.width};
    for (int line = 0; line < plot->area.height; line++) {
        struct pen pen = pen_in(canvas, area, line);
        pen_skip(&pen, line ? plot->area.left - 1 : 1);
        if (line == 0)
            pen_text(&pen, STYLE_PLAIN, top);
        pen_glyph(&pen, STYLE_DIM, line ? GLYPH_UPRIGHT : GLYPH_BRANCH_LEFT);
    }
    struct pen pen = pen_in(canvas, area, plot->area.height);
    pen_skip(&pen, plot->area.left - 2);
    pen_string(&pen, STYLE_PLAIN, "0");
    pen_glyph(&pen, STYLE_DIM, GLYPH_BOTTOM_LEFT);
    for (int column = 0; column < plot->area.width; column++) {
        if ((size_t)column == plot->chart.cursor_column)
            pen_glyph(&pen, STYLE_STRONG, GLYPH_POINTER);
        else
            pen_glyph(&pen, STYLE_DIM, plot->columns[column].has_stacks ? GLYPH_TICK : GLYPH_RULE);
    }
}

/* A histogram's axis is the cost, which nothing else on screen tells. */
static void draw_ends(struct canvas *canvas, const struct plot *plot)
{
    struct text from = {0}, to = {0};
    figure_cell(&from, CELL_AMOUNT, plot->chart.from);
    figure_cell(&to, CELL_AMOUNT, plot->chart.to);
    struct pen pen =
        pen_in(canvas, (struct area){plot->area.top + plot->area.height + 1, plot->area.left, 1, plot->area.width}, 0);
    struct pen end = pen_take_end(&pen, canvas_cells(canvas, text_slice(&to)));
    pen_text(&end, STYLE_PLAIN, text_slice(&to));
    pen_text(&pen, STYLE_PLAIN, text_slice(&from));
    canvas_release(canvas, &from);
    canvas_release(canvas, &to);
}

static int count_lines(const struct plot *plot, struct area area)
{
    if (plot->is_histogram)
        return area.height >= HISTOGRAM_FROM_LINES ? HISTOGRAM_LINES : 0;
    return area.height / 2 >= LEAST_LINES ? area.height / 2 : 0;
}

/* The top's label takes its room from the columns, and may in turn depend on how many there are. */
static bool measure(struct session *session, struct plot *plot, int width, struct text *top)
{
    plot->area.left = 0;
    for (;;) {
        plot->area.width = width - plot->area.left;
        if (plot->area.width <= 0 ||
            !table_chart(session->table, session->cursor.row, (size_t)plot->area.width, plot->columns, &plot->chart))
            return false;
        text_truncate(top, 0);
        figure_cell(top, CELL_AMOUNT, plot->chart.top);
        const int cells = canvas_cells(&session->canvas, text_slice(top)) + 2;
        if (cells <= plot->area.left)
            return true;
        plot->area.left = cells;
    }
}

int draw_chart(struct session *session, struct area area)
{
    struct canvas *canvas = &session->canvas;
    struct plot plot = {.is_histogram = session->state.view->shape != SHAPE_CHART};
    int lines = count_lines(&plot, area);
    session->extent.chart_width = 0;
    if (lines == 0)
        return 0;
    plot.area = (struct area){.top = area.top, .height = lines - (plot.is_histogram ? 2 : 1)};
    plot.columns = memory_alloc((size_t)area.width, sizeof *plot.columns);
    canvas->has_failed |= !plot.columns;
    struct text top = {0};
    if (plot.columns && measure(session, &plot, area.width, &top)) {
        session->extent.chart_width = plot.area.width;
        draw_axes(canvas, &plot, text_slice(&top));
        draw_columns(canvas, &plot);
        if (plot.is_histogram)
            draw_ends(canvas, &plot);
    } else {
        lines = 0;
    }
    canvas_release(canvas, &top);
    memory_free(plot.columns);
    return lines;
}
