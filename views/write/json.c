/* JSON: one object, with one row to a line. */
#include "core/base/utf8.h"
#include "views/write/writer.h"

static void append_value(struct text *out, enum cell_type type, const struct cell *cell)
{
    if (!cell->is_known || !isfinite(cell->number)) {
        text_append_string(out, "null");
    } else if (cell_type_is_text(type)) {
        utf8_append_json_string(out, cell->text);
    } else {
        /* A double would lose the low bits of an address. */
        const char *quote = type == CELL_ADDRESS ? "\"" : "";
        text_append_string(out, quote);
        writer_append_figure(out, type, cell);
        text_append_string(out, quote);
    }
}

static void begin(struct writing *writing)
{
    text_format(writing->out, "{\"view\": \"%s\",\n\"rows\": [", table_state(writing->table)->view->name);
}

static void write_row(struct writing *writing, size_t row)
{
    text_append_string(writing->out, writing->rows_written ? ",\n{" : "\n{");
    for (size_t i = 0; i < table_column_count(writing->table); i++) {
        const struct table_column *column = table_column(writing->table, i);
        const struct cell cell = table_cell(writing->table, row, i);
        text_append_string(writing->out, i ? ", " : "");
        utf8_append_json_string(writing->out, slice_of(column->id));
        text_append_string(writing->out, ": ");
        append_value(writing->out, cell_type_in(column, &cell), &cell);
    }
    text_append_byte(writing->out, '}');
}

static void end(struct writing *writing)
{
    text_append_string(writing->out, "\n],\n\"warnings\": [");
    for (size_t i = 0; i < table_warning_count(writing->table); i++) {
        text_truncate(&writing->scratch, 0);
        diag_describe_warning(table_warning(writing->table, i), &writing->scratch);
        text_append_string(writing->out, i ? ",\n" : "");
        utf8_append_json_string(writing->out, text_slice(&writing->scratch));
    }
    text_append_string(writing->out, "]}\n");
}

const struct table_writer json_writer = {
    .name = "json", .extension = ".json", .begin = begin, .row = write_row, .end = end};
