/* The source view: cost in the margin of the subject's file. */
#include "core/base/number.h"
#include "core/query/flat.h"
#include "core/query/places.h"
#include "views/table/costs.h"
#include "views/table/phrases.h"
#include "views/table/source_file.h"

enum { TAB_STOP = 8 };

struct source_line {
    uint32_t number;   /* 0 holds the cost whose line is unknown */
    uint32_t cost_row; /* or NO_ID */
    struct slice text;
};

struct source_data {
    struct slice file; /* as the profile has it; may be empty */
    struct text path;  /* the one that was read, or tried */
    struct text contents;
    bool is_too_large;
    bool is_read;
    struct cost_table costs;
    VECTOR(struct source_line) lines; /* those of the file, then any others that have a cost */
    size_t file_line_count;
};

static const struct source_line *line_of(const struct table *table, uint32_t entry)
{
    const struct source_data *source = table->data;
    return &source->lines.items[entry];
}

static struct costed costs_of(const struct table *table, uint32_t entry)
{
    const struct source_data *source = table->data;
    const uint32_t row = line_of(table, entry)->cost_row;
    struct costed costed =
        row == NO_ID ? (struct costed){.now = &unknown_costs} : cost_table_entry(&source->costs, row);
    costed.item = NO_ID;
    return costed;
}

static struct cell get_line(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    return line_of(table, entry)->number ? number_cell(line_of(table, entry)->number) : (struct cell){0};
}

static struct cell get_file(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column, (void)entry;
    const struct source_data *source = table->data;
    return text_cell(source->file);
}

static void describe_missing_file(const struct table *table, struct text *out)
{
    const struct source_data *source = table->data;
    if (source->is_too_large)
        text_format(out, "cannot read %s, which passes the limit of %d MiB or %d lines", text_string(&source->path),
                    SOURCE_MOST_MEBIBYTES, SOURCE_MOST_LINES);
    else if (source->file.length)
        text_format(out, "cannot read %s; --remap=OLD=NEW says where it is", text_string(&source->path));
    else
        text_format(out, "the profile names no source file for %.*s", SLICE_SHOWN(table_subject_name(table)));
}

static struct cell get_text(const struct table *table, const struct table_column *column, uint32_t entry)
{
    (void)column;
    const struct source_data *source = table->data;
    const struct source_line *line = line_of(table, entry);
    struct cell cell = text_cell(line->text);
    if (line->number == 0)
        cell.remark = SLICE("(line unknown)");
    else if (entry >= source->file_line_count)
        cell.remark = source->is_read ? SLICE("(past the end: the file has changed)") : SLICE("(no source)");
    return cell;
}

static const struct table_column columns[] = {
    {"file", "File", "The source file.", CELL_PATH, .get = get_file},
    {"line", "Line", "The line's number.", CELL_INTEGER, get_line, .ascends = true},
    {"text", "Source", "The line as it is in the file now.", CELL_TEXT, get_text, .is_name = true},
    {0},
};

static const char *why_no_source(struct query *query, struct sums *sums)
{
    (void)sums;
    return query_features(query)->has_lines ? NULL : "the profile gives no source lines";
}

static void append_expanded(struct text *out, struct slice line)
{
    const size_t start = out->length;
    for (struct slice before; slice_split(line, "\t", &before, &line);) {
        text_append(out, before);
        text_format(out, "%*s", (int)(TAB_STOP - (out->length - start) % TAB_STOP), "");
    }
    text_append(out, line);
    text_append_byte(out, '\n');
}

static bool read_lines(struct source_data *source, struct workspace *workspace)
{
    struct text raw = {0};
    const bool is_found = source->file.length && source_file_find(workspace, source->file, &source->path);
    const enum source_reading reading =
        is_found ? source_file_read(text_string(&source->path), &raw) : SOURCE_UNREADABLE;
    source->is_read = reading == SOURCE_READ;
    source->is_too_large = reading == SOURCE_TOO_LARGE;
    if (source->is_read)
        workspace_note_read(workspace, text_string(&source->path));
    struct slice rest = source->is_read ? text_slice(&raw) : (struct slice){0}, line;
    slice_take(&rest, "\xef\xbb\xbf");
    while (slice_take_line(&rest, &line))
        append_expanded(&source->contents, line);
    bool ok = !raw.failed && !source->path.failed && !source->contents.failed;
    text_free(&raw);
    for (rest = text_slice(&source->contents); ok && slice_take_line(&rest, &line); source->file_line_count++)
        ok = vector_push(&source->lines, (struct source_line){(uint32_t)source->file_line_count + 1, NO_ID, line});
    return ok;
}

static bool attach_costs(struct source_data *source)
{
    for (uint32_t row = 0; row < source->costs.count; row++) {
        const uint32_t number = source->costs.keys[row];
        if (number > 0 && number <= source->file_line_count)
            source->lines.items[number - 1].cost_row = row;
        else if (!vector_push(&source->lines, (struct source_line){.number = number, .cost_row = row}))
            return false;
    }
    return true;
}

static bool is_hotter(const struct costs *a, const struct costs *b)
{
    return a->self != b->self && !isnan(a->self) ? a->self > b->self : a->total > b->total;
}

