/* What happens while the core is busy: it calls back, and this draws the key line and looks at the keyboard. */
#include "tui/session/work.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "tui/draw/parts.h"
#include "views/display/figure.h"

enum { LOOK_INTERVAL = 50, LINE_INTERVAL = 250, BAR_WIDTH = 20, BAR_FROM_COLUMNS = 70 };

static void draw_figures(struct pen *pen, const struct work *work)
{
    const uint64_t done = work->progress.done, total = work->progress.total, files = work->progress.files_total;
    const double fraction = done < total ? (double)done / (double)total : 1;
    struct text figures = {0};
    if (total)
        text_format(&figures, "%3d%%", (int)(fraction * 100));
    else if (work->is_reading)
        figure_amount(&figures, (double)done, UNIT_BYTES);
    if (work->is_reading && files > 1)
        text_format(&figures, "  %" PRIu64 "/%" PRIu64 " files", (uint64_t)work->progress.files_done, files);
    struct pen end = pen_take_end(pen, (int)figures.length + 1);
    pen_skip(&end, 1);
    pen_text(&end, STYLE_PLAIN, text_slice(&figures));
    text_free(&figures);
    if (total && work->canvas->columns >= BAR_FROM_COLUMNS) {
        struct pen bar = pen_take_end(pen, BAR_WIDTH + 2);
        pen_skip(&bar, 2);
        pen_bar(&bar, STYLE_BAR, fraction, BAR_WIDTH);
    }
}

static void draw_progress(const struct work *work)
{
    struct canvas *canvas = work->canvas;
    canvas_begin_over_last(canvas);
    struct pen pen = pen_on_cleared_row(canvas, canvas->rows - 1);
    pen_skip(&pen, 1);
    draw_hints_at_end(&pen, "^C stop", 0);
    draw_figures(&pen, work);
    const char *subject = work->progress.subject;
    pen_string(&pen, STYLE_PLAIN, work->is_reading || subject ? "Reading " : "Working");
    struct text path = {0};
    fit_path(slice_of(subject), canvas->display, (size_t)pen_room(&pen), &path);
    pen_fitted(&pen, STYLE_PLAIN, text_slice(&path));
    text_free(&path);
    canvas_finish(canvas);
}

static void report(struct progress *progress)
{
    struct work *work = progress->context;
    const double now = 1000 * clock_seconds();
    if (now < work->next_look || progress->cancelled)
        return;
    work->next_look = now + LOOK_INTERVAL;
    if (terminal_wants_stop(work->terminal)) {
        progress->cancelled = true;
    } else if (now >= work->next_line) {
        work->next_line = now + LINE_INTERVAL;
        work->has_offered_stop = true;
        draw_progress(work);
    }
}

void work_init(struct work *work, struct terminal *terminal, struct canvas *canvas)
{
    work->terminal = terminal;
    work->canvas = canvas;
    progress_init(&work->progress, report, work);
}

void work_begin(struct work *work)
{
    work->quiet_until = work->next_look = work->next_line = 1000 * clock_seconds() + WORK_QUIET_MILLISECONDS;
    work->progress.cancelled = false;
    work->progress.subject = NULL;
    progress_begin(&work->progress, 0);
}

void work_end(struct work *work)
{
    if (work->progress.cancelled ||
        (1000 * clock_seconds() >= work->quiet_until && terminal_wants_stop(work->terminal)))
        work->has_offered_stop = false;
}

bool work_withdraw_stop(struct work *work)
{
    const bool had_offered = work->has_offered_stop;
    work->has_offered_stop = false;
    return had_offered;
}
