/* TAU's text files, profile.N.C.T and dump.N.C.T: one thread and one metric in each. */
#include "core/formats/tau/part.h"

#include <math.h>

#include "core/base/number.h"
#include "core/formats/shared/pasted_text.h"

enum { MOST_LINES_BEFORE_HEADING = 20, FIGURES_IN_A_ROW = TAU_TOTAL + 1 };

struct text_file {
    struct tau_part *part;
    struct stream *stream;
    struct tau_table *table;
    uint32_t previous_row;
};

/* "12 templated_functions_MULTI_TIME" */
static bool parse_heading(struct slice line, uint64_t *row_count, struct slice *metric)
{
    line = slice_trim(line);
    if (!number_parse_u64(slice_take_word(&line), row_count))
        return false;
    line = slice_trim_start(line);
    if (!slice_take(&line, "templated_functions"))
        return false;
    if (slice_is(line, "_hw_counters"))
        *metric = SLICE("count");
    else
        *metric = slice_take(&line, "_MULTI_") ? line : SLICE("TIME");
    return true;
}

/* "3 aggregates", "3 userevents" */
static bool parse_section(struct slice line, const char *section, uint64_t *count)
{
    return number_parse_u64(slice_take_word(&line), count) && slice_is(slice_trim(line), section);
}

static bool is_heading(struct slice line)
{
    struct slice metric;
    uint64_t row_count;
    return parse_heading(line, &row_count, &metric);
}

bool tau_is_text(struct slice head)
{
    struct slice line;
    return take_opening_line(&head, MOST_LINES_BEFORE_HEADING, is_heading, &line);
}

/* The next line that is not blank, trimmed. */
static bool next_line(struct stream *stream, struct slice *line)
{
    while (stream_line(stream, line)) {
        *line = slice_trim(*line);
        if (line->length)
            return true;
    }
    return false;
}

/* Quotes inside a name are not escaped, so it ends at the last one. */
static bool split_quoted(struct slice line, struct slice *name, struct slice *numbers)
{
    if (!slice_take(&line, "\""))
        return false;
    const size_t end = slice_find_last_byte(line, '"');
    if (end == SLICE_NOT_FOUND)
        return false;
    *name = slice_head(line, end);
    *numbers = slice_from(line, end + 1);
    return true;
}

/* Timers */

static bool take_figures(struct slice *text, double *figures)
{
    return tau_take_numbers(text, figures, FIGURES_IN_A_ROW) == FIGURES_IN_A_ROW;
}

/* Ranks repeat the same rows in the same order, so one comparison usually stands in for all parsing of the name. */
static bool is_row(const struct tau_row *row, struct slice line, double *figures)
{
    if (!slice_take(&line, "\"") || !slice_equal(slice_head(line, row->name.length), row->name))
        return false;
    line = slice_from(line, row->name.length);
    return slice_take(&line, "\"") && take_figures(&line, figures) && slice_take(&line, " 0 GROUP=\"") &&
           slice_take_end(&line, "\"") && slice_equal(line, row->groups);
}

static uint32_t parse_row(struct tau_dictionary *dictionary, struct slice line, double *figures)
{
    struct slice groups = {0};
    struct slice name;
    struct slice numbers;
    if (slice_take_end(&line, "\"")) {
        const size_t quote = slice_find_last_byte(line, '"');
        groups = slice_from(line, quote + 1);
        line = slice_head(line, quote);
        if (!slice_take_end(&line, "GROUP="))
            return NO_ID;
    }
    if (!split_quoted(line, &name, &numbers) || !take_figures(&numbers, figures))
        return NO_ID;
    double unused[2]; /* ProfileCalls, and in old files SumExclSqr */
    tau_take_numbers(&numbers, unused, COUNT_OF(unused));
    return slice_trim(numbers).length ? NO_ID : tau_row(dictionary, name, groups);
}

static uint32_t *successor(struct text_file *file)
{
    struct tau_part *part = file->part;
    return file->previous_row == NO_ID ? &part->first_row : &part->dictionary.rows.items[file->previous_row].successor;
}

static bool read_row(struct text_file *file, struct slice line)
{
    struct tau_dictionary *dictionary = &file->part->dictionary;
    double *figures = tau_table_next_figures(file->table, file->part->diag);
    if (!figures)
        return false;
    uint32_t row = *successor(file);
    if (row == NO_ID || !is_row(&dictionary->rows.items[row], line, figures)) {
        row = parse_row(dictionary, line, figures);
        if (row == NO_ID)
            return false;
        *successor(file) = row;
    }
    file->previous_row = row;
    tau_table_keep_row(file->table, row);
    return true;
}