/* Where no subject was named, the hottest function may lie in a library without source. */
static bool choose_subject_with_file(struct table *table, struct diag *diag)
{
    const struct cost_table *flat = sums_flat(table->sums, diag);
    size_t best = NO_ROW;
    for (size_t row = 0; flat && row < flat->count; row++)
        if ((best == NO_ROW || is_hotter(&flat->now[row], &flat->now[best])) &&
            items_get(table->items, flat->keys[row]).file.length)
            best = row;
    if (best != NO_ROW) {
        table->subject.items[0] = flat->keys[best];
        table->subject.count = 1;
    }
    return flat;
}

static bool find_file(struct table *table, struct slice *file, struct diag *diag)
{
    if (!sums_source_file(table->sums, table_subject(table), file, diag))
        return false;
    return file->length || table->state.function ||
           (choose_subject_with_file(table, diag) && sums_source_file(table->sums, table_subject(table), file, diag));
}

static bool open_source(struct table *table, struct diag *diag)
{
    struct source_data *source = table->data;
    if (table->subject.count == 0 || table->why_no_data)
        return true;
    if (!find_file(table, &source->file, diag))
        return false;
    const struct item_set whose = source->file.length ? (struct item_set){0} : table_subject(table);
    if (!sums_lines(table->sums, source->file, whose, &source->costs, diag) ||
        !diag_allocated(diag, read_lines(source, table->workspace) && attach_costs(source)))
        return false;
    table->entry_count = (uint32_t)source->lines.count;
    table->has |= costs_needs(source->costs.now, source->costs.count);
    if (!source->is_read && table->use == TABLE_TO_EXPORT) {
        text_truncate(&table->scratch->cell, 0);
        describe_missing_file(table, &table->scratch->cell);
        diag_warn(&table->scratch->notes, NOWHERE, "%s", text_string(&table->scratch->cell));
    }
    return true;
}

static void close_source(struct table *table)
{
    struct source_data *source = table->data;
    text_free(&source->path);
    text_free(&source->contents);
    cost_table_free(&source->costs);
    vector_free(&source->lines);
}

static void append_key(struct table *table, uint32_t entry, struct text *out)
{
    text_format(out, "%u", line_of(table, entry)->number);
}

/* The line that Enter came by; or else the subject's hottest, or where it begins. */
static uint32_t opening_line(struct table *table)
{
    const struct source_data *source = table->data;
    struct slice place = slice_of(table->state.place);
    uint64_t line = items_get(table->items, table->subject.items[0]).line;
    if (slice_take(&place, source->file.data) && slice_take(&place, ":") && number_parse_u64(place, &line))
        return (uint32_t)line;
    struct cost_table own = {0};
    const struct costs *hottest = NULL;
    const bool ok = sums_lines(table->sums, source->file, table_subject(table), &own, &table->scratch->notes);
    for (size_t row = 0; ok && row < own.count; row++) {
        if (own.keys[row] && (!hottest || is_hotter(&own.now[row], hottest))) {
            hottest = &own.now[row];
            line = own.keys[row];
        }
    }
    cost_table_free(&own);
    return (uint32_t)line;
}

static size_t home(struct table *table, struct text *message)
{
    const struct source_data *source = table->data;
    if (table->missed_subject)
        table_describe_absent_subject(table, message);
    if (source->file.length == 0)
        return 0;
    const uint32_t line = opening_line(table);
    for (size_t row = 0; row < table->rows.count; row++)
        if (line_of(table, table->rows.items[row])->number == line)
            return row;
    return 0;
}

static void describe(struct table *table, uint32_t entry, struct display display, struct text *detail,
                     struct text *position)
{
    (void)position;
    const struct source_data *source = table->data;
    if (!source->is_read) {
        describe_missing_file(table, detail);
        return;
    }
    text_append(detail, slice_base_name(source->file));
    if (line_of(table, entry)->number)
        text_format(detail, ":%u", line_of(table, entry)->number);
    text_append_string(detail, SEPARATOR "the file of ");
    table_append_item_name(table, table->subject.items[0], display, detail);
    phrase_estimate(costs_of(table, entry).now, detail);
}

static struct item place_of(const struct table *table, uint32_t entry)
{
    const struct source_data *source = table->data;
    return (struct item){.file = source->file, .line = line_of(table, entry)->number};
}

static uint64_t identity(const struct table *table, uint32_t entry)
{
    return line_of(table, entry)->number;
}

static const struct view_methods methods = {
    .columns = columns,
    .exported = "file line self self_pct total total_pct unit text estimated",
    .shown = "self self_pct total line text",
    .sort = "line",
    .ties_in_order = true,
    .advice = ADVICE_SOURCE,
    .why_no_data = why_no_source,
    .data_size = sizeof(struct source_data),
    .open = open_source,
    .close = close_source,
    .costs = costs_of,
    .key = append_key,
    .home = home,
    .describe = describe,
    .place = place_of,
    .identity = identity,
};

const struct view view_source = {
    .name = "source",
    .key = '0',
    .order = 9,
    .summary = "cost in the margin of a function's source file",
    .help = "Self is the cost of a line's own code. Total adds the calls made from it.",
    .hints = "v[</e",
    .uses_subject = true,
    .methods = &methods,
};
