/* Running a writer over a view, one thread after another if asked, into a file or a text. */
#include "views/write/export.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/base/number.h"
#include "core/base/output_file.h"
#include "views/write/writer.h"

enum { DRAIN_SIZE = 1 << 16, LONGEST_STEM = 40 };

static const struct table_writer *const writers[] = {
    [EXPORT_TEXT] = &text_writer, [EXPORT_CSV] = &csv_writer, [EXPORT_JSON] = &json_writer, [EXPORT_TSV] = &tsv_writer};

struct destination {
    struct text *buffer;
    struct output_file *file; /* NULL: the buffer keeps everything, up to the limit */
    size_t limit;
};

void writer_append_figure(struct text *out, enum cell_type type, const struct cell *cell)
{
    char digits[NUMBER_TEXT_SIZE];
    if (type == CELL_ADDRESS)
        text_format(out, "0x%" PRIx64, cell->address);
    else if (type == CELL_FLAG)
        text_append_string(out, cell->number != 0 ? "true" : "false");
    else
        text_append(out, (struct slice){digits, number_format(cell->number + 0.0, digits)});
}

static bool drain(struct destination destination, struct diag *diag)
{
    if (!diag_allocated(diag, !destination.buffer->failed) || !diag_step(diag, 0))
        return false;
    if (!destination.file)
        return true;
    const bool ok = output_write(destination.file, text_slice(destination.buffer), diag);
    text_truncate(destination.buffer, 0);
    return ok;
}

static bool write_rows(struct export *export, struct writing *writing, struct destination destination,
                       struct diag *diag)
{
    const size_t count = table_row_count(writing->table);
    export->row_count += count;
    for (size_t row = 0; row < count && destination.buffer->length <= destination.limit; row++) {
        writers[export->format]->row(writing, row);
        writing->rows_written++;
        if (destination.buffer->length >= DRAIN_SIZE && !drain(destination, diag))
            return false;
    }
    return table_check(writing->table, diag);
}

static bool write_table(struct export *export, struct table *table, struct destination destination, struct diag *diag)
{
    const struct table_writer *writer = writers[export->format];
    struct writing writing = {.table = table, .out = destination.buffer, .display = export->display};
    writing.is_for_terminal = destination.file && isatty(fileno(destination.file->stream));
    export->row_count = 0;
    writer->begin(&writing);
    bool ok = write_rows(export, &writing, destination, diag);
    for (size_t thread = 0; ok && thread < table_thread_count(table); thread++)
        ok = table_take_thread(table, thread, diag) && write_rows(export, &writing, destination, diag);
    if (ok && writer->end)
        writer->end(&writing);
    for (size_t i = 0; i < table_warning_count(table); i++)
        diag_add_warning(diag, table_warning(table, i));
    ok = ok && diag_allocated(diag, !writing.scratch.failed) && drain(destination, diag);
    text_free(&writing.scratch);
    return ok;
}

static struct table *open_table(const struct export *export, struct diag *diag)
{
    return table_open(export->workspace, export->state, TABLE_TO_EXPORT, diag);
}

static bool write_and_close(struct export *export, struct table *table, struct output_file *file, struct diag *diag)
{
    struct text buffer = {0};
    write_table(export, table, (struct destination){&buffer, file, SIZE_MAX}, diag);
    text_free(&buffer);
    return output_close(file, diag);
}

/* Fails if `path`, which is NULL for standard output, names an input. */
static bool check_path(const struct workspace *workspace, const char *path, struct diag *diag)
{
    return !workspace_reads(workspace, path) || diag_fail(diag, (struct where){.file = path ? path : "standard output"},
                                                          "will not write over an input; name another file");
}

bool export_to_path(struct export *export, const char *path, struct diag *diag)
{
    struct output_file file;
    struct table *table = open_table(export, diag);
    const bool ok = table && check_path(export->workspace, path, diag) && output_open(&file, path, diag) &&
                    write_and_close(export, table, &file, diag);
    table_close(table);
    return ok;
}

bool export_to_text(struct export *export, size_t limit, struct text *out, struct diag *diag)
{
    struct table *table = open_table(export, diag);
    const bool ok = table && write_table(export, table, (struct destination){out, NULL, limit}, diag);
    table_close(table);
    return ok;
}

enum export_format export_format_of_path(const char *path)
{
    const struct slice name = slice_of(path);
    const struct slice extension = slice_from(name, slice_find_last_byte(name, '.'));
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (slice_equal_ignoring_case(extension, slice_of(writers[i]->extension)))
            return (enum export_format)i;
    return EXPORT_CSV;
}

static void append_load_options(const struct load_options *options, struct text *out)
{
    if (options->format)
        state_append_word(out, "--format", options->format);
    if (options->read.binary)
        state_append_word(out, "--binary", options->read.binary);
    if (options->read.policy)
        state_append_word(out, "--policy", options->read.policy);
    for (size_t i = 0; i < options->read.remaps.count; i++)
        state_append_word(out, "--remap", options->read.remaps.rules[i]);
    if (options->max_expansion)
        text_format(out, " --max-expansion=%" PRIu64, options->max_expansion);
}

static void append_inputs(struct word_list inputs, struct text *out)
{
    bool needs_dashes = false;
    for (size_t i = 0; i < inputs.count; i++)
        needs_dashes |= inputs.items[i][0] == '-' && inputs.items[i][1];
    if (needs_dashes)
        text_append_string(out, " --");
    for (size_t i = 0; i < inputs.count; i++)
        state_append_word(out, NULL, inputs.items[i]);
}

void export_describe_command(const struct export *export, const char *path, struct text *out)
{
    text_append_string(out, "ncprof");
    state_append_options(export->state, out);
    append_load_options(workspace_load_options(export->workspace), out);
    if (export->format == EXPORT_TEXT && export->display.whole_names)
        text_append_string(out, " --whole-names");
    text_format(out, " --%s", writers[export->format]->name);
    if (path && *path)
        state_append_word(out, "--output", path);
    append_inputs(workspace_inputs(export->workspace), out);
}

void export_suggest_path(const struct export *export, struct text *out)
{
    const struct profile *profile = workspace_profile(export->workspace);
    struct slice title = profile_slice(profile, profile->title);
    while (slice_take_end(&title, "/"))
        continue;
    title = slice_base_name(title);
    title = slice_head(slice_take_field(&title, '.'), LONGEST_STEM);
    const size_t start = out->length;
    for (size_t i = 0; i < title.length; i++) {
        const char c = title.data[i];
        if (is_letter(c) || is_digit(c))
            text_append_byte(out, c);
        else if (out->length > start)
            text_append_byte(out, (char)(c == '_' ? c : '-'));
    }
    text_format(out, "%s-%s%s", out->length > start ? "" : "profile", export->state->view->name,
                writers[export->format]->extension);
}
