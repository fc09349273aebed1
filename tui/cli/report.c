/* Messages and progress on standard error. */
#include "tui/cli/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/utf8.h"
#include "views/display/figure.h"

enum { PROGRESS_WIDTH = 72, SUBJECT_WIDTH = 40 };
static const double FIRST_DRAWING = 0.2, BETWEEN_DRAWINGS = 0.25;

void report(const char *format, ...)
{
    struct text raw = {0}, safe = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&raw, format, arguments);
    va_end(arguments);
    utf8_append_printable(&safe, text_slice(&raw));
    (void)fprintf(stderr, "ncprof: %s\n", raw.failed || safe.failed ? "out of memory" : text_string(&safe));
    text_free(&raw);
    text_free(&safe);
}

enum exit_status report_failure(const struct diag *diag)
{
    struct text line = {0};
    diag_describe_error(diag, &line);
    report("%s", line.failed ? "out of memory" : text_string(&line));
    text_free(&line);
    return diag->failure == FAILURE_USAGE ? EXIT_USAGE : EXIT_FAILED;
}

void report_warnings(const struct diag *diag)
{
    struct text line = {0};
    for (size_t i = 0; i < diag->warnings.count; i++) {
        text_truncate(&line, 0);
        diag_describe_warning(&diag->warnings.items[i], &line);
        report("warning: %s", line.failed ? "out of memory" : text_string(&line));
    }
    text_free(&line);
}

void report_choices(const struct choices *choices)
{
    struct text size = {0}, name = {0};
    for (size_t i = 0; i < choices->list.count; i++) {
        const struct choice *choice = &choices->list.items[i];
        text_truncate(&size, 0);
        text_truncate(&name, 0);
        figure_amount(&size, (double)choice->size, UNIT_BYTES);
        utf8_append_printable(&name, slice_of(choice->name));
        if (size.failed || name.failed) {
            (void)fputs("ncprof: out of memory\n", stderr);
            break;
        }
        (void)fprintf(stderr, "  %-12s %8s  %s\n", choice->format, text_string(&size), text_string(&name));
    }
    text_free(&size);
    text_free(&name);
}

static void draw_progress(struct progress *progress)
{
    struct progress_line *line = progress->context;
    if (clock_seconds() < line->next_drawing)
        return;
    line->next_drawing = clock_seconds() + BETWEEN_DRAWINGS;
    line->is_drawn = true;
    const uint64_t done = progress->done, total = progress->total, files = progress->files_total;
    struct text text = {0};
    text_append_string(&text, "Reading ");
    fit_path(slice_of(progress->subject), (struct display){.ascii = true}, SUBJECT_WIDTH, &text);
    text_append_string(&text, "  ");
    if (total)
        text_format(&text, "%.0f%%", done < total ? 100.0 * (double)done / (double)total : 100.0);
    else
        figure_amount(&text, (double)done, UNIT_BYTES);
    if (files > 1)
        text_format(&text, "  %" PRIu64 "/%" PRIu64 " files", (uint64_t)progress->files_done, files);
    (void)fprintf(stderr, "\r%-*.*s", PROGRESS_WIDTH, PROGRESS_WIDTH, text_string(&text));
    text_free(&text);
}

void progress_line_start(struct progress_line *line, struct diag *diag)
{
    *line = (struct progress_line){.next_drawing = clock_seconds() + FIRST_DRAWING};
    progress_init(&line->progress, draw_progress, line);
    diag->progress = isatty(STDERR_FILENO) ? &line->progress : NULL;
}

void progress_line_stop(struct progress_line *line, struct diag *diag)
{
    if (line->is_drawn)
        (void)fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
    line->is_drawn = false;
    diag->progress = NULL;
}
