/* CSV as in RFC 4180, and its tab-separated twin for pasting into a spreadsheet. */
#include "core/base/utf8.h"
#include "views/write/writer.h"

static bool is_plain(struct slice text, char separator)
{
    for (size_t i = 0; i < text.length; i++) {
        const unsigned char c = (unsigned char)text.data[i];
        if (c < ' ' || c > '~' || c == '"' || c == ';' || c == (unsigned char)separator)
            return false;
    }
    return true;
}

static bool could_be_formula(struct slice text)
{
    return text.length && text.data[0] && strchr("=+-@\t\r", text.data[0]);
}

/* A spreadsheet may split at these too, unless they are in quotes. */
static bool has_formula_inside(struct slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        if ((text.data[i] == ';' || text.data[i] == '\t') && could_be_formula(slice_from(text, i + 1)))
            return true;
    }
    return false;
}

static void append_quoted(struct text *out, struct slice text)
{
    text_append_byte(out, '"');
    for (size_t quote; (quote = slice_find_byte(text, '"')) != SLICE_NOT_FOUND; text = slice_from(text, quote + 1)) {
        text_append(out, slice_head(text, quote + 1));
        text_append_byte(out, '"');
    }
    text_append(out, text);
    text_append_byte(out, '"');
}

/* A file holds the text exactly. What may reach a terminal or its clipboard has its controls spelt out. */
static void append_field(struct writing *writing, struct slice text, char separator)
{
    const bool is_guarded = could_be_formula(text);
    if (!is_guarded && is_plain(text, separator)) {
        text_append(writing->out, text);
        return;
    }
    struct text *field = &writing->scratch;
    text_truncate(field, 0);
    if (is_guarded)
        text_append_byte(field, '\'');
    (separator == '\t' || writing->is_for_terminal ? utf8_append_printable : utf8_append_repaired)(field, text);
    const char needs_quotes[] = {separator, '"', '\r', '\n', '\0'};
    if (strpbrk(text_string(field), needs_quotes) || has_formula_inside(text_slice(field)))
        append_quoted(writing->out, text_slice(field));
    else
        text_append(writing->out, text_slice(field));
}

static void write_header(struct writing *writing, char separator)
{
    for (size_t i = 0; i < table_column_count(writing->table); i++) {
        if (i)
            text_append_byte(writing->out, separator);
        append_field(writing, slice_of(table_column(writing->table, i)->id), separator);
    }
    text_append_byte(writing->out, '\n');
}

static void write_row(struct writing *writing, size_t row, char separator)
{
    const size_t count = table_column_count(writing->table);
    for (size_t i = 0; i < count; i++) {
        const struct cell cell = table_cell(writing->table, row, i);
        const enum cell_type type = cell_type_in(table_column(writing->table, i), &cell);
        if (cell.is_known && cell_type_is_text(type))
            append_field(writing, cell.text, separator);
        else if (cell.is_known && isfinite(cell.number))
            writer_append_figure(writing->out, type, &cell);
        text_append_byte(writing->out, (char)(i + 1 < count ? separator : '\n'));
    }
}

static void begin_csv(struct writing *writing)
{
    write_header(writing, ',');
}

static void write_csv_row(struct writing *writing, size_t row)
{
    write_row(writing, row, ',');
}

static void begin_tsv(struct writing *writing)
{
    write_header(writing, '\t');
}

static void write_tsv_row(struct writing *writing, size_t row)
{
    write_row(writing, row, '\t');
}

const struct table_writer csv_writer = {.name = "csv", .extension = ".csv", .begin = begin_csv, .row = write_csv_row};
const struct table_writer tsv_writer = {.name = "tsv", .extension = ".tsv", .begin = begin_tsv, .row = write_tsv_row};