/* True if they ended as they should, with the count of aggregates. */
static bool read_timers(struct text_file *file, uint64_t stated_rows)
{
    struct stream *stream = file->stream;
    uint64_t rows = 0;
    uint64_t aggregates;
    for (struct slice line; diag_ok(stream->diag) && next_line(stream, &line);) {
        if (*line.data == '#') {
            tau_read_metadata(&file->part->metadata, line, &file->table->metadata);
        } else if (is_digit(*line.data) && parse_section(line, "aggregates", &aggregates)) {
            file->table->is_cut |= rows < stated_rows;
            if (rows < stated_rows)
                diag_warn_partial(stream->diag, stream_where(stream),
                                  "only %llu of the %llu timer rows can be read; the cost of the others is unknown or "
                                  "in [no detail]",
                                  (unsigned long long)rows, (unsigned long long)stated_rows);
            return true;
        } else if (!stream->line_is_unfinished) { /* or else it may end inside a number */
            rows += read_row(file, line);
        }
    }
    return false;
}

/* User events */

/* The other figures bound the sum of squares. One that has lost its end is below the upper bound; and if all values
 * are whole, it is a tenth of that at most. */
static bool has_whole_sum_of_squares(const struct tau_event *event)
{
    static const double PRINTING_ERROR = 1e-14;
    const double sum = event->count * event->mean, squares = event->sum_of_squares;
    const double most = sum * (event->max + event->min) - event->count * event->max * event->min;
    if (fabs(squares - most) <= most * PRINTING_ERROR)
        return true;
    const bool are_values_whole = event->min == round(event->min) && event->max == round(event->max) &&
                                  fabs(sum - round(sum)) <= fabs(sum) * PRINTING_ERROR;
    return are_values_whole && squares <= most && 10 * squares > most;
}

static bool read_event(struct text_file *file, struct slice line)
{
    struct slice name;
    struct slice numbers;
    struct tau_event event;
    if (!split_quoted(line, &name, &numbers))
        return false;
    if (!tau_parse_event(numbers, &event))
        return false;
    if (file->stream->line_is_unfinished && !has_whole_sum_of_squares(&event)) {
        if (isnan(event.sum_of_squares)) /* so the mean may be cut */
            return false;
        event.sum_of_squares = NAN;
        diag_warn(file->part->diag, stream_where(file->stream),
                  "the last line has no line end and may be cut short, so its counter has no standard deviation");
    }
    event.name = tau_event_name(&file->part->dictionary, name);
    return diag_allocated(file->part->diag, vector_push(&file->table->events, event));
}

static void read_events(struct text_file *file)
{
    struct stream *stream = file->stream;
    uint64_t stated = 0;
    uint64_t events = 0;
    bool may_be_cut = false;
    for (struct slice line; diag_ok(stream->diag) && next_line(stream, &line);) {
        if (*line.data == '"') {
            events += stated && read_event(file, line);
        } else if (is_heading(line)) {
            diag_warn_partial(stream->diag, stream_where(stream),
                              "another TAU profile starts here and is left out; keep each thread in its own file");
            break;
        } else if (is_digit(*line.data) && !parse_section(line, "userevents", &stated)) {
            may_be_cut = stream->line_is_unfinished;
        }
    }
    if (events < stated || may_be_cut) {
        file->table->lacks_events = true;
        diag_warn_partial(stream->diag, stream_where(stream),
                          "the user events are cut off or damaged, so some counters may lack figures");
    }
}

/* Files */

static bool read_heading(struct text_file *file, uint64_t *row_count)
{
    struct tau_part *part = file->part;
    struct slice line;
    struct slice name;
    while (stream_line(file->stream, &line) && !file->stream->line_is_unfinished) {
        if (parse_heading(line, row_count, &name)) {
            const uint32_t metric = tau_metric(&part->findings.metrics, name, stream_where(file->stream), part->diag);
            return metric != NO_ID && diag_allocated(part->diag, vector_push(&file->table->metrics, metric));
        }
    }
    return false;
}

void tau_read_text(struct tau_part *part, struct stream *stream, struct slice thread)
{
    struct tau_table *table = &part->table;
    struct text_file file = {part, stream, table, NO_ID};
    tau_table_clear(table);
    uint64_t row_count = 0;
    const bool is_whole = read_heading(&file, &row_count) && read_timers(&file, row_count);
    if (table->rows.count == 0) {
        tau_skip_file(part, stream_where(stream),
                      is_whole ? "this TAU profile has no timer that ran"
                               : "this TAU profile is cut off before its first whole timer row");
        return;
    }
    if (is_whole) {
        read_events(&file);
    } else {
        table->is_cut = true;
        diag_warn_partial(part->diag, stream_where(stream),
                          "the file is cut off; the cost of its lost timers is unknown or in [no detail]");
    }

    const thread_id id = tau_add_costs(part, thread, table, (struct where){stream->name, 0});
    if (!table->is_cut && !table->lacks_events) {
        tau_add_counts(part, id, table);
    } else if (table->rows.count > part->cut_table.rows.count) { /* another metric's file may be whole */
        tau_table_swap(table, &part->cut_table);
        part->cut_thread = id;
    }
}

void tau_end_text_thread(struct tau_part *part)
{
    if (part->cut_table.rows.count)
        tau_add_counts(part, part->cut_thread, &part->cut_table);
    tau_table_clear(&part->cut_table);
}
